#include "infer/log/step_choice.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "sample/symbol.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

bool HasNamedStepTime(const Family& family) {
  return std::ranges::any_of(family.columns, NamesOneStep);
}

/// Counters and clocks also occur in build logs and downloads.
bool ShowsTraining(const Progress& progress, const Survey& survey) {
  const Family& family = *progress.family;
  if (family.Has(sense::kScore)) return true;
  if (HasAny(family.head_senses, sense::kChore)) return false;
  if (progress.counter == nullptr) return false;
  const bool named = progress.counter->first.IsNamedCounter();
  // A setting such as `warmup_steps` is the same in most runs.
  if ((progress.counter->name().Has(sense::kSeveral) || family.columns.size() == 1) &&
      progress.repeats > progress.intervals.size() &&
      progress.intervals.size() <= progress.falls + 2)
    return false;
  if (HasAny(family.head_senses, sense::kTrain) ||
      (progress.epoch != nullptr && progress.epoch->first.IsNamedCounter()))
    return true;
  // A script numbers its own stages as `step 3/6`.
  constexpr double kMostStages = 12;
  if (const double total = progress.counter->first.total;
      total > 0 && total <= kMostStages && progress.falls == 0)
    return false;
  const auto times = std::ranges::count_if(family.columns, IsSpentTime);
  // What it reports of each step may have any name.
  constexpr std::size_t kManyLines = 20;
  const auto is_result = [&](const Column& column) {
    return column.first.form == Form::kReal && column.name().quantity == Quantity::kOther &&
           column.name().senses == sense::kUnknown && column.first.after.empty() &&
           family.IsUsual(column) && column.values.front() != column.values.back();
  };
  const bool has_results =
      progress.intervals.size() >= kManyLines && std::ranges::any_of(family.columns, is_result);
  return named && (survey.has_scores || has_results || HasRate(family) ||
                   HasNamedStepTime(family) || (times > 1 && FindDataColumn(family) != nullptr));
}

/// Validation may print lines just like those of training, but for their total. Drops them.
bool DropOtherTotals(Family& family, const Column& counter, const Survey& survey) {
  if (HasAny(family.head_senses, sense::kTrain)) return false;
  std::map<double, std::size_t> returns;  // How often the lines come back to each total.
  for (std::size_t i = 0; i < family.size(); ++i) {
    if (i == 0 || counter.totals[i] != counter.totals[i - 1]) ++returns[counter.totals[i]];
  }
  const auto [largest, times] = *returns.rbegin();
  // Another total in the same epoch is not that of another run.
  const Column* epoch = FindEpochColumn(family, &counter);
  const auto change =
      std::ranges::adjacent_find(counter.totals, std::not_equal_to()) - counter.totals.begin();
  if (returns.size() < 2 || returns.size() > 3) return false;
  const auto epoch_at = [&](std::size_t record) {
    return epoch != nullptr ? epoch->values[record]
                            : survey.EpochBefore(family.records[record].order);
  };
  const bool same_epoch = epoch_at(change) == epoch_at(change + 1) &&
                          (epoch != nullptr || epoch_at(change) > 1) &&
                          counter.values[change] > 0.8 * counter.totals[change];
  const bool follows_training = times > 1 || counter.totals.back() != largest;
  if (!follows_training || (!same_epoch && times < 3)) return false;
  // Validation fills its counter once each time. The epochs of another run follow each other.
  std::size_t refills = 0;
  for (std::size_t i = 1; i < family.size(); ++i) {
    refills += counter.totals[i] != largest && counter.totals[i] == counter.totals[i - 1] &&
                       counter.values[i] < counter.values[i - 1]
                   ? 1
                   : 0;
  }
  constexpr std::size_t kMostSets = 3;  // Of data, in one validation.
  if (refills > kMostSets * times) return false;
  for (const auto& [total, count] : returns) {
    if (total != largest) family.other_totals.push_back(total);
  }
  family.Keep([&, kept = largest](std::size_t record) { return counter.totals[record] == kept; });
  return true;
}

