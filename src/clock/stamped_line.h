// Finds the lines of a text that have a timestamp. This part of the account runs on all threads.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "clock/cues.h"
#include "extract/log_reader.h"
#include "number/timestamp.h"

namespace batchtime::clock {

/// So many lines after a timestamp are read for cues, even if they have none themselves.
inline constexpr std::int64_t kCueReach = 8;

struct StampedLine {
  Timestamp stamp;
  Cues cues;
  std::string_view message;  ///< Without the timestamp, and the logger's name and level.
  std::int64_t number = 0;   ///< Counted from zero in the text.
  /// It shares its line with a progress bar, so a step on that line is not its own.
  bool follows_bar = false;
  /// False for a line that only tells of an activity, close after one with a timestamp.
  bool has_stamp = true;
};

/// For one thread at a time.
class StampFinder {
 public:
  /// The words are fetched only once a line has a timestamp.
  explicit StampFinder(const CueWords& (*words)()) : words_(words) {}

  /// Replaces `lines` with those of the chunk, which they point into. Gives up if none of the first
  /// `patience` lines has a timestamp.
  void Find(const FollowedChunk& chunk, std::int64_t patience, std::vector<StampedLine>& lines);

 private:
  std::int64_t HopOn(const FollowedChunk& chunk, std::span<const StepLine>& steps,
                     std::string_view& text, std::int64_t& number, std::vector<StampedLine>& lines);
  bool Hop(std::int64_t count, std::string_view& text, char newline, std::int64_t number,
           std::vector<StampedLine>& lines);
  void Consider(std::string_view line, std::int64_t number, bool follows_bar,
                std::vector<StampedLine>& lines);
  const Cues& CuesOf(std::string_view text);

  const CueWords& (*words_)();
  HashMap<std::uint64_t, Cues> cues_by_shape_;  // By a hash of the text with all digits alike.
  std::int64_t last_stamped_ = 0;               // The number of a line in the current text.
  bool any_stamped_ = false;
  ClockTime usual_pace_{0};  // For a line.
};

}  // namespace batchtime::clock
