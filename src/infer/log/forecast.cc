#include "infer/log/forecast.h"

#include <algorithm>

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

/// How far the values usually are from their median, as a share of it.
double SpreadOf(std::vector<double> values) {
  const double middle = LowerMedian(values);
  for (double& value : values) value = std::abs(value / middle - 1);
  return LowerMedian(std::move(values));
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

}  // namespace batchtime::infer
