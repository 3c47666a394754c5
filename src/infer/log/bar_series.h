// The states of one progress bar, and what they show by themselves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "infer/log/family.h"

namespace batchtime::infer {

/// The states of one family of bars that have one total.
struct BarSeries {
  /// One filling of the bar.
  struct Round {
    std::size_t first;  ///< Records.
    std::size_t last;
    std::size_t start;  ///< Its state before the first item, if that is shown; otherwise `first`.
  };
  const Family* family;
  double total;
  std::vector<Round> passes = {};
  double seconds = 0;  ///< Of all passes.
  int confidence = 0;  ///< That it is of training; zero if it is not.
  std::string evidence = {};
  bool is_named = false;  ///< Its own text shows that it trains, and not only the lines around it.
  bool holds_validation = false;
  double validation_steps = 0;  ///< How many of its last items are those of a validation.
  /// Bars with this title but one of these totals are something else. Absent if all others are.
  std::optional<std::vector<double>> other_totals = {};

  const Column& count() const { return family->columns[family->head]; }
  const Column& elapsed() const { return family->columns[family->head + 1]; }
  /// A record's position in Survey::lines.
  std::size_t OrderOf(std::size_t record) const { return family->records[record].order; }
  double SecondsOf(const Round& pass) const;
  double LongestPass() const;
  double Pace() const;
  /// Whether it shows the epoch, and starts again with each.
  bool FillsInEachEpoch() const;
  /// False for the bar of a resumed run, whose count has a start that its time lacks.
  bool StartsAtZero() const;
  /// False where it moves on by the samples of a batch.
  bool CountsSteps() const;
  /// By how much a step moves it on; zero if that does not show.
  double ItemsPerStep() const;
  /// The count at which it is full. Without a total, that at which it has mostly ended; else zero.
  double Length() const;
};

/// One for each total that the bars of the family have.
std::vector<BarSeries> SeriesOf(const Family& family);

}  // namespace batchtime::infer
