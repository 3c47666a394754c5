#include "report/compare/change.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/compare/pairing.h"

namespace batchtime {

Figure PercentChange(const Figure& before, const Figure& after) {
  if (!before || !after) return std::nullopt;
  return Quotient((*after - *before) * Decimal(100), std::max(*before, -*before));
}

bool Change::is_worse() const {
  if (!before || !after || *before == *after || metric.better == Better::kNeither) return false;
  return (*after > *before) == (metric.better == Better::kLower);
}

Figure ShareWithoutGains(const Change& change, const Level& before, const Level& after) {
  if (before.parts.empty() || before.parts.size() != after.parts.size() || !change.is_worse() ||
      change.metric.better != Better::kLower)
    return std::nullopt;
  std::vector<const Decimal*> parts;
  parts.reserve(before.parts.size());
  for (std::size_t i = 0; i < before.parts.size(); ++i)
    parts.push_back(&std::max(before.parts[i], after.parts[i]));
  const Figure share = change.metric.formula
                           ? change.metric.formula->Compute(parts)
                           : Quotient(*change.before * *parts[0], before.parts[0]);
  return share && *share < *change.after ? share : Figure();
}

void SettleVerdict(Change& change) {
  if (!change.before || !change.after) return;
  if (change.difference().is_zero()) change.verdict = Change::Verdict::kSame;
  const Figure& own = change.after_without_gains;
  const bool mostly_by_gains = own && *own + *own < *change.before + *change.after;
  if (mostly_by_gains && (change.verdict == Change::Verdict::kNoise || *own <= *change.before))
    change.verdict = Change::Verdict::kWholeShrank;
}

bool Fails(const Change& change, const Decimal& limit) {
  const bool counts =
      change.verdict == Change::Verdict::kReal || change.verdict == Change::Verdict::kTooFew;
  // Missing for a rise from zero, which passes any limit.
  const Figure moved = PercentChange(
      change.before, change.after_without_gains ? change.after_without_gains : change.after);
  return counts && change.is_worse() && !(moved && *moved <= limit && -*moved <= limit);
}

Symbol VerdictOf(const Change& change) {
  switch (change.verdict) {
    case Change::Verdict::kSame: return Symbol("same");
    case Change::Verdict::kNoise: return Symbol("noise");
    case Change::Verdict::kTooFew: return Symbol("too few samples");
    case Change::Verdict::kAdded: return Symbol("added");
    case Change::Verdict::kRemoved: return Symbol("removed");
    case Change::Verdict::kWholeShrank: return Symbol("whole shrank");
    case Change::Verdict::kApartByChance:
    case Change::Verdict::kReal: break;
  }
  if (change.metric.better == Better::kNeither) return Symbol("changed");
  return Symbol(change.is_worse() ? "worse" : "better");
}

Figure FigureOfP(const Change& change) {
  return change.p ? Figure(Decimal::Approximate(*change.p).WithDecimals(12)) : Figure();
}

std::string SayFailure(const Change& change, const std::vector<Symbol>& keys,
                       const std::string& run) {
  const Figure percent = PercentChange(change.before, change.after);
  return fmt::format(
      "{} got worse{}{}{}", SayRow(change.metric.name, keys, change.key),
      percent ? fmt::format(" by {:.1f}%", std::abs(percent->ToDouble())) : ", from zero",
      run.empty() ? "" : " in " + run,
      change.verdict == Change::Verdict::kTooFew ? ", with too few samples to rule out noise" : "");
}

}  // namespace batchtime
