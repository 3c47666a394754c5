#include "extract/apply/printed_means.h"

#include <algorithm>

namespace batchtime {
namespace {

Decimal TotalAt(const std::vector<std::optional<Decimal>>& totals, std::size_t index) {
  return index < totals.size() ? totals[index].value_or(Decimal()) : Decimal();
}

}  // namespace

void PrintedMeans::Advance(std::int64_t first) {
  const std::int64_t batch = *scopes_.context().batch;
  if (pass_ == scopes_.pass() && pass_ && batch >= batch_) {
    if (batch == batch_) return;
    gap_ = batch - batch_;
    Release(std::max(*gap_, interval_));
    interval_ = *gap_;
  } else {
    Flush();
    first_ = std::min(first, batch);
    reach_ = batch - first_ + 1;
    // Some logs count on through the epochs.
    if (pass_ && scopes_.pass()->previous == pass_ && batch > batch_)
      reach_ = std::min(reach_, batch - batch_);
    pass_ = scopes_.pass();
    first_context_ = scopes_.context();
    gap_.reset();
  }
  batch_ = batch;
  first_seen_.reset();
  if (!also_seen_.empty()) also_seen_.clear();
}

const std::uint64_t* PrintedMeans::FindRepeat(std::size_t identity, std::uint64_t digest,
                                              std::int64_t line) {
  if (!first_seen_) first_seen_.emplace(identity, Seen{digest, line});
  const Seen& seen = identity == first_seen_->first
                         ? first_seen_->second
                         : also_seen_.try_emplace(identity, Seen{digest, line}).first->second;
  return seen.line == line ? nullptr : &seen.digest;
}

void PrintedMeans::Add(const MeanSpec& spec, const std::vector<PrintedMean>& means,
                       std::int64_t line) {
  if (spec.over == MeanSpec::Over::kStart) return AddRunning(means, line);
  for (const PrintedMean& printed : means) {
    if (printed.series == nullptr || printed.mean == nullptr) continue;
    const Waiting mean{&spec, printed.series, *printed.mean, line};
    if (gap_ || reach_ == 1) {
      Emit(scopes_.context(), mean, gap_.value_or(1), false);
    } else {
      waiting_.push_back(mean);
    }
  }
}

void PrintedMeans::Release(std::int64_t interval) {
  if (waiting_.empty()) return;
  // A resumed run's first line stands for one interval, not for all batches since the first.
  const std::int64_t span =
      interval > 0 ? std::min(reach_, std::max(interval, waiting_.front().spec->window)) : reach_;
  pass_->lead = std::max(pass_->lead, span);
  scopes_.Renumber();
  first_context_.ordinal = pass_->OrdinalOf(*first_context_.batch);
  constexpr std::int64_t kLongestUsualInterval = 100;
  const bool guessed = span < reach_ || (interval == 0 && span > kLongestUsualInterval);
  for (const Waiting& mean : waiting_) Emit(first_context_, mean, span, guessed);
  waiting_.clear();
}

void PrintedMeans::Emit(const Context& context, const Waiting& mean, std::int64_t span,
                        bool guessed) {
  const bool covers_window = span == std::min(mean.spec->window, *context.batch - first_ + 1);
  const bool estimated = guessed || (mean.spec->over == MeanSpec::Over::kWindow && !covers_window);
  sink_.Add(context, *mean.series, {mean.mean * Decimal(span), span, span, mean.line, estimated});
}

void PrintedMeans::AddRunning(const std::vector<PrintedMean>& means, std::int64_t line) {
  const std::int64_t batches = batch_ - first_ + 1;
  if (!gap_) {
    pass_->lead = std::max(pass_->lead, batches);
    scopes_.Renumber();
  }
  const bool every_batch_printed = !held_ && !latest_ && batches == emitted_.batches + 1 &&
                                   std::ranges::all_of(means, [](const PrintedMean& printed) {
                                     return printed.last != nullptr || printed.mean == nullptr;
                                   });
  Point point{scopes_.context(), batches, line, {}};
  point.totals.reserve(means.size());
  series_.resize(means.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    series_[i] = means[i].series;
    if (means[i].mean == nullptr) {
      point.totals.emplace_back();
    } else if (every_batch_printed) {
      point.totals.emplace_back(TotalAt(emitted_.totals, i) + *means[i].last);
    } else {
      point.totals.emplace_back(*means[i].mean * Decimal(batches));
    }
  }
  if (every_batch_printed) return EmitUpTo(std::move(point), false);
  if (means.empty() || means[0].mean == nullptr) return;

  // The mean's last digit is worth `batches` times as much in the total. A piece is cut only where
  // it is ten times that, or its length would be mostly rounding.
  const Point& base = held_ ? *held_ : emitted_;
  const Decimal noise(batches, means[0].mean->exponent() + 1);
  if (!Rises(base, point) || *point.totals[0] - TotalAt(base.totals, 0) < noise) {
    latest_ = std::move(point);
    return;
  }
  if (held_) EmitUpTo(*std::move(held_), true);
  held_ = std::move(point);
  latest_.reset();
}

bool PrintedMeans::Rises(const Point& from, const Point& to) {
  for (std::size_t i = 0; i < to.totals.size(); ++i) {
    if (to.totals[i] && *to.totals[i] < TotalAt(from.totals, i)) return false;
  }
  return true;
}

void PrintedMeans::EmitUpTo(Point point, bool estimated) {
  const std::int64_t span = point.batches - emitted_.batches;
  for (std::size_t i = 0; i < point.totals.size(); ++i) {
    const Decimal before = TotalAt(emitted_.totals, i);
    if (series_[i] != nullptr && point.totals[i] && span > 0) {
      const Decimal piece = std::max(*point.totals[i] - before, Decimal());
      sink_.Add(point.context, *series_[i], {piece, span, span, point.line, estimated});
    }
    point.totals[i] = std::max(point.totals[i].value_or(before), before);
  }
  emitted_ = std::move(point);
}

void PrintedMeans::Flush() {
  Release(interval_);
  // The pieces must add up to the last mean times its batches, so a short rest joins the one
  // before.
  if (latest_ || held_) EmitUpTo(latest_ ? *latest_ : *held_, true);
  held_.reset();
  latest_.reset();
  emitted_ = {};
}

}  // namespace batchtime
