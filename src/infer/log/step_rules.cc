#include "infer/log/step_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "infer/log/forecast.h"
#include "infer/log/interruptions.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

class StepWriter {
 public:
  StepWriter(const Candidate& chosen, const Survey& survey, Draft& draft)
      : chosen_(chosen),
        progress_(chosen.progress),
        family_(chosen.family()),
        survey_(survey),
        draft_(draft),
        numbered_(progress_.counter != nullptr && progress_.per_step == 1 &&
                  !(chosen.timing && chosen.timing->kind == kUnnumbered)) {}

  void WriteStepTime() {
    const Timing& timing = *chosen_.timing;
    std::string meaning = "one step each";
    if (timing.kind == kClock) return WriteClock(timing);
    const std::string left_out = LeaveOutOtherWork();
    if (timing.steps != nullptr) {
      RuleText& rule = Rule("");
      const std::string count = rule.Integer(*timing.steps, "_steps");
      const std::string seconds = rule.Seconds(*timing.column, timing.scale, "_seconds");
      // An epoch's first such line may come after a single step, whatever it says.
      const bool has_short_ones =
          std::ranges::min(timing.column->values) < timing.column->usual / 5;
      AddSample(
          rule, fmt::format(R"(metric = "step_time", value = "{}", count = "{}")", seconds, count),
          has_short_ones ? fmt::format("{} > {:g} * {}", seconds, timing.pace / 5, count) : "");
      meaning = "the total of several steps";
    } else if (timing.finished != nullptr) {
      RuleText& rule = Rule("");
      rule.AddSample(fmt::format(R"(metric = "step_time", value = "{0} * {1}", count = "{1}")",
                                 rule.Seconds(*timing.column, timing.scale, "_each"),
                                 rule.Total(*timing.finished)));
      meaning = "the mean of an epoch's steps";
    } else if (timing.IsRate() || timing.IsForecast()) {
      RuleText& rule = Rule(timing.IsMeanSoFar() ? MeanSinceStart(false) : IntervalMean());
      AddSample(rule,
                fmt::format(R"(metric = "step_time", value = "{}")",
                            TimeOfOneStep(timing, progress_, rule)),
                alone_);
      meaning = timing.IsForecast() ? "the time that is left, over the steps that are left"
                : timing.column->name().quantity == Quantity::kStepRate
                    ? "steps per second, inverted"
                    : fmt::format("a rate, at {} to a step", timing.scale);
      if (timing.kind == kRunningRate) meaning += ", as a running mean";
    } else {
      Measure(*timing.column, timing.scale, timing.kind, "step_time");
      if (timing.kind == kRunningMean) meaning = "a running mean";
      if (timing.kind == kSinceLastLine) meaning = "the total since the line before";
      if (timing.kind == kEach && !progress_.EveryOnePrinted())
        meaning = "taken for each step since the line before";
    }
    meaning += left_out;
    draft_.account.push_back(
        fmt::format("step_time is {}, {}; {}", timing.Title(), meaning, timing.evidence));
  }

  /// The wait for data, and the other parts that fit into a step.
  void WriteParts() {
    const std::optional<Timing>& step = chosen_.timing;
    if (!chosen_.IsTimed() && (!progress_.EveryOnePrinted() || (step && step->doubts_unit))) return;
    const double step_scale =
        step && step->kind != kClock && step->column->first.form != Form::kDuration ? step->scale
                                                                                    : 1;
    const Column* data = FindDataColumn(family_);
    std::vector<std::string> names;
    for (const Column& column : family_.columns) {
      if (!IsPart(column, data) || IsRunningTotal(progress_, column)) continue;
      const double scale = ScaleOf(column, step_scale);
      const bool totals = step && step->kind == kSinceLastLine;
      const double pace = column.usual * scale / (totals ? progress_.stride : 1);
      if (chosen_.IsTimed() && pace > 1.05 * step->pace && !IsRunningMean(progress_, column))
        continue;
      const Column* bracket =
          progress_.EveryOnePrinted() || totals ? nullptr : BracketAfter(family_, column);
      const Column& read = bracket != nullptr ? *bracket : column;
      const Timing::Kind kind = totals                           ? kSinceLastLine
                                : IsRunningMean(progress_, read) ? kRunningMean
                                                                 : kEach;
      if (&column == data) {
        Measure(read, scale, kind, "data_time");
        draft_.reasons.push_back(fmt::format("data_time is {}.", column.Title()));
      } else if (const std::string name = SubjectOf(column);
                 !name.empty() && !Contains(names, name)) {
        names.push_back(name);
        draft_.has_parts = true;
        Measure(read, scale, kind, "timer_time", name);
        draft_.reasons.push_back(fmt::format("{} is a part of the step: the timer_time named {}.",
                                             column.Title(), name));
      }
    }
  }

