#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pattern/expression.h"
#include "report/model/points.h"

// What `model` finds: one metric as a sum of others, after MuMMI (Wu, Taylor and others).
namespace batchtime {

/// `METRIC=-20%`
struct WhatIf {
  std::string spelling;
  Symbol metric;
  double change;  ///< As a fraction.

  /// Throws Error.
  static WhatIf Parse(std::string_view spelling);
};

struct FittedModel {
  struct Part {
    std::string term;
    double coefficient;
    double share;  ///< Of what all terms add to the intercept, on average.
  };
  struct Prediction {
    std::string what_if;
    double before;  ///< The mean of the target.
    double after;
    std::vector<std::pair<std::string, double>> moved_along;  ///< Each with its relative change.
  };

  Symbol target;
  Symbol dimension;
  std::string over;
  std::size_t points = 0;
  std::size_t incomplete_points = 0;  ///< Left out, since a term has no value there.
  double intercept = 0;
  std::vector<Part> parts = {};
  double r_squared = 0;
  // Mean absolute errors, each relative to its point's target; to the mean target if one is zero.
  double error = 0;
  double held_out_error = 0;
  double baseline_error = 0;  ///< Of predicting the mean, also held out.
  std::vector<Prediction> predictions = {};

  bool predicts() const;
  /// Why it does not.
  std::string SayWeakness() const;
};

/// Chooses the terms if there are none. Throws Error with kNothingFound where the points cannot
/// support a model, except that a poor fit of given terms is returned if nothing is to be
/// predicted.
FittedModel FitModel(const Points& points, Symbol target, const std::vector<Expression>& terms,
                     const std::vector<WhatIf>& what_ifs);

}  // namespace batchtime
