#include "infer/table/aligned_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "extract/table/aligned.h"
#include "extract/table/heading.h"
#include "extract/table/sample_rows.h"
#include "infer/log/words.h"
#include "number/timestamp.h"

namespace batchtime::infer::table {
namespace {

/// Where the words of a line are taken to be parted into cells.
enum class Parting : std::uint8_t {
  kAtGaps,
  kAroundValues,  ///< Also before and after a number with its unit.
  kAtHeadings,    ///< At each blank, except before a unit or a word that only qualifies.
  kAtBlanks,
};

bool IsFigure(std::string_view word) {
  if (word.ends_with('%')) word.remove_suffix(1);
  return IsValueCell(word);
}

bool ContinuesHeading(std::string_view so_far, std::string_view word) {
  static const Regex kQualifier(
      "(?i)^(?:total|avg|average|mean|min|max|self|num|#|# of|of|per|in)\\.?$");
  static const Regex kQualified("(?i)^(?:time|duration|latency|calls|of|name|type)\\b");
  const bool open = std::ranges::count(so_far, '(') > std::ranges::count(so_far, ')') ||
                    std::ranges::count(so_far, '[') > std::ranges::count(so_far, ']');
  return open || (word.starts_with('(') && word != "(%)") ||
         UnitInCell(word).value_or(Unit()).dimension == "s" ||
         (kQualifier.Matches(so_far) && kQualified.Matches(word));
}

FieldTexts Part(std::string_view line, Parting parting) {
  std::vector<RowWord> words;
  SplitWords(line, words);
  FieldTexts cells;
  for (const RowWord& word : words) {
    bool continues = !word.after_gap && parting != Parting::kAtBlanks;
    if (continues && parting == Parting::kAroundValues) {
      continues = IsFigure(cells.back()) ? IsNumberCell(cells.back()) && FindUnit(word.text)
                                         : !IsFigure(word.text);
    } else if (continues && parting == Parting::kAtHeadings) {
      continues = ContinuesHeading(cells.back(), word.text);
    }
    if (continues) {
      cells.back() = {cells.back().begin(), word.text.end()};
    } else {
      cells.push_back(word.text);
    }
  }
  return cells;
}

std::size_t CountFigures(std::string_view line) {
  return std::ranges::count_if(Part(line, Parting::kAtBlanks), IsFigure);
}

/// The rows that have the most common number of cells; none unless they are half of all.
std::vector<FieldTexts> CommonRows(const FieldTexts& lines, Parting parting) {
  std::vector<FieldTexts> rows;
  for (const std::string_view line : lines) rows.push_back(Part(line, parting));
  const auto alike = [&](const FieldTexts& row) {
    return std::ranges::count(rows, row.size(), &FieldTexts::size);
  };
  const std::size_t size = std::ranges::max(rows, {}, alike).size();
  std::erase_if(rows, [&](const FieldTexts& row) { return row.size() != size; });
  if (2 * rows.size() < lines.size() || size < 2) rows.clear();
  return rows;
}

struct Place {
  std::ptrdiff_t start;
  std::ptrdiff_t end;

