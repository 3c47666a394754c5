#include "aggregate/first_batches.h"

#include <algorithm>

#include "sample/batch_numbering.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::int64_t kLateOrdinal = std::int64_t{1} << 60;

}  // namespace

void FirstBatches::Pass(Batch batch, std::int64_t ordinal) {
  const auto kept = std::make_shared<Batch>(std::move(batch));
  passed_.Keep(kept);
  for (HeldSample& sample : *kept) {
    sample.context.ordinal = ordinal;
    passed_.Add(sample.context, sample.series, sample.measure);
    passed_.EndBatch(sample.context, BatchEnd::kComplete);
  }
}

const SampleBlock& FirstBatches::HoldBack(const SampleBlock& block) {
  passed_.Clear();
  for (const SampleBlock::Segment& segment : block.segments()) {
    Context context = segment.context;
    if (!context.ordered && context.batch) {
      const auto [run, added] =
          run_of_labels_.try_emplace(context.labels->WithKeys(key::IsPartition), runs_.size());
      Batches& held = added ? runs_.emplace_back() : runs_[run->second];
      const std::pair place(context.epoch, *context.batch);
      if (std::ssize(held) < count_ || place <= held.rbegin()->first) {
        for (const Sample& sample : block.SamplesOf(segment)) {
          if (sample.total != nullptr)
            held[place].push_back({context, ReadySeries(sample.MakeSeries()), sample.measure()});
        }
        if (std::ssize(held) > count_)
          Pass(std::move(held.extract(std::prev(held.end())).mapped()), kLateOrdinal);
        continue;
      }
      context.ordinal = kLateOrdinal;
    }
    passed_.Enter(context);
    for (const Sample& sample : block.SamplesOf(segment)) passed_.Add(sample);
    if (segment.end != BatchEnd::kNone) passed_.EndBatch(context, segment.end);
  }
  return passed_;
}

const SampleBlock& FirstBatches::Release() {
  passed_.Clear();
  for (Batches& held : runs_) {
    BatchNumbering numbering;
    for (auto& [place, batch] : held) {
      std::int64_t span = 1;
      for (const HeldSample& sample : batch) span = std::max(span, sample.measure.span);
      Pass(std::move(batch), numbering.Next(place.first, place.second, span));
    }
  }
  runs_.clear();
  run_of_labels_.clear();
  return passed_;
}

}  // namespace batchtime
