#include "report/insight/trace_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// docs/traces.md lists these thresholds.
/// With the device busy for this much of the host's part, a faster host alone would gain little.
constexpr double kBusyDevice = 0.8;
/// Communication that is this much waiting is a late rank's fault, and not the network's.
constexpr double kMostlyWaiting = 0.5;
/// Waiting for this share of the critical path is worth a sentence under any verdict.
constexpr double kNotableWait = 0.1;

struct PathTotals {
  std::map<std::string, Decimal, std::less<>> bounds;  // Here `host` includes `host_and_device`.
  Decimal host_and_device;
  Decimal whole;
  HashSet<Labels> traces;
  bool has_device = false;
  Decimal comm_wait;
  Decimal comm_transfer;
  std::map<std::pair<Symbol, Symbol>, Decimal> kept_waiting;  // By rank, or else by source.

  explicit PathTotals(const Summary& summary) {
    const Symbol bound_key("bound");
    for (const Summary::Group& group : summary.groups) {
      const Summary::Cell& cell = summary.cells[group.cell];
      const Labels& scope = summary.scopes[group.scope].labels;
      const std::string_view metric = cell.metric.text();
      const Decimal& sum = group.aggregate.sum;
      has_device |= static_cast<bool>(cell.labels.Get(key::kDevice));
      if (metric == "bound_time" && cell.labels.Get(bound_key)) {
        const std::string bound = cell.labels.Get(bound_key).str();
        bounds[bound == "host_and_device" ? "host" : bound] += sum;
        if (bound == "host_and_device") host_and_device += sum;
        whole += sum;
        traces.insert(scope.WithKeys([](Symbol name) { return name != key::kBatch; }));
      }
      if (metric == "comm_wait") comm_wait += sum;
      if (metric == "comm_transfer") comm_transfer += sum;
      if (metric != "kept_waiting") continue;
      const Symbol who = scope.Get(key::kRank) ? key::kRank : key::kSource;
      kept_waiting[{who, scope.Get(who)}] += sum;
    }
  }

  double PerTrace(const Decimal& time) const {
    return time.ToDouble() / static_cast<double>(traces.size());
  }

  /// "Bound by X: Y takes 40.0% of the critical path, 4 ms of 10 ms"
  Finding Verdict(std::string_view bound, std::string_view part, const Decimal& time,
                  std::string more) const {
    return {PerTrace(time),
            fmt::format(
                "Bound by {}: {} {} of the critical path, {} of {}{}", bound, part,
                SayShare(time, whole), SayDuration(PerTrace(time)), SayDuration(PerTrace(whole)),
                traces.size() > 1 ? fmt::format(" (the mean of {} traces)", traces.size()) : ""),
            std::move(more)};
  }
};

Finding HostVerdict(const PathTotals& path, const Decimal& host) {
  if (!path.has_device)
    return path.Verdict("compute on the host", "its work is", host, "--section operators");
  if (path.host_and_device.ToDouble() > kBusyDevice * host.ToDouble()) {
    return path.Verdict("the host and the device alike", "both are busy for", path.host_and_device,
                        "--section critical-path");
  }
  return path.Verdict("the host", "the device idles while the host works for",
                      host - path.host_and_device, "--section critical-path");
}

/// "80.0% of communication is waiting, most of all for rank 3, ..."; empty unless most of it is.
std::string SayLateRank(const PathTotals& path) {
  const Decimal matched = path.comm_wait + path.comm_transfer;
  if (path.kept_waiting.empty() || path.comm_wait.ToDouble() <= kMostlyWaiting * matched.ToDouble())
    return "";
  const auto& [who, lost] = *std::ranges::max_element(
      path.kept_waiting, {}, [](const auto& entry) { return entry.second; });
  return fmt::format(
      "{} of communication is waiting, most of all for {}, which costs the others {}",
      SayShare(path.comm_wait, matched), SayLabel(who.first.text(), who.second),
      SayDuration(lost.ToDouble()));
}

Finding VerdictOn(const PathTotals& path, std::string_view bound, const Decimal& time) {
  if (bound == "host") return HostVerdict(path, time);
  if (bound == "data")
    return path.Verdict("the dataloader", "waiting for it takes", time, "-m data_time --by batch");
  if (bound == "comm")
    return path.Verdict("communication", "it takes", time, "--section collectives");
  if (bound == "blocked") {
    return path.Verdict(
        "blocking calls",
        "the host is in copies and synchronisations, while no work that the trace holds runs, for",
        time, "--section operators");
  }
  if (bound == "memory") return path.Verdict("copies", "they take", time, "--section memory");
  if (bound == "gaps")
    return path.Verdict("the gaps between kernels", "the device idles for", time, "--section idle");
  return path.Verdict("compute", "kernels take", time, "--section critical-path");
}

}  // namespace

std::vector<Finding> TraceVerdict(const Summary& summary) {
  const PathTotals path(summary);
  if (path.whole <= Decimal()) return {};
  const auto& [bound, time] =
      *std::ranges::max_element(path.bounds, {}, [](const auto& entry) { return entry.second; });
  const std::string late_rank = SayLateRank(path);
  if (bound == "comm" && !late_rank.empty()) {
    Finding verdict =
        path.Verdict("a late rank", "communication takes", time, "--section stragglers");
    verdict.sentence += "; " + late_rank;
    return {verdict};
  }
  std::vector<Finding> findings = {VerdictOn(path, bound, time)};
  if (!late_rank.empty() && path.comm_wait.ToDouble() > kNotableWait * path.whole.ToDouble())
    findings.push_back(
        {path.PerTrace(path.comm_wait), "A rank is late: " + late_rank, "--section stragglers"});
  return findings;
}

}  // namespace batchtime
