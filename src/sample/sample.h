#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "number/decimal.h"
#include "sample/labels.h"

// A sample is a Measure of a Series in a Context. The three are apart because they change at
// different rates: a sink works out what to do with a series or a context once, and remembers it.
namespace batchtime {

/// What was measured. Its labels win over those of the context.
struct Series {
  std::uint32_t id = 0;  ///< Dense, and unique within a SeriesPool.
  Symbol parser;
  Symbol metric;
  Symbol dimension;
  Labels labels;
};

/// Where in a run it was measured.
struct Context {
  /// Source, parser, rank, run, epoch, phase and settings. Replaced, never changed.
  std::shared_ptr<const Labels> labels;
  /// Dense within a source. Samples of one stream come from one parser and rank.
  std::uint32_t stream = 0;
  std::optional<std::int64_t> batch;
  /// How many batches of this run and phase came before this one.
  std::int64_t ordinal = 0;
};

struct Measure {
  Decimal total;           ///< In base units.
  std::int64_t count = 1;  ///< The events that the total stands for.
  std::int64_t span = 1;   ///< The batches that it covers, up to and including the context's.
  std::int64_t line = 0;   ///< Zero where the format has no lines.
  bool estimated = false;
};

/// One exact event of one batch, as nearly all samples are.
struct PlainSample {
  const Series* series;
  const Decimal* value;
  std::int64_t line;
};

/// Receives the samples of one source after another.
class SampleSink {
 public:
  virtual ~SampleSink() = default;

  virtual void Add(const Context& context, const Series& series, const Measure& measure) = 0;
  /// Add for each, where a sink can save work on the context that they share.
  virtual void AddPlain(const Context& context, std::span<const PlainSample> samples) {
    for (const PlainSample& sample : samples)
      Add(context, *sample.series, {*sample.value, 1, 1, sample.line});
  }
  /// Called for each batch that measured something; not `complete` if it was cut short.
  virtual void EndBatch(const Context& /*context*/, bool /*complete*/) {}
  /// All input that has arrived so far has been delivered.
  virtual void Pause() {}
  virtual void EndSource() {}
};

}  // namespace batchtime
