#include "infer/log/bar_series.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "infer/log/progress.h"

namespace batchtime::infer {
namespace {

constexpr std::int64_t kLargestBatch = 1024;

/// The greatest common divisor of the counts of its first filling, and how many different ones it
/// has.
std::pair<std::int64_t, std::size_t> DivisorOfCounts(const BarSeries& series) {
  const Column& count = series.count();
  std::int64_t divisor = 0;
  std::size_t states = 0;
  double before = 0;
  for (std::size_t i = series.passes.front().first; i <= series.passes.front().last; ++i) {
    const double items = count.values[i];
    if (!series.Has(i) || items == count.totals[i] || items > 1e15) continue;
    divisor = std::gcd(divisor, static_cast<std::int64_t>(items));
    states += std::exchange(before, items) != items ? 1 : 0;
  }
  return {divisor, states};
}

std::optional<BarSeries::Skip> FindSkipIn(const BarSeries& series, const BarSeries::Round& pass) {
  constexpr double kFaster = 20;
  constexpr double kLongEnough = 20;  // Seconds, and steps, of what follows.
  const std::vector<double>& counts = series.count().values;
  const std::vector<double>& elapsed = series.elapsed().values;
  // The skipping ends where the bar is furthest ahead of an even pace.
  const auto lead = [&](std::size_t i) {
    return series.Has(i) ? counts[i] / counts[pass.last] - elapsed[i] / (elapsed[pass.last] + 1)
                         : 0;
  };
  std::size_t end = pass.first;
  for (std::size_t i = pass.first; i < pass.last; ++i) end = lead(i) > lead(end) ? i : end;
  constexpr double kLongestSkip = 120;  // Seconds.
  if (end == pass.first || elapsed[end] > kLongestSkip ||
      elapsed[pass.last] - elapsed[end] < kLongEnough ||
      counts[pass.last] - counts[end] < kLongEnough)
    return std::nullopt;
  // By the fastest quarter of what follows, since a job may also have stood still.
  double trainable = 0;
  for (std::size_t quarter = 0; quarter < 4; ++quarter) {
    const std::size_t from = end + (pass.last - end) * quarter / 4;
    const std::size_t to = end + (pass.last - end) * (quarter + 1) / 4;
    const double rate = (counts[to] - counts[from]) / std::max(elapsed[to] - elapsed[from], 1.0);
    trainable = std::max(trainable, (elapsed[end] + 1) * rate);
  }
  if (counts[end] - counts[pass.first] < kFaster * trainable) return std::nullopt;
  return BarSeries::Skip{elapsed[end], std::ceil(4 * trainable)};
}

/// Whether its count jumps to where the job had stopped.
bool IsResumed(const BarSeries& series, const BarSeries::Round& pass) {
  if (FindSkipIn(series, pass)) return false;
  constexpr double kLongEnough = 3;  // Seconds, since they are whole.
  const std::vector<double>& counts = series.count().values;
  const std::vector<double>& elapsed = series.elapsed().values;
  const double seen = elapsed[pass.last] - elapsed[pass.first];
  const double later_pace = seen / (counts[pass.last] - counts[pass.first]);
  if (seen >= kLongEnough && counts[pass.first] > 1 &&
      later_pace * counts[pass.first] > 3 * (elapsed[pass.first] + kLongEnough))
    return true;
  const double by_rate = series.family->records[pass.last].printed_pace * counts[pass.last];
  return by_rate >= 5 * (elapsed[pass.last] + kLongEnough);
}

}  // namespace

std::vector<BarSeries> SeriesOf(const Family& family) {
  std::map<double, BarSeries> by_total;
  std::map<double, std::size_t> empty_at;  // By total.
  const Column& count = family.columns[family.head];
  const Column& elapsed = family.columns[family.head + 1];
  if (!count.whole) return {};
  const Column* epoch = FindEpochColumn(family, &count);
  for (std::size_t i = 0; i < family.size(); ++i) {
    if (count.values[i] == 0) empty_at[count.totals[i]] = i;
    if (!(count.values[i] > 0)) continue;
    auto& passes = by_total.try_emplace(count.totals[i], BarSeries{&family, count.totals[i]})
                       .first->second.passes;
    const std::size_t last = passes.empty() ? 0 : passes.back().last;
    // A bar that closes is drawn again with the same time, perhaps on the next line.
    const std::int64_t redrawn_within = elapsed.values[i] == elapsed.values[last] ? 1 : 0;
    const bool finished_earlier =
        !passes.empty() && count.values[passes.back().first] == count.totals[last] &&
        family.records[i].line.number > family.records[last].line.number + redrawn_within &&
        family.records[i].text != family.records[last].text;
    // Some logs keep only the last state of each epoch, and two may take equally long.
    const bool next_epoch = epoch != nullptr && !passes.empty() && passes.back().first == last &&
                            count.values[i] == count.values[last] &&
                            2 * count.values[i] > count.totals[i] &&
                            epoch->values[i] > epoch->values[last];
    // A quick bar is drawn only when it is empty and when it is full.
    const auto emptied = empty_at.find(count.totals[i]);
    const bool refills = count.values[last] == count.totals[last] && emptied != empty_at.end() &&
                         emptied->second > last;
    if (passes.empty() || next_epoch || refills || count.values[i] < count.values[last] ||
        elapsed.values[i] < elapsed.values[last] || finished_earlier) {
      const auto empty = empty_at.extract(count.totals[i]);
      passes.push_back({i, i, empty ? empty.mapped() : i});
    }
    passes.back().last = i;
  }
  std::vector<BarSeries> all;
  all.reserve(by_total.size());
  for (auto& [total, series] : by_total) {
    series.SetPasses(std::move(series.passes));
    all.push_back(std::move(series));
  }
  return all;
}

void BarSeries::SetPasses(std::vector<Round> sorted) {
  passes = std::move(sorted);
  seconds = 0;
  for (const Round& pass : passes) seconds += SecondsOf(pass);
}

double BarSeries::Pace() const {
  double timed = 0;
  double items = 0;
  const bool is_resumed = !StartsAtZero();
  for (const Round& pass : passes) {
    const bool has_start = is_resumed && pass.last > pass.first;
    timed +=
        has_start ? elapsed().values[pass.last] - elapsed().values[pass.first] : SecondsOf(pass);
    items += count().values[pass.last] - (has_start ? count().values[pass.first] : 0);
  }
  return timed / items;
}

double BarSeries::UsualPace() const {
  std::vector<double> paces;
  paces.reserve(passes.size());
  for (const Round& pass : passes) paces.push_back(PaceOf(pass));
  return LowerMedian(std::move(paces));
}

double BarSeries::LongestPass() const {
  double longest = 0;
  for (const Round& pass : passes) longest = std::max(longest, SecondsOf(pass));
  return longest;
}

double BarSeries::Items() const {
  double items = 0;
  for (const Round& pass : passes) items += count().values[pass.last];
  return items;
}

double BarSeries::SecondsOf(const Round& pass) const {
  const double whole = elapsed().values[pass.last];
  return std::clamp(family->records[pass.last].printed_pace * count().values[pass.last], whole,
                    whole + 1);
}

bool BarSeries::FillsInEachEpoch() const {
  const Column* epoch = FindEpochColumn(*family, &count());
  if (epoch == nullptr) return false;
  // A title may lag behind by a state or two.
  const auto spans_epochs = [&](const Round& pass) {
    return epoch->values[std::midpoint(pass.first, pass.last)] != epoch->values[pass.last] ||
           epoch->values[pass.last] > epoch->values[pass.first] + 1;
  };
  return std::ranges::none_of(passes, spans_epochs);
}

bool BarSeries::MaySpanRuns() const {
  constexpr std::size_t kFewRuns = 4;
  return passes.size() <= kFewRuns && !FillsInEachEpoch();
}

bool BarSeries::ShowsOnlyEnds() const {
  if (!count().IsAtTotal() || !hidden_validations.empty()) return false;
  const std::vector<Record>& records = family->records;
  for (std::size_t i = 2; i < records.size(); ++i) {
    if (records[i].line.number == records[i - 2].line.number + 2 &&
        elapsed().values[i] != elapsed().values[i - 1] &&
        elapsed().values[i - 1] != elapsed().values[i - 2])
      return true;
  }
  return false;
}

bool BarSeries::StartsAtZero() const {
  // Among the bars of many epochs, one that was resumed matters less than all their first steps.
  const std::size_t judged = MaySpanRuns() ? passes.size() : 1;
  return std::ranges::none_of(std::span(passes).first(judged),
                              [&](const Round& pass) { return IsResumed(*this, pass); });
}

std::optional<BarSeries::Skip> BarSeries::FindSkip() const {
  for (const Round& pass : passes) {
    if (const std::optional<Skip> skip = FindSkipIn(*this, pass)) return skip;
  }
  return std::nullopt;
}

bool BarSeries::CountsSteps() const {
  const Senses unit = family->bar->unit;
  if (unit != 0 && !HasAny(unit, sense::kStep)) return false;
  const auto [divisor, states] = DivisorOfCounts(*this);
  const bool named = HasAny(family->head_senses, sense::kStep);
  return states < 4 || divisor % 8 != 0 || divisor > kLargestBatch || named || total > 1e6;
}

double BarSeries::ItemsPerStep() const {
  if (CountsSteps()) return 1;
  constexpr std::size_t kFewestStates = 8;
  const Senses unit = family->bar->unit;
  const auto [divisor, states] = DivisorOfCounts(*this);
  const bool shows =
      states >= kFewestStates && divisor <= kLargestBatch && HasAny(unit, sense::kSample);
  return shows ? static_cast<double>(divisor) : 0;
}

double BarSeries::Length() const {
  if (total > 0) return total;
  std::vector<double> ends;
  ends.reserve(passes.size());
  for (const Round& pass : passes) ends.push_back(count().values[pass.last]);
  const double longest = std::ranges::max(ends);
  const auto full = std::ranges::count(ends, longest);
  return full > 1 && 2 * full >= std::ssize(ends) ? longest : 0;
}

}  // namespace batchtime::infer
