#include "aggregate/distribution.h"

#include <algorithm>

namespace batchtime {

bool Distribution::AddPlain(const Decimal& value) {
  if (plain_.empty()) exponent_ = value.exponent();
  if (value.exponent() < exponent_ && !value.CoefficientAt(exponent_)) {
    // A few finer values must not cost a pass over all the others each.
    if (!others_.empty()) return false;
    const auto [low, high] = std::ranges::minmax(plain_);
    const auto factor = Decimal(1, exponent_).CoefficientAt(value.exponent());
    if (!factor || !Decimal(low, exponent_).CoefficientAt(value.exponent()) ||
        !Decimal(high, exponent_).CoefficientAt(value.exponent())) {
      return false;
    }
    for (std::int64_t& coefficient : plain_) coefficient *= *factor;
    exponent_ = value.exponent();
  }
  const std::optional<std::int64_t> coefficient = value.CoefficientAt(exponent_);
  if (coefficient) plain_.push_back(*coefficient);
  return coefficient.has_value();
}

void Distribution::Add(const Decimal& value, std::int64_t weight) {
  if (weight != 1 || value.is_quotient() || !AddPlain(value)) others_.emplace_back(value, weight);
}

void Distribution::Merge(const Distribution& other) {
  for (const std::int64_t coefficient : other.plain_) Add(Decimal(coefficient, other.exponent_), 1);
  others_.insert(others_.end(), other.others_.begin(), other.others_.end());
}

std::vector<Distribution::Weighted> Distribution::Sorted() const {
  std::ranges::sort(plain_);
  std::vector<Weighted> all;
  for (std::size_t i = 0; i < plain_.size(); ++i) {
    if (i == 0 || plain_[i] != plain_[i - 1]) all.emplace_back(Decimal(plain_[i], exponent_), 0);
    ++all.back().second;
  }
  all.insert(all.end(), others_.begin(), others_.end());
  if (!others_.empty()) std::ranges::stable_sort(all, std::less(), &Weighted::first);
  return all;
}

std::optional<Decimal> Distribution::Quantile(const Decimal& q) const {
  std::int64_t count = std::ssize(plain_);
  for (const auto& [value, weight] : others_) count += weight;
  if (count == 0) return std::nullopt;
  const Decimal position = q * Decimal(count - 1);
  const std::int64_t below = *position.Floor().ToInteger();
  const std::int64_t above = std::min(below + 1, count - 1);

  Decimal low;
  Decimal high;
  if (others_.empty()) {
    std::ranges::nth_element(plain_, plain_.begin() + below);
    low = Decimal(plain_[below], exponent_);
    high = Decimal(*std::min_element(plain_.begin() + above, plain_.end()), exponent_);
  } else {
    std::int64_t passed = 0;
    for (const auto& [value, weight] : Sorted()) {
      if (passed <= below) low = value;
      if (passed <= above) high = value;
      passed += weight;
    }
  }
  return low + (high - low) * (position - Decimal(below));
}

}  // namespace batchtime
