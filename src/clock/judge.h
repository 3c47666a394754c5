// Decides what each gap between marks went on.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "clock/habits.h"
#include "clock/ledger.h"
#include "clock/lost_work.h"

namespace batchtime::clock {

class Judge {
 public:
  explicit Judge(Ledger& ledger) : ledger_(ledger), lost_work_(ledger) {}

  /// Books all gaps between these marks. The first is the last of the call before. The usual pace
  /// is learnt from them, so the more there are, the better.
  void Book(std::span<const Mark> marks, bool has_opening);

 private:
  /// A stretch, or what lies on one side of a restart in it.
  struct Part {
    Stretch marks;
    bool follows_restart;
  };

  std::vector<Part> SplitIntoParts(std::span<const Mark> marks, bool has_opening);
  void BookPart(const Part& part);
  void DecideStartup(Stretch stretch, Gaps& gaps) const;
  void DecideTraining(Stretch stretch, Gaps& gaps) const;
  void DecideEnd(Stretch stretch, Gaps& gaps) const;
  void DecideByWords(Stretch stretch, Gaps& gaps);
  void NoteFirstStep(const Progress& first);
  std::int64_t FirstSteps(const Progress& first) const;

  Ledger& ledger_;
  LostWork lost_work_;
  Habits habits_;
  bool starting_ = true;               // The run has shown no training or evaluation yet.
  bool trains_ = false;                // The log has, somewhere.
  bool counts_across_epochs_ = false;  // Then a low batch is the start, whatever the epoch.
  std::optional<std::int64_t> first_epoch_;
  std::optional<std::int64_t> last_fall_;
};

}  // namespace batchtime::clock
