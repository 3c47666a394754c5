#pragma once

#include <algorithm>
#include <array>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace batchtime {

struct BigCoefficient;
// NOLINTBEGIN(readability-identifier-naming): Boost looks these names up.
void intrusive_ptr_add_ref(const BigCoefficient* coefficient);
void intrusive_ptr_release(const BigCoefficient* coefficient);
// NOLINTEND(readability-identifier-naming)

/// An exact number, coefficient x 10^exponent. The coefficient moves to the heap past 128 bits.
/// Arithmetic throws Error when a result passes kMaxResultDigits.
class Decimal {
 public:
  __extension__ using Int128 __attribute__((aligned(8))) = __int128;

  static constexpr int kQuotientDigits = 12;
  static constexpr int kMaxResultDigits = 10'000;

  static const Decimal kZero;

  Decimal() = default;
  explicit Decimal(Int128 coefficient, int exponent = 0)
      : coefficient_(coefficient), exponent_(exponent) {}
  Decimal(const Decimal&) = default;
  Decimal(Decimal&&) = default;
  ~Decimal() = default;
  /// Nearly always neither is big, and then no reference needs counting.
  [[gnu::always_inline]] Decimal& operator=(const Decimal& other) noexcept {
    coefficient_ = other.coefficient_;
    exponent_ = other.exponent_;
    quotient_ = other.quotient_;
    if (big_ != other.big_) [[unlikely]]
      big_ = other.big_;
    return *this;
  }

  /// `digits` holds decimal digits only, any number of them.
  static Decimal FromDigits(std::string_view digits, int exponent);
  /// For statistics that are not exact by nature. `value` is finite.
  static Decimal Approximate(double value);

