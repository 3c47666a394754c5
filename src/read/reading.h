#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "aggregate/summary_file.h"
#include "clock/clock_reader.h"
#include "extract/log_reader.h"
#include "read/checked_request.h"
#include "read/inferring.h"
#include "read/run_settings.h"
#include "trace/trace_reader.h"

namespace batchtime {

/// Sends the samples of a request's inputs to sinks, choosing a reader for each file.
class Reading {
 public:
  Reading(const CheckedRequest& checked, LogObserver* observer);

  /// All samples go to `sink`, a file at a time and in the order of the paths.
  void ReadInOrder(SampleSink& sink);
  /// Small files are read side by side, each thread into its own sink; `sink_of(0)` also gets the
  /// files that are large enough to need all threads.
  void ReadInParallel(const std::function<SampleSink&(std::size_t thread)>& sink_of);

  Summary::UsedParser ParserNamed(Symbol name);

  /// Told of each attempt at inference, before its file is read.
  std::function<void(const Inference&)> on_inference;

  /// What was read, without its aggregates.
  Summary outcome;
  std::vector<SavedSummary> saved;  ///< Summaries among the inputs, by path.
  std::vector<FileIdentity> files;  ///< Those that were named or recognised.
  RunSettings settings;

 private:
  std::vector<ListedFile> ChooseFiles();
  void ReadFile(const ListedFile& file, Workers& workers, SampleSink& sink);
  /// False if nothing was recognised.
  bool ReadInput(Input& input, bool named, Workers& workers, SampleSink& sink,
                 Diagnostics& diagnostics);
  std::vector<const Parser*> ReadLogWithInference(Input& input, Workers& workers,
                                                  const Destination& destination,
                                                  LogFollower* follower);
  std::optional<Labels> LabelsFor(const Input& input, bool named, Diagnostics& diagnostics);
  void Finish(SampleSink& sink);

  const CheckedRequest& checked_;
  LogObserver* observer_;
  ReadControl control_;
  RuleBook book_;
  TraceReader traces_;
  clock::WallClock wall_clock_;
  Inferrer inferrer_;
  SummaryReader summaries_;
  std::mutex mutex_;
  HashMap<Labels, std::vector<Symbol>> sources_by_labels_;
};

/// Throws Error with kNothingFound unless something was recognised.
void RequireRecognised(const Summary& summary, const CheckedRequest& checked);

/// Adds the warnings to an Error's message, since they often tell why there is no answer.
[[noreturn]] void RethrowWithWarnings(const Error& error, const Diagnostics& diagnostics);

}  // namespace batchtime
