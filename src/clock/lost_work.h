// The steps that a crash threw away.
#pragma once

#include <vector>

#include "clock/ledger.h"

namespace batchtime::clock {

/// Remembers what each part of training cost, so that the cost can be moved to `lost` when a
/// resumed run does that part again. Its size is bounded.
class LostWork {
 public:
  explicit LostWork(Ledger& ledger) : ledger_(ledger) {}

  /// The `steps` that end at `end`, which took `training` of the time between `from` and `to`.
  struct Piece {
    Position end;
    std::int64_t steps;
    ClockTime from;
    ClockTime to;
    ClockTime training;
  };

  void Trained(const Piece& piece);
  /// A run goes on from `start`, and so throws away what came after that.
  void ResumeFrom(const Position& start);
  /// A run starts from nothing. It may be another experiment, so what came before is not lost.
  void StartOver();

 private:
  Ledger& ledger_;
  std::vector<Piece> kept_;         // In order.
  std::vector<Piece> thrown_away_;  // And not yet done again; the earliest last.
};

}  // namespace batchtime::clock
