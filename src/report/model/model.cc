#include "report/model/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/spelling.h"
#include "batchtime/error.h"
#include "number/numeral.h"
#include "regression/least_squares.h"
#include "report/compare/statistics.h"
#include "report/insight/phrases.h"
#include "report/model/terms.h"

namespace batchtime {
namespace {

using Folds = LeastSquares::Folds;

constexpr double kUsefulError = 0.8;         // Of that of predicting the mean.
constexpr std::size_t kSparePoints = 3;      // Beyond one for each given term.
constexpr std::size_t kPointsPerTerm = 5;    // For each chosen term.
constexpr std::size_t kEnoughToChoose = 30;  // Points, among any number of candidates.
constexpr std::size_t kMostCandidates = 32;
constexpr std::size_t kMostChosen = 8;
constexpr double kWorthATerm = 0.95;  // The held-out squared error with it, over that without.
constexpr double kMovesAlong = 0.5;   // The least rank correlation.

double MeanOf(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Spearman's, over the points at which both have a value.
double RankCorrelation(const std::vector<double>& left, const std::vector<double>& right) {
  std::array<std::vector<double>, 2> both;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (!std::isfinite(left[i]) || !std::isfinite(right[i])) continue;
    both[0].push_back(left[i]);
    both[1].push_back(right[i]);
  }
  return Spearman(both[0], both[1]).value_or(0);
}

class Modeller {
 public:
  Modeller(const Points& points, const Points::Column& target, const std::vector<Expression>& given)
      : points_(points),
        chooses_(given.empty()),
        targets_(points.Spread(target)),
        model_{target.metric, target.dimension, points.over} {
    for (const Expression& expression : given) {
      if (Contains(expression.names(), target.metric))
        throw Error(
            fmt::format("--using {}: the target cannot explain itself", expression.source()));
      terms_.push_back(TermOf(expression, points));
    }
    if (chooses_) ShortList(CandidatesFor(target, points));
    for (const Term& term : terms_) values_.push_back(ValuesOf(term, points));
    KeepCompletePoints();
    model_.points = targets_.size();
    model_.incomplete_points = target.points.size() - targets_.size();
  }

  FittedModel Run(const std::vector<WhatIf>& what_ifs) {
    RequireEnough();
    const LeastSquares solver(values_, targets_);
    Folds all;
    for (std::size_t row = 0; row < std::min(targets_.size(), all.size()); ++row) all.set(row);
    const Fit fit = solver.FitTo(Choose(solver, all), all);
    // The choice of terms is made again without each fold, or it would have seen the answers.
    std::vector<Fit> without_fold;
    std::vector<Fit> mean_without_fold;
    for (std::size_t fold = 0; fold < all.count(); ++fold) {
      const Folds others = Folds(all).reset(fold);
      without_fold.push_back(solver.FitTo(Choose(solver, others), others));
      mean_without_fold.push_back(solver.FitTo({}, others));
    }
    Describe(fit);
    model_.error = ErrorOf(std::vector(all.count(), fit));
    model_.held_out_error = ErrorOf(without_fold);
    model_.baseline_error = ErrorOf(mean_without_fold);
    if (!model_.predicts() && (chooses_ || !what_ifs.empty())) Refuse(model_.SayWeakness());
    for (const WhatIf& what_if : what_ifs) model_.predictions.push_back(Predict(fit, what_if));
    return std::move(model_);
  }

 private:
  [[noreturn]] void Refuse(const std::string& reason) const {
    throw Error(
        fmt::format("these {} points cannot support a model of {}, so nothing is predicted: {}",
                    targets_.size(), model_.target.str(), reason),
        Status::kNothingFound);
  }

