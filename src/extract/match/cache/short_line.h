#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "extract/match/cache/line_plan.h"

// A float printed in full has 15 to 18 decimals, so a line with ten of them hardly ever has the
// same shape twice. With those decimals cut to one length, it has.

namespace batchtime {

/// A copy of a line whose long fractions are cut to kLongFraction digits, and the way back from
/// places in the copy to the line. One per thread.
class ShortLine {
 public:
  static constexpr std::size_t kLongestLine = 4096;

  /// Of the line at `line`, which LF, CR or NUL ends. Returns that line's size, unless it or one of
  /// its fractions is too long.
  std::optional<std::size_t> Copy(const char* line);

  /// An LF and padding follow it.
  std::string_view text() const { return {text_.data(), size_}; }
  bool has_long_fraction() const { return !cuts_.empty(); }

  /// Whether what was found in the copy has each long fraction whole or not at all, and none in a
  /// label.
  bool KeepsFractionsWhole(const Resolution& resolution) const;

  /// From the copy to the line.
  [[gnu::always_inline]] Span Restored(Span span) const {
    if (span.size == 0) return span;
    std::uint16_t before_start = 0;
    std::uint16_t before_end = 0;
    for (const Cut& cut : cuts_.items()) {
      if (cut.end > span.start + span.size) break;
      before_end = cut.dropped;
      if (cut.end <= span.start) before_start = cut.dropped;
    }
    return {static_cast<std::uint16_t>(span.start + before_start),
            static_cast<std::uint16_t>(span.size + before_end - before_start)};
  }
  [[gnu::always_inline]] NumberPlan Restored(const NumberPlan& number) const {
    return number.StretchedTo(Restored(number.span));
  }

 private:
  struct Cut {
    std::uint16_t end;      // Of the fraction in the copy.
    std::uint16_t dropped;  // Digits, here and in all fractions before.
  };

  std::string text_;
  std::size_t size_ = 0;
  Buffer<Cut> cuts_;
};

}  // namespace batchtime
