#include "extract/table/sample_rows.h"

#include <algorithm>

#include "base/text.h"
#include "extract/fields/clean_text.h"
#include "extract/table/aligned.h"
#include "extract/table/delimited.h"
#include "extract/table/heading.h"

namespace batchtime {
namespace {

/// Most cells that are tried in a log are words. Of those, only `nan` and `inf` are numbers.
bool MayBeValue(std::string_view cell) {
  return !cell.empty() &&
         (!IsLetter(cell.front()) || LowerOf(cell.front()) == 'n' || LowerOf(cell.front()) == 'i');
}

bool StandsForNoValue(std::string_view cell) {
  static const Regex kFailure(
      R"((?i)^(?:\W*|x|#\S+|(?:cuda )?(?:oom|out of memory)|fail(?:ed|ure)?|err(?:or)?|crash(?:ed)?|)"
      R"(time[ d]*out|dnf|killed|skip(?:ped)?|unsupported|missing|tbd|n\.a\.)$)");
  if (!cell.empty() && IsDigit(cell.front())) return false;
  return ReadNumber(cell, DecimalMark::kEither).fault == NumeralFault::kAbsent ||
         kFailure.Matches(cell);
}

/// Takes the first row away if it holds the units of the others; otherwise empty.
FieldTexts TakeUnitRow(std::vector<FieldTexts>& rows) {
  if (rows.size() < 2) return {};
  bool has_unit = false;
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    const std::string_view cell = rows[0][column];
    const bool over_number = IsNumberCell(rows[1][column]);
    // Over a column of text, a word makes it the header under a title.
    const bool word =
        std::ranges::any_of(cell, IsAlphanumeric) && !ToLower(cell).starts_with("unit");
    if (IsNumberCell(cell) || (word && !over_number)) return {};
    has_unit |= over_number && UnitInCell(cell).has_value();
  }
  if (!has_unit) return {};
  FieldTexts units = std::move(rows.front());
  rows.erase(rows.begin());
  return units;
}

/// Where the cell stands that rows of one cell too many have no heading for. Nothing if it could
/// be the decimals of a number whose comma was not quoted.
std::optional<std::size_t> UnnamedCell(const std::vector<FieldTexts>& rows, char separator) {
  const auto is_whole = [](std::string_view cell) {
    return !cell.empty() && std::ranges::all_of(cell, IsDigit);
  };
  // Only R puts a number in quotes, and only the number of a row.
  const auto has_row_name = [&](const FieldTexts& row) {
    return is_whole(row[0]) && *row[0].end() == '"' && *row.back().end() != '"';
  };
  if (std::ranges::all_of(rows, has_row_name)) return 0;
  const auto may_be_split = [&](const FieldTexts& row) {
    return std::ranges::adjacent_find(row, [&](std::string_view left, std::string_view right) {
             return is_whole(left) && is_whole(right);
           }) != row.end();
  };
  if (separator == ',' && std::ranges::all_of(rows, may_be_split)) return std::nullopt;
  return rows.front().size() - 1;
}

/// How much the cells over the columns of numbers look like headings.
int ScoreAsHeader(const FieldTexts& line, const std::vector<FieldTexts>& rows) {
  static const Regex kMeasure("(?i)time|latency|duration|elapsed|loss|acc|size|count|value|rate");
  int score = 0;
  for (std::size_t column = 0; column < line.size(); ++column) {
    const std::string_view cell = line[column];
    if (!HoldsValues(rows, column) || StandsForNoValue(cell)) continue;
    score += IsValueCell(cell) ? 0 : ReadHeading(cell).unit || kMeasure.Matches(cell) ? 2 : 1;
  }
  return score;
}

}  // namespace

bool IsNumberCell(std::string_view cell) {
  if (!MayBeValue(cell)) return false;
  const NumeralFault fault = ReadNumber(cell, DecimalMark::kEither).fault;
  return fault != NumeralFault::kAbsent && fault != NumeralFault::kMalformed;
}

bool IsDurationCell(std::string_view cell) {
  return MayBeValue(cell) && ReadDuration(cell, DecimalMark::kEither).ok();
}

