#include "extract/apply/open_tables.h"

#include <algorithm>

namespace batchtime {
namespace {

/// Two rows of one name may differ in which cells they fill, as a range's on the host and on the
/// device do. Their values are left out, since another grouping of the same table changes them.
std::uint64_t IdentityOf(const Record& row) {
  std::uint64_t identity = row.binding->labels().identity;
  for (std::size_t i = 0; i < row.compiled->numbers.size(); ++i) {
    const Decimal* number = row.numbers[i].get();
    if (number != nullptr && !number->is_zero())
      identity += hash_value(row.compiled->fields[row.compiled->numbers[i]].name);
  }
  return identity;
}

}  // namespace

void OpenTables::Open(const LineTest& rows, Symbol rank) {
  Close(rows.parser, rank, std::nullopt);
  tables_[{rows.parser, rank}].rows = &rows;
}

bool OpenTables::IsOpen(const LineTest* rows) const {
  return std::ranges::any_of(tables_, [&](const auto& table) { return table.second.rows == rows; });
}

bool OpenTables::AddRow(const Record& row) {
  const Rule& rule = *row.compiled->rule;
  const bool waits = rule.once || !rule.table->sums.empty();
  OpenTable& table = tables_[{row.compiled->owner->index, row.rank}];
  if (!rule.table->row_key.empty()) {
    const Labels key = row.binding->labels().all.WithKeys(
        [&](Symbol name) { return Contains(rule.table->row_key, name); });
    if (!table.keys_seen.insert(hash_value(key)).second) return true;
  }
  if (!waits) return runner_.Apply(row);
  if (!table.store) table.store = std::make_shared<RecordStore>();
  table.waiting.push_back(table.store->Keep(row));
  return true;
}

Environment OpenTables::NamesOf(const Record& row) {
  const LogStream& stream = runner_.StreamOf(row);
  return {row.numbers, row.binding, stream.variables.data(), &stream.scopes.context()};
}

void OpenTables::SetSums(const OpenTable& table, const Record& row, bool only_per_label) {
  std::vector<Variable>& variables = runner_.StreamOf(row).variables;
  for (std::size_t i = 0; i < table.sums.size(); ++i) {
    const BoundSum& sum = row.compiled->sums[i];
    if (only_per_label && !sum.per) continue;
    const Symbol label = sum.per ? Evaluator::LabelOf(*sum.per, NamesOf(row)) : Symbol();
    variables[sum.variable].Set({&table.sums[i].at(label)});
  }
}

/// One after the other, so that each can use those before it.
void OpenTables::AddUp(OpenTable& table) {
  table.sums.clear();
  for (std::size_t i = 0; i < table.held.front().compiled->sums.size(); ++i) {
    HashMap<Symbol, Decimal> totals;
    for (const Record& row : table.held) {
      SetSums(table, row, true);
      const BoundSum& sum = row.compiled->sums[i];
      const Environment names = NamesOf(row);
      Decimal& total = totals[sum.per ? Evaluator::LabelOf(*sum.per, names) : Symbol()];
      if (const Decimal* value = evaluator_.Evaluate(sum.value, names).number) total += *value;
    }
    table.sums.push_back(std::move(totals));
    SetSums(table, table.held.front(), false);
  }
}

void OpenTables::ApplyHeld(OpenTable& table) {
  for (const Record& row : table.held) {
    SetSums(table, row, &row != table.held.data());
    runner_.Apply(row);
  }
  table.held.clear();
  for (std::shared_ptr<RecordStore>& store : table.held_stores)
    runner_.block().Keep(std::move(store));
  table.held_stores.clear();
}

/// A table that ends like the one before is that table in another order, and adds the rows that
/// the first lacked. One that is a run of its own is held until no further order can follow.
void OpenTables::EndWaiting(OpenTable& table, std::optional<std::uint64_t> digest) {
  const Record first = table.waiting.front();
  const Rule& rule = *first.compiled->rule;
  const bool is_run = rule.once && rule.scope == ScopeAction::kOpenRun;
  if (rule.once && digest && digest == table.end && &rule == table.rule) {
    std::erase_if(table.waiting,
                  [&](const Record& row) { return table.rows_seen.contains(IdentityOf(row)); });
  } else if (rule.once && digest && !table.earlier_ends.insert(*digest).second) {
    return;
  } else {
    ApplyHeld(table);
    table.rule = &rule;
    table.end = digest;
    table.rows_seen.clear();
    LogStream& stream = runner_.StreamOf(first);
    if (is_run && stream.scopes.OpenRun()) stream.ClearVariables();
  }
  if (table.waiting.empty()) return;
  for (const Record& row : table.waiting) table.rows_seen.insert(IdentityOf(row));
  table.held.insert(table.held.end(), table.waiting.begin(), table.waiting.end());
  table.held_stores.push_back(std::move(table.store));
  AddUp(table);
  if (!is_run) ApplyHeld(table);
}

void OpenTables::Close(std::size_t parser, Symbol rank, std::optional<std::uint64_t> digest) {
  OpenTable& table = tables_[{parser, rank}];
  if (!table.waiting.empty()) EndWaiting(table, digest);
  table.waiting.clear();
  table.store.reset();
  table.keys_seen.clear();
  table.rows = nullptr;
}

void OpenTables::CloseAll() {
  for (auto& [owner, table] : tables_) {
    Close(owner.first, owner.second, std::nullopt);
    ApplyHeld(table);
  }
}

}  // namespace batchtime
