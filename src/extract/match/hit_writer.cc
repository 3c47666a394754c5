#include "extract/match/hit_writer.h"

#include <algorithm>

namespace batchtime {
namespace {

/// Whether nothing follows the field, or only what could continue a number.
bool MayGoOn(std::string_view field, std::string_view line) {
  if (field.empty()) return false;
  const std::string_view after(field.end(), line.end());
  return after.find_first_not_of("0123456789.,:eE+-") == std::string_view::npos;
}

void NoteFault(Hit& hit, const Numeral& numeral) {
  hit.faulty |= numeral.fault > NumeralFault::kAbsent;
  hit.is_plain &= !hit.faulty;
}

/// The digits of `12.345678901` as one number.
Decimal::Int128 ValueOfLong(const char* digits, unsigned whole, unsigned decimals) {
  // The last word of decimals is read apart, since all digits together may not fit 64 bits.
  const unsigned tail = decimals >= kDigitsInWord ? kDigitsInWord : 0;
  const unsigned head = whole + decimals - tail;
  const unsigned first = whole <= kDigitsInWord ? std::min(head, kDigitsInWord) : whole;
  const std::uint64_t start = whole <= kDigitsInWord ? ShortDigits(whole, first).Read(digits)
                                                     : AppendDigits(0, digits, whole);
  const std::uint64_t value = AppendDigits(start, digits + first + 1, head - first);
  if (tail == 0) return value;
  return Decimal::Int128{value} * 100'000'000 + ShortDigits::Read(digits + head + 1, tail);
}

/// The seconds of `1:02:03.456`, with their decimals, as one number.
std::int64_t ValueOfClock(std::string_view text, unsigned leading_digits, unsigned decimals) {
  std::uint64_t seconds = ShortDigits::Read(text.data(), leading_digits);
  const char* rest = text.data() + leading_digits;
  for (; rest != text.end() && *rest == ':'; rest += sizeof ":00" - 1)
    seconds = seconds * 60 + static_cast<unsigned>((rest[1] - '0') * 10 + rest[2] - '0');
  return static_cast<std::int64_t>(AppendDigits(seconds, rest + 1, decimals));
}

}  // namespace

Symbol HitWriter::ReadRank(const HitPlan& planned, std::string_view rank,
                           std::string_view inner_rank) {
  if (!planned.rank_is_number || rank.size() > kDigitsInWord) return RankOf(rank, inner_rank);
  return Symbol::Integer(
      static_cast<std::int64_t>(AppendDigits(0, rank.data(), static_cast<unsigned>(rank.size()))));
}

void HitWriter::ReadLonger(Hit& hit, const NumberPlan& number, const char* line, Numeral& out) {
  const std::string_view text = number.span.In(line);
  if (number.form == NumberPlan::Form::kLong) {
    out.Set(
        Decimal(ValueOfLong(text.data(), number.whole_digits, number.decimals), number.exponent));
  } else if (number.form == NumberPlan::Form::kClock) {
    out.Set(Decimal(ValueOfClock(text, number.whole_digits, number.decimals), number.exponent));
  } else {
    ReadUnusual(hit, number, text, out);
  }
}

[[gnu::noinline]] void HitWriter::ReadUnusual(Hit& hit, const NumberPlan& number,
                                              std::string_view text, Numeral& out) {
  if (number.form == NumberPlan::Form::kTimestamp) {
    out = timestamps_.Learn(text);
  } else {
    out = ReadField(*hit.test->compiled, *hit.binding, number.field, text);
  }
  NoteFault(hit, out);
}

void HitWriter::Write(const Shape& shape, std::string_view line, ShapeCache& cache,
                      const ShortLine& copy) {
  WriteShaped(shape, line, cache, copy, copy.text().data());
}

bool HitWriter::Write(const Resolution& resolution, std::string_view line) {
  const bool breaks_off = *line.end() == '\0';
  bool goes_on = true;
  for (const Resolution::Found& found : resolution.found) {
    const LineTest& test = *found.test;
    if (test.kind == LineTest::Kind::kSignature) {
      out_.signature = &test;
      return false;
    }
    const std::span texts = resolution.TextsOf(found);
    Hit& hit =
        Begin(test, nullptr, line, found.extent.empty() ? line.substr(0, 0) : found.extent, false);
    if (found.after_prefix) hit.rank = RankOf(resolution.rank, resolution.inner_rank);
    if (test.kind == LineTest::Kind::kMarker) *out_.numbers.Extend(1) = ReadCount(texts[0]);
    if (test.kind == LineTest::Kind::kHeader)
      goes_on &= !stops_at_headers_ && out_.program->HasRowsOf(*test.rule);
    if (!test.compiled) continue;

    hit.binding = Bind(*test.compiled, [&](std::size_t field) { return texts[field]; });

    for (const std::size_t field : test.compiled->numbers) {
      NoteFault(hit, *out_.numbers.Extend(1) =
                         ReadField(*test.compiled, *hit.binding, field, texts[field]));
    }
    hit.touches_end = breaks_off && std::ranges::any_of(texts, [&](std::string_view field) {
                        return MayGoOn(field, line);
                      });
  }
  return goes_on;
}

}  // namespace batchtime
