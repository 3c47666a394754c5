#include "trace/emitter.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {

Emitter::Emitter(const Schema& schema, const Needs& needs, SeriesPool& pool, SampleSink& sink,
                 Labels labels, std::vector<Step> steps)
    : schema_(schema), needs_(needs), pool_(pool), sink_(sink), steps_(std::move(steps)) {
  context_.labels = std::make_shared<Labels>(std::move(labels));
}

Emitter::Channel Emitter::Open(std::string_view metric) const {
  const Symbol name(metric);
  return {name, schema_.FindMetric(name) != nullptr && needs_.Wants(name)};
}

const ReadySeries& Emitter::SeriesFor(Symbol metric, LabelList labels) {
  SeriesKey identity{metric};
  std::ranges::transform(labels, identity.begin() + 1, &Labels::Label::second);
  const ReadySeries*& series = series_[identity];
  if (series == nullptr)
    series = &pool_.Add(schema_.parser, metric, schema_.FindMetric(metric)->dimension, labels);
  return *series;
}

void Emitter::Enter(std::uint32_t step) {
  context_.batch = step == kNoIndex ? std::nullopt : std::optional(steps_[step].number);
  context_.ordinal = step == kNoIndex ? 0 : step;
}

void Emitter::Emit(const Channel& channel, std::uint32_t step, Decimal::Int128 amount,
                   LabelList labels) {
  if (!channel) return;
  const ReadySeries& series = SeriesFor(channel.metric, labels);
  Enter(step);
  sink_.Add(context_, series, {Decimal(amount, series.dimension == dimension::kTime ? -9 : 0)});
}

std::uint32_t Emitter::StepAt(Nanoseconds time) const {
  const auto after = std::ranges::upper_bound(steps_, time, {}, &Step::start);
  const bool inside = after != steps_.begin() && time < after[-1].end;
  return inside ? static_cast<std::uint32_t>(after - steps_.begin() - 1) : kNoIndex;
}

void Emitter::EndSteps() {
  for (std::uint32_t step = 0; step < steps_.size(); ++step) {
    Enter(step);
    sink_.EndBatch(context_, true);
  }
}

std::vector<Emitter::Step> StepsOf(const Trace& trace) {
  std::vector<Emitter::Step> steps;
  for (const HostSlice& slice : trace.steps) {
    if (!steps.empty()) steps.back().end = std::min(steps.back().end, slice.start);
    steps.push_back({slice.start, slice.end, *trace.types[slice.type].step});
  }
  return steps;
}

}  // namespace batchtime
