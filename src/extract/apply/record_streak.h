#pragma once

#include <cstdint>
#include <span>

#include "extract/apply/evaluator.h"
#include "sample/streak.h"

namespace batchtime {

/// Records of one rule, rank and binding, one in each line. Their numbers lie evenly apart.
struct AlikeRecords {
  const Record& head;  ///< The first, at index zero.
  std::uint32_t followers;
  std::int64_t line_stride;
  std::size_t width;  ///< From the numbers of one to those of the next.
  /// What other rules have found in the head's line. They find the like in each of the others.
  std::span<const Record> rivals = {};

  const Numeral* NumbersAt(std::size_t index) const { return head.numbers + index * width; }
  /// One of the numbers of each record after the head.
  NumeralColumn ColumnOf(std::size_t number) const { return {NumbersAt(1) + number, width}; }
  std::int64_t LineAt(std::size_t index) const {
    return head.line + static_cast<std::int64_t>(index) * line_stride;
  }
};

/// From the batch of the head to that of the next record; zero if either has no whole number.
std::int64_t StrideOf(const AlikeRecords& records);

/// Whether records with the head's fixed numbers would be taken, by its rule alone, and leave the
/// variables that it reads as they are. The head has been applied, and `names` are its own.
bool HasSettled(const AlikeRecords& records, const Environment& names, Evaluator& evaluator);

/// The streak after such a head.
Streak FindStreak(const AlikeRecords& records, std::int64_t stride, Environment names,
                  Evaluator& evaluator);

}  // namespace batchtime
