#include "number/decimal.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "number/big_arithmetic.h"

namespace batchtime {
namespace {

__extension__ using Wide = __int128;

constexpr int kWideDigits = 38;
constexpr int kDivisionDigits = 24;

constexpr std::array<Wide, kWideDigits + 1> kPowersOfTen = [] {
  std::array<Wide, kWideDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

Wide Magnitude(Wide value) { return value < 0 ? -value : value; }

bool Fits64(Wide value) { return value == static_cast<std::int64_t>(value); }

int CountDigits(Wide value) {
  const Wide magnitude = Magnitude(value);
  const auto high = static_cast<std::uint64_t>(magnitude >> 64);
  const auto bits =
      static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                 : std::bit_width(static_cast<std::uint64_t>(magnitude)));
  const int at_least = bits * 1233 >> 12;  // By log10(2).
  return at_least + (magnitude >= kPowersOfTen[at_least] ? 1 : 0);
}

/// Multiplies by 10^places; false if the result may not fit.
[[gnu::always_inline]] inline bool ScaleUp(Wide& value, int places) {
  if (places <= 18 && Fits64(value)) [[likely]] {
    value =
        Wide{static_cast<std::int64_t>(value)} * static_cast<std::int64_t>(kPowersOfTen[places]);
    return true;
  }
  if (places > kWideDigits || CountDigits(value) + places >= kWideDigits) return false;
  value *= kPowersOfTen[places];
  return true;
}

}  // namespace

Decimal Decimal::FromDigits(std::string_view digits, int exponent) {
  if (digits.size() >= kWideDigits) return BigArithmetic::FromDigits(digits, exponent);
  Wide value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return Decimal(value, exponent);
}

Decimal Decimal::Approximate(double value) {
  if (std::abs(value) < 1e-290) return {};
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value)))) - 15;
  return Decimal(std::llround(value * std::pow(10.0L, -exponent)), exponent).AsQuotient();
}

void Decimal::AddUnaligned(const Decimal& other) { *this = PlusUnaligned(other); }

[[gnu::always_inline]] inline bool Decimal::Align(const Decimal& other, std::int64_t& own,
                                                  std::int64_t& others) const {
  own = low_;
  others = other.low_;
  const int places = (form_ - other.form_) >> kFlagBits;
  if (((form_ | other.form_) & kFlags) != 0 ||
      std::abs(places) >= std::ssize(kNarrowPowers<std::int64_t>))
    return false;
  return places > 0
             ? !__builtin_mul_overflow(own, kNarrowPowers<std::int64_t>[places], &own)
             : !__builtin_mul_overflow(others, kNarrowPowers<std::int64_t>[-places], &others);
}

Decimal Decimal::PlusUnaligned(const Decimal& other) const {
  std::int64_t left = 0;
  std::int64_t right = 0;
  if (Align(other, left, right) && !__builtin_add_overflow(left, right, &left))
    return Narrow(left, std::min(form_, other.form_));
  return PlusWide(other);
}

[[gnu::noinline]] Decimal Decimal::PlusWide(const Decimal& other) const {
  const int finer = std::min(exponent(), other.exponent());
  // Either may be too wide to be scaled, as long as it need not be.
  Wide left = coefficient();
  Wide right = other.coefficient();
  const bool fits = !is_big() && !other.is_big() &&
                    (exponent() == finer || ScaleUp(left, exponent() - finer)) &&
                    (other.exponent() == finer || ScaleUp(right, other.exponent() - finer)) &&
                    !__builtin_add_overflow(left, right, &left);
  return (fits ? Decimal(left, finer) : BigArithmetic::Add(*this, other)).MarkedLike(*this, other);
}

Decimal Decimal::MinusUnaligned(const Decimal& other) const {
  std::int64_t left = 0;
  std::int64_t right = 0;
  if (Align(other, left, right) && !__builtin_sub_overflow(left, right, &left))
    return Narrow(left, std::min(form_, other.form_));
  return PlusWide(-other);
}

Decimal Decimal::TimesWide(const Decimal& factor) const {
  const int sum = exponent() + factor.exponent();
  const bool fits = !is_big() && !factor.is_big() && std::abs(sum) < kMaxResultDigits &&
                    ((is_narrow() && factor.is_narrow()) ||
                     CountDigits(coefficient()) + CountDigits(factor.coefficient()) < kWideDigits);
  return (fits ? Decimal(coefficient() * factor.coefficient(), sum)
               : BigArithmetic::Multiply(*this, factor))
      .MarkedLike(*this, factor);
}

std::weak_ordering Decimal::CompareUnaligned(const Decimal& other) const {
  std::int64_t left = 0;
  std::int64_t right = 0;
  return Align(other, left, right) ? left <=> right : CompareWide(other);
}

[[gnu::noinline]] std::weak_ordering Decimal::CompareWide(const Decimal& other) const {
  const int finer = std::min(exponent(), other.exponent());
  Wide a = coefficient();
  Wide b = other.coefficient();
  if (!is_big() && !other.is_big() && ScaleUp(a, exponent() - finer) &&
      ScaleUp(b, other.exponent() - finer)) {
    return a <=> b;
  }
  return Wide{(*this - other).coefficient()} <=> 0;
}

