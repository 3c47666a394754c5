#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "report/compare/comparison.h"
#include "sample/vocabulary.h"

// What `trend` finds: each row's level through the runs, its steps, and what made them.
namespace batchtime {

/// The labels that name a part of a time, the more telling first. Runs are read with them.
inline const std::array kPartKeys = {key::kLayer, key::kName};

/// The rows to follow, and the layers and timers that may explain their steps.
struct TrendQuestions {
  TrendQuestions(const Summary& summary, const Query& query);

  std::vector<Question> followed;
  Question parts;
};

/// All that a trend keeps of a run.
struct RunLevels {
  RunLevels() = default;
  RunLevels(const Side& side, const Query& query, const TrendQuestions& questions);

  std::string name;
  std::vector<Levels> followed;
  Levels parts;
};

struct Step {
  struct Cause {
    std::string name;
    Decimal change;  ///< In seconds.
  };

  std::size_t run;  ///< The first at the new level.
  Decimal before;
  Decimal after;
  std::vector<Cause> causes = {};  ///< The largest first.
};

/// One row through all runs.
struct History {
  std::vector<Figure> levels;  ///< For each run.
  std::vector<Figure> steady;  ///< The level of the stretch that each run is in.
  std::vector<Step> steps;
  /// The newest run against the steady stretch before it; its key is the row's.
  Change newest;
};

struct Histories {
  std::vector<std::string> runs;
  std::vector<Symbol> keys;
  std::vector<History> rows;  ///< The main one first.
  /// What the run before the newest has and the newest lacks, or the reverse.
  std::vector<std::string> unpaired;
};

/// `runs` are in order, perhaps that of the path label `run_key`. Throws Error, and names the run,
/// if one lacks a metric that is followed.
Histories FindHistories(std::span<const RunLevels> runs, const Query& query, Symbol run_key);

}  // namespace batchtime
