#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "extract/apply/epoch_sum.h"
#include "extract/apply/printed_means.h"
#include "extract/apply/repeats.h"
#include "extract/apply/scopes.h"
#include "extract/apply/stopwatch.h"

// A log is several streams: one for each parser, rank and named run. Their lines may interleave
// in any way, since no state is shared between them.

namespace batchtime {

/// One `State` for each of a parser's samples and each series that it yields.
template <typename Spec, typename State>
class PerSample {
 public:
  State& Of(const Spec& spec, const ReadySeries& series, const RuleOutlet& outlet) {
    for (const auto& [its_spec, its_series, state] : states_) {
      if (its_spec == &spec && its_series == &series) return *state;
    }
    return *std::get<2>(
        states_.emplace_back(&spec, &series, std::make_unique<State>(spec, series, outlet)));
  }
  void Flush() {
    for (const auto& [spec, series, state] : states_) state->Flush();
  }

 private:
  std::vector<std::tuple<const Spec*, const ReadySeries*, std::unique_ptr<State>>> states_;
};

/// All that a parser remembers from one line of a stream to the next.
struct LogStream {
  LogStream(const PlannedParser& parser, Symbol own_rank, Labels labels, std::uint32_t number,
            const RuleOutlet& outlet);

  std::vector<Variable>& VariablesPer(Symbol label) {
    return variables_per.try_emplace(label, variables.size()).first->second;
  }
  void ClearVariables();

  const PlannedParser* owner;
  Symbol rank;
  Symbol run = {};  ///< Where the log names it.
  Scopes scopes;
  std::vector<Variable> variables;
  HashMap<Symbol, std::vector<Variable>> variables_per;

  using MeansKey = std::pair<std::size_t, Symbol>;  ///< A series' identity, and a phase.
  std::map<MeansKey, PrintedMeans> means;
  std::pair<const MeansKey, PrintedMeans>* last_means = nullptr;
  RepeatedLines repeated_means;
  PerSample<ClockSpec, Stopwatch> stopwatches;
  PerSample<SumSpec, EpochSum> epoch_sums;
  HashMap<std::size_t, std::pair<std::uint64_t, std::int64_t>>
      last_once;  ///< Digest and line, by rule.

  std::uint64_t expectations_met = 0;
  std::int64_t closes_after = 0;
  std::int64_t marks_followed = 0;
  bool used = false;
  std::optional<bool> has_streaks = {};  ///< Whether the sink takes them; asked when it matters.
};

/// The streams of one source.
class LogStreams {
 public:
  /// `labels` are the source's.
  LogStreams(const Labels& labels, const RuleOutlet& outlet) : labels_(labels), outlet_(outlet) {}

  /// The one that the rank's last line was in.
  [[gnu::always_inline]] LogStream& Of(const PlannedParser* parser, Symbol rank) {
    const bool same = last_ != nullptr && last_->owner == parser && last_->rank == rank;
    return same ? *last_ : Switch(parser, rank);
  }
  /// Goes on with another run of the same parser and rank. With `inherits`, a new one starts with
  /// the variables and labels of `current`.
  LogStream& EnterRun(LogStream& current, Symbol run, bool inherits);

  /// In the order of their first lines.
  const std::vector<std::unique_ptr<LogStream>>& all() const { return streams_; }

 private:
  LogStream& Switch(const PlannedParser* parser, Symbol rank);
  LogStream& Add(const PlannedParser& parser, Symbol rank, Symbol run);
  Symbol RankLabel(Symbol rank);

  const Labels& labels_;
  const RuleOutlet& outlet_;
  std::vector<std::unique_ptr<LogStream>> streams_;
  HashMap<std::pair<const PlannedParser*, Symbol>, LogStream*> by_rank_;
  HashMap<std::tuple<const PlannedParser*, Symbol, Symbol>, LogStream*> by_run_;
  LogStream* last_ = nullptr;
  Symbol first_rank_;
};

}  // namespace batchtime
