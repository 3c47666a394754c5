#include <fmt/format.h>

#include <algorithm>

#include "sample/vocabulary.h"
#include "trace/trace.h"

namespace batchtime {
namespace {

constexpr Problem kUntimed{"event_without_time", ""};
constexpr Problem kNegativeEvent{"negative_duration", ""};
constexpr Problem kUnpaired{"unpaired_event", ""};
constexpr Problem kUnknownCategory{"unknown_category", "They are listed by --section annotations."};
constexpr Problem kOverrun{"kernel_overrun", "Its duration counts as written, but may be wrong."};

const Symbol kKernelKey("_kernel");
const Symbol kAcceleratorKey("_mtia");
const Symbol kWaitClass("wait");

std::optional<std::int64_t> StepNumber(Symbol name) {
  constexpr std::string_view kStep = "ProfilerStep#";
  constexpr std::size_t kMostDigits = 12;
  if (!name.text().starts_with(kStep) || name.text().size() > kStep.size() + kMostDigits)
    return std::nullopt;
  return ParseInteger(name.text().substr(kStep.size()));
}

template <typename Slices, typename Less>
void SortKeepingTies(Slices& slices, const Less& less) {
  if (!std::ranges::is_sorted(slices, less)) std::ranges::stable_sort(slices, less);
}

}  // namespace

std::uint32_t TraceBuilder::TypeOf(Category category, Symbol name) {
  const auto [entry, added] =
      type_ids_.try_emplace({category, name}, static_cast<std::uint32_t>(trace_.types.size()));
  if (!added) return entry->second;
  EventType& type = trace_.types.emplace_back(EventType{name, category});
  Labels labels;
  if (category == Category::kOperator || category == Category::kAnnotation) {
    type.step = StepNumber(name);
    labels.Set(key::kLayer, name);
  } else if (category == Category::kCopy) {
    labels.Set(key::kClass, trace_class::kMemory);
  } else if (OnDevice(category)) {
    labels.Set(kKernelKey, name ? name : kKernelKey);
    if (category == Category::kAccelerator) labels.Set(kAcceleratorKey, name);
  }
  for (const Classifier& classifier : parser_.classifiers) classifier.Apply(labels);
  type.work_class = labels.Get(key::kClass);
  type.pass = labels.Get(key::kPass);
  // A user's range called "conv_block" holds more than convolutions.
  const std::string_view kind = labels.Get(key::kKind).text();
  if (category == Category::kOperator ? kind != "other" : kind == "optimizer" || kind == "data") {
    type.kind = labels.Get(key::kKind);
  }
  return entry->second;
}

void TraceBuilder::Add(const Event& event) {
  if (event.start == kNotGiven || (event.phase == 'X' && event.duration == kNotGiven)) {
    diagnostics_.Add(kUntimed, place_,
                     "left out an event without a readable time: " + Excerpt(event.name.str()));
  } else if (event.phase == 'X') {
    AddSlice(event);
  } else {
    ends_[{event.pid, event.tid}].push_back(event);
  }
}

void TraceBuilder::AddSlice(const Event& event) {
  if (event.duration < 0) {
    return diagnostics_.Add(
        kNegativeEvent, place_,
        "left out an event with a negative duration: " + Excerpt(event.name.str()));
  }
  if (event.start != 0) earliest_ = std::min(earliest_, event.start);
  // The legacy profiler repeats its operators under this pid, with times taken on the device.
  const bool legacy_device = !event.category_name && event.pid.text() == "CUDA functions";
  const Category category = legacy_device ? Category::kUnknown : event.category;
  if (category == Category::kUnknown)
    ++unknown_categories_[legacy_device ? event.pid : event.category_name];
  const bool frame = category == Category::kFrame || category == Category::kUnknown;
  if (category == Category::kNoWork || (frame && !keeps_frames_)) return;

  const std::uint32_t type = TypeOf(category, event.name);
  if (OnDevice(category)) return AddWork(event, type);
  HostSlice slice{event.start, event.start + event.duration, type, kNoIndex};
  if (frame) return trace_.frames.push_back(slice);
  if (trace_.types[type].step) return trace_.steps.push_back(slice);
  if (category == Category::kCall && event.correlation != kNotGiven) {
    slice.call = static_cast<std::uint32_t>(trace_.calls.size());
    trace_.calls.push_back({event.correlation, event.bytes});
  }
  const auto [thread, added] =
      thread_ids_.try_emplace({event.pid, event.tid}, trace_.threads.size());
  if (added) trace_.threads.emplace_back();
  trace_.threads[thread->second].push_back(slice);
}

void TraceBuilder::AddWork(const Event& event, std::uint32_t type) {
  if (trace_.types[type].work_class == kWaitClass) return;
  constexpr std::string_view kOldStream = "stream ";
  const std::string_view tid = event.tid.text();
  const Symbol from_tid = !event.stream && tid.starts_with(kOldStream)
                              ? Symbol(tid.substr(kOldStream.size()))
                              : event.tid;
  const Lane lane(event.pid.integer() || !event.device ? event.pid : event.device,
                  event.stream ? event.stream : from_tid);
  const auto [stream, added] = stream_ids_.try_emplace(lane, trace_.streams.size());
  if (added) trace_.streams.push_back({lane.first, lane.second, {}});
  trace_.streams[stream->second].work.push_back(
      {event.start, event.start + event.duration, event.correlation, event.bytes, type});
}

void TraceBuilder::PairEnds() {
  std::int64_t unpaired = 0;
  for (auto& [lane, events] : ends_) {
    std::ranges::stable_sort(events, {}, &Event::start);
    std::vector<Event> open;
    for (const Event& event : events) {
      if (event.phase == 'B') {
        open.push_back(event);
      } else if (open.empty()) {
        ++unpaired;
      } else {
        open.back().duration = event.start - open.back().start;
        AddSlice(open.back());
        open.pop_back();
      }
    }
    unpaired += std::ssize(open);
  }
  ends_.clear();
  if (unpaired > 0)
    diagnostics_.Add(kUnpaired, place_, "left out a B or E event without its other end", unpaired);
}

void TraceBuilder::DropLostTimestamps() {
  constexpr Nanoseconds kFarFromZero = 1'000'000'000'000;
  if (earliest_ < kFarFromZero) return;
  for (Stream& stream : trace_.streams) {
    const auto lost = std::erase_if(
        stream.work, [](const Work& work) { return work.start == 0 && work.end == 0; });
    if (lost > 0) {
      diagnostics_.Add(kUntimed, place_, "left out a device event whose timestamp is zero",
                       static_cast<std::int64_t>(lost));
    }
  }
  std::erase_if(trace_.streams, [](const Stream& stream) { return stream.work.empty(); });
}

void TraceBuilder::WarnOfOverruns(const Stream& stream) {
  // Some overlap is normal, and MTIA's wrappers hold other events by design.
  constexpr Nanoseconds kFar = 100'000;
  for (std::size_t i = 1; i < stream.work.size(); ++i) {
    const Work& work = stream.work[i - 1];
    const EventType& type = trace_.types[work.type];
    if (type.category != Category::kKernel || work.end - stream.work[i].end < kFar) continue;
    diagnostics_.Add(kOverrun, place_,
                     fmt::format("{} overruns the next event on its stream by {} ns",
                                 Excerpt(type.name.str()), work.end - stream.work[i].start));
  }
}

void TraceBuilder::Finish() {
  PairEnds();
  DropLostTimestamps();
  const auto outer_first = [](const HostSlice& a, const HostSlice& b) {
    return a.start != b.start ? a.start < b.start : a.end > b.end;
  };
  for (auto& thread : trace_.threads) SortKeepingTies(thread, outer_first);
  SortKeepingTies(trace_.steps, outer_first);
  for (Stream& stream : trace_.streams) {
    SortKeepingTies(stream.work, [](const Work& a, const Work& b) { return a.start < b.start; });
    WarnOfOverruns(stream);
  }
  for (const auto& [name, count] : unknown_categories_) {
    diagnostics_.Add(kUnknownCategory, place_,
                     "an event of the unknown category " + Excerpt(name.str()) + " is in no total",
                     count);
  }
}

}  // namespace batchtime
