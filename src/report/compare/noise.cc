#include "report/compare/noise.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/containers.h"
#include "report/compare/statistics.h"

namespace batchtime {
namespace {

// bench/gate.py counts the detections and false alarms that these thresholds give.
constexpr double kFalseDiscoveryRate = 0.01;  // In each direction, over all tables.
constexpr std::size_t kFewestTested = 3;
constexpr std::size_t kFewestApart = 4;  // Five batches, less the warm-up.
constexpr double kClearGap = 5;          // Standard errors.
constexpr double kEnoughForScatter = 10;
constexpr double kClearStall = 4;
constexpr double kLargeStall = 0.2;  // Of the whole.
constexpr double kNearlyDouble = 1.75;
constexpr double kNoticeable = 0.005;  // Of the whole.

double Squared(double value) { return value * value; }

/// So that batches which the log shows as equal tie, in whatever order their parts were added.
double WithoutRoundingNoise(double value) {
  constexpr int kBitsKept = 32;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, kBitsKept)), exponent - kBitsKept);
}

/// The buckets' means, after merging those that are finer than `shift`.
struct Values {
  std::vector<double> means;
  std::vector<double> weights;
  double batches = 0;
  int shift = 0;

  Values(const Batches& source, int least_shift) {
    for (Track track : source.tracks) {
      track.CoarsenTo(least_shift);
      shift = std::max(shift, track.shift);
      if (track.first) track.buckets.push_back(*track.first);
      for (const Track::Bucket& bucket : track.buckets) {
        if (bucket.batches == 0) continue;
        means.push_back(WithoutRoundingNoise(bucket.mean()));
        batches += weights.emplace_back(static_cast<double>(bucket.batches));
      }
    }
  }

  double size() const { return static_cast<double>(means.size()); }
  double Mean() const {
    return means.empty()
               ? 0
               : std::inner_product(means.begin(), means.end(), weights.begin(), 0.0) / batches;
  }
};

/// The batches of one run in one row, with their mean and variance.
struct Scatter {
  Values values;
  double mean;
  double variance;  // Of the mean.

  Scatter(const Batches& batches, double figure)
      : values(batches, 0),
        mean(std::abs(figure)),
        variance(Squared(mean * batches.RelativeError().value_or(0))) {}

  /// The standard deviation of a single batch, as a fraction of the mean.
  double Deviation() const { return mean > 0 ? std::sqrt(variance * values.batches) / mean : 0; }
  double VarianceWith(double deviation) const { return Squared(mean * deviation) / values.batches; }
};

class Test {
 public:
  explicit Test(const Trial& trial)
      : trial_(trial),
        before_(*trial.batches_before, trial.before),
        after_(*trial.batches_after, trial.after),
        difference_(std::abs(trial.after - trial.before)) {}

  bool has_enough() const { return fewest() >= kFewestTested; }
  bool rose() const { return trial_.after > trial_.before; }
  double Deviation() const { return (before_.Deviation() + after_.Deviation()) / 2; }

  /// One-sided. Welch's test sees stalls, and the rank test sees a shift that stalls would hide.
  double P(double usual_deviation) const {
    // A few batches may lie close together by chance or by the log's rounding. That is no proof
    // that they scatter less than a much longer run, or not at all.
    const auto variance = [&](const Scatter& side, const Scatter& other) {
      const bool is_short =
          side.values.size() < kEnoughForScatter && other.values.size() > 2 * side.values.size();
      const double own = side.variance > 0 ? side.variance : side.VarianceWith(usual_deviation);
      return is_short ? std::max(own, side.VarianceWith(other.Deviation())) : own;
    };
    const double left = variance(before_, after_);
    const double right = variance(after_, before_);
    if (difference_ == 0 || left + right == 0) return difference_ == 0 ? 1 : 0;
    const double freedom = Squared(left + right) / (Squared(left) / (before_.values.size() - 1) +
                                                    Squared(right) / (after_.values.size() - 1));
    const double welch = StudentTail(difference_ / std::sqrt(left + right), freedom);
    const int shift = std::max(before_.values.shift, after_.values.shift);
    const std::optional<RankTest> ranks = CompareRanks(Values(*trial_.batches_before, shift).means,
                                                       Values(*trial_.batches_after, shift).means);
    return ranks && ranks->right_is_larger == rose() ? std::min(welch, ranks->p / 2) : welch;
  }

