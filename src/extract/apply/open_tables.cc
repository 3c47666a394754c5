#include "extract/apply/open_tables.h"

#include <algorithm>

namespace batchtime {

void OpenTables::Open(const Trigger& rows, Symbol rank) {
  Close(rows.parser, rank, std::nullopt);
  tables_[{rows.parser, rank}].rows = &rows;
}

const Trigger* OpenTables::RowsOf(std::size_t parser, Symbol rank) const {
  const auto found = tables_.find({parser, rank});
  return found == tables_.end() ? nullptr : found->second.rows;
}

bool OpenTables::IsOpen(const Trigger* rows) const {
  return std::ranges::any_of(tables_, [&](const auto& table) { return table.second.rows == rows; });
}

bool OpenTables::AddRow(const Record& row) {
  if (!row.action->rule->once) return runner_.Apply(row);
  OpenTable& table = tables_[{row.action->owner->index, row.rank}];
  if (!table.store) table.store = std::make_shared<RecordStore>();
  table.waiting.push_back(table.store->Keep(row));
  return true;
}

void OpenTables::Close(std::size_t parser, Symbol rank, std::optional<std::uint64_t> digest) {
  OpenTable& table = tables_[{parser, rank}];
  if (digest && !table.waiting.empty() && !table.ends_seen.insert(*digest).second)
    table.waiting.clear();
  for (const Record& row : table.waiting) runner_.Apply(row);
  if (table.store) runner_.block().Keep(std::move(table.store));
  table.waiting.clear();
  table.rows = nullptr;
}

void OpenTables::CloseAll() {
  for (const auto& [owner, table] : tables_) Close(owner.first, owner.second, std::nullopt);
}

}  // namespace batchtime
