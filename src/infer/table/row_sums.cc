#include "infer/table/row_sums.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "extract/table/heading.h"
#include "extract/table/summary_rows.h"

namespace batchtime::infer::table {
namespace {

using Holds = ColumnMeaning::Holds;

/// Whether a row starts and ends while another runs.
bool RowsOverlap(const TablePlan& plan, std::size_t time) {
  const auto start = plan.FindColumn([&](std::size_t column) {
    const std::string& id = plan.Meaning(column).id;
    return plan.Meaning(column).holds == Holds::kNumbers &&
           (id == "ts" || id.starts_with("start") || id.starts_with("begin"));
  });
  if (!start || plan.Meaning(time).type == "duration" || plan.units || plan.is_sweep || plan.step)
    return false;
  const std::optional<Unit> own = ReadHeading(plan.table->columns[*start].caption).unit;
  const double scale =
      own.value_or(FindUnit(plan.Meaning(time).type).value_or(Unit())).scale.ToDouble();
  std::vector<std::pair<double, double>> spans;
  for (const std::size_t row : plan.ordinary) {
    const double from = plan.Meaning(*start).values[row].value_or(0) * scale;
    spans.emplace_back(from, from + plan.Meaning(time).values[row].value_or(0));
  }
  std::ranges::sort(spans);
  double within = 0;
  double reached = 0;
  for (const auto& [from, to] : spans) {
    if (to < reached) within += to - from;
    reached = std::max(reached, to);
  }
  return within > 0.1 * plan.Sum(time);
}

}  // namespace

bool AgreeWithin(double left, double right, double tolerance) {
  return std::abs(left - right) <= tolerance * std::max(left, right);
}

void FindSummaries(TablePlan& plan, std::size_t time, const Glossary& glossary) {
  const std::size_t key = plan.name.value_or(0);
  plan.has_statistics = plan.name && !StatisticsAreNames(plan.table->rows, key);
  plan.total_names = {std::string(kTotalLabel)};
  for (std::size_t row = 0; row < plan.table->rows.size(); ++row) {
    const std::string_view name = plan.table->rows[row][key];
    if (IsTotalLabel(name) || (name.empty() && IsTotalLabel(plan.table->rows[row][0]))) {
      plan.totals.push_back(row);
      plan.nameless_total |= name.empty();
    } else if (!plan.has_statistics || !IsStatisticLabel(name)) {
      plan.ordinary.push_back(row);
    } else if (ToLower(name) == "sum" || ToLower(name) == "all") {
      plan.totals.push_back(row);
      plan.total_names.push_back("^" + Regex::Quote(name) + "$");
    }
  }
  if (!plan.name || plan.ordinary.size() < 4 || !plan.totals.empty()) return;
  // A first or last row of any name is a total if it is the sum of the others.
  for (const std::size_t row : {plan.ordinary.back(), plan.ordinary.front()}) {
    const double value = plan.Meaning(time).values[row].value_or(0);
    const std::string_view name = plan.table->rows[row][key];
    if (value == 0 || !AgreeWithin(2 * value, plan.Sum(time), 0.001) || glossary.NamesLayer(name) ||
        std::ranges::count(plan.table->rows, name,
                           [&](const FieldTexts& cells) { return cells[key]; }) > 1 ||
        (value == std::round(value) && value < 100 && !name.empty()))
      continue;
    plan.totals = {row};
    std::erase(plan.ordinary, row);
    plan.nameless_total = name.empty();
    if (!name.empty()) plan.total_names.push_back("^" + Regex::Quote(name) + "$");
    plan.reasons.push_back(fmt::format("The row '{}' is the sum of the others.", name));
    return;
  }
}

bool SharesFollow(const TablePlan& plan, std::size_t column, bool times_count) {
  const auto shares = plan.FindColumn(Holds::kShares);
  if (!shares) return false;
  const auto value_of = [&](std::size_t row) {
    return plan.Meaning(column).values[row].value_or(0) *
           (times_count ? plan.Meaning(*plan.count).values[row].value_or(0) : 1);
  };
  double sum = 0;
  for (const std::size_t row : plan.ordinary) sum += value_of(row);
  const double whole = plan.Sum(*shares);
  return sum > 0 && whole > 0 && std::ranges::all_of(plan.ordinary, [&](std::size_t row) {
           return std::abs(value_of(row) / sum -
                           plan.Meaning(*shares).values[row].value_or(0) / whole) < 0.01;
         });
}

void DropRepeatedRows(TablePlan& plan, std::size_t time) {
  const std::optional<std::size_t> shares = plan.FindColumn(Holds::kShares);
  if (!shares || !plan.name || plan.is_sweep || plan.Sum(*shares) < 105) return;
  std::map<std::string_view, std::string_view> times;
  std::vector<std::size_t> distinct;
  for (const std::size_t row : plan.ordinary) {
    const FieldTexts& cells = plan.table->rows[row];
    const auto [known, is_new] = times.try_emplace(cells[*plan.name], cells[time]);
    if (known->second != cells[time]) return;
    if (is_new) distinct.push_back(row);
  }
  plan.ordinary.swap(distinct);
  plan.rows_repeat = plan.Sum(*shares) < 101;
  if (!plan.rows_repeat) plan.ordinary.swap(distinct);
}

std::optional<double> ListedPercent(const TablePlan& plan, const Measured& measured) {
  if (!SharesFollow(plan, measured.column, measured.times_count) || plan.is_sweep)
    return std::nullopt;
  const double sum = plan.Sum(*plan.FindColumn(Holds::kShares));
  return sum > 1.5 ? sum : 100 * sum;
}

std::string SignOfNesting(const TablePlan& plan, const Measured& main) {
  const ColumnMeaning& meaning = plan.Meaning(main.column);
  if (meaning.statistic == Statistic::kSelf) return "";
  if (meaning.statistic == Statistic::kInclusive) return "their times are inclusive";
  if (ListedPercent(plan, main).value_or(0) > 105) return "their shares add up to more than 100%";
  if (plan.totals.size() == 1 && !plan.is_sweep && !main.times_count &&
      meaning.values[plan.totals[0]]) {
    const double total = *meaning.values[plan.totals[0]];
    if (plan.Sum(main.column) > 1.05 * total) return "they add up to more than their total";
    if (plan.Sum(main.column) > 0.95 * total) return "";
  }
  if (AgreeWithin(ListedPercent(plan, main).value_or(0), 100, 0.05)) return "";
  if (RowsOverlap(plan, main.column)) return "some start and end within others";
  if (plan.table->is_tree) return "some are indented under others";
  const std::set<std::string_view> names = plan.ValuesOf(*plan.name);
  const auto has_parent = [&](std::string_view name) {
    const std::size_t cut = name.find_last_of("./");
    return cut != std::string_view::npos && cut > 0 && names.contains(name.substr(0, cut));
  };
  const auto children = std::ranges::count_if(names, has_parent);
  return children > 1 && 2 * children >= std::ssize(names) - 1
             ? "the names of some are paths into others"
             : "";
}

}  // namespace batchtime::infer::table
