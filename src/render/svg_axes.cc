#include "render/svg_axes.h"

#include <algorithm>

#include "number/numeral.h"

namespace batchtime {

ValueAxis::ValueAxis(const Chart& chart, const FigureWriter& figures) {
  const bool stacks = chart.kind == Chart::Kind::kStacked || chart.kind == Chart::Kind::kBars;
  for (std::size_t i = 0; i < chart.positions.size(); ++i) {
    double stacked = 0;
    for (const Chart::Series& series : chart.series) {
      if (!series.values[i]) continue;
      stacked += stacks && !series.is_outline ? *series.values[i] : 0;
      highest = std::max({highest, stacked, *series.values[i]});
      lowest = std::min(lowest, *series.values[i]);
    }
  }
  if (highest <= 0) highest = 1;
  lowest = std::min(lowest, highest);
  unit = figures.UnitForPeople(chart.dimension, Decimal::Approximate(highest));
  const double rough = highest / unit.scale.ToDouble() / 6;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const auto rounds = {1.0, 2.0, 5.0, 10.0};
  step = unit.scale.ToDouble() * power *
         *std::lower_bound(rounds.begin(), rounds.end() - 1, rough / power);
  steps = std::max(1, static_cast<int>(std::ceil(highest / step - 1e-9)));
}

double ValueAxis::FractionOf(double value) const { return std::max(0.0, value) / (step * steps); }

std::string ValueAxis::Label(int index) const {
  return Decimal::Approximate(step * index / unit.scale.ToDouble())
      .WithSignificantDigits(6)
      .ToString();
}

std::vector<double> CentresOf(const Chart& chart) {
  const std::size_t count = chart.positions.size();
  std::vector<double> values;
  for (const std::string& position : chart.positions) {
    const Figure number = chart.kind == Chart::Kind::kScaling ? ParseDecimal(position) : Figure();
    values.push_back(number ? number->ToDouble() : static_cast<double>(values.size()));
  }
  if (count < 2 || values.back() <= values.front()) {
    std::ranges::fill(values, 0.5);
    return values;
  }
  const double middle = (values[(count - 1) / 2] + values[count / 2]) / 2;
  if (values.front() > 0 && middle - values.front() < 0.36 * (values.back() - values.front()))
    std::ranges::transform(values, values.begin(), [](double value) { return std::log(value); });
  const double first = values.front();
  const double range = values.back() - first;
  const double edge = chart.kind == Chart::Kind::kScaling ? 0.04 : 0.5 / static_cast<double>(count);
  for (double& value : values) value = std::lerp(edge, 1 - edge, (value - first) / range);
  return values;
}

}  // namespace batchtime
