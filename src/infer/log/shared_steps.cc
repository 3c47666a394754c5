#include "infer/log/shared_steps.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime::infer {
namespace {

/// The 64 of `Epoch: 3, Steps: 64`, if it stays the same within a run.
const Column* FindStepsOfEachEpoch(const Family& family) {
  const Column* epoch = family.bar || family.evaluates ? nullptr : FindEpochColumn(family, nullptr);
  if (epoch == nullptr) return nullptr;
  const Progress epochs = Follow({&family, epoch});
  if (!epochs.EveryOnePrinted() || epochs.repeats > 0) return nullptr;
  const auto found = std::ranges::find_if(family.columns, [&](const Column& column) {
    const auto stays = [&](const Interval& at) {
      return column.values[at.from] == column.values[at.to];
    };
    return column.first.IsNamedCounter() && column.first.total == 0 && column.usual > 1 &&
           (column.name().senses & ~(sense::kTrain | sense::kFiller)) ==
               (sense::kStep | sense::kSeveral) &&
           std::ranges::all_of(epochs.intervals, stays);
  });
  return found == family.columns.end() ? nullptr : &*found;
}

}  // namespace

std::string StepSharing::CountPrintedSteps(RuleText& rule) {
  const Progress& progress = steps_.progress;
  if (progress.counter == nullptr || progress.family == &epochs_ || progress.per_step != 1 ||
      progress.spans_epochs)
    return "";
  // What the last line of one epoch leaves out, the next epoch gets.
  constexpr std::size_t kFewestLines = 4;  // In an epoch.
  const bool runs_on = 3 * (progress.falls - progress.restarts) + 1 < epochs_.size() &&
                       progress.family->size() >= kFewestLines * epochs_.size();
  const bool has_total = steps_.counter_in_epoch != nullptr;
  if (!has_total && !runs_on && (steps_.epoch_length == 0 || RunsOn(progress))) return "";

  RuleText& counting = draft_.RuleFor(*progress.family);
  if (progress.epoch != nullptr) counting.Integer(*progress.epoch, "epoch");
  const std::string done = fmt::format("{} + {}", counting.Integer(*progress.counter, "batch"),
                                       1 - progress.FirstNumber());
  if (has_total) {
    counting.Set("_steps", counting.Total(*progress.counter));
  } else if (runs_on) {
    counting.Set("_reached", done);
    // Where a resumed run began is not known, so its first epoch is shared with no steps.
    counting.Set("_shared", fmt::format("if({} <= {}, 0, _shared)", done, progress.stride));
    counting.Set("_steps", done + " - _shared");
    rule.Set("_shared", "_reached");
  } else {
    counting.Set("_steps", fmt::format("{} + {}", done, std::floor(progress.stride / 2)));
  }
  return "_steps";
}

std::string StepSharing::CountSteps(RuleText& rule) {
  if (steps_.timed) return "";
  std::string count = CountPrintedSteps(rule);
  if (count.empty() && survey_.settings.steps_per_epoch > 0)
    count = fmt::format("{}", survey_.settings.steps_per_epoch);
  return count;
}

bool StepSharing::ShareWithStatedSteps(RuleText& rule, const std::string& seconds) {
  for (const Family& family : survey_.families) {
    const Column* stated = steps_.timed ? nullptr : FindStepsOfEachEpoch(family);
    if (stated == nullptr) continue;
    RuleText& counting = &family == &rule.family() ? rule : draft_.RuleFor(family);
    const std::string count = counting.Integer(*stated, "_steps");
    const std::size_t first = family.records[0].order;
    if (&counting == &rule || first < rule.family().records[0].order) {
      if (&counting != &rule) counting.Set("_steps", count);
      AddSteps(rule, seconds, count);
    } else {
      rule.Set("_unshared", seconds);
      AddSteps(counting, "_unshared", count);
      counting.Set("_unshared", "none");
    }
    return true;
  }
  return false;
}

void StepSharing::AddSteps(RuleText& rule, const std::string& seconds, const std::string& count) {
  rule.AddSample(fmt::format(
      R"(metric = "step_time", value = "{0}", batches = "{1}", when = "{1} > 0 and {0} > 0", estimated = "1")",
      seconds, count));
  draft_.account.emplace_back("step_time is that time over the steps in it");
  draft_.doubt.reset();
}

bool StepSharing::ShareTime(RuleText& rule, const std::string& seconds, const std::string& epochs) {
  std::string count = CountSteps(rule);
  if (count.empty()) return epochs == "1" && ShareWithStatedSteps(rule, seconds);
  if (epochs != "1") count = fmt::format("{} * {}", count, epochs);
  AddSteps(rule, seconds, count);
  if (count.find("_steps") != std::string::npos) rule.Set("_steps", "none");
  return true;
}

void StepSharing::ShareClock(RuleText& rule, const std::string& clock, const std::string& epoch) {
  const std::string seconds = fmt::format("({} - _read_at)", clock);
  std::string follows = IsWithinRun(seconds, "_lasted or " + seconds);
  if (!epoch.empty()) follows += fmt::format(" and {} == _read_epoch + 1", epoch);
  if (!ShareTime(rule, fmt::format("if({}, {}, 0)", follows, seconds))) return;

  rule.Set("_lasted", fmt::format("if({}, {}, none)", follows, seconds));
  rule.Set("_read_at", clock);
  if (!epoch.empty()) rule.Set("_read_epoch", epoch);
}

}  // namespace batchtime::infer
