#include "extract/shape_cache.h"

#include <algorithm>

#include "number/text.h"

namespace batchtime {
namespace {

Span SpanOf(std::string_view text, std::string_view line) {
  if (text.empty()) return {};
  return {static_cast<std::uint16_t>(text.data() - line.data()),
          static_cast<std::uint16_t>(text.size())};
}

NumberPlan PlanNumber(const Action& action, std::size_t index, std::string_view text,
                      std::string_view line) {
  constexpr std::size_t kMostDigits = 19;  // In one word.
  NumberPlan plan{SpanOf(text, line), static_cast<std::uint16_t>(index)};
  const Field& field = action.fields[index];
  if (text.empty() && field.Read(text, action.mark).fault == NumeralFault::kAbsent)
    plan.form = NumberPlan::Form::kAbsent;
  const std::size_t whole = std::min(text.find_first_not_of(kDigits), text.size());
  const bool has_point = text.substr(whole).starts_with('.');
  const std::size_t end =
      has_point ? std::min(text.find_first_not_of(kDigits, whole + 1), text.size()) : whole;
  const std::size_t decimals = has_point ? end - whole - 1 : 0;
  const bool point_may_group = action.mark == DecimalMark::kComma ||
                               field.type == FieldType::kCount || field.type == FieldType::kInteger;
  if (whole == 0 || whole + decimals > kMostDigits + (decimals >= kTailDigits ? kTailDigits : 0) ||
      (has_point && point_may_group) ||
      text.find_first_of(kDigits, end) != std::string_view::npos || action.reads_unit) {
    return plan;
  }
  // Reading ones shows whether the unit only moves the point.
  std::string ones(text);
  std::ranges::replace_if(ones, IsDigit, '1');
  const Numeral read = field.Read(ones, action.mark);
  if (!read.ok() || read.value.is_quotient() ||
      read.value !=
          Decimal::FromDigits(std::string(whole + decimals, '1'), read.value.exponent())) {
    return plan;
  }
  return {plan.span,
          plan.field,
          whole + decimals <= kMostDigits ? NumberPlan::Form::kShort : NumberPlan::Form::kLong,
          static_cast<std::uint8_t>(whole),
          static_cast<std::uint8_t>(decimals),
          read.value.exponent()};
}

void AddStandIn(KnownLine& line, KnownLine* other) {
  if (Contains(line.stand_ins, other)) return;
  std::shift_right(line.stand_ins.begin(), line.stand_ins.end(), 1);
  line.stand_ins.front() = other;
}

}  // namespace

void LineHistory::RecordMissed(KnownLine* line) {
  // One miss is a number of another width. A second means that the place in the loop is lost.
  const bool lost = std::exchange(missed_, true);
  KnownLine* expected = lines_[cursor_ % kLength];
  if (line != nullptr && lost) {
    cursor_ = line->last_seen;
  } else if (line != nullptr && expected != nullptr) {
    AddStandIn(*expected, line);
    AddStandIn(*line, expected);
  }
  ++cursor_;
  if (line != nullptr) line->last_seen = end_;
  lines_[end_++ % kLength] = line;
}

Shape& ShapeCache::NewShape(const ShapeText& text) {
  bytes_ += sizeof(Shape) + text.size;
  return shapes_.emplace_back(Shape{{text.bytes, text.padded_size()}, text.size});
}

void ShapeCache::AddShape(const ShapeText& text, std::string_view line,
                          const Resolution& resolution) {
  Shape*& known = by_hash_[text.hash];
  if (known == nullptr) known = &NewShape(text);
  Shape& shape = *known;
  // More digits make longer keys, so the variants from before are not found any more.
  for (const char* digit : resolution.telling)
    AddUnique(shape.telling_digits, static_cast<std::uint16_t>(digit - line.data()));
  if (shape.telling_digits.empty()) return Plan(shape, line, resolution);
  if (!resolution.general || shape.telling_digits.size() > kMostTellingDigits)
    return shape.telling_digits.clear();
  Shape& variant = NewShape(text);
  variant.fixed_digits = shape.telling_digits;
  variants_.emplace(VariantOf(shape, line.data()), &variant);
  Plan(variant, line, resolution);
}

void ShapeCache::Plan(Shape& shape, std::string_view line, const Resolution& resolution) {
  bytes_ += (resolution.found.size() + resolution.texts.size()) * 64;
  // Lines that steer the reading are rare, and take the slow path.
  shape.reusable = resolution.general &&
                   std::ranges::all_of(resolution.found, [](const Resolution::Found& found) {
                     return found.trigger->action.has_value();
                   });
  if (!shape.reusable) return;

  shape.plan = {
      SpanOf(resolution.rank, line), SpanOf(resolution.inner_rank, line), resolution.candidate, {}};
  for (const Resolution::Found& found : resolution.found) {
    const Action& action = *found.trigger->action;
    const std::span texts =
        std::span(resolution.texts).subspan(found.first_text, action.fields.size());
    const bool ranked = found.after_prefix && !resolution.rank.empty();
    HitPlan hit{
        found.trigger,
        SpanOf(found.extent, line),
        ranked,
        ranked && resolution.inner_rank.empty() && std::ranges::all_of(resolution.rank, IsDigit),
        action.plain && resolution.found.size() == 1,
        ranked || action.digests,
        {}};
    for (const std::size_t field : action.numbers)
      hit.numbers.push_back(PlanNumber(action, field, texts[field], line));

    std::vector<Span>& fields = shape.fields.emplace_back();
    for (const std::string_view field : texts) fields.push_back(SpanOf(field, line));
    const std::size_t known_digits = shape.fixed_digits.size();
    for (const std::size_t field : action.texts) {
      for (std::uint16_t at = fields[field].start; at < fields[field].start + fields[field].size;
           ++at) {
        if (IsDigit(line[at])) shape.fixed_digits.push_back(at);
      }
    }
    const auto text_of = [&](std::size_t field) { return texts[field]; };
    shape.bindings.push_back(
        shape.fixed_digits.size() == known_digits ? &binder_.Bind(action, text_of) : nullptr);
    shape.plan.hits.push_back(std::move(hit));
  }
}

KnownLine* ShapeCache::FindOrAddLine(const Shape& shape, std::string_view text) {
  auto digest = reinterpret_cast<std::uintptr_t>(&shape) * 0x9E37'79B9'7F4A'7C15;
  for (const std::uint16_t at : shape.fixed_digits)
    digest = digest * 11 + static_cast<unsigned char>(text[at]);
  if (const auto known = by_digest_.find(digest); known != by_digest_.end()) {
    return known->second->Starts(text) ? known->second : nullptr;
  }
  if (full()) return nullptr;

  constexpr std::size_t kWidth = KnownLine::kBoundsWidth;
  KnownLine& line = Allocate<KnownLine>(1).front();
  const std::span bindings = Allocate<const Binding*>(shape.bindings.size());
  for (std::size_t hit = 0; hit < bindings.size(); ++hit) {
    bindings[hit] = &binder_.Bind(*shape.plan.hits[hit].trigger->action, [&](std::size_t field) {
      return shape.fields[hit][field].In(text.data());
    });
  }
  const std::span bounds = Allocate<KnownLine::Bounds>((shape.size + kWidth - 1) / kWidth);
  const auto bound = [&](std::size_t at, char low, int range) {
    bounds[at / kWidth].low[at / 16 % 2][at % 16] = static_cast<unsigned char>(low);
    bounds[at / kWidth].range[at / 16 % 2][at % 16] = static_cast<unsigned char>(range);
  };
  for (std::size_t at = 0; at < shape.size; ++at)
    bound(at, shape.text[at], shape.text[at] == '0' ? 9 : 0);
  for (std::size_t at = shape.size; at % kWidth != 0; ++at) bound(at, 0, 255);
  for (const std::uint16_t at : shape.fixed_digits) bound(at, text[at], 0);
  line = {shape.size, bounds, 0, &shape.plan, bindings.data()};
  by_digest_[digest] = &line;
  return line.Starts(text) ? &line : nullptr;
}

void ShapeCache::Clear() {
  by_hash_.clear();
  variants_.clear();
  by_digest_.clear();
  shapes_.clear();
  lines_.release();
  bytes_ = 0;
}

}  // namespace batchtime
