#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "extract/byte_vectors.h"
#include "extract/hit.h"
#include "extract/line_resolver.h"

// Logs repeat a few hundred lines in which only digits change, mostly in the same order. So what
// RE2 finds is remembered by the line's shape, and what follows from its labels by the line itself.
namespace batchtime {

struct Span {
  std::uint16_t start = 0;
  std::uint16_t size = 0;

  std::string_view In(const char* line) const { return {line + start, size}; }
};

/// The last decimals of a number that is too long for one word.
inline constexpr std::size_t kTailDigits = 8;

/// Where a number stands in a line, and how to read it.
struct NumberPlan {
  Span span;
  std::uint16_t field = 0;
  enum class Form : std::uint8_t { kShort, kLong, kAbsent, kOther };
  Form form = Form::kOther;  ///< The first two are plain digits, perhaps with a point.
  std::uint8_t whole_digits = 0;
  std::uint8_t decimals = 0;
  std::int32_t exponent = 0;  ///< Of those digits, in base units.
};

/// How to make one hit of a line without looking for anything.
struct HitPlan {
  const Trigger* trigger;
  Span extent;
  bool after_prefix;  ///< One with a rank.
  bool rank_is_number;
  bool plain;
  bool has_extras;  ///< A rank or a digest.
  boost::container::small_vector<NumberPlan, 2> numbers;
};

struct LinePlan {
  Span rank;
  Span inner_rank;
  bool candidate = false;
  boost::container::small_vector<HitPlan, 1> hits;
};

/// All lines that differ only in their digits. Where a pattern tells digits apart, each value of
/// the digits that it looks at has a variant, and the shape itself only says where those are.
struct Shape {
  std::string text;  ///< Padded.
  std::size_t size = 0;
  bool reusable = false;  ///< If not, each line must be resolved.
  std::vector<std::uint16_t> telling_digits;
  LinePlan plan;
  std::vector<std::vector<Span>> fields;    ///< For each hit.
  std::vector<const Binding*> bindings;     ///< Null for a hit whose labels have digits.
  std::vector<std::uint16_t> fixed_digits;  ///< Those in labels, and those that chose the variant.
};

/// All lines of a shape that also have the same labels.
struct KnownLine {
  /// Each byte of such a line, less `low`, is at most `range`.
  struct Bounds {
    std::array<Bytes16, 2> low;
    std::array<Bytes16, 2> range;
  };
  static constexpr std::size_t kBoundsWidth = 2 * sizeof(Bytes16);

  std::size_t size = 0;
  std::span<const Bounds> bounds;
  std::size_t last_seen = 0;  ///< Its latest position in the LineHistory.
  const LinePlan* plan = nullptr;
  const Binding* const* bindings = nullptr;  ///< One for each of the plan's hits.
  /// What last came where this line was expected: mostly its numbers in other widths.
  std::array<KnownLine*, 3> stand_ins = {};

  /// Whether `text` starts with such a line, ended by LF or CR.
  [[gnu::always_inline]] bool Starts(std::string_view text) const {
    if (size >= text.size() || (text[size] != '\n' && text[size] != '\r')) return false;
    Bytes16 inside = ~Bytes16{};
    const char* bytes = text.data();
    for (const Bounds& block : bounds) {
      inside &= Bytes16(Load16(bytes) - block.low[0] <= block.range[0]) &
                Bytes16(Load16(bytes + sizeof(Bytes16)) - block.low[1] <= block.range[1]);
      bytes += kBoundsWidth;
    }
    return IsZero(~inside);
  }
};

/// Guesses each line from what followed the last time that the log was at this point of its loop.
class LineHistory {
 public:
  /// Null unless `text` starts with the guess.
  [[gnu::always_inline]] KnownLine* Guess(std::string_view text) {
    constexpr std::size_t kAhead = 6;
    const auto* soon = reinterpret_cast<const char*>(lines_[(cursor_ + kAhead) % kLength]);
    if (soon != nullptr) {
      for (const int offset : {0, 64, 128, 192}) __builtin_prefetch(soon + offset);
    }
    KnownLine* line = lines_[cursor_ % kLength];
    if (line == nullptr || line->Starts(text)) return line;
    for (KnownLine* other : line->stand_ins) {
      if (other == nullptr || other->Starts(text)) return other;
    }
    return nullptr;
  }

  void RecordGuessed(KnownLine* line) {
    missed_ = false;
    ++cursor_;
    line->last_seen = end_;
    lines_[end_++ % kLength] = line;
  }
  /// `line` may be null.
  void RecordMissed(KnownLine* line);

 private:
  static constexpr std::size_t kLength = 1 << 14;

  std::vector<KnownLine*> lines_ = std::vector<KnownLine*>(kLength);
  std::size_t end_ = 0;
  std::size_t cursor_ = 0;
  bool missed_ = true;
};

/// One per thread and program. Nothing is added once it is full.
class ShapeCache {
 public:
  static constexpr std::size_t kLongestLine = 4096;

  explicit ShapeCache(Binder& binder) : binder_(binder) {}

  /// `text` is the shape of `line`.
  [[gnu::always_inline]] const Shape* FindShape(const ShapeText& text, const char* line) const {
    const auto found = by_hash_.find(text.hash);
    if (found == by_hash_.end()) return nullptr;
    const Shape& shape = *found->second;
    if (shape.size != text.size || !text.Equals(shape.text.data())) return &unplanned_;
    if (shape.telling_digits.empty()) return &shape;
    const auto variant = variants_.find(VariantOf(shape, line));
    return variant == variants_.end() ? nullptr : variant->second;
  }
  /// After FindShape gave null.
  void AddShape(const ShapeText& text, std::string_view line, const Resolution& resolution);
  /// For the line that `text` starts with, which has this reusable shape. May be null.
  KnownLine* FindOrAddLine(const Shape& shape, std::string_view text);

  bool full() const { return bytes_ > kMostBytes; }
  void Clear();

 private:
  static constexpr std::size_t kMostBytes = std::size_t{8} << 20;

  using Variant = std::pair<const Shape*, std::uint64_t>;
  static Variant VariantOf(const Shape& shape, const char* line) {
    std::uint64_t digits = 1;
    for (const std::uint16_t at : shape.telling_digits) digits = digits * 10 + (line[at] - '0');
    return {&shape, digits};
  }

  Shape& NewShape(const ShapeText& text);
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
  HashMap<std::uint64_t, Shape*> by_hash_;
  Shape unplanned_;  // For a shape whose hash another has taken.
  HashMap<Variant, const Shape*> variants_;
  HashMap<std::uint64_t, KnownLine*> by_digest_;
  std::size_t bytes_ = 0;
};

}  // namespace batchtime
