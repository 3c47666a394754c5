#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace batchtime {

/// An exact number, coefficient x 10^exponent. The coefficient moves to the heap past 128 bits.
/// Arithmetic throws Error when a result passes kMaxResultDigits.
class Decimal {
 public:
  __extension__ using Int128 __attribute__((aligned(8))) = __int128;

  static constexpr int kQuotientDigits = 12;
  static constexpr int kMaxResultDigits = 10'000;

  static const Decimal kZero;

  Decimal() = default;
  [[gnu::always_inline]] explicit Decimal(Int128 coefficient, int exponent = 0)
      : low_(static_cast<std::int64_t>(coefficient)),
        high_(static_cast<std::int64_t>(coefficient >> 64)),
        form_(exponent * kExponentOne | (coefficient == low_ ? 0 : kWide)) {}
  // Word by word: a copy in vectors stalls the processor where arithmetic has just stored them.
  [[gnu::always_inline]] Decimal(const Decimal& other) noexcept
      : low_(other.low_), high_(other.high_), form_(other.form_) {
    if (is_big()) [[unlikely]]
      Retain(low_);
  }
  [[gnu::always_inline]] Decimal(Decimal&& other) noexcept
      : low_(other.low_), high_(other.high_), form_(other.form_) {
    if (is_big()) [[unlikely]]
      other.low_ = other.high_ = other.form_ = 0;
  }
  [[gnu::always_inline]] ~Decimal() {
    if (is_big()) [[unlikely]]
      Release(low_);
  }
  // NOLINTNEXTLINE(*-unhandled-self-assignment): it retains before it releases.
  [[gnu::always_inline]] Decimal& operator=(const Decimal& other) noexcept {
    if (((form_ | other.form_) & kBig) != 0) [[unlikely]] {
      if (other.is_big()) Retain(other.low_);
      if (is_big()) Release(low_);
    }
    low_ = other.low_;
    high_ = other.high_;
    form_ = other.form_;
    return *this;
  }

  /// `digits` holds decimal digits only, any number of them.
  static Decimal FromDigits(std::string_view digits, int exponent);
  /// For statistics that are not exact by nature. `value` is finite.
  static Decimal Approximate(double value);

  [[gnu::always_inline]] Decimal& operator+=(const Decimal& other) {
    std::int64_t narrow = 0;
    __extension__ __int128 sum = 0;
    if (IsAlignedWith(other) && !__builtin_add_overflow(low_, other.low_, &narrow)) [[likely]] {
      low_ = narrow;
      high_ = narrow >> 63;
    } else if (!is_big() && other.ScalesTo(exponent()) &&
               !__builtin_add_overflow(coefficient(), other.ScaledTo(exponent()), &sum)) {
      // A sum soon has the finest exponent of its terms.
      *this = Decimal(sum, exponent()).MarkedLike(*this, other);
    } else {
      AddUnaligned(other);
    }
    return *this;
  }
  Decimal& operator*=(const Decimal& factor) { return *this = *this * factor; }
  Decimal operator-() const {
    return is_big() ? *this * Decimal(-1)
                    : Decimal(-coefficient(), exponent()).MarkedLike(*this, *this);
  }
  [[gnu::always_inline]] friend Decimal operator+(const Decimal& left, const Decimal& right) {
    std::int64_t sum = 0;
    if (left.IsAlignedWith(right) && !__builtin_add_overflow(left.low_, right.low_, &sum))
      return Narrow(sum, left.form_);
    return left.PlusUnaligned(right);
  }
  [[gnu::always_inline]] friend Decimal operator-(const Decimal& left, const Decimal& right) {
    std::int64_t difference = 0;
    if (left.IsAlignedWith(right) && !__builtin_sub_overflow(left.low_, right.low_, &difference))
      return Narrow(difference, left.form_);
    return left.MinusUnaligned(right);
  }
  [[gnu::always_inline]] friend Decimal operator*(const Decimal& left, const Decimal& right) {
    std::int64_t product = 0;
    const std::int32_t form = left.form_ + right.form_;  // Without flags, the exponents add up.
    if (((left.form_ | right.form_) & kFlags) == 0 &&
        std::abs(form) < kMaxResultDigits * kExponentOne &&
        !__builtin_mul_overflow(left.low_, right.low_, &product))
      return Narrow(product, form);
    return left.TimesWide(right);
  }
  [[gnu::always_inline]] friend std::weak_ordering operator<=>(const Decimal& left,
                                                               const Decimal& right) {
    if (left.IsAlignedWith(right)) return left.low_ <=> right.low_;
    return right.is_zero() ? left.coefficient() <=> 0 : left.CompareUnaligned(right);
  }
  [[gnu::always_inline]] friend bool operator==(const Decimal& left, const Decimal& right) {
    return std::is_eq(left <=> right);
  }

  /// Exact if the result ends within 24 digits, otherwise a quotient. `divisor` is not zero.
  Decimal DividedBy(const Decimal& divisor) const;
  /// The same value, marked to print with kQuotientDigits significant digits.
  Decimal AsQuotient() const;
  /// Rounds half to even, or pads, to exactly that many decimals.
  Decimal WithDecimals(int decimals) const;
  Decimal Floor() const;

