#pragma once

// Adds up the times that lines give for one step, to the time of each epoch.

#include <cstdint>
#include <optional>

#include "extract/apply/rule_outlet.h"
#include "parser/parser.h"

namespace batchtime {

/// Follows one sample with a SumSpec, in one stream.
class EpochSum {
 public:
  EpochSum(const SumSpec& spec, const ReadySeries& series, const RuleOutlet& outlet)
      : spec_(spec), series_(series), outlet_(outlet) {}

  /// Before Add, for a line that may begin another epoch. `first` is the number of its first step.
  void Enter(const Context& context, std::int64_t first, std::int64_t total);

  /// For a line of the epoch that was entered last. A batch that comes again counts once.
  [[gnu::always_inline]] void Add(const Decimal& each, std::int64_t batch, std::int64_t line) {
    const std::int64_t done = batch - first_ + 1;
    if (done <= done_) return;
    stride_ = done - std::exchange(done_, done);
    line_ = line;
    if (spec_.is_mean_so_far) {
      seconds_ = each;
    } else {
      seconds_ += each * Decimal(stride_);
    }
  }

  /// Emits the open epoch, if its last line was within a stride of its end.
  void Flush();

 private:
  const SumSpec& spec_;
  const ReadySeries& series_;
  const RuleOutlet& outlet_;

  std::optional<Context> context_;  // Of the line that was entered last.
  std::int64_t first_ = 1;
  std::int64_t total_ = 0;
  std::int64_t done_ = 0;
  std::int64_t stride_ = 0;  // The steps since the line before the last.
  std::int64_t line_ = 0;
  Decimal seconds_;  // Of the steps that are done, or of one of them where it is a mean so far.
};

}  // namespace batchtime
