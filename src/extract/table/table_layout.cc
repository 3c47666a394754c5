#include "extract/table/table_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "extract/table/aligned.h"
#include "extract/table/column_guess.h"
#include "extract/table/delimited.h"
#include "extract/table/summary_rows.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// The field with the label of a row that sums others up.
const Symbol kSummaryField("_summary");

/// Hands out a table's columns to headings. A column serves once, so that a heading which recurs
/// takes the next one, unless it is named by its heading.
class ColumnPicker {
 public:
  explicit ColumnPicker(const Table& table) : table_(table), taken_(table.columns.size()) {}

  const Column* Take(std::string_view heading) {
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      const Column& column = table_.columns[i];
      if (taken_[i] || !column.heading.MatchesWhole(heading)) continue;
      taken_[i] = !column.field || column.field->name != kNamedByHeading;
      return &column;
    }
    return nullptr;
  }

 private:
  const Table& table_;
  std::vector<bool> taken_;
};

bool HasFieldLike(const TableLayout& layout, const Field& field) {
  return std::ranges::any_of(layout.fields, [&](const Field& known) {
    return known.name == field.name && known.is_metric() == field.is_metric();
  });
}

/// False if the layout already has that field, as when a column is printed twice.
bool AddField(TableLayout& layout, Field field, std::string_view heading) {
  if (field.name == kNamedByHeading && field.type != FieldType::kPairs) {
    field.name = Symbol(ToIdentifier(heading));
  }
  if (!field.name || HasFieldLike(layout, field)) return false;
  layout.identity +=
      fmt::format("|{}:{}:{}", field.name.str(), static_cast<int>(field.type), field.unit.name);
  layout.fields.push_back(std::move(field));
  return true;
}

/// Where nothing says that a second `time` repeats the first, it is kept as `time_2`.
Field WithUniqueName(const TableLayout& layout, Field field) {
  const std::string base = field.name.str();
  for (int copy = 2; field.name && HasFieldLike(layout, field); ++copy)
    field.name = Symbol(fmt::format("{}_{}", base, copy));
  return field;
}

/// A summary's label stands in the first column, or in one of the first that hold labels.
void MarkSummaries(TableLayout& layout, DelimitedTable& rows, const SampleRows& sample) {
  using enum DelimitedColumn::Summaries;
  int left = 3;
  for (std::size_t i = 0; i < rows.columns.size() && left > 0; ++i) {
    if (i > 0 && !rows.columns[i].is_label) continue;
    rows.columns[i].summaries = StatisticsAreNames(sample.rows, i) ? kTotals : kTotalsAndStatistics;
    layout.identity += std::to_string(static_cast<int>(rows.columns[i].summaries));
    --left;
  }
  rows.marks_summaries = AddField(layout, {kSummaryField, FieldType::kText, {}}, "");
}

std::optional<TableLayout> LayOutDelimited(const Table& table, const HeaderLine& header,
                                           char separator, const Needs& needs) {
  DelimitedTable rows;
  rows.separator = separator;
  rows.has_prefix = !TakesAnyHeader(table) && header.body != Trim(header.whole);
  rows.header = rows.has_prefix ? header.body : header.whole;
  FieldTexts headings;
  if (!SplitCells(rows.header, separator, headings)) return std::nullopt;
  while (headings.size() > 1 && headings.back().empty()) headings.pop_back();
  if (headings.size() > kMaxColumns) {
    if (IsNumberCell(headings.back())) return std::nullopt;
    throw Error(fmt::format("the header has more than the limit of {} columns", kMaxColumns));
  }
  if (header.among_rows && std::ranges::any_of(headings, IsValueCell)) return std::nullopt;
  rows.first_heading = headings.front();
  const bool shifts_cells =
      rows.has_prefix &&
      Contains(std::string_view(header.whole.begin(), header.body.begin()), separator);
  const SampleRows sample =
      TakeSampleRows(shifts_cells ? "" : header.following, separator, headings);
  if (TakesAnyHeader(table) && !IsHeaderOf(headings, sample)) return std::nullopt;
  if (header.among_rows && sample.too_long) return std::nullopt;
  rows.units.assign(sample.units.begin(), sample.units.end());
  rows.columns.resize(headings.size());

  TableLayout layout;
  layout.quoting = Quoting::kCsv;
  layout.mark = GuessDecimalMark(sample.rows);
  layout.identity = fmt::format("{}{}{}{}{}", separator, static_cast<int>(layout.mark),
                                rows.has_prefix, headings.size(), rows.header);
  const auto guessed = TakesAnyHeader(table) ? GuessFields(headings, sample, needs)
                                             : std::vector<std::vector<Field>>();
  const auto add = [&](Field field, std::size_t column) {
    if (field.name == key::kPhase) rows.phase_column = column;
    rows.columns[column].is_label |= field.type == FieldType::kText;
    if (AddField(layout, std::move(field), headings[column])) rows.field_columns.push_back(column);
  };
  ColumnPicker picker(table);
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const Column* column = picker.Take(headings[i]);
    if (column == nullptr) continue;
    rows.columns[i].may_be_left_out = !column->field && column->cell == "";
    if (column->field && column->field->type == FieldType::kAuto) {
      for (const Field& field : guessed[i]) add(WithUniqueName(layout, field), i);
    } else if (column->field) {
      add(*column->field, i);
    }
  }
  if (TakesAnyHeader(table) && !layout.fields.empty()) MarkSummaries(layout, rows, sample);
  layout.make_reader = [rows = std::move(rows)] { return MakeDelimitedReader(rows); };
  return layout;
}

