#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "extract/match/hit.h"

namespace batchtime {

/// Finds lines, evenly spaced, whose plain hits differ only in their numbers.
class AlikeLines {
 public:
  explicit AlikeLines(std::span<const Hit> hits)
      : begin_(hits.data()), end_(begin_ + hits.size()) {}

  /// The hits of the line that has this one.
  std::span<const Hit> LineOf(const Hit& hit) const {
    const Hit* first = &hit;
    const Hit* last = &hit + 1;
    while (first != begin_ && first[-1].line_start == hit.line_start) --first;
    while (last != end_ && last->line_start == hit.line_start) ++last;
    return {first, last};
  }

  /// How many such lines follow that one. Asked in order, it looks at each hit once.
  std::uint32_t CountAfter(std::span<const Hit> line) {
    const Hit* const next = line.data() + line.size();
    if (next == end_) return 0;
    if (alike_end_ == nullptr || alike_end_ < next + line.size()) {
      const std::uint32_t stride = next->lines_before - line[0].lines_before;
      const std::uint32_t width = next->first_number - line[0].first_number;
      const auto follows = [&](const Hit& hit, const Hit& before) {
        return hit.binding == before.binding && hit.is_plain && before.is_plain &&
               hit.rank == before.rank && hit.lines_before - before.lines_before == stride &&
               hit.first_number - before.first_number == width;
      };
      alike_end_ = std::mismatch(next, end_, line.data(), follows).first;
    }
    return static_cast<std::uint32_t>(alike_end_ - next) / line.size();
  }

  /// False for more and more lines while they look alike, but form no streak.
  bool IsWorthTrying() { return lines_to_pass_-- <= 0; }
  void NoteAttempt(bool formed_streak) {
    constexpr int kFreeAttempts = 8;
    failures_ = formed_streak ? 0 : failures_ + 1;
    lines_to_pass_ = failures_ / kFreeAttempts;
  }

 private:
  const Hit* begin_;
  const Hit* end_;
  const Hit* alike_end_ = nullptr;
  std::int64_t failures_ = 0;  // In a row.
  std::int64_t lines_to_pass_ = 0;
};

}  // namespace batchtime
