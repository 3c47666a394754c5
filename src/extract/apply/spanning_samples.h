#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "extract/apply/streams.h"

// Samples that cover several batches: printed means, clocks, sums over epochs, and totals with
// `batches`. What they cover depends on the lines around them, so they are worked out in file
// order.

namespace batchtime {

class SpanningSamples {
 public:
  SpanningSamples(const RuleOutlet& outlet, Evaluator& evaluator)
      : outlet_(outlet), evaluator_(evaluator) {}

  /// The record has entered its scopes.
  void Add(const Record& record, LogStream& stream, const Environment& names);
  /// For the streak that the block has open. `names` are those of the head, which has been added.
  void Add(const AlikeRecords& records, Streak streak, LogStream& stream, const Environment& names);

 private:
  struct Clock {
    const RuleOutput* output;
    Stopwatch* stopwatch;
  };

  void AddMeans(const Record& record, LogStream& stream, const Environment& names,
                const Environment& captured);
  void AddMeans(const AlikeRecords& records, Streak streak, LogStream& stream,
                const Environment& names, const Environment& captured);
  void ReadColumns(const AlikeRecords& records, Streak streak, const Environment& names,
                   const Environment& captured);
  void AddMeansAsTheyAre(const Record& record, const LogStream& stream);
  void ReadClock(Clock followed, const CompiledRule& compiled, std::int64_t line, Scopes& scopes,
                 const Environment& captured);
  void ReadClocks(const AlikeRecords& records, Streak streak, LogStream& stream,
                  Environment captured);
  void AddToEpochs(const Record& record, LogStream& stream, const Environment& captured);
  void AddToEpochs(const AlikeRecords& records, Streak streak, LogStream& stream,
                   Environment captured);
  /// Null unless the record's output at `index` is a wanted sum, and the record is of training.
  EpochSum* EnterEpochSum(const Record& record, std::size_t index, LogStream& stream,
                          const Environment& captured);
  /// Those that are wanted.
  std::span<const Clock> ClocksOf(const Record& record, LogStream& stream);
  void CoverBatches(const CompiledRule& compiled, Scopes& scopes, const Environment& captured);
  void ReadEvidence(const CompiledRule& compiled, const Environment& names, Evidence& evidence);
  /// For each output; null if it is not wanted.
  std::span<const ReadySeries* const> SeriesOf(const Record& record);

  const RuleOutlet& outlet_;
  Evaluator& evaluator_;
  // For each rule and series identity, one for each output.
  using SeriesKey = std::pair<const CompiledRule*, std::size_t>;
  std::map<SeriesKey, std::vector<const ReadySeries*>> series_;
  const decltype(series_)::value_type* last_series_ = nullptr;
  // Of the last record with a clock. The next one is mostly of the same stream and series.
  std::pair<const LogStream*, SeriesKey> clocks_key_ = {};
  std::vector<Clock> clocks_;
  MeanLine line_;
  Buffer<PrintedMean> means_;  // Those of `line_`.
  MeanColumns columns_;
  std::vector<std::vector<Numeral>> computed_means_;  // For each of the `columns_`.
  Buffer<double> evidence_;                           // Theirs.
};

}  // namespace batchtime
