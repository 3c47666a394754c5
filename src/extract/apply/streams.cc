#include "extract/apply/streams.h"

#include <fmt/format.h>

#include <algorithm>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kMaxStreams = 200'000;
constexpr Problem kRanksInRank{"ranks_in_rank",
                               "Give that part of the path another name, such as node."};

Restart RestartOf(const PlannedParser& planned) {
  const bool numbers_epochs =
      planned.follows_marker && !Contains(planned.parser->schema->keys, key::kEpoch);
  return numbers_epochs ? Restart::kEpoch : planned.parser->restart;
}

}  // namespace

LogStream::LogStream(const PlannedParser& parser, Symbol own_rank, Labels labels,
                     std::uint32_t number, const RuleOutlet& outlet)
    : owner(&parser),
      rank(own_rank),
      scopes(std::move(labels), number, RestartOf(parser), outlet),
      variables(parser.parser->variables.size()) {
  scopes.on_stretch_end = [this](const BatchNumbering* numbering) {
    // By their lines, since the order of the map depends on addresses.
    std::vector<PrintedMeans*> ending;
    for (auto& [series, printed] : means) {
      if (printed.numbering() != nullptr &&
          (numbering == nullptr || numbering == printed.numbering()))
        ending.push_back(&printed);
    }
    std::ranges::sort(ending, {}, &PrintedMeans::first_line);
    std::ranges::for_each(ending, &PrintedMeans::Flush);
  };
}

void LogStream::ClearVariables() {
  std::ranges::fill(variables, Variable());
  for (auto& [label, own] : variables_per) std::ranges::fill(own, Variable());
}

/// A path that names a rank speaks for the file's first. Further ones must not be added to it.
Symbol LogStreams::RankLabel(Symbol rank) {
  const Symbol of_path = labels_.Get(key::kRank);
  if (!first_rank_) first_rank_ = rank;
  if (!of_path || !rank || rank == first_rank_) return of_path ? of_path : rank;
  const Symbol both(fmt::format("{}/{}", of_path.str(), rank.str()));
  outlet_.Warn(
      kRanksInRank,
      fmt::format("the path names one rank, but the file holds several; this one is called {}",
                  both.str()));
  return both;
}

LogStream& LogStreams::Add(const PlannedParser& parser, Symbol rank, Symbol run) {
  if (streams_.size() == kMaxStreams) {
    throw Error(
        fmt::format("{}: more than {} ranks and runs in one file; if its lines start with a "
                    "counter, use --prefix none",
                    outlet_.place.str(), kMaxStreams));
  }
  Labels labels = labels_;
  labels.Set(key::kParser, parser.parser->signature.name);
  labels.Set(key::kRank, RankLabel(rank));
  if (run) labels.Set(key::kRun, run);
  LogStream& stream = *streams_.emplace_back(std::make_unique<LogStream>(
      parser, rank, std::move(labels), static_cast<std::uint32_t>(streams_.size()), outlet_));
  stream.run = run;
  return stream;
}

LogStream& LogStreams::Switch(const PlannedParser* parser, Symbol rank) {
  LogStream*& stream = by_rank_[{parser, rank}];
  if (stream == nullptr) stream = &Add(*parser, rank, {});
  return *(last_ = stream);
}

LogStream& LogStreams::EnterRun(LogStream& current, Symbol run, bool inherits) {
  LogStream*& stream = by_run_[{current.owner, current.rank, run}];
  if (stream == nullptr) {
    stream = &Add(*current.owner, current.rank, run);
    stream->marks_followed = current.marks_followed;
    if (inherits || !current.scopes.run_used()) {
      stream->variables = current.variables;
      stream->variables_per = current.variables_per;
      for (const auto& [name, value] : current.scopes.context().LabelsWithEpoch()) {
        const bool counted = name == key::kEpoch && RestartOf(*current.owner) == Restart::kEpoch;
        if (name != key::kRun && !counted) stream->scopes.Set(name, value);
      }
    }
  }
  return *(last_ = by_rank_[{current.owner, current.rank}] = stream);
}

}  // namespace batchtime
