#pragma once

#include <optional>
#include <vector>

#include "report/rows/question.h"
#include "report/rows/rows.h"
#include "report/rows/sweep.h"

// From a summary's groups to the rows of one table.
namespace batchtime {

/// A view's rows before any fold, in the order of their keys and metrics. Only the order is kept:
/// each row is made when it is asked for, from the summary's groups that have its key.
class Grouping {
 public:
  /// With `only`, just those of the summary's groups count.
  Grouping(const Summary& summary, const Query& query, const Question& question,
           const std::vector<std::size_t>* only = nullptr);

  /// Keys, metrics and the like, with no rows.
  const RowSet& frame() const { return frame_; }
  const std::optional<Sweep>& sweep() const { return sweep_; }
  std::size_t size() const { return rows_->size(); }
  /// Thread-safe, and quickest for one index after the other.
  Row RowAt(std::size_t index) const;

  /// No fewer than the rows have.
  std::size_t MostValuesOf(Symbol name) const { return value_counts_.at(name); }

  /// Whether RowAt gives the rows that ToRows does.
  bool FoldsNothing() const;
  /// Whether the rows are final one by one, without ToRows.
  bool RowsStandAlone() const;
  /// All rows, with the view's folds applied. They stay sorted.
  RowSet ToRows() const;

 private:
  /// A metric that the view shows, as one parser defines it.
  struct Shown {
    const Schema* schema;
    Symbol metric;
    std::vector<Symbol> inputs;        // The measured metrics that it is made of.
    std::vector<Symbol> grouped;       // The keys that its rows differ in.
    std::vector<Symbol> columns = {};  // The frame's keys; absent where it is not grouped by one.
    std::size_t pooling = 0;           // In poolings_.
  };
  /// A measured metric, in one unit, as an input of a shown one.
  struct Use {
    std::uint32_t shown;
    std::uint32_t input;
    Symbol dimension;
    std::uint32_t metric = 0;  // In RowSet::metrics.
  };
  /// One of the summary's groups as a part of a row.
  struct Member {
    std::uint32_t group;
    std::uint32_t use;
  };
  /// Which pool of batches each scope belongs to, for the metrics that are grouped alike.
  struct Pooling {
    const Schema* schema;
    std::vector<Symbol> grouped;
    std::vector<std::uint32_t> pool_of_scope = {};
  };

  void ChooseStats();
  void SelectMembers(const std::vector<std::size_t>* only);
  void ListMetrics();
  SortCodes OrderMembers();
  /// False if no member has that label.
  bool OrderBy(Symbol name, Ordering& ordering);
  void CountBatches(Pooling& pooling);
  void PrefetchAfter(std::size_t position) const;

  const Summary& summary_;
  View view_;
  KeyLayout layout_;
  std::optional<Sweep> sweep_;
  RowSet frame_;
  std::vector<Shown> shown_;
  std::vector<Use> uses_;
  std::vector<Member> members_;
  std::vector<Pooling> poolings_;
  std::vector<Symbol> keys_of_cells_;
  HashMap<Symbol, std::size_t> value_counts_;  // By key.
  std::size_t first_scope_;                    // A followed log asks only for its latest.
  std::optional<Ties> rows_;                   // The members of each row.
};

}  // namespace batchtime
