#include "infer/log/forecast.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

/// What the last digit that ever changes is worth: a minute in `12.0min`, if all are whole.
double GrainOf(const Column& column) {
  const auto is_multiple = [&](double grain) {
    return std::ranges::none_of(column.values, [&](double value) {
      return std::abs(std::remainder(value, grain)) > grain / 1e6;
    });
  };
  double grain = column.resolution;
  while (grain < column.usual && is_multiple(10 * grain)) grain *= 10;
  return grain;
}

/// How far the values usually are from their median, as a share of it.
double SpreadOf(std::vector<double> values) {
  const double middle = LowerMedian(values);
  for (double& value : values) value = std::abs(value / middle - 1);
  return LowerMedian(std::move(values));
}

/// What rounding takes off a forecast on average. Half a grain, unless the line through its later
/// values shows that it is not rounded down: that then ends at zero.
double CutOffOf(const Progress& progress, const Column& column) {
  const Column& counter = *progress.counter;
  double count = 0;
  double steps = 0;
  double times = 0;
  double squares = 0;
  double products = 0;
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    const double left = counter.totals[i] - counter.values[i];
    if (!(column.values[i] >= 0 && left < 0.75 * counter.totals[i])) continue;
    count += 1;
    steps += left;
    times += column.values[i];
    squares += left * left;
    products += left * column.values[i];
  }
  const double at_end = (times * squares - steps * products) / (count * squares - steps * steps);
  const double grain = GrainOf(column);
  return std::abs(at_end) < grain / 4 ? 0 : grain / 2;
}

std::optional<Timing> JudgeAsForecast(const Progress& progress, const Column& column) {
  const Column& counter = *progress.counter;
  const Column* epoch = progress.epoch;
  const bool has_more_epochs =
      epoch != nullptr && epoch->first.total > 1 && epoch->lender == nullptr && !RunsOn(progress);
  constexpr double kFewestGrains = 5;  // Below that, a forecast is mostly rounding.
  const double grain = GrainOf(column);
  std::vector<double> values;
  std::vector<double> in_epoch;
  std::vector<double> in_run;
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    const double left = counter.totals[i] - counter.values[i];
    if (!(left > 0 && column.values[i] >= kFewestGrains * grain)) continue;
    values.push_back(column.values[i] + grain / 2);
    in_epoch.push_back(values.back() / left);
    if (!has_more_epochs) continue;
    const double epochs_left = epoch->totals[i] - epoch->values[i] - 1 + FirstEpoch(*epoch);
    in_run.push_back(values.back() / (left + epochs_left * counter.totals[i]));
  }
  constexpr std::size_t kFewestLines = 8;
  if (values.size() < kFewestLines) return std::nullopt;

  const auto is_steadier = [](const std::vector<double>& one, const std::vector<double>& other) {
    return SpreadOf(one) < SpreadOf(other) / 2;
  };
  const auto as = [&](Timing::Kind kind, const std::vector<double>& paces) {
    return Timing{kind, &column, ScaleOf(column), LowerMedian(paces) * ScaleOf(column),
                  "it keeps in proportion to them"};
  };
  if (has_more_epochs && is_steadier(in_run, in_epoch) &&
      (column.name().Has(sense::kForecast) || is_steadier(in_run, values)))
    return as(kLeftOfRun, in_run);
  if (is_steadier(in_epoch, values) && (!has_more_epochs || is_steadier(in_epoch, in_run)))
    return as(kLeftOfCount, in_epoch);
  return std::nullopt;
}

}  // namespace

std::optional<Timing> JudgeByForecast(const Progress& progress) {
  if (progress.counter == nullptr || progress.counter->first.total == 0 || progress.per_step != 1 ||
      progress.spans_epochs)
    return std::nullopt;
  for (const Column& column : progress.family->columns) {
    const bool has_unit = column.first.form == Form::kDuration || column.name().seconds > 0;
    if (!has_unit || !progress.family->IsUsual(column) || !(column.resolution > 0)) continue;
    if (auto timing = JudgeAsForecast(progress, column)) return timing;
  }
  return std::nullopt;
}

std::string WritePaceByForecast(const Timing& timing, const Progress& progress, RuleText& rule) {
  const std::string step = rule.Integer(*progress.counter, "batch");
  const std::string total = rule.Total(*progress.counter);
  std::string steps_left = fmt::format("{} - {}", total, step);
  if (timing.kind == kLeftOfRun) {
    const Column& epoch = *progress.epoch;
    steps_left += fmt::format(" + ({} - {} - {}) * {}", rule.Total(epoch, "_epochs"),
                              rule.Integer(epoch, "epoch"), 1 - FirstEpoch(epoch), total);
  }

  const std::string time_left =
      fmt::format("{} + {:g}", rule.Seconds(*timing.column, timing.scale, "_left"),
                  CutOffOf(progress, *timing.column) * timing.scale);
  // An epoch's early ones are mostly warm-up, so each weighs as much as the steps before it.
  const std::string weight = timing.kind == kLeftOfRun ? "1" : fmt::format("({} + 1)", step);
  const auto add_up = [&](const std::string& sum, const std::string& term) {
    std::string added =
        fmt::format("(if({} > _last_batch, {}, 0) + {} * ({}))", step, sum, weight, term);
    rule.Set(sum, added);
    return added;
  };
  std::string pace =
      add_up("_forecast_time", time_left) + " / " + add_up("_forecast_steps", steps_left);
  rule.Set("_last_batch", step);
  return pace;
}

}  // namespace batchtime::infer