bool MostCells(const std::vector<FieldTexts>& rows, std::size_t column,
               bool (*test)(std::string_view)) {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t words = 0;
  for (const FieldTexts& row : rows) {
    const std::string_view cell = row[column];
    if (test(cell)) {
      ++passed;
    } else if (!StandsForNoValue(cell)) {
      ++failed;
    } else if (ReadNumber(cell, DecimalMark::kEither).fault != NumeralFault::kAbsent) {
      ++words;
    }
  }
  return passed >= failed && (passed > 0 || words == 0);
}

bool HoldsValues(const std::vector<FieldTexts>& rows, std::size_t column) {
  return MostCells(rows, column, IsValueCell) &&
         std::ranges::any_of(rows, [&](const FieldTexts& row) { return IsValueCell(row[column]); });
}

SampleRows TakeSampleRows(std::string_view following, char separator, FieldTexts& headings,
                          std::size_t most_rows) {
  SampleRows sample;
  std::vector<FieldTexts> longer;
  while (!following.empty()) {
    const std::string_view line(following.begin(), std::ranges::find_if(following, EndsLine));
    following.remove_prefix(std::min(following.size(), line.size() + 1));
    FieldTexts row;
    if (IsRuler(line) || !SplitCells(line, separator, row)) continue;
    if (!sample.rows.empty() && IsAnotherHeader(row, headings.front())) break;
    while (row.size() > headings.size() && row.back().empty()) row.pop_back();
    if (std::ranges::all_of(row, &std::string_view::empty)) continue;
    if (row.size() == headings.size())
      sample.rows.push_back(std::move(row));
    else if (row.size() == headings.size() + 1)
      longer.push_back(std::move(row));
    if (sample.rows.size() + longer.size() == most_rows) break;
  }
  if (sample.rows.empty() && !longer.empty() && headings.size() > 1 &&
      std::ranges::any_of(longer.front(), IsValueCell)) {
    sample.too_long = true;
    if (const std::optional<std::size_t> unnamed = UnnamedCell(longer, separator)) {
      headings.emplace(headings.begin() + static_cast<std::ptrdiff_t>(*unnamed));
    } else {
      // They stand in for the rows, so that the header is taken and each is reported as too long.
      for (FieldTexts& row : longer) row.pop_back();
    }
    sample.rows = std::move(longer);
  }
  sample.units = TakeUnitRow(sample.rows);
  return sample;
}

bool IsHeaderOf(const FieldTexts& headings, const SampleRows& sample) {
  const std::vector<FieldTexts>& rows = sample.rows;
  const auto has_value = [](const FieldTexts& row) {
    return std::ranges::any_of(row, IsValueCell);
  };
  const auto named = std::ranges::count_if(headings, [](std::string_view heading) {
    return !heading.empty() && !IsNumberCell(heading);
  });
  if (std::ranges::none_of(rows, has_value) || IsNumberCell(headings.front()) ||
      named < std::min<std::ptrdiff_t>(2, std::ssize(headings) - (headings[0].empty() ? 1 : 0)))
    return false;
  // A line without a value is a row whose runs failed, or the header under a title.
  const std::vector<FieldTexts> valued(std::ranges::find_if(rows, has_value), rows.end());
  const int score = ScoreAsHeader(headings, valued);
  return std::all_of(rows.begin(), rows.end() - std::ssize(valued),
                     [&](const FieldTexts& row) { return ScoreAsHeader(row, valued) <= score; });
}

DecimalMark GuessDecimalMark(const std::vector<FieldTexts>& rows) {
  bool point = false;
  bool comma = false;
  for (const FieldTexts& row : rows) {
    for (const std::string_view cell : row) {
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const bool with_point = ReadNumber(cell, DecimalMark::kPoint).ok();
      const bool with_comma = ReadNumber(cell, DecimalMark::kComma).ok();
      point |= with_point && !with_comma;
      comma |= with_comma && !with_point;
    }
  }
  if (point == comma) return DecimalMark::kEither;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

}  // namespace batchtime
