#include "trace/read/steps.h"

#include <algorithm>
#include <map>

namespace batchtime::trace {
namespace {

/// A step may call several optimizers, and one optimizer may wrap another. So one name stands for
/// them all: the rarest, and of those the one that ends last.
void StretchToPreviousEnd(std::vector<MarkedRange>& ranges, Nanoseconds first_start) {
  std::map<std::uint32_t, std::pair<std::int64_t, Nanoseconds>> ranking;
  for (const MarkedRange& range : ranges)
    ranking[range.type] = {ranking[range.type].first + 1, -range.end};
  const std::uint32_t chosen =
      std::ranges::min_element(ranking, {}, [](const auto& entry) { return entry.second; })->first;
  std::erase_if(ranges, [&](const MarkedRange& range) { return range.type != chosen; });
  Nanoseconds previous_end = std::min(first_start, ranges.front().start);
  for (MarkedRange& range : ranges) {
    range.start = std::exchange(previous_end, std::max(previous_end, range.end));
    range.end = previous_end;
  }
  std::erase_if(ranges, [](const MarkedRange& range) { return range.start == range.end; });
}

/// Whether `range`, which starts no earlier than `last`, is more of the same step.
bool Continues(const MarkedRange& last, const MarkedRange& range) {
  if (range.mark == StepMark::kArgument) return range.number == last.number;
  if (range.start >= last.end) return false;
  if (range.mark == StepMark::kProfiler) return range.number == last.number;
  return (range.thread == last.thread && range.end <= last.end) ||
         (range.mark == StepMark::kNumbered && range.number == last.number);
}

}  // namespace

void FindSteps(std::vector<MarkedRange> ranges, Trace& trace) {
  if (ranges.empty()) return;
  const StepMark mark = std::ranges::max(ranges, {}, &MarkedRange::mark).mark;
  std::erase_if(ranges, [&](const MarkedRange& range) { return range.mark != mark; });
  std::ranges::stable_sort(ranges, {},
                           [](const MarkedRange& r) { return std::pair(r.start, -r.end); });
  if (mark == StepMark::kEnd) StretchToPreviousEnd(ranges, trace.host_span.start);

  trace.main_thread = ranges.front().thread;
  std::vector<MarkedRange> whole;
  for (const MarkedRange& range : ranges) {
    trace.threads[range.thread].drives = true;
    if (!whole.empty() && Continues(whole.back(), range)) {
      whole.back().end = std::max(whole.back().end, range.end);
    } else {
      whole.push_back(range);
    }
  }
  std::vector<Step>& steps = trace.steps;
  for (const MarkedRange& range : whole) {
    if (!steps.empty()) steps.back().end = std::min(steps.back().end, range.start);
    steps.push_back({range.start, range.end, range.end - range.start,
                     mark >= StepMark::kNumbered ? range.number : std::ssize(steps)});
  }
}

}  // namespace batchtime::trace
