#include "infer/table/text_tables.h"

#include <algorithm>
#include <climits>
#include <iterator>

#include "base/containers.h"
#include "base/text.h"
#include "extract/fields/clean_text.h"
#include "extract/table/aligned.h"
#include "extract/table/delimited.h"
#include "extract/table/sample_rows.h"
#include "extract/table/table_layout.h"
#include "infer/has_number.h"
#include "infer/table/aligned_tables.h"
#include "input/chunk_reader.h"
#include "number/timestamp.h"

namespace batchtime::infer::table {
namespace {

constexpr std::size_t kTitleLines = 4;

enum class Content : std::uint8_t { kRuler, kWords, kNumbers };

FieldTexts LinesOf(std::string_view text) {
  FieldTexts lines;
  while (!text.empty()) {
    const auto end = static_cast<std::size_t>(std::ranges::find_if(text, EndsLine) - text.begin());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

/// Spares most lines of a log any further look: a header has letters, and neither a progress bar
/// nor a number with decimals.
bool MayBeHeader(std::string_view line) {
  static const Regex kDecimals(
      R"((?:^|[\s,;|=:(])-?\d+\.\d+(?:[eE][-+]?\d+)?(?:[\s,;|)]|[mun]?s|$))");
  constexpr std::size_t kLongestHeader = std::size_t{64} << 10;
  return line.size() <= kLongestHeader && std::ranges::any_of(line, IsLetter) &&
         line.find("%|") == std::string_view::npos && !kDecimals.Matches(line);
}

/// What lines that differ only in their numbers have in common.
std::string LettersOf(std::string_view line) {
  std::string letters;
  std::ranges::copy_if(line, std::back_inserter(letters), IsLetter);
  return letters;
}

/// Whether rows of numbers begin within the two lines under a header, not counting rulers. Without
/// gaps or separators in the header, it takes two rows to make a table.
bool HasRowsBelow(std::string_view header, std::span<const Content> below) {
  constexpr std::size_t kReach = 8;
  std::size_t others = 0;
  std::size_t rows = 0;
  for (const Content content : below.first(std::min(kReach, below.size()))) {
    rows += content == Content::kNumbers ? 1 : 0;
    others += content == Content::kWords ? 1 : 0;
    if (others > 1 || rows > 1) break;
  }
  if (rows != 1) return rows > 1;
  return header.find("  ") != std::string_view::npos ||
         header.find_first_of(",;|\t\xE2") != std::string_view::npos;
}

/// How many of `lines` belong to the header above them. A stray line does if rows follow it.
std::size_t CountDelimitedLines(std::span<const std::string_view> lines, char separator,
                                const FieldTexts& headings) {
  constexpr std::size_t kMostStrayLines = 2;
  const std::string_view first = headings[headings[0].empty() && headings.size() > 1 ? 1 : 0];
  std::size_t count = 0;
  std::size_t strays = 0;
  bool after_break = false;
  for (std::size_t i = 0; i < lines.size() && strays <= kMostStrayLines; ++i) {
    if (IsRuler(lines[i])) {
      after_break |= count > 0;
      continue;
    }
    FieldTexts cells;
    const bool split = SplitCells(lines[i], separator, cells);
    const bool has_value = std::ranges::any_of(cells, IsValueCell);
    if (IsAnotherHeader(cells, first) || (after_break && !has_value && cells.size() > 1)) break;
    if (split && cells.size() >= headings.size()) {
      count = i + 1;
      strays = 0;
      after_break = false;
    } else if (cells.size() > 1 && has_value && !after_break && count == i && count > 0) {
      count = i + 1;  // A row that was cut short, for the reader to report.
    } else {
      ++strays;
    }
  }
  return count;
}

std::optional<Extent> FindDelimited(std::string_view header,
                                    std::span<const std::string_view> lines, char separator) {
  FieldTexts headings;
  if (!SplitCells(header, separator, headings) || headings.size() > kMaxColumns)
    return std::nullopt;
  while (headings.size() > 1 && headings.back().empty()) headings.pop_back();
  if (std::ranges::any_of(headings, IsValueCell)) return std::nullopt;
  const std::size_t count = CountDelimitedLines(lines, separator, headings);
  if (count == 0) return std::nullopt;
  SampleRows sample =
      TakeSampleRows({lines.front().begin(), lines[count - 1].end()}, separator, headings, count);
  // Where names are padded with several tabs, most rows have more cells than the header.
  const auto filled = std::ranges::count_if(lines.first(count), std::not_fn(IsRuler));
  if (!IsHeaderOf(headings, sample) ||
      (separator == '\t' && (Trim(header).find("\t\t") != std::string_view::npos ||
                             5 * std::ssize(sample.rows) < 4 * filled - 5)))
    return std::nullopt;

  Extent found{{}, count};
  found.table.separator = separator;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    std::string caption = Unquote(headings[i], Quoting::kCsv);
    if (!sample.units.empty()) caption = WithRemark(caption, sample.units[i]);
    found.table.columns.push_back({std::string(headings[i]), caption});
  }
  found.table.rows = std::move(sample.rows);
  return found;
}

/// Of the ways to read the lines under `lines[at]`, the one with the most columns of values.
std::optional<Extent> FindUnder(const FieldTexts& lines, std::size_t at) {
  const auto below = std::span(lines).subspan(at + 1);
  std::optional<Extent> best;
  std::size_t most_values = 0;
  const auto offer = [&](std::optional<Extent> found) {
    std::size_t values = 0;
    for (std::size_t i = 0; found && i < found->table.columns.size(); ++i)
      values +=
          !found->table.columns[i].heading.empty() && HoldsValues(found->table.rows, i) ? 1 : 0;
    if (values <= most_values) return;
    most_values = values;
    best = std::move(found);
  };
  const auto offer_delimited = [&](char separator) {
    // The first rows are tried alone, or each line of a long log would cost a pass over the rest.
    const std::size_t first_rows = std::min<std::size_t>(at < kTitleLines ? 200 : 40, below.size());
    if (FindDelimited(lines[at], below.first(first_rows), separator))
      offer(FindDelimited(lines[at], below, separator));
  };
  for (const char separator : kCellSeparators) {
    if (Trim(lines[at]).find(separator) != std::string_view::npos) offer_delimited(separator);
  }
  if (!best || best->table.separator == '\t')
    offer(FindAligned(at > 0 ? lines[at - 1] : "", lines[at], below));
  if (!best && at == 0) offer_delimited(';');  // A single column.
  return best;
}

}  // namespace

TextTables::TextTables(std::string_view sample, const Prefix& prefix, std::size_t header_lines,
                       bool has_reading)
    : whole_(sample) {
  whole_.append(Chunk::kPadding, '\0');
  whole_.resize(CleanText(whole_.data(), sample.size()));
  bare_ = whole_;
  const FieldTexts whole_lines = LinesOf(whole_);
  const FieldTexts& bare_lines = bare_lines_;
  std::vector<Content> contents;
  for (const std::string_view line : whole_lines) {
    const std::string_view body = prefix.Split(line).body;
    std::replace_if(bare_.begin() + (line.data() - whole_.data()),
                    bare_.begin() + ((body.empty() ? line.end() : body.data()) - whole_.data()),
                    std::not_fn(IsBlank), ' ');
    bare_lines_.emplace_back(bare_.data() + (line.data() - whole_.data()), line.size());
    contents.push_back(HasNumber(line) ? Content::kNumbers
                       : IsRuler(body) ? Content::kRuler
                                       : Content::kWords);
  }

  TextMap<int> failures;
  std::size_t free_from = 0;  // The first line after the last table.
  for (std::size_t at = 0; at + 1 < whole_lines.size() && at < header_lines; ++at) {
    const std::string_view header = Trim(bare_lines[at]);
    // Rows whose runs failed may come first, but those are in files of results, not in logs.
    if ((at >= kTitleLines && !HasRowsBelow(header, std::span(contents).subspan(at + 1))) ||
        !MayBeHeader(header) || (has_reading && FindTimestamp(header)))
      continue;
    // A row may look like a header, but it is like the line under it, or has failed as one before.
    constexpr int kMostFailures = 4;
    const std::string letters = LettersOf(header);
    int& failed = failures[letters];
    if (failed >= kMostFailures ||
        (contents[at] == Content::kNumbers && letters == LettersOf(bare_lines[at + 1])))
      continue;
    // Under a header without a prefix, what looks like one is a row's first cell.
    const FieldTexts& lines = whole_lines[at] == bare_lines[at] ? whole_lines : bare_lines;
    std::optional<Extent> found = FindUnder(lines, at);
    failed = found ? INT_MIN : failed + 1;
    if (!found) continue;
    FoundTable& table = tables_.emplace_back(std::move(found->table));
    table.line = static_cast<std::int64_t>(at) + 1;
    table.header = Trim(lines[at]);
    table.title = {lines[std::max(free_from, at - std::min(at, kTitleLines))].begin(),
                   lines[at].begin()};
    const std::size_t rows_shown = std::min<std::size_t>(found->lines, 8);
    for (const std::string_view line : std::span(whole_lines).subspan(at, rows_shown + 1))
      table.example.append(line) += '\n';
    at += found->lines;
    free_from = at + 1;
    const auto after = std::span(bare_lines).subspan(free_from);
    if (const auto next = std::ranges::find_if_not(after, IsRuler); next != after.end()) {
      table.next = Trim(*next);
      table.example.append(table.next) += '\n';
    }
  }
}

}  // namespace batchtime::infer::table