/// Workers that share a log and drift apart make its counter go back a little, again and again.
bool DropLaggingLines(Family& family, const Progress& progress) {
  constexpr std::size_t kFewestSetbacks = 10;
  if (progress.falls < kFewestSetbacks || progress.restarts > 0 || progress.per_step != 1 ||
      progress.counter->lender != nullptr)
    return false;
  std::vector<bool> leads;
  double furthest = -1;
  for (const double step : progress.counter->values) {
    if (step < furthest / 2 && furthest > 10 * progress.stride) return false;
    leads.push_back(step > furthest);
    furthest = std::fmax(furthest, step);
  }
  const std::size_t leading = std::ranges::count(leads, true);
  if (8 * leading < leads.size() || leading < progress.falls) return false;
  family.leading_steps = progress.counter;
  family.Keep([&](std::size_t record) { return leads[record]; });
  return true;
}

/// Whether lines that say nothing of training come while it goes on. A count that is always at its
/// total, as in `1/1`, ends a prediction.
bool StandsAmongScores(const Family& family, const Survey& survey) {
  return std::ranges::none_of(family.columns, &Column::IsAtTotal) &&
         std::ranges::any_of(std::span(survey.lines).subspan(family.records[0].order),
                             &Survey::Sign::Trains);
}

/// Settings and the layers of a model have names like `dt` too, but no unit, and they do not vary.
bool IsMeasured(const Column& time) {
  if (time.first.form == Form::kDuration || time.name().seconds > 0)
    return !time.whole || time.present > 2;
  constexpr double kFinestSetting = 0.01;
  return !time.whole &&
         (!time.IsConstant() || (time.present == 1 && time.resolution < kFinestSetting));
}

/// The 100 of `time for 100 steps: 25 s` or `100 steps took 25 s`, in lines that recur.
const Column* FindCountOfSteps(const Family& family, const Column& time) {
  if (&time == family.columns.data() || family.size() < 2 || FitOf(time, sense::kStep) == 0 ||
      time.name().quantity != Quantity::kTime || time.name().Has(sense::kMean | sense::kPer))
    return nullptr;
  const Column& count = (&time)[-1];
  const bool fits =
      count.whole && !count.name().Has(sense::kExtreme) &&
      (HasAny(SensesOf(count.first.after), sense::kStep) || time.name().Has(sense::kSeveral)) &&
      count.first.total == 0 && count.usual > 1 && count.IsConstant();
  return fits ? &count : nullptr;
}

/// The `50/50` of a line that ends an epoch with the mean of its steps, as `0.4s/step`.
const Column* FindFinishedCount(const Family& family, const Column& time) {
  const auto count = std::ranges::find_if(family.columns, &Column::IsAtTotal);
  const bool fits = count != family.columns.end() && count->usual > 1 &&
                    !HasAny(count->name().last, sense::kEpoch) &&
                    HasAny(SensesOf(time.first.after), sense::kStep);
  return fits ? &*count : nullptr;
}

/// Lines without a counter of steps: one for each batch, or one with a step's time now and then.
std::optional<Candidate> WithoutCounter(const Family& family, const Survey& survey) {
  const Progress progress = Follow({&family, nullptr, FindEpochColumn(family, nullptr)});
  const bool of_training = family.Has(sense::kScore | sense::kTrain) ||
                           (family.size() > 1 && !HasAny(family.head_senses, sense::kChore) &&
                            StandsAmongScores(family, survey));
  for (const Column& column : family.columns) {
    if (!of_training || !family.IsUsual(column) || column.name().Has(sense::kEvaluation)) continue;
    const bool is_mean_beside_wait =
        column.name().Has(sense::kMean) && FitOf(column, sense::kStep) > 0 &&
        column.name().quantity == Quantity::kTime && FindDataColumn(family) != nullptr;
    if ((NamesOneStep(column) || is_mean_beside_wait) && !IsRunningTotal(progress, column) &&
        IsMeasured(column))
      return Candidate{progress, Timing{.kind = kUnnumbered,
                                        .column = &column,
                                        .scale = ScaleOf(column),
                                        .pace = column.usual * ScaleOf(column),
                                        .evidence = "its name says so",
                                        .finished = FindFinishedCount(family, column)}};
    if (const Column* steps = FindCountOfSteps(family, column);
        steps != nullptr && !IsRunningTotal(progress, column))
      return Candidate{progress, Timing{.kind = kUnnumbered,
                                        .column = &column,
                                        .scale = ScaleOf(column),
                                        .pace = column.usual * ScaleOf(column) / steps->usual,
                                        .evidence = "the line says of how many",
                                        .steps = steps}};
    if (IsStepRate(column) && !SumsUpRun(family, column))
      return Candidate{progress, Timing{kRate, &column, 1, 1 / column.usual, "its unit says so"}};
  }
  constexpr std::size_t kFewestPerEpoch = 10;
  const bool names_batch = std::ranges::any_of(family.columns, [](const Column& column) {
    return column.name().Has(sense::kScore) && column.name().Has(sense::kStep) &&
           !column.name().Has(sense::kMean);
  });
  if (!names_batch ||
      progress.intervals.size() < kFewestPerEpoch * (family.size() - progress.intervals.size()))
    return std::nullopt;
  return Candidate{progress, JudgeSteps(progress, {})};
}

