#include "infer/log/family.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace batchtime::infer {

std::string Column::Title() const {
  std::string_view key = first.key;
  while (!key.empty() && !IsAlphanumeric(key.back()) && key.back() != ')' && key.back() > 0)
    key.remove_suffix(1);
  if (const std::size_t colon = key.rfind(": "); colon != std::string_view::npos)
    key = Trim(key.substr(colon + 1));
  if (const std::size_t bracket = key.rfind("] "); bracket != std::string_view::npos)
    key = Trim(key.substr(bracket + 1));
  if (first.bracketed) return "the figure in brackets";
  if (const std::size_t gap = key.rfind("  "); gap != std::string_view::npos)
    key.remove_prefix(gap + 2);
  if ((SensesOf(key) & ~sense::kFiller) != 0 || (key.size() > 2 && SecondsIn(key) > 0))
    return fmt::format("`{}`", key);
  return fmt::format("the figure like `{}{}`", first.text, first.after);
}

std::size_t Family::RecordsUpTo(std::size_t order) const {
  return std::ranges::upper_bound(records, order, {}, &Record::order) - records.begin();
}

const Column* Family::Stamps() const {
  const auto found = std::ranges::find(columns, Form::kTimestamp,
                                       [](const Column& column) { return column.first.form; });
  return found == columns.end() ? nullptr : &*found;
}

std::string Family::Describe() const {
  return size() == 1 ? fmt::format("line {}", records[0].line.number)
                     : fmt::format("{} lines like line {}", size(), records[0].line.number);
}

void Family::Keep(const std::function<bool(std::size_t)>& wanted) {
  std::vector<bool> kept(size());
  for (std::size_t i = 0; i < size(); ++i) kept[i] = wanted(i);
  const auto filter = [&](auto& items) {
    std::size_t next = 0;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (kept[i]) items[next++] = items[i];
    }
    items.resize(next);
  };
  filter(records);
  for (Column& column : columns) {
    filter(column.values);
    filter(column.totals);
    column.present = std::ranges::count_if(column.values, [](double v) { return !std::isnan(v); });
    column.usual = LowerMedian(column.values);
  }
}

void Family::Borrow(const Family& lender, const Column& lent) {
  Column column{~lent.identity, lent.first, lent.in_head};
  column.resolution = lent.resolution;
  column.lender = &lender;
  for (const Record& record : records) {
    const std::size_t next = lender.RecordsUpTo(record.order);
    column.values.push_back(next == 0 ? NAN : lent.values[next - 1]);
    column.totals.push_back(next == 0 ? 0 : lent.totals[next - 1]);
    column.present += next == 0 ? 0 : 1;
  }
  column.usual = LowerMedian(column.values);
  columns.push_back(std::move(column));
}

double LowerMedian(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  // Counters and strides mostly are.
  if (!std::ranges::is_sorted(values)) std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace batchtime::infer
