#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

// All of the program's threads start here. They inherit the caller's Dictionary.

namespace batchtime {

/// The stages that each piece of an input goes through. A piece lives in one of
/// kSlotsPerThread x threads slots, which the caller owns.
struct Pipeline {
  enum class Order : std::uint8_t {
    kAny,     ///< On several threads at once.
    kAsRead,  ///< One piece at a time, in the order of reading.
  };
  struct Stage {
    Order order;
    std::function<void(std::size_t slot, std::size_t thread)> run;
  };

  /// One at a time; false when nothing is left.
  std::function<bool(std::size_t slot)> read;
  /// Whether the piece just read was the last, so that a small input starts no thread.
  std::function<bool()> ended;
  std::vector<Stage> stages;
};

inline constexpr std::size_t kSlotsPerThread = 2;

/// Rethrows the first exception of any stage.
void RunPipeline(const Pipeline& pipeline, std::size_t threads);

/// Calls `job(index, thread)` for each index below `count`. If jobs throw, the exception of the
/// lowest index is rethrown, so that the error does not depend on the threads.
void ForEachInParallel(std::size_t count, std::size_t threads,
                       const std::function<void(std::size_t, std::size_t)>& job);

}  // namespace batchtime
