#include "trace/read/launches.h"

#include <algorithm>

namespace batchtime::trace {
namespace {

/// From each correlation that some work has to its launch. Correlations rise with time, so a sorted
/// list is searched almost in order, and it takes half the memory of a hash table.
class LaunchIndex {
 public:
  explicit LaunchIndex(const std::vector<Stream>& streams) {
    std::size_t count = 0;
    for (const Stream& stream : streams) count += stream.work.size();
    correlations_.reserve(count);
    for (const Stream& stream : streams) {
      for (const Work& work : stream.work) {
        if (work.launch != kNoIndex) correlations_.push_back(work.launch);
      }
    }
    if (!std::ranges::is_sorted(correlations_)) std::ranges::stable_sort(correlations_);
    correlations_.erase(std::unique(correlations_.begin(), correlations_.end()),
                        correlations_.end());
    launches_.resize(correlations_.size(), kNoIndex);
  }

  /// Null if no work has that correlation.
  std::uint32_t* Find(std::uint32_t correlation) {
    const auto fits = [&] {
      return (position_ == 0 || correlations_[position_ - 1] < correlation) &&
             (position_ == correlations_.size() || correlations_[position_] >= correlation);
    };
    if (!fits() && position_ < correlations_.size()) ++position_;
    if (!fits())
      position_ = std::ranges::lower_bound(correlations_, correlation) - correlations_.begin();
    const bool found = position_ < correlations_.size() && correlations_[position_] == correlation;
    return found ? &launches_[position_] : nullptr;
  }

  /// The launch of the nearest lower correlation that has one, or kNoIndex.
  std::uint32_t LaunchBefore(std::uint32_t correlation) {
    if (preceding_.empty()) {
      std::uint32_t last = kNoIndex;
      for (const std::uint32_t launch : launches_)
        preceding_.push_back(launch == kNoIndex ? last : last = launch);
    }
    return preceding_[Find(correlation) - launches_.data()];
  }

 private:
  std::vector<std::uint32_t> correlations_;
  std::vector<std::uint32_t> launches_;
  std::vector<std::uint32_t> preceding_;
  std::size_t position_ = 0;
};

/// Returns the lowest correlation of any call.
std::uint32_t CollectLaunches(Trace& trace, LaunchIndex& index) {
  std::uint32_t lowest = kNoIndex;
  for (std::uint32_t id = 0; id < trace.threads.size(); ++id) {
    Thread& thread = trace.threads[id];
    const std::size_t known_synchronizations = trace.synchronizations.size();
    thread.first_launch = thread.end_launch = static_cast<std::uint32_t>(trace.launches.size());
    thread.slices.ForEach([&](const HostSlice& slice) {
      const EventType& type = trace.types[slice.type];
      if (type.synchronizes) trace.synchronizations.push_back({slice.start, slice.end});
      if (type.category != Category::kCall || slice.id == kNoIndex) return;
      lowest = std::min(lowest, slice.id);
      std::uint32_t* launch = index.Find(slice.id);
      if (launch == nullptr || *launch != kNoIndex) return;
      *launch = thread.end_launch++;
      trace.launches.push_back({slice.start, slice.end, slice.type, id});
    });
    thread.drives |= thread.end_launch > thread.first_launch;
    if (!thread.drives) trace.synchronizations.resize(known_synchronizations);
  }
  return lowest;
}

}  // namespace

void LinkLaunches(Trace& trace) {
  if (trace.streams.empty()) return;
  LaunchIndex index(trace.streams);
  const std::uint32_t lowest_call = CollectLaunches(trace, index);
  for (Stream& stream : trace.streams) {
    for (Work& work : stream.work) {
      const std::uint32_t correlation = work.launch;
      const bool linkable = correlation != kNoIndex && !trace.launches.empty();
      work.launch = linkable ? *index.Find(correlation) : kNoIndex;
      // Tracers leave out some calls, such as the driver's. Such a call came soon after the launch
      // with the next lower correlation.
      const std::uint32_t near =
          linkable && work.launch == kNoIndex ? index.LaunchBefore(correlation) : work.launch;
      work.step =
          linkable && correlation < lowest_call
              ? kBeforeCapture
              : StepAt(trace.steps, near == kNoIndex ? work.start : trace.launches[near].start);
    }
  }
}

}  // namespace batchtime::trace
