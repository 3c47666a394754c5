#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "report/compare/noise.h"
#include "report/rows/question.h"
#include "report/rows/rows.h"

// What is compared of one run: the figures of each row, which no longer need their summary.
namespace batchtime {

/// A file, a folder or a saved summary that stands for one run.
struct Side {
  std::string name;
  const Summary& summary;
  std::string folder =
      {};  ///< Empty unless the user named one; its files then pair by relative path.
};

/// One metric in one group. A restarted job is one level.
struct Level {
  Labels labels;             ///< `source` is relative to the run, and without `.gz` and the like.
  std::uint32_t metric = 0;  ///< In Levels::metrics.
  std::vector<Figure> figures;  ///< One for each of Levels::stats.
  Figure count;
  /// Per batch, if the level is a share: a derived one's times, or the row's own amount.
  std::vector<Decimal> parts;
  Batches batches;
  bool runs_are_batches = false;
  bool estimated = false;
};

struct Levels {
  // The positions in `stats`. Only a statistic that the user chose follows them.
  static constexpr std::size_t kPerBatch = 0;
  static constexpr std::size_t kSum = 1;
  static constexpr std::size_t kMean = 2;

  std::vector<Symbol> keys;
  std::vector<Symbol> settings;  ///< Keys that describe a whole run, and may differ between two.
  std::vector<Metric> metrics;
  std::vector<Stat> stats;
  std::vector<Level> rows;
  std::set<RowKey> members;  ///< The values of MemberKeys that have any row.
  bool is_folder = false;
  bool compares_means = false;  ///< Where there are no batches.
  bool are_repeats = false;     ///< Its samples have no labels, so more of them are not more work.
};

/// The keys whose every value needs a partner in the other run: sources, ranks, and runs that are
/// no restarts.
std::vector<Symbol> MemberKeys(const Query& query);

Levels LevelsOf(const Side& side, const Query& query, Question question);

}  // namespace batchtime
