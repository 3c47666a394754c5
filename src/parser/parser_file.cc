#include "parser/parser_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/blame.h"
#include "base/spelling.h"
#include "parser/classifier_file.h"
#include "parser/lean_text.h"
#include "parser/rule_file.h"
#include "parser/schema_builder.h"
#include "parser/schema_file.h"
#include "parser/shared_part.h"
#include "pattern/resemblance.h"
#include "sample/diagnostics.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

Signature SignatureOf(const TomlTable& file, bool compile) {
  Signature signature;
  signature.name = Symbol(file.Text("name"));
  if (!signature.name) file.Fail("name", "must not be empty");
  signature.description = file.TextOr("description", "");
  signature.priority = file.IntegerOr("priority", 0);
  signature.reads = file.Choice<Reads>("reads", {"lines", "json", "trace"});
  for (const std::string& text : file.Texts("detect")) {
    signature.detect.push_back(ReadPattern<Pattern>(file, "detect", text, compile));
  }
  for (const auto& [pattern, message] : file.Pairs("refuse")) {
    signature.lookalikes.emplace_back(ReadPattern<Pattern>(file, "refuse", pattern, compile),
                                      message);
  }
  return signature;
}

/// The metrics that mean the same in every format.
std::vector<Metric> Vocabulary() {
  std::vector<Metric> metrics;
  ReadMetrics(SharedPart("vocabulary"), metrics);
  return metrics;
}

/// Adds the shared parts that `file` includes, each once and after those that it includes itself.
void AddIncluded(const TomlTable& file, std::vector<std::string>& names,
                 std::vector<TomlTable>& parts) {
  for (const std::string& name : file.Texts("include")) {
    if (Contains(names, name)) continue;
    names.push_back(name);
    const TomlTable part = file.At("include", [&] { return SharedPart(name); });
    AddIncluded(part, names, parts);
    parts.push_back(part);
  }
}

ParserTest ReadTest(const TomlTable& table) {
  table.Allow({"name", "input", "want", "warnings"});
  ParserTest test{table.Text("name"), table.Origin(), table.Text("input"), table.Pairs("want"),
                  table.Texts("warnings")};
  if (test.want.empty()) table.Fail("want", "a test must want at least one value");
  return test;
}

/// A trace's samples come from code, so its file lists their keys and metrics.
void DescribeTrace(const std::vector<Metric>& declared, Schema& schema) {
  schema.metrics = declared;
  std::erase_if(schema.metrics, [](const Metric& metric) {
    return metric.name.text().starts_with("logged_") || metric.name.text() == "epoch_time";
  });
}

void CheckFormulas(const TomlTable& file, const std::vector<Metric>& declared,
                   const Schema& schema) {
  const std::optional<TomlTable> tables = file.Table("metric");
  if (!tables) return;
  std::vector<std::string> measured;
  for (const Metric& metric : schema.metrics) {
    if (!metric.formula) measured.push_back(metric.name.str());
  }
  for (const Metric& metric : declared) {
    if (!metric.formula || !tables->Has(metric.name.str()) || schema.open) continue;
    for (const Symbol input : metric.formula->names()) {
      if (Contains(measured, input.str())) continue;
      tables->Table(metric.name.str())
          ->Fail("formula", UnknownName("measured metric", input.str(), measured));
    }
  }
}

/// Shared sections come first, and show those of their metrics that this parser has. The parser's
/// own replace them by name.
void ReadSections(const TomlTable& file, std::span<const TomlTable> shared, Schema& schema) {
  for (const TomlTable& part : shared) {
    for (const TomlTable& table : part.Tables("section")) {
      View view = ReadSection(table);
      std::erase_if(view.metrics, [&](Symbol name) { return schema.FindMetric(name) == nullptr; });
      if (!view.metrics.empty()) schema.sections.push_back(std::move(view));
    }
  }
  for (const TomlTable& table : file.Tables("section")) {
    View view = ReadSection(table);
    if (view.name.empty()) table.Fail("name", "is required");
    table.At("name", [&] { CheckNames(view, {&schema}); });
    const auto same = std::ranges::find(schema.sections, view.name, &View::name);
    (same != schema.sections.end() ? *same : schema.sections.emplace_back()) = std::move(view);
  }
}

}  // namespace

Signature ReadSignature(std::string_view text, const std::string& file) {
  return SignatureOf(TomlTable::Parse(LeanText(text.substr(0, text.find("\n["))), file), false);
}

