#include "trace/emitter.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime::trace {

bool Emitter::Target::Wants(TraceMetric metric) const {
  const Symbol name(metric.name);
  return schema.FindMetric(name) != nullptr && needs.Wants(name);
}

bool Emitter::Target::WantsAny(std::initializer_list<TraceMetric> metrics) const {
  return std::ranges::any_of(metrics, [&](TraceMetric metric) { return Wants(metric); });
}

Emitter::Emitter(const Target& target, Labels labels, const std::vector<Step>& steps,
                 std::uint32_t stream)
    : target_(target), steps_(steps) {
  context_ = target.pool.ContextWith(std::move(labels), stream);
}

bool Emitter::TellsApart(const Channel& channel, Symbol key) const {
  const Needs& needs = target_.needs;
  return channel && (needs.Groups(channel.metric, key) || Contains(needs.filtered_keys, key));
}

const ReadySeries& Emitter::SeriesFor(Symbol metric, LabelList labels) {
  SeriesKey identity{metric};
  std::size_t filled = 1;
  for (const auto& [key, value] : labels) identity.at(filled++) = value;
  const ReadySeries*& series = series_[identity];
  const Schema& schema = target_.schema;
  if (series == nullptr)
    series = &target_.pool.Add(schema.parser, metric, schema.FindMetric(metric)->dimension, labels);
  return *series;
}

void Emitter::Enter(std::uint32_t step) {
  const bool inside = step < steps_.size();
  context_.batch = inside ? BatchNumber(steps_[step].number) : BatchNumber();
  context_.ordinal = inside ? step : 0;
}

void Emitter::EmitWanted(Symbol metric, std::uint32_t step, WideSum amount, LabelList labels,
                         bool estimated) {
  const ReadySeries& series = SeriesFor(metric, labels);
  Enter(step);
  Measure measure{Decimal(amount, series.dimension == dimension::kTime ? -9 : 0)};
  measure.estimated = estimated;
  target_.sink.Add(context_, series, measure);
}

void Emitter::EmitValue(const Channel& channel, std::uint32_t step, const Decimal& value,
                        LabelList labels) {
  if (!channel) return;
  Enter(step);
  target_.sink.Add(context_, SeriesFor(channel.metric, labels), {value});
}

void Emitter::EndSteps() {
  for (std::uint32_t step = 0; step < steps_.size(); ++step) {
    Enter(step);
    target_.sink.EndBatch(context_, true);
  }
}

}  // namespace batchtime::trace
