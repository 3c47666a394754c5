#include "trace/analyse/stragglers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "sample/vocabulary.h"

namespace batchtime::trace {
namespace {

constexpr Problem kRepeatedTrace{"repeated_trace", "Give only one of the two."};
constexpr std::array<TraceMetric, 6> kComparisonMetrics = {"comm_wait",      "comm_transfer",
                                                           "comm_unmatched", "kept_waiting",
                                                           "arrival_delay",  "arrived_last"};

/// Kernels that end further apart than this belong to different jobs.
constexpr Nanoseconds kSameJob = 1'000'000'000;
/// The kernels of one collective end together, but for the error of the ranks' clocks.
constexpr Nanoseconds kLargestClockError = 5'000'000;

/// One rank's part in a collective.
struct Participant {
  std::uint32_t rank;  // A position in the list of ranks.
  std::uint32_t kernel;
  std::uint32_t siblings = 0;  // How many of that kind its rank has in the step.
  Nanoseconds start;
  Nanoseconds end;
};

struct Standing {
  Nanoseconds wait = -1;  // Negative if the kernel found no match.
  Nanoseconds kept_waiting = 0;
  bool estimated = false;
  bool last = false;
  bool most_uneven = false;  // Of its step.
  Nanoseconds delay = 0;     // After the first rank.
};

class RankComparison {
 public:
  explicit RankComparison(std::vector<const RankCollectives*> ranks) : ranks_(std::move(ranks)) {
    for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) Gather(rank);
    for (auto& [collective, participants] : collectives_) {
      std::ranges::stable_sort(participants, {}, &Participant::end);
      Match(participants);
    }
  }

  bool ranks_meet() const { return ranks_meet_; }

  void Emit(std::uint32_t rank, const Emitter::Target& target) {
    const RankCollectives& own = *ranks_[rank];
    std::vector<Step> steps;
    for (const std::int64_t number : own.steps) steps.push_back({0, 0, 0, number});
    Emitter out(target, own.labels, steps);
    const auto [wait, transfer, unmatched, kept_waiting, delay, last] = std::apply(
        [&](auto... metric) { return std::array{out.Open(metric)...}; }, kComparisonMetrics);
    for (const auto& [step, uneven] : most_uneven_[rank])
      standings_[rank][uneven.second].most_uneven = true;
    for (std::size_t i = 0; i < own.kernels.size(); ++i) {
      const RankCollectives::Kernel& kernel = own.kernels[i];
      const Standing& standing = standings_[rank][i];
      const Emitter::LabelList labels = {{key::kName, own.kinds[kernel.kind].name},
                                         {key::kDevice, own.kinds[kernel.kind].device}};
      if (standing.wait < 0) {
        out.Emit(unmatched, kernel.step, kernel.duration, labels);
        continue;
      }
      out.Emit(wait, kernel.step, standing.wait, labels, standing.estimated);
      out.Emit(transfer, kernel.step, kernel.duration - standing.wait, labels, standing.estimated);
      out.Emit(kept_waiting, kernel.step, standing.kept_waiting, labels, standing.estimated);
      if (!standing.most_uneven) continue;
      out.Emit(last, kernel.step, standing.last ? 1 : 0, labels);
      out.Emit(delay, kernel.step, standing.delay, labels, standing.estimated);
    }
    target.sink.EndSource();
  }

 private:
  void Gather(std::uint32_t rank) {
    const RankCollectives& own = *ranks_[rank];
    const Labels job =
        own.labels.WithKeys([](Symbol name) { return name != key::kSource && name != key::kRank; });
    const std::size_t job_id = jobs_.try_emplace(job, jobs_.size()).first->second;
    HashMap<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> counts;  // By step and kind.
    for (const RankCollectives::Kernel& kernel : own.kernels) ++counts[{kernel.step, kernel.kind}];
    auto left = counts;
    for (std::uint32_t i = 0; i < own.kernels.size(); ++i) {
      const RankCollectives::Kernel& kernel = own.kernels[i];
      const RankCollectives::Kind& kind = own.kinds[kernel.kind];
      const std::uint32_t count = counts[{kernel.step, kernel.kind}];
      const std::int64_t step = kernel.step == kNoIndex ? -1 : own.steps[kernel.step];
      collectives_[{job_id, step, kind.process_group, kind.name,
                    count - left[{kernel.step, kernel.kind}]--}]
          .push_back({rank, i, count, kernel.start, kernel.start + kernel.duration});
    }
    standings_.emplace_back(own.kernels.size());
    most_uneven_.emplace_back();
  }

  /// Who a participant is. Two with the same identity are of different jobs.
  std::pair<Symbol, Symbol> IdentityOf(const Participant& participant) const {
    const RankCollectives& own = *ranks_[participant.rank];
    const Symbol rank = own.labels.Get(key::kRank);
    return {rank ? rank : own.source, own.kinds[own.kernels[participant.kernel].kind].device};
  }