  /// The verdict on a row whose p alone is not low enough in a table of so many `rows`.
  Outcome::Kind SecondLook(double usual_deviation, std::size_t rows) const {
    const auto variance = [&](const Scatter& side) {
      return std::max(side.variance, side.VarianceWith(usual_deviation));
    };
    const bool apart = AreApart();
    if (apart && difference_ >= kClearGap * std::sqrt(variance(before_) + variance(after_)))
      return Outcome::Kind::kReal;
    const bool doubled = std::max(before_.mean, after_.mean) >=
                             kNearlyDouble * std::min(before_.mean, after_.mean) &&
                         difference_ >= kNoticeable * trial_.whole;
    if ((doubled || difference_ >= kLargeStall * trial_.whole) && ExceedsScatterOfBetterSide())
      return Outcome::Kind::kReal;
    if (doubled) return apart ? Outcome::Kind::kReal : Outcome::Kind::kTooFew;
    if (!apart || fewest() < kFewestApart || before_.values.shift != after_.values.shift)
      return Outcome::Kind::kNoise;
    const bool is_rare =
        ChanceOfBeingApart() * static_cast<double>(rows) <= 2 * kFalseDiscoveryRate;
    return is_rare ? Outcome::Kind::kReal : Outcome::Kind::kApartByChance;
  }

 private:
  std::size_t fewest() const {
    return std::min(before_.values.means.size(), after_.values.means.size());
  }

  bool AreApart() const {
    const Scatter& lower = rose() ? before_ : after_;
    const Scatter& higher = rose() ? after_ : before_;
    return std::ranges::max(lower.values.means) < std::ranges::min(higher.values.means);
  }

  double ChanceOfBeingApart() const {
    double chance = 1;
    for (std::size_t i = 1; i <= before_.values.means.size(); ++i)
      chance *= static_cast<double>(i) / (after_.values.size() + static_cast<double>(i));
    return chance;
  }

  /// A few long stalls widen their own run's scatter so far that it would excuse them.
  bool ExceedsScatterOfBetterSide() const {
    const Scatter& better = rose() != trial_.higher_is_better ? before_ : after_;
    const double of_one_batch = better.variance * better.values.batches;
    return difference_ >= kClearStall * std::sqrt(of_one_batch / before_.values.batches +
                                                  of_one_batch / after_.values.batches);
  }

  const Trial& trial_;
  Scatter before_;
  Scatter after_;
  double difference_;
};

}  // namespace

void Batches::ScaleBy(double factor) {
  for (Track& track : tracks) {
    if (track.first) track.first->sum *= factor;
    for (Track::Bucket& bucket : track.buckets) bucket.sum *= factor;
  }
}

double Batches::Mean() const { return Values(*this, 0).Mean(); }

std::optional<double> Batches::RelativeError() const {
  Values values(*this, 0);
  if (values.means.size() < 2) return std::nullopt;
  if (are_rates && std::ranges::min(values.means) > 0) {
    for (double& rate : values.means) rate = 1 / rate;
  }
  const double mean = values.Mean();
  double variance = 0;
  if (mean != 0 && std::ranges::min(values.means) != std::ranges::max(values.means)) {
    for (std::size_t i = 0; i < values.means.size(); ++i)
      variance += Squared(values.weights[i] / values.batches * (values.means[i] / mean - 1));
  }
  // Where a run happens to end decides whether it has one more of a periodic event.
  const double of_count = are_sparse ? Squared(0.5 / values.batches) : 0;
  return std::sqrt(variance * values.size() / (values.size() - 1) + of_count);
}

std::vector<Outcome> JudgeNoise(const std::vector<Trial>& trials) {
  std::vector<std::pair<std::size_t, Test>> tests;
  HashMap<std::size_t, std::vector<double>> deviations;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    Test test(trials[i]);
    if (!test.has_enough()) continue;
    deviations[trials[i].family].push_back(test.Deviation());
    tests.emplace_back(i, std::move(test));
  }
  HashMap<std::size_t, double> usual;
  for (auto& [family, values] : deviations) usual[family] = Median(std::move(values));

  // Each table has its own bar, so that a total is not lost among its parts. So has each direction,
  // so that many real gains do not lower the bar for a loss.
  std::vector<Outcome> outcomes(trials.size());
  HashMap<std::pair<std::size_t, bool>, std::vector<double>> p_values;
  const auto bar_of = [&](std::size_t i, bool rose) {
    return std::pair(trials[i].table, rose == trials[i].higher_is_better);
  };
  for (const auto& [i, test] : tests) {
    const double p = test.P(usual[trials[i].family]);
    outcomes[i].p = std::min(1.0, 2 * p);
    p_values[bar_of(i, test.rose())].push_back(p);
    p_values[bar_of(i, !test.rose())].push_back(1);
  }
  const double tables = static_cast<double>(p_values.size()) / 2;
  HashMap<std::pair<std::size_t, bool>, double> bars;
  for (auto& [bar, values] : p_values)
    bars[bar] = DiscoveryThreshold(std::move(values), kFalseDiscoveryRate / tables);
  for (const auto& [i, test] : tests) {
    outcomes[i].kind = *outcomes[i].p / 2 <= bars[bar_of(i, test.rose())]
                           ? Outcome::Kind::kReal
                           : test.SecondLook(usual[trials[i].family], tests.size());
  }
  return outcomes;
}

}  // namespace batchtime
