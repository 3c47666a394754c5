#include "parser/schema_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/spelling.h"
#include "number/unit.h"
#include "query/rates.h"

namespace batchtime {
namespace {

const std::vector<std::string> kBetterNames = {"lower", "higher", "neither"};

Metric ReadMetric(const std::string& name, const TomlTable& table) {
  table.Allow({"unit", "formula", "partition", "better", "additive", "sampled", "hidden"});
  Metric metric{Symbol(name), {}};
  if (const std::string spelling = table.TextOr("unit", ""); !spelling.empty()) {
    const std::optional<Unit> unit = FindUnit(spelling);
    if (!unit) table.Fail("unit", UnknownName("unit", spelling, UnitNames()));
    if (unit->scale != Decimal(1)) {
      table.Fail("unit",
                 fmt::format("expressions work in base units: write \"{}\"", unit->dimension));
    }
    metric.dimension = Symbol(unit->dimension);
  }
  metric.formula = table.Optional<Expression>("formula");
  metric.partition = table.Symbols("partition");
  metric.better = table.Choice<Better>("better", kBetterNames);
  if (!table.Has("better") && IsRate(metric.name, metric.dimension))
    metric.better = Better::kHigher;
  metric.additive = table.Flag("additive");
  metric.sampled = table.Flag("sampled");
  metric.hidden = table.Flag("hidden");
  return metric;
}

/// Writes only what differs from the default.
class TomlWriter {
 public:
  void Heading(std::string_view heading) { text_ += fmt::format("{}\n", heading); }
  void Put(std::string_view key, std::string_view value) {
    if (!value.empty()) text_ += fmt::format("{} = {}\n", key, QuoteToml(value));
  }
  void Put(std::string_view key, std::vector<std::string> values) {
    std::ranges::transform(values, values.begin(), QuoteToml);
    if (!values.empty()) text_ += fmt::format("{} = [{}]\n", key, fmt::join(values, ", "));
  }
  template <typename Scalar>
  void PutScalar(std::string_view key, Scalar value) {
    if (value != Scalar()) text_ += fmt::format("{} = {}\n", key, value);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void WriteMetric(const Metric& metric, TomlWriter& out) {
  out.Heading(fmt::format("[metric.{}]", QuoteToml(metric.name.str())));
  out.Put("unit", metric.dimension.str());
  out.Put("formula", metric.formula ? metric.formula->source() : "");
  out.Put("partition", ToStrings(metric.partition));
  out.Put("better", kBetterNames[static_cast<std::size_t>(metric.better)]);
  out.PutScalar("additive", metric.additive);
  out.PutScalar("sampled", metric.sampled);
  out.PutScalar("hidden", metric.hidden);
}

void WriteSection(const View& view, TomlWriter& out) {
  out.Put("name", view.name);
  out.Put("title", view.title);
  out.Put("metrics", ToStrings(view.metrics));
  out.Put("by", ToStrings(view.by));
  out.Put("where", Spellings(view.where));
  out.Put("across", Spellings(view.across));
  out.Put("stats", Spellings(view.stats));
  out.PutScalar("top", view.top);
  out.Put("sort", view.sort ? view.sort->spelling : "");
  out.Put("pivot", view.pivot.str());
  out.PutScalar("wide", view.wide);
  out.PutScalar("on_request", view.on_request);
  out.PutScalar("hide_zero", view.hide_zero);
  out.Put("if_empty", view.if_empty);
}

}  // namespace

void ReadMetrics(const TomlTable& file, std::vector<Metric>& metrics) {
  const std::optional<TomlTable> tables = file.Table("metric");
  if (!tables) return;
  for (const std::string& name : tables->Keys()) {
    std::erase_if(metrics, [&](const Metric& metric) { return metric.name == Symbol(name); });
    metrics.push_back(ReadMetric(name, *tables->Table(name)));
  }
}

View ReadSection(const TomlTable& section) {
  section.Allow({"name", "title", "metrics", "by", "where", "across", "stats", "top", "sort",
                 "pivot", "wide", "on_request", "hide_zero", "if_empty"});
  View view;
  view.name = section.TextOr("name", "");
  view.title = section.TextOr("title", view.name);
  view.metrics = section.Symbols("metrics");
  view.by = section.Symbols("by");
  view.where = section.At("where", [&] { return ParseAll<Filter>(section.Texts("where")); });
  view.across = section.At("across", [&] { return ParseAll<Fold>(section.Texts("across")); });
  view.stats = section.At("stats", [&] { return ParseAll<Stat>(section.Texts("stats")); });
  view.top = static_cast<std::size_t>(std::max<std::int64_t>(0, section.IntegerOr("top", 0)));
  if (section.Has("sort")) {
    view.sort = section.At("sort", [&] { return Stat::Parse(section.Text("sort")); });
  }
  view.pivot = Symbol(section.TextOr("pivot", ""));
  view.wide = section.Flag("wide");
  view.on_request = section.Flag("on_request");
  view.hide_zero = section.Flag("hide_zero");
  view.if_empty = section.TextOr("if_empty", "");
  return view;
}

std::string WriteSchema(const Schema& schema) {
  TomlWriter out;
  out.Put("name", schema.parser.str());
  out.Put("keys", ToStrings(schema.keys));
  if (!schema.optional.empty()) out.Put("optional", ToStrings(schema.optional));
  out.Put("partition", ToStrings(schema.partition));
  out.PutScalar("open", schema.open);
  if (schema.aside) out.PutScalar("aside", true);
  out.PutScalar("compare_means", schema.compares_means);
  for (const Metric& metric : schema.metrics) WriteMetric(metric, out);
  for (const View& view : schema.sections) {
    out.Heading("[[section]]");
    WriteSection(view, out);
  }
  return out.text();
}

std::string WriteQuery(const Query& query) {
  TomlWriter out;
  out.Put("where", Spellings(query.selection.where));
  out.Put("batch", query.selection.batches ? query.selection.batches->str() : "");
  out.PutScalar("skip", query.selection.skip);
  out.Put("sections", query.sections);
  out.Put("path_keys", ToStrings(query.extra_keys));
  out.PutScalar("value", query.single_value);
  out.Heading("[view]");
  WriteSection(query.view, out);
  return out.text();
}

Query ReadQuery(const std::string& text, const std::string& file) {
  const TomlTable settings = TomlTable::Parse(text, file);
  Query query;
  query.selection.where = ParseAll<Filter>(settings.Texts("where"));
  if (settings.Has("batch")) query.selection.batches = BatchRanges::Parse(settings.Text("batch"));
  query.selection.skip = settings.IntegerOr("skip", 0);
  query.sections = settings.Texts("sections");
  query.extra_keys = settings.Symbols("path_keys");
  query.single_value = settings.Flag("value");
  if (const auto view = settings.Table("view")) query.view = ReadSection(*view);
  return query;
}

Schema ReadSchema(const std::string& text, const std::string& file) {
  const TomlTable settings = TomlTable::Parse(text, file);
  Schema schema;
  schema.parser = Symbol(settings.Text("name"));
  schema.keys = settings.Symbols("keys");
  schema.optional = settings.Symbols("optional");
  schema.partition = settings.Symbols("partition");
  schema.open = settings.Flag("open");
  schema.aside = settings.Flag("aside");
  schema.compares_means = settings.Flag("compare_means");
  ReadMetrics(settings, schema.metrics);
  for (const TomlTable& section : settings.Tables("section")) {
    schema.sections.push_back(ReadSection(section));
  }
  return schema;
}

}  // namespace batchtime