  bool is_quotient() const { return (form_ & kQuotient) != 0; }
  bool is_zero() const { return (low_ | high_) == 0; }
  bool is_negative() const { return high_ < 0; }
  int exponent() const { return form_ >> kFlagBits; }

  /// The coefficient at the `wanted` exponent, if that is a whole number that fits.
  std::optional<std::int64_t> CoefficientAt(int wanted) const;
  std::optional<std::int64_t> ToInteger() const { return CoefficientAt(0); }
  [[gnu::always_inline]] std::int64_t CoefficientOr(int wanted, std::int64_t otherwise) const {
    return form_ == wanted * kExponentOne ? low_ : CoefficientAt(wanted).value_or(otherwise);
  }
  [[gnu::always_inline]] std::int64_t IntegerOr(std::int64_t otherwise) const {
    return CoefficientOr(0, otherwise);
  }
  /// The coefficient as it is, if it fits, has that `exponent` and is of no quotient.
  [[gnu::always_inline]] std::int64_t DigitsOr(int exponent, std::int64_t otherwise) const {
    return form_ == exponent * kExponentOne ? low_ : otherwise;
  }
  [[gnu::always_inline]] double ToDouble() const {
    if (form_ == 0) return static_cast<double>(low_);
    const auto decimals = static_cast<unsigned>(-exponent());
    if (!is_narrow() || decimals >= kNarrowPowers<double>.size()) return WideToDouble();
    return static_cast<double>(low_) / kNarrowPowers<double>[decimals];
  }

  /// Without exponent or trailing zeros. Quotients are rounded half to even.
  void AppendTo(std::string& out) const;
  std::string ToString() const;
  /// Every stored digit, trailing zeros included.
  std::string ToFixed() const;
  Decimal WithSignificantDigits(int digits) const;

 private:
  friend struct BigArithmetic;

  // The exponent shares a word with these flags, so that one comparison tells whether two numbers
  // can be added as they are. Nearly all can.
  static constexpr std::int32_t kQuotient = 1;
  static constexpr std::int32_t kWide = 2;  // The coefficient does not fit `low_`.
  // It does not fit both words either: `low_` points to it, `high_` is its sign.
  static constexpr std::int32_t kBig = 4;
  static constexpr int kFlagBits = 3;
  static constexpr std::int32_t kExponentOne = 1 << kFlagBits;
  static constexpr std::int32_t kFlags = kExponentOne - 1;

  template <typename Number>
  static constexpr std::array<Number, 19> kNarrowPowers = [] {
    std::array<Number, 19> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();

  [[gnu::always_inline]] static Decimal Narrow(std::int64_t coefficient, std::int32_t form) {
    Decimal result(coefficient);
    result.form_ = form;
    return result;
  }
  /// They count the references to a big coefficient.
  static void Retain(std::int64_t address);
  static void Release(std::int64_t address);

  bool is_narrow() const { return (form_ & kWide) == 0; }
  bool is_big() const { return (form_ & kBig) != 0; }
  /// Of a big number, only its sign is right.
  Int128 coefficient() const { return Int128{high_} << 64 | static_cast<std::uint64_t>(low_); }

  [[gnu::always_inline]] bool IsAlignedWith(const Decimal& other) const {
    return form_ == other.form_ && is_narrow();
  }
  /// Whether one multiplication gives the coefficient at that exponent, as for nearly any number in
  /// a log.
  [[gnu::always_inline]] bool ScalesTo(int wanted) const {
    return is_narrow() &&
           static_cast<unsigned>(exponent() - wanted) < kNarrowPowers<std::int64_t>.size();
  }
  [[gnu::always_inline]] Int128 ScaledTo(int wanted) const {
    return Int128{low_} * kNarrowPowers<std::int64_t>[exponent() - wanted];
  }
  /// A result is a quotient if one of its operands is.
  [[gnu::always_inline]] Decimal MarkedLike(const Decimal& left, const Decimal& right) && {
    form_ = (form_ & ~kQuotient) | ((left.form_ | right.form_) & kQuotient);
    return std::move(*this);
  }

  double WideToDouble() const;
  /// Both coefficients at the finer exponent. False unless they then fit a word, or with any flags.
  bool Align(const Decimal& other, std::int64_t& own, std::int64_t& others) const;
  void AddUnaligned(const Decimal& other);
  Decimal PlusWide(const Decimal& other) const;
  Decimal PlusUnaligned(const Decimal& other) const;
  Decimal MinusUnaligned(const Decimal& other) const;
  Decimal TimesWide(const Decimal& factor) const;
  std::weak_ordering CompareUnaligned(const Decimal& other) const;
  std::weak_ordering CompareWide(const Decimal& other) const;
  void AppendDigits(std::string& out, bool keep_zeros) const;

  std::int64_t low_ = 0;
  std::int64_t high_ = 0;
  std::int32_t form_ = 0;
};

inline const Decimal Decimal::kZero;

/// A mean, rate or share; missing when the divisor is zero.
std::optional<Decimal> Quotient(const Decimal& dividend, const Decimal& divisor);

}  // namespace batchtime
