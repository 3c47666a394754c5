// Gives steps that have no time of their own a share of their epoch's.
#pragma once

#include <string>

#include "infer/log/steps.h"

namespace batchtime::infer {

class StepSharing {
 public:
  /// `epochs` is the family whose lines time the epochs.
  StepSharing(const Family& epochs, const StepLines& steps, const Survey& survey, Draft& draft)
      : epochs_(epochs), steps_(steps), survey_(survey), draft_(draft) {}

  // Each does nothing, or is false, unless the steps are untimed and the log shows how many an
  // epoch has.
  /// `seconds` and `epochs` are expressions of `rule`: so long took so many.
  bool ShareTime(RuleText& rule, const std::string& seconds, const std::string& epochs = "1");
  /// For a clock that `rule` reads once in an epoch, beside the number of that `epoch` unless it is
  /// empty.
  void ShareClock(RuleText& rule, const std::string& clock, const std::string& epoch);

 private:
  /// By a line of each epoch that says how many steps it had, before or after its time.
  bool ShareWithStatedSteps(RuleText& rule, const std::string& seconds);
  void AddSteps(RuleText& rule, const std::string& seconds, const std::string& count);
  /// An expression for the steps of the epoch that ends in a line of `rule`; empty if unknown.
  std::string CountSteps(RuleText& rule);
  std::string CountPrintedSteps(RuleText& rule);

  const Family& epochs_;
  const StepLines& steps_;
  const Survey& survey_;
  Draft& draft_;
};

}  // namespace batchtime::infer
