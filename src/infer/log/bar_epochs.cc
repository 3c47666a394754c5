#include "infer/log/bar_epochs.h"

#include <algorithm>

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

}  // namespace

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
