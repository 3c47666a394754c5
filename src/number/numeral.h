#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.h"
#include "number/decimal.h"

// Numbers and durations as logs spell them, read without losing a digit.
namespace batchtime {

inline constexpr int kMaxNumeralDigits = 400;
inline constexpr int kMaxNumeralExponent = 400;

/// Which of `.` and `,` starts the decimals. The other one then groups digits.
enum class DecimalMark : std::uint8_t { kEither, kPoint, kComma };

enum class NumeralFault : std::uint8_t {
  kNone,
  kAbsent,  ///< Empty, or a word such as N/A.
  kNotFinite,
  kMalformed,
  kAmbiguous,  ///< `1,234` while the decimal mark is not known.
  kTooLarge,
};

/// A number as read from text. `value` counts only without a fault.
struct Numeral {
  [[no_unique_address]] Decimal value;  // The fault fits into its padding.
  NumeralFault fault = NumeralFault::kNone;

  Numeral() = default;
  Numeral(Decimal read, NumeralFault why_not = NumeralFault::kNone)  // NOLINT(*-explicit-*)
      : value(std::move(read)), fault(why_not) {}

  [[gnu::always_inline]] void Set(const Decimal& read) {
    value = read;
    fault = NumeralFault::kNone;
  }
  bool ok() const { return fault == NumeralFault::kNone; }
  const Decimal* get() const { return ok() ? &value : nullptr; }
};

/// Numerals that lie evenly apart, as one field of many records does.
struct NumeralColumn {
  const Numeral* first;
  std::size_t stride;

  const Numeral& operator[](std::size_t index) const { return first[index * stride]; }
  NumeralColumn From(std::size_t index) const { return {first + index * stride, stride}; }
};

/// Whether an exponent follows these digits. Fortran's `D` needs a sign or a point before it, or
/// `3d4` would be a number.
bool StartsExponent(std::string_view digits, std::string_view rest);

/// Signs, exponents, digit groups and decimal commas.
Numeral ReadNumber(std::string_view text, DecimalMark mark);

/// A whole number, in which `.` and `,` before three digits can only group them.
Numeral ReadCount(std::string_view text);

/// Seconds from `12.5 ms`, from parts that go from large to small, as in `1h2m3.5s` and
/// `2 minutes and 30 seconds`, or from a clock: `1:02:03.5`, `1 day, 8:45:16`, `1-02:03:04`.
Numeral ReadDuration(std::string_view text, DecimalMark mark);

/// For options and parser files: a number with a decimal point, or nothing.
std::optional<Decimal> ParseDecimal(std::string_view text);
std::optional<std::int64_t> ParseInteger(std::string_view text);

}  // namespace batchtime