  static Place Of(std::string_view part, std::string_view line) {
    return {part.begin() - line.begin(), part.end() - line.begin()};
  }
};

/// For each place, the words of `line` that are nearer to it than to the others.
FieldTexts ShareOut(std::string_view line, const std::vector<Place>& places) {
  FieldTexts shares(places.size());
  for (const std::string_view word : Part(line, Parting::kAtHeadings)) {
    const Place own = Place::Of(word, line);
    const auto distance = [&](const Place& place) {
      return std::max(place.start, own.start) - std::min(place.end, own.end);
    };
    std::string_view& share =
        shares[std::ranges::min_element(places, {}, distance) - places.begin()];
    share = {share.empty() ? word.begin() : share.begin(), word.end()};
  }
  return shares;
}

/// Where each column's cells are, over all of the rows.
std::vector<Place> PlacesOf(const std::vector<FieldTexts>& rows, const FieldTexts& lines) {
  std::vector<Place> places(rows.front().size(), {PTRDIFF_MAX, 0});
  auto line = lines.begin();
  for (const FieldTexts& row : rows) {
    while (line->end() < row.front().end()) ++line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Place place = Place::Of(row[i], *line);
      places[i] = {std::min(places[i].start, place.start), std::max(places[i].end, place.end)};
    }
  }
  return places;
}

struct Guess {
  FieldTexts headings;  // The first is empty if that column has none.
  std::vector<FieldTexts> rows;
};

/// Parts the header and the first rows so that they have equally many cells.
std::optional<Guess> GuessColumns(std::string_view header, const FieldTexts& lines) {
  using enum Parting;
  const std::array row_sets = {CommonRows(lines, kAtGaps), CommonRows(lines, kAroundValues),
                               CommonRows(lines, kAtBlanks)};
  const auto has_values = [](const std::vector<FieldTexts>& rows) {
    return !rows.empty() && std::ranges::any_of(rows.front(), IsValueCell);
  };
  // Counts can agree by chance, so of several fits the one that parts the most values wins.
  std::optional<Guess> best;
  std::ptrdiff_t most_values = 0;
  for (const Parting parting : {kAtGaps, kAtHeadings, kAtBlanks}) {
    const FieldTexts headings = Part(header, parting);
    for (const auto& rows : row_sets) {
      if (!has_values(rows) || rows.front().size() != headings.size()) continue;
      const auto values = std::ranges::count_if(rows.front(), IsFigure);
      if (values > most_values) best = Guess{headings, rows};
      most_values = std::max(most_values, values);
    }
  }
  if (best) return best;
  for (const auto& rows : std::span(row_sets).first(2)) {
    if (!has_values(rows)) continue;
    const std::vector<Place> places = PlacesOf(rows, lines);
    const FieldTexts headings = ShareOut(header, places);
    const auto stands_over = [&](std::size_t i) {
      constexpr std::ptrdiff_t kSlack = 2;
      return !headings[i].empty() &&
             Place::Of(headings[i], header).start < places[i].end + kSlack &&
             places[i].start < Place::Of(headings[i], header).end + kSlack;
    };
    std::size_t fitting = 1;
    while (fitting < places.size() && stands_over(fitting)) ++fitting;
    if (fitting == places.size()) return Guess{headings, rows};
  }
  return std::nullopt;
}

std::string CellPattern(const std::vector<FieldTexts>& rows, std::size_t column) {
  const auto starts_with_digit = [](std::string_view cell) { return IsDigit(cell.front()); };
  const auto has_blank = [&](const FieldTexts& row) {
    return std::ranges::any_of(row[column], IsBlank);
  };
  if (!MostCells(rows, column, IsFigure) && !MostCells(rows, column, starts_with_digit))
    return R"(\S.*?)";
  if (MostCells(rows, column, IsDurationCell) || std::ranges::any_of(rows, has_blank))
    return R"([-+.\d]\S*(?: \S+)*|N/A)";
  return R"([-+.\d]\S*|N/A|nan)";
}

/// A line of headings or units beside the header, and not a title.
void AddRemarks(std::string_view line, bool before, const std::vector<Place>& places,
                std::vector<FoundColumn>& columns) {
  const FieldTexts remarks = ShareOut(line, places);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (remarks[i].empty()) continue;
    columns[i].caption = before ? fmt::format("{} {}", remarks[i], columns[i].caption)
                                : WithRemark(columns[i].caption, remarks[i]);
  }
}

/// Under padded rows, a line without padding is none if it is short or follows an empty line.
bool IsProse(std::string_view line, std::string_view before, std::string_view row) {
  const bool padded = Part(row, Parting::kAtGaps).size() > 1;
  return padded && Part(line, Parting::kAtGaps).size() == 1 &&
         (Trim(before).empty() || 4 * line.size() < 3 * row.size());
}

/// Reads the rows as the inferred parser will. The table ends before a line without a number, or
/// where no row follows for a few lines.
void ReadRows(std::span<const std::string_view> below, std::size_t first,
              std::vector<AlignedColumn> columns, Extent& found) {
  constexpr std::size_t kMostStrayLines = 2;
  const std::unique_ptr<FieldReader> reader = MakeAlignedReader(std::move(columns));
  std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> edges;  // Of each row's first cell.
  for (std::size_t i = first, strays = 0; i < below.size() && strays <= kMostStrayLines; ++i) {
    if (IsRuler(below[i])) continue;
    if (i > first && IsProse(below[i], below[i - 1], below[first])) break;
    FieldTexts cells;
    if (reader->Read(Trim(below[i]), cells) && std::ranges::any_of(cells, IsValueCell)) {
      if (!cells[0].empty())
        edges.emplace_back(cells[0].begin() - below[i].begin(), cells[0].end() - below[i].begin());
      found.table.rows.push_back(std::move(cells));
      found.lines = i + 1;
      strays = 0;
    } else {
      strays += CountFigures(below[i]) > 0 ? 1 : kMostStrayLines + 1;
    }
  }
  // Right-aligned cells start in many places too, but all end in one.
  const auto differ = [&](auto edge) {
    return std::ranges::count(edges, std::invoke(edge, edges.front()), edge) * 10 <
           std::ssize(edges) * 9;
  };
  using Edges = decltype(edges)::value_type;
  found.table.is_tree = edges.size() > 2 && differ(&Edges::first) && differ(&Edges::second) &&
                        std::ranges::all_of(edges, [&](const Edges& edge) {
                          return edge.first >= edges.front().first;
                        });
}