  /// Some logs give the wait only as a mean at the end of each epoch. That it is a mean shows in
  /// another time of that line, which is that of a step.
  void WriteWaitOfEpochs() {
    if (!chosen_.IsTimed() || !numbered_ || FindDataColumn(family_) != nullptr || RunsOn(progress_))
      return;
    for (const Family& other : survey_.families) {
      const Column* data = other.evaluates || other.bar ? nullptr : FindDataColumn(other);
      if (data == nullptr || other.size() > progress_.falls + 1 ||
          FindEpochColumn(other, nullptr) == nullptr)
        continue;
      const auto is_of_step = [&](const Column& column) {
        return &column != data && IsSpentTime(column) &&
               WithinFactor(column.usual * ScaleOf(column), chosen_.timing->pace, 1.25);
      };
      if (data->usual * ScaleOf(*data) > chosen_.timing->pace ||
          std::ranges::none_of(other.columns, is_of_step))
        continue;
      RuleText& rule = draft_.RuleFor(other);
      rule.AddSample(fmt::format(
          R"(metric = "data_time", value = "{0} * {1}", batches = "{1}", when = "{1} > 0", estimated = "1")",
          rule.Seconds(*data, ScaleOf(*data), "_wait"),
          progress_.FirstNumber() == 0 ? "(batch + 1)" : "batch"));
      draft_.reasons.push_back(
          fmt::format("data_time is {}, a mean for each epoch.", data->Title()));
      return;
    }
  }

  void WriteRate(const Rate& kind) {
    const auto& [quantity, metric, work, title] = kind;
    const Column* rate = nullptr;
    const auto merit = [](const Column* column) {
      return !column->name().Has(sense::kMean | sense::kPart);
    };
    for (const Column& column : family_.columns) {
      if (column.name().quantity == quantity && column.first.total == 0 &&
          family_.IsUsual(column) && !column.name().Has(sense::kEvaluation | sense::kExtreme) &&
          (rate == nullptr || (merit(&column) && !merit(rate))))
        rate = &column;
    }
    if (rate == nullptr) return;
    RuleText& rule = Rule(IntervalMean());
    const std::string value = rule.Plain(*rate, fmt::format("_{}", metric));
    AddUnique(draft_.rates, &kind);
    // Without the step's own time, steps are taken to be of one size, which then cancels out.
    const bool timed = chosen_.timing && chosen_.timing->kind == kEach;
    const std::string seconds =
        timed ? rule.Seconds(*chosen_.timing->column, chosen_.timing->scale, "step_time")
              : "1 / " + value;
    rule.AddSample(fmt::format(R"(metric = "{}", value = "{}")", work,
                               timed ? fmt::format("{} * {}", value, seconds)
                                     : fmt::format("if({} > 0, 1, none)", value)));
    rule.AddSample(
        fmt::format(R"(metric = "{}_time", value = "{}")", work,
                    timed ? fmt::format("if({} > 0, {}, none)", value, seconds) : seconds));
    draft_.reasons.push_back(
        fmt::format("{} is {}, as all work over all its time.", metric, rate->Title()));
  }

