#include "infer/log/first_epochs.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime::infer {
namespace {

const Survey::Sign* StampedBefore(const Record& record, const Survey& survey) {
  const std::span before = std::span(survey.lines).first(record.order);
  const auto found = std::find_if(before.rbegin(), before.rend(),
                                  [](const Survey::Sign& sign) { return !std::isnan(sign.stamp); });
  return found == before.rend() ? nullptr : &*found;
}

/// The kind of line that says, well before each of the family's, that training starts. Else null.
const Family* FindAnnouncement(const Family& family, const Survey& survey) {
  constexpr double kShortestEpoch = 5;  // Seconds.
  const Family* kind = nullptr;
  for (const Record& record : family.records) {
    const Survey::Sign* start = StampedBefore(record, survey);
    if (start == nullptr || start->has_score || start->IsOtherWork() ||
        (kind != nullptr && kind != start->family) ||
        !(survey.lines[record.order].stamp - start->stamp >= kShortestEpoch))
      return nullptr;
    const Senses senses = SensesOf(start->text);
    if (!HasAny(senses, sense::kStart) || !HasAny(senses, sense::kTrain | sense::kEpoch))
      return nullptr;
    kind = start->family;
  }
  return kind;
}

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
    const Survey::Sign* start = StampedBefore(family.records[second.from], survey);
    const bool fit = start != nullptr && start->family != &family && !start->is_bar &&
                     start->family->rank == nullptr &&
                     WithinFactor(stamps[second.from] - start->stamp,
                                  stamps[second.to] - stamps[second.from], 1.5);
    ++(fit ? fits : misfits);
    if (fit && kinds.size() < kMostKinds) AddUnique(kinds, start->family);
  }
  return fits > 2 * misfits ? kinds : std::vector<const Family*>();
}

/// A running total that is about one epoch at the end of the first has begun with it.
void WriteFirstTotals(const EpochLines& lines, RuleText& rule, const std::string& epoch) {
  const Column& total = *lines.timing.column;
  const Column* counter = lines.progress.counter;
  if (!WithinFactor(total.first.value * lines.timing.scale, lines.timing.pace, 1.5) ||
      (counter != nullptr && counter->first.value != FirstEpoch(*counter)))
    return;
  const std::string seconds = rule.Seconds(total, lines.timing.scale, "_now");
  std::string is_first = fmt::format("(missing(_last_total) or {} < _last_total / 2)", seconds);
  if (counter != nullptr) is_first += fmt::format(" and {} == {}", epoch, FirstEpoch(*counter));
  rule.AddSample(
      fmt::format(R"(metric = "epoch_time", value = "{}", when = "{}")", seconds, is_first));
  rule.Set("_last_total", seconds);
}

}  // namespace

void WriteFirstEpochs(const EpochLines& lines, const Survey& survey, RuleText& rule,
                      const std::string& epoch, Draft& draft) {
  const Progress& epochs = lines.progress;
  const Column* stamps = epochs.family->Stamps();
  if (lines.timing.column == nullptr || !epochs.EveryOnePrinted()) return;
  if (lines.timing.column != stamps) return WriteFirstTotals(lines, rule, epoch);
  if (epochs.counter == nullptr) return;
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

bool WriteOnlyEpochs(const Survey& survey, Draft& draft) {
  for (const Family& family : survey.families) {
    const Column* epoch =
        family.TrainsWith(sense::kLoss) ? FindEpochColumn(family, nullptr) : nullptr;
    if (epoch == nullptr || epoch->usual != 1 || !epoch->IsConstant() || HasStepWithTotal(family) ||
        FindSteps(family, 0))
      continue;
    const Family* announcement = FindAnnouncement(family, survey);
    if (announcement == nullptr) continue;
    RuleText& start = draft.RuleFor(*announcement);
    start.Set("_begun", start.Seconds(*announcement->Stamps(), 1, "_now"));
    RuleText& end = draft.RuleFor(family);
    end.AddSample(fmt::format(R"(metric = "epoch_time", value = "{} - _begun")",
                              end.Seconds(*family.Stamps(), 1, "_now")));
    end.Set("_begun", "none");
    draft.goes_by_one_epoch = true;
    draft.account.emplace_back(
        "epoch_time is from the timestamps, with any validation before its loss");
    draft.reasons.push_back(
        fmt::format("An epoch trains from {} to {}.", announcement->Describe(), family.Describe()));
    return true;
  }
  return false;
}

}  // namespace batchtime::infer
