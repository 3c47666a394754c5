// The slices of one host thread, packed. They are most of a trace, and are only ever read in order.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

namespace batchtime::trace {

using Nanoseconds = std::int64_t;

inline constexpr std::uint32_t kNoIndex = std::numeric_limits<std::uint32_t>::max();

struct HostSlice {
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t type;           ///< In Trace::types.
  std::uint32_t detail = 0;     ///< In Trace::details.
  std::uint32_t id = kNoIndex;  ///< A call's correlation, or an operator's sequence number.

  Nanoseconds duration() const { return end - start; }
  friend bool operator==(const HostSlice&, const HostSlice&) = default;
};

/// Takes slices in any order, at about nine bytes each.
class SliceLog {
 public:
  void Add(const HostSlice& slice);
  /// Must follow the last Add.
  void Close();

  /// By start, then the longer first, then in the order of adding: each before those inside it.
  void ForEach(const std::function<void(const HostSlice&)>& visit) const;

 private:
  void Pack();

  std::vector<HostSlice> pending_;
  std::vector<std::vector<std::uint8_t>> blocks_;  // Each is sorted, and holds differences.
};

}  // namespace batchtime::trace