  void Match(std::span<const Participant> by_end) {
    while (!by_end.empty()) {
      HashSet<std::pair<Symbol, Symbol>> present;
      std::size_t size = 0;
      while (size < by_end.size() && by_end[size].end - by_end[0].end <= kSameJob &&
             present.insert(IdentityOf(by_end[size])).second)
        ++size;
      const std::span together = by_end.first(size);
      const bool same_counts = std::ranges::adjacent_find(together, std::not_equal_to(),
                                                          &Participant::siblings) == together.end();
      ranks_meet_ |= size > 1;
      const bool end_together = together.back().end - together.front().end <= kLargestClockError;
      if (size > 1 && same_counts && end_together) Judge(together);
      by_end = by_end.subspan(size);
    }
  }

  /// A rank waits from its start to the last rank's. If one seems to have ended before that, the
  /// clocks disagree, and the kernels are taken to have ended together.
  void Judge(std::span<const Participant> together) {
    const bool estimated =
        std::ranges::max(together, {}, &Participant::start).start > together.front().end;
    const auto arrival = [&](const Participant& one) {
      return estimated ? one.start - one.end : one.start;
    };
    const auto [first, last] = std::ranges::minmax(together, {}, arrival);
    const Nanoseconds spread = arrival(last) - arrival(first);
    WideSum all_waits = 0;
    for (const Participant& one : together) all_waits += arrival(last) - arrival(one);
    for (const Participant& one : together) {
      Standing& standing = standings_[one.rank][one.kernel];
      standing.wait = arrival(last) - arrival(one);
      standing.delay = arrival(one) - arrival(first);
      standing.last = standing.wait == 0;
      standing.estimated = estimated;
      if (one.rank == last.rank && one.kernel == last.kernel)
        standing.kept_waiting = static_cast<Nanoseconds>(all_waits / (std::ssize(together) - 1));
      const RankCollectives::Kernel& kernel = ranks_[one.rank]->kernels[one.kernel];
      if (kernel.step == kNoIndex && !ranks_[one.rank]->steps.empty()) continue;
      const std::pair candidate(spread, one.kernel);
      auto& best = most_uneven_[one.rank]
                       .try_emplace({kernel.step, IdentityOf(one).second}, candidate)
                       .first->second;
      best = std::max(best, candidate);
    }
  }

  std::vector<const RankCollectives*> ranks_;
  HashMap<Labels, std::size_t> jobs_;
  // By job, step number, process group, name and position.
  HashMap<std::tuple<std::size_t, std::int64_t, Symbol, Symbol, std::uint32_t>,
          std::vector<Participant>>
      collectives_;
  std::vector<std::vector<Standing>> standings_;  // Of each kernel of each rank.
  // For each rank, by step and device: the widest spread of arrivals, and its kernel.
  std::vector<HashMap<std::pair<std::uint32_t, Symbol>, std::pair<Nanoseconds, std::uint32_t>>>
      most_uneven_;
  bool ranks_meet_ = false;
};

/// In the order of their sources.
std::vector<const RankCollectives*> WithoutRepeats(const std::vector<RankCollectives>& ranks,
                                                   Diagnostics& diagnostics) {
  std::vector<const RankCollectives*> all;
  all.reserve(ranks.size());
  for (const RankCollectives& rank : ranks) all.push_back(&rank);
  std::ranges::stable_sort(all, {}, &RankCollectives::source);
  HashMap<std::pair<Labels, Nanoseconds>, const RankCollectives*> seen;
  std::erase_if(all, [&](const RankCollectives* rank) {
    if (rank->kernels.empty()) return true;
    const Labels labels = rank->labels.WithKeys([](Symbol name) { return name != key::kSource; });
    const auto [entry, added] = seen.try_emplace({labels, rank->kernels.front().start}, rank);
    if (added || entry->second->kernels != rank->kernels) return false;
    diagnostics.Add(kRepeatedTrace, {rank->source},
                    fmt::format("holds the same trace as {}, and is not compared with other ranks",
                                entry->second->source.str()));
    return true;
  });
  return all;
}

}  // namespace

bool WantsRankComparison(const Emitter::Target& target) {
  return std::ranges::any_of(kComparisonMetrics, [&](TraceMetric m) { return target.Wants(m); });
}

bool IsFromRankComparison(Symbol metric) {
  return std::ranges::count(kComparisonMetrics, metric.text(), &TraceMetric::name) > 0;
}

void CompareRanks(const std::vector<RankCollectives>& ranks, const Emitter::Target& target,
                  Diagnostics& diagnostics) {
  const std::vector<const RankCollectives*> distinct = WithoutRepeats(ranks, diagnostics);
  RankComparison comparison(distinct);
  if (!comparison.ranks_meet()) return;
  for (std::uint32_t rank = 0; rank < distinct.size(); ++rank) comparison.Emit(rank, target);
}

}  // namespace batchtime::trace
