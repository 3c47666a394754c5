#include "extract/match/cache/line_plan.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace batchtime {
namespace {

/// For `02:03`, `1:02:03` or `1:02:03.456`, how many decimals there are.
std::optional<std::size_t> DecimalsOfClock(std::string_view text) {
  static const Regex kClock(R"(\d{1,5}(?::\d\d){1,2}(?:\.\d{1,9})?)");
  if (text.find(':') == std::string_view::npos || !kClock.MatchesWhole(text)) return std::nullopt;
  return text.size() - std::min(text.find('.'), text.size() - 1) - 1;
}

NumberPlan PlanNumber(const CompiledRule& compiled, std::size_t index, std::string_view text,
                      std::string_view line) {
  NumberPlan plan{Span::Of(text, line), static_cast<std::uint16_t>(index)};
  const Field& field = compiled.fields[index];
  if (text.empty() && field.Read(text, compiled.mark).fault == NumeralFault::kAbsent)
    plan.form = NumberPlan::Form::kAbsent;
  if (field.type == FieldType::kTimestamp && !text.empty())
    return {plan.span, plan.field, NumberPlan::Form::kTimestamp};
  const std::size_t whole = std::min(text.find_first_not_of(kDigits), text.size());
  if (const auto decimals =
          field.type == FieldType::kDuration ? DecimalsOfClock(text) : std::nullopt) {
    return {plan.span,
            plan.field,
            whole <= 2 && *decimals == 0 ? NumberPlan::Form::kShortClock : NumberPlan::Form::kClock,
            static_cast<std::uint8_t>(whole),
            static_cast<std::uint8_t>(*decimals),
            -static_cast<std::int32_t>(*decimals)};
  }
  const bool has_point = text.substr(whole).starts_with('.');
  const std::size_t end =
      has_point ? std::min(text.find_first_not_of(kDigits, whole + 1), text.size()) : whole;
  const std::size_t decimals = has_point ? end - whole - 1 : 0;
  const bool point_may_group = compiled.mark == DecimalMark::kComma ||
                               field.type == FieldType::kCount || field.type == FieldType::kInteger;
  if (whole == 0 || !NumberPlan::Fits(whole, decimals) || (has_point && point_may_group) ||
      text.find_first_of(kDigits, end) != std::string_view::npos || compiled.reads_unit) {
    return plan;
  }
  // Reading ones shows whether the unit only moves the point.
  std::string ones(text);
  std::ranges::replace_if(ones, IsDigit, '1');
  const Numeral read = field.Read(ones, compiled.mark);
  if (!read.ok() || read.value.is_quotient() ||
      read.value !=
          Decimal::FromDigits(std::string(whole + decimals, '1'), read.value.exponent())) {
    return plan;
  }
  const auto count = static_cast<unsigned>(whole + decimals);
  plan.form = count <= kDigitsInWord ? NumberPlan::Form::kShort : NumberPlan::Form::kLong;
  plan.whole_digits = static_cast<std::uint8_t>(whole);
  plan.decimals = static_cast<std::uint8_t>(decimals);
  plan.exponent = read.value.exponent();
  if (plan.form == NumberPlan::Form::kShort) plan.digits = {plan.whole_digits, count};
  return plan;
}

/// Rules for the same kind of line often read the same digits in the same way.
void ShareNumbers(const HitPlan& before, HitPlan& hit) {
  const auto is_same = [](const NumberPlan& a, const NumberPlan& b) {
    return a.span.start == b.span.start && a.span.size == b.span.size &&
           a.form == NumberPlan::Form::kShort && b.form == a.form && a.exponent == b.exponent;
  };
  const auto same = std::search(before.numbers.begin(), before.numbers.end(), hit.numbers.begin(),
                                hit.numbers.end(), is_same);
  if (hit.numbers.empty() || same == before.numbers.end()) return;
  hit.numbers_back = static_cast<std::uint16_t>(before.numbers.end() - same);
  hit.numbers.clear();
}

}  // namespace

Span Span::Of(std::string_view text, std::string_view line) {
  if (text.empty()) return {};
  return {static_cast<std::uint16_t>(text.data() - line.data()),
          static_cast<std::uint16_t>(text.size())};
}

LinePlan PlanLine(const Resolution& resolution, std::string_view line) {
  const auto is_plain = [&](const Resolution::Found& found) {
    return found.test->parser == resolution.found[0].test->parser &&
           !found.test->compiled->holds_rows;
  };
  LinePlan plan{Span::Of(resolution.rank, line),
                Span::Of(resolution.inner_rank, line),
                resolution.candidate,
                std::ranges::all_of(resolution.found, is_plain),
                {}};
  for (const Resolution::Found& found : resolution.found) {
    const CompiledRule& compiled = *found.test->compiled;
    const bool ranked = found.after_prefix && !resolution.rank.empty();
    HitPlan& hit = plan.hits.emplace_back(HitPlan{
        found.test,
        Span::Of(found.extent, line),
        ranked,
        ranked && resolution.inner_rank.empty() && std::ranges::all_of(resolution.rank, IsDigit),
        0,
        {}});
    for (const std::size_t field : compiled.numbers)
      hit.numbers.push_back(PlanNumber(compiled, field, resolution.TextsOf(found)[field], line));
    if (plan.hits.size() > 1) ShareNumbers(plan.hits[plan.hits.size() - 2], hit);
  }
  return plan;
}

}  // namespace batchtime
