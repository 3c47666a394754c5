// Walks a thread's slices as the tree that they form, which is what most analyses need.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "trace/trace.h"

namespace batchtime::trace {

/// The length of a union of intervals that come in the order of their starts.
struct Coverage {
  Nanoseconds until = std::numeric_limits<Nanoseconds>::min();
  Nanoseconds length = 0;

  /// Only the part of `inner` that lies before the end of `outer` counts.
  void Add(const HostSlice& inner, const HostSlice& outer) {
    const Nanoseconds end = std::min(inner.end, outer.end);
    length += std::max<Nanoseconds>(0, end - std::max(inner.start, until));
    until = std::max(until, end);
  }
};

struct NoState {};

/// Each slice starts with a copy of its parent's `State`. The walk sees only the categories that it
/// is given, so one analysis's figures never depend on what else the query made the reader keep.
template <typename State = NoState>
class Nesting {
 public:
  struct Frame {
    HostSlice slice;
    const EventType& type;
    std::uint32_t depth;
    std::uint32_t first_launch;  ///< The launches inside it run from here to next_launch().
    std::uint32_t launch;        ///< If it is a call that launched work, or else kNoIndex.
    bool outermost;              ///< No slice of its type encloses it.
    State state;
    Coverage children = {};

    Nanoseconds self_time() const { return slice.duration() - children.length; }
  };

  Nesting(const Trace& trace, std::initializer_list<Category> categories)
      : trace_(trace), open_of_type_(trace.types.size()) {
    for (const Category category : categories) categories_ |= 1U << static_cast<unsigned>(category);
  }

  template <typename Enter, typename Leave>
  void Walk(const Thread& thread, const Enter& enter, const Leave& leave) {
    const auto pop = [&] {
      leave(open_.back());
      --open_of_type_[open_.back().slice.type];
      open_.pop_back();
    };
    next_launch_ = thread.first_launch;
    thread.slices.ForEach([&](const HostSlice& slice) {
      const EventType& type = trace_.types[slice.type];
      if ((categories_ >> static_cast<unsigned>(type.category) & 1U) == 0) return;
      while (!open_.empty() && !Encloses(open_.back(), slice, type)) pop();
      if (!open_.empty()) open_.back().children.Add(slice, open_.back().slice);
      const std::uint32_t first_launch = next_launch_;
      const bool launches = type.category == Category::kCall && IsNextLaunch(thread, slice);
      open_.push_back({slice, type, static_cast<std::uint32_t>(open_.size()), first_launch,
                       launches ? next_launch_++ : kNoIndex, open_of_type_[slice.type]++ == 0,
                       open_.empty() ? State() : open_.back().state});
      enter(open_.back());
    });
    while (!open_.empty()) pop();
  }

  template <typename Enter>
  void Walk(const Thread& thread, const Enter& enter) {
    Walk(thread, enter, [](const Frame& /*frame*/) {});
  }

  /// An enclosing frame, by its depth.
  Frame& operator[](std::uint32_t depth) { return open_[depth]; }
  std::uint32_t next_launch() const { return next_launch_; }

 private:
  /// The runtime times its calls with another clock, so a call may end just after its operator.
  static bool Encloses(const Frame& outer, const HostSlice& slice, const EventType& type) {
    return slice.end <= outer.slice.end ||
           (type.category == Category::kCall && outer.type.category != Category::kCall &&
            slice.start < outer.slice.end);
  }

  bool IsNextLaunch(const Thread& thread, const HostSlice& slice) const {
    if (next_launch_ == thread.end_launch) return false;
    const Launch& launch = trace_.launches[next_launch_];
    return launch.start == slice.start && launch.end == slice.end && launch.type == slice.type;
  }

  const Trace& trace_;
  unsigned categories_ = 0;
  std::vector<Frame> open_;
  std::vector<std::uint32_t> open_of_type_;
  std::uint32_t next_launch_ = 0;
};

}  // namespace batchtime::trace
