#include "sample/sample_sink.h"

namespace batchtime {

void SampleSink::Add(const Context& context, const ReadySeries& series, const Measure& measure) {
  constexpr std::size_t kBlockSize = 2048;
  block_.Add(context, series, measure);
  if (block_.samples().size() == kBlockSize) CommitOwnBlock();
}

void SampleSink::EndBatch(const Context& context, bool complete) {
  block_.EndBatch(context, complete ? BatchEnd::kComplete : BatchEnd::kCutShort);
}

void SampleSink::CommitOwnBlock() {
  if (!block_.segments().empty()) Commit(block_);
  block_.Clear();
}

void SampleSink::EndSource() {
  CommitOwnBlock();
  FinishSource();
}

void SimpleSink::Commit(const SampleBlock& block) {
  for (const SampleBlock::Segment& segment : block.segments()) {
    for (const Sample& sample : block.SamplesOf(segment)) {
      if (sample.total != nullptr) Take(segment.context, sample.MakeSeries(), sample.measure());
    }
    if (segment.end != BatchEnd::kNone) TakeEnd(segment.context, segment.end);
  }
}

}  // namespace batchtime
