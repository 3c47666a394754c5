#include "infer/log/training_span.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "infer/log/time_columns.h"

namespace batchtime::infer {
namespace {

/// Lines that are no more seconds apart were printed together.
constexpr double kMoment = 0.1;

/// The time from one line with a timestamp to the next, not counting those of steps.
struct Gap {
  std::size_t from;  // In Survey::lines.
  std::size_t to;
  double seconds;
  std::size_t steps;  // The lines of steps in it.
};

/// For each line, whether it is of steps, or stands between two steps of one epoch.
std::vector<bool> MarkSteps(const Progress& epochs, const Progress& steps, const Survey& survey) {
  const std::size_t count = epochs.intervals.size() + epochs.falls + 1;
  const auto is_first_step = [](const Column& column) {
    return column.first.IsNamedCounter() && HasAny(column.name().last, sense::kStep) &&
           column.usual == 0 && column.IsConstant();
  };
  const auto is_of_steps = [&](const Family& family) {
    if (&family == steps.family && 2 * family.size() > 3 * count) return true;
    return !family.evaluates && family.Has(sense::kScore) &&
           ((family.size() > 5 * count && family.Has(sense::kLoss | sense::kCounter)) ||
            HasStepWithTotal(family) || std::ranges::any_of(family.columns, is_first_step));
  };
  HashSet<const Family*> families;
  for (const Family& family : survey.families) {
    if (family.size() > 0 && is_of_steps(family)) families.insert(&family);
  }
  std::vector<bool> marks;
  for (const Survey::Sign& sign : survey.lines) marks.push_back(families.contains(sign.family));
  const auto epoch_at = [&](std::size_t order) {
    return std::ranges::upper_bound(epochs.intervals, order, {}, [&](const Interval& at) {
      return epochs.family->records[at.to].order;
    });
  };
  for (const Interval& at : steps.intervals) {
    const std::size_t from = steps.family->records[at.from].order;
    const std::size_t to = steps.family->records[at.to].order;
    if (steps.counter == nullptr || epoch_at(from) != epoch_at(to) ||
        survey.EvaluatesBetween(from, to))
      continue;
    for (std::size_t order = from; order < to; ++order) marks[order] = true;
  }
  return marks;
}

std::vector<Gap> FindGaps(const std::vector<bool>& of_steps, const Survey& survey) {
  std::vector<Gap> gaps;
  std::optional<std::size_t> from;
  std::size_t passed = 0;
  for (std::size_t to = 0; to < survey.lines.size(); ++to) {
    const Survey::Sign& sign = survey.lines[to];
    if (sign.family == nullptr) continue;
    if (of_steps[to]) {
      ++passed;
    } else if (!std::isnan(sign.stamp) && !sign.is_bar) {
      if (from) gaps.push_back({*from, to, sign.stamp - survey.lines[*from].stamp, passed});
      from = to;
      passed = 0;
    }
  }
  return gaps;
}

/// The line itself, or the one printed with it if it has a timestamp and little else.
const Survey::Sign& MessageAt(std::size_t order, const Survey& survey) {
  const Survey::Sign& sign = survey.lines[order];
  const bool is_bare = sign.family->columns.size() == 1 && sign.family->head_senses == 0;
  const bool goes_on =
      order + 1 < survey.lines.size() && !(survey.lines[order + 1].stamp > sign.stamp + kMoment);
  return is_bare && goes_on ? survey.lines[order + 1] : sign;
}

bool HoldsValidation(const Gap& gap, const Survey& survey) {
  const auto has_figure = [](const Column& column) {
    return column.first.form == Form::kReal || column.first.form == Form::kDuration ||
           column.first.after.ends_with('%');
  };
  const auto is_result = [&](const Survey::Sign& sign) {
    return sign.has_evaluation && sign.family != nullptr &&
           std::ranges::any_of(sign.family->columns, has_figure);
  };
  // A summary of the epoch may have a line for each figure, and those of validation last.
  constexpr std::size_t kLongestSummary = 30;
  const std::span rest =
      std::span(survey.lines)
          .subspan(gap.to, std::min(kLongestSummary, survey.lines.size() - gap.to));
  const auto later = std::ranges::find_if(rest, [&](const Survey::Sign& sign) {
    return !(sign.stamp <= rest[0].stamp + kMoment) || (sign.evaluates && !sign.has_score);
  });
  return survey.EvaluatesBetween(gap.from, gap.to) || is_result(MessageAt(gap.to, survey)) ||
         std::any_of(rest.begin(), later, is_result);
}

/// The gap in which the epoch trains: the one with its steps, or a long one that ends with its
/// loss.
const Gap* ChooseGap(std::span<const Gap> epoch, const Survey& survey) {
  double seconds = 0;
  std::size_t steps = 0;
  for (const Gap& gap : epoch) {
    seconds += gap.seconds;
    steps += gap.steps;
  }
  const auto share = [&](const Gap& gap) { return gap.seconds / seconds; };
  const auto ends_with_loss = [&](const Gap& gap) {
    return share(gap) > 0.2 && !HoldsValidation(gap, survey) && !survey.lines[gap.from].evaluates &&
           HasAny(SensesOf(MessageAt(gap.to, survey).text), sense::kLoss);
  };
  // Its training has several parts, such as one for each of two models.
  if (steps == 0 && std::ranges::count_if(epoch, ends_with_loss) > 1) return nullptr;
  for (const Gap& gap : epoch) {
    if (5 * gap.steps < 4 * steps || HoldsValidation(gap, survey)) continue;
    const Survey::Sign& start = survey.lines[gap.from];
    const bool follows_announcement = start.evaluates && !start.has_score && steps == 0;
    const Survey::Sign& end = MessageAt(gap.to, survey);
    const Senses senses = SensesOf(end.text);
    const bool names_training = HasAny(senses, sense::kTrain);
    const bool sums_up = (end.has_score || (names_training && !HasAny(senses, sense::kStart))) &&
                         !follows_announcement;
    const bool has_training_loss =
        sums_up && end.Trains() && names_training && HasAny(senses, sense::kLoss);
    // Between `Starting epoch 3` and `Validating`, there is nothing else that it could be.
    const bool is_framed = !start.IsOtherWork() && HasAny(SensesOf(start.text), sense::kStart) &&
                           !std::isnan(start.epoch) && end.evaluates && !end.has_score;
    const bool is_plain = steps == 0 && (has_training_loss || is_framed);
    if (share(gap) > (is_plain ? 0.05 : steps > 0 || sums_up ? 0.2 : 0.5)) return &gap;
  }
  return nullptr;
}

/// What a parser would measure, as the lines that end each span and its seconds.
std::map<std::size_t, double> Replay(const TrainingSpan& span, const Survey& survey) {
  std::map<std::size_t, double> measured;
  double start = NAN;
  bool has_steps = false;
  for (std::size_t order = 0; order < survey.lines.size(); ++order) {
    const Survey::Sign& sign = survey.lines[order];
    has_steps |= span.steps == nullptr || sign.family == span.steps;
    if (sign.family == span.closing) {
      if (std::exchange(has_steps, false) && sign.stamp - start > span.shortest)
        measured[order] = sign.stamp - start;
      start = NAN;
    }
    if (Contains(span.opening, sign.family)) start = sign.stamp;
  }
  return measured;
}

bool Reproduces(const TrainingSpan& span, const std::vector<Gap>& chosen, const Survey& survey) {
  const std::map<std::size_t, double> measured = Replay(span, survey);
  const auto found = std::ranges::count_if(chosen, [&](const Gap& gap) {
    const auto at = measured.find(gap.to);
    return at != measured.end() && WithinFactor(at->second, gap.seconds, 1.02);
  });
  const auto all = std::distance(measured.lower_bound(chosen.front().to),
                                 measured.upper_bound(chosen.back().to));
  return 10 * found >= 8 * std::max(all, std::ssize(chosen));
}

/// A line such as `Start training`, if the first epoch follows it at once.
const Family* FindStartOfTraining(const TrainingSpan& span, const std::vector<Gap>& gaps,
                                  const Survey& survey) {
  const auto gap = std::ranges::find(gaps, span.closing,
                                     [&](const Gap& any) { return survey.lines[any.to].family; });
  const Survey::Sign& start = survey.lines[gap->from];
  const Senses senses = SensesOf(start.text);
  const bool fits =
      HasAny(senses, sense::kStart) && HasAny(senses, sense::kTrain | sense::kEpoch) &&
      !Contains(span.opening, start.family) && start.family->size() <= span.closing->size() / 2 &&
      WithinFactor(gap->seconds, span.seconds, 2) && !HoldsValidation(*gap, survey);
  return fits ? start.family : nullptr;
}

}  // namespace

std::optional<TrainingSpan> FindTrainingSpan(const Progress& epochs, const Progress& steps,
                                             const Survey& survey) {
  if (epochs.stride != 1 || epochs.intervals.empty()) return std::nullopt;
  const std::vector<Gap> gaps = FindGaps(MarkSteps(epochs, steps, survey), survey);
  const auto after = [&](std::size_t record) {
    return std::ranges::upper_bound(gaps, epochs.family->records[record].order, {}, &Gap::to);
  };
  std::vector<Gap> chosen;
  std::map<const Family*, std::size_t> closings;
  for (const Interval& epoch : epochs.intervals) {
    if (const Gap* gap = ChooseGap({after(epoch.from), after(epoch.to)}, survey)) {
      chosen.push_back(*gap);
      ++closings[survey.lines[gap->to].family];
    }
  }
  if (chosen.empty()) return std::nullopt;
  const auto closing_of = [&](const Gap& gap) { return survey.lines[gap.to].family; };
  TrainingSpan span{{}, closing_of(std::ranges::max(chosen, {}, [&](const Gap& gap) {
                      return closings[closing_of(gap)];
                    }))};
  std::erase_if(chosen, [&](const Gap& gap) { return closing_of(gap) != span.closing; });
  if (10 * chosen.size() < 6 * epochs.intervals.size()) return std::nullopt;

  constexpr std::size_t kMostOpenings = 5;
  std::vector<double> seconds;
  for (const Gap& gap : chosen) {
    if (span.opening.size() < kMostOpenings) AddUnique(span.opening, survey.lines[gap.from].family);
    seconds.push_back(gap.seconds);
  }
  span.seconds = LowerMedian(seconds);
  span.is_announced = std::ranges::all_of(chosen, [&](const Gap& gap) {
    const Survey::Sign& start = survey.lines[gap.from];
    return !start.IsOtherWork() && !start.has_score;
  });
  span.first = FindStartOfTraining(span, gaps, survey);
  // Validation may come only every few epochs, and after the last.
  const auto first = survey.lines.begin() + static_cast<std::ptrdiff_t>(chosen.front().to);
  if (std::none_of(first, survey.lines.end(), std::mem_fn(&Survey::Sign::IsOtherWork)))
    return std::nullopt;
  // From one line to its like in the next epoch, with all that comes between.
  const bool is_whole_epoch =
      span.opening == std::vector{span.closing} && span.closing->size() <= epochs.family->size();
  if (Reproduces(span, chosen, survey)) return is_whole_epoch ? std::nullopt : std::optional(span);
  span.steps = steps.family;
  if (span.steps != nullptr && Reproduces(span, chosen, survey)) return span;
  span.steps = nullptr;
  std::vector<double> rests;
  for (const auto& [end, length] : Replay(span, survey)) {
    if (!std::ranges::binary_search(chosen, end, {}, &Gap::to)) rests.push_back(length);
  }
  if (rests.empty()) return std::nullopt;
  // The lowest bound that will do, since another run may have much shorter epochs.
  const double rest = LowerMedian(rests);
  const double halfway = std::midpoint(rest, span.seconds / 1.5);
  for (const double bound : {std::min(3 * rest + 2, halfway), halfway}) {
    span.shortest = std::ceil(bound);
    if (Reproduces(span, chosen, survey)) return span;
  }
  return std::nullopt;
}

}  // namespace batchtime::infer