Parser ReadParser(std::string_view text, const std::string& file, Checking checking) {
  const bool compile = checking == Checking::kCompileNow;
  const TomlTable settings = TomlTable::Parse(text, file);
  settings.Allow({"name",    "description", "priority",  "reads",         "detect", "include",
                  "restart", "ordered",     "partition", "compare_means", "keys",   "optional",
                  "refuse",  "let",         "rule",      "classify",      "words",  "metric",
                  "section", "expect",      "test"});
  Parser parser;
  parser.signature = SignatureOf(settings, compile);
  parser.restart = settings.Choice<Restart>("restart", {"run", "epoch", "never"});
  parser.ordered = !settings.Has("ordered") || settings.Flag("ordered");
  if (!parser.ordered && settings.Has("restart"))
    settings.Fail("restart", "does not go with ordered = false");
  if (!parser.ordered) parser.restart = Restart::kNever;
  const Definitions let = ReadLet(settings, {}, compile);
  for (const TomlTable& rule : settings.Tables("rule")) {
    parser.rules.push_back(ReadRule(rule, parser.signature.reads, let, compile));
  }
  const bool trace = parser.signature.reads == Reads::kTrace;
  if (parser.rules.empty() && !trace) settings.Fail("rule", "a parser needs at least one [[rule]]");

  std::vector<TomlTable> parts = {settings};
  std::vector<std::string> included;
  AddIncluded(settings, included, parts);
  parser.classifiers = ReadClassifiers(parts, compile);
  std::string content;
  for (const TomlTable& part : parts) part.AppendContent(content, {"description", "test"});
  parser.fingerprint = HashBytes(content);

  auto schema = std::make_shared<Schema>();
  schema->parser = parser.signature.name;
  schema->keys = settings.Symbols("keys");
  schema->optional = settings.Symbols("optional");
  schema->partition = settings.Symbols("partition");
  schema->compares_means = settings.Flag("compare_means");
  std::vector<Metric> declared = Vocabulary();
  ReadMetrics(settings, declared);
  trace ? DescribeTrace(declared, *schema) : DescribeRules(parser, declared, *schema);
  CheckFormulas(settings, declared, *schema);
  ReadSections(settings, std::span(parts).subspan(1), *schema);
  parser.schema = std::move(schema);

  for (const TomlTable& table : settings.Tables("expect")) {
    table.Allow({"metric", "phase", "hint"});
    if (parser.expectations.size() == kMaxExpectations)
      table.Fail("metric", "more than 64 [[expect]] tables");
    View view;
    view.metrics = {Symbol(table.Text("metric"))};
    table.At("metric", [&] { CheckNames(view, {parser.schema.get()}); });
    parser.expectations.push_back(
        {view.metrics[0], Symbol(table.TextOr("phase", "")), table.Text("hint")});
  }
  for (const TomlTable& table : settings.Tables("test")) parser.tests.push_back(ReadTest(table));
  return parser;
}

Parser ParserFromPatterns(const std::vector<std::string>& patterns) {
  Parser parser;
  parser.signature.name = Symbol("pattern");
  bool counts_batches = false;
  bool counts_epochs = false;
  for (const std::string& text : patterns) {
    Rule& rule = parser.rules.emplace_back();
    rule.origin = "-e " + Excerpt(text);
    WithCulprit(rule.origin, [&] { rule.match.emplace(text).Check(); });
    rule.resembles = ResemblanceOf(*rule.match);
    rule.seeks_splices = false;
    counts_batches |= std::ranges::count(rule.match->fields(), key::kBatch, &Field::name) > 0;
    counts_epochs |= std::ranges::count(rule.match->fields(), key::kEpoch, &Field::name) > 0;
    parser.fingerprint += HashBytes(text);
  }
  if (counts_batches && !counts_epochs) parser.restart = Restart::kEpoch;

  auto schema = std::make_shared<Schema>();
  schema->parser = parser.signature.name;
  schema->compares_means = true;
  DescribeRules(parser, Vocabulary(), *schema);
  if (schema->metrics.empty() && !schema->open) {
    throw Error(
        "-e: no pattern captures a metric; mark a number with %{duration:NAME}, "
        "%{ms:NAME} or %{number:NAME}");
  }
  parser.schema = std::move(schema);
  return parser;
}

}  // namespace batchtime
