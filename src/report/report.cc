#include "report/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/spelling.h"
#include "batchtime/error.h"
#include "clock/clock_reader.h"
#include "clock/names.h"
#include "report/insight/charts.h"
#include "report/insight/findings.h"
#include "report/insight/largest_part.h"
#include "report/insight/phrases.h"
#include "report/insight/wall_clock.h"
#include "report/layout/layout.h"
#include "report/layout/query_chart.h"
#include "report/rows/grouping.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// The most that any rank of any file has, over its runs. Validation is not counted with training.
std::int64_t BatchCount(const Summary& summary) {
  HashMap<std::pair<Labels, Symbol>, std::int64_t> counts;  // For each metric.
  std::array<std::int64_t, 2> most{};                       // Of training, and of the other phases.
  for (const Summary::Scope& scope : summary.scopes) {
    if (scope.tallies.empty()) continue;
    const auto apart = [](Symbol name) {
      return name != key::kRun && name != key::kEpoch && name != key::kBatch;
    };
    const Labels whole = scope.labels.WithKeys(apart);
    std::int64_t& largest = most[IsEvaluation(scope.labels.Get(key::kPhase)) ? 1 : 0];
    for (const Summary::Tally& tally : scope.tallies)
      largest = std::max(largest, counts[{whole, tally.metric}] += tally.batches);
  }
  return most[0] > 0 ? most[0] : most[1];
}

/// What the user asked for comes before the timelines. Of a parser's own report, only breakdowns
/// are worth a chart, and other tables where there would be none at all.
void AddQueryChart(const Grouping& grouping, const View& view, const Query& query,
                   std::vector<Chart>& charts) {
  const bool asked = !query.uses_sections() || query.sections.size() == 1;
  const bool is_breakdown = view.pivot && view.pivot != key::kMetric;
  if (!asked && !is_breakdown && !charts.empty()) return;
  std::optional<Chart> chart = QueryChart(grouping, view);
  if (!chart || (chart->positions.size() < 2 && !charts.empty())) return;
  charts.insert(asked ? charts.begin() : charts.end(), *std::move(chart));
}

std::vector<Question> QuestionsWithTables(const Summary& summary, const Query& query,
                                          Audience audience) {
  std::vector<Question> questions = QuestionsFor(summary, query);
  // A program that gets one plain table from `-e` must not get sections because a log has
  // timestamps.
  const bool one_table = audience == Audience::kPrograms &&
                         std::ranges::any_of(questions, [](const Question& question) {
                           return question.view.name.empty();
                         });
  std::erase_if(questions, [&](const Question& question) {
    const std::string& name = question.view.name;
    if (!query.uses_sections() || !question.schemas[0]->aside) return false;
    if (name == clock::kSilencesSection && audience == Audience::kPrograms &&
        query.sections.empty())
      return true;  // Its columns would burden every other row.
    return one_table || (name == clock::kTimelineSection && !Contains(query.sections, name));
  });
  if (audience != Audience::kPrograms && query.uses_sections() && query.sections.empty()) {
    for (Question& question : questions) LeaveOutDataWait(summary, question);
  }
  return questions;
}

/// One line, however many files had their parser inferred.
std::vector<std::string> HowRead(const Summary& summary) {
  std::vector<std::string> ways;
  for (const auto& [source, how] : summary.how_read) {
    if (AddUnique(ways, how) > 0)
      return {
          "The files were not all read in the same way; `batchtime explain FILE` says how each "
          "was."};
  }
  return ways;
}

}  // namespace

std::string Heading(const Summary& summary) {
  std::vector<std::string> parts;
  for (const Schema* schema : summary.Formats()) parts.push_back(schema->parser.str());
  if (const std::int64_t batches = BatchCount(summary); batches > 0) {
    parts.push_back((summary.sources.size() > 1 ? "up to " : "") +
                    SayCount(batches, "batch", "batches"));
  }
  std::string subject = summary.sources.size() == 1
                            ? summary.sources[0].str()
                            : SayCount(std::ssize(summary.sources), "file", "files");
  if (const std::string folder = CommonFolder(summary.sources); !folder.empty())
    subject += " in " + folder;
  return parts.empty() ? subject : fmt::format("{}: {}", subject, fmt::join(parts, ", "));
}

