#include "extract/apply/running_mean.h"

#include <algorithm>
#include <utility>

namespace batchtime {

void RunningMean::Add(const MeanLine& line, std::int64_t batches) {
  const auto& means = line.means;
  const bool every_batch_printed = !latest_ && batches == emitted_.batches + 1 &&
                                   std::ranges::all_of(means, [](const PrintedMean& printed) {
                                     return printed.last != nullptr || printed.mean == nullptr;
                                   });
  Point& point = next_;
  point.context.CopyFrom(line.context);
  point.batches = batches;
  point.line = line.number;
  point.totals.clear();
  series_.resize(means.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    series_[i] = means[i].series;
    std::optional<Decimal>& total = point.totals.emplace_back();
    if (means[i].mean == nullptr) continue;
    total = every_batch_printed ? emitted_.TotalAt(i) + *means[i].last
                                : *means[i].mean * Decimal(batches);
  }
  if (every_batch_printed) return EmitUpTo(point, false);
  if (means.empty() || means[0].mean == nullptr) return;
  if (std::exchange(pauses_, line.pauses) != line.pauses &&
      LeaveOutIfSlow(point, Decimal(batches, means[0].mean->exponent()).ToDouble()))
    return;

  // The mean's last digit is worth `batches` times as much in the total. A piece is cut only where
  // it is ten times that, or its length would be mostly rounding.
  const Point& base = held_ ? *held_ : emitted_;
  const Decimal noise(batches, means[0].mean->exponent() + 1);
  latest_ = point;
  if (*point.totals[0] - base.TotalAt(0) < noise) return;
  for (std::size_t i = 1; i < means.size(); ++i) {
    if (means[i].mean != nullptr && means[i].last != nullptr)
      point.totals[i] = LikelyTotal(means[i], i, base, batches);
  }
  if (!Rises(base, point)) return;
  if (held_) {
    EmitUpTo(*held_, true);
  } else {
    held_ = Point();
  }
  std::swap(*held_, point);
}

/// A total that was rounded up cannot be taken back. So where a rise is mostly rounding, it goes by
/// the latest batch's own value, as far as the mean's digits allow.
Decimal RunningMean::LikelyTotal(const PrintedMean& printed, std::size_t index, const Point& base,
                                 std::int64_t batches) {
  Decimal total = *printed.mean * Decimal(batches);
  const Decimal& before = base.TotalAt(index);
  if (total - before >= Decimal(batches, printed.mean->exponent() + 1)) return total;
  const Decimal rounding(5 * Decimal::Int128{batches}, printed.mean->exponent() - 1);
  const Decimal likely = before + *printed.last * Decimal(batches - base.batches);
  return std::min(std::max(likely, total - rounding), total + rounding);
}

bool RunningMean::Rises(const Point& from, const Point& to) {
  for (std::size_t i = 0; i < to.totals.size(); ++i) {
    if (to.totals[i] && *to.totals[i] < from.TotalAt(i)) return false;
  }
  return true;
}

bool RunningMean::LeaveOutIfSlow(const Point& point, double rounding) {
  if (!latest_) return false;
  const double usual_pace = (latest_->TotalAt(0).ToDouble() - left_out_.seconds) /
                            static_cast<double>(latest_->batches - left_out_.batches);
  const double seconds = (point.TotalAt(0) - latest_->TotalAt(0)).ToDouble();
  const std::int64_t batches = point.batches - latest_->batches;
  if (seconds - rounding <= kSlowAfterPause * usual_pace * static_cast<double>(batches))
    return false;
  left_out_.seconds += seconds;
  left_out_.batches += batches;
  EmitUpTo(*latest_, true);
  held_.reset();
  latest_ = emitted_ = point;
  return true;
}

void RunningMean::EmitUpTo(Point& point, bool estimated) {
  const std::int64_t span = point.batches - emitted_.batches;
  for (std::size_t i = 0; i < point.totals.size(); ++i) {
    const Decimal& before = emitted_.TotalAt(i);
    std::optional<Decimal>& total = point.totals[i];
    const bool is_printed = total.has_value();
    const bool falls = !is_printed || *total < before;
    if (falls) total = before;
    if (series_[i] != nullptr && is_printed && span > 0) {
      outlet_.block().Add(point.context, *series_[i],
                          {falls ? Decimal() : *total - before, span, span, point.line, estimated});
    }
  }
  std::swap(emitted_, point);
}

void RunningMean::Flush() {
  if (latest_) EmitUpTo(*latest_, true);
  held_.reset();
  latest_.reset();
  emitted_ = {};
  left_out_ = {};
}

}  // namespace batchtime
