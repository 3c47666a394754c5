#pragma once

#include <string_view>

#include "extract/match/cache/recent_hour.h"
#include "extract/match/cache/shape_cache.h"
#include "extract/match/hit.h"

namespace batchtime {

/// Appends the hits of a chunk's lines to its Matches.
class HitWriter {
 public:
  HitWriter(std::string_view text, Binder& binder, bool stops_at_headers, Matches& out)
      : text_(text), binder_(binder), stops_at_headers_(stops_at_headers), out_(out) {}

  /// False if matching must stop at this line.
  bool Write(const Resolution& resolution, std::string_view line);

  [[gnu::always_inline]] void Write(const Shape& shape, std::string_view line, ShapeCache& cache) {
    WriteShaped(shape, line, cache, SamePlaces(), line.data());
  }
  /// The same where the shape is that of the line's short copy.
  void Write(const Shape& shape, std::string_view line, ShapeCache& cache, const ShortLine& copy);

  [[gnu::always_inline]] void Write(const KnownLine& known, const char* line) {
    Write(*known.plan, {line, known.size}, SamePlaces(),
          [&](std::size_t hit) { return known.bindings[hit]; });
  }

 private:
  /// For a plan that was made of a line with everything in the same places.
  struct SamePlaces {
    template <typename Place>
    const Place& Restored(const Place& place) const {
      return place;
    }
  };

  template <typename TextOf>
  [[gnu::noinline]] const Binding* Bind(const CompiledRule& compiled, const TextOf& text_of) {
    return &binder_.Bind(compiled, text_of, out_.bindings);
  }

  /// `shaped` is the text that has the shape: the line, or its short copy.
  template <typename Places>
  [[gnu::always_inline]] void WriteShaped(const Shape& shape, std::string_view line,
                                          ShapeCache& cache, const Places& places,
                                          const char* shaped) {
    Write(
        shape.plan, line, places, [&](std::size_t hit) __attribute__((always_inline)) {
          if (const Binding* known = cache.FindBinding(shape, hit, shaped)) return known;
          return Bind(*shape.plan.hits[hit].test->compiled, [&](std::size_t field) {
            return places.Restored(shape.labels[hit].fields[field]).In(line.data());
          });
        });
  }

  /// `binding_of(i)` gives the binding of the plan's ith hit.
  template <typename Places, typename BindingOf>
  [[gnu::always_inline]] void Write(const LinePlan& plan, std::string_view line,
                                    const Places& places, const BindingOf& binding_of) {
    if (plan.hits.size() == 1) [[likely]]
      return Write(plan, plan.hits[0], binding_of(0), line, places);
    for (std::size_t hit = 0; hit < plan.hits.size(); ++hit)
      Write(plan, plan.hits[hit], binding_of(hit), line, places);
  }

  template <typename Places>
  [[gnu::always_inline]] void Write(const LinePlan& plan, const HitPlan& planned,
                                    const Binding* binding, std::string_view line,
                                    const Places& places) {
    Hit& hit = Begin(*planned.test, binding, line, places.Restored(planned.extent).In(line.data()),
                     plan.is_plain);
    hit.first_number -= planned.numbers_back;
    if (planned.after_prefix) {
      hit.rank = ReadRank(planned, places.Restored(plan.rank).In(line.data()),
                          places.Restored(plan.inner_rank).In(line.data()));
    }
    Numeral* out = out_.numbers.Extend(static_cast<std::uint32_t>(planned.numbers.size()));
    for (const NumberPlan& planned_number : planned.numbers) {
      const NumberPlan& number = places.Restored(planned_number);
      if (number.form == NumberPlan::Form::kShort) [[likely]] {
        const auto digits = static_cast<std::int64_t>(number.digits.Read(&line[number.span.start]));
        out->Set(Decimal(digits, number.exponent));
      } else if (number.form == NumberPlan::Form::kShortClock) {
        out->Set(Decimal(ValueOfShortClock(number.span.In(line.data()))));
      } else if (number.form == NumberPlan::Form::kAbsent) {
        out->fault = NumeralFault::kAbsent;
      } else if (number.form != NumberPlan::Form::kTimestamp ||
                 !timestamps_.Read(number.span.In(line.data()), *out)) {
        ReadLonger(hit, number, line.data(), *out);
      }
      ++out;
    }
  }

  [[gnu::always_inline]] Hit& Begin(const LineTest& test, const Binding* binding,
                                    std::string_view line, std::string_view extent, bool is_plain) {
    return out_.hits.Add({.test = &test,
                          .binding = binding,
                          .extent_start = static_cast<std::uint32_t>(extent.data() - line.data()),
                          .extent_size = static_cast<std::uint32_t>(extent.size()),
                          .line_start = static_cast<std::uint32_t>(line.data() - text_.data()),
                          .line_size = static_cast<std::uint32_t>(line.size()),
                          .lines_before = static_cast<std::uint32_t>(out_.lines),
                          .first_number = out_.numbers.size(),
                          .is_plain = is_plain});
  }
  static Symbol ReadRank(const HitPlan& planned, std::string_view rank,
                         std::string_view inner_rank);
  /// Of any form but the short ones and the absent one.
  void ReadLonger(Hit& hit, const NumberPlan& number, const char* line, Numeral& out);
  void ReadUnusual(Hit& hit, const NumberPlan& number, std::string_view text, Numeral& out);

  std::string_view text_;
  Binder& binder_;
  bool stops_at_headers_;
  Matches& out_;
  RecentHour timestamps_;
};

}  // namespace batchtime
