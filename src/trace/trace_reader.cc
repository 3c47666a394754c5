#include "trace/trace_reader.h"

#include "sample/vocabulary.h"
#include "trace/analyse/bandwidth.h"
#include "trace/analyse/counters.h"
#include "trace/analyse/critical_path.h"
#include "trace/analyse/device_timeline.h"
#include "trace/analyse/memory_peak.h"
#include "trace/analyse/modules.h"
#include "trace/analyse/ranges.h"
#include "trace/analyse/sequences.h"
#include "trace/analyse/shapes.h"
#include "trace/analyse/stacks.h"
#include "trace/analyse/stragglers.h"
#include "trace/analyse/stream_analysis.h"
#include "trace/read/chrome_file.h"
#include "trace/read/nsight_database.h"
#include "trace/read/rocprof_file.h"

namespace batchtime::trace {
namespace {

TraceBuilder::Parts PartsFor(const Emitter::Target& target) {
  return {.frames = target.WantsAny({"timer_time", "stack_time"}),
          .modules = target.WantsAny({"module_time", "module_inclusive", "class_inclusive"}),
          .shapes = target.WantsAny({"flop", "flop_time", "sized_flop", "operand_bytes",
                                     "peak_flop", "peak_bytes", "no_formula_time"}),
          .message_sizes = target.WantsAny({"collective_time", "collective_bytes",
                                            "sized_collective_time", "bus_bytes", "bus_time"}),
          .allocations = target.WantsAny({"memory_peak", "memory_growth", "memory_reserved",
                                          "allocations", "largest_allocation"}),
          .counters = target.WantsAny({"counted_flop", "counter_value"})};
}

std::vector<Trace> ReadTraces(Input& input, const TraceBuilder::Setup& setup, std::size_t threads,
                              std::size_t window_size) {
  constexpr std::size_t kTellingSize = 256;
  const std::string_view head = input.bytes.Peek(kTellingSize, false);
  if (IsDatabase(head)) return ReadNsightDatabase(input, setup);
  if (IsRocprofFile(head)) return ReadRocprofFile(input, setup);
  std::vector<Trace> traces;
  traces.push_back(ReadChromeFile(input, setup, threads, window_size));
  return traces;
}

/// Each analysis returns at once if the query wants none of its metrics.
void Analyse(const Trace& trace, const TraceBuilder::Parts& parts, const Peaks& peaks,
             Emitter& out) {
  AnalyseStreams(trace, AnalyseHost(trace, out), out);
  AnalyseDeviceTimelines(trace, out);
  AnalyseLaunchers(trace, out);
  AnalyseRanges(trace, out);
  AnalyseModules(trace, out);
  AnalyseShapes(trace, peaks, out);
  AnalyseCriticalPath(trace, out);
  if (parts.message_sizes) AnalyseBandwidth(trace, out);
  AnalyseMemory(trace, out);
  AnalyseCounters(trace, out);
  AnalyseStacks(trace, out);
  out.EndSteps();
}

}  // namespace
}  // namespace batchtime::trace

namespace batchtime {

bool TraceReader::Read(Input& input, std::size_t parser, std::size_t threads,
                       const Destination& destination) {
  const PlannedParser& plan = book_.Compile(parser).plan;
  const trace::Emitter::Target target{*plan.parser->schema, plan.needs, book_.series(),
                                      destination.sink};
  const trace::TraceBuilder::Setup setup{
      *plan.parser, trace::PartsFor(target), {destination.source}, destination.diagnostics};
  std::uint32_t analysed = 0;
  for (const trace::Trace& trace :
       trace::ReadTraces(input, setup, threads, book_.options().chunk_size)) {
    if (trace.types.empty()) continue;
    Labels labels = destination.labels;
    labels.Set(key::kParser, plan.parser->signature.name);
    if (!labels.Get(key::kRank)) labels.Set(key::kRank, trace.rank);
    if (!labels.Get(key::kRun)) labels.Set(key::kRun, Symbol::Integer(1));
    trace::Emitter out(target, labels, trace.steps, analysed++);
    trace::Analyse(trace, setup.parts, peaks_, out);
    if (!WantsRankComparison(target)) continue;
    auto collectives = trace::RankCollectives::Of(trace, destination.source, labels);
    if (collectives.kernels.empty()) continue;
    const std::lock_guard lock(mutex_);
    plan_ = &plan;
    ranks_.push_back(std::move(collectives));
  }
  return analysed > 0;
}

void TraceReader::CompareRanks(SampleSink& sink, Diagnostics& diagnostics) {
  if (plan_ == nullptr) return;
  trace::CompareRanks(ranks_, {*plan_->parser->schema, plan_->needs, book_.series(), sink},
                      diagnostics);
}

}  // namespace batchtime
