#include "infer/log/tidy_family.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "infer/log/headings.h"

namespace batchtime::infer {
namespace {

constexpr double kMostCopies = 8;

/// A column of the head that is named like `rank`, and has few values that take turns.
const Column* FindRankColumn(const Family& family) {
  for (std::size_t i = 0; i < family.head; ++i) {
    const Column& column = family.columns[i];
    if (!column.whole || !HasAny(column.name().last, sense::kRank) || std::isnan(column.values[0]))
      continue;
    const auto [least, most] = std::ranges::minmax(column.values);
    if (least != most && most < static_cast<double>(family.size())) return &column;
  }
  return nullptr;
}

/// In `batch 3/200`, the 200 may be the step and the 3 its epoch. Makes them two columns.
void SplitEpochFromStep(Family& family) {
  const auto holds_step = [](const Column& column) {
    std::size_t rises = 0;
    for (std::size_t i = 1; i < column.totals.size(); ++i)
      rises += column.totals[i] > column.totals[i - 1] && column.values[i] == column.values[i - 1]
                   ? 1
                   : 0;
    return column.first.IsNamedCounter() && rises > 0 && 4 * rises >= column.totals.size();
  };
  const auto outer = std::ranges::find_if(family.columns, holds_step);
  if (outer == family.columns.end() || family.bar) return;
  Column inner = *outer;
  inner.is_total = true;
  inner.values = std::exchange(outer->totals, std::vector<double>(family.size()));
  inner.totals = outer->totals;
  inner.first.value = std::exchange(outer->first.total, 0);
  inner.first.total = 0;
  inner.usual = LowerMedian(inner.values);
  const bool names_step = HasAny(outer->name().last, sense::kStep);
  outer->first.name.senses = outer->first.name.last = sense::kEpoch;
  if (names_step) family.columns.push_back(std::move(inner));
}

/// Each of a program's log handlers may print the line.
void DropCopies(Family& family) {
  std::vector<bool> is_copy(family.size());
  bool recurs = false;  // A parser could not tell a later line with the same values from a copy.
  for (std::size_t i = 1; i < family.size(); ++i) {
    const bool is_alike = family.records[i].text == family.records[i - 1].text;
    is_copy[i] = is_alike && family.records[i].order == family.records[i - 1].order + 1;
    recurs |= is_alike && !is_copy[i];
  }
  std::vector<double> copies;  // Of each line.
  for (const bool copy : is_copy) copy ? ++copies.back() : copies.emplace_back();
  const double usual = LowerMedian(copies);
  family.is_doubled = !family.bar && !recurs && usual > 0 && usual < kMostCopies &&
                      10 * std::ranges::count(copies, usual) >= 9 * std::ssize(copies);
  if (family.is_doubled) family.Keep([&](std::size_t record) { return !is_copy[record]; });
}

/// The only loss of the family, if most of its lines have it but a stretch of them does not.
const Column* FindTellingLoss(const Family& family) {
  const Column* loss = nullptr;
  for (const Column& column : family.columns) {
    if (!HasAny(column.name().last, sense::kLoss)) continue;
    if (loss != nullptr || column.in_head) return nullptr;
    loss = &column;
  }
  const bool tells = loss != nullptr && !family.bar && loss->present + 1 < family.size() &&
                     10 * loss->present >= 6 * family.size();
  return tells && loss != &family.columns[family.head] ? loss : nullptr;
}

}  // namespace

void TidyFamily(Family& family) {
  for (Column& column : family.columns) {
    column.values.resize(family.size(), NAN);
    column.totals.resize(family.size());
    column.usual = LowerMedian(column.values);
  }
  DropCopies(family);
  SplitEpochFromStep(family);
  family.columns.reserve(family.columns.size() + 1);  // For Family::Borrow.
  family.loss = FindTellingLoss(family);
  if (family.loss != nullptr)
    family.Keep([&](std::size_t record) { return !std::isnan(family.loss->values[record]); });
  NameByHeadings(family);
  family.rank = FindRankColumn(family);
  if (family.rank == nullptr) return;
  const double first = family.rank->values[0];
  family.Keep([&](std::size_t record) { return family.rank->values[record] == first; });
}

}  // namespace batchtime::infer
