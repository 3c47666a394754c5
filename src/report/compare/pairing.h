#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/compare/levels.h"

// Finds the same row in several runs.
namespace batchtime {

/// One metric in one group, through all runs.
struct PairedRow {
  RowKey key;  ///< As the first run that has the row spells it.
  Metric metric;
  Stat stat;
  std::size_t figure = 0;            ///< In Level::figures.
  std::vector<const Level*> levels;  ///< Null where a run lacks the row.

  Figure FigureIn(std::size_t run) const {
    return levels[run] != nullptr ? levels[run]->figures[figure] : Figure();
  }
  /// "value" for a derived metric.
  Symbol StatName() const { return Symbol(metric.formula ? "value" : stat.spelling); }
};

struct Pairing {
  std::vector<Symbol> keys;
  std::vector<PairedRow> rows;  ///< By metric, then by key.
};

/// Rows pair by their labels. A rank, device or setting of which each run has only one is no reason
/// not to pair, and neither is a file's name, unless `by_path`.
Pairing PairRows(std::span<const Levels* const> runs, const View& view, bool by_path);

/// "step_time (rank 1, phase train)"
std::string SayRow(Symbol metric, const std::vector<Symbol>& keys, const RowKey& key);

}  // namespace batchtime
