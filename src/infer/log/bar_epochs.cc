#include "infer/log/bar_epochs.h"

#include <algorithm>

#include "infer/log/bar_nesting.h"
#include "infer/log/time_columns.h"

namespace batchtime::infer {
namespace {

/// For each record of the family, how far the bar had got; NaN where another was at work.
std::vector<double> CountsAt(const Family& family, const BarSeries& bar, double total) {
  std::vector<double> counts;
  for (const Record& record : family.records) {
    const std::size_t next = bar.family->RecordsUpTo(record.order);
    counts.push_back(
        next > 0 && bar.count().totals[next - 1] == total ? bar.count().values[next - 1] : NAN);
  }
  return counts;
}

/// Lines that were written all at once stand at one count, and so give no length.
double LengthByNumbers(const Family& family, const Column& epoch, const BarSeries& bar,
                       double total) {
  const std::vector<double> counts = CountsAt(family, bar, total);
  std::vector<double> lengths;
  const Progress progress = Follow({&family, &epoch});
  for (const Interval& at : progress.intervals) {
    if (counts[at.to] >= counts[at.from])
      lengths.push_back((counts[at.to] - counts[at.from]) / at.count);
  }
  const double length = total / std::round(total / LowerMedian(lengths));
  const auto agrees = [&](double one) { return WithinFactor(one, length, 1.1); };
  const auto agreeing = std::ranges::count_if(lengths, agrees);
  return length >= 2 && 2 * length <= total && 10 * agreeing >= 6 * std::ssize(lengths)
             ? std::round(length)
             : 0;
}

const Column* FindFractionsBesideBar(const Family& family) {
  const Column* epoch = family.bar || family.evaluates ? nullptr : FindFractionOfEpochs(family);
  return epoch != nullptr && !epoch->whole ? epoch : nullptr;
}

double LengthByPrintedEpochs(const BarSeries& bar, double total, const Survey& survey) {
  for (const Family& family : survey.families) {
    double length = 0;
    if (const Column* fractions = FindFractionsBesideBar(family)) {
      length = LengthByFractions(CountsAt(family, bar, total), *fractions, total);
    } else if (const Column* epoch =
                   family.bar || family.size() < 2 ? nullptr : FindEpochColumn(family, nullptr)) {
      length = LengthByNumbers(family, *epoch, bar, total);
    }
    if (length > 0) return length;
  }
  return 0;
}

/// Whether epoch numbers, in its title or in the lines between its states, keep up with its count.
bool KeepsUpWithEpochs(const BarSeries& series, const Survey& survey) {
  const BarSeries::Round pass = series.passes.front();
  std::size_t record = pass.last;
  const double first_epoch = survey.lines[series.OrderOf(pass.first)].epoch;
  const double first_count = series.count().values[pass.first];
  for (std::size_t order = series.OrderOf(pass.last) + 1; order-- > series.OrderOf(pass.first);) {
    while (series.OrderOf(record) > order || !series.Has(record)) --record;
    const double epoch = survey.lines[order].epoch;
    const double count = series.count().values[record];
    if (!std::isnan(epoch))
      return count >= 2 && epoch >= 2 && (epoch != first_epoch || count <= first_count + 1) &&
             std::abs(epoch - count) <= 1 + (pass.last > pass.first ? 0.1 * count : 0);
  }
  return false;
}

/// Whether the log goes on to another epoch once for each of its items but the first of a run. The
/// lines may be written long after the bar.
bool HasItemForEachEpoch(const BarSeries& series, const Survey& survey) {
  const double later_items = series.Items() - static_cast<double>(series.passes.size());
  const auto epochs = static_cast<double>(survey.next_epochs().size());
  return later_items > 0 && epochs >= 0.9 * later_items && epochs <= series.Items();
}

/// Whether it counts beyond the epochs that the log has, or fills once in each that it names.
bool IsWithinNamedEpochs(const BarSeries& series, const Survey& survey) {
  const std::vector<double>& counts = survey.settings.epoch_counts;
  if (!counts.empty() && series.total > std::ranges::max(counts)) return true;
  const auto epoch_before = [&](const BarSeries::Round& pass) {
    return survey.EpochBefore(series.OrderOf(pass.first));
  };
  return series.passes.size() > 1 &&
         epoch_before(series.passes.back()) == epoch_before(series.passes.end()[-2]) + 1;
}

/// Nobody validates after every step.
bool ValidatesAfterEachItem(const BarSeries& series, const Survey& survey) {
  const BarSeries::Round pass = series.passes.front();
  const double items = series.count().values[pass.last] - series.count().values[pass.first];
  double validated = 0;
  for (std::size_t i = pass.first; i < pass.last; ++i) {
    const std::span between = survey.Between(series.OrderOf(i), series.OrderOf(i + 1));
    validated += std::ranges::any_of(between, &Survey::Sign::has_evaluation) ? 1 : 0;
  }
  const auto changes_with_each = [&](const Column& column) {
    const auto shown = std::span(column.values).first(pass.last + 1).subspan(pass.first);
    double changes = 0;
    for (std::size_t i = 1; i < shown.size(); ++i)
      changes += std::abs(shown[i] - shown[i - 1]) > 0 ? 1 : 0;
    return column.name().Has(sense::kEvaluation) && changes >= 0.6 * items;
  };
  return items >= 2 && (validated >= 0.8 * items ||
                        (items >= 5 && series.passes.size() == 1 &&
                         std::ranges::any_of(series.family->columns, changes_with_each)));
}

}  // namespace

bool IsOverEpochs(const BarSeries& series, std::span<const BarSeries> all, const Survey& survey) {
  const Family& family = *series.family;
  const Column* epoch = FindEpochColumn(family, &series.count());
  if (HasAny(family.bar->unit, sense::kEpoch) || KeepsUpWithEpochs(series, survey)) return true;
  if (epoch != nullptr && epoch->in_head) return false;
  if (ValidatesAfterEachItem(series, survey)) return true;
  if (HasAny(family.head_senses, sense::kEpoch) && family.head == 0)
    return !IsWithinNamedEpochs(series, survey);
  const auto trains_in_each = [&](const BarSeries& inner) {
    const double counts = inner.confidence > 0 ? CountsPerPass(series, inner) : 0;
    return counts >= 0.5 && counts <= 1.5;
  };
  if (HasAny(family.head_senses, sense::kStep)) return false;
  if (std::ranges::any_of(all, trains_in_each) || HasItemForEachEpoch(series, survey)) return true;
  if (series.passes.size() > 1) return false;
  const double count = series.count().values[series.passes[0].last];
  return Contains(survey.settings.epoch_counts, series.total) ||
         std::ranges::any_of(all, [&](const BarSeries& inner) {
           return inner.passes.size() > 1 && series.seconds > 0.7 * inner.seconds &&
                  std::abs(static_cast<double>(inner.passes.size()) - count) <= 1;
         });
}

bool HasFractionsOfEpochs(const BarRole& role) {
  const Family* lines = role.meanwhile != nullptr ? role.meanwhile : role.result;
  return lines != nullptr && FindFractionsBesideBar(*lines) != nullptr;
}

EpochLengths StepsOfPrintedEpochs(const BarSeries& bar, const Survey& survey) {
  EpochLengths lengths;
  if (bar.total == 0 || bar.totals.size() > kMostListedTotals) return lengths;
  for (const double total : bar.totals) {
    if (const double length = LengthByPrintedEpochs(bar, total, survey); length > 0)
      lengths[total] = length;
  }
  return lengths.contains(bar.total) ? lengths : EpochLengths();
}

EpochLengths StepsOfSummedUpEpochs(const BarSeries& bar, const Survey& survey) {
  constexpr double kFewestStates = 20;  // In an epoch.
  if (bar.passes.size() > 1 || bar.total == 0 || !bar.StartsAtZero() || !bar.holds_validation)
    return {};
  for (const Family& family : survey.families) {
    const Column* epochs = FindFractionOfEpochs(family);
    if (epochs == nullptr || family.size() > 1 || !SumsUpRun(family)) continue;
    const BarSeries::Round pass = bar.passes[0];
    const double steps = bar.count().values[pass.last] / epochs->usual;
    if (epochs->usual >= 1 && steps == std::floor(steps) &&
        static_cast<double>(pass.last - pass.first) >= kFewestStates * epochs->usual)
      return {{bar.total, steps}};
  }
  return {};
}

EpochLengths StepsOfStatedEpochs(const BarSeries& bar, const Survey& survey) {
  if (bar.passes.size() > 1 || bar.total == 0) return {};
  // A limit on the steps overrules the number of epochs, and fractions would have shown that.
  const bool has_count = survey.settings.epoch_counts.size() == 1 &&
                         survey.settings.epoch_counts[0] > 1 &&
                         std::ranges::none_of(survey.families, FindFractionsBesideBar);
  const double steps = survey.settings.steps_per_epoch > 0 ? survey.settings.steps_per_epoch
                       : has_count ? bar.total / survey.settings.epoch_counts[0]
                                   : 0;
  const bool divides = steps > 0 && steps == std::floor(steps) && std::fmod(bar.total, steps) == 0;
  if (!divides || bar.count().values[bar.passes[0].last] < steps) return {};
  return {{bar.total, steps}};
}

}  // namespace batchtime::infer
