#include "parser/rule_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"

namespace batchtime {
namespace {

std::optional<Pattern> OptionalPattern(const TomlTable& table, std::string_view key, bool compile) {
  if (!table.Has(key)) return std::nullopt;
  return ReadPattern<Pattern>(table, key, table.Text(key), compile);
}

/// Reads expressions, in which the names of `let` stand for theirs.
struct ExpressionReader {
  const Definitions& let;
  bool compile;

  Expression Parse(const TomlTable& table, std::string_view key, std::string_view source) const {
    return table.At(key, [&] {
      Expression expression(source, let);
      if (compile) expression.Check();
      return expression;
    });
  }
  Expression Required(const TomlTable& table, std::string_view key) const {
    return Parse(table, key, table.Text(key));
  }
  std::optional<Expression> Optional(const TomlTable& table, std::string_view key) const {
    return table.Has(key) ? std::optional(Required(table, key)) : std::nullopt;
  }
};

Field ReadField(const TomlTable& table, std::string_view key) {
  return table.At(key, [&] { return Field::Parse(table.Text(key)); });
}

Table ReadTable(const TomlTable& rule, bool compile) {
  Table table{{}, OptionalPattern(rule, "end", compile)};
  if (rule.Has("separator")) {
    const std::string separator = rule.Text("separator");
    if (separator.size() != 1) rule.Fail("separator", "must be one ASCII character");
    table.separator = separator.front();
  }
  for (const TomlTable& entry : rule.Tables("columns")) {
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

void ReadJsonFields(const TomlTable& paths, Reads reads, Rule& rule) {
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

MeanSpec ReadMean(const TomlTable& table, const ExpressionReader& expressions) {
  table.Allow({"over", "size", "across_epochs", "first", "pauses", "of", "last"});
  MeanSpec mean;
  if (const auto window = ParseInteger(table.Text("over")); window && *window > 0) {
    mean.over = MeanSpec::Over::kWindow;
    mean.window = *window;
  } else {
    mean.over = table.Choice<MeanSpec::Over>("over", {"interval", "window", "start"});
  }
  for (const std::string_view key : {"size", "across_epochs"}) {
    if (table.Has(key) && mean.over != MeanSpec::Over::kWindow) table.Fail(key, "is for a window");
  }
  mean.size = expressions.Optional(table, "size");
  mean.across_epochs = table.Flag("across_epochs");
  mean.first = expressions.Optional(table, "first");
  if (table.Has("pauses") && mean.over != MeanSpec::Over::kStart)
    table.Fail("pauses", "is for a mean since the start");
  mean.pauses = expressions.Optional(table, "pauses");
  mean.of = table.Symbols("of");
  mean.last = table.Symbols("last");
  if (!mean.last.empty() && mean.last.size() != mean.of.size()) {
    table.Fail("last", "needs one name for each name in 'of'");
  }
  return mean;
}

CheckSpec ReadCheck(const TomlTable& table, const Rule& rule, const ExpressionReader& expressions) {
  table.Allow({"clock", "seconds", "batches", "within"});
  const bool is_clock = table.Has("clock");
  const std::string_view key = is_clock ? "clock" : "seconds";
  if (rule.mean ? rule.mean->over != MeanSpec::Over::kWindow : is_clock)
    table.Fail(key, "is for a rule with means of a window");
  if (is_clock && (table.Has("seconds") || table.Has("batches")))
    table.Fail(key, "does not go with 'seconds' or 'batches'");
  return {expressions.Required(table, key),
          is_clock ? std::nullopt : std::optional(expressions.Required(table, "batches")),
          expressions.Optional(table, "within")};
}

ComputedSample ReadCommonKeys(const TomlTable& table, std::string_view value_key,
                              const ExpressionReader& expressions) {
  return {Symbol(table.Text("metric")),
          expressions.Required(table, value_key),
          expressions.Optional(table, "when"),
          expressions.Optional(table, "count"),
          expressions.Optional(table, "batches"),
          expressions.Optional(table, "estimated"),
          table.LabelsAt("labels")};
}

ComputedSample ReadSumSample(const TomlTable& table, const ExpressionReader& expressions) {
  table.Allow({"metric", "each", "so_far", "total", "first", "when", "labels"});
  ComputedSample sample = ReadCommonKeys(table, "each", expressions);
  sample.sum = {expressions.Required(table, "total"), expressions.Optional(table, "first"),
                table.Flag("so_far")};
  return sample;
}

ComputedSample ReadClockSample(const TomlTable& table, const ExpressionReader& expressions) {
  table.Allow({"metric", "clock", "counter", "total", "length", "pace", "pauses", "from_zero",
               "opens", "when", "labels"});
  ComputedSample sample = ReadCommonKeys(table, "clock", expressions);
  sample.clock = {expressions.Optional(table, "counter"),
                  expressions.Optional(table, "total"),
                  expressions.Optional(table, "length"),
                  expressions.Optional(table, "pace"),
                  expressions.Optional(table, "pauses"),
                  table.Flag("from_zero"),
                  table.Flag("opens")};
  for (const char* key : {"length", "pace"}) {
    if (table.Has(key) && !sample.clock->from_zero) table.Fail(key, "needs from_zero = true");
  }
  return sample;
}

ComputedSample ReadSample(const TomlTable& table, const ExpressionReader& expressions) {
  if (table.Has("clock")) return ReadClockSample(table, expressions);
  if (table.Has("each")) return ReadSumSample(table, expressions);
  table.Allow({"metric", "value", "when", "count", "batches", "estimated", "labels"});
  return ReadCommonKeys(table, "value", expressions);
}

std::vector<Symbol> ReadRowKey(const TomlTable& table, const Rule& rule) {
  std::vector<std::string> labels;
  for (const Field& field : rule.Fields()) {
    if (!field.is_numeric()) labels.push_back(field.name.str());
  }
  for (const std::string& name : table.Texts("once")) {
    if (!Contains(labels, name)) table.Fail("once", UnknownName("column of labels", name, labels));
  }
  return table.Symbols("once");
}

void ReadSum(const TomlTable& sum, const ExpressionReader& expressions, Rule& rule) {
  sum.Allow({"name", "value", "per"});
  const Symbol name(sum.Text("name"));
  if (!rule.table || !rule.table->end) sum.Fail("name", "a sum needs a table with an 'end'");
  if (!Field::IsLocal(name)) sum.Fail("name", "must start with _, as variables do");
  rule.table->sums.push_back(
      {name, expressions.Required(sum, "value"), Symbol(sum.TextOr("per", ""))});
}

void ReadShape(const TomlTable& table, Reads reads, bool compile, Rule& rule) {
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
    refuse({"columns", "end", "separator"}, "needs 'header'");
    refuse({"each"}, "needs reads = \"json\"");
    if (table.Has("json")) refuse({"repeat"}, "does not go with 'json'");
    rule.match = ReadPattern<Pattern>(table, "match", table.Text("match"), compile);
    rule.repeat = OptionalPattern(table, "repeat", compile);
  }
  rule.resembles = OptionalPattern(table, "resembles", compile);
  if (const auto paths = table.Table("json")) ReadJsonFields(*paths, reads, rule);
}

}  // namespace

Definitions ReadLet(const TomlTable& table, Definitions outer, bool compile) {
  const std::optional<TomlTable> let = table.Table("let");
  if (!let) return outer;
  constexpr std::size_t kMaxNames = 100;
  for (const std::string& name : let->Keys()) {
    if (outer.size() == kMaxNames)
      let->Fail(name, fmt::format("'let' has more than the limit of {} names", kMaxNames));
    Expression expression = ExpressionReader{outer, compile}.Required(*let, name);
    outer.emplace_back(Symbol(name), std::move(expression));
  }
  return outer;
}

Rule ReadRule(const TomlTable& table, Reads reads, const Definitions& file_let, bool compile) {
  table.Allow({"match",     "repeat", "resembles",    "header", "columns", "end",
               "separator", "json",   "each",         "let",    "when",    "once",
               "per",       "scope",  "closes_after", "labels", "mean",    "check",
               "samples",   "set",    "totals",       "sums",   "warn"});
  const Definitions let = ReadLet(table, file_let, compile);
  const ExpressionReader expressions{let, compile};
  Rule rule;
  rule.origin = table.Origin();
  ReadShape(table, reads, compile, rule);
  rule.when = expressions.Optional(table, "when");
  if (rule.table && table.IsList("once")) {
    rule.table->row_key = ReadRowKey(table, rule);
  } else {
    rule.once = table.Flag("once");
  }
  for (const TomlTable& sum : table.Tables("sums")) ReadSum(sum, expressions, rule);
  rule.per = table.Symbols("per");
  std::erase(rule.per, Symbol());
  rule.scope = table.Choice<ScopeAction>("scope", {"none", "open-run", "open-epoch", "open-batch",
                                                   "continue-batch", "close-batch", "leave-batch"});
  rule.closes_after = expressions.Optional(table, "closes_after");
  rule.labels = table.LabelsAt("labels");
  if (const auto mean = table.Table("mean")) rule.mean = ReadMean(*mean, expressions);
  if (const auto check = table.Table("check")) rule.check = ReadCheck(*check, rule, expressions);
  for (const TomlTable& sample : table.Tables("samples"))
    rule.samples.push_back(ReadSample(sample, expressions));
  for (const TomlTable& total : table.Tables("totals")) {
    total.Allow({"metric", "value", "when", "count", "labels"});
    rule.samples.emplace_back(ReadSample(total, expressions)).is_total = true;
  }
  if (const auto set = table.Table("set")) {
    for (const std::string& name : set->Keys()) {
      if (name == "batch" || name == "rank") set->Fail(name, "can be captured, but not set");
      rule.set.emplace_back(Symbol(name), expressions.Required(*set, name));
    }
  }
  for (const auto& warning : table.Pairs("warn")) {
    rule.warnings.emplace_back(expressions.Parse(table, "warn", warning.first), warning.second);
  }
  return rule;
}

}  // namespace batchtime
