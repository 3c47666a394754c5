#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <vector>

#include "aggregate/plans.h"
#include "aggregate/selector.h"
#include "base/dictionary.h"

// From a sample's digest to the cell that it adds to.

namespace batchtime {

/// Makes a series only the first time that it meets its digest. `--where` judges it before its
/// labels are stored, and of those only the ones that the query groups by are kept.
class CellFinder {
 public:
  static constexpr std::uint32_t kNoCell = std::numeric_limits<std::uint32_t>::max();

  struct Route {
    std::uint32_t cell;       ///< kNoCell if the sample does not count.
    std::uint16_t undecided;  ///< For UndecidedFilters.

    friend bool operator==(Route, Route) = default;
  };

  CellFinder(AggregationPlans& plans, Selector& selector, std::deque<Series>& cells)
      : plans_(plans), selector_(selector), cells_(cells) {}

  /// One for each sample. Valid until the next call.
  std::span<const Route> Find(std::span<const Sample> samples);
  Route Find(const Sample& sample);
  /// The filters that the sample's context must pass.
  Selector::Filters UndecidedFilters(std::uint16_t undecided) const {
    return undecided_[undecided];
  }

  /// The position of the equal cell, which is appended if it is new.
  std::uint32_t Add(Series cell) { return cells_.Append(std::move(cell)); }

 private:
  /// Holds 80 bits of a digest. Among kMaxGroups, the odds that two are equal are 2 in 10^10.
  struct Slot {
    std::uint64_t low = 0;
    std::uint32_t cell = 0;
    std::uint16_t undecided = 0;
    std::uint16_t high = 0;
  };

  Slot& SlotOf(std::uint64_t low, std::uint16_t high);
  const Slot& Learn(const Sample& sample);
  Route MakeRoute(const Sample& sample);
  void MakeRoom();

  AggregationPlans& plans_;
  Selector& selector_;
  UniqueAppender<Series> cells_;
  // Open addressing, since its lookups can be prefetched. An empty slot has a `low` of zero.
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::size_t used_slots_ = 0;
  std::vector<Selector::Filters> undecided_ = {0};
  std::vector<Route> routes_;
  Dictionary on_trial_{&Dictionary::Current()};
};

}  // namespace batchtime
