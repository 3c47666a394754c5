#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string_view>

#include "extract/fields/byte_vectors.h"
#include "extract/match/regex_matcher.h"

// What RE2 found in one line, as offsets that serve for all lines like it.
namespace batchtime {

struct Span {
  std::uint16_t start = 0;
  std::uint16_t size = 0;

  static Span Of(std::string_view text, std::string_view line);
  std::string_view In(const char* line) const { return {line + start, size}; }
};

/// Where a number stands in a line, and how to read it.
struct NumberPlan {
  Span span;
  std::uint16_t field = 0;
  enum class Form : std::uint8_t {
    kShort,
    kLong,
    kShortClock,
    kClock,
    kTimestamp,
    kAbsent,
    kOther
  };
  /// The first two are plain digits, perhaps with a point: one word of them, or more. A short clock
  /// is at most `00:00:00`.
  Form form = Form::kOther;
  std::uint8_t whole_digits = 0;
  std::uint8_t decimals = 0;
  std::int32_t exponent = 0;  ///< Of those digits, in base units.
  ShortDigits digits = {};    ///< For the short form.

  /// Whether plain digits fit 64 bits, but for a last word of decimals.
  static bool Fits(std::size_t whole, std::size_t after_point) {
    constexpr std::size_t kMostDigits = 19;
    return whole + after_point <= kMostDigits + (after_point >= kDigitsInWord ? kDigitsInWord : 0);
  }
  /// For the same number in a line where it may have more decimals.
  [[gnu::always_inline]] NumberPlan StretchedTo(Span to) const {
    const int more = to.size - span.size;
    const bool fits = form != Form::kLong || Fits(whole_digits, decimals + more);
    return {to,
            field,
            fits ? form : Form::kOther,
            whole_digits,
            static_cast<std::uint8_t>(decimals + more),
            exponent - more,
            digits};
  }
};

/// How to make one hit of a line without looking for anything.
struct HitPlan {
  const LineTest* test;
  Span extent;
  bool after_prefix;  ///< One with a rank.
  bool rank_is_number;
  /// Where it has no `numbers` of its own, since the hit before has them: how far back they begin.
  std::uint16_t numbers_back;
  boost::container::small_vector<NumberPlan, 6> numbers;
};

struct LinePlan {
  Span rank;
  Span inner_rank;
  bool candidate = false;
  bool is_plain = false;  ///< As for a Hit.
  boost::container::small_vector<HitPlan, 1> hits;
};

/// Each test that was found has a rule.
LinePlan PlanLine(const Resolution& resolution, std::string_view line);

}  // namespace batchtime
