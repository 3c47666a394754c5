#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "query/query.h"
#include "sample/sample_sink.h"
#include "sample/series_pool.h"
#include "trace/trace.h"

namespace batchtime {

/// Hands what the analyses find to a sink, each value in the step that it belongs to.
class Emitter {
 public:
  using LabelList = std::initializer_list<Labels::Label>;
  struct Step {
    Nanoseconds start;
    Nanoseconds end;
    std::int64_t number;
  };

  /// `steps` are in order and do not overlap.
  Emitter(const Schema& schema, const Needs& needs, SeriesPool& pool, SampleSink& sink,
          Labels labels, std::vector<Step> steps);

  /// A metric and whether the query wants it, so that an analysis can be skipped.
  struct Channel {
    Symbol metric;
    bool wanted;

    explicit operator bool() const { return wanted; }
  };
  Channel Open(std::string_view metric) const;

  /// `amount` is nanoseconds for a time. `step` is a position in steps(), or kNoIndex.
  void Emit(const Channel& channel, std::uint32_t step, Decimal::Int128 amount, LabelList labels);

  const std::vector<Step>& steps() const { return steps_; }
  std::uint32_t StepAt(Nanoseconds time) const;
  void EndSteps();

 private:
  using SeriesKey = std::array<Symbol, 7>;
  const ReadySeries& SeriesFor(Symbol metric, LabelList labels);
  void Enter(std::uint32_t step);

  const Schema& schema_;
  const Needs& needs_;
  SeriesPool& pool_;
  SampleSink& sink_;
  Context context_;
  std::vector<Step> steps_;
  HashMap<SeriesKey, const ReadySeries*> series_;
};

std::vector<Emitter::Step> StepsOf(const Trace& trace);

}  // namespace batchtime
