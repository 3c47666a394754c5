#include "clock/stamped_line.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "base/text.h"
#include "extract/fields/clean_text.h"

namespace batchtime::clock {
namespace {

/// How much of a line's text is read for cues.
constexpr std::size_t kLongestCueText = 208;
constexpr std::size_t kMostShapes = 20'000;
/// In a long log, most lines are steps that say nothing new. Past so many lines, they are passed
/// over in hops while the pace stays even.
constexpr std::int64_t kLinesReadInFull = 20'000;
/// A hop grows from the one to the other, but stays as small a share of the log as the first is.
constexpr std::int64_t kShortHop = 16;
constexpr std::int64_t kLongHop = 256;
/// So many lines give the first idea of the pace.
constexpr std::int64_t kFirstHop = 4;
/// After a state of a bar that tells nothing, so many bytes of its redraws are not read. A message
/// ends its line, so it is never among them.
constexpr std::size_t kRedrawsPassed = 2048;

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

/// What was printed behind a progress bar such as `3/3 [00:01<00:00, 4.2it/s]`.
std::string_view AfterBar(std::string_view line) {
  const std::size_t end = line.find(']', line.find('<'));
  return end != std::string_view::npos ? line.substr(end + 1) : "";
}

/// The line up to which, from `first` on and to `last` at most, each is a step of training in one
/// epoch. Drops the steps before them.
std::int64_t EndOfTraining(std::span<const StepLine>& steps, std::int64_t first,
                           std::int64_t last) {
  while (!steps.empty() && steps.front().last_line() < first) steps = steps.subspan(1);
  std::int64_t end = first - 1;
  std::int64_t batch = std::numeric_limits<std::int64_t>::min();
  for (const StepLine& step : steps) {
    if (end >= last || step.line > end + 1 || step.evaluates || step.epoch != steps.front().epoch ||
        step.batch < batch)
      break;
    end = step.last_line();
    if (&step == steps.data()) batch = step.Within(end, end).batch;
  }
  return std::min(end, last);
}

}  // namespace

const Cues& StampFinder::CuesOf(std::string_view text) {
  if (cues_by_shape_.size() == kMostShapes) cues_by_shape_.clear();
  const auto [entry, is_new] = cues_by_shape_.try_emplace(ShapeOf(text));
  if (is_new) entry->second = words_().Read(text);
  return entry->second;
}

void StampFinder::Consider(std::string_view line, std::int64_t number, bool follows_bar,
                           std::vector<StampedLine>& lines) {
  std::optional<FoundTimestamp> found = FindTimestamp(line);
  if (!found && follows_bar) found = FindTimestamp(AfterBar(line));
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

/// Takes only the last of the next `count` lines, if they took their usual time. Otherwise false.
bool StampFinder::Hop(std::int64_t count, std::string_view& text, char newline, std::int64_t number,
                      std::vector<StampedLine>& lines) {
  // However long the hop, a stall that hides in it is no longer than this.
  const ClockTime allowed = usual_pace_ * (count + kShortHop / 4) + std::chrono::seconds(1);
  std::string_view rest = WithoutLines(text, static_cast<int>(count - 1), newline);
  const std::string_view line = TakeLine(rest, newline);
  const std::size_t before = lines.size();
  const std::int64_t last_stamped = last_stamped_;
  Consider(line, number + count - 1, false, lines);
  if (lines.size() > before && lines.back().has_stamp) {
    const ClockTime took = lines.back().stamp.time_of_day - lines[before - 1].stamp.time_of_day;
    const bool is_even = took >= ClockTime(0) && took <= allowed &&
                         lines.back().stamp.date == lines[before - 1].stamp.date;
    // After a stall the usual pace grows no further than it is allowed to.
    if (is_even || count <= kShortHop) {
      const ClockTime usual = usual_pace_ == ClockTime(0) ? took : std::min(took, allowed);
      usual_pace_ = std::max(usual, ClockTime(0)) / count;
    }
    if (is_even) {
      text = rest;
      return true;
    }
  }
  lines.resize(before);
  last_stamped_ = last_stamped;
  return false;
}

/// Passes over lines from `number` on for as long as it can. Returns how many of the next are then
/// to be read in full.
std::int64_t StampFinder::HopOn(const FollowedChunk& chunk, std::span<const StepLine>& steps,
                                std::string_view& text, std::int64_t& number,
                                std::vector<StampedLine>& lines) {
  for (std::int64_t wanted = usual_pace_ == ClockTime(0) ? kFirstHop : kShortHop;;) {
    const std::int64_t last_read = chunk.first_line + number - 1;
    const std::int64_t count = EndOfTraining(steps, last_read, last_read + wanted) - last_read;
    if (count < kFirstHop || text.empty()) return kFirstHop;
    if (Hop(count, text, chunk.newline, number, lines)) {
      number += count;
      wanted = std::clamp(std::min(2 * count, last_read * kShortHop / kLinesReadInFull), kShortHop,
                          kLongHop);
    } else if (count > kShortHop) {
      wanted = kShortHop;
    } else {
      return count;
    }
  }
}

void StampFinder::Find(const FollowedChunk& chunk, std::int64_t patience,
                       std::vector<StampedLine>& lines) {
  lines.clear();
  any_stamped_ = false;
  usual_pace_ = {};
  last_stamped_ = chunk.first_line > 1 ? -1 : -kCueReach - 1;
  std::string_view text = chunk.text;
  std::span<const StepLine> steps = chunk.steps;
  std::int64_t next_hop = kLinesReadInFull + 1 - chunk.first_line;
  for (std::int64_t number = 0; !text.empty() && (number < patience || any_stamped_); ++number) {
    if (number >= next_hop && any_stamped_ && last_stamped_ == number - 1) {
      const std::int64_t in_full = HopOn(chunk, steps, text, number, lines);
      next_hop = number + in_full;
    }
    std::string_view line = TakeLine(text, chunk.newline);
    bool follows_bar = false;
    for (std::size_t end = 0; (end = line.find('\r')) != std::string_view::npos;) {
      const std::size_t found = lines.size();
      Consider(line.substr(0, end), number, follows_bar, lines);
      line.remove_prefix(end + 1);
      if (lines.size() == found && line.size() > 2 * kRedrawsPassed)
        line.remove_prefix(line.rfind('\r', kRedrawsPassed) + 1);
      follows_bar = true;
    }
    if (!line.empty()) Consider(line, number, follows_bar, lines);
  }
}

}  // namespace batchtime::clock
