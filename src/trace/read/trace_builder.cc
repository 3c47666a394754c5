#include "trace/read/trace_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "trace/read/formulas.h"
#include "trace/read/launches.h"

namespace batchtime::trace {
namespace {

constexpr Problem kUntimed{"event_without_time", ""};
constexpr Problem kNegativeEvent{"negative_duration", ""};
constexpr Problem kUnpaired{"unpaired_event", ""};
constexpr Problem kUnknownCategory{"unknown_category", "They are listed by --section annotations."};
constexpr Problem kOverrun{"kernel_overrun", "Its duration counts as written, but may be wrong."};

const Symbol kWaitClass("wait");

bool IsAsynchronous(const Event& event) { return event.phase == 'b' || event.phase == 'e'; }

/// Kineto's stream is an argument, or else the tid, which was once spelled "stream 7".
Symbol StreamName(const Event& event) {
  constexpr std::string_view kOldStream = "stream ";
  if (event.stream) return event.stream;
  const std::string_view tid = event.tid.text();
  return tid.starts_with(kOldStream) ? Symbol(tid.substr(kOldStream.size())) : event.tid;
}

void WarnOfOverruns(const Trace& trace, const Stream& stream, const TraceBuilder::Setup& setup) {
  // Some overlap is normal, and MTIA's wrappers hold other events by design.
  constexpr Nanoseconds kFar = 100'000;
  for (std::size_t i = 1; i < stream.work.size(); ++i) {
    const Work& work = stream.work[i - 1];
    const EventType& type = trace.types[work.type];
    if (type.category != Category::kKernel || work.end - stream.work[i].end < kFar) continue;
    setup.diagnostics.Add(kOverrun, setup.place,
                          fmt::format("{} overruns the next event on its stream by {} ns",
                                      Excerpt(type.name.str()), work.end - stream.work[i].start));
  }
}

}  // namespace

Category TraceBuilder::CategoryOf(const Event& event) {
  using enum Category;
  if (event.category == kFrame) {
    const bool module = event.name.text().starts_with(kModulePrefix);
    if (module && (setup_.parts.modules || setup_.parts.frames)) return kModule;
    return setup_.parts.frames ? kFrame : kNoWork;
  }
  if (event.category == kCollective && !event.stream) return kCall;
  if (event.category != kUnknown && !IsAsynchronous(event)) return event.category;
  if (event.operation) return kOperator;
  // The legacy profiler has no categories. It repeats its operators, with times from the device,
  // under a second pid.
  const bool legacy_device = !event.category_name && event.pid.text() == "CUDA functions";
  if (!event.category_name && !legacy_device &&
      (event.pid.text() == "CPU functions" || event.name.text().starts_with("aten::"))) {
    has_known_host_category_ = true;
    return kOperator;
  }
  ++unknown_categories_[legacy_device ? event.pid : event.category_name];
  return kUnknown;
}

std::uint32_t TraceBuilder::CorrelationOf(std::int64_t correlation) {
  constexpr std::uint32_t kFirstWide = 0xF000'0000;
  if (correlation == kNotGiven) return kNoIndex;
  if (correlation >= 0 && correlation < kFirstWide) return static_cast<std::uint32_t>(correlation);
  const auto next = static_cast<std::uint32_t>(kFirstWide + wide_correlations_.size());
  return wide_correlations_.try_emplace(correlation, next).first->second;
}

std::uint32_t TraceBuilder::DetailOf(const Event& event, const EventType& type) {
  const auto parsed = [&]() -> const Arguments& {
    arguments_.Parse(event.arguments);
    return arguments_;
  };
  const std::string_view name = type.name.text();
  Detail detail;
  if (type.work_class == work_class::kComm ||
      (setup_.parts.message_sizes && (name.starts_with("nccl:") || name == "record_param_comms"))) {
    detail = DescribeCollective(name, parsed());
  } else if (setup_.parts.shapes && type.category == Category::kOperator) {
    if (const Formula* formula = FormulaFor(name)) detail = ApplyFormula(*formula, parsed());
  } else if (type.work_class == work_class::kMemory || type.category == Category::kCall) {
    detail.bytes = event.bytes;  // AMD gives a copy's size only on the call.
  }
  if (detail.bytes < 0 && !detail.shape && !detail.collective && !detail.process_group) return 0;
  const auto [entry, added] =
      detail_ids_.try_emplace({detail.bytes, detail.flop, detail.shape, detail.collective,
                               detail.process_group, detail.group_size},
                              static_cast<std::uint32_t>(trace_.details.size()));
  if (added) trace_.details.push_back(detail);
  return entry->second;
}

std::uint32_t TraceBuilder::ThreadOf(const Lane& lane) {
  const auto [entry, added] =
      thread_ids_.try_emplace(lane, static_cast<std::uint32_t>(trace_.threads.size()));
  if (added) {
    trace_.threads.push_back({std::get<0>(lane)});
    lanes_.push_back(lane);
  }
  return entry->second;
}

std::uint32_t TraceBuilder::StreamOf(Symbol device, Symbol stream) {
  const auto [entry, added] =
      stream_ids_.try_emplace({device, stream}, static_cast<std::uint32_t>(trace_.streams.size()));
  if (added) trace_.streams.push_back({device, stream, {}});
  return entry->second;
}

TraceBuilder::Slice TraceBuilder::Resolve(const Event& event) {
  Slice slice{{event.start, event.start, kNoIndex}, 0, event.step};
  const Category category = CategoryOf(event);
  if (category == Category::kCounters && setup_.parts.counters) {
    arguments_.Parse(event.arguments);
    trace_.counters.push_back({event.start, event.name, arguments_.Numbers()});
  }
  if (category >= Category::kCounters) return slice;
  has_known_host_category_ |= event.category <= Category::kCall;
  const std::uint32_t type = types_.Of(category, event);
  if (trace_.types[type].work_class == kWaitClass) return slice;
  slice.times.type = type;
  slice.times.detail = DetailOf(event, trace_.types[type]);
  if (category == Category::kCall || OnDevice(category)) {
    slice.times.id = CorrelationOf(event.correlation);
  } else if (event.sequence >= 0) {
    slice.times.id = static_cast<std::uint32_t>(event.sequence);
  }
  if (OnDevice(category)) {
    slice.lane = StreamOf(event.pid.integer() || !event.device ? event.pid : event.device,
                          StreamName(event));
  } else {
    slice.lane =
        ThreadOf(IsAsynchronous(event) ? Lane(event.pid, event.category_name, event.async_id)
                                       : Lane(event.pid, event.tid, {}));
  }
  return slice;
}

void TraceBuilder::Add(const Event& event) {
  if (event.phase == 'M' || event.phase == 'i') return AddLabelOrInstant(event);
  if (event.start == kNotGiven || (event.phase == 'X' && event.duration == kNotGiven)) {
    return setup_.diagnostics.Add(
        kUntimed, setup_.place,
        "left out an event without a readable time: " + Excerpt(event.name.str()));
  }
  if (event.phase != 'X') {
    const bool begins = event.phase == 'B' || event.phase == 'b';
    const bool asynchronous = IsAsynchronous(event);
    const Lane lane(event.pid, asynchronous ? event.category_name : event.tid,
                    asynchronous ? event.async_id : Symbol());
    const Slice end{{event.start, event.start, kNoIndex}, 0, kNotGiven};
    return ends_[lane].push_back(
        {begins ? Resolve(event) : end, asynchronous ? event.name : Symbol(), begins});
  }
  if (event.duration < 0) {
    return setup_.diagnostics.Add(
        kNegativeEvent, setup_.place,
        "left out an event with a negative duration: " + Excerpt(event.name.str()));
  }
  Slice slice = Resolve(event);
  slice.times.end += event.duration;
  AddSlice(slice);
}

void TraceBuilder::AddLabelOrInstant(const Event& event) {
  const std::string_view name = event.name.text();
  if (name == "process_name" || name == "thread_name") {
    const std::pair lane(event.pid, name == "thread_name" ? event.tid : Symbol());
    if (lane_names_.contains(lane)) return;
    arguments_.Parse(event.arguments);
    lane_names_[lane] = arguments_.Text("name");
  } else if (name == "[memory]" && setup_.parts.allocations && event.start != kNotGiven) {
    arguments_.Parse(event.arguments);
    std::optional<Allocation> allocation = DescribeAllocation(arguments_);
    if (!allocation) return;
    allocation->time = event.start;
    allocation->thread = ThreadOf({event.pid, event.tid, {}});
    trace_.allocations.push_back(*allocation);
  }
}

void TraceBuilder::AddSlice(const Slice& slice) {
  const HostSlice& times = slice.times;
  if (times.start != 0) earliest_ = std::min(earliest_, times.start);
  if (times.type == kNoIndex) return;
  const EventType& type = trace_.types[times.type];
  if (OnDevice(type.category)) {
    return trace_.streams[slice.lane].work.push_back(
        {times.start, times.end, times.type, times.detail, times.id, kNoIndex});
  }
  if (type.category <= Category::kCall)
    host_span_ = {std::min(host_span_.start, times.start), std::max(host_span_.end, times.end)};
  if (slice.step != kNotGiven && type.step_mark != StepMark::kProfiler) {
    step_ranges_.push_back(
        {StepMark::kArgument, times.start, times.end, times.type, slice.lane, slice.step});
  } else if (type.step_mark != StepMark::kNone) {
    step_ranges_.push_back({type.step_mark, times.start, times.end, times.type, slice.lane,
                            TrailingNumber(type.name.text()).value_or(0)});
  }
  Thread& thread = trace_.threads[slice.lane];
  thread.runs_backward |= type.backward;
  if (type.category == Category::kAnnotation)
    thread.longest_range = std::max(thread.longest_range, times.duration());
  if (type.step_mark != StepMark::kProfiler) thread.slices.Add(times);
}

void TraceBuilder::PairEnds() {
  std::int64_t unpaired = 0;
  for (auto& [lane, ends] : ends_) {
    std::ranges::stable_sort(ends, {}, [](const End& end) { return end.slice.times.start; });
    // An asynchronous end closes the newest slice of its name, and any other the newest of all.
    HashMap<Symbol, std::vector<Slice>> open;
    Symbol newest;
    for (const End& end : std::exchange(ends, {})) {
      std::vector<Slice>& stack = open[end.name || end.begins ? end.name : newest];
      if (end.begins) {
        stack.push_back(end.slice);
        newest = end.name;
      } else if (stack.empty()) {
        ++unpaired;
      } else {
        stack.back().times.end = end.slice.times.start;
        AddSlice(stack.back());
        stack.pop_back();
      }
    }
    for (const auto& [name, stack] : open) unpaired += std::ssize(stack);
  }
  if (unpaired > 0) {
    setup_.diagnostics.Add(kUnpaired, setup_.place, "left out a B or E event without its other end",
                           unpaired);
  }
}

/// TensorFlow and JAX tell a device's lanes from the host's only by name.
void TraceBuilder::FindDeviceLanes() {
  using enum LaneRole::Kind;
  std::vector<bool> on_host(trace_.threads.size(), true);
  for (std::size_t id = 0; id < trace_.threads.size(); ++id) {
    const auto [pid, tid, async_id] = lanes_[id];
    const Symbol process_name = lane_names_[{pid, {}}];
    if (!process_name) continue;
    const LaneRole role = types_.RoleOf(process_name, lane_names_[{pid, tid}]);
    if (role.kind == kHost) continue;
    on_host[id] = false;
    const SliceLog slices = std::exchange(trace_.threads[id].slices, {});
    if (role.kind == kRepeat) continue;
    std::deque<Work>& work =
        trace_.streams[StreamOf(role.device, role.stream ? role.stream : tid)].work;
    const std::size_t known = work.size();
    slices.ForEach([&](const HostSlice& slice) {
      const bool inside = work.size() > known && slice.end <= work.back().end;
      if (role.kind == kNestedWork && inside && slice.duration() > 0) work.pop_back();
      work.push_back(
          {slice.start, slice.end, types_.AsDeviceWork(slice.type), 0, kNoIndex, kNoIndex});
    });
  }
  std::erase_if(step_ranges_, [&](const MarkedRange& range) { return !on_host[range.thread]; });
}

void TraceBuilder::FinishStreams() {
  constexpr Nanoseconds kFarFromZero = 1'000'000'000'000;
  const auto lost = [&](const Work& work) {
    return work.start == 0 && work.end == 0 && earliest_ >= kFarFromZero;
  };
  for (Stream& stream : trace_.streams) {
    if (const auto count = static_cast<std::int64_t>(std::erase_if(stream.work, lost))) {
      setup_.diagnostics.Add(kUntimed, setup_.place,
                             "left out a device event whose timestamp is zero", count);
    }
    if (!std::ranges::is_sorted(stream.work, {}, &Work::start))
      std::ranges::stable_sort(stream.work, {}, &Work::start);
    WarnOfOverruns(trace_, stream, setup_);
  }
  std::erase_if(trace_.streams, [](const Stream& stream) { return stream.work.empty(); });
}

Trace TraceBuilder::Finish() {
  PairEnds();
  for (Thread& thread : trace_.threads) thread.slices.Close();
  trace_.generic = !has_known_host_category_;
  if (trace_.generic) {
    FindDeviceLanes();
    for (EventType& type : trace_.types) {
      if (type.category == Category::kUnknown) type.category = Category::kGeneric;
    }
  } else {
    for (const auto& [name, count] : unknown_categories_) {
      setup_.diagnostics.Add(
          kUnknownCategory, setup_.place,
          "an event of the unknown category " + Excerpt(name.str()) + " is in no total", count);
    }
  }
  if (host_span_.end != kNotGiven) trace_.host_span = host_span_;
  trace_.main_thread = static_cast<std::uint32_t>(
      std::ranges::max_element(trace_.threads, {}, &Thread::longest_range) -
      trace_.threads.begin());
  std::ranges::stable_sort(trace_.counters, {}, &KernelCounters::start);
  FinishStreams();
  FindSteps(std::move(step_ranges_), trace_);
  LinkLaunches(trace_);
  return std::move(trace_);
}

}  // namespace batchtime::trace
