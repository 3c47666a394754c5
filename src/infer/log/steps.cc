#include "infer/log/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "pattern/regex.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

struct Candidate {
  Progress progress;
  std::optional<Timing> timing;
  std::vector<double> other_totals = {};
  std::size_t interrupted = 0;  // The intervals that hold validation or a new epoch.

  const Family& family() const { return *progress.family; }
  bool IsTimed() const { return timing && timing->kind != kDoubtful; }
};

bool HasRate(const Family& family) {
  return std::ranges::any_of(family.columns, [](const Column& column) {
    return column.name().quantity >= Quantity::kStepRate;
  });
}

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
  if (HasAny(family.head_senses, sense::kTrain) ||
      (progress.epoch != nullptr && progress.epoch->first.IsNamedCounter()))
    return true;
  const auto times = std::ranges::count_if(family.columns, IsSpentTime);
  return named && (survey.has_scores || HasRate(family) || HasNamedStepTime(family) ||
                   (times > 1 && FindDataColumn(family) != nullptr));
}

/// Validation may print lines just like those of training, but for their total. Drops them.
std::vector<double> DropOtherTotals(Family& family, const Column& counter) {
  if (HasAny(family.head_senses, sense::kTrain)) return {};
  std::map<double, std::size_t> returns;  // How often the lines come back to each total.
  for (std::size_t i = 0; i < family.size(); ++i) {
    if (i == 0 || counter.totals[i] != counter.totals[i - 1]) ++returns[counter.totals[i]];
  }
  const auto [largest, times] = *returns.rbegin();
  // Another total in the same epoch is not that of another run.
  const Column* epoch = FindEpochColumn(family, &counter);
  const auto change =
      std::ranges::adjacent_find(counter.totals, std::not_equal_to()) - counter.totals.begin();
  if (returns.size() < 2 || returns.size() > 3) return {};
  const bool same_epoch = epoch != nullptr && epoch->values[change] == epoch->values[change + 1] &&
                          counter.values[change] > 0.8 * counter.totals[change];
  if (!same_epoch && times < 3) return {};
  std::vector<double> others;
  for (const auto& [total, count] : returns) {
    if (total != largest) others.push_back(total);
  }
  family.Keep([&, kept = largest](std::size_t record) { return counter.totals[record] == kept; });
  return others;
}

/// Lines without a counter of steps: one for each batch, or one with a step's time now and then.
std::optional<Candidate> WithoutCounter(const Family& family, const Survey& survey) {
  const Progress progress = Follow({&family, nullptr, FindEpochColumn(family, nullptr)});
  const bool of_training =
      family.Has(sense::kScore | sense::kTrain) || (survey.has_scores && family.size() > 1);
  for (const Column& column : family.columns) {
    if (!of_training || !family.IsUsual(column) || column.name().Has(sense::kEvaluation)) continue;
    if (NamesOneStep(column) && !IsRunningTotal(progress, column) &&
        (!column.whole || family.size() > 2))
      return Candidate{progress,
                       Timing{kUnnumbered, &column, ScaleOf(column),
                              Median(column.values) * ScaleOf(column), "its name says so"}};
    if (column.name().quantity == Quantity::kStepRate && Median(column.values) > 0)
      return Candidate{progress,
                       Timing{kRate, &column, 1, 1 / Median(column.values), "its unit says so"}};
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
  std::optional<Progress> progress = FindSteps(family, survey.batch_size);
  if (!progress) return WithoutCounter(family, survey);
  if (!ShowsTraining(*progress, survey)) return std::nullopt;
  std::vector<double> others = DropOtherTotals(family, *progress->counter);
  if (!others.empty()) progress = Follow(*progress);
  if (progress->intervals.empty() && (family.size() > 1 || !family.Has(sense::kScore)))
    return WithoutCounter(family, survey);

  const Column& counter = *progress->counter;
  if (epoch_pace > 0 &&
      (progress->falls > 0 || (progress->epoch != nullptr && counter.first.total > 0)))
    hints.paces.push_back(epoch_pace / std::max(counter.first.total, 2 * Median(counter.values)));
  const std::size_t interrupted = CountInterrupted(*progress, survey);
  hints.never_interrupted = interrupted == 0;
  hints.always_interrupted = interrupted == progress->intervals.size();
  if (progress->per_step != 1) {  // A stated time may prove that it counts steps after all.
    const Progress of_steps = Follow({&family, &counter, progress->epoch});
    const std::optional<Timing> stated = JudgeSteps(of_steps, hints);
    if (stated && stated->confirmed) return Candidate{of_steps, stated, std::move(others)};
  }
  std::optional<Timing> timing = JudgeSteps(*progress, hints);
  if (!timing) timing = FindTotalBelow(*progress, survey);
  if (timing && timing->kind == kRunningMean && progress->per_step == 1)
    progress = FindSteps(family, survey.batch_size, true);
  return Candidate{*progress, timing, std::move(others), interrupted};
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
  if (HasRate(family)) merit *= 1.5;
  if (HasAny(family.logger_senses, sense::kEvaluation)) merit /= 10;
  return merit;
}

/// Whether the counter mostly goes back from the same number, as at the end of an epoch.
bool RestartsEvenly(const Progress& progress) {
  std::vector<double> peaks;
  const std::vector<double>& values = progress.counter->values;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] < values[i - 1]) peaks.push_back(values[i - 1]);
  }
  if (peaks.size() == 1)
    return progress.counter->first.total > 0 &&
           peaks[0] + progress.stride >= progress.counter->first.total;
  return !peaks.empty() && 10 * std::ranges::count(peaks, Median(peaks)) >= 7 * std::ssize(peaks);
}

