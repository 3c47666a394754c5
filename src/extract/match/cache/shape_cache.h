#pragma once

#include <cstdint>
#include <deque>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "extract/match/binder.h"
#include "extract/match/cache/binding_cache.h"
#include "extract/match/cache/line_predictor.h"
#include "extract/match/cache/short_line.h"

// Logs repeat a few hundred lines in which only digits change, mostly in the same order. So what
// RE2 finds is remembered by the line's shape, and what follows from its labels by the line itself.
namespace batchtime {

/// How to get the binding of one hit of a shape.
struct HitLabels {
  /// The labels of the last line, which the next mostly has too, as it has its epoch.
  struct Recent {
    std::uint16_t start = 0;
    std::uint64_t mask = 0;    ///< Of their digits in the word at `start`; zero if they do not fit.
    std::uint64_t digits = 1;  ///< No line has these until there is a binding.
    const Binding* binding = nullptr;

    std::uint64_t DigitsIn(const char* line) const { return Load8(line + start) & mask; }
  };

  mutable Recent recent;
  /// A hash of the rule and of the labels' shapes, which other shapes of line share. Zero if the
  /// BindingCache cannot hold them, since they have an ID or too many digits.
  std::uint64_t form = 0;
  boost::container::small_vector<std::uint16_t, 8> digits = {};
  std::vector<Span> fields = {};
};

/// All lines that differ only in their digits. Where a pattern tells digits apart, each value of
/// the digits that it looks at has a variant, and the shape itself only says where those are.
struct Shape {
  std::string text;  ///< Padded.
  std::size_t size = 0;
  bool reusable = false;  ///< If not, each line must be resolved.
  bool is_variant = false;
  bool stretches = false;  ///< Whether it also stands for lines with longer fractions.
  std::vector<std::uint16_t> telling_digits;
  LinePlan plan;
  boost::container::small_vector<HitLabels, 1> labels;  ///< For each hit.
  std::vector<std::uint16_t> fixed_digits;  ///< Those in labels, and those that chose the variant.
};

/// One per thread and program. Nothing is added once it is full.
class ShapeCache {
 public:
  static constexpr std::size_t kLongestLine = ShortLine::kLongestLine;

  explicit ShapeCache(Binder& binder) : binder_(binder) {}

  /// `text` is the shape of `line`.
  [[gnu::always_inline]] const Shape* FindShape(const ShapeText& text, const char* line) const {
    auto& [hash, recent] = recent_[text.hash % kRecentShapes];
    if (hash != text.hash || recent == nullptr) [[unlikely]] {
      const auto found = by_hash_.find(text.hash);
      if (found == by_hash_.end()) return nullptr;
      std::tie(hash, recent) = *found;
    }
    const Shape& shape = *recent;
    if (shape.size != text.size || !text.Equals(shape.text.data())) return &unplanned_;
    if (shape.telling_digits.empty()) return &shape;
    const auto variant = variants_.find(VariantOf(shape, line));
    return variant == variants_.end() ? nullptr : variant->second;
  }
  bool Knows(const ShapeText& text) const { return by_hash_.contains(text.hash); }
  /// After FindShape gave null. The IDs in the allowed variation are blanked in `text`.
  void AddShape(const ShapeText& text, std::string_view line, const Resolution& resolution,
                bool stretches = false);
  /// For the line that `text` starts with, which has this reusable shape. May be null.
  KnownLine* FindOrAddLine(const Shape& shape, std::string_view text);

  /// Null if the hit's labels have digits that have not recurred yet.
  [[gnu::always_inline]] const Binding* FindBinding(const Shape& shape, std::size_t hit,
                                                    const char* line) {
    const HitLabels& labels = shape.labels[hit];
    HitLabels::Recent& recent = labels.recent;
    if (recent.DigitsIn(line) == recent.digits) return recent.binding;
    if (labels.form == 0) return nullptr;
    std::uint64_t digits = 0;
    for (const std::uint16_t at : labels.digits) digits = digits << 4U | (line[at] & 0x0F);
    BindingCache::Slot* slot = bindings_.Recurring(labels.form, digits);
    if (slot == nullptr) return nullptr;
    if (slot->binding == nullptr && !full()) slot->binding = BindForLong(shape, hit, line);
    if (slot->binding != nullptr && recent.mask != 0) {
      recent.digits = recent.DigitsIn(line);
      recent.binding = slot->binding;
    }
    return slot->binding;
  }

  bool full() const { return bytes_ > kMostBytes || binder_.full(); }
  /// Clears the binder too.
  void Clear();

 private:
  static constexpr std::size_t kMostBytes = std::size_t{8} << 20;

  static constexpr std::size_t kRecentShapes = 2048;

  using Variant = std::pair<const Shape*, std::uint64_t>;
  static Variant VariantOf(const Shape& shape, const char* line) {
    std::uint64_t digits = 1;
    for (const std::uint16_t at : shape.telling_digits) digits = digits * 10 + (line[at] - '0');
    return {&shape, digits};
  }

  Shape& NewShape(const ShapeText& text);
  const Binding* BindForLong(const Shape& shape, std::size_t hit, const char* line);
  HitLabels PlanLabels(const Shape& shape, std::string_view line, const CompiledRule& compiled,
                       std::span<const std::string_view> texts);
  void Plan(Shape& shape, std::string_view line, const Resolution& resolution);

  template <typename Item>
  std::span<Item> Allocate(std::size_t count) {
    bytes_ += count * sizeof(Item);  // NOLINT(bugprone-sizeof-expression): some items are pointers.
    Item* items =
        std::pmr::polymorphic_allocator<Item>(&lines_).allocate(std::max<std::size_t>(count, 1));
    std::uninitialized_value_construct_n(items, count);
    return {items, count};
  }

  Binder& binder_;
  std::deque<Shape> shapes_;
  // Lines lie in the order in which they first came, which is the order in which they come again.
  std::pmr::monotonic_buffer_resource lines_;
  MapByHash<Shape*> by_hash_;
  // In front of that, since a lookup here needs no probing.
  mutable std::array<std::pair<std::uint64_t, const Shape*>, kRecentShapes> recent_ = {};
  Shape unplanned_;  // For a shape whose hash another has taken.
  HashMap<Variant, const Shape*> variants_;
  HashMap<std::uint64_t, KnownLine*> by_digest_;
  BindingCache bindings_;
  std::size_t bytes_ = 0;
};

}  // namespace batchtime