  RuleText& Rule(const std::string& mean) { return WithCounters(draft_.RuleFor(family_, mean)); }

  RuleText& WithCounters(RuleText& rule) const {
    if (progress_.epoch != nullptr) rule.Integer(*progress_.epoch, "epoch");
    if (numbered_) rule.Integer(*progress_.counter, "batch");
    if (progress_.counter != nullptr)
      rule.ExcludeTotals(*progress_.counter, chosen_.family().other_totals);
    return rule;
  }

  std::string CounterTitle() const {
    const Number& first = progress_.counter->first;
    const std::string title = first.IsNamedCounter() && HasAny(SensesOf(first.key), sense::kStep)
                                  ? progress_.counter->Title()
                                  : "the counter of steps";
    return progress_.per_step > 1
               ? fmt::format("the counter of samples, {} to a step", progress_.per_step)
               : title;
  }

 private:
  /// Sets `alone_` where some stated times also hold validation, and says which those are.
  std::string LeaveOutOtherWork() {
    const Timing& timing = *chosen_.timing;
    if (timing.kind == kUnnumbered && progress_.counter != nullptr &&
        PrintsFirstOfEpoch(progress_) && !IsRunningMean(progress_, *timing.column) &&
        !timing.column->first.bracketed) {
      alone_ = fmt::format("{} > {}", Rule("").Integer(*progress_.counter, "_samples"),
                           progress_.stride / 10);
      return ", without the first of each epoch, which stands for no other";
    }
    if (!numbered_ || timing.IsMeanSoFar()) return "";
    if (const std::int64_t period =
            timing.kind == kEach ? PeriodOfSpikes(progress_, *timing.column) : 0) {
      alone_ = fmt::format("batch % {} != 0", period);
      return fmt::format(", without every {}th, which also holds other work", period);
    }
    if (!IsSlowAfterValidation(progress_, timing, survey_)) return "";
    alone_ = draft_.Pauses() + " == (_pauses_before or 0)";
    Rule(timing.kind == kSinceLastLine ? "" : IntervalMean())
        .Set("_pauses_before", draft_.Pauses());
    return ", without the first after each validation, which holds that too";
  }

  static void AddSample(RuleText& rule, const std::string& keys, const std::string& when) {
    rule.AddSample(when.empty() ? keys : fmt::format(R"({}, when = "{}")", keys, when));
  }

  void WriteClock(const Timing& clock) {
    RuleText& rule = WithCounters(draft_.RuleFor(family_));
    const std::string counter = Counter(rule);
    draft_.account.push_back(
        fmt::format("step_time is from {} over {}", clock.Title(),
                    counter.empty() ? "the lines, one for each step" : CounterTitle()));
    draft_.reasons.emplace_back(
        "A slow stretch is left out if other output or a new epoch falls into it.");
    const std::optional<ValidationLines> validation =
        FindValidationAfterEach(progress_, clock, survey_);
    if (validation) {
      const auto now_in = [&](const Family& family) {
        return draft_.RuleFor(family).Seconds(family.columns[0], clock.scale, "_now");
      };
      RuleText& ended = draft_.RuleFor(*validation->closing);
      ended.Set("_paused", fmt::format("(_paused or 0) + (({} - _trained) or 0)",
                                       now_in(*validation->closing)));
      ended.Set("_trained", "none");
      draft_.RuleFor(*validation->opening).Set("_trained", now_in(*validation->opening));
      draft_.paused_clock = clock.column;
      draft_.reasons.push_back(fmt::format("The validation that ends in {} is taken off.",
                                           validation->closing->Describe()));
    } else if (ValidatesInMostIntervals()) {
      draft_.account.back() += ", with the validation between them";
      draft_.steps_hold_validation = true;
    }
    std::string keys =
        fmt::format(R"(metric = "step_time", clock = "{}")", draft_.ClockIn(rule, clock));
    if (!counter.empty()) keys += fmt::format(R"(, counter = "{}")", counter);
    if (HasRoutineOutput(progress_, clock, survey_) ||
        (!validation && ValidatesWithinTicks(progress_, clock, survey_)))
      keys += fmt::format(R"(, pauses = "{}")", draft_.Pauses());
    rule.AddSample(keys);
  }

