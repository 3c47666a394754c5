// The part of RuleText that spells its pattern.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "infer/log/headings.h"
#include "infer/log/pattern_text.h"
#include "infer/log/rule_text.h"
#include "pattern/pattern.h"

namespace batchtime::infer {
namespace {

/// The way from `from` to a number that is further on in the line, by its key.
void AppendSearch(std::string& pattern, const char* from, const Number& number) {
  const std::string_view lead = number.key.empty()
                                    ? number.before
                                    : std::string_view(number.key.begin(), number.before.end());
  const std::string_view sought = Trim(lead);
  const bool within_word = lead.begin() > number.before.begin() &&
                           IsWordCharacter(*std::prev(lead.begin()));  // As in `_time`.
  std::string step(kAnything);
  if (!sought.empty() && IsLetter(sought[0]) && !within_word) step += "\\b";
  AppendLead(step, lead);
  pattern += step;
  // Earlier numbers may have keys that end alike, as `data time:` does beside `time:`.
  if (number.key.empty()) return;
  const std::string_view passed(from, lead.begin());
  for (std::size_t at = passed.find(sought); at != std::string_view::npos;
       at = passed.find(sought, at + 1)) {
    if (at == 0 || !IsWordCharacter(passed[at - 1]) || within_word) pattern += step;
  }
}

void AppendAnyLead(std::string& pattern, const std::vector<std::string_view>& leads) {
  std::vector<std::string> choices;
  for (const std::string_view lead : leads) AppendLead(choices.emplace_back(), lead);
  pattern += fmt::format("(?:{})", fmt::join(choices, "|"));
}

/// The word before that of the line's first counter, if it has no known sense; otherwise empty.
std::string_view ModelNameIn(const Line& line) {
  const auto counter = std::ranges::find_if(
      line.numbers, [](const Number& number) { return number.form != Form::kTimestamp; });
  if (line.bar || counter == line.numbers.end() || !counter->IsNamedCounter() ||
      std::cmp_greater_equal(counter - line.numbers.begin(), line.head))
    return {};
  const std::vector<std::string_view> words = Split(counter->before, " \t");
  if (words.size() < 2) return {};
  const std::string_view name = words.end()[-2];
  return IsLetter(name[0]) && std::ranges::all_of(name, IsWordCharacter) &&
                 SensesOf(name) == sense::kUnknown
             ? name
             : std::string_view();
}

/// From the end of a bar's title on, with the patterns of its count and its elapsed time.
void AppendBar(std::string& pattern, const Line& line, const std::string& count,
               const std::string& elapsed, bool with_rate) {
  const std::string_view drawing = line.numbers[line.head].before;
  const bool bracketed = line.numbers[line.head + 1].before.ends_with('[');
  if (!bracketed && drawing.find("%|") == std::string_view::npos) {
    AppendOnce(pattern, kAnyBlanks);
    pattern += R"((?:━|╸|╺).*?\b)";
  } else if (drawing.find('%') != std::string_view::npos) {
    AppendOnce(pattern, kAnyBlanks);
    pattern += R"(\d+%.*?\b)";
  }
  const bool count_leads = line.numbers[line.head + 1].before.starts_with(']');
  pattern += fmt::format("{}{}{}", count,
                         count_leads ? R"(\].* \[)"
                         : bracketed ? R"( \[)"
                                     : " +",
                         elapsed);
  if (!with_rate) return;
  pattern += bracketed ? R"((?:[^,]*, +(?:%{number:_pace}s/|%{number:_rate}))?)"
                       : R"((?:.*? (?:%{number:_pace}s/it|%{number:_rate}it/s))?)";
}

}  // namespace

/// The number and what follows it.
std::string RuleText::Spell(const Number& number, std::uint64_t identity) const {
  std::string pattern;
  const auto column = std::ranges::find(family_->columns, identity, &Column::identity);
  if (const Capture* capture = Find(identity)) {
    pattern = capture->pattern;
  } else if (number.form == Form::kTimestamp) {
    pattern =
        std::to_address(column) == family_->Stamps() ? "%{timestamp:_now}" : "%{timestamp:_again}";
  } else if (column != family_->columns.end() && column->whole &&
             column->present == family_->size()) {
    pattern = number.value < 0 ? "-?\\d+"
              : column->values.back() < 1000 && number.text.find(',') == std::string_view::npos
                  ? "\\d+"
                  : "[\\d,]+";
  } else {
    pattern = number.form == Form::kDuration ? kAnything : "\\S+?";
    if (follows_neighbours_) pattern = Contains(number.text, ' ') ? R"(\S+ \S+)" : R"(\S+)";
  }
  if (number.total_text.empty()) {
    AppendLiteral(pattern, number.after);
    return pattern;
  }
  AppendLead(pattern, {number.after.begin(), number.total_text.begin()});
  const auto total = totals_.find(identity);
  pattern += total != totals_.end() ? fmt::format("%{{int:{}}}", total->second)
             : number.total_text.find(',') == std::string_view::npos ? "\\d+"
                                                                     : "[\\d,]+";
  AppendLiteral(pattern, {number.total_text.end(), number.after.end()});
  return pattern;
}

std::string RuleText::PatternOfRow(const Line& line, const Identities& identities) const {
  const bool stamped = line.numbers[0].form == Form::kTimestamp;
  std::string opening = stamped ? Spell(line.numbers[0], identities[0]) : "^";
  if (stamped) AppendLiteral(opening, line.numbers[1].before);
  const std::string borders = fmt::to_string(fmt::join(kCellBorders, ""));
  const std::string gap = R"([\s)" + borders + "]";
  std::vector<std::string> cells;
  for (std::size_t i = stamped ? 1 : 0; i < identities.size(); ++i) {
    const bool spelled = Find(identities[i]) != nullptr || line.numbers[i].form == Form::kDuration;
    cells.push_back(spelled ? Spell(line.numbers[i], identities[i])
                            : fmt::format(R"([-+]?[\dn][^\s{}]*)", borders));
  }
  return fmt::format(R"({}{}*{}\D*$)", opening, gap, fmt::join(cells, gap + "+"));
}

std::string RuleText::PatternText() const {
  if (!loose_pattern_.empty()) return loose_pattern_;
  Line line;
  CutLine(family_->records[Model()].text, line);
  const Identities identities = ColumnIdentities(line);
  if (!family_->headings.empty()) return PatternOfRow(line, identities);
  const std::vector<Number>& numbers = line.numbers;
  const bool stamped = line.head > 0 && numbers[0].form == Form::kTimestamp;
  const bool glued = std::ranges::any_of(family_->records, &Record::glued);

  const std::string_view model = allows_other_models_ ? ModelNameIn(line) : "";
  // A dict may have been written over any part of a bar.
  const bool is_anywhere = stamped || (glued && line.text.starts_with("{'"));
  std::string pattern = is_anywhere ? "" : glued ? R"((?:^|\]\s*))" : "^";
  for (std::size_t i = 0; i < line.head; ++i) {
    std::string_view lead = numbers[i].before;
    if (Overlap(lead, model)) {
      AppendLiteral(pattern, {lead.begin(), model.begin()});
      pattern += R"((?P<_model>\w+))";
      lead = {model.end(), lead.end()};
    }
    if (i > 0 || !stamped) AppendLead(pattern, lead);
    pattern += Spell(numbers[i], identities[i]);
  }
  std::string_view after_head = line.after_head;
  if (!first_word_key_.empty()) {
    pattern += fmt::format(R"({}(?P<{}>\S+))", stamped ? "\\s+" : "", first_word_key_);
    after_head.remove_prefix(after_head.find(' ', after_head.find_first_not_of(" \t")));
  }
  if (family_->wordings.size() > 1 && first_word_key_.empty()) {
    AppendAnyLead(pattern, family_->wordings);
  } else {
    AppendLead(pattern, after_head);
  }
  if (line.ends_with_head) {
    const std::string_view rest(line.after_head.end(), line.text.end());
    pattern += std::ranges::none_of(rest, IsWordCharacter) ? "\\W*$" : "[^A-Za-z]*$";
  }
  if (line.bar) {
    AppendBar(pattern, line, Spell(numbers[line.head], identities[line.head]),
              Spell(numbers[line.head + 1], identities[line.head + 1]), reads_bar_rate_);
  } else {
    AppendFields(pattern, line, identities);
  }
  return pattern;
}

void RuleText::AppendFields(std::string& pattern, const Line& line,
                            const Identities& identities) const {
  const std::vector<Number>& numbers = line.numbers;
  const char* reached = line.after_head.end();
  const std::string_view phase_field = line.phase_field;
  const auto pass_phase_field = [&](const char* limit) {
    // Within the key of a number, it is spelled out with that.
    if (!phase_field.empty() && reached <= phase_field.begin() && phase_field.end() <= limit) {
      AppendOnce(pattern, kAnything);
      AppendLiteral(pattern, phase_field);
      reached = phase_field.end();
    }
  };
  for (std::size_t i = line.head; i < numbers.size(); ++i) {
    const Capture* capture = Find(identities[i]);
    const bool before_mean =
        i + 1 < numbers.size() && numbers[i + 1].bracketed && Find(identities[i + 1]) != nullptr;
    const auto leads_to_capture = [&] {
      std::size_t next_one = i + 1;
      while (next_one < numbers.size() && numbers[next_one].key.empty() &&
             Find(identities[next_one]) == nullptr)
        ++next_one;
      return next_one < numbers.size() && numbers[next_one].key.empty();
    };
    if (capture == nullptr && !before_mean && !(follows_neighbours_ && leads_to_capture()))
      continue;
    pass_phase_field(numbers[i].key.empty() ? numbers[i].before.begin() : numbers[i].key.begin());
    std::string piece;
    if (numbers[i].bracketed) {
      AppendOnce(piece, kAnyBlanks);
      AppendLead(piece, Trim(numbers[i].before));
    } else if (follows_neighbours_ && numbers[i].key.empty() && i != line.head) {
      AppendLead(piece, numbers[i].before);
    } else if (i != line.head) {
      AppendSearch(piece, reached, numbers[i]);
    }
    piece += Spell(numbers[i], identities[i]);
    const bool optional = capture != nullptr && capture->column->present < family_->size() &&
                          i != line.head && !before_mean;
    pattern += optional ? fmt::format("(?:{})?", piece) : piece;
    reached = numbers[i].after.end();
  }
  pass_phase_field(line.text.end());
  while (pattern.ends_with(kAnyBlanks)) pattern.resize(pattern.size() - kAnyBlanks.size());
}

void RuleText::AllowOtherModels(const Survey& survey) {
  const std::string narrow = PatternText();
  allows_other_models_ = true;
  const std::string wide = PatternText();
  if (wide == narrow || !Works()) {
    allows_other_models_ = false;
    return;
  }
  const Pattern pattern(wide);
  std::vector<std::string_view> texts;
  const auto intrudes = [&](const Family& other) {
    if (&other == family_ || other.size() == 0) return false;
    const bool mingles = family_->RecordsUpTo(other.records.front().order) !=
                         family_->RecordsUpTo(other.records.back().order);
    return (mingles || other.evaluates) && pattern.Read(other.records.front().text, 0, texts);
  };
  allows_other_models_ = std::ranges::none_of(survey.families, intrudes);
  if (allows_other_models_) AddCondition(fmt::format("not _model ~ '{}'", PausePattern()));
}

}  // namespace batchtime::infer