/// The longest run of words from `first` on that is a heading of the table.
std::pair<const Column*, std::size_t> TakeHeading(ColumnPicker& picker,
                                                  const std::vector<RowWord>& words,
                                                  std::size_t first, std::string& heading) {
  constexpr std::size_t kMostWords = 8;
  for (std::size_t count = std::min(kMostWords, words.size() - first); count > 0; --count) {
    heading = words[first].text;
    for (std::size_t i = 1; i < count; ++i) heading.append(" ").append(words[first + i].text);
    if (const Column* column = picker.Take(heading)) return {column, count};
  }
  return {nullptr, 1};
}

TableLayout LayOutAligned(const Table& table, std::string_view header) {
  TableLayout layout;
  std::vector<AlignedColumn> columns;
  const auto add = [&](AlignedColumn aligned, const Column* column) {
    if (column != nullptr) {
      aligned.field = column->field;
      aligned.cell = column->cell;
      aligned.read = column->field && AddField(layout, *column->field, aligned.heading);
    }
    layout.identity += fmt::format("|{}-{} {}", aligned.start, aligned.end,
                                   column != nullptr ? column - table.columns.data() : -1);
    columns.push_back(std::move(aligned));
  };
  // The first column may have no heading, as the index of a data frame has none.
  if (!table.columns.empty() && table.columns.front().heading.source() == "(?i)")
    add({"", -1, -1}, &table.columns.front());

  ColumnPicker picker(table);
  std::vector<RowWord> words;
  SplitWords(header, words);
  bool in_prefix = true;
  bool after_unknown = false;
  for (std::size_t at = 0; at < words.size();) {
    std::string heading;
    const auto [column, count] = TakeHeading(picker, words, at, heading);
    const std::string_view place = Spanning(words[at], words[at + count - 1]);
    // Each word of a logger's prefix recurs in the rows; an unknown heading of several words has
    // one cell.
    if (column == nullptr && after_unknown && !in_prefix && !words[at].after_gap) {
      columns.back().heading += " " + heading;
      columns.back().end = place.end() - header.begin();
    } else if (column == nullptr || column->cell != "") {
      add({heading, place.begin() - header.begin(), place.end() - header.begin()}, column);
    }
    after_unknown = column == nullptr;
    in_prefix &= after_unknown;
    at += count;
  }
  layout.make_reader = [columns = std::move(columns)] { return MakeAlignedReader(columns); };
  return layout;
}

bool StartsWithNumber(std::string_view lines) {
  const FieldTexts first = Split(lines.substr(0, 256), "\r\n");
  return !first.empty() && ReadNumber(first.front(), DecimalMark::kPoint).ok();
}

}  // namespace

bool TakesAnyHeader(const Table& table) {
  return std::ranges::any_of(table.columns, [](const Column& column) {
    return column.field && column.field->type == FieldType::kAuto;
  });
}

bool IsLaidOutByHeader(const Table& table, std::string_view body) {
  return !TakesAnyHeader(table) &&
         (table.separator ? *table.separator == ' '
                          : body.find_first_of(kCellSeparators) == std::string_view::npos);
}

std::optional<TableLayout> LayOutTable(const Table& table, const HeaderLine& header,
                                       const Needs& needs) {
  std::optional<TableLayout> best;
  const auto offer = [&](std::optional<TableLayout> layout) {
    if (layout && layout->fields.size() > (best ? best->fields.size() : 0))
      best = std::move(layout);
  };
  if (table.separator) {
    offer(*table.separator == ' ' ? LayOutAligned(table, header.body)
                                  : LayOutDelimited(table, header, *table.separator, needs));
    return best;
  }
  bool separated = false;
  for (const char separator : kCellSeparators) {
    if (header.body.find(separator) == std::string_view::npos) continue;
    separated = true;
    offer(LayOutDelimited(table, header, separator, needs));
  }
  if (!TakesAnyHeader(table)) {
    offer(LayOutAligned(table, header.body));
  } else if (!separated && !header.among_rows && StartsWithNumber(header.following)) {
    offer(LayOutDelimited(table, header, ';', needs));  // A single column.
  }
  return best;
}

}  // namespace batchtime
