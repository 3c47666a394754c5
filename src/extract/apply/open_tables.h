#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "extract/apply/rule_runner.h"
#include "extract/compile/rule_book.h"

// The table that each parser and rank is in the middle of. Rows are applied as they come, unless
// their rule has `once = true` or `sums`: those wait for the table's end.

namespace batchtime {

class OpenTables {
 public:
  explicit OpenTables(RuleRunner& runner) : runner_(runner), evaluator_({}, unreported_) {}

  /// Ends the parser's previous table.
  void Open(const LineTest& rows, Symbol rank);
  /// The test for the rows of the open table; null if there is none.
  const LineTest* RowsOf(std::size_t parser, Symbol rank) {
    if (last_ == nullptr || last_->first != Owner(parser, rank)) {
      const auto found = tables_.find({parser, rank});
      if (found == tables_.end()) return nullptr;
      last_ = &*found;
    }
    return last_->second.rows;
  }
  bool IsOpen(const LineTest* rows) const;

  /// For a rule that `holds_rows`.
  bool AddRow(const Record& row);
  /// `digest` is that of the end line, by which `once` knows a table that is printed again.
  void Close(std::size_t parser, Symbol rank, std::optional<std::uint64_t> digest);
  void CloseAll();

 private:
  using Owner = std::pair<std::size_t, Symbol>;  // A parser and a rank.
  struct OpenTable {
    const LineTest* rows = nullptr;
    std::vector<Record> waiting;
    std::shared_ptr<RecordStore> store;  // Of the waiting rows.
    HashSet<std::uint64_t> keys_seen;    // For `once` with a list of labels.

    // These go on while the same table is printed in other orders.
    const Rule* rule = nullptr;
    std::optional<std::uint64_t> end;
    std::vector<Record> held;
    std::vector<std::shared_ptr<RecordStore>> held_stores;
    HashSet<std::uint64_t> rows_seen;
    std::vector<HashMap<Symbol, Decimal>> sums;  // For each of the rule's, by its `per` label.
    HashSet<std::uint64_t> earlier_ends;
  };

  Environment NamesOf(const Record& row);
  /// Gives the sums that are known so far to their variables.
  void SetSums(const OpenTable& table, const Record& row, bool only_per_label);
  void AddUp(OpenTable& table);
  void ApplyHeld(OpenTable& table);
  void EndWaiting(OpenTable& table, std::optional<std::uint64_t> digest);

  RuleRunner& runner_;
  Diagnostics unreported_;
  Evaluator evaluator_;
  std::map<Owner, OpenTable> tables_;
  const std::pair<const Owner, OpenTable>* last_ = nullptr;
};

}  // namespace batchtime
