// A parser while it is being put together, with the reasons for it.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "infer/inference.h"
#include "infer/log/rule_text.h"
#include "infer/log/run_starts.h"
#include "infer/log/timing.h"

namespace batchtime::infer {

/// A rate is read as work and the time for it, so that sums of both give the true rate.
struct Rate {
  Quantity quantity;
  std::string_view metric;
  std::string_view work;
  std::string_view title;
};
inline constexpr std::array<Rate, 2> kRates = {{
    {Quantity::kSampleRate, "throughput", "work_samples", "Samples per second"},
    {Quantity::kTokenRate, "token_throughput", "work_tokens", "Tokens per second"},
}};

/// A condition that an epoch of so many `seconds` cannot hold the pause between two runs. `before`
/// is an expression for the time of the epoch before it.
std::string IsWithinRun(std::string_view seconds, std::string_view before);

struct Draft {
  /// A rule for the family's counters and clocks, which no `mean` affects.
  RuleText& RuleFor(const Family& family);
  /// The rule for its values with that `mean`, in TOML; empty for values that are no means.
  RuleText& RuleFor(const Family& family, const std::string& mean);
  /// An expression for the reading of a kClock, in `rule`, less the validations that it times.
  std::string ClockIn(RuleText& rule, const Timing& clock);
  /// For a `time` that may be of one `counted` thing, a step or an epoch, or of all since the line
  /// before.
  void OfferReadings(const Progress& progress, const Column& time, double scale,
                     const std::string& counted);
  /// For a step's `time` that may be in seconds or in milliseconds.
  void OfferUnits(const Progress& steps, const Column& time);
  /// Without a parser unless each rule reads its lines as the survey did.
  Inference Finish();

  /// An expression for how many lines of validation and saving there have been.
  std::string Pauses();

  std::optional<RunStart> run_start;
  std::deque<RuleText> rules;
  /// Where runs time their steps in different words, the kinds of line. The main one is the first.
  std::vector<const Family*> stages;
  std::vector<const Rate*> rates;
  std::vector<std::string> computed_times;  ///< Metrics whose unit must be declared.
  bool counts_pauses = false;  ///< Whether `_pauses` must count the lines of validation and saving.
  /// The clock of the steps, if `_paused` has the time of all validations by it.
  const Column* paused_clock = nullptr;
  bool steps_hold_validation = false;
  /// The lines around just one epoch show how to time it, and need not come around any other.
  bool goes_by_one_epoch = false;
  bool has_parts = false;
  bool restart_is_epoch = false;     ///< What a step number that goes back begins.
  std::vector<std::string> account;  ///< A clause for each main metric.
  std::vector<std::string> reasons;
  std::optional<Doubt> doubt;

 private:
  void ReadBorrowedCounters();
  void KeepToLeadingSteps();
  /// A wildcard in the pattern of one stage may take in the lines of another.
  void DropStagesReadTwice();
};

}  // namespace batchtime::infer
