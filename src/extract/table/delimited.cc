#include "extract/table/delimited.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "extract/table/aligned.h"
#include "extract/table/summary_rows.h"

namespace batchtime {
namespace {

class DelimitedReader : public FieldReader {
 public:
  explicit DelimitedReader(DelimitedTable table)
      : table_(std::move(table)),
        least_cells_(std::ranges::count(table_.columns, false, &DelimitedColumn::may_be_left_out)) {
  }

  std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const override {
    thread_local FieldTexts cells;
    cells.clear();
    if (!SplitCells(line, table_.separator, cells) || !FitToColumns(cells) || IsRuler(line))
      return std::nullopt;
    // The header recurs in files that were joined with cat.
    if (line == table_.header || std::ranges::equal(cells, table_.units))
      std::ranges::fill(cells, std::string_view());
    if (table_.marks_summaries && IsAnotherHeader(cells, table_.first_heading)) return std::nullopt;
    const std::string_view summary =
        table_.marks_summaries ? TakeSummary(cells) : std::string_view();
    for (const std::size_t column : table_.field_columns) texts.push_back(cells[column]);
    if (table_.marks_summaries) texts.push_back(summary);
    return line;
  }

  std::string WhyUnread(std::string_view line) const override {
    FieldTexts cells;
    if (!SplitCells(line, table_.separator, cells)) return "a quote is left open";
    if (FitToColumns(cells)) return "it looks like another header";
    return fmt::format("it has {} {} and the header has {}", cells.size(),
                       cells.size() == 1 ? "cell" : "cells", table_.columns.size());
  }

  const Pattern* gate() const override { return nullptr; }
  bool wants_whole_line() const override { return !table_.has_prefix; }

 private:
  /// Leaves one cell for each column, or returns false.
  bool FitToColumns(FieldTexts& cells) const {
    const std::vector<DelimitedColumn>& columns = table_.columns;
    while (cells.size() > columns.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() == columns.size()) return true;
    if (cells.size() != least_cells_) return false;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].may_be_left_out) cells.emplace(cells.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return true;
  }

  /// A summary's label is taken out of a column of numbers, where it would be a fault.
  std::string_view TakeSummary(FieldTexts& cells) const {
    using enum DelimitedColumn::Summaries;
    std::size_t labels = 0;
    std::size_t last = 0;
    bool total = false;
    for (std::size_t i = 0; i < cells.size() && !total; ++i) {
      const std::string_view cell = cells[i];
      if (table_.columns[i].summaries == kNone || cell.empty() || cell == "-" || IsDigit(cell[0]))
        continue;
      ++labels;
      last = i;
      total = IsTotalLabel(cell);
    }
    // Beside another label, `Sum` is the type of a layer.
    const bool statistic = labels == 1 && table_.columns[last].summaries == kTotalsAndStatistics &&
                           IsStatisticLabel(cells[last]);
    if (!total && !statistic) return {};
    const std::string_view label = cells[last];
    if (!table_.columns[last].is_label) cells[last] = {};
    if (table_.phase_column) cells[*table_.phase_column] = {};
    return label;
  }

  DelimitedTable table_;
  std::size_t least_cells_;
};

}  // namespace

bool SplitCells(std::string_view line, char separator, FieldTexts& cells) {
  const char* at = line.data();
  const char* const end = at + line.size();
  const auto skip_spaces = [&] {
    while (at != end && *at != separator && IsBlank(*at)) ++at;
  };
  for (;; ++at) {
    skip_spaces();
    const char* start = at;
    if (at != end && *at == '"') {
      for (++at; at != end && (*at != '"' || (at + 1 != end && at[1] == '"')); ++at) {
        at += *at == '"' ? 1 : 0;
      }
      if (at == end) return false;
      cells.push_back(Trim({start + 1, at++}));
      skip_spaces();
      if (at != end && *at != separator) return false;
    } else {
      while (at != end && *at != separator) ++at;
      cells.push_back(Trim({start, at}));
    }
    if (at == end) return true;
  }
}

bool IsAnotherHeader(const FieldTexts& cells, std::string_view first_heading) {
  const auto has_value = [](std::string_view cell) {
    return !cell.empty() && (IsDigit(cell.front()) || cell.front() == '-' || cell.front() == '.');
  };
  return std::ranges::none_of(cells, has_value) && !first_heading.empty() &&
         Contains(cells, first_heading);
}

std::unique_ptr<FieldReader> MakeDelimitedReader(DelimitedTable table) {
  return std::make_unique<DelimitedReader>(std::move(table));
}

}  // namespace batchtime
