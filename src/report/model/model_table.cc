#include "report/model/model_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "batchtime/error.h"
#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr auto kModelFigures = std::to_array<std::string_view>(
    {"points", "r_squared", "fit_error", "held_out_error", "baseline_error", "intercept",
     "coefficient", "term_share", "prediction", "predicted_change"});

/// The last digits of a fit are the solver's rounding.
Decimal Rounded(double value) { return Decimal::Approximate(value).WithSignificantDigits(9); }

double RelativeChange(const FittedModel::Prediction& prediction) {
  return prediction.before == 0
             ? 0
             : (prediction.after - prediction.before) / std::abs(prediction.before);
}

/// Each figure is a metric, so that `-m` and `--value` reach it.
Grid FigureGrid(const FittedModel& model, const View& chosen) {
  Grid grid;
  grid.name = "model";
  grid.label_columns = {{kTermKey.str()}, {"metric"}};
  grid.figure_columns = {{"value"}};
  const auto add = [&](const std::string& term, const char* metric, Symbol unit, double value) {
    const auto accepts = [&](const Filter& filter) { return filter.Accepts(Symbol(term)); };
    if ((chosen.metrics.empty() || Contains(chosen.metrics, Symbol(metric))) &&
        std::ranges::all_of(chosen.where, accepts))
      grid.lines.push_back({{Symbol(term), Symbol(metric)}, unit, {Rounded(value)}});
  };
  add("", "points", dimension::kCount, static_cast<double>(model.points));
  add("", "r_squared", {}, model.r_squared);
  add("", "fit_error", dimension::kFraction, model.error);
  add("", "held_out_error", dimension::kFraction, model.held_out_error);
  add("", "baseline_error", dimension::kFraction, model.baseline_error);
  add("", "intercept", model.dimension, model.intercept);
  for (const FittedModel::Part& part : model.parts) {
    add(part.term, "coefficient", {}, part.coefficient);
    add(part.term, "term_share", dimension::kFraction, part.share);
  }
  for (const FittedModel::Prediction& prediction : model.predictions) {
    add(prediction.what_if, "prediction", model.dimension, prediction.after);
    add(prediction.what_if, "predicted_change", dimension::kFraction, RelativeChange(prediction));
  }
  if (grid.lines.empty()) throw Error("the model has no such figure", Status::kNothingFound);
  return grid;
}

Grid TermGrid(const FittedModel& model) {
  Grid grid;
  grid.title = fmt::format("Terms of {}{}", model.target.str(),
                           model.dimension ? ", in " + model.dimension.str() : "");
  grid.label_columns = {{kTermKey.str()}};
  grid.figure_columns = {{"coefficient", Symbol()},
                         {"share", dimension::kFraction, Grid::FigureColumn::Style::kBar}};
  for (const FittedModel::Part& part : model.parts)
    grid.lines.push_back(
        {{Symbol(part.term)}, {}, {Rounded(part.coefficient), Rounded(part.share)}});
  grid.lines.push_back({{Symbol("(intercept)")}, {}, {Rounded(model.intercept), {}}});
  return grid;
}

Grid WhatIfGrid(const FittedModel& model) {
  Grid grid;
  grid.title = fmt::format("The mean {}, if", model.target.str());
  grid.label_columns = {{"change"}};
  grid.figure_columns = {
      {"before"}, {"after"}, {"percent", Symbol(), Grid::FigureColumn::Style::kPercentChange}};
  grid.remark_columns = {"moved along"};
  for (const FittedModel::Prediction& prediction : model.predictions) {
    std::vector<std::string> moved;
    moved.reserve(prediction.moved_along.size());
    for (const auto& [name, change] : prediction.moved_along)
      moved.push_back(fmt::format("{} {:+.0f}%", name, 100 * change));
    grid.lines.push_back({{Symbol(prediction.what_if)},
                          model.dimension,
                          {Rounded(prediction.before), Rounded(prediction.after),
                           Rounded(100 * RelativeChange(prediction))},
                          {Symbol(fmt::format("{}", fmt::join(moved, ", ")))}});
  }
  return grid;
}

Chart ShareChart(const FittedModel& model) {
  Chart chart{Chart::Kind::kBars, "Each term's share in " + model.target.str(),
              dimension::kFraction, "share", ""};
  chart.series.emplace_back();
  for (const FittedModel::Part& part : model.parts) {
    chart.positions.push_back(part.term);
    chart.series[0].values.emplace_back(part.share);
  }
  return chart;
}

}  // namespace

bool IsModelFigure(Symbol name) { return Contains(kModelFigures, name.text()); }

Document MakeModelReport(const FittedModel& model, const View& chosen, Audience audience) {
  Document document;
  document.heading = fmt::format("A model of {}, from {} points ({})", model.target.str(),
                                 model.points, model.over);
  if (audience == Audience::kPrograms || !chosen.metrics.empty() || !chosen.where.empty()) {
    document.grids = {FigureGrid(model, chosen)};
    return document;
  }
  document.opening.push_back(
      {fmt::format("R² is {:.4f}, and the mean error {}. On points held out of the fit it is {}, "
                   "against {} for just predicting the mean.",
                   model.r_squared, SayPercent(model.error), SayPercent(model.held_out_error),
                   SayPercent(model.baseline_error))});
  document.grids = {TermGrid(model), WhatIfGrid(model)};
  if (audience == Audience::kPage && !model.parts.empty()) document.charts = {ShareChart(model)};
  return document;
}

}  // namespace batchtime
