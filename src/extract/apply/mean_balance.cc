#include "extract/apply/mean_balance.h"

namespace batchtime {

bool MeanBalance::AddStated(const Evidence& total, std::int64_t unprinted, double last_mean) {
  // Shares of the total.
  constexpr double kUsualOverhead = 0.005;  // A loop's time outside its steps, as for printing.
  constexpr double kContradiction = 0.05;
  const double estimated = held_estimated_ + last_mean * static_cast<double>(unprinted);
  const double rest = total.seconds - settled_seconds_;
  const double off = std::abs(held_exact_ + estimated - rest) - total.within - rounding_;
  const bool contradicts = off > kContradiction * total.seconds;
  if (off <= kUsualOverhead * total.seconds) {
    Settle(1, false);
  } else if (estimated > 0 && rest > held_exact_) {
    Settle((rest - held_exact_) / estimated, false);
  } else if (contradicts && held_exact_ > 0 && rest > 0) {
    Settle(rest / (held_exact_ + estimated), true);
  } else if (contradicts && rest < 0) {
    return false;
  }
  return true;
}

void MeanBalance::Finish() {
  Settle();
  anchor_.reset();
  on_trial_ = true;
  settled_seconds_ = rounding_ = 0;
  batches_ = 0;
}

}  // namespace batchtime
