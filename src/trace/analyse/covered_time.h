// How much of some windows of time is covered by device work.
#pragma once

#include <algorithm>
#include <vector>

#include "trace/merge.h"
#include "trace/trace.h"

namespace batchtime::trace {

/// A union of intervals, as its length within each of some windows that are in order and disjoint.
template <typename Window>
class CoveredTime {
 public:
  explicit CoveredTime(const std::vector<Window>& windows)
      : windows_(windows), inside_(windows.size()) {}

  /// In the order of the starts.
  void Add(Nanoseconds start, Nanoseconds end) {
    start = std::max(start, until_);
    if (start >= end) return;
    until_ = end;
    outside_ += end - start;
    while (next_ < windows_.size() && windows_[next_].end <= start) ++next_;
    for (std::size_t i = next_; i < windows_.size() && windows_[i].start < end; ++i) {
      const Nanoseconds part = std::min(end, windows_[i].end) - std::max(start, windows_[i].start);
      inside_[i] += part;
      outside_ -= part;
    }
  }

  /// With kNoIndex, the length outside all windows.
  Nanoseconds In(std::uint32_t window) const {
    return window == kNoIndex ? outside_ : inside_[window];
  }

 private:
  const std::vector<Window>& windows_;
  std::vector<Nanoseconds> inside_;
  Nanoseconds outside_ = 0;
  Nanoseconds until_ = std::numeric_limits<Nanoseconds>::min();
  std::size_t next_ = 0;
};

/// Visits the work of several streams in the order of its starts.
class WorkByStart {
 public:
  void Add(const Stream& stream) { cursors_.push_back({stream.work.begin(), stream.work.end()}); }

  /// Only once.
  template <typename Visit>
  void ForEach(const Visit& visit) {
    MergeSorted(
        cursors_, [](const Work& a, const Work& b) { return a.start < b.start; }, visit);
  }

 private:
  struct Cursor {
    std::deque<Work>::const_iterator next;
    std::deque<Work>::const_iterator end;

    const Work& item() const { return *next; }
    bool Advance() { return ++next != end; }
  };
  std::vector<Cursor> cursors_;
};

}  // namespace batchtime::trace
