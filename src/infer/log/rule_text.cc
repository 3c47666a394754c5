#include "infer/log/rule_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "parser/toml_table.h"
#include "pattern/pattern.h"
#include "sample/symbol.h"

namespace batchtime::infer {
namespace {

constexpr std::string_view kAnything = ".*?";
constexpr std::string_view kAnySigns = R"([\W_]*?)";
constexpr std::string_view kAnyBlanks = "\\s*";

void AppendOnce(std::string& pattern, std::string_view piece) {
  if (!pattern.ends_with(piece) && !pattern.ends_with(kAnything)) pattern += piece;
}

/// Appends a pattern for `text`, whatever its blanks, digits and drawings.
void AppendLiteral(std::string& pattern, std::string_view text) {
  const bool readable = IsUtf8(text);
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    const std::size_t drawn = DrawingSize(text.substr(at));
    const bool between_letters =
        at > 0 && at + 1 < text.size() && IsLetter(text[at - 1]) && IsLetter(text[at + 1]);
    if (drawn > 0) {
      AppendOnce(pattern, kAnySigns);
    } else if ((c < 0 && !readable) || (c >= 0 && c < ' ' && !IsBlank(c))) {
      AppendOnce(pattern, kAnything);
    } else if (IsBlank(c) && !(between_letters && c == ' ')) {
      AppendOnce(pattern, kAnyBlanks);
    } else if (IsDigit(c)) {
      AppendOnce(pattern, "\\d+");
    } else {
      if (std::string_view("\\^$.|?*+()[]{}").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
    at += std::max<std::size_t>(drawn, 1);
  }
}

/// Numbers are often padded, and then not in every line.
void AppendLead(std::string& pattern, std::string_view lead) {
  AppendLiteral(pattern, lead);
  if (!lead.empty()) AppendOnce(pattern, kAnyBlanks);
}

std::string_view UnitName(double scale) {
  if (scale < 1) return scale < 1e-4 ? "us" : "ms";
  return scale == 1 ? "s" : scale == 60 ? "min" : "h";
}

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

RuleText::RuleText(const Family& family, std::string phase)
    : family_(&family), phase_(std::move(phase)) {
  if (family.rank != nullptr) Integer(*family.rank, "rank");
  if (family.loss != nullptr) Add({family.loss, "", ""});
}

const RuleText::Capture* RuleText::Find(std::uint64_t identity) const {
  const auto found = std::ranges::find(
      captures_, identity, [](const Capture& capture) { return capture.column->identity; });
  return found == captures_.end() ? nullptr : &*found;
}

std::string RuleText::Add(Capture capture) {
  if (const Capture* known = Find(capture.column->identity)) return known->expression;
  return captures_.emplace_back(std::move(capture)).expression;
}

std::string RuleText::Integer(const Column& column, const std::string& name) {
  if (column.lender != nullptr) {
    AddUnique(loans_, Loan{&column, name});
    return name;
  }
  if (column.is_total) return Total(column, name);
  return Add({&column, fmt::format("%{{int:{}}}", name), name, name});
}

std::string RuleText::Plain(const Column& column, const std::string& name) {
  if (const Number& first = column.first; first.magnitude > 1)
    return Add({&column, fmt::format("%{{number:{}}}{}", name, first.text.back()),
                fmt::format("({} * {})", name, first.magnitude), name, 1 / first.magnitude});
  // In a count, the comma of `6,697` cannot be a decimal mark.
  return Add(
      {&column, fmt::format("%{{{}:{}}}", column.whole ? "count" : "number", name), name, name});
}

std::string RuleText::Seconds(const Column& column, double scale, std::string name) {
  while (std::ranges::count(captures_, name, &Capture::name) > 0) name += '_';
  const Number& first = column.first;
  const auto as = [&](std::string_view type) {
    return Add({&column, fmt::format("%{{{}:{}}}", type, name), name, name, scale});
  };
  if (first.form == Form::kTimestamp) return as("timestamp");
  if (first.form != Form::kDuration) return as(UnitName(scale));
  static const Regex kDuration(FieldExpression(FieldType::kDuration, true));
  if (kDuration.MatchesWhole(first.text)) return as("duration");

  // Units that `duration` does not know are spelled out, each with its own capture.
  Capture capture{&column, "", ""};
  int parts = 0;
  for (std::string_view rest = first.text; !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789."), rest.size()));
    const std::string_view unit = rest.substr(0, rest.find_first_of(kDigits));
    const Words words = WordsOf(unit);
    const std::string part =
        fmt::format("_{}_{}", Trim(name.substr(name.starts_with('_') ? 1 : 0)), ++parts);
    capture.pattern += fmt::format("%{{number:{}}}\\s*", part);
    AppendLiteral(capture.pattern, unit);
    capture.expression += fmt::format("{}{} * {}", parts > 1 ? " + " : "", part,
                                      words.empty() ? 1 : words[0].seconds);
    rest.remove_prefix(unit.size());
  }
  capture.expression = fmt::format("({})", capture.expression);
  return Add(std::move(capture));
}

void RuleText::ExcludeTotals(const Column& counter, std::span<const double> totals) {
  for (const double total : totals.first(std::min(totals.size(), kMostExcludedTotals)))
    AddCondition(fmt::format("{} != {}", Total(counter), total));
}

std::string RuleText::Total(const Column& column, const std::string& name) {
  if (column.lender == nullptr) return totals_.try_emplace(column.identity, name).first->second;
  AddUnique(loans_, Loan{&column, "_total"});
  return "_total";
}

void RuleText::FindAnywhere(std::string_view lead, const Column& counter) {
  loose_pattern_ = R"(%{timestamp:_now}.*?\b)";
  AppendLead(loose_pattern_, lead);
  loose_pattern_ += "%{int:batch}";
  Integer(counter, "batch");
}

std::string RuleText::PaceOfBar() {
  reads_bar_rate_ = true;
  return "_pace or 1 / _rate";
}

void RuleText::Measure(const Column& column, double scale, const std::string& metric) {
  const std::string value = Seconds(column, scale, metric);
  if (value != metric) AddSample(fmt::format(R"(metric = "{}", value = "{}")", metric, value));
}

std::size_t RuleText::Model() const {
  if (!examples_.empty()) return examples_.front();
  std::size_t best = 0;
  std::ptrdiff_t most = -1;
  for (std::size_t record = 0; record < family_->size() && most < std::ssize(captures_); ++record) {
    const std::ptrdiff_t present = std::ranges::count_if(captures_, [&](const Capture& capture) {
      return !std::isnan(capture.column->values[record]);
    });
    if (present > most) best = record;
    most = std::max(most, present);
  }
  return best;
}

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

std::string RuleText::PatternOfRow(const Line& line) const {
  const Identities identities = ColumnIdentities(line);
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < identities.size(); ++i) {
    const bool spelled = Find(identities[i]) != nullptr || line.numbers[i].form == Form::kDuration;
    cells.push_back(spelled ? Spell(line.numbers[i], identities[i]) : R"([-+]?[\dn][^\s|]*)");
  }
  return fmt::format(R"(^[\s|]*{}\W*$)", fmt::join(cells, R"([\s|]+)"));
}

std::string RuleText::PatternText() const {
  if (!loose_pattern_.empty()) return loose_pattern_;
  Line line;
  CutLine(family_->records[Model()].text, line);
  if (!family_->headings.empty()) return PatternOfRow(line);
  const Identities identities = ColumnIdentities(line);
  const std::vector<Number>& numbers = line.numbers;
  const bool stamped = line.head > 0 && numbers[0].form == Form::kTimestamp;
  const bool glued = std::ranges::any_of(family_->records, &Record::glued);

  const std::string_view model = allows_other_models_ ? ModelNameIn(line) : "";
  std::string pattern = stamped ? "" : glued ? R"((?:^|\]\s*))" : "^";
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
  AppendLead(pattern, after_head);
  if (line.head == numbers.size() && line.after_head.empty()) pattern += "\\W*$";
  std::size_t next = line.head;  // The number that the pattern has reached, or passed.
  if (line.bar) {
    AppendBar(pattern, line, Spell(numbers[next], identities[next]),
              Spell(numbers[next + 1], identities[next + 1]), reads_bar_rate_);
    return pattern;
  }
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
  for (std::size_t i = next; i < numbers.size(); ++i) {
    const Capture* capture = Find(identities[i]);
    const bool before_mean =
        i + 1 < numbers.size() && numbers[i + 1].bracketed && Find(identities[i + 1]) != nullptr;
    if (capture == nullptr && !before_mean) continue;
    pass_phase_field(numbers[i].key.empty() ? numbers[i].before.begin() : numbers[i].key.begin());
    std::string piece;
    if (numbers[i].bracketed) {
      AppendOnce(piece, kAnyBlanks);
      AppendLead(piece, Trim(numbers[i].before));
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
  return pattern;
}

void RuleText::AllowOtherModels(const Survey& survey) {
  const std::string narrow = PatternText();
  allows_other_models_ = true;
  if (PatternText() == narrow || !Works()) {
    allows_other_models_ = false;
    return;
  }
  const Pattern pattern(PatternText());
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

bool RuleText::Works() const {
  const std::size_t model = Model();
  try {
    const Pattern pattern(PatternText());
    std::vector<std::string_view> texts;
    if (!pattern.Read(family_->records[model].text, 0, texts)) return false;
    return std::ranges::all_of(captures_, [&](const Capture& capture) {
      const auto field = std::ranges::find(pattern.fields(), Symbol(capture.name), &Field::name);
      if (field == pattern.fields().end()) return capture.name.empty();
      const Numeral read =
          field->Read(texts[field - pattern.fields().begin()], DecimalMark::kPoint);
      const double wanted = capture.column->values[model] * capture.scale;
      if (!read.ok()) return false;
      // The time of day will do where the date has a spelling that `timestamp` does not know.
      constexpr double kDay = 86'400;
      const double error = read.value.ToDouble() - wanted;
      return capture.column->first.form == Form::kTimestamp
                 ? std::abs(std::remainder(error, kDay)) < 1e-3
                 : std::abs(error) <= 1e-9 * std::abs(wanted);
    });
  } catch (const Error&) {  // Such as a line too long to make a pattern of.
    return false;
  }
}

std::string RuleText::Toml() const {
  std::string text = fmt::format("[[rule]]\nmatch = {}\n", QuoteToml(PatternText()));
  if (family_->is_doubled) text += "once = true\n";
  if (!conditions_.empty())
    text += fmt::format("when = {}\n", QuoteToml(fmt::to_string(fmt::join(conditions_, " and "))));
  if (!phase_.empty()) text += fmt::format("labels = {{ phase = \"{}\" }}\n", phase_);
  if (mean && !mean->empty()) text += fmt::format("mean = {}\n", *mean);
  if (samples_.size() == 1) text += fmt::format("samples = [{{ {} }}]\n", samples_[0]);
  if (samples_.size() > 1)
    text += fmt::format("samples = [\n  {{ {} }},\n]\n", fmt::join(samples_, " },\n  { "));
  std::vector<std::string> assignments;
  for (const auto& [name, value] : assignments_)
    assignments.push_back(fmt::format(R"({} = "{}")", name, value));
  if (!assignments.empty()) text += fmt::format("set = {{ {} }}\n", fmt::join(assignments, ", "));
  return text;
}

std::vector<LogLine> RuleText::Examples() const {
  const std::size_t model = Model();
  const std::size_t size = family_->size();
  std::vector<LogLine> lines;
  for (const std::size_t record : examples_) lines.push_back(family_->records[record].line);
  if (!lines.empty()) return lines;
  // Some way apart too, since a coarse clock shows nothing between neighbours.
  for (const std::size_t record :
       {model, model + 1, model + 2, std::min(model + 20, size - 1), size - 1}) {
    if (record < size) lines.push_back(family_->records[record].line);
  }
  return lines;
}

std::string SubjectOf(const Column& column) {
  std::vector<std::string_view> kept;
  for (const Word& word : WordsOf(column.first.key)) {
    if (HasAny(word.senses, sense::kLogger)) kept.clear();
    if (word.seconds == 0 && !HasAny(word.senses, sense::kTime | sense::kPer | sense::kLogger) &&
        word.text != "np" && word.text != "float")
      kept.push_back(word.text);
  }
  return ToIdentifier(fmt::to_string(fmt::join(kept, "_")));
}

}  // namespace batchtime::infer
