#include "regression/least_squares.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <array>

namespace batchtime {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Eigen would copy a vector of indices into every view that it selects.
Eigen::Map<const Eigen::Array<Index, Eigen::Dynamic, 1>> At(const std::vector<Index>& indices) {
  return {indices.data(), std::ssize(indices)};
}

/// Minimises x'Ax - 2b'x over x >= 0, by the active set method of Lawson and Hanson.
VectorXd SolveNonNegative(const MatrixXd& a, const VectorXd& b) {
  VectorXd x = VectorXd::Zero(b.size());
  std::vector<Index> free;
  // Below this, a term only repeats others.
  const double least_gain = b.size() == 0 ? 0 : 1e-10 * a.diagonal().maxCoeff();
  for (Index round = 0; round < 3 * b.size(); ++round) {
    VectorXd gain = b - a * x;
    gain(At(free)).setZero();
    Index best = 0;
    if (gain.maxCoeff(&best) <= least_gain) break;
    free.push_back(best);
    // Goes towards the unbounded solution, and binds the term that reaches zero first.
    while (!free.empty()) {
      const VectorXd goal = MatrixXd(a(At(free), At(free))).ldlt().solve(VectorXd(b(At(free))));
      const VectorXd now = x(At(free));
      double step = 1;
      Index bound = -1;
      for (Index i = 0; i < goal.size(); ++i) {
        if (goal[i] >= 0 || now[i] / (now[i] - goal[i]) >= step) continue;
        step = now[i] / (now[i] - goal[i]);
        bound = i;
      }
      x(At(free)) = (now + step * (goal - now)).cwiseMax(0);
      if (bound < 0) break;
      x[free[static_cast<std::size_t>(bound)]] = 0;
      free.erase(free.begin() + bound);
    }
  }
  return x;
}

}  // namespace

/// The columns are the terms, the target and a one. Each of the others is centred and scaled, since
/// counters near 1e9 beside a frequency cubed would leave the sums of products no digits.
struct LeastSquares::Sums {
  VectorXd means;
  VectorXd scales;
  std::array<MatrixXd, kFolds> products;

  std::vector<Index> ColumnsOf(const std::vector<std::size_t>& terms) const {
    std::vector<Index> columns(terms.begin(), terms.end());
    columns.insert(columns.end(), {means.size() - 1, means.size()});
    return columns;
  }

  MatrixXd Over(const std::vector<Index>& columns, Folds folds) const {
    MatrixXd sum = MatrixXd::Zero(std::ssize(columns), std::ssize(columns));
    for (std::size_t fold = 0; fold < kFolds; ++fold) {
      if (folds[fold]) sum += products[fold](At(columns), At(columns));
    }
    return sum;
  }

  /// The slopes, -1 and the intercept: the weights that make a row's residual of its columns.
  static VectorXd Solve(const MatrixXd& sums) {
    const Index terms = sums.rows() - 2;
    const double rows = sums(terms + 1, terms + 1);
    const VectorXd totals = sums.col(terms + 1);
    const MatrixXd centred = sums - totals * totals.transpose() / rows;
    VectorXd weights(terms + 2);
    weights << SolveNonNegative(centred.topLeftCorner(terms, terms),
                                centred.col(terms).head(terms)),
        -1, 0;
    weights[terms + 1] = -weights.dot(totals) / rows;
    return weights;
  }
};

LeastSquares::LeastSquares(std::span<const std::vector<double>> terms,
                           std::span<const double> target)
    : sums_(std::make_unique<Sums>()) {
  std::vector<std::span<const double>> columns(terms.begin(), terms.end());
  columns.push_back(target);
  const Index width = std::ssize(columns);
  const Index height = std::ssize(target);
  const auto column = [&](Index i) { return columns[static_cast<std::size_t>(i)].data(); };
  sums_->means.resize(width);
  sums_->scales.resize(width);
  for (Index i = 0; i < width; ++i) {
    const Eigen::Map<const Eigen::ArrayXd> values(column(i), height);
    const bool varies = values.minCoeff() < values.maxCoeff();
    sums_->means[i] = varies ? values.mean() : values[0];
    sums_->scales[i] = varies ? (values - sums_->means[i]).abs().maxCoeff() : 1;
  }
  constexpr auto kStride = static_cast<Index>(kFolds);
  for (Index fold = 0; fold < kStride; ++fold) {
    MatrixXd rows = MatrixXd::Ones((height - fold + kStride - 1) / kStride, width + 1);
    for (Index i = 0; i < width; ++i) {
      for (Index row = 0; row < rows.rows(); ++row)
        rows(row, i) = (column(i)[row * kStride + fold] - sums_->means[i]) / sums_->scales[i];
    }
    sums_->products[static_cast<std::size_t>(fold)] = rows.transpose() * rows;
  }
}

LeastSquares::~LeastSquares() = default;

Fit LeastSquares::FitTo(const std::vector<std::size_t>& terms, Folds folds) const {
  const std::vector<Index> columns = sums_->ColumnsOf(terms);
  const VectorXd weights = Sums::Solve(sums_->Over(columns, folds));
  const Index target = sums_->means.size() - 1;
  Fit fit{terms, {}, sums_->means[target] + weights[weights.size() - 1] * sums_->scales[target]};
  for (std::size_t i = 0; i < terms.size(); ++i) {
    fit.slopes.push_back(weights[static_cast<Index>(i)] * sums_->scales[target] /
                         sums_->scales[columns[i]]);
    fit.intercept -= fit.slopes.back() * sums_->means[columns[i]];
  }
  return fit;
}

double LeastSquares::HeldOutError(const std::vector<std::size_t>& terms, Folds folds) const {
  const std::vector<Index> columns = sums_->ColumnsOf(terms);
  const MatrixXd all = sums_->Over(columns, folds);
  double squares = 0;
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    if (!folds[fold]) continue;
    const MatrixXd held_out = sums_->products[fold](At(columns), At(columns));
    const VectorXd weights = Sums::Solve(all - held_out);
    squares += weights.dot(held_out * weights);
  }
  const double scale = sums_->scales[sums_->scales.size() - 1];
  return std::max(0.0, squares) * scale * scale;
}

}  // namespace batchtime