Decimal Decimal::DividedBy(const Decimal& divisor) const {
  const auto digits = [](const Decimal& number) {
    return number.is_big() ? static_cast<int>(BigArithmetic::Digits(number).size())
                           : CountDigits(number.coefficient());
  };
  Decimal result = *this;
  bool exact = true;
  if (divisor.coefficient() == 1) {
    result.form_ -= divisor.exponent() * kExponentOne;
  } else {
    const int places = std::max(0, kDivisionDigits + digits(divisor) - digits(*this));
    const int last = exponent() - divisor.exponent() - places;
    if (Wide scaled = coefficient(); !is_big() && !divisor.is_big() && ScaleUp(scaled, places)) {
      result = Decimal(scaled / divisor.coefficient(), last);
      exact = result.coefficient() * divisor.coefficient() == scaled;
    } else {
      const auto division = BigArithmetic::Divide(*this, divisor, last);
      result = division.whole;
      exact = division.exact;
    }
    // A last digit stands for the remainder, so that later rounding never sees a false tie.
    if (!exact) result += Decimal(result.is_negative() ? -1 : 1, last - 1);
  }
  return exact ? std::move(result).MarkedLike(*this, divisor) : result.AsQuotient();
}

Decimal Decimal::AsQuotient() const {
  Decimal marked = *this;
  marked.form_ |= kQuotient;
  return marked;
}

Decimal Decimal::WithDecimals(int decimals) const {
  const int dropped = -decimals - exponent();
  if (!is_big() && dropped > 0 && dropped < kWideDigits) {
    const Wide unit = kPowersOfTen[dropped];
    Wide whole = coefficient() / unit;
    const Wide twice_rest = 2 * Magnitude(coefficient() - whole * unit);
    if (twice_rest > unit || (twice_rest == unit && (whole & 1) != 0)) {
      whole += is_negative() ? -1 : 1;
    }
    return Decimal(whole, -decimals);
  }
  if (Wide padded = coefficient(); !is_big() && dropped <= 0 && ScaleUp(padded, -dropped)) {
    return Decimal(padded, -decimals);
  }
  auto [whole, exact, against_half] = BigArithmetic::Divide(*this, Decimal(1), -decimals);
  const bool odd = (BigArithmetic::Digits(whole).back() - '0') % 2 != 0;
  if (against_half > 0 || (against_half == 0 && odd)) {
    whole += Decimal(is_negative() ? -1 : 1, -decimals);
  }
  return whole;
}

Decimal Decimal::WithSignificantDigits(int digits) const {
  const int present =
      is_big() ? static_cast<int>(BigArithmetic::Digits(*this).size()) : CountDigits(coefficient());
  return WithDecimals(-exponent() - std::max(0, present - digits));
}

Decimal Decimal::Floor() const {
  const Decimal nearest = WithDecimals(0);
  return nearest > *this ? nearest - Decimal(1) : nearest;
}

std::optional<std::int64_t> Decimal::CoefficientAt(int wanted) const {
  Wide value = coefficient();
  if (is_big()) return std::nullopt;
  if (wanted > exponent()) {
    const int dropped = wanted - exponent();
    if (dropped > kWideDigits || value % kPowersOfTen[dropped] != 0) return std::nullopt;
    value /= kPowersOfTen[dropped];
  } else if (!ScaleUp(value, exponent() - wanted)) {
    return std::nullopt;
  }
  if (!Fits64(value)) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

double Decimal::WideToDouble() const {
  const Decimal near = is_big() ? WithSignificantDigits(18) : *this;
  const auto digits = static_cast<long double>(near.coefficient());
  const long double value =
      std::abs(near.exponent()) > kWideDigits ? digits * std::pow(10.0L, near.exponent())
      : near.exponent() < 0 ? digits / static_cast<long double>(kPowersOfTen[-near.exponent()])
                            : digits * static_cast<long double>(kPowersOfTen[near.exponent()]);
  constexpr long double kLargest = 1e150;  // Squares and sums of these stay finite.
  return static_cast<double>(std::clamp(value, -kLargest, kLargest));
}

void Decimal::AppendDigits(std::string& out, bool keep_zeros) const {
  const fmt::format_int few(static_cast<std::int64_t>(Magnitude(coefficient())));
  std::string many;
  if (is_big()) {
    many = BigArithmetic::Digits(*this);
  } else if (!Fits64(Magnitude(coefficient()))) {
    many = fmt::format(FMT_COMPILE("{}"), Magnitude(coefficient()));
  }
  std::string_view digits = many.empty() ? std::string_view(few.data(), few.size()) : many;

  int last = is_zero() ? std::min(keep_zeros ? exponent() : 0, 0) : exponent();
  while (!keep_zeros && last < 0 && digits.back() == '0') {
    digits.remove_suffix(1);
    ++last;
  }
  if (is_negative()) out += '-';
  const int whole_digits = static_cast<int>(digits.size()) + last;
  if (last >= 0) {
    out.append(digits).append(last, '0');
    return;
  }
  const std::size_t point = std::max(whole_digits, 0);
  point > 0 ? out.append(digits.substr(0, point)) : out += '0';
  out += '.';
  for (int zero = whole_digits; zero < 0; ++zero) out += '0';
  out.append(digits.substr(point));
}

void Decimal::AppendTo(std::string& out) const {
  if (is_quotient()) {
    WithSignificantDigits(kQuotientDigits).AppendDigits(out, false);
  } else {
    AppendDigits(out, false);
  }
}

std::string Decimal::ToString() const {
  std::string text;
  AppendTo(text);
  return text;
}

std::string Decimal::ToFixed() const {
  std::string text;
  AppendDigits(text, true);
  return text;
}

std::optional<Decimal> Quotient(const Decimal& dividend, const Decimal& divisor) {
  if (divisor.is_zero()) return std::nullopt;
  return dividend.DividedBy(divisor).AsQuotient();
}

}  // namespace batchtime