/// Whether the counter runs up to its total in each epoch, and not once in the whole run.
bool CountsThroughEpoch(const Progress& progress) {
  if (progress.counter == nullptr || progress.per_step != 1 || progress.spans_epochs) return false;
  const double total = progress.counter->first.total;
  const auto crosses_epochs = [&](const Interval& at) {
    return progress.epoch->values[at.from] != progress.epoch->values[at.to];
  };
  return total > 0 &&
         (progress.epoch != nullptr ? std::ranges::none_of(progress.intervals, crosses_epochs)
                                    : RestartsEvenly(progress)) &&
         std::ranges::none_of(progress.counter->values, [&](double step) { return step > total; });
}

/// Slow intervals with more lines than others usually hold validation. But some logs print notes as
/// they train, and then only words can tell.
bool HasRoutineOutput(const Progress& progress, const Timing& clock, const Survey& survey) {
  if (clock.column == nullptr) return false;
  const Regex pause{std::string(PausePattern())};
  const std::vector<Record>& records = progress.family->records;
  std::size_t unexplained = 0;
  for (const Interval& at : progress.intervals) {
    const double seconds =
        (clock.column->values[at.to] - clock.column->values[at.from]) * clock.scale;
    if (seconds < 1.25 * clock.pace * at.count + clock.column->resolution) continue;
    const std::span between(survey.lines.data() + records[at.from].order + 1,
                            survey.lines.data() + records[at.to].order);
    const auto explains = [&](const Survey::Sign& sign) {
      return sign.has_score || pause.Matches(sign.text);
    };
    unexplained += !between.empty() && std::ranges::none_of(between, explains) ? 1 : 0;
  }
  return 10 * unexplained > progress.intervals.size() && !pause.Matches(records[0].text);
}

/// The lines that end a validation, where one follows most lines of training. Both name the same
/// step, so no training lies between them.
const Family* FindValidationAfterEach(const Progress& progress, const Timing& clock,
                                      const Survey& survey) {
  const Family& family = *progress.family;
  if (progress.counter == nullptr || clock.column != &family.columns.front()) return nullptr;
  const Family* latest = nullptr;
  for (const Family& other : survey.families) {
    if (!other.evaluates || other.bar || 2 * other.size() <= family.size() ||
        other.columns[0].first.form != clock.column->first.form)
      continue;
    const std::optional<Progress> steps = FindSteps(other, 0);
    if (!steps) continue;
    std::size_t following = 0;
    for (std::size_t i = 0; i < other.size(); ++i) {
      const auto next =
          std::ranges::upper_bound(family.records, other.records[i].order, {}, &Record::order);
      if (next == family.records.begin() || next == family.records.end()) continue;
      const std::size_t before = next - family.records.begin() - 1;
      const double now = other.columns[0].values[i];
      const bool follows = steps->counter->values[i] == progress.counter->values[before] &&
                           now >= clock.column->values[before] &&
                           now <= clock.column->values[before + 1];
      following += follows ? 1 : 0;
    }
    if (10 * following >= 8 * other.size() &&
        (latest == nullptr || other.records.back().order > latest->records.back().order))
      latest = &other;
  }
  return latest;
}

