#pragma once

#include <vector>

#include "extract/apply/rule_runner.h"
#include "extract/compile/rule_book.h"

namespace batchtime {

/// The table that each parser and rank is in the middle of.
class OpenTables {
 public:
  explicit OpenTables(RuleRunner& runner) : runner_(runner) {}

  /// Ends the parser's previous table.
  void Open(const Trigger& rows, Symbol rank);
  /// The trigger for the rows of the open table; null if there is none.
  const Trigger* RowsOf(std::size_t parser, Symbol rank) const;
  bool IsOpen(const Trigger* rows) const;

  /// The rows of a table with `once` wait for its end.
  bool AddRow(const Record& row);
  /// `digest` is that of the end line: a table with `once` is dropped if it has been seen.
  void Close(std::size_t parser, Symbol rank, std::optional<std::uint64_t> digest);
  void CloseAll();

 private:
  struct OpenTable {
    const Trigger* rows = nullptr;
    std::vector<Record> waiting;
    std::shared_ptr<RecordStore> store;  // Of those.
    HashSet<std::uint64_t> ends_seen;
  };

  RuleRunner& runner_;
  std::map<std::pair<std::size_t, Symbol>, OpenTable> tables_;
};

}  // namespace batchtime