  [[gnu::always_inline]] Decimal& operator+=(const Decimal& other) {
    __extension__ __int128 sum = 0;
    // A sum soon has the finest exponent of its terms.
    if (!big_ && other.ScalesTo(exponent_) &&
        !__builtin_add_overflow(Int128{coefficient_}, other.ScaledTo(exponent_), &sum)) {
      coefficient_ = sum;
      quotient_ |= other.quotient_;
    } else {
      AddUnaligned(other);
    }
    return *this;
  }
  Decimal& operator*=(const Decimal& factor) {
    if (factor.coefficient_ == 1 && !factor.quotient_) {  // Most units.
      exponent_ += factor.exponent_;
      return *this;
    }
    return *this = *this * factor;
  }
  Decimal operator-() const {
    if (big_) return *this * Decimal(-1);
    Decimal negated = *this;
    negated.coefficient_ = -coefficient_;
    return negated;
  }
  [[gnu::always_inline]] friend Decimal operator+(const Decimal& left, const Decimal& right) {
    if (left.IsAlignedWith(right))
      return left.Beside(right, left.coefficient_ + right.coefficient_);
    Decimal sum = left;
    sum += right;
    return sum;
  }
  [[gnu::always_inline]] friend Decimal operator-(const Decimal& left, const Decimal& right) {
    if (left.IsAlignedWith(right))
      return left.Beside(right, left.coefficient_ - right.coefficient_);
    const int exponent = std::min(left.exponent_, right.exponent_);
    if (!left.ScalesTo(exponent) || !right.ScalesTo(exponent)) return left.MinusWide(right);
    Decimal difference(left.ScaledTo(exponent) - right.ScaledTo(exponent), exponent);
    difference.quotient_ = left.quotient_ || right.quotient_;
    return difference;
  }
  [[gnu::always_inline]] friend Decimal operator*(const Decimal& left, const Decimal& right) {
    const int exponent = left.exponent_ + right.exponent_;
    Decimal product = left.is_narrow() && right.is_narrow() && std::abs(exponent) < kMaxResultDigits
                          ? Decimal(Int128{left.narrow()} * right.narrow(), exponent)
                          : left.TimesWide(right);
    product.quotient_ = left.quotient_ || right.quotient_;
    return product;
  }
  [[gnu::always_inline]] friend std::weak_ordering operator<=>(const Decimal& left,
                                                               const Decimal& right) {
    if (left.exponent_ == right.exponent_ && !left.big_ && !right.big_)
      return Int128{left.coefficient_} <=> Int128{right.coefficient_};
    return left.CompareUnaligned(right);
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

  bool is_quotient() const { return quotient_; }
  bool is_zero() const { return coefficient_ == 0; }
  bool is_negative() const { return coefficient_.is_negative(); }
  int exponent() const { return exponent_; }

  /// The coefficient at `exponent`, if that is a whole number that fits.
  std::optional<std::int64_t> CoefficientAt(int exponent) const;
  std::optional<std::int64_t> ToInteger() const { return CoefficientAt(0); }
  std::int64_t IntegerOr(std::int64_t otherwise) const {
    return exponent_ == 0 && is_narrow() ? narrow() : ToInteger().value_or(otherwise);
  }
  [[gnu::always_inline]] double ToDouble() const {
    if (exponent_ == 0 && is_narrow()) return static_cast<double>(narrow());
    if (!is_narrow() || static_cast<unsigned>(-exponent_) >= kNarrowPowersOfTen.size())
      return WideToDouble();
    return static_cast<double>(narrow()) / static_cast<double>(kNarrowPowersOfTen[-exponent_]);
  }

  /// Without exponent or trailing zeros. Quotients are rounded half to even.
  void AppendTo(std::string& out) const;
  std::string ToString() const;
  /// Every stored digit, trailing zeros included.
  std::string ToFixed() const;
  Decimal WithSignificantDigits(int digits) const;

 private:
  friend struct BigArithmetic;

  /// An Int128 that is copied word by word. Compilers copy that type as a vector, which stalls the
  /// processor where arithmetic has just stored its two halves.
  class Coefficient {
   public:
    Coefficient(Int128 value)  // NOLINT(*-explicit-*)
        : low_(static_cast<std::uint64_t>(value)), high_(static_cast<std::int64_t>(value >> 64)) {}
    // NOLINTBEGIN(*-use-equals-default,*-unhandled-self-assignment)
    Coefficient(const Coefficient& other) noexcept : low_(other.low_), high_(other.high_) {}
    Coefficient& operator=(const Coefficient& other) noexcept {
      low_ = other.low_;
      high_ = other.high_;
      return *this;
    }
    // NOLINTEND(*-use-equals-default,*-unhandled-self-assignment)

    operator Int128() const { return Int128{high_} << 64 | low_; }  // NOLINT(*-explicit-*)
    std::int64_t narrow() const { return static_cast<std::int64_t>(low_); }
    bool is_narrow() const { return high_ == narrow() >> 63; }
    bool is_negative() const { return high_ < 0; }

   private:
    std::uint64_t low_;
    std::int64_t high_;
  };

  /// The coefficient of a big number, with its sign. So one test tells that a number is narrow.
  static constexpr Int128 kBigMark = Int128{1} << 64;

  std::int64_t narrow() const { return coefficient_.narrow(); }
  bool is_narrow() const { return coefficient_.is_narrow(); }

  static constexpr std::array<std::int64_t, 19> kNarrowPowersOfTen = [] {
    std::array<std::int64_t, 19> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  /// Whether one multiplication gives the coefficient at that exponent, as for nearly any number in
  /// a log.
  [[gnu::always_inline]] bool ScalesTo(int exponent) const {
    return is_narrow() && static_cast<unsigned>(exponent_ - exponent) < kNarrowPowersOfTen.size();
  }
  [[gnu::always_inline]] Int128 ScaledTo(int exponent) const {
    return Int128{narrow()} * kNarrowPowersOfTen[exponent_ - exponent];
  }

  /// Whether the two coefficients can be added as they are.
  [[gnu::always_inline]] bool IsAlignedWith(const Decimal& other) const {
    return exponent_ == other.exponent_ && is_narrow() && other.is_narrow();
  }
  /// A result of this and `other`, at this exponent.
  [[gnu::always_inline]] Decimal Beside(const Decimal& other, Int128 coefficient) const {
    Decimal result(coefficient, exponent_);
    result.quotient_ = quotient_ || other.quotient_;
    return result;
  }

  double WideToDouble() const;
  Decimal MinusWide(const Decimal& other) const;
  void AddUnaligned(const Decimal& other);
  Decimal TimesWide(const Decimal& factor) const;
  std::weak_ordering CompareUnaligned(const Decimal& other) const;
  void AppendDigits(std::string& out, bool keep_zeros) const;

  Coefficient coefficient_ = 0;
  boost::intrusive_ptr<const BigCoefficient> big_;
  std::int32_t exponent_ = 0;
  bool quotient_ = false;
};

inline const Decimal Decimal::kZero;

/// A mean, rate or share; missing when the divisor is zero.
std::optional<Decimal> Quotient(const Decimal& dividend, const Decimal& divisor);

}  // namespace batchtime
