#include "infer/table/table_parser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "extract/table/summary_rows.h"
#include "infer/table/timing_lines.h"
#include "parser/toml_table.h"

namespace batchtime::infer::table {
namespace {

using Holds = ColumnMeaning::Holds;
using Rows = TablePlan::Rows;
using Form = FoundTable::Form;

std::string List(std::vector<std::string> texts) {
  std::ranges::transform(texts, texts.begin(), QuoteToml);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

/// A name that can stand in `TYPE:NAME` and has no special meaning there.
std::string PlainName(const std::string& id, std::size_t column) {
  constexpr std::array<std::string_view, 16> kTaken = {
      "metric", "unit", "value", "batch", "epoch", "source", "parser", "kind",
      "pass",   "side", "apart", "and",   "or",    "not",    "none",   "line"};
  const bool plain = !id.empty() && !IsDigit(id[0]) && std::ranges::all_of(id, IsWordCharacter);
  return !plain ? fmt::format("column_{}", column + 1) : Contains(kTaken, id) ? id + "_column" : id;
}

/// What the parts of a parser file that several tables share must hold.
struct Shared {
  std::string rules;
  std::vector<std::string> classifiers;
  std::map<std::string, std::string> metrics;  // The keys of each, by name.
  std::vector<std::string> sections;
  std::vector<std::string> shown;  // Metrics.
  bool has_kinds = false;
  bool has_steps = false;
};

class RuleWriter {
 public:
  RuleWriter(const TableGroup& group, Shared& file)
      : group_(group),
        plan_(group.plan),
        table_(*plan_.table),
        file_(file),
        reads_(table_.columns.size()) {}

  void Write() {
    NameLabels();
    NameNumbers();
    WriteShape();
    if (OfTraining()) file_.rules += "labels = { phase = \"train\" }\n";
    WriteSamples();
    WriteClassifiers();
    const std::string& main = plan_.measured.front().metric;
    if (Contains(file_.shown, MetricOf(plan_.measured.front()))) return;
    for (const Measured& measured : plan_.measured) AddUnique(file_.shown, MetricOf(measured));
    WriteSections(main);
  }

 private:
  const ColumnMeaning& Meaning(std::size_t column) const { return plan_.meanings[column]; }
  std::string NameOf(std::size_t column) const {
    return reads_[column].substr(reads_[column].find(':') + 1);
  }
  static std::string MetricOf(const Measured& measured) {
    return PlainName(measured.metric, measured.column);
  }
  /// The variable that counts the tables with this header.
  std::string Counter() const { return fmt::format("_tables_{}", table_.line); }
  bool OfSteps() const { return plan_.rows == Rows::kSteps || plan_.rows == Rows::kEpochs; }
  bool OfTraining() const {
    const auto is_phase = [](const ColumnMeaning& meaning) { return meaning.id == "phase"; };
    return OfSteps() && (plan_.epoch || HasLoss(table_)) &&
           std::ranges::none_of(plan_.meanings, is_phase);
  }
  /// A script that keeps a whole row in floats writes step 100 as `100.0`.
  std::string CounterType(std::size_t column) const {
    const auto has_zero_fraction = [](std::string_view cell) { return cell.ends_with(".0"); };
    return plan_.ShareOfCells(column, has_zero_fraction) == 1 ? "number" : "int";
  }
  std::string SharedKey() const { return plan_.rows == Rows::kLayers ? "layer" : "name"; }

  void Read(std::size_t column, std::string_view type, std::string name) {
    if (AddUnique(names_, name) + 1 != names_.size()) name += std::to_string(column + 1);
    reads_[column] = fmt::format("{}:{}", type, name);
  }

  void NameLabels() {
    if (plan_.name) {
      // A name that is also a scope would part the report, or have no share.
      const std::string own = PlainName(Meaning(*plan_.name).id, *plan_.name);
      const bool keeps_own = own == Meaning(*plan_.name).id &&
                             !Contains(std::array{"phase", "run", "rank", "device"}, own);
      AddUnique(names_, SharedKey());
      reads_[*plan_.name] = "text:" + (keeps_own ? own : SharedKey());
      if (keeps_own && own != SharedKey()) names_.insert(names_.begin(), own);
    }
    for (const std::size_t column : plan_.labels)
      Read(column, "text", PlainName(Meaning(column).id, column));
    if (plan_.pass) reads_[*plan_.pass] = "text:_heading";
    if (plan_.units) reads_[*plan_.units] = "text:unit";
    if (plan_.step) reads_[*plan_.step] = CounterType(*plan_.step) + ":batch";
    if (plan_.epoch) reads_[*plan_.epoch] = "int:epoch";
    if (OfSteps() && table_.form == Form::kText && reads_[0].empty() &&
        Meaning(0).holds == Holds::kText)
      reads_[0] = "text:_first";
  }

  void NameNumbers() {
    for (std::size_t column = 0; column < reads_.size(); ++column) {
      const ColumnMeaning& meaning = Meaning(column);
      const bool measured = std::ranges::count(plan_.measured, column, &Measured::column) > 0;
      if (meaning.holds == Holds::kTimes || measured)
        Read(column, meaning.type, "_" + PlainName(meaning.id, column));
    }
    if (!plan_.count) return;
    const auto has_decimals = [&](const FieldTexts& row) {
      return Contains(row[*plan_.count], '.');
    };
    // `number` would take the unit of the row.
    Read(*plan_.count, std::ranges::any_of(table_.rows, has_decimals) ? "fraction" : "count",
         "_calls");
  }

  /// The first words of each line that followed the table, as far as no row starts with them.
  std::string EndPattern() const {
    std::vector<std::string> ends;
    for (const std::string_view line : group_.next_lines) {
      if (line.empty() || Split(line, " \t") == Split(table_.header, " \t")) continue;
      constexpr std::size_t kEnough = 40;
      const std::size_t cut = line.find_first_of(" \t,", kEnough);
      AddUnique(ends, PatternLike(line.substr(0, std::min(cut, 10 * kEnough))));
    }
    constexpr std::size_t kMostEnds = 8;
    ends.resize(std::min(ends.size(), kMostEnds));
    return ends.empty() ? "" : fmt::format("^(?:{})", fmt::join(ends, "|"));
  }

  void WriteTableShape() {
    std::vector<std::string> words;
    for (const std::string_view word : Split(table_.header, " \t"))
      words.push_back(Regex::Quote(word));
    constexpr std::size_t kLongestPattern = 4096;
    std::string header = fmt::format("^{}$", fmt::join(words, R"(\s+)"));
    if (header.size() > kLongestPattern)
      header =
          "^" + Regex::Quote(table_.header.substr(0, table_.header.find(table_.separator, 200)));
    if (group_.are_runs || !group_.repeated.empty()) {
      file_.rules += fmt::format("\n[[rule]]\nmatch = {0}\nset.{1} = \"({1} or 0) + 1\"\n",
                                 QuoteToml(header), Counter());
      if (group_.are_runs) file_.rules += fmt::format("set.run = \"{}\"\n", Counter());
    }
    file_.rules += fmt::format("\n[[rule]]\nheader = {}\nseparator = {}\nresembles = '\\d'\n",
                               QuoteToml(header), QuoteToml({&table_.separator, 1}));
    if (const std::string end = EndPattern(); !end.empty())
      file_.rules += fmt::format("end = {}\n", QuoteToml(end));
    if (plan_.rows_repeat) file_.rules += fmt::format("once = [\"{}\"]\n", NameOf(*plan_.name));
    file_.rules += "columns = [\n";
    const bool aligned = table_.separator == ' ';
    if (aligned && table_.header.starts_with("# "))
      file_.rules += "  { heading = '#', cell = '' },\n";
    for (std::size_t i = 0; i < reads_.size(); ++i) {
      const FoundColumn& column = table_.columns[i];
      const auto same = std::ranges::count(table_.columns, column.heading, &FoundColumn::heading);
      if (!aligned && reads_[i].empty() && (same == 1 || column.heading.empty())) continue;
      std::string entry = "heading = " + QuoteToml(Regex::Quote(column.heading));
      if (!reads_[i].empty()) entry += fmt::format(", read = \"{}\"", reads_[i]);
      if (aligned && (reads_[i].empty() || reads_[i].starts_with("text:")))
        entry += ", cell = " + QuoteToml(column.cell);
      file_.rules += fmt::format("  {{ {} }},\n", entry);
    }
    file_.rules += "]\n";
  }

  std::string LinePattern() const {
    std::string pattern;
    for (std::size_t i = 0; i + 1 < reads_.size(); ++i)
      pattern +=
          fmt::format("{}(?P<{}>{})", table_.columns[i].heading, NameOf(i), table_.columns[i].cell);
    return fmt::format("{}{}%{{{}}}", pattern, table_.columns.back().heading, reads_.back());
  }

  void WriteShape() {
    if (table_.form == Form::kText) return WriteTableShape();
    if (table_.form == Form::kLines) {
      file_.rules += fmt::format("\n[[rule]]\nmatch = {}\n", QuoteToml(LinePattern()));
      return;
    }
    const bool document = table_.form == Form::kJsonDocument;
    file_.rules += document ? fmt::format("\n[[rule]]\neach = {}\n", QuoteToml(table_.each))
                            : "\n[[rule]]\nmatch = '^\\{'\n";
    for (std::size_t i = 0; i < reads_.size(); ++i) {
      if (reads_[i].empty()) continue;
      file_.rules +=
          fmt::format("json.{} = \"{}\"\n",
                      QuoteToml((document ? "." : "") + table_.columns[i].heading), reads_[i]);
    }
  }

  void Declare(const std::string& metric, const ColumnMeaning& meaning, bool hidden) {
    std::string keys = meaning.in_seconds ? "unit = \"s\"\n" : "";
    std::vector<std::string> partition;
    if (plan_.rows == Rows::kApart && plan_.name) partition.push_back(NameOf(*plan_.name));
    for (const std::size_t column : plan_.partition) partition.push_back(NameOf(column));
    if (!partition.empty()) keys += fmt::format("partition = {}\n", List(partition));
    if (plan_.rows == Rows::kSteps) keys += "sampled = true\n";
    if (hidden) {
      file_.metrics.try_emplace(metric, keys + "hidden = true\n");
    } else {
      file_.metrics[metric] = keys;
    }
  }

  std::string SampleOf(const Measured& measured, std::string_view when) const {
    const std::string value = NameOf(measured.column);
    std::string sample = fmt::format("metric = \"{}\", ", MetricOf(measured));
    if (Meaning(measured.column).holds == Holds::kClock) {
      sample += fmt::format(
          R"(clock = "{}", counter = "{}")", value,
          plan_.step && (!plan_.epoch || measured.metric != "epoch_time") ? "batch" : "epoch");
    } else if (measured.times_count) {
      sample += fmt::format(R"(value = "{0} * {1}", count = "{1}")", value, NameOf(*plan_.count));
    } else {
      sample += fmt::format("value = \"{}\"", value);
      if (plan_.count && when != "is_total" &&
          Meaning(measured.column).statistic < Statistic::kMean)
        sample += fmt::format(", count = \"{}\"", NameOf(*plan_.count));
    }
    if (!when.empty()) sample += fmt::format(", when = \"{}\"", when);
    if (!measured.label.empty()) sample += fmt::format(", labels = {{ {} }}", measured.label);
    return fmt::format("  {{ {} }},\n", sample);
  }

  void WriteSamples() {
    std::vector<std::string> conditions;
    for (const std::size_t number : group_.repeated)
      conditions.push_back(fmt::format("{} != {}", Counter(), number));
    if (plan_.units)
      conditions.emplace_back(
          "unit ~ "
          "'^(?:[num]|µ|μ)?s(?:ec(?:ond)?s?)?$|^(?:nano|micro|milli)seconds?$|^min|^h(?:ours?)?$'");
    if (OfSteps())
      conditions.push_back(fmt::format("not missing({})", plan_.step ? "batch" : "epoch"));
    // A row of totals may have added up the numbers of the steps as well.
    if (OfSteps() && reads_[0].starts_with("text:") && !plan_.units)
      conditions.push_back(fmt::format("not ({0} and {0} ~ '{1}')", NameOf(0), kTotalLabel));
    if (!conditions.empty())
      file_.rules +=
          fmt::format("when = {}\n", QuoteToml(fmt::format("{}", fmt::join(conditions, " and "))));
    const std::string nameless = plan_.nameless_total && plan_.name
                                     ? fmt::format(" or missing({})", NameOf(*plan_.name))
                                     : "";
    if (plan_.name)
      file_.rules += fmt::format(
          "let.is_total = \"_sums_up == 'total'{0}\"\nlet.is_row = \"not (_sums_up{0})\"\n",
          nameless);
    const std::string_view when = plan_.name ? "is_row" : "";

    std::string samples;
    std::string totals;
    std::vector<std::string> metrics;
    for (const Measured& measured : plan_.measured) {
      samples += SampleOf(measured, when);
      if (plan_.reconciles && !measured.times_count) totals += SampleOf(measured, "is_total");
      Declare(MetricOf(measured), Meaning(measured.column), false);
      metrics.push_back(MetricOf(measured));
    }
    // Each time also goes by its heading, as with -p csv.
    for (std::size_t column = 0; column < reads_.size(); ++column) {
      const std::string own = PlainName(Meaning(column).id, column);
      if (Meaning(column).holds != Holds::kTimes || Contains(metrics, own) ||
          Contains(file_.shown, own))
        continue;
      samples += SampleOf({column, own}, when);
      Declare(own, Meaning(column), true);
      metrics.push_back(own);
    }
    file_.rules += fmt::format("samples = [\n{}]\n", samples);
    if (!totals.empty()) file_.rules += fmt::format("totals = [\n{}]\n", totals);
    if (plan_.total_follows) {
      file_.rules += fmt::format(
          "\n[[rule]]\nmatch = {}\ntotals = [{{ metric = \"{}\", value = \"_stated\" }}]\n",
          QuoteToml(
              fmt::format("^{}%{{duration:_stated}}",
                          PatternLike(table_.next.substr(0, table_.next.find_first_of(kDigits))))),
          metrics.front());
    }
  }

  void Classify(const std::string& from, std::string_view to, std::string_view how) {
    if (from != to)
      AddUnique(file_.classifiers,
                fmt::format("\n[[classify]]\nfrom = \"{}\"\nto = \"{}\"\n{}\n", from, to, how));
  }

  void WriteClassifiers() {
    file_.has_kinds |= plan_.rows == Rows::kLayers;
    file_.has_steps |= plan_.step || plan_.epoch;
    if (plan_.pass)
      Classify("_heading", "pass",
               R"(cases = [['(?i)^f', "fwd"], ['(?i)^b', "bwd"], ['(?i)^u', "upd"]])");
    if (plan_.type && plan_.rows == Rows::kLayers)
      Classify(NameOf(*plan_.type), "_type", "copy = true");
    if (!plan_.name) return;
    Classify(NameOf(*plan_.name), SharedKey(), "copy = true");
    std::string cases;
    for (const std::string& name : plan_.total_names)
      cases += fmt::format("  [{}, \"total\"],\n", QuoteToml(name));
    if (plan_.has_statistics)
      cases += fmt::format("  [{}, \"statistic\"],\n", QuoteToml(kStatisticLabel));
    Classify(NameOf(*plan_.name), "_sums_up", fmt::format("cases = [\n{}]", cases));
  }

  void AddSection(std::string_view name, std::string_view title,
                  const std::vector<std::string>& metrics, const std::vector<std::string>& by,
                  const std::string& rest) {
    file_.sections.push_back(
        fmt::format("\n[[section]]\nname = \"{}\"\ntitle = \"{}\"\nmetrics = {}\n{}{}", name, title,
                    List(metrics), by.empty() ? "" : fmt::format("by = {}\n", List(by)), rest));
  }

  void WriteSections(const std::string& main) {
    std::vector<std::string> metrics;
    for (const Measured& measured : plan_.measured) AddUnique(metrics, MetricOf(measured));
    const std::string suffix = file_.sections.empty() ? "" : "-" + metrics.front();
    if (OfSteps()) {
      const std::string stats = "stats = [\"sum\", \"count\", \"mean\", \"min\", \"max\"]\n";
      AddSection("steps" + suffix, plan_.step ? "Time per step" : "Time per epoch", metrics, {},
                 stats);
      if (Contains(metrics, "step_time") && Contains(metrics, "data_time"))
        AddSection("data" + suffix, "Share of the step spent waiting for data", {"data_share"}, {},
                   "");
      return;
    }
    const bool counts = plan_.count || (plan_.names_repeat && !plan_.rows_repeat);
    const bool by_pass = plan_.pass || plan_.measured.front().label.starts_with("pass");
    const std::string pivot = by_pass ? "pivot = \"pass\"\n" : "";
    if (plan_.rows == Rows::kApart) {
      const std::string stats = metrics.size() > 1 ? (counts ? R"(["mean"])" : R"(["sum"])")
                                : counts           ? R"(["sum", "count", "mean"])"
                                                   : R"(["sum"])";
      return AddSection("times" + suffix, "Time of each row", metrics, {},
                        fmt::format("stats = {}\n{}{}", stats,
                                    metrics.size() > 1 ? "pivot = \"metric\"\n" : pivot,
                                    table_.rows.size() > 40 && plan_.name ? "top = 40\n" : ""));
    }
    const bool has_lead = main == "layer_time" || main == "kernel_time" || main == "timer_time" ||
                          metrics.size() == 1;
    const std::vector<std::string> lead = has_lead ? std::vector{metrics.front()} : metrics;
    const std::string stats = fmt::format("stats = [\"sum\", {}\"share\"]\nsort = \"sum\"\n",
                                          counts && !by_pass ? R"("count", "mean", )" : "");
    if (plan_.rows == Rows::kLayers) {
      AddSection("kinds" + suffix, "Time by kind", lead, {"kind"},
                 "stats = [\"sum\", \"share\"]\nsort = \"sum\"\n" + pivot);
      AddSection("layers" + suffix, "Slowest layers", lead, {"layer"},
                 stats + pivot + "top = 10\n");
    } else {
      const bool kernels = plan_.rows == Rows::kKernels;
      AddSection((kernels ? "kernels" : "parts") + suffix, kernels ? "Kernels" : "Time by part",
                 lead, {"name"}, stats + pivot + "top = 20\n");
    }
    if (lead.size() < metrics.size())
      AddSection("columns" + suffix, "The other columns, over all rows",
                 {metrics.begin() + 1, metrics.end()}, {}, "stats = [\"sum\"]\n");
  }

  const TableGroup& group_;
  const TablePlan& plan_;
  const FoundTable& table_;
  Shared& file_;
  std::vector<std::string> reads_;  // For each column, its `TYPE:NAME` or nothing.
  std::vector<std::string> names_;
};

}  // namespace

std::string WriteParser(const std::vector<TableGroup>& groups) {
  Shared file;
  for (const TableGroup& group : groups) RuleWriter(group, file).Write();
  const TablePlan& first = groups.front().plan;
  std::string text;
  if (first.table->form == Form::kJsonDocument) {
    const std::string& path = first.table->columns[first.measured.front().column].heading;
    const std::string key = Regex::Quote(JsonPath::Parse(path).steps.back().key);
    text = fmt::format("reads = \"json\"\ndetect = {}\n", List({fmt::format(R"("{}"\s*:)", key)}));
  }
  if (file.has_kinds) text += "include = [\"layer-kinds\"]\n";
  if (file.has_steps && (first.name || !first.partition.empty())) text += "restart = \"never\"\n";
  text += fmt::format("{}{}", file.rules, fmt::join(file.classifiers, ""));
  for (const auto& [name, keys] : file.metrics)
    text += fmt::format("\n[metric.{}]\n{}", name, keys);
  return text + fmt::format("{}", fmt::join(file.sections, ""));
}

}  // namespace batchtime::infer::table
