#include "extract/apply/epoch_sum.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {

void EpochSum::Enter(const Context& context, std::int64_t first, std::int64_t total) {
  const bool goes_on =
      context_ && context.epoch == context_->epoch &&
      (context.labels == context_->labels || context.Get(key::kRun) == context_->Get(key::kRun));
  if (!goes_on) {
    Flush();
    first_ = std::min(first, *context.batch);
  }
  context_ = context;
  total_ = total;
}

void EpochSum::Flush() {
  if (done_ > 0 && total_ > 0 && done_ + stride_ > total_) {
    Decimal whole = seconds_ * Decimal(total_);
    if (!spec_.is_mean_so_far) whole = whole.DividedBy(Decimal(done_));
    context_->batch.reset();
    outlet_.block().Add(*context_, series_, {whole, 1, 1, line_, true});
  }
  context_.reset();
  done_ = 0;
  seconds_ = Decimal();
}

}  // namespace batchtime