  bool ValidatesInMostIntervals() const {
    const auto has_new_result = [&](const Column& column) {
      const auto changes = std::ranges::count_if(progress_.RisesOf(column),
                                                 [](double rise) { return std::abs(rise) > 0; });
      return column.name().Has(sense::kEvaluation) && column.name().Has(sense::kScore) &&
             5 * changes > 4 * std::ssize(progress_.intervals);
    };
    return std::ranges::any_of(family_.columns, has_new_result) ||
           (5 * chosen_.interrupted > 4 * progress_.intervals.size() &&
            survey_.EvaluatesBetween(family_.records.front().order, family_.records.back().order));
  }

  bool IsPart(const Column& column, const Column* data) const {
    const std::optional<Timing>& step = chosen_.timing;
    if (&column == data) return true;
    const bool is_step =
        step && (&column == step->column || BracketAfter(family_, column) == step->column);
    const Name& name = column.name();
    const bool repeats_step =
        step && step->column != nullptr && column.values == step->column->values;
    return !is_step && !repeats_step && IsSpentTime(column) && name.quantity == Quantity::kTime &&
           !column.whole && !column.first.bracketed && name.Has(sense::kPart | sense::kUnknown) &&
           !name.Has(sense::kMean | sense::kEpoch | sense::kRunning) && family_.IsUsual(column) &&
           (chosen_.IsTimed() || name.Has(sense::kTime) || name.Has(sense::kPart));
  }

  /// An expression that counts steps; empty if each line is one.
  std::string Counter(RuleText& rule) const {
    if (progress_.counter == nullptr) return "";
    if (progress_.per_step > 1)
      return fmt::format("{} / {}", rule.Integer(*progress_.counter, "_samples"),
                         progress_.per_step);
    return progress_.spans_epochs
               ? fmt::format("epoch * {} + batch", rule.Total(*progress_.counter))
               : "batch";
  }

  /// `with_pauses` is only for a printed time. The rounding of a rate or an eta looks like a pause.
  std::string MeanSinceStart(bool with_pauses) const {
    return fmt::format(R"({{ over = "start", first = {}{} }})", progress_.FirstNumber(),
                       with_pauses ? fmt::format(R"(, pauses = "{}")", draft_.Pauses()) : "");
  }

  /// Values that stand for all steps since the line before. Empty where they need no weight.
  std::string IntervalMean() const {
    if (!numbered_ || (IsEachLineOneStep() && progress_.repeats == 0)) return "";
    const bool exact = progress_.EveryOnePrinted() ||
                       (chosen_.timing && chosen_.timing->column != nullptr &&
                        chosen_.timing->column->name().Has(sense::kMean | sense::kPer));
    return fmt::format(R"({{ over = "{}", first = {} }})", exact ? "interval" : "window",
                       FirstCovered());
  }

  /// Not so for a rate that some runs print less often than others.
  bool IsEachLineOneStep() const {
    const bool is_rate = chosen_.timing && chosen_.timing->IsRate();
    const auto skips = [](const Interval& at) { return at.count > 1; };
    return progress_.EveryOnePrinted() &&
           !(is_rate && std::ranges::any_of(progress_.intervals, skips));
  }

