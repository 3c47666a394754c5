#include "infer/log/first_epochs.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime::infer {
namespace {

/// The kinds of line after which first epochs begin. Empty unless most of them have one.
std::vector<const Family*> FindBeginnings(const Progress& epochs, const Survey& survey) {
  constexpr std::size_t kMostKinds = 4;
  const Family& family = *epochs.family;
  const std::vector<double>& stamps = family.Stamps()->values;
  std::vector<const Family*> kinds;
  std::size_t misfits = 0;
  std::size_t fits = 0;
  for (const Interval& second : epochs.intervals) {
    if (epochs.counter->values[second.from] != FirstEpoch(*epochs.counter)) continue;
    const std::span before = std::span(survey.lines).first(family.records[second.from].order);
    const auto start = std::find_if(before.rbegin(), before.rend(), [](const Survey::Sign& sign) {
      return !std::isnan(sign.stamp);
    });
    const bool fit = start != before.rend() && start->family != &family && !start->is_bar &&
                     start->family->rank == nullptr &&
                     WithinFactor(stamps[second.from] - start->stamp,
                                  stamps[second.to] - stamps[second.from], 1.5);
    ++(fit ? fits : misfits);
    if (fit && kinds.size() < kMostKinds) AddUnique(kinds, start->family);
  }
  return fits > 2 * misfits ? kinds : std::vector<const Family*>();
}

}  // namespace

void WriteFirstEpochs(const EpochLines& lines, const Survey& survey, RuleText& rule,
                      const std::string& epoch, Draft& draft) {
  const Progress& epochs = lines.progress;
  const Column* stamps = epochs.family->Stamps();
  if (epochs.counter == nullptr || stamps == nullptr || lines.timing.column != stamps ||
      !epochs.EveryOnePrinted())
    return;
  const std::vector<const Family*> beginnings = FindBeginnings(epochs, survey);
  if (beginnings.empty()) return;
  for (const Family* family : beginnings) {
    RuleText& beginning = draft.RuleFor(*family);
    beginning.Set("_begun", beginning.Seconds(*family->Stamps(), 1, "_now"));
  }
  rule.AddSample(fmt::format(
      R"(metric = "epoch_time", value = "{0} - _begun", when = "{1} == {2} and {0} > _begun")",
      rule.Seconds(*stamps, 1, "_now"), epoch, FirstEpoch(*epochs.counter)));
  rule.Set("_begun", "none");
  draft.reasons.push_back(fmt::format("A first epoch begins at {}.", beginnings[0]->Describe()));
}

}  // namespace batchtime::infer
