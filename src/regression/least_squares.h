#pragma once

#include <bitset>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

// Linear regression with a free intercept and slopes that are not negative. This layer knows
// nothing else of the program, so that Eigen is compiled only when it changes.
namespace batchtime {

struct Fit {
  std::vector<std::size_t> terms;
  std::vector<double> slopes;  ///< One for each of the terms.
  double intercept = 0;
};

/// Rows are dealt into folds in turn, and only each fold's sums of products are kept. After that
/// one pass, a fit or its error costs the same for any number of rows.
class LeastSquares {
 public:
  static constexpr std::size_t kFolds = 10;
  using Folds = std::bitset<kFolds>;

  static std::size_t FoldOf(std::size_t row) { return row % kFolds; }

  /// All have the same, nonzero number of finite values.
  LeastSquares(std::span<const std::vector<double>> terms, std::span<const double> target);
  ~LeastSquares();
  LeastSquares(const LeastSquares&) = delete;
  LeastSquares& operator=(const LeastSquares&) = delete;

  /// Of some of the terms, to the rows of `folds`, of which there is at least one.
  Fit FitTo(const std::vector<std::size_t>& terms, Folds folds) const;
  /// The squared error over `folds`, when each is predicted from the others among them.
  double HeldOutError(const std::vector<std::size_t>& terms, Folds folds) const;

 private:
  struct Sums;
  std::unique_ptr<Sums> sums_;
};

}  // namespace batchtime
