#include "trace/analyse/ranges.h"

#include <numeric>

#include "sample/vocabulary.h"
#include "trace/analyse/nesting.h"

namespace batchtime::trace {
namespace {

using TimeSums = std::vector<WideSum>;

/// For each launch, and for their end, the device time of all launches before it.
TimeSums DeviceTimeBefore(const Trace& trace) {
  TimeSums sums(trace.launches.size() + 1);
  for (const Stream& stream : trace.streams) {
    for (const Work& work : stream.work) {
      if (work.launch != kNoIndex) sums[work.launch + 1] += work.duration();
    }
  }
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

/// The launches of other threads that have no range around them.
class UnmarkedLaunches {
 public:
  UnmarkedLaunches(const Trace& trace, const TimeSums& time_before) {
    std::vector<std::uint32_t> launches;
    Nesting<bool> nesting(trace, {Category::kAnnotation, Category::kCall});
    for (const Thread& thread : trace.threads) {
      if (&thread == &trace.threads[trace.main_thread]) continue;
      nesting.Walk(thread, [&](Nesting<bool>::Frame& frame) {
        frame.state |= frame.type.category == Category::kAnnotation;
        if (frame.launch != kNoIndex && !frame.state) launches.push_back(frame.launch);
      });
    }
    std::ranges::sort(launches, {}, [&](std::uint32_t id) { return trace.launches[id].start; });
    for (const std::uint32_t id : launches) {
      starts_.push_back(trace.launches[id].start);
      sums_.push_back(sums_.back() + time_before[id + 1] - time_before[id]);
    }
  }

  WideSum DeviceTimeIn(const HostSlice& range) const {
    const auto before = [&](Nanoseconds time) {
      return sums_[std::ranges::lower_bound(starts_, time) - starts_.begin()];
    };
    return before(range.end) - before(range.start);
  }

 private:
  std::vector<Nanoseconds> starts_;
  TimeSums sums_ = {0};
};

}  // namespace

void AnalyseRanges(const Trace& trace, Emitter& out) {
  const Emitter::Channel range_time = out.Open("range_time");
  if (!range_time || !trace.Has(Category::kAnnotation)) return;
  const TimeSums time_before = DeviceTimeBefore(trace);
  const UnmarkedLaunches unmarked(trace, time_before);
  Nesting<> nesting(trace, {Category::kAnnotation, Category::kCall});
  for (const Thread& thread : trace.threads) {
    const auto leave = [&](const Nesting<>::Frame& frame) {
      if (frame.type.category != Category::kAnnotation || !frame.outermost) return;
      const std::uint32_t step = StepAt(trace.steps, frame.slice.start);
      out.Emit(range_time, step, frame.slice.duration(),
               {{key::kName, frame.type.name}, {key::kSide, label::kHost}});
      WideSum time = time_before[nesting.next_launch()] - time_before[frame.first_launch];
      if (&thread == &trace.threads[trace.main_thread]) time += unmarked.DeviceTimeIn(frame.slice);
      if (time == 0) return;
      out.Emit(range_time, step, time,
               {{key::kName, frame.type.name}, {key::kSide, label::kDevice}});
    };
    nesting.Walk(
        thread, [](const Nesting<>::Frame& /*frame*/) {}, leave);
  }
}

}  // namespace batchtime::trace
