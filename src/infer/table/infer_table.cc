#include "infer/table/infer_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "extract/fields/clean_text.h"
#include "extract/table/summary_rows.h"
#include "infer/table/json_tables.h"
#include "infer/table/table_parser.h"
#include "infer/table/text_tables.h"
#include "infer/table/timing_lines.h"

namespace batchtime {
namespace infer::table {
namespace {

using Rows = TablePlan::Rows;

bool HaveOneHeader(const FoundTable& left, const FoundTable& right) {
  return left.separator == right.separator && left.each == right.each &&
         std::ranges::equal(left.columns, right.columns, {}, &FoundColumn::heading,
                            &FoundColumn::heading);
}

/// Whether each row of `part` is in `whole` too, as in a list of the slowest.
bool IsPartOf(const FoundTable& part, const FoundTable& whole, const TablePlan& plan) {
  const std::size_t time = plan.measured.front().column;
  std::set<std::pair<std::string_view, std::string_view>> rows;
  for (const FieldTexts& row : whole.rows) rows.emplace(row[*plan.name], row[time]);
  return std::ranges::all_of(part.rows, [&](const FieldTexts& row) {
    return rows.contains({row[*plan.name], row[time]}) || IsTotalLabel(row[*plan.name]);
  });
}

bool HasTitle(const FoundTable* table) { return std::ranges::any_of(table->title, IsLetter); }

/// A header that recurs without a title only starts another page. Under a title it starts another
/// execution or another subject, unless its rows are those of the table before.
void JudgeRepeats(const std::vector<const FoundTable*>& tables, TableGroup& group) {
  const TablePlan& plan = group.plan;
  if (!plan.name || plan.step || std::none_of(tables.begin() + 1, tables.end(), HasTitle)) return;
  for (std::size_t i = 1, kept = 0; i < tables.size(); ++i) {
    if (IsPartOf(*tables[i], *tables[kept], plan)) {
      group.repeated.push_back(i + 1);
      continue;
    }
    if (IsPartOf(*tables[kept], *tables[i], plan)) group.repeated.push_back(kept + 1);
    kept = i;
  }
  group.are_runs = tables.size() - group.repeated.size() > 1;
  constexpr std::size_t kMostListed = 32;  // An expression has a limit.
  group.repeated.resize(std::min(group.repeated.size(), kMostListed));
}

std::vector<TableGroup> GroupByHeader(const std::vector<FoundTable>& tables,
                                      const Glossary& glossary) {
  constexpr std::size_t kMostHeaders = 32;
  std::vector<std::vector<const FoundTable*>> alike;
  for (const FoundTable& table : tables) {
    const auto same = std::ranges::find_if(
        alike, [&](const auto& others) { return HaveOneHeader(table, *others.front()); });
    if (same != alike.end()) {
      same->push_back(&table);
    } else if (alike.size() < kMostHeaders) {
      alike.push_back({&table});
    }
  }
  std::vector<TableGroup> groups;
  for (const std::vector<const FoundTable*>& same : alike) {
    const auto length = [](const FoundTable* table) { return table->rows.size(); };
    std::optional<TablePlan> plan = PlanTable(*std::ranges::max(same, {}, length), glossary);
    if (!plan) continue;
    TableGroup& group = groups.emplace_back(TableGroup{std::move(*plan)});
    for (const FoundTable* table : same) AddUnique(group.next_lines, table->next);
    JudgeRepeats(same, group);
  }
  return groups;
}

/// Tables of one metric are mostly views of the same time, so only the fullest is read, along with
/// those of files that were joined to it. Returns the lines of the others.
std::vector<std::int64_t> DropOtherViews(std::vector<TableGroup>& groups) {
  std::ranges::stable_sort(groups, std::greater(), [](const TableGroup& group) {
    const TablePlan& plan = group.plan;
    return std::tuple(plan.meanings[plan.measured.front().column].in_seconds,
                      plan.rows == Rows::kLayers, plan.table->rows.size());
  });
  std::vector<TableGroup> kept;
  std::vector<std::int64_t> dropped;
  for (TableGroup& group : groups) {
    const FoundTable& table = *group.plan.table;
    const auto conflicts = [&](const TableGroup& other) {
      const FoundTable& others = *other.plan.table;
      const bool joined = table.form == FoundTable::Form::kText && table.separator != ' ' &&
                          table.separator != '|' && other.plan.rows == group.plan.rows &&
                          others.separator == table.separator &&
                          !HasTitle(table.line > others.line ? &table : &others) &&
                          others.columns[0].heading == table.columns[0].heading;
      return !joined && (other.plan.measured.front().metric == group.plan.measured.front().metric ||
                         !group.plan.meanings[group.plan.measured.front().column].in_seconds);
    };
    if (std::ranges::any_of(kept, conflicts)) {
      dropped.push_back(table.line);
    } else {
      kept.push_back(std::move(group));
    }
  }
  groups = std::move(kept);
  std::ranges::sort(dropped);
  return dropped;
}

std::string Account(const TablePlan& plan) {
  const auto quoted = [&](std::size_t column) {
    return fmt::format("`{}`", plan.table->columns[column].caption);
  };
  std::vector<std::string> metrics;
  std::vector<std::string> columns;
  for (const Measured& measured : plan.measured) {
    if (!metrics.empty() && measured.metric != metrics[0] &&
        measured.metric == plan.meanings[measured.column].id)
      continue;
    AddUnique(metrics, measured.metric);
    const bool rises = plan.meanings[measured.column].holds == ColumnMeaning::Holds::kClock;
    AddUnique(columns, (rises ? "the rise of " : "") + quoted(measured.column) +
                           (measured.times_count ? " times " + quoted(*plan.count) : ""));
  }
  const std::optional<std::size_t> key = plan.name ? plan.name : plan.step ? plan.step : plan.epoch;
  const bool named = key && !plan.table->columns[*key].caption.empty();
  return fmt::format(
      "{} {} {}{}{}", fmt::join(metrics, " and "), metrics.size() > 1 ? "are" : "is",
      plan.table->form == FoundTable::Form::kLines
          ? fmt::format("read from lines like line {}", plan.table->line)
          : fmt::format("{}", fmt::join(columns, " and ")),
      named && plan.table->form != FoundTable::Form::kLines ? " of each " + quoted(*key) : "",
      plan.meanings[plan.measured.front().column].in_seconds ? "" : ", whose unit is not printed");
}

/// Says what the rows are, so that unlike tables in one report get unlike names.
std::string FamilyOf(const TablePlan& plan) {
  constexpr std::array<std::string_view, 6> kWords = {"layers", "kernels", "parts",
                                                      "rows",   "steps",   "epochs"};
  std::string family(kWords.at(static_cast<std::size_t>(plan.rows)));
  const Measured& main = plan.measured.front();
  if (!main.metric.ends_with("_time") || !plan.meanings[main.column].in_seconds)
    family += "-" + main.metric;
  if (plan.rows == Rows::kApart && plan.name) family += "-" + plan.meanings[*plan.name].id;
  for (const std::size_t column : plan.partition) family += "-" + plan.meanings[column].id;
  return family;
}

Inference Describe(const std::vector<FoundTable>& tables) {
  if (tables.empty()) return {};
  const Glossary glossary;
  std::vector<TableGroup> groups = GroupByHeader(tables, glossary);
  if (groups.empty()) return {};
  const std::vector<std::int64_t> dropped = DropOtherViews(groups);
  Inference inference;
  std::vector<std::string> accounts;
  for (const TableGroup& group : groups) {
    AddUnique(accounts, Account(group.plan));
    if (group.are_runs) AddUnique(accounts, "each table is a run");
    AddAllUnique(inference.reasons, group.plan.reasons);
    inference.example += group.plan.table->example;
    inference.records += group.plan.table->rows.size();
  }
  if (!dropped.empty()) {
    accounts.push_back(dropped.size() == 1
                           ? fmt::format("the table at line {} is not read", dropped[0])
                           : fmt::format("{} other tables are not read", dropped.size()));
    inference.reasons.emplace_back(
        "Of several tables with one metric, only the longest is read, since they may hold the same "
        "time.");
  }
  inference.how = fmt::format("{}.", fmt::join(accounts, "; "));
  inference.toml = fmt::format("name = \"{}\"\n{}", kInferredName, WriteParser(groups));
  inference.family = FamilyOf(groups.front().plan);
  const FoundTable& first = *groups.front().plan.table;
  // Of steps and epochs, the reading as a log can tell more about a time without a unit.
  const TablePlan& plan = groups.front().plan;
  const bool in_seconds = plan.meanings[plan.measured.front().column].in_seconds;
  const bool of_steps = plan.rows == Rows::kSteps || plan.rows == Rows::kEpochs;
  inference.fills_input = first.form == FoundTable::Form::kJsonDocument ||
                          (first.form == FoundTable::Form::kText && first.line <= kMostTitleLines &&
                           (in_seconds || !of_steps) && first.next.empty());
  return inference;
}

}  // namespace
}  // namespace infer::table

Inference InferTable(std::string_view sample, bool is_whole, const Prefix& prefix,
                     std::size_t rival_rows) {
  using namespace infer::table;  // NOLINT(google-build-using-namespace)
  if (const JsonTables json(sample); !json.tables().empty()) return Describe(json.tables());
  if (!is_whole) sample = sample.substr(0, sample.find_last_of("\r\n") + 1);
  if (std::cmp_less(CountByte(sample, '\n'), rival_rows)) {
    // Only a table that fills the input can count, and the first lines show whether one may.
    constexpr std::size_t kStart = std::size_t{16} << 10;
    const TextTables start(sample.substr(0, sample.find_first_of("\r\n", kStart)), prefix,
                           kMostTitleLines, true);
    if (!Describe(start.tables()).fills_input) return {};
  }
  const TextTables text(sample, prefix, SIZE_MAX, rival_rows > 0);
  Inference inference = Describe(text.tables());
  if (inference.toml.empty()) {
    if (const auto lines = FindTimingLines(text.bare_lines(), rival_rows))
      inference = Describe({*lines});
  }
  return inference;
}

}  // namespace batchtime