std::size_t CountInterrupted(const Progress& progress, const Survey& survey) {
  const std::vector<Record>& records = progress.family->records;
  return std::ranges::count_if(progress.intervals, [&](const Interval& at) {
    return survey.EvaluatesBetween(records[at.from].order, records[at.to].order) ||
           (progress.epoch != nullptr &&
            progress.epoch->values[at.from] != progress.epoch->values[at.to]);
  });
}

std::optional<Candidate> Consider(Family& family, const Survey& survey, Hints hints,
                                  double epoch_pace) {
  std::optional<Progress> progress = FindSteps(family, survey.settings.batch_size);
  if (!progress) return WithoutCounter(family, survey);
  if (!ShowsTraining(*progress, survey)) return std::nullopt;
  if (DropOtherTotals(family, *progress->counter, survey) || DropLaggingLines(family, *progress))
    progress = Follow(*progress);
  if (progress->intervals.empty() && (family.size() > 1 || !family.Has(sense::kScore)))
    return WithoutCounter(family, survey);

  const Column& counter = *progress->counter;
  if (epoch_pace > 0 &&
      (progress->falls > 0 || (progress->epoch != nullptr && counter.first.total > 0)))
    hints.paces.push_back(epoch_pace / std::max(counter.first.total, 2 * counter.usual));
  const std::size_t interrupted = CountInterrupted(*progress, survey);
  hints.never_interrupted = interrupted == 0;
  hints.always_interrupted = interrupted == progress->intervals.size();
  if (progress->per_step != 1) {  // A stated time may prove that it counts steps after all.
    const Progress of_steps = Follow({&family, &counter, progress->epoch});
    const std::optional<Timing> stated = JudgeSteps(of_steps, hints);
    if (stated && stated->confirmed) return Candidate{of_steps, stated};
  }
  std::optional<Timing> timing = JudgeSteps(*progress, hints);
  // Such as the last step of each of many runs.
  if (timing && timing->kind == kClock && progress->intervals.size() == 1 &&
      progress->repeats > 1 && interrupted + progress->restarts == 0 &&
      family.records[1].order > family.records[0].order + 1)
    timing.reset();
  // Lines of a chore, such as saving, that are always a validation or an epoch apart time no steps.
  if (timing && timing->kind == kClock && hints.always_interrupted &&
      HasAny(family.head_senses, sense::kChore))
    timing.reset();
  if (timing && progress->per_step == 1 &&
      (timing->kind == kRunningMean ||
       (timing->kind == kEach && timing->column->first.bracketed))) {
    // A mean of an epoch shows as one only by the counter that starts again with it.
    const Progress in_epoch = *FindSteps(family, survey.settings.batch_size, true);
    if (in_epoch.counter != progress->counter && IsRunningMean(in_epoch, *timing->column))
      timing->kind = kRunningMean;
    if (timing->kind == kRunningMean) progress = in_epoch;
  }
  return Candidate{*progress, timing, interrupted};
}

/// Whether a record of `follower` mostly comes after each of `steps`.
bool Alternate(const Progress& steps, const Family& follower, const Survey& survey) {
  const Family& leader = *steps.family;
  if (!WithinFactor(static_cast<double>(leader.size()), static_cast<double>(follower.size()), 1.3))
    return false;
  std::size_t paired = 0;
  std::size_t passed = 0;
  for (const Record& record : follower.records) {
    const std::size_t next = leader.RecordsUpTo(record.order);
    paired += std::exchange(passed, next) != next &&
                      (follower.Has(sense::kRunning) ||
                       !survey.EvaluatesBetween(leader.records[next - 1].order, record.order))
                  ? 1
                  : 0;
  }
  return 10 * paired >= 7 * (leader.size() - steps.repeats);
}

