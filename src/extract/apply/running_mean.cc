#include "extract/apply/running_mean.h"

#include <algorithm>
#include <utility>

namespace batchtime {

namespace {

/// Whether the piece from the total `before` to that of this mean would be mostly rounding. The
/// mean's `last_digit` is worth `batches` times as much in its total, and a piece needs ten times
/// that.
template <typename Number>
[[gnu::always_inline]] inline bool IsTooShort(const Number& before, const Number& mean,
                                              const Number& last_digit, const Number& batches) {
  return (mean - Number(10) * last_digit) * batches < before;
}
[[gnu::always_inline]] inline bool IsTooShort(const Decimal& before, const Decimal& mean,
                                              std::int64_t batches) {
  return IsTooShort(before, mean, Decimal(1, mean.exponent()), Decimal(batches));
}

}  // namespace

[[gnu::always_inline]] inline void RunningMean::Point::Read(const MeanLine& mean_line,
                                                            std::int64_t its_batches) {
  context.CopyFrom(mean_line.context);
  batches = its_batches;
  line = mean_line.number;
  if (totals.size() != mean_line.means.size()) totals.resize(mean_line.means.size());
  Total* total = totals.data();
  for (const PrintedMean& printed : mean_line.means) {
    total->series = printed.series;
    total->is_printed = printed.mean != nullptr;
    total++->seconds = printed.mean != nullptr ? *printed.mean * Decimal(batches) : Decimal();
  }
}

[[gnu::flatten]] void RunningMean::Add(const MeanLine& line, std::int64_t batches) {
  const auto& means = line.means;
  const auto has_own_value = [](const PrintedMean& printed) {
    return printed.last != nullptr || printed.mean == nullptr;
  };
  if (!has_latest_ && batches == emitted_->batches + 1 &&
      std::ranges::all_of(means, has_own_value)) {
    next_->Read(line, batches);
    for (std::size_t i = 0; i < means.size(); ++i) {
      if (means[i].mean != nullptr)
        next_->totals[i].seconds = emitted_->TotalAt(i) + *means[i].last;
    }
    return EmitUpTo(next_, false);
  }
  if (means.empty() || means[0].mean == nullptr) return;
  if (std::exchange(pauses_, line.pauses) != line.pauses && LeaveOutIfSlow(line, batches)) return;

  latest_->Read(line, batches);
  has_latest_ = true;
  if (IsTooShort(base().TotalAt(0), *means[0].mean, batches)) return;
  next_->Read(line, batches);
  for (std::size_t i = 1; i < means.size(); ++i) {
    if (means[i].mean != nullptr && means[i].last != nullptr)
      next_->totals[i].seconds = LikelyTotal(means[i], i, base(), batches);
  }
  if (!Rises(base(), *next_)) return;
  if (std::exchange(has_held_, true)) EmitUpTo(held_, true);
  std::swap(held_, next_);
}

std::size_t RunningMean::CountTooSoon(MeanRows rows, std::int64_t batches,
                                      std::int64_t stride) const {
  const NumeralColumn means = rows.MeansOf(0);
  if (!has_latest_ || !means[0].ok()) return 0;
  // In units of the last digit, for as long as the means have the same decimals.
  const int exponent = means[0].value.exponent();
  const std::int64_t before = base().TotalAt(0).CoefficientOr(exponent, -1);
  std::size_t count = 0;
  for (; before >= 0 && count + 1 < rows.count; ++count) {
    const std::int64_t mean = means[count].value.DigitsOr(exponent, -1);
    if (mean < 0 || !IsTooShort<Decimal::Int128>(before, mean, 1, batches += stride)) break;
  }
  return count;
}

/// A total that was rounded up cannot be taken back. So where a rise is mostly rounding, it goes by
/// the latest batch's own value, as far as the mean's digits allow.
Decimal RunningMean::LikelyTotal(const PrintedMean& printed, std::size_t index, const Point& base,
                                 std::int64_t batches) {
  Decimal total = *printed.mean * Decimal(batches);
  const Decimal& before = base.TotalAt(index);
  if (!IsTooShort(before, *printed.mean, batches)) return total;
  Decimal likely = before + *printed.last * Decimal(batches - base.batches);
  const int exponent = printed.mean->exponent();
  const bool is_above = likely > total;
  if ((is_above ? likely - total : total - likely) * Decimal(2) <= Decimal(batches, exponent))
    return likely;
  return total + Decimal((is_above ? 5 : -5) * Decimal::Int128{batches}, exponent - 1);
}

bool RunningMean::Rises(const Point& from, const Point& to) {
  for (std::size_t i = 0; i < to.totals.size(); ++i) {
    if (to.totals[i].is_printed && to.TotalAt(i) < from.TotalAt(i)) return false;
  }
  return true;
}

[[gnu::noinline]] bool RunningMean::LeaveOutIfSlow(const MeanLine& line, std::int64_t batches) {
  if (!has_latest_) return false;
  const Decimal& mean = *line.means[0].mean;
  const double usual_pace = (latest_->TotalAt(0).ToDouble() - left_out_.seconds) /
                            static_cast<double>(latest_->batches - left_out_.batches);
  const double seconds = (mean * Decimal(batches) - latest_->TotalAt(0)).ToDouble();
  const double rounding = Decimal(batches, mean.exponent()).ToDouble();
  const std::int64_t span = batches - latest_->batches;
  if (seconds - rounding <= kSlowAfterPause * usual_pace * static_cast<double>(span)) return false;
  left_out_.seconds += seconds;
  left_out_.batches += span;
  EmitUpTo(latest_, true);
  has_held_ = false;
  latest_->Read(line, batches);
  *emitted_ = *latest_;
  return true;
}

void RunningMean::EmitUpTo(Point*& point, bool estimated) {
  const std::int64_t span = point->batches - emitted_->batches;
  for (std::size_t i = 0; i < point->totals.size(); ++i) {
    const Decimal& before = emitted_->TotalAt(i);
    Total& total = point->totals[i];
    const bool falls = !total.is_printed || total.seconds < before;
    if (falls) total.seconds = before;
    if (total.series != nullptr && total.is_printed && span > 0) {
      outlet_.block().Add(
          point->context, *total.series,
          {falls ? Decimal() : total.seconds - before, span, span, point->line, estimated});
    }
  }
  std::swap(emitted_, point);
}

void RunningMean::Flush() {
  if (has_latest_) EmitUpTo(latest_, true);
  has_held_ = has_latest_ = false;
  emitted_->batches = 0;
  emitted_->totals.clear();
  left_out_ = {};
}

}  // namespace batchtime