  /// Slopes are not negative, so those that rise with the target come first.
  void ShortList(std::vector<Term> candidates) {
    seen_values_ = candidates.size();
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const Term& term : candidates) {
      const double rho =
          term.is_of_frequency ? 2 : RankCorrelation(ValuesOf(term, points_), targets_);
      ranked.emplace_back(-rho, ranked.size());
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), kMostCandidates));
    for (const auto& [rho, index] : ranked) terms_.push_back(std::move(candidates[index]));
  }

  void KeepCompletePoints() {
    complete_.assign(targets_.size(), true);
    const auto note = [&](const std::vector<double>& column) {
      for (std::size_t point = 0; point < column.size(); ++point) {
        if (!std::isfinite(column[point])) complete_[point] = false;
      }
    };
    note(targets_);
    std::ranges::for_each(values_, note);
    targets_ = Complete(std::move(targets_));
    for (std::vector<double>& column : values_) column = Complete(std::move(column));
  }

  std::vector<double> Complete(std::vector<double> column) const {
    std::size_t kept = 0;
    for (std::size_t point = 0; point < column.size(); ++point) {
      if (complete_[point]) column[kept++] = column[point];
    }
    column.resize(kept);
    return column;
  }

  void RequireEnough() const {
    const std::size_t needed =
        chooses_ ? std::clamp(2 * seen_values_, 2 * kPointsPerTerm, kEnoughToChoose)
                 : terms_.size() + kSparePoints;
    if (targets_.size() < needed) {
      const auto terms = static_cast<std::int64_t>(chooses_ ? seen_values_ : terms_.size());
      Refuse(fmt::format(
          "{} {} takes at least {}. Add runs, choose the points with --by, or name few terms with "
          "--using",
          chooses_ ? "choosing among" : "fitting", SayCount(terms, "term", "terms"), needed));
    }
    if (std::ranges::min(targets_) == std::ranges::max(targets_)) Refuse("it is constant");
    if (terms_.empty()) Refuse("no other metric varies at those points");
  }

  /// Starts from the terms of the frequency, and adds the best term for as long as that pays.
  std::vector<std::size_t> Choose(const LeastSquares& solver, Folds folds) const {
    std::vector<std::size_t> chosen;
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      if (!chooses_ || terms_[term].is_of_frequency) chosen.push_back(term);
    }
    if (!chooses_) return chosen;
    const double rounding = 1e-12 * solver.HeldOutError({}, folds);
    double error = solver.HeldOutError(chosen, folds);
    while (chosen.size() < std::min(kMostChosen, targets_.size() / kPointsPerTerm) &&
           error > rounding) {
      std::pair best(kWorthATerm * error, terms_.size());
      for (std::size_t term = 0; term < terms_.size(); ++term) {
        std::vector<std::size_t> tried = chosen;
        if (AddUnique(tried, term) == chosen.size())
          best = std::min(best, {solver.HeldOutError(tried, folds), term});
      }
      if (best.second == terms_.size()) break;
      error = best.first;
      chosen.push_back(best.second);
    }
    return chosen;
  }

  double Residual(const Fit& fit, std::size_t point) const {
    double predicted = fit.intercept;
    for (std::size_t i = 0; i < fit.terms.size(); ++i)
      predicted += fit.slopes[i] * values_[fit.terms[i]][point];
    return predicted - targets_[point];
  }

  double ErrorOf(const std::vector<Fit>& fit_of_fold) const {
    const bool has_zero = Contains(targets_, 0.0);
    double errors = 0;
    double sizes = 0;
    for (std::size_t point = 0; point < targets_.size(); ++point) {
      const double residual = Residual(fit_of_fold[LeastSquares::FoldOf(point)], point);
      errors += std::abs(has_zero ? residual : residual / targets_[point]);
      sizes += has_zero ? std::abs(targets_[point]) : 1;
    }
    return errors / sizes;
  }

  void Describe(const Fit& fit) {
    model_.intercept = fit.intercept;
    double all = 0;
    for (std::size_t i = 0; i < fit.terms.size(); ++i) {
      const double amount = fit.slopes[i] * std::abs(MeanOf(values_[fit.terms[i]]));
      model_.parts.push_back({terms_[fit.terms[i]].name, fit.slopes[i], amount});
      all += amount;
    }
    for (FittedModel::Part& part : model_.parts) part.share = all > 0 ? part.share / all : 0;
    std::ranges::stable_sort(model_.parts, std::greater(), &FittedModel::Part::share);
    const double mean = MeanOf(targets_);
    double unexplained = 0;
    double total = 0;
    for (std::size_t point = 0; point < targets_.size(); ++point) {
      unexplained += std::pow(Residual(fit, point), 2);
      total += std::pow(targets_[point] - mean, 2);
    }
    model_.r_squared = 1 - unexplained / total;
  }

  /// A counter that correlates with the changed one moves by that correlation times the change.
  /// Settings, such as the frequency, are chosen and do not follow.
  FittedModel::Prediction Predict(const Fit& fit, const WhatIf& what_if) const {
    const Points::Column& changed = ColumnNamed(what_if.metric, points_);
    if (what_if.metric == model_.target)
      throw Error(fmt::format("--what-if {}: that is the target; change what explains it",
                              what_if.spelling));
    const double mean = MeanOf(targets_);
    FittedModel::Prediction prediction{what_if.spelling, mean, mean, {}};
    Scaling scaling = {{&changed, 1 + what_if.change}};
    const std::vector<double> lead = Complete(points_.Spread(changed));
    for (std::size_t i = 0; i < fit.terms.size(); ++i) {
      const Term& term = terms_[fit.terms[i]];
      if (fit.slopes[i] == 0) continue;
      for (const Points::Column* input : term.inputs) {
        if (scaling.contains(input) || input->is_label || IsFrequency(input->metric)) continue;
        const double rho = RankCorrelation(lead, Complete(points_.Spread(*input)));
        const double change =
            std::abs(rho) >= kMovesAlong ? std::max(-1.0, rho * what_if.change) : 0;
        scaling[input] = 1 + change;
        if (change != 0) prediction.moved_along.emplace_back(input->metric.str(), change);
      }
      prediction.after += fit.slopes[i] * (MeanOf(Complete(ValuesOf(term, points_, scaling))) -
                                           MeanOf(values_[fit.terms[i]]));
    }
    if (!std::isfinite(prediction.after))
      throw Error(fmt::format("--what-if {}: a term then has no value", what_if.spelling),
                  Status::kNothingFound);
    return prediction;
  }

  const Points& points_;
  bool chooses_;
  std::size_t seen_values_ = 0;  // The candidates before the short list.
  std::vector<Term> terms_;
  std::vector<bool> complete_;               // For each of points_.
  std::vector<std::vector<double>> values_;  // Of each term at the complete points, like the next.
  std::vector<double> targets_;
  FittedModel model_;
};

}  // namespace

