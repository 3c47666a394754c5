// Finds the lines of a text that have a timestamp. This part of the account runs on all threads.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "clock/cues.h"
#include "number/timestamp.h"

namespace batchtime::clock {

struct StampedLine {
  Timestamp stamp;
  Cues cues;
  std::string_view message;  ///< Without the timestamp, and the logger's name and level.
  std::int64_t number = 0;   ///< Counted from zero in the text.
  /// It shares its line with a progress bar, so a step on that line is not its own.
  bool follows_bar = false;
};

/// For one thread at a time.
class StampFinder {
 public:
  /// The words are fetched only once a line has a timestamp.
  explicit StampFinder(const CueWords& (*words)()) : words_(words) {}

  /// Replaces `lines` with those of `text`, which they point into. Gives up if none of the first
  /// `patience` lines has a timestamp.
  void Find(std::string_view text, char newline, std::vector<StampedLine>& lines,
            std::int64_t patience);

 private:
  void AddIfStamped(std::string_view line, std::int64_t number, bool follows_bar,
                    std::vector<StampedLine>& lines);
  const Cues& CuesOf(std::string_view text);

  struct Remembered {
    std::uint64_t shape = 0;  // A hash of the text with all digits alike.
    Cues cues;
  };

  const CueWords& (*words_)();
  std::vector<Remembered> remembered_;
};

}  // namespace batchtime::clock
