#include "extract/match/cache/line_predictor.h"

#include <algorithm>
#include <utility>

namespace batchtime {
namespace {

void AddStandIn(KnownLine& line, KnownLine* other) {
  if (Contains(line.stand_ins, other)) return;
  std::shift_right(line.stand_ins.begin(), line.stand_ins.end(), 1);
  line.stand_ins.front() = other;
}

}  // namespace

void LinePredictor::RecordMissed(KnownLine* line) {
  // One miss is a number of another width. A second means that the place in the loop is lost.
  const bool lost = std::exchange(missed_, true);
  KnownLine* expected = lines_[cursor_ % kLength];
  if (line != nullptr && lost) {
    cursor_ = line->last_seen;
  } else if (line != nullptr && expected != nullptr) {
    AddStandIn(*expected, line);
    AddStandIn(*line, expected);
  }
  ++cursor_;
  if (line != nullptr) line->last_seen = end_;
  lines_[end_++ % kLength] = line;
}

}  // namespace batchtime