WhatIf WhatIf::Parse(std::string_view spelling) {
  const std::size_t equals = std::min(spelling.find('='), spelling.size());
  std::string_view amount = spelling.substr(std::min(equals + 1, spelling.size()));
  if (amount.starts_with('+')) amount.remove_prefix(1);
  const std::optional<Decimal> percent =
      amount.ends_with('%') ? ParseDecimal(amount.substr(0, amount.size() - 1)) : std::nullopt;
  if (equals == 0 || !percent || *percent < Decimal(-100)) {
    throw Error(fmt::format(
        "--what-if {}: give a metric and a change of at least -100%, such as cycles=-20%",
        Excerpt(spelling)));
  }
  return {std::string(spelling), Symbol(spelling.substr(0, equals)), percent->ToDouble() / 100};
}

bool FittedModel::predicts() const { return held_out_error < kUsefulError * baseline_error; }

std::string FittedModel::SayWeakness() const {
  return fmt::format("its held-out error is {}, and that of just predicting the mean is {}",
                     SayPercent(held_out_error), SayPercent(baseline_error));
}

FittedModel FitModel(const Points& points, Symbol target, const std::vector<Expression>& terms,
                     const std::vector<WhatIf>& what_ifs) {
  const Points::Column* column = points.Find(target);
  if (column == nullptr)
    throw Error(fmt::format("no {} was measured", target.str()), Status::kNothingFound);
  return Modeller(points, *column, terms).Run(what_ifs);
}

}  // namespace batchtime
