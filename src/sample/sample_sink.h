#pragma once

#include <cstddef>

#include "sample/diagnostics.h"
#include "sample/sample.h"

// Where readers send their samples.

namespace batchtime {

/// Receives the blocks of one source after another.
class SampleSink {
 public:
  SampleSink() = default;
  SampleSink(SampleSink&&) = default;
  virtual ~SampleSink() = default;

  /// Whether the parser's blocks may have streaks. Their samples have no lines, and no order among
  /// the series. On any thread.
  virtual bool TakesStreaks(Symbol /*parser*/) { return false; }
  /// Does what it can of Commit's work, on any thread and in any order. It need not be called.
  virtual void Prepare(SampleBlock& /*block*/, std::size_t /*thread*/) {}
  /// One block at a time, in the order of the input.
  virtual void Commit(const SampleBlock& block) = 0;

  /// For a reader without blocks of its own, and only while no pipeline is feeding this sink.
  void Add(const Context& context, const ReadySeries& series, const Measure& measure);
  void EndBatch(const Context& context, bool complete);

  void EndSource();

 protected:
  virtual void FinishSource() {}

 private:
  void CommitOwnBlock();

  SampleBlock block_;
};

/// A sink that takes samples one by one, where speed is no concern.
class SimpleSink : public SampleSink {
 public:
  void Commit(const SampleBlock& block) final;

 protected:
  virtual void Take(const Context& context, const Series& series, const Measure& measure) = 0;
  virtual void TakeEnd(const Context& /*context*/, BatchEnd /*end*/) {}
};

/// One file's identity and where its results go.
struct Destination {
  Symbol source;  ///< For messages.
  Labels labels;  ///< `source`, or the labels from its path.
  SampleSink& sink;
  Diagnostics& diagnostics;
};

}  // namespace batchtime
