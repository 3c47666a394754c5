#include "report/model/terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/spelling.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

Term PlainTerm(const Points::Column& column) {
  return {column.metric.str() + SayWhere(column.labels),
          {&column},
          [](std::span<const double> inputs) { return inputs[0]; }};
}

bool IsPower(const Points::Column& column) {
  return column.dimension.text() == "W" || Contains(Split(column.metric.text(), "_"), "power");
}

/// Whether the column is a result like the target, and so cannot explain it: an energy, or another
/// meter's power.
bool IsOutcome(const Points::Column& column, const Points::Column& target) {
  return column.metric == target.metric || column.dimension.text() == "J" ||
         (IsPower(column) && IsPower(target));
}

void AddFrequencyTerms(const Points::Column& frequency, const Points::Column& target,
                       std::vector<Term>& terms) {
  const std::string name = frequency.metric.str();
  if (!IsPower(target) && std::ranges::min(frequency.values) > 0)
    terms.push_back(
        {"1/" + name, {&frequency}, [](std::span<const double> f) { return 1 / f[0]; }, true});
  if (target.dimension != dimension::kTime) {
    terms.push_back({fmt::format("{0}*{0}*{0}", name),
                     {&frequency},
                     [](std::span<const double> f) { return f[0] * f[0] * f[0]; },
                     true});
  }
}

}  // namespace

bool IsFrequency(Symbol name) {
  const std::vector<std::string_view> words = Split(name.text(), "_");
  return std::ranges::any_of(words, [](std::string_view word) {
    return word == "frequency" || word == "freq" || word == "ghz" || word == "mhz";
  });
}

std::vector<double> ValuesOf(const Term& term, const Points& points, const Scaling& scaling) {
  std::vector<std::vector<double>> columns;
  for (const Points::Column* input : term.inputs) {
    columns.push_back(points.Spread(*input));
    if (const auto factor = scaling.find(input); factor != scaling.end()) {
      for (double& value : columns.back()) value *= factor->second;
    }
  }
  std::vector<double> values(points.size());
  std::vector<double> inputs(columns.size());
  for (std::size_t point = 0; point < values.size(); ++point) {
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = columns[i][point];
    values[point] = term.compute(inputs);
  }
  return values;
}

const Points::Column& ColumnNamed(Symbol name, const Points& points) {
  if (const Points::Column* column = points.Find(name)) return *column;
  std::vector<std::string> names;
  names.reserve(points.columns.size());
  for (const Points::Column& column : points.columns) names.push_back(column.metric.str());
  throw Error(UnknownName("metric", name.str(), names));
}

Term TermOf(const Expression& expression, const Points& points) {
  if (expression.is_name()) return PlainTerm(ColumnNamed(expression.names().front(), points));
  Term term{expression.source(), {}, [expression](std::span<const double> inputs) -> double {
              std::vector<Decimal> numbers(inputs.size());
              std::vector<const Decimal*> known(inputs.size());
              for (std::size_t i = 0; i < inputs.size(); ++i) {
                if (std::isfinite(inputs[i]))
                  known[i] = &(numbers[i] = Decimal::Approximate(inputs[i]));
              }
              const std::optional<Decimal> value = expression.Compute(known);
              return value ? value->ToDouble() : NAN;
            }};
  for (const Symbol name : expression.names()) term.inputs.push_back(&ColumnNamed(name, points));
  return term;
}

std::vector<Term> CandidatesFor(const Points::Column& target, const Points& points) {
  constexpr double kNearlyAll = 0.95;
  const std::vector<double> targets = points.Spread(target);
  std::vector<Term> terms;
  for (const Points::Column& column : points.columns) {
    const auto shared = std::ranges::count_if(
        column.points, [&](std::uint32_t point) { return !std::isnan(targets[point]); });
    if (IsOutcome(column, target) ||
        static_cast<double>(shared) < kNearlyAll * static_cast<double>(target.points.size()) ||
        std::ranges::min(column.values) == std::ranges::max(column.values))
      continue;
    IsFrequency(column.metric) ? AddFrequencyTerms(column, target, terms)
                               : terms.push_back(PlainTerm(column));
  }
  return terms;
}

}  // namespace batchtime
