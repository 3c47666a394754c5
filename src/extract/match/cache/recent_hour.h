#pragma once

#include <array>
#include <string_view>

#include "extract/fields/byte_vectors.h"
#include "number/timestamp.h"

namespace batchtime {

/// ReadTimestamp for one text of a chunk after another. Of a text that differs from the last only
/// in the digits of its minutes and seconds, only those are read.
class RecentHour {
 public:
  /// False if the text needs Learn.
  [[gnu::always_inline]] bool Read(std::string_view text, Numeral& out) const {
    Bytes16 outside{};
    for (std::size_t i = 0; i < low_.size(); ++i)
      outside |= Excess(Load16(text.data() + i * sizeof(Bytes16)) - low_[i], range_[i]);
    if (text.size() != size_ || !IsZero(outside)) return false;
    const char* const minutes = text.data() + minutes_at_;
    const char* const seconds = text.data() + seconds_at_;
    const std::uint64_t digits =
        digits_ <= kDigitsInWord
            ? short_seconds_.Read(seconds)
            : AppendDigits(ShortDigits::Read(seconds, 2), seconds + 3, digits_ - 2);
    const int minute = (minutes[0] - '0') * 10 + minutes[1] - '0';
    out.Set(WithoutIdleDecimals((hour_ + minute * std::int64_t{60}) * per_second_ +
                                    static_cast<std::int64_t>(digits) * last_digit_,
                                decimals_));
    return true;
  }
  Numeral Learn(std::string_view text);

 private:
  // Each byte of such a text, less `low_`, is at most `range_`.
  std::array<Bytes16, 3> low_ = {};
  std::array<Bytes16, 3> range_ = {};
  std::size_t size_ = 0;  // Zero while no hour is known.
  std::int64_t hour_ = 0;
  std::size_t minutes_at_ = 0;
  std::size_t seconds_at_ = 0;
  unsigned digits_ = 0;          // Of the seconds.
  ShortDigits short_seconds_;    // If they fit a word.
  int decimals_ = 0;             // Theirs, rounded up to threes.
  std::int64_t per_second_ = 1;  // Ten to that power.
  std::int64_t last_digit_ = 1;  // What their last digit is worth then.
};

}  // namespace batchtime