/// Whether `follower` names the time of one step right under every so many records of `steps`.
bool ComesUnderSome(const Progress& steps, const Family& follower) {
  const Family& leader = *steps.family;
  const auto is_right_under = [&](const Record& record) {
    const std::size_t next = leader.RecordsUpTo(record.order);
    return next > 0 && leader.records[next - 1].order + 1 == record.order;
  };
  const auto is_mean = [](const Column& time) {
    return time.name().Has(sense::kMean) && FitOf(time, sense::kStep) > 0;
  };
  return follower.size() > 2 && follower.size() < leader.size() &&
         (HasNamedStepTime(follower) || (FindDataColumn(follower) != nullptr &&
                                         std::ranges::any_of(follower.columns, is_mean))) &&
         std::ranges::all_of(follower.records, is_right_under);
}

/// A step's time may stand on a line of its own, under the one with its counters. Gives that line's
/// family again, with those counters among its columns.
Family* WithBorrowedCounters(const Family& follower, const Progress& leader, Survey& survey) {
  const auto tells_time = [](const Column& column) {
    return IsSpentTime(column) || IsStepRate(column);
  };
  if (&follower == leader.family || follower.bar || follower.evaluates ||
      !follower.headings.empty() || std::ranges::none_of(follower.columns, tells_time))
    return nullptr;
  if (const auto own = FindSteps(follower, 0); own && !own->intervals.empty()) return nullptr;
  if ((!Alternate(leader, follower, survey) && !ComesUnderSome(leader, follower)) ||
      follower.loss != nullptr || follower.rank != nullptr)
    return nullptr;
  Family& joined = survey.families.emplace_back(follower);
  joined.senses |= leader.family->senses;
  joined.head_senses |= leader.family->head_senses;
  for (const Column* lent : {leader.epoch, leader.counter}) {
    if (lent != nullptr) joined.Borrow(*leader.family, *lent);
  }
  return &joined;
}

/// A counter that runs on shows no epochs, but lines such as `Epoch 3/10` among its own may.
bool BorrowEpochs(const Progress& steps, Survey& survey) {
  const Family& own = *steps.family;
  if (steps.counter == nullptr || steps.epoch != nullptr || steps.counter->lender != nullptr ||
      FindFractionOfEpochs(own) != nullptr)
    return false;
  for (const Family& heading : survey.families) {
    const bool opens =
        !heading.bar && !heading.evaluates && heading.size() > 1 && !heading.Has(sense::kScore) &&
        heading.records[0].order < own.records[0].order && 2 * heading.size() < own.size();
    const Column* epoch = opens ? FindEpochColumn(heading, nullptr) : nullptr;
    if (epoch == nullptr || epoch->lender != nullptr) continue;
    if (const Progress epochs = Follow({&heading, epoch});
        !epochs.EveryOnePrinted() || epochs.intervals.size() <= 2 * steps.falls)
      continue;
    std::ranges::find(survey.families, &own, [](Family& family) {
      return &family;
    })->Borrow(heading, *epoch);
    return true;
  }
  return false;
}

/// As in a program that logs `took 3 ms` after each of its functions.
bool TimesOneOfManyParts(const Candidate& lines, const Survey& survey) {
  constexpr std::ptrdiff_t kManyKinds = 5;
  if (!lines.timing || lines.timing->kind == kClock || NamesOneStep(*lines.timing->column))
    return false;
  const auto last_word = [](const Column& time) {
    const Words words = WordsOf(time.first.key);
    return words.empty() ? std::string_view() : words.back().text;
  };
  const std::string_view own = last_word(*lines.timing->column);
  const auto is_alike = [&](const Column& other) {
    return IsSpentTime(other) && last_word(other) == own;
  };
  return std::ranges::count_if(survey.families, [&](const Family& family) {
           return family.size() >= lines.family().size() &&
                  std::ranges::any_of(family.columns, is_alike);
         }) >= kManyKinds;
}

