#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "extract/apply/mean_line.h"
#include "extract/apply/rule_outlet.h"

// Means of all batches so far, turned into totals of the batches between two lines.

namespace batchtime {

/// The running means of one rule and series over one stretch. Its samples add up to the last mean
/// times its batches, but for those that a pause has slowed down.
class RunningMean {
 public:
  explicit RunningMean(const RuleOutlet& outlet) : outlet_(outlet) {}
  RunningMean(const RunningMean&) = delete;
  RunningMean& operator=(const RunningMean&) = delete;

  /// The line's means are of the `batches` up to its own.
  void Add(const MeanLine& line, std::int64_t batches);
  /// How many of the rows need no Add, since they come too soon to end a piece and another follows
  /// them. The line before them had so many `batches`.
  std::size_t CountTooSoon(MeanRows rows, std::int64_t batches, std::int64_t stride) const;
  /// Emits what is held back, and starts afresh.
  void Flush();

 private:
  struct Total {
    Decimal seconds;
    const ReadySeries* series = nullptr;
    bool is_printed = false;
  };
  /// The totals since the start of the stretch.
  struct Point {
    Context context;
    std::int64_t batches = 0;
    std::int64_t line = 0;
    std::vector<Total> totals;

    void Read(const MeanLine& mean_line, std::int64_t its_batches);

    const Decimal& TotalAt(std::size_t index) const {
      return index < totals.size() ? totals[index].seconds : Decimal::kZero;
    }
  };

  /// Where the next piece begins.
  const Point& base() const { return has_held_ ? *held_ : *emitted_; }
  static Decimal LikelyTotal(const PrintedMean& printed, std::size_t index, const Point& base,
                             std::int64_t batches);
  static bool Rises(const Point& from, const Point& to);
  /// Passes over the batches since the last line if they took much longer than those before, beyond
  /// the rounding of the first mean. Returns whether it did.
  bool LeaveOutIfSlow(const MeanLine& line, std::int64_t batches);
  /// Leaves any value in `point`.
  void EmitUpTo(Point*& point, bool estimated);

  const RuleOutlet& outlet_;
  std::array<Point, 4> points_;  // They change roles, so that a line allocates and copies nothing.
  Point* next_ = points_.data();
  Point* emitted_ = &points_[1];
  Point* held_ = &points_[2];    // The end of a piece that a short rest may still join.
  Point* latest_ = &points_[3];  // Of the last line, as printed.
  std::int64_t pauses_ = 0;      // At that line.
  bool has_held_ = false;
  bool has_latest_ = false;
  struct {
    double seconds = 0;
    std::int64_t batches = 0;
  } left_out_;
};

}  // namespace batchtime
