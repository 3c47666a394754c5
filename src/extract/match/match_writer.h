#pragma once

#include <string_view>

#include "extract/match/cache/shape_cache.h"
#include "extract/match/match.h"

namespace batchtime {

/// Appends the hits of a chunk's lines to its Matches.
class HitWriter {
 public:
  HitWriter(std::string_view text, Binder& binder, BindingQueue& unbound, Matches& out)
      : text_(text), binder_(binder), unbound_(unbound), out_(out) {
    unbound.Clear();
  }

  /// False if matching must stop at this line.
  bool Write(const Resolution& resolution, std::string_view line);

  void Write(const Shape& shape, std::string_view line) {
    Write(shape.plan, line, [&](std::size_t hit) {
      if (shape.bindings[hit] != nullptr) return shape.bindings[hit];
      return BindSoon(*shape.plan.hits[hit].trigger->action,
                      [&](std::size_t field) { return shape.fields[hit][field].In(line.data()); });
    });
  }

  [[gnu::always_inline]] void Write(const KnownLine& known, const char* line) {
    Write(*known.plan, {line, known.size}, [&](std::size_t hit) { return known.bindings[hit]; });
  }

  /// Gives the hits the bindings that they still lack.
  void Finish();

 private:
  /// Null until Finish, unless the numbers cannot be read without it.
  template <typename TextOf>
  const Binding* BindSoon(const Action& action, const TextOf& text_of) {
    if (action.reads_unit) return &binder_.Bind(action, text_of);
    unbound_.Add(action, text_of);
    return nullptr;
  }

  /// `binding_of(i)` gives the binding of the plan's ith hit.
  template <typename BindingOf>
  [[gnu::always_inline]] void Write(const LinePlan& plan, std::string_view line,
                                    const BindingOf& binding_of) {
    std::size_t index = 0;
    for (const HitPlan& planned : plan.hits) {
      Hit& hit = Begin(*planned.trigger, binding_of(index++), planned.plain, line);
      if (planned.has_extras) AddExtras(hit, plan, planned, line.data());
      for (const NumberPlan& number : planned.numbers) {
        if (number.form != NumberPlan::Form::kShort) [[unlikely]] {
          ReadUnusual(hit, number, line.data());
          continue;
        }
        out_.numbers.emplace_back(
            ValueWithoutPoint(&line[number.span.start], number.whole_digits, number.decimals),
            number.exponent);
      }
    }
  }

  [[gnu::always_inline]] Hit& Begin(const Trigger& trigger, const Binding* binding, bool plain,
                                    std::string_view line) {
    return out_.hits.emplace_back(
        &trigger, binding, plain, static_cast<std::uint32_t>(line.data() - text_.data()),
        static_cast<std::uint32_t>(line.size()), static_cast<std::uint32_t>(out_.lines),
        static_cast<std::uint32_t>(out_.numbers.size()));
  }
  static void AddExtras(Hit& hit, const LinePlan& plan, const HitPlan& planned, const char* line);
  void ReadUnusual(Hit& hit, const NumberPlan& number, const char* line);
  void ReadInFull(Hit& hit, std::size_t field, std::string_view text);

  std::string_view text_;
  Binder& binder_;
  BindingQueue& unbound_;
  Matches& out_;
};

}  // namespace batchtime
