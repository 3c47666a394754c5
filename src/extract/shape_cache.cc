#include "extract/shape_cache.h"

namespace batchtime {
namespace {

Shape::Span SpanOf(std::string_view text, std::string_view line) {
  if (text.empty()) return {};
  return {static_cast<std::uint32_t>(text.data() - line.data()),
          static_cast<std::uint32_t>(text.size())};
}

Shape::Found Remember(const Resolution::Found& found, const FieldTexts& texts,
                      std::string_view line) {
  const Trigger& trigger = *found.trigger;
  Shape::Found kept{&trigger, SpanOf(found.extent, line), found.after_prefix, {}, {}, {}};
  for (std::size_t i = 0; i < trigger.field_count(); ++i) {
    kept.fields.push_back(SpanOf(texts[found.first_text + i], line));
  }
  if (!trigger.action) return kept;
  for (const std::size_t field : trigger.action->texts) {
    const Shape::Span span = kept.fields[field];
    for (std::uint32_t at = span.start; at < span.start + span.size; ++at) {
      if (IsDigit(line[at])) kept.label_digits.push_back(at);
    }
  }
  return kept;
}

}  // namespace

Shape& ShapeCache::Add(std::string_view text, std::string_view line, const Resolution& resolution) {
  Shape& shape = shapes_.emplace_back();
  shape.text = text;
  shape.candidate = resolution.candidate;
  shape.digit_blind = resolution.digit_blind;
  if (shape.digit_blind) {
    shape.rank = SpanOf(resolution.rank, line);
    shape.inner_rank = SpanOf(resolution.inner_rank, line);
    for (const Resolution::Found& found : resolution.found) {
      shape.found.push_back(Remember(found, resolution.texts, line));
    }
  }
  by_text_.emplace(shape.text, &shape);
  bytes_ += sizeof(Shape) + text.size() + shape.found.size() * 3 * sizeof(Shape::Found);
  return shape;
}

void ShapeCache::Clear() {
  by_text_.clear();
  shapes_.clear();
  bytes_ = 0;
}

}  // namespace batchtime
