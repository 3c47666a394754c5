#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "extract/binder.h"
#include "extract/line_resolver.h"

namespace batchtime {

/// A Resolution as offsets, which then holds for every line that differs only in its digits.
struct Shape {
  struct Span {
    std::uint32_t start = 0;
    std::uint32_t size = 0;

    std::string_view In(const char* line) const { return {line + start, size}; }
  };
  struct Found {
    const Trigger* trigger;
    Span extent;
    bool after_prefix;
    boost::container::small_vector<Span, 4> fields;
    /// Where the labels have digits. Those alone tell the bindings of this shape apart.
    boost::container::small_vector<std::uint32_t, 8> label_digits;
    HashMap<std::uint64_t, const Binding*> bindings;
  };

  std::string text;  ///< With its final '\n'.
  std::vector<Found> found;
  Span rank;
  Span inner_rank;
  bool candidate = false;
  bool digit_blind = true;  ///< If not, `found` is empty and each line must be resolved.
  Shape* next = nullptr;    ///< The shape that came after it last time, and likely will again.
};

/// Logs repeat a few hundred shapes. Bounded in size; one per thread and program.
class ShapeCache {
 public:
  static constexpr std::size_t kLongestLine = 4096;

  Shape* Find(std::string_view text) {
    const auto found = by_text_.find(text);
    return found == by_text_.end() ? nullptr : found->second;
  }
  Shape& Add(std::string_view text, std::string_view line, const Resolution& resolution);

  bool full() const { return bytes_ > kMostBytes; }
  void Clear();

 private:
  static constexpr std::size_t kMostBytes = std::size_t{6} << 20;

  std::deque<Shape> shapes_;
  boost::unordered_flat_map<std::string_view, Shape*, TextHash> by_text_;
  std::size_t bytes_ = 0;
};

}  // namespace batchtime
