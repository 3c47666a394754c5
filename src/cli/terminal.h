#pragma once

#include <string>
#include <string_view>
#include <thread>

// What only a terminal gets: colour, a line of progress, and a table that redraws.
namespace batchtime {

bool WantsColour();

/// While it lives, work that lasts over a second shows on standard error, if that is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(bool wanted);

 private:
  static void Show(const std::stop_token& stop);
  std::jthread thread_;
};

/// The codes that replace the screen with as much of `text` as fits.
std::string Redrawn(std::string_view text);
inline constexpr std::string_view kClearScreen = "\x1B[H\x1B[J";

}  // namespace batchtime
