#include "extract/table/table_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "extract/table/column_guess.h"
#include "extract/table/delimited.h"

namespace batchtime {
namespace {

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

/// False if the layout already has a field of that name, as when a column is printed twice.
bool AddField(TableLayout& layout, Field field, std::string_view heading) {
  if (field.name == kNamedByHeading && field.type != FieldType::kPairs) {
    field.name = Symbol(ToIdentifier(heading));
  }
  if (!field.name || std::ranges::count(layout.fields, field.name, &Field::name) > 0) return false;
  layout.identity +=
      fmt::format("|{}:{}:{}", field.name.str(), static_cast<int>(field.type), field.unit.name);
  layout.fields.push_back(std::move(field));
  return true;
}

/// Where nothing says that a second `time` repeats the first, it is kept as `time_2`.
void MakeNameUnique(const TableLayout& layout, Field& field) {
  const std::string base = field.name.str();
  for (int copy = 2; field.name && std::ranges::count(layout.fields, field.name, &Field::name) > 0;
       ++copy) {
    field.name = Symbol(fmt::format("{}_{}", base, copy));
  }
}

std::optional<TableLayout> LayOutDelimited(const Table& table, const HeaderLine& header,
                                           char separator, const Needs& needs) {
  constexpr std::size_t kMostColumns = 4096;
  FieldTexts headings;
  if (!SplitCells(header.whole, separator, headings) || headings.size() > kMostColumns)
    return std::nullopt;
  while (headings.size() > 1 && headings.back().empty()) headings.pop_back();
  SampleRows rows = TakeSampleRows(header.following, separator, headings.size());
  const FieldTexts units = TakesAnyHeader(table) ? TakeUnitRow(rows) : FieldTexts();
  if (TakesAnyHeader(table) && !IsHeaderOf(headings, rows)) return std::nullopt;

  TableLayout layout;
  layout.quoting = Quoting::kCsv;
  layout.mark = GuessDecimalMark(rows);
  layout.identity = fmt::format("{}{}{}", separator, static_cast<int>(layout.mark), header.whole);
  ColumnPicker picker(table);
  std::vector<DelimitedColumn> columns(headings.size());
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const Column* column = picker.Take(headings[i]);
    if (column == nullptr) continue;
    columns[i].may_be_left_out = !column->field && column->cell == "";
    if (!column->field) continue;
    Field field = *column->field;
    if (field.type == FieldType::kAuto) {
      field = GuessField(Unquote(headings[i], Quoting::kCsv), units.empty() ? "" : units[i], rows,
                         i, needs);
      MakeNameUnique(layout, field);
    }
    columns[i].read = AddField(layout, std::move(field), headings[i]);
  }
  layout.make_reader = [=] { return MakeDelimitedReader(header.whole, units, separator, columns); };
  return layout;
}

/// The longest run of words from `first` on that is a heading of the table.
std::pair<const Column*, std::size_t> TakeHeading(ColumnPicker& picker, const FieldTexts& words,
                                                  std::size_t first, std::string& heading) {
  constexpr std::size_t kMostWords = 5;
  for (std::size_t count = std::min(kMostWords, words.size() - first); count > 0; --count) {
    heading = words[first];
    for (std::size_t i = 1; i < count; ++i) heading.append(" ").append(words[first + i]);
    if (const Column* column = picker.Take(heading)) return {column, count};
  }
  return {nullptr, 1};
}

/// Where blanks separate the cells, the header turns into a pattern for the rows.
TableLayout LayOutAligned(const Table& table, std::string_view header) {
  TableLayout layout;
  ColumnPicker picker(table);
  const FieldTexts words = Split(header, " \t");
  std::string row = "^";
  bool in_prefix = true;
  bool after_unknown = false;
  for (std::size_t at = 0; at < words.size();) {
    std::string heading;
    const auto [column, count] = TakeHeading(picker, words, at, heading);
    // Each word of a logger's prefix recurs in the rows; an unknown heading of several words has
    // one cell.
    const bool continues_unknown =
        column == nullptr && after_unknown && !in_prefix &&
        words[at].data() == words[at - 1].data() + words[at - 1].size() + 1;
    after_unknown = column == nullptr;
    in_prefix &= after_unknown;
    at += count;
    if (continues_unknown || (column != nullptr && column->cell == "")) continue;

    std::string cell = R"(\S+)";
    if (column != nullptr && column->cell) {
      cell = *column->cell;
    } else if (column != nullptr && column->field && column->field->type != FieldType::kText) {
      cell = FieldExpression(column->field->type, true) + "|N/A";
    }
    const bool read =
        column != nullptr && column->field && AddField(layout, *column->field, heading);
    row += fmt::format(R"({}(?{}{}))", row.size() > 1 ? R"(\s+)" : "",
                       read ? fmt::format("P<c{}>", at) : ":", cell);
  }
  layout.identity += row;
  layout.make_reader = [=] { return MakePatternReader(Pattern(row + "$")); };
  return layout;
}

}  // namespace

bool TakesAnyHeader(const Table& table) {
  return std::ranges::any_of(table.columns, [](const Column& column) {
    return column.field && column.field->type == FieldType::kAuto;
  });
}

std::optional<TableLayout> LayOutTable(const Table& table, const HeaderLine& header,
                                       const Needs& needs) {
  std::optional<TableLayout> best;
  const auto offer = [&](std::optional<TableLayout> layout) {
    if (layout && layout->fields.size() > (best ? best->fields.size() : 0))
      best = std::move(layout);
  };
  bool separated = false;
  for (const char separator : {'\t', ';', ',', '|'}) {
    if (header.body.find(separator) == std::string_view::npos) continue;
    separated = true;
    offer(LayOutDelimited(table, header, separator, needs));
  }
  if (!TakesAnyHeader(table)) {
    offer(LayOutAligned(table, header.body));
  } else if (!separated && !Split(header.following, "\r\n").empty() &&
             ReadNumber(Split(header.following, "\r\n").front(), DecimalMark::kPoint).ok()) {
    offer(LayOutDelimited(table, header, ';', needs));  // A single column.
  }
  return best;
}

}  // namespace batchtime
