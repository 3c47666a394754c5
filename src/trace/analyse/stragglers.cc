#include "trace/analyse/stragglers.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "trace/analyse/stream_analysis.h"

namespace batchtime {
namespace {

/// By step number, then by rank: the last such kernel of that step.
using Meetings = std::map<std::int64_t, std::map<std::size_t, const Collectives::Kernel*>>;

/// A collective under a hundredth of a step cannot be what holds the ranks up.
Nanoseconds ShortestThatMatters(const Collectives& rank) {
  if (rank.steps.empty()) return 0;
  return (rank.steps.back().end - rank.steps.front().start) / std::ssize(rank.steps) / 100;
}

double DeviationOf(const std::map<std::size_t, const Collectives::Kernel*>& kernels) {
  const auto count = static_cast<double>(kernels.size());
  double mean = 0;
  for (const auto& [rank, kernel] : kernels) mean += static_cast<double>(kernel->duration) / count;
  double squares = 0;
  for (const auto& [rank, kernel] : kernels)
    squares += std::pow(static_cast<double>(kernel->duration) - mean, 2);
  return std::sqrt(squares / (count - 1));
}

Meetings MostUneven(const std::vector<Collectives>& ranks) {
  std::map<std::pair<Symbol, Symbol>, Meetings> by_collective;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const Nanoseconds shortest = ShortestThatMatters(ranks[rank]);
    for (const Collectives::Kernel& kernel : ranks[rank].kernels) {
      if (kernel.duration < shortest) continue;
      const std::int64_t step = kernel.step == kNoIndex ? 0 : ranks[rank].steps[kernel.step].number;
      by_collective[{kernel.stream, kernel.name}][step][rank] = &kernel;
    }
  }
  Meetings chosen;
  double largest = -1;
  for (auto& [collective, meetings] : by_collective) {
    std::erase_if(meetings, [](const auto& meeting) { return meeting.second.size() < 2; });
    double deviation = 0;
    for (const auto& [step, kernels] : meetings)
      deviation += DeviationOf(kernels) / static_cast<double>(meetings.size());
    if (meetings.empty() || deviation <= largest) continue;
    largest = deviation;
    chosen = meetings;
  }
  return chosen;
}

}  // namespace

Collectives CollectivesOf(const Trace& trace, const Launches& launches, const Emitter& out,
                          Labels labels) {
  Collectives result{std::move(labels), trace.base_time, out.steps(), {}};
  for (const Stream& stream : trace.streams) {
    for (const Work& work : stream.work) {
      const EventType& type = trace.types[work.type];
      if (type.work_class != trace_class::kComm) continue;
      const std::uint32_t step = StepOf(work, launches, out);
      if (step != kNoIndex || out.steps().empty())
        result.kernels.push_back({stream.id, type.name, step, work.start, work.duration()});
    }
  }
  return result;
}

std::vector<std::vector<Arrival>> FindStragglers(const std::vector<Collectives>& ranks) {
  std::vector<std::vector<Arrival>> arrivals(ranks.size());
  for (const auto& [step, kernels] : MostUneven(ranks)) {
    std::vector<Decimal> starts;
    for (const auto& [rank, kernel] : kernels)
      starts.push_back(Decimal(ranks[rank].base_time) + Decimal(kernel->start));
    const auto [first, last] = std::ranges::minmax(starts);
    auto start = starts.begin();
    for (const auto& [rank, kernel] : kernels) {
      arrivals[rank].push_back(
          {kernel->step, kernel->name, (*start - first).ToInteger().value_or(0), *start == last});
      ++start;
    }
  }
  return arrivals;
}

}  // namespace batchtime
