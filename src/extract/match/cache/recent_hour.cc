#include "extract/match/cache/recent_hour.h"

#include <algorithm>
#include <cstring>

namespace batchtime {

Numeral RecentHour::Learn(std::string_view text) {
  constexpr unsigned kMostDigits = 11;             // Down to nanoseconds.
  constexpr std::int64_t kLatest = 9'000'000'000;  // Its nanoseconds fit a word.
  const TimestampParts parts = ReadTimestampParts(text);
  size_ = 0;
  digits_ = static_cast<unsigned>(std::ranges::count_if(parts.seconds, IsDigit));
  if (digits_ == 0 || digits_ > kMostDigits || text.size() > sizeof low_ ||
      std::abs(parts.hour) > kLatest)
    return parts.value;
  size_ = text.size();
  hour_ = parts.hour;
  minutes_at_ = static_cast<std::size_t>(parts.minutes - text.data());
  seconds_at_ = static_cast<std::size_t>(parts.seconds.data() - text.data());
  if (digits_ <= kDigitsInWord) short_seconds_ = {2, digits_};
  decimals_ = static_cast<int>(digits_ / 3 * 3);  // Two of the digits are whole seconds.
  per_second_ = last_digit_ = 1;
  for (int i = 0; i < decimals_; ++i) per_second_ *= 10;
  for (unsigned i = digits_ % 3; i < 2; ++i) last_digit_ *= 10;

  std::array<char, sizeof low_> low = {};
  std::array<unsigned char, sizeof range_> range = {};
  text.copy(low.data(), text.size());
  std::fill(range.begin() + text.size(), range.end(), 255);
  const auto let_vary = [&](std::size_t first, std::size_t size) {
    for (std::size_t at = first; at < first + size; ++at) {
      if (!IsDigit(text[at])) continue;
      low[at] = '0';
      range[at] = at == first ? 5 : 9;
    }
  };
  let_vary(minutes_at_, 2);
  let_vary(seconds_at_, parts.seconds.size());
  std::memcpy(low_.data(), low.data(), sizeof low_);
  std::memcpy(range_.data(), range.data(), sizeof range_);
  return parts.value;
}

}  // namespace batchtime
