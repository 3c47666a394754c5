#include "extract/match/cache/short_line.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "extract/fields/byte_vectors.h"

namespace batchtime {
namespace {

/// Up to two vectors of them.
std::size_t LeadingDigits(const char* text) {
  const auto digits = [](const char* at) {
    return BitsOf(Bytes16(Excess(Load16(at) ^ '0', Splat(9)) == 0));
  };
  return std::countr_one(digits(text) | digits(text + sizeof(Bytes16)) << 16U);
}

}  // namespace

std::optional<std::size_t> ShortLine::Copy(const char* line) {
  if (text_.empty()) text_.resize(kLongestLine + 2 * Chunk::kPadding);
  cuts_.Clear();
  char* const out = text_.data();
  std::size_t copied = 0;
  std::size_t dropped = 0;
  const auto copy_up_to = [&](std::size_t end) {
    for (; copied < end; copied += 2 * sizeof(Bytes16))
      std::memcpy(out + copied - dropped, line + copied, 2 * sizeof(Bytes16));
  };
  for (std::size_t at = 0; at < kLongestLine; at += sizeof(Bytes16)) {
    const Bytes16 bytes = Load16(line + at);
    const unsigned ends = BitsOf(LineEnds(bytes));
    for (unsigned points = BitsOf(Bytes16(bytes == '.')) & (ends - 1) & ~ends; points != 0;
         points &= points - 1) {
      const std::size_t start = at + std::countr_zero(points) + 1;
      const std::size_t digits = LeadingDigits(line + start);
      if (digits < kLongFraction) continue;
      if (digits == 2 * sizeof(Bytes16)) return std::nullopt;
      copy_up_to(start + kLongFraction);
      copied = start + digits;
      dropped += digits - kLongFraction;
      cuts_.Add(
          {static_cast<std::uint16_t>(copied - dropped), static_cast<std::uint16_t>(dropped)});
    }
    if (ends == 0) continue;
    const std::size_t size = at + std::countr_zero(ends);
    copy_up_to(size);
    out[size_ = size - dropped] = '\n';
    return size;
  }
  return std::nullopt;
}

bool ShortLine::KeepsFractionsWhole(const Resolution& resolution) const {
  return std::ranges::all_of(cuts_.items(), [&](const Cut& cut) {
    const std::string_view fraction = text().substr(cut.end - kLongFraction, kLongFraction);
    const auto touches = [&](std::string_view part) { return Overlap(part, fraction); };
    const auto splits = [&](std::string_view part) {
      return touches(part) && (part.begin() > fraction.begin() || part.end() < fraction.end());
    };
    const auto spoils = [&](const Resolution::Found& found) {
      const std::span fields = resolution.TextsOf(found);
      return !found.test->compiled || splits(found.extent) || std::ranges::any_of(fields, splits) ||
             std::ranges::any_of(found.test->compiled->texts,
                                 [&](std::size_t field) { return touches(fields[field]); });
    };
    return !touches(resolution.rank) && !touches(resolution.inner_rank) &&
           std::ranges::none_of(resolution.found, spoils);
  });
}

}  // namespace batchtime