/// What the rules for epochs need to know of the chosen lines.
StepLines Describe(const Candidate& chosen, const Survey& survey) {
  const Progress& progress = chosen.progress;
  const Family& family = chosen.family();
  StepLines lines{&family, progress.epoch != nullptr, chosen.IsTimed(), family.size()};
  lines.progress = progress;
  lines.other_totals = chosen.other_totals;
  if (progress.counter == nullptr) return lines;
  if (CountsThroughEpoch(progress)) lines.counter_in_epoch = progress.counter;
  lines.shows_last_step =
      progress.EveryOnePrinted() && progress.per_step == 1 && RestartsEvenly(progress);
  lines.validates = survey.EvaluatesBetween(family.records[0].order, family.records.back().order);
  if (!lines.timed || lines.counter_in_epoch == nullptr || progress.falls == 0 ||
      progress.intervals.size() < 2 * progress.falls)
    return lines;
  const Timing& timing = *chosen.timing;
  if (family.columns[0].first.form == Form::kTimestamp)
    lines.clock = Timing{kClock, &family.columns.front(), 1, timing.pace};
  else if (timing.kind == kClock && timing.column != nullptr)
    lines.clock = timing;
  if (timing.kind == kRunningMean ||
      (timing.kind == kEach && PeriodOfSpikes(progress, *timing.column) == 0))
    lines.stated = timing;
  return lines;
}

class StepWriter {
 public:
  StepWriter(const Candidate& chosen, Draft& draft)
      : chosen_(chosen),
        progress_(chosen.progress),
        family_(chosen.family()),
        draft_(draft),
        numbered_(progress_.counter != nullptr && progress_.per_step == 1 &&
                  !(chosen.timing && chosen.timing->kind == kUnnumbered)) {}

  void WriteStepTime(const Survey& survey) {
    const Timing& timing = *chosen_.timing;
    std::string meaning = "one step each";
    if (timing.kind == kClock) return WriteClock(timing, survey);
    if (timing.kind == kRate) {
      RuleText& rule = Rule(IntervalMean());
      rule.AddSample(fmt::format(R"(metric = "step_time", value = "1 / {}")",
                                 rule.Plain(*timing.column, "_rate")));
      meaning = "steps per second, inverted";
    } else if (const std::int64_t period = timing.kind == kEach && numbered_
                                               ? PeriodOfSpikes(progress_, *timing.column)
                                               : 0) {
      RuleText& rule = Rule(IntervalMean());
      rule.AddSample(fmt::format(R"(metric = "step_time", value = "{}", when = "batch % {} != 0")",
                                 rule.Seconds(*timing.column, timing.scale, "_step_time"), period));
      meaning =
          fmt::format("one step each, without every {}th, which also holds other work", period);
    } else {
      Measure(*timing.column, timing.scale, timing.kind, "step_time");
      if (timing.kind == kRunningMean) meaning = "a running mean";
      if (timing.kind == kSinceLastLine) meaning = "the total since the line before";
      if (timing.kind == kEach && !progress_.EveryOnePrinted())
        meaning = "taken for each step since the line before";
    }
    draft_.account.push_back(
        fmt::format("step_time is {}, {}; {}", timing.Title(), meaning, timing.evidence));
  }

