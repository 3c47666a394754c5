// The way from an analysis to the samples of a report.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "query/query.h"
#include "sample/sample_sink.h"
#include "sample/series_pool.h"
#include "trace/metrics.h"
#include "trace/trace.h"

namespace batchtime::trace {

/// Hands what the analyses find to a sink, each value in the step that it belongs to.
class Emitter {
 public:
  using LabelList = std::initializer_list<Labels::Label>;
  struct Target {
    const Schema& schema;
    const Needs& needs;
    SeriesPool& pool;
    SampleSink& sink;

    /// False too if a user's copy of the parser file does not declare it.
    bool Wants(TraceMetric metric) const;
    bool WantsAny(std::initializer_list<TraceMetric> metrics) const;
  };

  /// `steps` outlive this object. `stream` tells apart the traces of one source.
  Emitter(const Target& target, Labels labels, const std::vector<Step>& steps,
          std::uint32_t stream = 0);

  /// A metric and whether the query wants it, so that an analysis can be skipped.
  struct Channel {
    Symbol metric;
    bool wanted;

    explicit operator bool() const { return wanted; }
  };
  Channel Open(TraceMetric metric) const { return {Symbol(metric.name), target_.Wants(metric)}; }
  /// Whether the query groups or filters that metric by `key`.
  bool TellsApart(const Channel& channel, Symbol key) const;

  /// `amount` is nanoseconds for a time. `step` is a position in the steps, or anything larger for
  /// none. A metric always gets the same keys in the same order.
  void Emit(const Channel& channel, std::uint32_t step, WideSum amount, LabelList labels,
            bool estimated = false) {
    if (channel) EmitWanted(channel.metric, step, amount, labels, estimated);
  }
  /// `value` is in base units.
  void EmitValue(const Channel& channel, std::uint32_t step, const Decimal& value,
                 LabelList labels);

  void EndSteps();

 private:
  using SeriesKey = std::array<Symbol, 6>;
  struct HashOfSeriesKey {
    std::size_t operator()(const SeriesKey& key) const {
      return HashBytes({reinterpret_cast<const char*>(key.data()), sizeof(key)});
    }
  };

  void EmitWanted(Symbol metric, std::uint32_t step, WideSum amount, LabelList labels,
                  bool estimated);
  const ReadySeries& SeriesFor(Symbol metric, LabelList labels);
  void Enter(std::uint32_t step);

  Target target_;
  Context context_;
  const std::vector<Step>& steps_;
  boost::unordered_flat_map<SeriesKey, const ReadySeries*, HashOfSeriesKey> series_;
};

}  // namespace batchtime::trace
