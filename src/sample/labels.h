#pragma once

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <utility>
#include <vector>

#include "base/containers.h"
#include "sample/symbol.h"

namespace batchtime {

/// A few keys with their values. A key whose value is absent is not stored.
class Labels {
 public:
  using Label = std::pair<Symbol, Symbol>;

  Labels() = default;
  Labels(std::initializer_list<Label> labels) {
    for (const auto& [key, value] : labels) Set(key, value);
  }

  Symbol Get(Symbol key) const {
    const auto found = std::ranges::find(labels_, key, &Label::first);
    return found == labels_.end() ? Symbol() : found->second;
  }

  void Set(Symbol key, Symbol value) {
    const auto found = std::ranges::find(labels_, key, &Label::first);
    if (found == labels_.end()) {
      if (value) labels_.emplace_back(key, value);
    } else if (value) {
      found->second = value;
    } else {
      labels_.erase(found);
    }
  }

  void SetAll(const Labels& more) {
    for (const auto& [key, value] : more) Set(key, value);
  }

  template <typename Predicate>
  void KeepKeys(Predicate keep) {
    std::erase_if(labels_, [&](const Label& label) { return !keep(label.first); });
  }
  template <typename Predicate>
  Labels WithKeys(Predicate keep) const {
    Labels kept = *this;
    kept.KeepKeys(keep);
    return kept;
  }

  /// The same labels in the current dictionary.
  Labels Kept() const {
    Labels kept;
    for (const auto& [key, value] : labels_) kept.labels_.emplace_back(key.Kept(), value.Kept());
    return kept;
  }

  /// In the order in which they were first set.
  std::vector<Label>::const_iterator begin() const { return labels_.begin(); }
  std::vector<Label>::const_iterator end() const { return labels_.end(); }
  bool empty() const { return labels_.empty(); }

  friend bool operator==(const Labels& left, const Labels& right) {
    return std::ranges::is_permutation(left.labels_, right.labels_);
  }
  // NOLINTNEXTLINE(readability-identifier-naming): Boost looks this name up.
  friend std::size_t hash_value(const Labels& labels) {
    std::size_t sum = 0;
    for (const Label& label : labels) sum += boost::hash_value(label);
    return sum;
  }

 private:
  std::vector<Label> labels_;
};

}  // namespace batchtime
