// Collects the events of one process, in the order of the file, into a Trace.
#pragma once

#include <map>
#include <tuple>

#include "sample/diagnostics.h"
#include "trace/read/arguments.h"
#include "trace/read/event_types.h"
#include "trace/read/steps.h"

namespace batchtime::trace {

/// Counts the events that it must leave out.
class TraceBuilder {
 public:
  /// What costs time or memory, and so is kept only for a query that needs it.
  struct Parts {
    bool frames = false;
    bool modules = false;
    bool shapes = false;
    bool message_sizes = false;
    bool allocations = false;
    bool counters = false;
  };
  struct Setup {
    const Parser& parser;
    Parts parts;
    Place place;
    Diagnostics& diagnostics;
  };

  explicit TraceBuilder(const Setup& setup) : setup_(setup), types_(setup.parser, trace_.types) {}
  TraceBuilder(const TraceBuilder&) = delete;
  TraceBuilder& operator=(const TraceBuilder&) = delete;

  void Add(const Event& event);
  Trace& trace() { return trace_; }
  /// After the last event: pairs ends, sorts, and finds the devices, steps and launches.
  Trace Finish();

 private:
  using Lane = std::tuple<Symbol, Symbol, Symbol>;  // A pid and tid, and an asynchronous id.

  /// An event whose type is known, and which no longer needs its text.
  struct Slice {
    HostSlice times;  // Its type is kNoIndex if it is to be left out.
    std::uint32_t lane;
    std::int64_t step;
  };
  struct End {
    Slice slice;
    Symbol name;
    bool begins;
  };

  Category CategoryOf(const Event& event);
  Slice Resolve(const Event& event);
  std::uint32_t DetailOf(const Event& event, const EventType& type);
  std::uint32_t CorrelationOf(std::int64_t correlation);
  std::uint32_t ThreadOf(const Lane& lane);
  std::uint32_t StreamOf(Symbol device, Symbol stream);
  void AddSlice(const Slice& slice);
  void AddLabelOrInstant(const Event& event);
  void PairEnds();
  void FindDeviceLanes();
  void FinishStreams();

  Setup setup_;
  Trace trace_;
  EventTypes types_;
  Arguments arguments_;
  HashMap<Lane, std::uint32_t> thread_ids_;
  std::vector<Lane> lanes_;  // Of each thread.
  HashMap<std::pair<Symbol, Symbol>, std::uint32_t> stream_ids_;
  HashMap<std::pair<Symbol, Symbol>, Symbol> lane_names_;  // A process's is under an absent tid.
  HashMap<std::tuple<std::int64_t, std::int64_t, Symbol, Symbol, Symbol, std::int64_t>,
          std::uint32_t>
      detail_ids_;
  HashMap<std::int64_t, std::uint32_t> wide_correlations_;
  std::map<Lane, std::vector<End>> ends_;
  std::vector<MarkedRange> step_ranges_;
  std::map<Symbol, std::int64_t> unknown_categories_;
  bool has_known_host_category_ = false;
  Interval host_span_{std::numeric_limits<Nanoseconds>::max(), kNotGiven};
  Nanoseconds earliest_ = std::numeric_limits<Nanoseconds>::max();  // Zero aside.
};

}  // namespace batchtime::trace
