#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "aggregate/aggregate.h"
#include "aggregate/seen_values.h"
#include "query/schema.h"
#include "sample/diagnostics.h"
#include "sample/series.h"
#include "sample/series_pool.h"
#include "sample/streak.h"
#include "trace/rank_collectives.h"

namespace batchtime {

/// Which shares of a list of files have been read.
struct Shards {
  std::int64_t count = 1;
  std::uint64_t listing = 0;  ///< A digest of the whole list.
  std::set<std::int64_t> present;
};

/// The aggregates that a query needs, and all that a report is made from. A group is a cell in a
/// scope; both hold only the labels that the query tells apart. Equal groups may recur.
struct Summary {
  struct Tally {
    Symbol metric;  ///< Absent for the batches that measured anything.
    std::int64_t batches = 0;
    std::int64_t highest = -1;
    BatchRange skipped = {0, -1};  ///< The latest ordinals that were passed over.

    /// The `span` batches that end at `ordinal`, less those counted before.
    void Count(std::int64_t ordinal, std::int64_t span) {
      if (ordinal > highest) {
        batches += highest < 0 ? span : std::min(span, ordinal - highest);
        skipped = {highest + 1, ordinal - span};
        highest = ordinal;
      } else if (ordinal >= skipped.first && ordinal <= skipped.last) {  // Swapped lines.
        batches += std::min(span, ordinal - skipped.first + 1);
        skipped.first = ordinal + 1;
      }
    }
    /// Count for each single batch of the streak after the ordinal `before`.
    void CountEach(std::int64_t before, Streak streak);
    void CountEach(std::span<const Track::Step> steps);
  };
  struct Scope {
    Labels labels;
    std::vector<Tally> tallies = {};
    bool cut = false;  ///< It is a single batch, which was cut short.

    std::size_t TallyIndex(Symbol metric);
    std::int64_t BatchesOf(Symbol metric) const;

    /// Its labels are its identity.
    friend bool operator==(const Scope& a, const Scope& b) { return a.labels == b.labels; }
    // NOLINTNEXTLINE(readability-identifier-naming): Boost looks this name up.
    friend std::size_t hash_value(const Scope& scope) { return hash_value(scope.labels); }
  };
  /// A series with only the labels that the query groups by.
  using Cell = Series;
  struct Group {
    std::uint32_t scope;
    std::uint32_t cell;
    Aggregate aggregate = {};
  };
  struct Timeline {
    Symbol metric;
    Labels labels;  ///< The partition keys, and perhaps `kind`.
    Track track;
  };
  struct UsedParser {
    std::shared_ptr<const Schema> schema;
    std::uint64_t fingerprint;
  };

  Summary() = default;
  Summary(Summary&&) = default;
  Summary& operator=(Summary&&) = default;

  std::deque<Scope> scopes;
  std::deque<Cell> cells;
  std::deque<Group> groups;
  std::deque<Timeline> timelines;
  std::vector<UsedParser> parsers;         ///< By name.
  std::vector<Symbol> sources;             ///< The files in which something was recognised.
  std::map<Symbol, std::string> how_read;  ///< For the sources whose parser was inferred.
  std::optional<Shards> shards;
  std::vector<trace::RankCollectives> collectives;  ///< If the query compares ranks.
  Diagnostics diagnostics;
  SeenValues seen_values;

  /// Throws Error if another parser of that name is already in use.
  void AddParser(const UsedParser& parser);
  /// Adds what the input has said of a metric to the schema of its parser.
  void AddPartition(const SeriesPool::Partition& partition);
  /// Takes over everything but the shards.
  void Absorb(Summary other);
  std::vector<const Schema*> Schemas() const;
  /// The schemas that are not `aside`.
  std::vector<const Schema*> Formats() const;
};

}  // namespace batchtime
