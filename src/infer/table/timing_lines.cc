#include "infer/table/timing_lines.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "infer/has_number.h"

namespace batchtime::infer::table {
namespace {

constexpr std::string_view kName = R"([^\s:=,|'"()\[\]]+)";

struct Candidate {
  FoundTable table;
  std::set<std::string_view> types;
  std::set<std::string_view> names;
  double seconds = 0;
};

/// By the patterns of the words before each cell: a name's and a time's, after a type's if any.
using Candidates = std::map<std::vector<std::string>, Candidate>;

void AddRow(std::string_view line, const FieldTexts& cells, std::int64_t number,
            Candidates& candidates) {
  constexpr std::size_t kMostCandidates = 20'000;
  constexpr std::size_t kLinesInExample = 3;
  std::vector<std::string> key;
  const char* from = line.data();
  for (const std::string_view cell : cells) {
    const std::string_view words(from, cell.data());
    const bool parts_words = !key.empty() && Trim(words).empty();
    key.push_back((key.empty() ? "^" : "") + (parts_words ? R"(\s+)" : PatternLike(words)));
    from = cell.end();
  }
  if (candidates.size() == kMostCandidates && !candidates.contains(key)) return;
  Candidate& candidate = candidates[key];
  if (candidate.names.empty()) candidate.table.line = number;
  if (candidate.table.rows.size() < kLinesInExample) candidate.table.example.append(line) += '\n';
  candidate.table.rows.push_back(cells);
  if (cells.size() > 2) candidate.types.insert(cells[0]);
  candidate.names.insert(cells[cells.size() - 2]);
  candidate.seconds += ReadDuration(cells.back(), DecimalMark::kEither).value.ToDouble();
}

/// Adds the line once for each word that could be the name, or the type and the name.
void AddLine(std::string_view line, std::string_view time, std::int64_t number,
             Candidates& candidates) {
  constexpr std::size_t kMostWords = 10;
  FieldTexts words = Split({line.begin(), time.begin()}, " \t:=,|'\"()[]");
  std::erase_if(words, [](std::string_view word) { return std::ranges::none_of(word, IsLetter); });
  if (words.size() > kMostWords) return;
  for (std::size_t i = 0; i < words.size(); ++i) {
    AddRow(line, {words[i], time}, number, candidates);
    for (std::size_t next = i + 1; next < std::min(words.size(), i + 3); ++next)
      AddRow(line, {words[i], words[next], time}, number, candidates);
  }
}

/// Whether enough of the words name layers, and the others may be layers too.
bool NameLayers(const std::set<std::string_view>& words, const Glossary& glossary) {
  const auto layers = std::ranges::count_if(
      words, [&](std::string_view word) { return glossary.NamesLayer(word); });
  return layers >= 2 && 3 * layers >= std::ssize(words);
}

/// Types recur while names do not, whichever comes first. Two words that vary independently, as
/// in `conv1 copy` and `conv2 multiply`, are a layer and a part of it.
bool AreTypesAndNames(const Candidate& candidate, const Glossary& glossary) {
  const bool types_first = candidate.types.size() <= candidate.names.size();
  std::map<std::string_view, std::string_view> type_of;
  const auto has_one_type = [&](const FieldTexts& row) {
    const std::string_view type = row[types_first ? 0 : 1];
    return type_of.try_emplace(row[types_first ? 1 : 0], type).first->second == type;
  };
  return NameLayers(types_first ? candidate.types : candidate.names, glossary) &&
         std::ranges::all_of(candidate.table.rows, has_one_type);
}

}  // namespace

std::string PatternLike(std::string_view text) {
  std::string pattern;
  while (!text.empty()) {
    const bool blank = IsBlank(text.front());
    const bool digit = IsDigit(text.front());
    const std::size_t size = blank   ? text.find_first_not_of(" \t")
                             : digit ? text.find_first_not_of("0123456789.")
                                     : text.find_first_of("0123456789 \t");
    const std::string_view piece = text.substr(0, size);
    const bool before_number =
        text.size() > piece.size() && !blank && !digit && IsDigit(text[piece.size()]);
    pattern += blank ? R"(\s*)" : digit ? R"([\d.]+)" : Regex::Quote(piece);
    if (before_number && !IsAlphanumeric(piece.back())) pattern += R"(\s*)";
    text.remove_prefix(piece.size());
  }
  return pattern;
}

std::optional<FoundTable> FindTimingLines(const FieldTexts& lines, std::size_t rival_rows) {
  constexpr std::size_t kLongestLine = 300;
  constexpr std::size_t kLeastNames = 3;
  static const Regex kTime(
      R"((?:^|[\s:=(,|])(\d[\d.]*(?:[eE][-+]?\d+)? ?(?:(?:[num]|µ|μ)?s(?:ecs?)?|(?:nano|micro|milli)?seconds))(?:[^\w/]|$))");
  std::vector<std::pair<std::size_t, std::string_view>> times;  // With the index of the line.
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::array<std::string_view, 2> groups;
    if (lines[i].size() <= kLongestLine && HasNumber(lines[i]) &&
        kTime.Search(Trim(lines[i]), 0, groups))
      times.emplace_back(i, groups[1]);
  }
  if (times.size() < std::max(kLeastNames, rival_rows + 1)) return std::nullopt;
  constexpr std::size_t kEnoughLines = 2000;
  times.resize(std::min(times.size(), std::max(kEnoughLines, 2 * rival_rows)));
  Candidates candidates;
  for (const auto& [i, time] : times)
    AddLine(Trim(lines[i]), time, static_cast<std::int64_t>(i) + 1, candidates);
  const Glossary glossary;
  std::optional<FoundTable> best;
  double most_seconds = 0;
  for (auto& [key, candidate] : candidates) {
    const bool typed = !candidate.types.empty();
    if (std::max(candidate.names.size(), candidate.types.size()) < kLeastNames ||
        candidate.seconds <= most_seconds ||
        !(typed ? AreTypesAndNames(candidate, glossary) : NameLayers(candidate.names, glossary)))
      continue;
    most_seconds = candidate.seconds;
    best = std::move(candidate.table);
    best->form = FoundTable::Form::kLines;
    for (const std::string& words : key)
      best->columns.push_back({words, "layer", std::string(kName)});
    best->columns.back().caption = "time";
    if (typed)
      best->columns[candidate.types.size() <= candidate.names.size() ? 0 : 1].caption = "type";
  }
  return best;
}

}  // namespace batchtime::infer::table
