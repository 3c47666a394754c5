#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "parser/parser.h"
#include "sample/diagnostics.h"
#include "trace/read/event.h"

namespace batchtime {

inline constexpr std::uint32_t kNoIndex = std::numeric_limits<std::uint32_t>::max();

namespace trace_class {
inline const Symbol kCompute("compute");
inline const Symbol kComm("comm");
inline const Symbol kMemory("memory");
}  // namespace trace_class

/// All that follows from an event's category and name, worked out once.
struct EventType {
  Symbol name;
  Category category;
  Symbol kind = {};  ///< Set if an operator or range of this name is a layer.
  Symbol pass = {};
  Symbol work_class = {};  ///< Of device work.
  std::optional<std::int64_t> step = {};
};

struct HostSlice {
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t type;
  std::uint32_t call;  ///< In Trace::calls, or kNoIndex.
};

struct Work {
  Nanoseconds start;
  Nanoseconds end;
  std::int64_t correlation;
  std::int64_t bytes;
  std::uint32_t type;
  std::uint32_t launch = kNoIndex;

  Nanoseconds duration() const { return end - start; }
};

struct Stream {
  Symbol device;
  Symbol id;
  std::deque<Work> work;  ///< By start.
};

/// The compact form of one file. Deques, since a growing vector needs three times its size.
struct Trace {
  struct Call {
    std::int64_t correlation;
    std::int64_t bytes;
  };

  Symbol rank;
  Nanoseconds base_time = 0;
  std::vector<EventType> types;
  std::vector<std::deque<HostSlice>> threads;  ///< By start; the longer first.
  std::deque<HostSlice> steps;                 ///< By start.
  std::deque<HostSlice> frames;                ///< Python frames and unknown categories.
  std::deque<Call> calls;
  std::vector<Stream> streams;
};

/// Collects events in the order of the file, and counts those that it must leave out.
class TraceBuilder {
 public:
  TraceBuilder(const Parser& parser, bool keeps_frames, Symbol source, Diagnostics& diagnostics)
      : parser_(parser), keeps_frames_(keeps_frames), place_{source}, diagnostics_(diagnostics) {}

  void Add(const Event& event);
  Trace& trace() { return trace_; }
  /// Pairs B with E, and sorts.
  void Finish();

 private:
  using Lane = std::pair<Symbol, Symbol>;

  std::uint32_t TypeOf(Category category, Symbol name);
  void AddSlice(const Event& event);
  void AddWork(const Event& event, std::uint32_t type);
  void PairEnds();
  void DropLostTimestamps();
  void WarnOfOverruns(const Stream& stream);

  const Parser& parser_;
  bool keeps_frames_;
  Place place_;
  Diagnostics& diagnostics_;
  Trace trace_;
  HashMap<std::pair<Category, Symbol>, std::uint32_t> type_ids_;
  HashMap<Lane, std::size_t> thread_ids_;
  HashMap<Lane, std::size_t> stream_ids_;
  std::map<Lane, std::vector<Event>> ends_;
  std::map<Symbol, std::int64_t> unknown_categories_;
  Nanoseconds earliest_ = std::numeric_limits<Nanoseconds>::max();  // Zero aside.
};

}  // namespace batchtime
