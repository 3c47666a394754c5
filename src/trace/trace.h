// One process's timeline, whichever tracer wrote it. trace/read makes it and trace/analyse reads
// it.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "number/decimal.h"
#include "sample/symbol.h"
#include "trace/slice_log.h"

namespace batchtime::trace {

/// Holds any sum of times or sizes.
__extension__ using WideSum = __int128;

namespace work_class {
inline const Symbol kCompute("compute");
inline const Symbol kComm("comm");
inline const Symbol kMemory("memory");
}  // namespace work_class

enum class Category : std::uint8_t {
  kOperator,
  kAnnotation,  ///< A user's range.
  kCall,        ///< To the runtime or driver.
  kModule,      ///< The call of an nn.Module.
  kFrame,       ///< Any other Python frame.
  kUnknown,     ///< Of an unknown category beside known ones, and so in no total.
  kGeneric,     ///< Of a tracer none of whose categories is known.
  kKernel,
  kCopy,
  kCollective,   ///< Device work that its category declares to be communication.
  kAccelerator,  ///< MTIA, where only the name tells work from waiting.
  kCounters,     ///< A kernel's hardware counters, whose times mean nothing.
  kNoWork,       ///< Wait records and the profiler itself.
};

inline bool OnDevice(Category category) {
  return category >= Category::kKernel && category <= Category::kAccelerator;
}

/// What a range of some name says about steps. A trace goes by the highest that it has.
enum class StepMark : std::uint8_t {
  kNone,
  kEnd,       ///< A step ends where it ends.
  kWhole,     ///< It is a step.
  kNumbered,  ///< It is a step, and its name ends in the number.
  kArgument,  ///< It is part of the step whose number an argument gives.
  kProfiler,  ///< It is a ProfilerStep.
};

/// All that follows from an event's category and name, worked out once.
struct EventType {
  Symbol name;
  Category category;
  Symbol kind = {};  ///< Absent unless an operator, range or kernel of this name has one.
  Symbol pass = {};
  Symbol work_class = {};    ///< Of device work.
  Symbol module_class = {};  ///< Of a module.
  StepMark step_mark = StepMark::kNone;
  bool backward = false;      ///< An operator that the autograd engine runs for a forward one.
  bool synchronizes = false;  ///< A call that waits for the device.
  bool copies = false;        ///< A call that may wait for its own copy.
};

/// What the arguments of some events add to their type. Events share equal details.
struct Detail {
  std::int64_t bytes = -1;  ///< Copied, communicated, or moved by arithmetic; negative if unknown.
  std::int64_t flop = -1;
  Symbol shape = {};
  Symbol collective = {};
  Symbol process_group = {};
  std::int64_t group_size = 0;
};

struct Interval {
  Nanoseconds start;
  Nanoseconds end;
};

struct Step {
  Nanoseconds start;
  Nanoseconds end;       ///< No later than the next step's start.
  Nanoseconds duration;  ///< As recorded.
  std::int64_t number;
};

/// The position of the step that holds `time`, or kNoIndex.
std::uint32_t StepAt(const std::vector<Step>& steps, Nanoseconds time);

struct Thread {
  Symbol process;
  SliceLog slices = {};
  std::uint32_t first_launch = 0;  ///< In Trace::launches.
  std::uint32_t end_launch = 0;
  bool drives = false;  ///< It launches work or holds steps, unlike a watchdog or a data worker.
  bool runs_backward = false;
  Nanoseconds longest_range = 0;
};

/// A call that caused device work.
struct Launch {
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t type;
  std::uint32_t thread;
};

/// A kernel, copy or fill.
struct Work {
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t type;
  std::uint32_t detail;
  std::uint32_t launch;  ///< In Trace::launches, or kNoIndex. Before LinkLaunches, a correlation.
  std::uint32_t step;    ///< That launched it, or kNoIndex, or kBeforeCapture.

  Nanoseconds duration() const { return end - start; }
};

/// In place of a step, for work that was launched before the capture began.
inline constexpr std::uint32_t kBeforeCapture = kNoIndex - 1;

struct Stream {
  Symbol device;
  Symbol id;
  std::deque<Work> work;  ///< By start; never empty.
};

/// An allocation, or with negative bytes a release. Totals are negative where they are not given.
struct Allocation {
  Nanoseconds time;
  std::int64_t bytes;
  std::int64_t total_allocated;
  std::int64_t total_reserved;
  Symbol device;  ///< Absent for the host.
  std::uint32_t thread;
};

struct KernelCounters {
  Nanoseconds start;
  Symbol kernel;
  std::vector<std::pair<Symbol, Decimal>> values;
};

/// Deques hold what grows with the file, since a growing vector needs three times its size.
struct Trace {
  Symbol rank;
  Nanoseconds base_time = 0;  ///< Added to a time, it gives one that other ranks can compare.
  bool generic = false;       ///< None of its host events has a category that Kineto writes.
  Interval host_span{};       ///< From the first operator, call or range to the last.
  std::vector<EventType> types;
  std::vector<Detail> details = {Detail()};
  std::vector<Step> steps;  ///< In order.
  std::vector<Thread> threads;
  std::uint32_t main_thread = 0;  ///< That of the steps, or else the one with the longest range.
  std::vector<Stream> streams;
  std::deque<Launch> launches;             ///< Thread after thread, and by start within each.
  std::vector<Interval> synchronizations;  ///< Of the threads that drive.
  std::deque<Allocation> allocations;      ///< In the order of the file.
  std::vector<KernelCounters> counters;    ///< By start.

  bool Has(Category category) const;
};

}  // namespace batchtime::trace
