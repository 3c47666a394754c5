#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Sixteen bytes at a time, which every x86-64 and Arm processor can do. Each function may read
// up to that many bytes past the text that it is about.
// The loader picks the variant for the processor. Sanitizers start too late for that.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define BATCHTIME_VECTOR_VARIANTS __attribute__((target_clones("avx2", "default")))
#else
#define BATCHTIME_VECTOR_VARIANTS
#endif

namespace batchtime {

static_assert(std::endian::native == std::endian::little);

using Bytes16 = unsigned char __attribute__((vector_size(16)));
using Words2 = std::uint64_t __attribute__((vector_size(16)));

inline Bytes16 Load16(const char* bytes) {
  Bytes16 loaded;
  std::memcpy(&loaded, bytes, sizeof loaded);
  return loaded;
}

inline Bytes16 Splat(char byte) { return Bytes16{} + static_cast<unsigned char>(byte); }

// A vector of flags, as a comparison gives, has bytes of 0 and 255.
#ifdef __SSE2__
/// One bit for each flag, from the lowest.
inline unsigned BitsOf(Bytes16 flags) { return _mm_movemask_epi8(__m128i(flags)); }
/// For each byte, by how much `bytes` is above `limits`, or else zero.
inline Bytes16 Excess(Bytes16 bytes, Bytes16 limits) {
  return Bytes16(_mm_subs_epu8(__m128i(bytes), __m128i(limits)));
}
inline Bytes16 Least(Bytes16 a, Bytes16 b) { return Bytes16(_mm_min_epu8(__m128i(a), __m128i(b))); }
/// Multiplies them as 16-bit numbers, and adds the products in pairs.
inline Words2 PairedProducts(Bytes16 a, Bytes16 b) {
  return Words2(_mm_madd_epi16(__m128i(a), __m128i(b)));
}
#else
inline unsigned BitsOf(Bytes16 flags) {
  const Words2 gathered = (Words2(flags) & 0x8040'2010'0804'0201) * 0x0101'0101'0101'0101 >> 56;
  return static_cast<unsigned>(gathered[0] | gathered[1] << 8);
}
inline Bytes16 Excess(Bytes16 bytes, Bytes16 limits) {
  return (bytes - limits) & Bytes16(bytes > limits);
}
inline Bytes16 Least(Bytes16 a, Bytes16 b) { return a - Excess(a, b); }
inline Words2 PairedProducts(Bytes16 a, Bytes16 b) {
  using Ints4 = std::uint32_t __attribute__((vector_size(16)));
  return Words2((Ints4(a) & 0xFFFF) * (Ints4(b) & 0xFFFF) + (Ints4(a) >> 16) * (Ints4(b) >> 16));
}
#endif

/// The position of the first flag that is set; 16 if there is none.
inline std::size_t FirstSet(Bytes16 flags) { return std::countr_zero(BitsOf(flags) | 1U << 16U); }
inline bool AnySet(Bytes16 flags) { return BitsOf(flags) != 0; }
inline bool IsZero(Bytes16 bytes) { return !AnySet(Bytes16(bytes != 0)); }

inline Bytes16 WithDigitsAlike(Bytes16 bytes) {
  // This moves the digits to the ten highest values.
  constexpr unsigned char kZero = 256 - 10;
  const Bytes16 moved = bytes + (kZero - '0');
  return Least(moved, Bytes16{} + kZero) - (kZero - '0');
}

inline Bytes16 LineEnds(Bytes16 bytes) {
  return Bytes16((bytes == '\n') | (bytes == '\r') | (bytes == 0));
}

/// A line with each digit as '0', and then zeros up to the end of a vector.
struct ShapeText {
  const char* bytes;
  std::size_t size;
  std::uint64_t hash;

  std::size_t padded_size() const { return (size / sizeof(Bytes16) + 1) * sizeof(Bytes16); }
  /// `other` has the same padded size.
  bool Equals(const char* other) const {
    Bytes16 differences{};
    for (std::size_t at = 0; at <= size; at += sizeof(Bytes16))
      differences |= Load16(bytes + at) ^ Load16(other + at);
    return IsZero(differences);
  }
};

inline constexpr auto kOnesThenZeros = [] {
  std::array<char, 2 * sizeof(Bytes16)> bytes{};
  std::fill_n(bytes.begin(), sizeof(Bytes16), '\xFF');
  return bytes;
}();

/// Random factors for the places in a line.
inline constexpr auto kHashFactors = [] {
  std::array<char, 1024> bytes{};
  std::uint64_t state = 1;
  for (char& byte : bytes) byte = static_cast<char>((state *= 0xD134'2543'DE82'EF95) >> 56 | 1);
  return bytes;
}();

/// Of the line at `line`, which LF, CR or NUL ends. It is hashed on the way, since reading it back
/// at other offsets would stall.
/// `shape_of(bytes, offset)` gives the shape of each vector.
template <typename ShapeOf>
[[gnu::always_inline]] inline ShapeText CopyShape(const char* line, char* shape,
                                                  const ShapeOf& shape_of) {
  Words2 lanes{};
  const auto put = [&](std::size_t at, Bytes16 bytes) {
    std::memcpy(shape + at, &bytes, sizeof bytes);
    lanes += PairedProducts(bytes, Load16(&kHashFactors[at % kHashFactors.size()]));
  };
  const auto hash = [&] {
    __extension__ const auto product =
        static_cast<unsigned __int128>(lanes[0] ^ 0xA076'1D64'78BD'642F) *
        (lanes[1] ^ 0xE703'7ED1'A0B4'28DB);
    return static_cast<std::uint64_t>(product ^ product >> 64);
  };
  for (std::size_t at = 0;; at += sizeof(Bytes16)) {
    const Bytes16 bytes = Load16(line + at);
    const Bytes16 zeroed = shape_of(bytes, at);
    if (const unsigned controls = BitsOf(Bytes16(Excess(bytes, Splat('\r')) == 0))) {
      std::size_t rest = std::countr_zero(controls);
      if (line[at + rest] != '\n') [[unlikely]]
        rest = FirstSet(LineEnds(bytes));
      if (rest < sizeof(Bytes16)) {
        put(at, zeroed & Load16(&kOnesThenZeros[sizeof(Bytes16) - rest]));
        return {shape, at + rest, hash()};
      }
    }
    put(at, zeroed);
  }
}

[[gnu::always_inline]] inline ShapeText CopyShape(const char* line, char* shape) {
  return CopyShape(line, shape,
                   [](Bytes16 bytes, std::size_t /*offset*/) { return WithDigitsAlike(bytes); });
}

/// So many digits are read at once.
inline constexpr unsigned kDigitsInWord = 8;

inline std::uint64_t Load8(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Reads one to eight digits as one number, without a branch. A point among them is passed over.
class ShortDigits {
 public:
  ShortDigits() = default;
  /// There are `count`, of which `whole` come before any point: at least one.
  [[gnu::always_inline]] ShortDigits(unsigned whole, unsigned count)
      : before_point_(Load8(&kOnesThenZeros[sizeof(Bytes16) - whole]) & kValues),
        after_point_(before_point_ ^ kValues),
        to_pairs_(ToPairs(count)) {}

  [[gnu::always_inline]] std::uint64_t Read(const char* digits) const {
    return Join(((Load8(digits) & before_point_) | (Load8(digits + 1) & after_point_)) * to_pairs_);
  }
  /// The same where there is no point.
  [[gnu::always_inline]] static std::uint64_t Read(const char* digits, unsigned count) {
    return Join((Load8(digits) & kValues) * ToPairs(count));
  }

 private:
  static constexpr std::uint64_t kValues = 0x0F0F'0F0F'0F0F'0F0F;

  /// The factor that adds ten times each digit to the next, and moves the last to the top byte.
  static std::uint64_t ToPairs(unsigned count) { return std::uint64_t{2561} << (64 - 8 * count); }
  static std::uint64_t Join(std::uint64_t pairs) {
    const std::uint64_t fours = (pairs >> 8 & 0x00FF'00FF'00FF'00FF) * 6'553'601 >> 16;
    return (fours & 0x0000'FFFF'0000'FFFF) * 42'949'672'960'001 >> 32;
  }

  std::uint64_t before_point_ = 0;
  std::uint64_t after_point_ = 0;
  std::uint64_t to_pairs_ = 0;
};

/// `value` with `count` more digits after it.
[[gnu::always_inline]] inline std::uint64_t AppendDigits(std::uint64_t value, const char* digits,
                                                         unsigned count) {
  static constexpr std::array<std::uint32_t, 9> kScales = {
      1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  for (; count > 8; count -= 8, digits += 8)
    value = value * kScales[8] + ShortDigits::Read(digits, 8);
  return count == 0 ? value : value * kScales[count] + ShortDigits::Read(digits, count);
}

/// The seconds of `1:02:03` or `02:03`, without a branch.
[[gnu::always_inline]] inline std::int64_t ValueOfShortClock(std::string_view text) {
  const std::uint64_t digits = Load8(text.data()) << (64 - 8 * text.size()) & 0x0F0F'000F'0F00'0F0F;
  const std::uint64_t pairs = digits * 10 + (digits >> 8);
  return static_cast<std::int64_t>((pairs & 0xFF) * 3600 + (pairs >> 24 & 0xFF) * 60 +
                                   (pairs >> 48 & 0xFF));
}

}  // namespace batchtime
