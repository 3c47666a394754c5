#pragma once

#include <string_view>

#include "extract/hit.h"
#include "extract/shape_cache.h"

namespace batchtime {

/// Appends the hits of a chunk's lines to its Matches.
class HitWriter {
 public:
  HitWriter(std::string_view text, Binder& binder, Matches& out)
      : text_(text), binder_(binder), out_(out) {}

  /// False if matching must stop at this line.
  bool Write(const Resolution& resolution, std::string_view line);

  /// `binding_of(i)` gives the binding of the plan's ith hit.
  template <typename BindingOf>
  [[gnu::always_inline]] void Write(const LinePlan& plan, std::string_view line,
                                    const BindingOf& binding_of) {
    std::size_t index = 0;
    for (const HitPlan& planned : plan.hits) {
      Hit& hit = Begin(*planned.trigger, binding_of(index++), planned.plain, line);
      if (planned.has_extras) AddExtras(hit, plan, planned, line.data());
      for (const NumberPlan& number : planned.numbers) {
        if (number.whole_digits == 0) [[unlikely]] {
          ReadInFull(hit, number.field, number.span.In(line.data()));
          continue;
        }
        out_.numbers.emplace_back(
            ValueWithoutPoint(&line[number.span.start], number.whole_digits, number.decimals),
            number.exponent);
      }
    }
  }

 private:
  [[gnu::always_inline]] Hit& Begin(const Trigger& trigger, const Binding* binding, bool plain,
                                    std::string_view line) {
    return out_.hits.emplace_back(
        &trigger, binding, plain, static_cast<std::uint32_t>(line.data() - text_.data()),
        static_cast<std::uint32_t>(line.size()), static_cast<std::uint32_t>(out_.lines),
        static_cast<std::uint32_t>(out_.numbers.size()));
  }
  static void AddExtras(Hit& hit, const LinePlan& plan, const HitPlan& planned, const char* line);
  void ReadInFull(Hit& hit, std::size_t field, std::string_view text);

  std::string_view text_;
  Binder& binder_;
  Matches& out_;
};

}  // namespace batchtime