/// Of the lines that count steps, training's own are frequent, and show a loss or a time.
double Merit(const Candidate& candidate) {
  const Family& family = candidate.family();
  double merit = static_cast<double>(candidate.progress.intervals.size()) + 0.5;
  if (!candidate.IsTimed()) merit /= 1000;
  if (candidate.IsTimed() && candidate.timing->kind == kClock)
    merit -= 0.98 * std::min(merit, static_cast<double>(candidate.interrupted));
  if (candidate.IsTimed() && candidate.timing->kind != kClock) merit *= 2;
  if (candidate.progress.counter == nullptr) merit /= 3;
  if (family.Has(sense::kScore)) merit *= 2;
  if (HasAny(family.head_senses, sense::kTrain)) merit *= 4;
  if (candidate.progress.epoch != nullptr && CountsThroughEpoch(candidate.progress)) merit *= 2.5;
  if (HasRate(family)) merit *= 1.5;
  // Beside a count of iterations, one that leaps is of the work in them, such as moves in a game.
  if (candidate.progress.counter != nullptr && candidate.progress.EveryOnePrinted()) merit *= 1.5;
  if (HasAny(family.logger_senses, sense::kEvaluation)) merit /= 10;
  return merit;
}

}  // namespace

std::optional<Candidate> ChooseStepLines(Survey& survey, const Hints& hints, double epoch_pace) {
  std::optional<Candidate> best;
  std::optional<Candidate> counting;  // The best of those that have a counter.
  const auto offer = [](std::optional<Candidate>& kept, const std::optional<Candidate>& candidate) {
    if (candidate && (!kept || Merit(*candidate) > Merit(*kept))) kept = candidate;
  };
  for (Family& family : survey.families) {
    if (family.bar || family.evaluates) continue;
    const std::optional<Candidate> candidate = Consider(family, survey, hints, epoch_pace);
    offer(best, candidate);
    if (candidate && candidate->progress.counter != nullptr) offer(counting, candidate);
  }
  if (best && best->IsTimed() && BorrowEpochs(best->progress, survey)) {
    best->progress.epoch = &best->family().columns.back();
    best->progress = Follow(best->progress);
  }
  if (!counting || counting->IsTimed() || counting->progress.intervals.size() < 2) return best;

  std::optional<Candidate> below;
  for (std::size_t i = 0, count = survey.families.size(); i < count; ++i) {
    if (Family* joined = WithBorrowedCounters(survey.families[i], counting->progress, survey))
      offer(below, Consider(*joined, survey, hints, epoch_pace));
  }
  if (below && TimesOneOfManyParts(*below, survey)) below.reset();
  if (below && below->progress.counter != nullptr &&
      (below->IsTimed() || (below->timing && !best->timing)))
    return below;
  if (best->IsTimed()) return best;
  // The size that the log states may be that of one device after all.
  const double length = EpochLength(counting->progress);
  if (auto timing = JudgeByWork(counting->progress, survey);
      timing &&
      (epoch_pace * length == 0 || WithinFactor(timing->pace * length, epoch_pace, 1.7))) {
    counting->timing = timing;
    return counting;
  }
  return best;
}

std::vector<Candidate> FindOtherStages(const Candidate& chosen, Survey& survey) {
  constexpr std::size_t kMostStages = 6;
  constexpr std::size_t kFewestIntervals = 10;
  std::vector<Candidate> stages;
  if (!chosen.IsTimed() || !chosen.family().Has(sense::kLoss)) return stages;
  for (Family& family : survey.families) {
    if (stages.size() == kMostStages) break;
    if (family.size() <= kFewestIntervals || !family.TrainsWith(sense::kLoss) ||
        survey.FollowsTitleOfEvaluation(family))
      continue;
    const auto overlaps = [&](const Candidate& stage) {
      const std::vector<Record>& other = stage.family().records;
      return family.records.front().order <= other.back().order &&
             other.front().order <= family.records.back().order;
    };
    if (overlaps(chosen) || std::ranges::any_of(stages, overlaps)) continue;
    const std::optional<Candidate> stage =
        Consider(family, survey, {{}, survey.settings.batch_size}, 0);
    if (stage && stage->timing && stage->timing->kind == chosen.timing->kind &&
        stage->progress.counter != nullptr && stage->progress.intervals.size() >= kFewestIntervals)
      stages.push_back(*stage);
  }
  return stages;
}

}  // namespace batchtime::infer
