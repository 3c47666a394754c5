// A timestamped line as the account keeps it. The time between two marks is a gap.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "clock/cues.h"

namespace batchtime::clock {

/// How far training has come.
struct Position {
  std::int64_t epoch = 0;  ///< Zero throughout in a log without epochs.
  std::int64_t batch = 0;

  friend auto operator<=>(const Position&, const Position&) = default;
};

/// How a line of training relates to the one before it.
struct Progress {
  enum class Turn : std::uint8_t {
    kAhead,
    kNewEpoch,  ///< The epoch rose, and the batches count on.
    kWrap,      ///< The epoch rose, and the batches start over.
    kBack,      ///< The numbers fell, or these are the first.
  };

  Position position;
  Turn turn = Turn::kBack;
  std::int64_t steps = 0;   ///< Since the mark of training before; only if the batches count on.
  std::int64_t stride = 0;  ///< Since the line before, which is less where marks were merged.
  /// The log gives no number, and each line of training counts as one step.
  bool uncounted = false;
  /// The steps were printed without timestamps, somewhere in the gap before this mark.
  bool unstamped = false;

  bool counts_on() const { return turn == Turn::kAhead || turn == Turn::kNewEpoch; }
};

/// A process that sets itself up prints at least so many lines, with or without timestamps.
inline constexpr std::int64_t kFewestStartupLines = 20;

struct Mark {
  static constexpr std::size_t kKeptText = 95;

  ClockTime time{0};  ///< Since the first.
  std::int64_t line = 0;
  Timestamp stamp;
  Cues cues;
  std::optional<Progress> training;
  bool evaluates = false;  ///< It is a step of evaluation.
  /// It is the first of a run, and the run before printed its last steps without timestamps.
  bool follows_unstamped_steps = false;
  /// From 1, if it is worded like one of the lines that the log opens with.
  std::uint8_t like_opening_line = 0;
  std::uint8_t text_size = 0;
  std::array<char, kKeptText> text_bytes;

  /// The start of its message.
  std::string_view text() const { return {text_bytes.data(), text_size}; }
};

}  // namespace batchtime::clock
