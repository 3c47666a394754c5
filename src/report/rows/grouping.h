#pragma once

#include <optional>
#include <vector>

#include "report/rows/question.h"
#include "report/rows/rows.h"

namespace batchtime {

/// A view's rows before any fold, in the order of their keys and metrics. Each is made when it is
/// asked for, from the summary's groups that have its key.
class Grouping {
 public:
  /// With `only`, just those of the summary's groups count.
  Grouping(const Summary& summary, const Query& query, const Question& question,
           const std::vector<std::size_t>* only = nullptr);

  /// Keys, metrics and the like, with no rows.
  const RowSet& frame() const { return frame_; }
  std::size_t size() const { return rows_->size(); }
  /// Thread-safe, and quickest for one index after the other.
  Row RowAt(std::size_t index) const;

  /// Whether the rows are final one by one, without ToRows.
  bool RowsStandAlone() const;
  /// All rows, with the view's folds applied. They stay sorted.
  RowSet ToRows() const;

 private:
  /// One metric of one parser.
  struct Subject {
    const Schema* schema;
    Symbol metric;
    std::vector<Symbol> inputs;
    std::vector<Symbol> grouped;
    std::vector<Symbol> columns = {};  // The frame's keys; absent where it is not grouped by one.
    std::vector<std::uint32_t> pool_of_scope = {};  // In RowSet::batches.
  };
  /// What the groups of one metric and dimension are to a subject.
  struct Role {
    std::size_t subject;
    Symbol cell_metric;
    Symbol cell_dimension;
    std::size_t input;
    std::uint32_t metric;
  };
  struct Member {
    std::uint32_t group;
    std::uint32_t role;
  };

  void Select(const Schema& schema, Symbol metric, const std::vector<std::size_t>* only);
  std::uint32_t RoleOf(const Summary::Cell& cell);
  std::uint32_t MetricIndex(const Subject& subject, Symbol cell_dimension);
  Places PlaceMembers();
  /// False if no member has that label.
  bool OrderBy(Symbol name, Ordering& ordering) const;
  void CountBatches(Subject& subject);
  void PrefetchAfter(std::size_t position) const;

  const Summary& summary_;
  View view_;
  KeyLayout layout_;
  RowSet frame_;
  std::vector<Subject> subjects_;
  std::vector<Role> roles_;
  std::vector<Member> members_;
  std::vector<Symbol> keys_of_cells_;
  std::size_t first_scope_;   // A followed log asks only for its latest.
  std::optional<Runs> rows_;  // Of members.
};

}  // namespace batchtime
