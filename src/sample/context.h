#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "sample/labels.h"
#include "sample/vocabulary.h"

namespace batchtime {

/// A batch's number, or none, in one word.
class BatchNumber {
 public:
  BatchNumber() = default;
  BatchNumber(std::int64_t number) : number_(number) {}  // NOLINT(*-explicit-*)

  explicit operator bool() const { return number_ != kNone; }
  std::int64_t operator*() const { return number_; }
  std::optional<std::int64_t> get() const { return *this ? std::optional(number_) : std::nullopt; }
  void reset() { number_ = kNone; }

  friend bool operator==(const BatchNumber&, const BatchNumber&) = default;

 private:
  static constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::min();

  std::int64_t number_ = kNone;
};

/// Where in a run a sample was measured. A log may have a new one on each line, so the parts that
/// count on are plain values, and the rest is shared.
struct Context {
  /// Source, parser, rank, run, phase and settings. They lie in a SeriesPool.
  const Labels* labels = nullptr;
  Symbol epoch = {};
  BatchNumber batch = {};
  /// How many batches of this run and phase came before this one; see BatchNumbering.
  std::int64_t ordinal = 0;
  /// Dense within a source. Samples of one stream come from one parser and rank.
  std::uint32_t stream = 0;
  /// False for rows that may come in any order, whose ordinals are known only at the source's end.
  bool ordered = true;

  /// For the innermost loops. `=` copies in vectors, and stalls on a batch that was just set.
  [[gnu::always_inline]] void CopyFrom(const Context& other) {
    labels = other.labels;
    epoch = other.epoch;
    batch = other.batch;
    ordinal = other.ordinal;
    stream = other.stream;
    ordered = other.ordered;
  }

  /// One of the labels, the epoch or the batch.
  Symbol Get(Symbol name) const {
    if (name == key::kBatch) return batch ? Symbol::Integer(*batch) : Symbol();
    return name == key::kEpoch ? epoch : labels->Get(name);
  }
  Context AtBatch(std::int64_t number, std::int64_t its_ordinal) const {
    return {labels, epoch, number, its_ordinal, stream, ordered};
  }
  void MoveOn(std::int64_t batches) {
    batch = *batch + batches;
    ordinal += batches;
  }
  Labels LabelsWithEpoch() const {
    Labels all = *labels;
    all.Set(key::kEpoch, epoch);
    return all;
  }

  [[gnu::always_inline]] bool SharesAllButBatch(const Context& other) const {
    return labels == other.labels && epoch == other.epoch && stream == other.stream &&
           ordered == other.ordered;
  }
  [[gnu::always_inline]] friend bool operator==(const Context& a, const Context& b) {
    return a.batch == b.batch && a.ordinal == b.ordinal && a.SharesAllButBatch(b);
  }
};

}  // namespace batchtime
