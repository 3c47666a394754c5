#include "extract/table/summary_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/text.h"

namespace batchtime {
namespace {

/// Whether the first letters of the cell are among `starts`, which spares most cells the pattern.
template <std::size_t kCount>
bool StartsLike(std::string_view cell, const std::array<std::string_view, kCount>& starts) {
  constexpr std::size_t kLongestLabel = 48;
  while (!cell.empty() && !IsAlphanumeric(cell.front())) cell.remove_prefix(1);
  if (cell.size() < 3 || cell.size() > kLongestLabel) return false;
  const std::array<char, 3> first = {LowerOf(cell[0]), LowerOf(cell[1]), LowerOf(cell[2])};
  return std::ranges::any_of(starts, [&](std::string_view start) {
    return start[0] == first[0] && start[1] == first[1] && start[2] == first[2];
  });
}

/// Whether `stated` is what `label` says of `values`, within the rounding of its last digit.
bool IsStatisticOf(std::string_view label, const Decimal& stated, std::vector<double> values) {
  std::ranges::sort(values);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  const auto near = [&](double value) {
    return std::abs(stated.ToDouble() - value) <=
           0.01 * std::abs(value) + std::pow(10.0, stated.exponent()) / 2;
  };
  const std::string word = ToLower(label);
  const auto says = [&](std::string_view text) { return word.find(text) != std::string::npos; };
  if (says("sum") || says("all")) return near(sum);
  if (says("min")) return near(values.front());
  if (says("max")) return near(values.back());
  if (says("av") || (says("mean") && !says("geo")))
    return near(sum / static_cast<double>(values.size()));
  return true;
}

std::optional<Decimal> ValueOfCell(std::string_view cell) {
  Numeral value = ReadNumber(cell, DecimalMark::kEither);
  if (!value.ok()) value = ReadDuration(cell, DecimalMark::kEither);
  return value.ok() ? std::optional(value.value) : std::nullopt;
}

}  // namespace

bool IsTotalLabel(std::string_view cell) {
  static const Regex kTotal{std::string(kTotalLabel)};
  constexpr std::array<std::string_view, 4> kStarts = {"tot", "gra", "sub", "ove"};
  const bool ends_like = cell.size() > 6 && StartsLike(cell.substr(cell.size() - 6), kStarts);
  return (ends_like || StartsLike(cell, kStarts)) && kTotal.Matches(cell);
}

bool IsStatisticLabel(std::string_view cell) {
  static const Regex kStatistic{std::string(kStatisticLabel)};
  constexpr std::array<std::string_view, 10> kStarts = {"sum", "all", "ave", "avg", "mea",
                                                        "geo", "med", "min", "max", "std"};
  return StartsLike(cell, kStarts) && kStatistic.Matches(cell);
}

bool StatisticsAreNames(std::span<const FieldTexts> rows, std::size_t column) {
  if (rows.empty()) return false;
  std::vector<std::vector<double>> above(rows.front().size());
  bool any = false;
  for (const FieldTexts& row : rows) {
    if (IsTotalLabel(row[column])) continue;
    const bool labelled = IsStatisticLabel(row[column]);
    any |= labelled;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::optional<Decimal> value = ValueOfCell(row[i]);
      if (!value) continue;
      if (!labelled) {
        above[i].push_back(value->ToDouble());
      } else if (above[i].size() > 1 && IsStatisticOf(row[column], *value, above[i])) {
        if (&row == &rows.back() || IsStatisticLabel((&row)[1][column]) ||
            IsTotalLabel((&row)[1][column]) || ToLower(row[column]) == "sum")
          return false;
      }
    }
  }
  return any;
}

}  // namespace batchtime
