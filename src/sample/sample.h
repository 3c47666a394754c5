#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "number/decimal.h"
#include "sample/context.h"
#include "sample/number_store.h"
#include "sample/series.h"
#include "sample/streak.h"

// The one model between readers and reports. A sample is a Measure of a Series in a Context.
// Readers hand them on in blocks, in which neighbours share their context.

namespace batchtime {

struct Measure {
  Decimal total;           ///< In base units.
  std::int64_t count = 1;  ///< The events that the total stands for.
  std::int64_t span = 1;   ///< The batches that it covers, up to and including the context's.
  std::int64_t line = 0;   ///< Zero where the format has no lines.
  bool estimated = false;
};

/// A Measure and its series, by reference. What it points to lasts as long as its block.
struct Sample {
  const SeriesSource* source;
  const Decimal* total;  ///< Null for a sample that turned out to have no value.
  std::int64_t line = 0;
  std::int64_t count = 1;
  std::int64_t span = 1;
  std::uint32_t index = 0;  ///< Among the source's series.
  bool estimated = false;

  Digest digest() const { return source->DigestOf(index); }
  Series MakeSeries() const { return source->Make(index); }
  Measure measure() const { return {*total, count, span, line, estimated}; }
};

/// Measures that each cover the next `span` batches, with one event in each.
struct EvenMeasures {
  const Decimal* totals;
  std::size_t stride;  ///< From one total to the next.
  std::size_t size;
  std::int64_t span;
  std::int64_t line;
  bool estimated;
};

enum class BatchEnd : std::uint8_t { kNone, kComplete, kCutShort };

/// Consecutive samples of one source.
class SampleBlock {
 public:
  /// The samples that share a context.
  struct Segment {
    Context context;
    std::size_t first = 0;
    BatchEnd end = BatchEnd::kNone;  ///< Of its batch, after its samples.
  };

  /// Sets the context of the samples that are added next.
  [[gnu::always_inline]] void Enter(const Context& context) {
    if (!segments_.empty() && segments_.back().end == BatchEnd::kNone &&
        segments_.back().context == context)
      return;
    ++serial_;
    Segment& segment = segments_.Add();
    segment.context.CopyFrom(context);
    segment.first = samples_.size();
  }
  [[gnu::always_inline]] void Add(Sample sample) { samples_.Add(sample); }
  /// `series` must outlive the block.
  [[gnu::always_inline]] void Add(const Context& context, const ReadySeries& series,
                                  const Measure& measure) {
    Add(ColumnFor(context, series), context,
        {&series, Keep(measure.total), measure.line, measure.count, measure.span, 0,
         measure.estimated});
  }
  /// The `context` is that of the first.
  void AddEach(Context context, const ReadySeries& series, const EvenMeasures& measures);
  /// Null unless a streak is open that takes samples of that context, and so of those moved on
  /// from it. Valid until another column is asked for.
  [[gnu::always_inline]] SampleColumn* ColumnFor(const Context& context,
                                                 const ReadySeries& series) {
    return streaks_.Takes(context) ? &streaks_.ColumnOf(series, 0) : nullptr;
  }
  /// For many samples that have the same ColumnFor.
  [[gnu::always_inline]] void Add(SampleColumn* column, const Context& context, Sample sample) {
    if (column != nullptr) return AddTo(*column, context.ordinal, sample);
    Enter(context);
    Add(sample);
  }
  [[gnu::always_inline]] static void AddTo(SampleColumn& column, std::int64_t ordinal,
                                           Sample sample) {
    column.entries.Add({sample.total, ordinal, sample.count, sample.span});
    column.estimated |= sample.estimated;
  }
  /// For each batch that measured something.
  [[gnu::always_inline]] void EndBatch(const Context& context, BatchEnd end) {
    Enter(context);
    segments_.back().end = end;
    ++serial_;
  }

  /// Only for a sink that TakesStreaks. It ends the streak's batches, and until CloseStreak the
  /// samples that are added with a context go to its columns if they can.
  void OpenStreak(const Context& before, Streak batches) { streaks_.Open(before, batches); }
  void CloseStreak() {
    streaks_.Close(segments_.size());
    ++serial_;
  }
  StreakList& streaks() { return streaks_; }
  const StreakList& streaks() const { return streaks_; }

  /// These last until the block is cleared.
  [[gnu::always_inline]] const Decimal* Keep(const Decimal& number) {
    return numbers_.Keep(number);
  }
  void Keep(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

  void Clear();

  /// Never zero. It changes whenever samples would go to another segment, of any block.
  std::uint64_t segment_serial() const { return serial_; }
  void ChangeSerial() { ++serial_; }

  std::span<const Segment> segments() const { return segments_.items(); }
  std::span<Sample> samples() { return samples_.items(); }
  std::span<const Sample> samples() const { return samples_.items(); }
  std::span<const Sample> SamplesOf(const Segment& segment) const {
    const std::size_t end = &segment == &segments().back() ? samples_.size() : (&segment)[1].first;
    return samples().subspan(segment.first, end - segment.first);
  }

  /// What SampleSink::Prepare leaves for Commit. It survives Clear, so that its memory is reused.
  template <typename Result>
  Result& Prepared() {
    is_prepared_ = true;
    if (!prepared_) prepared_ = std::make_shared<Result>();
    return *static_cast<Result*>(prepared_.get());
  }
  /// Null if nothing was prepared. A block serves one sink, which always asks for the same type.
  template <typename Result>
  const Result* FindPrepared() const {
    return is_prepared_ ? static_cast<const Result*>(prepared_.get()) : nullptr;
  }

 private:
  static std::uint64_t FirstSerial();

  std::uint64_t serial_ = FirstSerial();
  Buffer<Segment> segments_;
  Buffer<Sample> samples_;
  StreakList streaks_;
  NumberStore numbers_;
  std::vector<std::shared_ptr<const void>> owners_;
  std::shared_ptr<void> prepared_;
  bool is_prepared_ = false;
};

}  // namespace batchtime
