#include "trace/trace_reader.h"

#include <algorithm>

#include "sample/vocabulary.h"
#include "trace/analyse/device_timeline.h"
#include "trace/analyse/sequences.h"
#include "trace/analyse/stream_analysis.h"
#include "trace/read/chrome_file.h"

namespace batchtime {

bool TraceReader::Read(Input& input, std::size_t parser, std::size_t threads,
                       const Destination& destination) {
  const PlannedParser& plan = book_.Compile(parser).plan;
  TraceBuilder builder(*plan.parser, plan.needs.Wants(Symbol("timer_time")), destination.source,
                       destination.diagnostics);
  ReadTraceFile(input, builder, threads, book_.options().chunk_size, destination.diagnostics);
  Trace& trace = builder.trace();
  if (trace.types.empty()) return false;

  Labels labels = destination.labels;
  labels.Set(key::kParser, plan.parser->signature.name);
  if (!labels.Get(key::kRank)) labels.Set(key::kRank, trace.rank);
  if (!labels.Get(key::kRun)) labels.Set(key::kRun, Symbol::Integer(1));
  Emitter out(*plan.parser->schema, plan.needs, book_.series(), destination.sink, labels,
              StepsOf(trace));
  const Launches launches = AnalyseHost(trace, out, WantsLaunchers(out));
  AnalyseDeviceTimelines(trace, out);
  AnalyseStreams(trace, launches, out);
  AnalyseLaunchers(trace, launches, out);
  out.EndSteps();

  if (out.Open("arrival_delay") || out.Open("arrived_last")) {
    Collectives collectives = CollectivesOf(trace, launches, out, labels);
    const std::lock_guard lock(mutex_);
    plan_ = &plan;
    ranks_.emplace_back(destination.source, std::move(collectives));
  }
  return true;
}

void TraceReader::CompareRanks(SampleSink& sink) {
  std::ranges::sort(ranks_, {}, [](const auto& rank) { return rank.first; });
  std::vector<Collectives> ranks;
  ranks.reserve(ranks_.size());
  for (auto& [source, collectives] : ranks_) ranks.push_back(std::move(collectives));
  const std::vector<std::vector<Arrival>> arrivals = FindStragglers(ranks);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    Emitter out(*plan_->parser->schema, plan_->needs, book_.series(), sink, ranks[rank].labels,
                ranks[rank].steps);
    for (const Arrival& arrival : arrivals[rank]) {
      out.Emit(out.Open("arrived_last"), arrival.step, arrival.last ? 1 : 0,
               {{key::kName, arrival.name}});
      out.Emit(out.Open("arrival_delay"), arrival.step, arrival.delay,
               {{key::kName, arrival.name}});
    }
    sink.EndSource();
  }
}

}  // namespace batchtime