  /// The wait for data, and the other parts that fit into a step.
  void WriteParts() {
    const std::optional<Timing>& step = chosen_.timing;
    if (!chosen_.IsTimed() && !progress_.EveryOnePrinted()) return;
    const double step_scale =
        step && step->kind != kClock && step->column->first.form != Form::kDuration ? step->scale
                                                                                    : 1;
    const Column* data = FindDataColumn(family_);
    std::vector<std::string> names;
    for (const Column& column : family_.columns) {
      if (!IsPart(column, data) || IsRunningTotal(progress_, column)) continue;
      const double scale = ScaleOf(column, step_scale);
      const bool totals = step && step->kind == kSinceLastLine;
      const double pace = Median(column.values) * scale / (totals ? progress_.stride : 1);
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
    draft_.rates.push_back(&kind);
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

  void WriteDoubt() {
    const Timing& timing = *chosen_.timing;
    const auto option = [&](const std::string& metric) {
      RuleText rule(family_);
      rule.Integer(*progress_.counter, "batch");
      rule.Seconds(*timing.column, timing.scale, metric);
      return rule.PatternText();
    };
    draft_.doubt = {
        fmt::format(
            "{} in {} may be the time of one step, or of the {} steps since the line before",
            timing.Title(), family_.Describe(), progress_.stride),
        {{"one step", option("step_time")},
         {fmt::format("{} steps", progress_.stride), option("interval_time")}}};
  }

  RuleText& Rule(const std::string& mean) { return WithCounters(draft_.RuleFor(family_, mean)); }

  RuleText& WithCounters(RuleText& rule) const {
    if (progress_.epoch != nullptr) rule.Integer(*progress_.epoch, "epoch");
    if (numbered_) rule.Integer(*progress_.counter, "batch");
    for (const double total : chosen_.other_totals)
      rule.AddCondition(fmt::format("{} != {}", rule.Total(*progress_.counter), total));
    return rule;
  }

  std::string CounterTitle() const {
    const Number& first = progress_.counter->first;
    const std::string title = first.IsNamedCounter() && !first.key.empty()
                                  ? progress_.counter->Title()
                                  : "the counter of steps";
    return progress_.per_step > 1
               ? fmt::format("the counter of samples, {} to a step", progress_.per_step)
               : title;
  }

 private:
  void WriteClock(const Timing& clock, const Survey& survey) {
    RuleText& rule = WithCounters(draft_.RuleFor(family_));
    const std::string counter = Counter(rule);
    draft_.account.push_back(
        fmt::format("step_time is from {} over {}", clock.Title(),
                    counter.empty() ? "the lines, one for each step" : CounterTitle()));
    draft_.reasons.emplace_back(
        "A slow stretch is left out if other output or a new epoch falls into it.");
    if (clock.total_below != nullptr) {
      rule.Set("_step", counter);
      RuleText& below = draft_.RuleFor(*clock.clock_family);
      below.AddCondition("not missing(_step)");
      return below.AddSample(fmt::format(R"(metric = "step_time", clock = "{}", counter = "_step")",
                                         below.Seconds(*clock.total_below, clock.scale, "_now")));
    }
    std::string now = draft_.ClockIn(rule, clock);
    if (const Family* validation = FindValidationAfterEach(progress_, clock, survey)) {
      RuleText& ended = draft_.RuleFor(*validation);
      const std::string end = ended.Seconds(validation->columns[0], clock.scale, "_now");
      ended.Set("_paused", fmt::format("(_paused or 0) + (({} - _trained) or 0)", end));
      ended.Set("_trained", "none");
      rule.Set("_trained", now);
      now += " - (_paused or 0)";
      draft_.reasons.push_back(
          fmt::format("The validation that ends in {} is taken off.", validation->Describe()));
    }
    std::string keys = fmt::format(R"(metric = "step_time", clock = "{}")", now);
    if (!counter.empty()) keys += fmt::format(R"(, counter = "{}")", counter);
    draft_.counts_pauses = HasRoutineOutput(progress_, clock, survey);
    rule.AddSample(draft_.counts_pauses ? keys + R"(, pauses = "_pauses")" : keys);
  }

  bool IsPart(const Column& column, const Column* data) const {
    const std::optional<Timing>& step = chosen_.timing;
    if (&column == data) return true;
    const bool is_step =
        step && (&column == step->column || BracketAfter(family_, column) == step->column);
    const Name& name = column.name();
    return !is_step && IsSpentTime(column) && name.quantity == Quantity::kTime && !column.whole &&
           !column.first.bracketed && name.Has(sense::kPart | sense::kUnknown) &&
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

  /// Values that stand for all steps since the line before. Empty where they need no weight.
  std::string IntervalMean() const {
    if (!numbered_ || (progress_.EveryOnePrinted() && progress_.repeats == 0)) return "";
    const bool exact = progress_.EveryOnePrinted() ||
                       (chosen_.timing && chosen_.timing->column != nullptr &&
                        chosen_.timing->column->name().Has(sense::kMean | sense::kPer));
    return fmt::format(R"({{ over = "{}", first = {} }})", exact ? "interval" : "window",
                       progress_.FirstNumber());
  }

  void Measure(const Column& column, double scale, Timing::Kind kind, const std::string& metric,
               const std::string& name = "") {
    const bool running = kind == kRunningMean && numbered_;
    const std::string mean =
        running ? fmt::format(R"({{ over = "start", first = {} }})", progress_.FirstNumber())
        : kind == kSinceLastLine ? ""
                                 : IntervalMean();
    RuleText& rule = Rule(mean);
    if (name.empty() && kind != kSinceLastLine) return rule.Measure(column, scale, metric);
    std::string keys = fmt::format(
        R"(metric = "{}", value = "{}")", metric,
        rule.Seconds(column, scale, fmt::format("_{}_time", name.empty() ? metric : name)));
    if (!name.empty()) keys += fmt::format(R"(, labels = {{ name = "{}" }})", name);
    if (kind == kSinceLastLine) {
      keys += R"(, batches = "batch - _last_batch", when = "batch > _last_batch")";
      rule.Set("_last_batch", "batch");
    }
    rule.AddSample(keys);
  }

  const Candidate& chosen_;
  const Progress& progress_;
  const Family& family_;
  Draft& draft_;
  bool numbered_;  // Whether the counter gives the batch.
};

/// A bar has all steps, but only whole seconds; lines lose to it only where they tell little.
bool PrefersBar(const std::optional<Candidate>& lines, const BarSeries& bar) {
  if (!lines || !lines->IsTimed()) return true;
  const double ratio = lines->timing->pace / bar.Pace();
  const bool sparse = lines->progress.intervals.size() < 3 && lines->family().size() > 1;
  const bool holds_validation =
      lines->timing->kind == kClock && 2 * lines->interrupted > lines->progress.intervals.size();
  if (sparse || holds_validation || lines->progress.counter == nullptr) return true;
  if (lines->timing->kind != kClock)
    return !lines->timing->confirmed && bar.StartsAtZero() && ratio < 0.7;
  // Unlike one for a whole run, the bar of an epoch holds no validation.
  const bool tell_more = HasRate(lines->family()) || FindDataColumn(lines->family()) != nullptr;
  return lines->timing->column == nullptr ||
         ((bar.FillsInEachEpoch() || (bar.holds_validation && bar.passes.size() > 1)) &&
          !tell_more && ratio > 0.7 && ratio < 1.3);
}

StepLines WriteBar(const BarSeries& bar, Draft& draft) {
  RuleText& rule = RuleForBar(bar, draft);
  rule.AddSample(R"(metric = "step_time", clock = "_elapsed", counter = "batch")" +
                 ClockKeysOf(bar, rule));
  if (bar.holds_validation)
    draft.reasons.emplace_back(
        "Validation runs under the bar, so the times at which it stands still are left out.");
  draft.account.emplace_back("step_time is a progress bar's elapsed time over its count");
  draft.reasons.push_back(
      fmt::format("The bar of {} is of training: {}.", bar.family->Describe(), bar.evidence));
  return {bar.family, FindEpochColumn(*bar.family, &bar.count()) != nullptr, true,
          bar.family->size()};
}

}  // namespace

std::string ClockKeysOf(const BarSeries& bar, RuleText& rule) {
  constexpr double kLongEnough = 60;  // For a fraction of a second not to matter.
  std::string keys = bar.StartsAtZero() ? ", from_zero = true" : "";
  if (!keys.empty() && bar.LongestPass() < kLongEnough) {
    // Without a rate to tell, the fraction that was cut off is half a second on average.
    const bool has_rate = std::ranges::any_of(
        bar.family->records, [](const Record& record) { return record.printed_pace > 0; });
    keys += fmt::format(
        R"(, pace = "{}")",
        has_rate ? rule.PaceOfBar() : "(_elapsed + 0.5) / " + rule.Integer(bar.count(), "batch"));
  }
  if (!bar.holds_validation) return keys;
  // The lines of validation may be written much later, so it shows only in the bar standing still.
  rule.Set("_arrived", "if(batch == _last_batch, _arrived, _elapsed)");
  rule.Set("_last_batch", "batch");
  return keys +
         fmt::format(
             R"x(, pauses = "if(batch > _last_batch and _elapsed - _arrived > 3 + {:.3f} * (batch - _last_batch), batch, 0)")x",
             2 * bar.Pace());
}

RuleText& RuleForBar(const BarSeries& bar, Draft& draft) {
  RuleText& rule = draft.RuleFor(*bar.family);
  const Column* epoch = FindEpochColumn(*bar.family, &bar.count());
  if (epoch != nullptr && epoch->in_head) rule.Integer(*epoch, "epoch");
  draft.restart_is_epoch = epoch == nullptr || !epoch->in_head;
  rule.Integer(bar.count(), "batch");
  rule.Seconds(bar.elapsed(), 1, "_elapsed");
  rule.AddCondition("batch > 0");
  for (const std::size_t record :
       {bar.passes.front().first, bar.passes.front().last, bar.passes.back().last})
    rule.AddExample(record);
  if (bar.total == 0) return rule;
  const std::string total = rule.Total(bar.count());
  if (!bar.other_totals) rule.AddCondition(fmt::format("{} == {}", total, bar.total));
  for (const double other : bar.other_totals.value_or(std::vector<double>()))
    rule.AddCondition(fmt::format("{} != {}", total, other));
  return rule;
}

StepLines DraftSteps(Survey& survey, const TrainingBars& bars, double epoch_pace, Draft& draft) {
  const BarSeries* bar =
      bars.within_epoch && bars.within_epoch->CountsSteps() ? &*bars.within_epoch : nullptr;
  Hints hints{{}, survey.batch_size};
  if (bar != nullptr) hints.paces.push_back(bar->Pace());
  std::optional<Candidate> best;
  for (Family& family : survey.families) {
    if (family.bar || family.evaluates) continue;
    std::optional<Candidate> candidate = Consider(family, survey, hints, epoch_pace);
    if (candidate && (!best || Merit(*candidate) > Merit(*best))) best = std::move(candidate);
  }
  if (bar != nullptr && PrefersBar(best, *bar)) return WriteBar(*bar, draft);
  if (!best || !best->timing) {
    if (StepLines scattered = DraftScatteredSteps(survey, draft); scattered.timed) return scattered;
  }
  if (!best || (!best->IsTimed() && best->progress.intervals.empty())) return {};

  const Progress& progress = best->progress;
  StepWriter writer(*best, draft);
  if (progress.counter != nullptr)
    draft.reasons.push_back(fmt::format("Steps are counted by {} in {}, usually {} at a time.",
                                        writer.CounterTitle(), best->family().Describe(),
                                        progress.stride));
  if (best->IsTimed()) writer.WriteStepTime(survey);
  if (best->timing && !best->IsTimed()) writer.WriteDoubt();
  writer.WriteParts();
  for (const Rate& rate : kRates) writer.WriteRate(rate);
  StepLines lines = Describe(*best, survey);
  if ((lines.numbers_epochs || lines.counter_in_epoch != nullptr || lines.shows_last_step) &&
      epoch_pace > 0)
    writer.WithCounters(draft.RuleFor(best->family()));  // It tells epochs and runs apart.
  draft.restart_is_epoch =
      progress.epoch == nullptr && progress.counter != nullptr && RestartsEvenly(progress);
  if (draft.rules.empty()) lines.family = nullptr;
  return lines;
}

}  // namespace batchtime::infer
