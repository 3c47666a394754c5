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

}  // namespace

void HitWriter::AddExtras(Hit& hit, const HitPlan& planned, std::string_view rank,
                          std::string_view inner_rank, std::string_view extent) {
  constexpr std::size_t kLongestQuickRank = 8;
  if (planned.rank_is_number && rank.size() <= kLongestQuickRank) {
    hit.rank = Symbol::Integer(static_cast<std::int64_t>(
        AppendDigits(0, rank.data(), static_cast<unsigned>(rank.size()))));
  } else if (planned.after_prefix) {
    hit.rank = RankOf(rank, inner_rank);
  }
  if (planned.test->compiled->digests) hit.digest = HashBytes(extent);
}

void HitWriter::ReadLong(const NumberPlan& number, const char* line) {
  const char* const digits = line + number.span.start;
  const unsigned whole = number.whole_digits;
  // The last word of decimals is read apart, since all digits together may not fit 64 bits.
  const unsigned tail = number.decimals >= kDigitsInWord ? kDigitsInWord : 0;
  const unsigned head = whole + number.decimals - tail;
  const unsigned first = whole <= kDigitsInWord ? std::min(head, kDigitsInWord) : whole;
  const std::uint64_t start = whole <= kDigitsInWord ? ValueWithoutPoint(digits, whole, first)
                                                     : AppendDigits(0, digits, whole);
  const std::uint64_t value = AppendDigits(start, digits + first + 1, head - first);
  out_.numbers.emplace_back(Decimal::Int128{value} * (tail > 0 ? 100'000'000 : 1) +
                                AppendDigits(0, digits + head + 1, tail),
                            number.exponent);
}

void HitWriter::ReadUnusual(Hit& hit, const NumberPlan& number, const char* line) {
  const std::string_view text = number.span.In(line);
  if (number.form == NumberPlan::Form::kAbsent) {
    out_.numbers.emplace_back().fault = NumeralFault::kAbsent;
  } else if (number.form == NumberPlan::Form::kClock) {
    std::uint64_t seconds = AppendDigits(0, text.data(), number.whole_digits);
    const char* rest = text.data() + number.whole_digits;
    for (; rest != text.end() && *rest == ':'; rest += sizeof ":00" - 1)
      seconds = seconds * 60 + AppendDigits(0, rest + 1, 2);
    out_.numbers.emplace_back(AppendDigits(seconds, rest + 1, number.decimals), number.exponent);
  } else if (number.form == NumberPlan::Form::kTimestamp) {
    NoteFault(hit, out_.numbers.emplace_back(timestamps_.Read(text)));
  } else {
    ReadInFull(hit, number.field, text);
  }
}

void HitWriter::ReadInFull(Hit& hit, std::size_t field, std::string_view text) {
  NoteFault(hit,
            out_.numbers.emplace_back(ReadField(*hit.test->compiled, *hit.binding, field, text)));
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
    Hit& hit = Begin(test, nullptr, line, false);
    if (found.after_prefix) hit.rank = RankOf(resolution.rank, resolution.inner_rank);
    if (!test.compiled || test.compiled->digests) hit.digest = HashBytes(found.extent);
    if (test.kind == LineTest::Kind::kMarker) out_.numbers.push_back(ReadCount(texts[0]));
    if (test.kind == LineTest::Kind::kHeader)
      goes_on &= !stops_at_headers_ && out_.program->HasRowsOf(*test.rule);
    if (!test.compiled) continue;

    hit.binding = Bind(*test.compiled, [&](std::size_t field) { return texts[field]; });

    for (const std::size_t field : test.compiled->numbers) ReadInFull(hit, field, texts[field]);
    hit.touches_end = breaks_off && std::ranges::any_of(texts, [&](std::string_view field) {
                        return MayGoOn(field, line);
                      });
  }
  return goes_on;
}

}  // namespace batchtime
