#include "infer/log/rule_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "infer/log/pattern_text.h"
#include "infer/log/time_columns.h"
#include "parser/toml_table.h"
#include "pattern/pattern.h"
#include "sample/symbol.h"

namespace batchtime::infer {
namespace {

std::string_view UnitName(double scale) {
  if (scale < 1) return scale < 1e-7 ? "ns" : scale < 1e-4 ? "us" : "ms";
  return scale == 1 ? "s" : scale == 60 ? "min" : "h";
}

/// Whether the comma of a time such as `1,250 ms` is no decimal mark. Scores must have points, and
/// seconds must also come without a comma.
bool GroupsThousands(const Column& time, const Family& family) {
  if (!time.has_commas || time.first.text.find_first_of(".:") != kAbsent) return false;
  const auto has_point = [](const Column& column) {
    return column.name().Has(sense::kScore) && Contains(column.first.text, '.');
  };
  const auto is_short = [&](double value) { return value < 1000 * time.resolution; };
  return std::ranges::any_of(family.columns, has_point) &&
         (time.resolution * ScaleOf(time) < 1 || std::ranges::any_of(time.values, is_short));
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
  const bool is_grouped = GroupsThousands(column, *family_);
  if (first.form != Form::kDuration && !is_grouped && scale <= 3600) return as(UnitName(scale));
  static const Regex kDuration(FieldExpression(FieldType::kDuration, true));
  if (first.form == Form::kDuration && !is_grouped && kDuration.MatchesWhole(first.text))
    return as("duration");

  // Any other time is spelled out, with a capture for each of its units.
  Capture capture{&column, "", ""};
  int parts = 0;
  for (std::string_view rest = first.text; !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789.,"), rest.size()));
    const std::string_view unit = rest.substr(0, rest.find_first_of(kDigits));
    Cursor name_of_unit(unit);
    name_of_unit.TakeAny(" ");
    const double seconds = SecondsIn(name_of_unit.TakeLetters());
    const std::string part =
        fmt::format("_{}_{}", Trim(name.substr(name.starts_with('_') ? 1 : 0)), ++parts);
    capture.pattern += fmt::format("%{{{}:{}}}\\s*", is_grouped ? "count" : "number", part);
    AppendLiteral(capture.pattern, unit);
    capture.expression +=
        fmt::format("{}{} * {}", parts > 1 ? " + " : "", part, seconds > 0 ? seconds : scale);
    rest.remove_prefix(unit.size());
  }
  capture.expression = fmt::format("({})", capture.expression);
  return Add(std::move(capture));
}

void RuleText::ExcludeTotals(const Column& counter, std::span<const double> totals) {
  for (const double total : totals.first(std::min(totals.size(), kMostListedTotals)))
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
  const std::ptrdiff_t all = std::ssize(captures_) + std::ssize(totals_);
  for (std::size_t record = 0; record < family_->size() && most < all; ++record) {
    const auto has_value = [&](const Capture& capture) {
      return !std::isnan(capture.column->values[record]);
    };
    const auto has_total = [&](const Column& column) {
      return totals_.contains(column.identity) && column.totals[record] > 0;
    };
    const std::ptrdiff_t present = std::ranges::count_if(captures_, has_value) +
                                   std::ranges::count_if(family_->columns, has_total);
    if (present > most) best = record;
    most = std::max(most, present);
  }
  return best;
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
      const std::string_view text = texts[field - pattern.fields().begin()];
      Numeral read = field->Read(text, DecimalMark::kPoint);
      if (!read.ok()) read = field->Read(text, DecimalMark::kComma);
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

bool RuleText::Reads(const Family& other) const {
  std::vector<std::string_view> texts;
  return other.size() > 0 && Pattern(PatternText()).Read(other.records[0].text, 0, texts);
}

std::string RuleText::Toml() const {
  std::string text = fmt::format("[[rule]]\nmatch = {}\n", QuoteToml(PatternText()));
  if (once || family_->is_doubled) text += "once = true\n";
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