/// Whether the line under the header goes on with it, and is not the header under a title.
bool IsSecondLine(std::string_view header, std::string_view line) {
  const FieldTexts words = Part(line, Parting::kAtBlanks);
  const auto units = std::ranges::count_if(
      words, [](std::string_view word) { return UnitInCell(word).has_value(); });
  return 2 * units >= std::ssize(words) ||
         Part(line, Parting::kAtGaps).size() < Part(header, Parting::kAtGaps).size();
}

/// Such rows are read with the rest of the log, which also has their timestamps.
bool IsOfTrainingLog(std::string_view header) {
  return FindTimestamp(header) && HasAny(SensesOf(header), sense::kLoss);
}

}  // namespace

std::string WithRemark(const std::string& heading, std::string_view remark) {
  if (remark.empty()) return heading;
  const bool bare_unit = IsLetter(remark.front()) && UnitInCell(remark);
  return bare_unit ? fmt::format("{} ({})", heading, remark)
                   : fmt::format("{} {}", heading, remark);
}

std::optional<Extent> FindAligned(std::string_view above, std::string_view header,
                                  std::span<const std::string_view> below) {
  constexpr std::size_t kMostLinesToFirstRow = 5;
  constexpr std::size_t kRowsToGuessFrom = 24;
  constexpr std::size_t kLongestHeader = 1000;
  if (Trim(header).starts_with("# ")) header = {&header[header.find('#') + 1], header.end()};
  static const Regex kNoHeader(
      R"((?:^|\s)=\s|^\s*\S+: +\S+(?: \S*)?$|\(\)|:\s*$|[a-z]: \d|\s\d+ ?[mun]?s(?:\s|$))");
  if (header.size() > kLongestHeader || kNoHeader.Matches(header) || IsOfTrainingLog(header) ||
      3 * CountFigures(header) > Part(header, Parting::kAtBlanks).size())
    return std::nullopt;
  std::string_view second;
  std::size_t first = 0;
  for (; first < below.size() && CountFigures(below[first]) == 0; ++first) {
    if (first == kMostLinesToFirstRow) return std::nullopt;
    if (IsRuler(below[first])) continue;
    if (!second.empty() || !IsSecondLine(header, below[first])) return std::nullopt;
    second = below[first];
  }
  FieldTexts lines;
  for (std::size_t i = first; i < std::min(below.size(), first + kRowsToGuessFrom); ++i) {
    if (CountFigures(below[i]) == 0 && (lines.size() > 1 || !IsRuler(below[i]))) break;
    if (!IsRuler(below[i])) lines.push_back(below[i]);
  }
  const std::optional<Guess> guess = lines.empty() ? std::nullopt : GuessColumns(header, lines);
  if (!guess) return std::nullopt;

  Extent found{{}, 0};
  std::vector<AlignedColumn> columns;
  for (std::size_t i = 0; i < guess->headings.size(); ++i) {
    const std::string heading =
        fmt::format("{}", fmt::join(Part(guess->headings[i], Parting::kAtBlanks), " "));
    const Place place =
        heading.empty() ? Place{-1, -1} : Place::Of(guess->headings[i], Trim(header));
    found.table.columns.push_back({heading, heading, CellPattern(guess->rows, i)});
    columns.push_back(
        {heading, place.start, place.end, Field(), true, found.table.columns[i].cell});
  }
  const std::vector<Place> places = PlacesOf(guess->rows, lines);
  if (!second.empty()) AddRemarks(second, false, places, found.table.columns);
  if (Part(above, Parting::kAtGaps).size() > 2 && !IsRuler(above) && CountFigures(above) == 0)
    AddRemarks(above, true, places, found.table.columns);
  ReadRows(below, first, std::move(columns), found);
  // Any sentence over a line of as many words would otherwise be a table.
  const bool has_gaps = Part(header, Parting::kAtGaps).size() == guess->headings.size();
  if (found.table.rows.size() < (has_gaps ? 1U : 2U)) return std::nullopt;
  return found;
}

}  // namespace batchtime::infer::table
