#include "extract/match/cache/shape_cache.h"

#include <algorithm>

#include "base/text.h"
#include "extract/match/cache/id_masks.h"

namespace batchtime {
namespace {

/// Whether the resolution holds for all that the shape stands for, its telling digits aside.
bool HoldsFor(const ShapeText& text, const Resolution& resolution) {
  if (!resolution.variation) return false;
  std::ptrdiff_t blanked = std::count(text.bytes, text.bytes + text.size, kBlankedId);
  for (const std::string_view id : resolution.variation->ids) blanked -= std::ssize(id);
  return blanked == 0;
}

}  // namespace

Shape& ShapeCache::NewShape(const ShapeText& text) {
  bytes_ += sizeof(Shape) + text.size;
  return shapes_.emplace_back(Shape{{text.bytes, text.padded_size()}, text.size});
}

void ShapeCache::AddShape(const ShapeText& text, std::string_view line,
                          const Resolution& resolution, bool stretches) {
  Shape*& known = by_hash_[text.hash];
  if (known == nullptr) known = &NewShape(text);
  Shape& shape = *known;
  if (!HoldsFor(text, resolution)) return shape.telling_digits.clear();
  // More digits make longer keys, so the variants from before are not found any more.
  for (const char* digit : resolution.variation->telling_digits)
    AddUnique(shape.telling_digits, static_cast<std::uint16_t>(digit - line.data()));
  shape.stretches = stretches;
  if (shape.telling_digits.empty()) return Plan(shape, line, resolution);
  if (shape.telling_digits.size() > kMostTellingDigits) return shape.telling_digits.clear();
  Shape& variant = NewShape(text);
  variant.is_variant = true;
  variant.fixed_digits = shape.telling_digits;
  variants_.emplace(VariantOf(shape, line.data()), &variant);
  Plan(variant, line, resolution);
}

HitLabels ShapeCache::PlanLabels(const Shape& shape, std::string_view line,
                                 const CompiledRule& compiled,
                                 std::span<const std::string_view> texts) {
  HitLabels labels;
  for (const std::string_view field : texts) labels.fields.push_back(Span::Of(field, line));
  Digest form = compiled.seed;
  bool has_id = false;
  for (const std::size_t field : compiled.texts) {
    const Span span = labels.fields[field];
    form = form.Then(span.In(shape.text.data()));
    for (std::uint16_t at = span.start; at < span.start + span.size; ++at) {
      has_id |= shape.text[at] == kBlankedId;
      if (IsDigit(line[at]) || shape.text[at] == kBlankedId) labels.digits.push_back(at);
    }
  }
  if (labels.digits.empty()) {
    labels.recent.digits = 0;
    labels.recent.binding =
        &binder_.BindForLong(compiled, [&](std::size_t field) { return texts[field]; });
  } else if (const auto [first, last] = std::ranges::minmax(labels.digits);
             last < first + kDigitsInWord) {
    labels.recent.start = first;
    for (const std::uint16_t at : labels.digits)
      labels.recent.mask |= std::uint64_t{0xFF} << 8 * (at - first);
  }
  if (!has_id && labels.digits.size() <= BindingCache::kMostDigits) labels.form = form.low;
  return labels;
}

void ShapeCache::Plan(Shape& shape, std::string_view line, const Resolution& resolution) {
  bytes_ += (resolution.found.size() + resolution.texts.size()) * 64;
  // Lines that steer the reading are rare, and take the slow path.
  shape.reusable = std::ranges::all_of(resolution.found, [](const Resolution::Found& found) {
    return found.test->compiled.has_value();
  });
  if (!shape.reusable) return;

  shape.plan = PlanLine(resolution, line);
  for (const Resolution::Found& found : resolution.found) {
    const HitLabels& labels = shape.labels.emplace_back(
        PlanLabels(shape, line, *found.test->compiled, resolution.TextsOf(found)));
    shape.fixed_digits.insert(shape.fixed_digits.end(), labels.digits.begin(), labels.digits.end());
  }
}

const Binding* ShapeCache::BindForLong(const Shape& shape, std::size_t hit, const char* line) {
  const std::size_t known = binder_.lasting();
  const Binding& binding = binder_.BindForLong(
      *shape.plan.hits[hit].test->compiled,
      [&](std::size_t field) { return shape.labels[hit].fields[field].In(line); });
  bytes_ += (binder_.lasting() - known) * (2 * sizeof(Binding) + shape.size);
  return &binding;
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
  const std::span bindings = Allocate<const Binding*>(shape.labels.size());
  for (std::size_t hit = 0; hit < bindings.size(); ++hit)
    bindings[hit] = BindForLong(shape, hit, text.data());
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
  recent_ = {};
  variants_.clear();
  by_digest_.clear();
  bindings_.Clear();
  shapes_.clear();
  lines_.release();
  binder_.Clear();
  bytes_ = 0;
}

}  // namespace batchtime
