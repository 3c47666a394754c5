// The states of one progress bar, and what they show by themselves.
#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "infer/log/family.h"
#include "infer/log/stated_validations.h"

namespace batchtime::infer {

/// What is printed with each filling of a bar. It has one of the two kinds of line, or neither.
struct BarRole {
  const Family* meanwhile = nullptr;  ///< Losses while it runs.
  const Family* result = nullptr;     ///< The first score after it.
  std::ptrdiff_t later_bars = 0;      ///< Those that come before that.

  auto operator<=>(const BarRole&) const = default;
};

/// The states of one family of bars that have one total, or one role.
struct BarSeries {
  /// One filling of the bar.
  struct Round {
    std::size_t first;  ///< Records.
    std::size_t last;
    std::size_t start;  ///< Its state before the first item, if that is shown; otherwise `first`.
  };
  /// How a resumed job runs through the batches that it has done before.
  struct Skip {
    double seconds;  ///< By then it has skipped them.
    double count;    ///< More than it could train on in that time.
  };
  const Family* family;
  double total;                          ///< Of the `totals`, that under which most time passes.
  std::vector<double> totals = {total};  ///< Sorted.
  std::vector<Round> passes = {};
  double seconds = 0;  ///< Of all passes.
  BarRole role = {};
  /// If set, the bar fills once more after each pass, for a validation that ends with such a line.
  const Family* ends_validation = nullptr;
  int confidence = 0;  ///< That it is of training; zero if it is not.
  std::string evidence = {};
  bool is_named = false;  ///< Its own text shows that it trains, and not only the lines around it.
  bool is_other_work = false;  ///< Its role shows that another bar is the one that trains.
  bool holds_validation = false;
  /// Those that state their time, if it is drawn too seldom to be seen standing still for them.
  std::vector<StatedValidation> hidden_validations = {};
  double validation_steps = 0;          ///< How many of its last items are those of a validation.
  bool fills_after_validation = false;  ///< So its full state is of no use.
  /// Bars with this title but one of these totals are something else. Absent if all others are.
  std::optional<std::vector<double>> other_totals = {};
  /// Lines that come only while it runs, and so show that a later bar of any total trains too.
  const Family* telling_losses = nullptr;

  const Column& count() const { return family->columns[family->head]; }
  const Column& elapsed() const { return family->columns[family->head + 1]; }
  /// A record's position in Survey::lines.
  std::size_t OrderOf(std::size_t record) const { return family->records[record].order; }
  /// Whether a record of the family has one of the `totals`.
  bool Has(std::size_t record) const {
    return std::ranges::binary_search(totals, count().totals[record]);
  }
  void SetPasses(std::vector<Round> sorted);
  double SecondsOf(const Round& pass) const;
  /// The seconds for an item, where the bar StartsAtZero.
  double PaceOf(const Round& pass) const { return SecondsOf(pass) / count().values[pass.last]; }
  /// That of the median pass.
  double UsualPace() const;
  double LongestPass() const;
  /// How far all its passes have counted.
  double Items() const;
  double Pace() const;
  /// Whether it shows the epoch, and starts again with each.
  bool FillsInEachEpoch() const;
  /// Whether it may fill once in each of a few runs, for all their epochs.
  bool MaySpanRuns() const;
  /// Whether the log keeps only its full states, and more of them in a row than closing one gives.
  bool ShowsOnlyEnds() const;
  /// False for the bar of a resumed run, whose count has a start that its time lacks.
  bool StartsAtZero() const;
  std::optional<Skip> FindSkip() const;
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
