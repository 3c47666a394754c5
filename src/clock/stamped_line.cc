#include "clock/stamped_line.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/text.h"

namespace batchtime::clock {
namespace {

/// How much of a line's text is read for cues.
constexpr std::size_t kLongestCueText = 208;
constexpr std::size_t kRemembered = 1024;

/// Eight bytes with each digit made `0`.
std::uint64_t WithDigitsAlike(std::uint64_t bytes) {
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  const std::uint64_t values = bytes ^ (kOnes * '0');
  const std::uint64_t digits =
      ~(((values & kOnes * 0x7F) + kOnes * (0x80 - 10)) | values) & kOnes * 0x80;
  return bytes & ~((digits >> 7) * 0x0F);
}

std::uint64_t ShapeOf(std::string_view text) {
  std::uint64_t hash = text.size() + 1;
  const auto mix = [&](std::uint64_t bytes) {
    hash = std::rotl(hash, 29) ^ WithDigitsAlike(bytes) * 0x9E37'79B9'7F4A'7C15;
  };
  std::uint64_t bytes = 0;
  if (text.size() < sizeof bytes) {
    for (const char c : text) bytes = bytes << 8 | static_cast<unsigned char>(c);
  } else {
    for (std::size_t at = 0; at + sizeof bytes < text.size(); at += sizeof bytes) {
      std::memcpy(&bytes, text.data() + at, sizeof bytes);
      mix(bytes);
    }
    std::memcpy(&bytes, text.data() + text.size() - sizeof bytes, sizeof bytes);
  }
  mix(bytes);
  return hash;
}

}  // namespace

const Cues& StampFinder::CuesOf(std::string_view text) {
  const std::uint64_t shape = ShapeOf(text);
  if (remembered_.empty()) remembered_.resize(kRemembered);
  Remembered& entry = remembered_[(shape >> 32) % kRemembered];
  if (entry.shape != shape) entry = {shape, words_().Read(text)};
  return entry.cues;
}

void StampFinder::Consider(std::string_view line, std::int64_t number, bool follows_bar,
                           std::vector<StampedLine>& lines) {
  const std::optional<FoundTimestamp> found = FindTimestamp(line);
  if (!found) {
    if (number - last_stamped_ > kCueReach) return;
    const Cues& cues = CuesOf(line.substr(0, kLongestCueText));
    const bool indented = !line.empty() && IsBlank(line.front());  // As code and settings are.
    if ((cues.before || cues.after) && (!indented || cues.reports_score))
      lines.push_back({{}, cues, line, number, follows_bar, false});
    return;
  }
  last_stamped_ = number;
  any_stamped_ = true;
  std::string_view text(found->text.end(), line.end());
  // As in `Training started at 2024-06-21 10:50:42`.
  if (text.size() < 3) text = {line.begin(), found->text.begin()};
  const Cues& cues = CuesOf(text.substr(0, kLongestCueText));
  lines.push_back({found->stamp, cues, text.substr(cues.message_start), number, follows_bar});
}

void StampFinder::Find(std::string_view text, char newline, std::vector<StampedLine>& lines,
                       std::int64_t patience, bool continues) {
  lines.clear();
  any_stamped_ = false;
  last_stamped_ = continues ? -1 : -kCueReach - 1;
  const bool has_returns = newline != '\r' && text.find('\r') != std::string_view::npos;
  for (std::int64_t number = 0; !text.empty() && (number < patience || any_stamped_); ++number) {
    std::string_view line = text.substr(0, text.find(newline));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    bool follows_bar = false;
    for (std::size_t end = 0; has_returns && (end = line.find('\r')) != std::string_view::npos;) {
      Consider(line.substr(0, end), number, follows_bar, lines);
      line.remove_prefix(end + 1);
      follows_bar = true;
    }
    if (!line.empty()) Consider(line, number, follows_bar, lines);
  }
}

}  // namespace batchtime::clock
