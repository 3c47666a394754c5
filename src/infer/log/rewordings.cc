#include "infer/log/rewordings.h"

#include <algorithm>

#include "infer/log/time_columns.h"

namespace batchtime::infer {
namespace {

bool TellsTime(const Column& column) { return column.name().quantity != Quantity::kOther; }

/// Lines of training with a counter, whose first figure is of no use to a parser.
bool MayBeReworded(const Family& family) {
  const auto head = std::span(family.columns).first(std::min(family.head, family.columns.size()));
  return family.TrainsWith(sense::kLoss) && family.size() > 2 && family.headings.empty() &&
         family.columns.size() > family.head && !TellsTime(family.columns[family.head]) &&
         std::ranges::any_of(head, &Number::IsNamedCounter, &Column::first);
}

std::vector<std::uint64_t> TimesIn(const Family& family) {
  std::vector<std::uint64_t> identities;
  for (const Column& column : family.columns) {
    if (TellsTime(column)) identities.push_back(column.identity);
  }
  return identities;
}

}  // namespace

TextMap<std::string> FindRewordings(const Survey& survey) {
  constexpr std::size_t kMost = 8;
  struct Chain {
    const Family* first;
    std::size_t end;  // Of its last line, in Survey::lines.
  };
  TextMap<std::string> found;
  TextMap<Chain> chains;  // By the key of their head.
  for (const Family& family : survey.families) {
    if (!MayBeReworded(family) || found.size() == kMost) continue;
    const std::size_t end = family.records.back().order;
    const auto [entry, is_new] = chains.try_emplace(family.head_key, Chain{&family, end});
    Chain& chain = entry->second;
    if (is_new || family.records[0].order < chain.end || TimesIn(family) != TimesIn(*chain.first) ||
        survey.FollowsTitleOfEvaluation(family))
      continue;
    found[family.key] = chain.first->key;
    chain.end = end;
  }
  return found;
}

}  // namespace batchtime::infer