  /// The first line of a resumed run does not stand for all steps before it, and for no other if it
  /// is that of the run's first step, or if each step has a line.
  std::string FirstCovered() const {
    if (IsEachLineOneStep()) return R"("batch")";
    const double first = progress_.counter->first.value;
    if (!progress_.IsResumed() || progress_.intervals.empty())
      return std::to_string(progress_.FirstNumber());
    const std::string usual =
        fmt::format("max(batch - {}, {})", progress_.stride - 1, progress_.FirstNumber());
    const Column* time = chosen_.timing ? chosen_.timing->column : nullptr;
    const bool is_alone = progress_.intervals[0].count == progress_.stride - 1 ||
                          (time != nullptr && !WithinFactor(time->first.value, time->usual, 3));
    return is_alone ? fmt::format(R"x("if(batch == {}, batch, {})")x", first, usual)
                    : fmt::format(R"("{}")", usual);
  }

  void Measure(const Column& column, double scale, Timing::Kind kind, const std::string& metric,
               const std::string& name = "") {
    const bool running = kind == kRunningMean && numbered_;
    const std::string mean = running ? MeanSinceStart(ValidatesBetweenSteps(progress_, survey_))
                             : kind == kSinceLastLine ? ""
                                                      : IntervalMean();
    RuleText& rule = Rule(mean);
    std::string when = running ? "" : alone_;
    if (name.empty() && kind != kSinceLastLine && when.empty())
      return rule.Measure(column, scale, metric);
    std::string keys = fmt::format(
        R"(metric = "{}", value = "{}")", metric,
        rule.Seconds(column, scale, fmt::format("_{}_time", name.empty() ? metric : name)));
    if (!name.empty()) keys += fmt::format(R"(, labels = {{ name = "{}" }})", name);
    if (kind == kSinceLastLine) {
      const double first = IsFirstLineUsual(progress_, column) ? progress_.stride : 0;
      const std::string before =
          first > 0
              ? fmt::format("if(batch == {0} and (_last_batch or 0) != {0}, 0, _last_batch)", first)
              : "_last_batch";
      keys += fmt::format(R"(, batches = "batch - {}")", before);
      when += fmt::format("{}batch > {}", when.empty() ? "" : " and ", before);
      rule.Set("_last_batch", "batch");
    }
    AddSample(rule, keys, when);
  }

  const Candidate& chosen_;
  const Progress& progress_;
  const Family& family_;
  const Survey& survey_;
  Draft& draft_;
  bool numbered_;      // Whether the counter gives the batch.
  std::string alone_;  // A condition that a line's times are of its steps alone; empty if all are.
};

}  // namespace

std::string TimeOfOneStep(const Timing& timing, const Progress& progress, RuleText& rule) {
  if (timing.IsForecast()) return WritePaceByForecast(timing, progress, rule);
  if (timing.IsRate())
    return fmt::format("{} / {}", timing.scale, rule.Plain(*timing.column, "_rate"));
  const std::string seconds = rule.Seconds(*timing.column, timing.scale, "_each");
  return timing.kind == kSinceLastLine ? fmt::format("{} / {}", seconds, progress.stride) : seconds;
}

void WriteStepRules(const Candidate& chosen, bool needs_counters, const Survey& survey,
                    Draft& draft) {
  const Progress& progress = chosen.progress;
  StepWriter writer(chosen, survey, draft);
  if (progress.counter != nullptr)
    draft.reasons.push_back(fmt::format("Steps are counted by {} in {}, usually {} at a time.",
                                        writer.CounterTitle(), chosen.family().Describe(),
                                        progress.stride));
  if (chosen.IsTimed()) writer.WriteStepTime();
  if (chosen.timing && chosen.timing->doubts_unit) {
    draft.OfferUnits(progress, *chosen.timing->column);
  } else if (chosen.timing && !chosen.IsTimed()) {
    draft.OfferReadings(progress, *chosen.timing->column, chosen.timing->scale, "step");
  }
  writer.WriteParts();
  writer.WriteWaitOfEpochs();
  for (const Rate& rate : kRates) writer.WriteRate(rate);
  if (needs_counters) writer.WithCounters(draft.RuleFor(chosen.family()));
  draft.restart_is_epoch =
      progress.epoch == nullptr && progress.counter != nullptr && RestartsEvenly(progress);
}

}  // namespace batchtime::infer
