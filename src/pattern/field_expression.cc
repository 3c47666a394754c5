#include "pattern/field_expression.h"

#include <fmt/format.h>

#include "number/timestamp.h"

namespace batchtime {
namespace {

constexpr std::string_view kNotFiniteExpression = R"([-+]?(?i:nan|inf(?:inity)?))";

std::string FiniteExpression(bool with_commas, std::string_view exponent) {
  const std::string_view marks = with_commas ? "[.,'\u00A0\u202F]" : R"(\.)";
  // A point after the decimals ends a sentence.
  return fmt::format(R"([-+]?(?:\d+(?:(?:{}\d+)+|\.)?|\.\d+)(?:{}\d+)?)", marks, exponent);
}

/// Parts smaller than a second are left to WholeValue, which can look ahead: `5s 12ms` may be one
/// duration, two columns, or a time and a rate.
std::string DurationExpression(bool with_commas) {
  using fmt::literals::operator""_a;
  const std::string_view link = with_commas ? ",? ?(?:and )?" : " ?(?:and )?";
  const auto part = [&](std::string_view unit) {
    return fmt::format(R"(\d+(?:\.\d+)? ?{}{})", unit, link);
  };
  constexpr std::string_view kHour = "h(?:(?:ou)?rs?)?";
  constexpr std::string_view kMinute = "m(?:in(?:ute)?s?)?";
  constexpr std::string_view kSecond = "s(?:ec(?:ond)?s?)?";
  return fmt::format(
      R"((?:\d+(?:-|d | days?,? ))?\d+:(?:\d\d?:\d\d?|\d\d)(?:[.,]\d+)?|(?:)"
      R"((?:{days})?(?:{hours})?(?:{minutes})?{last}{second}|(?:{days})?{hours}{last}{minute}|)"
      R"({days}{last}{hour}|\d+(?:h|m|min)\d\d|\d+(?:\.\d+)?m|)"
      R"((?:{finite}|{not_finite})[ \t]*(?:(?:nano|micro|milli)seconds?|)"
      R"([numµμ]s(?:ecs?)?|{second}|min(?:ute)?s?|{hour}|days?))\b)",
      "days"_a = part("d(?:ays?)?"), "hours"_a = part(kHour), "minutes"_a = part(kMinute),
      "last"_a = with_commas ? R"(\d+(?:[.,]\d+)? ?)" : R"(\d+(?:\.\d+)? ?)", "hour"_a = kHour,
      "minute"_a = kMinute, "second"_a = kSecond, "not_finite"_a = kNotFiniteExpression,
      "finite"_a = FiniteExpression(with_commas, "(?:[eE][-+]?|[dD][-+])"));
}

}  // namespace

std::string FieldExpression(FieldType type, bool with_commas) {
  switch (type) {
    case FieldType::kText: return R"(\S+)";
    case FieldType::kPairs: return R"([^=]+=.*\S)";
    case FieldType::kInteger: return with_commas ? R"(-?\d+(?:,\d{3}\b)*)" : R"(-?\d+)";
    case FieldType::kTimestamp: return std::string(TimestampExpression());
    case FieldType::kDuration: return DurationExpression(with_commas);
    default:
      return fmt::format("{}|{}", FiniteExpression(with_commas, "[eEdD][-+]?"),
                         kNotFiniteExpression);
  }
}

}  // namespace batchtime
