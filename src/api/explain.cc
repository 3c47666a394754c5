#include <fmt/format.h>

#include <map>

#include "api/contents.h"
#include "authoring/line_census.h"
#include "extract/fields/clean_text.h"
#include "read/reading.h"
#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

Grid PlainGrid(std::string name, std::string title, const std::vector<std::string>& labels,
               const std::vector<std::string>& counts, std::vector<std::string> remarks) {
  Grid grid{std::move(name), std::move(title), {}, false, {}, std::move(remarks)};
  for (const std::string& label : labels) grid.label_columns.push_back({label});
  for (const std::string& count : counts) grid.figure_columns.push_back({count, dimension::kCount});
  return grid;
}

Symbol Describe(const Rule& rule) {
  constexpr std::size_t kWidest = 100;
  if (!rule.match) return Symbol("(JSON paths)");
  const std::string& source = rule.match->source();
  return Symbol((rule.table ? "table under " : "") + source.substr(0, kWidest) +
                (source.size() > kWidest ? "..." : ""));
}

class Explainer : public LogObserver, public SimpleSink {
 public:
  explicit Explainer(std::optional<std::int64_t> line) : line_(line) {}

  void Saw(std::string_view text, std::int64_t first_line, char newline) override {
    ForEachLine(text, first_line, newline, [&](std::string_view line, std::int64_t number) {
      if (!line_) census_.Add(line, number);
      if (number == line_) line_texts_.emplace_back(line);
      last_line_ = number;
    });
  }

  void Started(Symbol parser, const Pattern& signature, std::int64_t line) override {
    reasons_[parser] = fmt::format("line {} matches {}", line, signature.source());
  }

  void Inferred(const Inference& inference) {
    reasons_[Symbol(kInferredName)] =
        "no known parser reads these lines; `batchtime parsers new FILE` prints it";
    if (!inference.how.empty()) AddUnique(inferences_, inference.how);
    AddAllUnique(inferences_, inference.reasons);
  }

  void Took(const Parser& parser, const Rule& rule, std::int64_t line,
            std::string_view text) override {
    if (line_ && line != line_) return;
    auto& [first_line, count] = matches_.try_emplace(&rule, line, 0).first->second;
    ++count;
    AddUnique(parsers_, &parser);
    if (!line_ && !text.empty()) census_.Remove(text);
  }

  void Take(const Context& context, const Series& series, const Measure& measure) override {
    if (measure.line != line_) return;
    Labels labels = context.LabelsWithEpoch().WithKeys(
        [](Symbol name) { return name != key::kSource && name != key::kParser; });
    if (context.batch) labels.Set(key::kBatch, Symbol::Integer(*context.batch));
    labels.SetAll(series.labels);
    samples_.push_back({{series.metric},
                        series.dimension,
                        {measure.total, Decimal(measure.count)},
                        {Symbol(SayLabels(labels))}});
  }

  std::vector<Grid> OfFile(const Summary& outcome, bool detects) const {
    Grid chosen = PlainGrid("parsers", "Parsers", {"name"}, {}, {"why"});
    for (const Schema* schema : outcome.Schemas()) {
      const auto reason = reasons_.find(schema->parser);
      const std::string_view fallback =
          detects ? "the start of the file matches its signature" : "named with -p or -e";
      chosen.lines.push_back({{schema->parser},
                              {},
                              {},
                              {Symbol(reason != reasons_.end() ? reason->second : fallback)}});
    }
    if (chosen.lines.empty()) chosen.notes.emplace_back("No parser took a line.");

    constexpr std::size_t kMostShapes = 15;
    Grid untaken = PlainGrid("untaken", "Timing-like lines that no rule took", {},
                             {"lines", "first_line"}, {"shape"});
    for (const LineCensus::Shape& shape : census_.MostFrequent(kMostShapes)) {
      untaken.lines.push_back(
          {{}, {}, {Decimal(shape.count), Decimal(shape.first_line)}, {Symbol(shape.text)}});
    }
    untaken.notes.emplace_back(
        untaken.lines.empty() ? "None."
                              : "`batchtime parsers new FILE` drafts a parser for such lines.");
    if (inferences_.empty()) return {chosen, Rules(), untaken};
    Grid inferred = PlainGrid("inference", "How the parser was inferred", {}, {}, {"reason"});
    for (const std::string& reason : inferences_)
      inferred.lines.push_back({{}, {}, {}, {Symbol(reason)}});
    return {chosen, inferred, Rules(), untaken};
  }

  std::vector<Grid> OfLine() const {
    if (*line_ > last_line_) {
      throw Error(fmt::format("--line {}: the last line with text is {}", *line_, last_line_),
                  Status::kNothingFound);
    }
    Grid text = PlainGrid("line", fmt::format("Line {}", *line_), {}, {}, {"text"});
    for (const std::string& line : line_texts_) text.lines.push_back({{}, {}, {}, {Symbol(line)}});
    if (matches_.empty()) text.notes.emplace_back("No rule took it.");
    Grid samples = PlainGrid("samples", "Samples", {"metric"}, {"count"}, {"labels"});
    samples.has_unit = true;
    samples.figure_columns.insert(samples.figure_columns.begin(), {"value"});
    samples.lines = samples_;
    return {text, Rules(), samples};
  }

 private:
  Grid Rules() const {
    Grid grid = PlainGrid("rules", "Rules", {"rule"}, {"matches", "first_line"}, {"pattern"});
    for (const Parser* parser : parsers_) {
      for (const Rule& rule : parser->rules) {
        const auto found = matches_.find(&rule);
        const auto [first_line, count] = found != matches_.end() ? found->second : Matched();
        if (line_ && count == 0) continue;
        grid.lines.push_back({{Symbol(rule.origin)},
                              {},
                              {Decimal(count), first_line > 0 ? Figure(first_line) : Figure()},
                              {Describe(rule)}});
      }
    }
    return grid;
  }

  using Matched = std::pair<std::int64_t, std::int64_t>;  // The first line, and how many.

  std::optional<std::int64_t> line_;
  std::int64_t last_line_ = 0;
  std::vector<std::string> line_texts_;
  std::vector<Grid::Line> samples_;
  LineCensus census_;
  std::map<Symbol, std::string> reasons_;
  std::vector<std::string> inferences_;
  std::vector<const Parser*> parsers_;
  std::map<const Rule*, Matched> matches_;
};

}  // namespace

Report Explain(const Request& request, std::optional<std::int64_t> line) {
  const OwnDictionary dictionary;
  CheckedRequest checked(request);
  checked.query.lists_samples = true;
  Explainer explainer(line);
  Reading reading(checked, &explainer);
  reading.on_inference = [&](const Inference& inference) { explainer.Inferred(inference); };
  reading.ReadInOrder(explainer);

  auto contents = std::make_shared<Report::Contents>();
  contents->diagnostics = reading.outcome.diagnostics;
  contents->files = reading.files;
  Document document;
  document.has_sections = true;
  document.grids =
      line ? explainer.OfLine() : explainer.OfFile(reading.outcome, checked.catalogue.detects);
  contents->document = [document](Audience /*audience*/) { return document; };
  return Report(contents);
}

}  // namespace batchtime
