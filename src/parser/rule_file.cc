#include "parser/rule_file.h"

#include <algorithm>

namespace batchtime {
namespace {

std::optional<Pattern> OptionalPattern(const Settings& table, std::string_view key, bool compile) {
  if (!table.Has(key)) return std::nullopt;
  return ReadPattern<Pattern>(table, key, table.Text(key), compile);
}

Field ReadField(const Settings& table, std::string_view key) {
  return table.At(key, [&] { return Field::Parse(table.Text(key)); });
}

Table ReadTable(const Settings& rule, bool compile) {
  Table table{{}, OptionalPattern(rule, "end", compile)};
  for (const Settings& entry : rule.Tables("columns")) {
    entry.Allow({"heading", "read", "cell"});
    Column column{
        ReadPattern<Regex>(entry, "heading", "(?i)" + entry.Text("heading"), compile), {}, {}};
    if (entry.Has("read")) column.field = ReadField(entry, "read");
    if (entry.Has("cell")) {
      const auto cell = ReadPattern<Pattern>(entry, "cell", entry.Text("cell"), compile);
      if (!cell.fields().empty())
        entry.Fail("cell", "captures nothing; say what it is with 'read'");
      column.cell = cell.source();
    }
    table.columns.push_back(std::move(column));
  }
  return table;
}

void ReadJsonFields(const Settings& paths, Reads reads, Rule& rule) {
  for (const std::string& spelling : paths.Keys()) {
    JsonPath path = paths.At(spelling, [&] { return JsonPath::Parse(spelling); });
    if (reads == Reads::kLines && std::ranges::any_of(path.steps, &JsonPath::Step::is_array)) {
      paths.Fail(spelling, "arrays can be read only with reads = \"json\"");
    }
    Field field = ReadField(paths, spelling);
    if (field.type == FieldType::kAuto) paths.Fail(spelling, "'auto' is for table columns");
    rule.json.emplace_back(std::move(path), std::move(field));
  }
}

MeanSpec ReadMean(const Settings& table) {
  table.Allow({"over", "first", "of", "last"});
  MeanSpec mean;
  if (const auto window = ParseInteger(table.Text("over")); window && *window > 0) {
    mean.over = MeanSpec::Over::kWindow;
    mean.window = *window;
  } else {
    mean.over = table.Choice<MeanSpec::Over>("over", {"interval", "window", "start"});
  }
  mean.first = table.Optional<Expression>("first");
  mean.of = table.Symbols("of");
  mean.last = table.Symbols("last");
  if (!mean.last.empty() && mean.last.size() != mean.of.size()) {
    table.Fail("last", "needs one name for each name in 'of'");
  }
  return mean;
}

ComputedSample ReadSample(const Settings& table) {
  table.Allow({"metric", "value", "when", "count", "batches", "estimated", "labels"});
  return {Symbol(table.Text("metric")),
          table.Required<Expression>("value"),
          table.Optional<Expression>("when"),
          table.Optional<Expression>("count"),
          table.Optional<Expression>("batches"),
          table.Optional<Expression>("estimated"),
          table.LabelsAt("labels")};
}

void ReadShape(const Settings& table, Reads reads, bool compile, Rule& rule) {
  const auto refuse = [&](std::initializer_list<std::string_view> keys, std::string_view why) {
    for (const std::string_view key : keys) {
      if (table.Has(key)) table.Fail(key, why);
    }
  };
  if (reads == Reads::kJson) {
    refuse({"match", "header", "columns", "end", "repeat", "resembles"},
           "is for lines, not for JSON documents");
    rule.each = table.At("each", [&] { return JsonPath::Parse(table.TextOr("each", "")); });
  } else if (table.Has("header")) {
    refuse({"match", "repeat", "json", "each"}, "does not go with 'header'");
    if (!table.Has("columns")) table.Fail("columns", "is required with 'header'");
    rule.match = OptionalPattern(table, "header", compile);
    rule.table = ReadTable(table, compile);
  } else {
    refuse({"columns", "end"}, "needs 'header'");
    refuse({"each"}, "needs reads = \"json\"");
    if (table.Has("json")) refuse({"repeat"}, "does not go with 'json'");
    rule.match = ReadPattern<Pattern>(table, "match", table.Text("match"), compile);
    rule.repeat = OptionalPattern(table, "repeat", compile);
  }
  rule.resembles = OptionalPattern(table, "resembles", compile);
  if (const auto paths = table.Table("json")) ReadJsonFields(*paths, reads, rule);
}

}  // namespace

Rule ReadRule(const Settings& table, Reads reads, bool compile) {
  table.Allow({"match", "repeat", "resembles", "header", "columns", "end", "json", "each", "when",
               "once", "per", "scope", "closes_after", "labels", "mean", "samples", "set", "warn"});
  Rule rule;
  rule.origin = table.Origin();
  ReadShape(table, reads, compile, rule);
  rule.when = table.Optional<Expression>("when");
  rule.once = table.Flag("once");
  rule.per = Symbol(table.TextOr("per", ""));
  rule.scope = table.Choice<ScopeAction>("scope", {"none", "open-run", "open-epoch", "open-batch",
                                                   "continue-batch", "close-batch", "leave-batch"});
  rule.closes_after = table.Optional<Expression>("closes_after");
  rule.labels = table.LabelsAt("labels");
  if (const auto mean = table.Table("mean")) rule.mean = ReadMean(*mean);
  for (const Settings& sample : table.Tables("samples")) rule.samples.push_back(ReadSample(sample));
  if (const auto set = table.Table("set")) {
    for (const std::string& name : set->Keys()) {
      if (name == "batch" || name == "rank") set->Fail(name, "can be captured, but not set");
      rule.set.emplace_back(Symbol(name), set->Required<Expression>(name));
    }
  }
  for (const auto& warning : table.Pairs("warn")) {
    rule.warnings.emplace_back(table.At("warn", [&] { return Expression(warning.first); }),
                               warning.second);
  }
  return rule;
}

}  // namespace batchtime