Document MakeReport(const Summary& summary, const Query& query, Audience audience,
                    const std::vector<std::size_t>* only) {
  Document document;
  document.diagnostics = summary.diagnostics;
  const std::vector<Question> questions = QuestionsWithTables(summary, query, audience);
  document.has_sections = query.uses_sections() && questions.size() > 1;
  if (only == nullptr) {
    const std::vector<RunTimelines> runs = TimelinesByRun(summary);
    if (query.uses_sections() || audience == Audience::kPage) document.heading = Heading(summary);
    if (!document.heading.empty()) document.how_read = HowRead(summary);
    if (query.uses_sections() && (query.sections.empty() || clock::AsksForAccount(query)))
      AddFindings(summary, query, runs, audience, document);
    if (audience == Audience::kPage) {
      document.charts = ClockTimelines(summary);
      std::ranges::move(TimelineCharts(runs), std::back_inserter(document.charts));
    }
  }
  for (const Question& question : questions) {
    Grouping grouping(summary, query, question, only);
    const bool aside = question.schemas[0]->aside;
    if (audience == Audience::kPage) AddQueryChart(grouping, question.view, query, document.charts);
    Grid grid = LayOut(std::move(grouping), question.view, audience);
    if (aside && query.uses_sections() && audience != Audience::kPrograms)
      TidyClockTable(grid, query);
    if (!aside && summary.Formats().size() > 1 && !grid.title.empty())
      grid.title += " (" + question.schemas[0]->parser.str() + ")";
    document.grids.push_back(std::move(grid));
  }
  return document;
}

void FailForNothingSelected(const Summary& summary, const Query& query) {
  Selection selection = query.selection;
  selection.where.insert(selection.where.end(), query.view.where.begin(), query.view.where.end());
  const std::string what =
      query.view.metrics.empty() ? "nothing" : "no " + ListNames(ToStrings(query.view.metrics));
  std::string message =
      what + (selection.str().empty() ? " was measured" : " matches " + selection.str());
  std::set<Symbol> listed;
  for (const Filter& filter : selection.where) {
    if (!listed.insert(filter.key).second) continue;
    SeenValues seen_values = summary.seen_values;  // A saved summary has only its groups to go by.
    seen_values.Note(filter.key, {});
    for (const Summary::Scope& scope : summary.scopes)
      seen_values.Note(filter.key, scope.labels.Get(filter.key));
    for (const Summary::Cell& cell : summary.cells)
      seen_values.Note(filter.key, cell.labels.Get(filter.key));
    const std::set<Symbol>& values = seen_values.values[filter.key];
    message += fmt::format("; values of {}: {}", filter.key.str(),
                           ListNames(ToStrings({values.begin(), values.end()})));
  }
  if (selection.batches || selection.skip > 0) {
    message += summary.seen_values.batches
                   ? "; the batches are " + summary.seen_values.batches->str()
                   : "; there are no batches, and --batch-marker can mark them";
  }
  for (const Question& question : QuestionsFor(summary, query)) {
    if (!query.sections.empty() && !question.view.if_empty.empty())
      message += ". " + question.view.if_empty;
  }
  throw Error(message, Status::kNothingFound);
}

std::pair<Decimal, Symbol> SingleFigure(const Document& document, std::string_view column) {
  std::map<std::string, HashSet<Symbol>> values;
  std::vector<std::pair<Figure, Symbol>> figures;
  for (const Grid& grid : document.grids) {
    const auto named = std::ranges::find(grid.figure_columns, column, &Grid::FigureColumn::name);
    const auto shown = named != grid.figure_columns.end() ? named - grid.figure_columns.begin() : 0;
    Grid::Line room;
    for (std::size_t index = 0; index < grid.size(); ++index) {
      const Grid::Line& line = grid.LineAt(index, room);
      values["section"].emplace(grid.name);
      for (std::size_t i = 0; i < line.labels.size(); ++i)
        values[grid.label_columns[i].name].insert(line.labels[i]);
      figures.emplace_back(line.figures[shown],
                           grid.figure_columns[shown].dimension.value_or(line.dimension));
    }
  }
  if (figures.size() == 1 && figures[0].first) return {*figures[0].first, figures[0].second};
  if (figures.size() <= 1) {
    throw Error("--value found no number: this statistic is not defined for the selection",
                Status::kNothingFound);
  }
  std::vector<std::string> differences;
  for (const auto& [name, seen] : values) {
    if (seen.size() < 2) continue;
    std::vector<std::string> texts;
    for (const Symbol value : std::set(seen.begin(), seen.end()))
      texts.push_back(value ? value.str() : "(none)");
    differences.push_back(fmt::format("{} ({})", name, ListNames(texts)));
  }
  throw Error(
      fmt::format(
          "--value found {} numbers, which differ in {}; pick one with -m or --where, or fold "
          "them with --across KEY=sum|mean|min|max",
          figures.size(),
          differences.empty() ? "unit" : fmt::format("{}", fmt::join(differences, " and "))),
      Status::kNothingFound);
}

}  // namespace batchtime
