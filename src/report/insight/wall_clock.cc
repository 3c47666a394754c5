#include "report/insight/wall_clock.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>

#include "clock/ledger.h"
#include "clock/names.h"
#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kMostTimelines = 4;
/// A smaller share of the wall clock is not worth a mention.
constexpr double kNotableShare = 0.01;
constexpr double kHealthyGoodput = 0.75;

/// In the order of clock::Activity.
constexpr std::array<std::string_view, clock::kActivityNames.size()> kActivityWords = {
    "start-up",
    "training",
    "evaluation",
    "checkpoints",
    "stalls",
    "steps that were done again",
    "down time between runs",
    "time that the log does not explain"};

struct ClockSample {
  const Labels* labels;
  const Decimal* time;

  std::size_t activity() const {
    return static_cast<std::size_t>(
        std::ranges::find(clock::kActivityNames, labels->Get(clock::kActivityKey).text()) -
        clock::kActivityNames.begin());
  }
  bool Is(clock::Activity wanted) const { return activity() == static_cast<std::size_t>(wanted); }
};
using SamplesByFile = std::map<std::string, std::vector<ClockSample>>;

/// By the words that tell the files apart, which are none for a single file.
SamplesByFile SamplesOf(const Summary& summary, Symbol metric) {
  const std::string folder = CommonFolder(summary.sources);
  SamplesByFile files;
  for (const Summary::Group& group : summary.groups) {
    const Summary::Cell& cell = summary.cells[group.cell];
    const ClockSample sample{&cell.labels, &group.aggregate.sum};
    if (cell.parser != clock::kParserName || cell.metric != metric ||
        sample.activity() == kActivityWords.size())
      continue;
    const Labels file = summary.scopes[group.scope].labels.WithKeys(
        [&](Symbol name) { return name != key::kParser && summary.sources.size() > 1; });
    files[SayWhere(WithoutFolder(file, folder))].push_back(sample);
  }
  return files;
}

Decimal SumOf(const std::vector<ClockSample>& samples, bool only_training = false) {
  Decimal sum;
  for (const ClockSample& sample : samples) {
    if (!only_training || sample.Is(clock::Activity::kTrain)) sum += *sample.time;
  }
  return sum;
}

Finding Overview(std::vector<ClockSample> parts, const std::string& where) {
  const Decimal whole = SumOf(parts);
  const Decimal training = SumOf(parts, true);
  std::ranges::stable_sort(parts, std::greater(),
                           [](const ClockSample& part) { return *part.time; });
  std::vector<std::string> others;
  for (const ClockSample& part : parts) {
    if (part.Is(clock::Activity::kTrain) || others.size() == 3 ||
        part.time->ToDouble() < kNotableShare * whole.ToDouble())
      continue;
    others.push_back(fmt::format("{} {}on {}", SayShare(*part.time, whole),
                                 others.empty() ? "goes " : "", kActivityWords[part.activity()]));
    if (others.size() == 1) others[0] += fmt::format(" ({})", SayDuration(part.time->ToDouble()));
  }
  const bool healthy = training.ToDouble() >= kHealthyGoodput * whole.ToDouble();
  const std::string clock_time =
      fmt::format("the {} on the wall clock{}", SayDuration(whole.ToDouble()), where);
  Finding finding{(whole - training).ToDouble(), "", "", !healthy && !training.is_zero()};
  if (finding.stands_out) finding.more = fmt::format("--section {}", clock::kTimelineSection);
  if (training.is_zero()) {
    finding.sentence =
        fmt::format("Of {}, {}; no training steps were found", clock_time, fmt::join(others, ", "));
  } else {
    finding.sentence = fmt::format("Training gets {}{} of {}{}{}", healthy ? "" : "only ",
                                   SayShare(training, whole), clock_time,
                                   others.empty() ? "" : "; ", fmt::join(others, ", "));
  }
  return finding;
}

std::optional<Finding> LongestStall(const std::vector<ClockSample>& silences, const Decimal& whole,
                                    const std::string& where) {
  const ClockSample* longest = nullptr;
  for (const ClockSample& silence : silences) {
    if (silence.Is(clock::Activity::kStall) &&
        (longest == nullptr || *silence.time > *longest->time))
      longest = &silence;
  }
  if (longest == nullptr || longest->time->ToDouble() < kNotableShare * whole.ToDouble())
    return std::nullopt;
  const double time = longest->time->ToDouble();
  return Finding{time, fmt::format("The longest stall takes {}, after line {} at {}{}",
                                   SayDuration(time), longest->labels->Get(key::kLine).str(),
                                   longest->labels->Get(clock::kAtKey).str(), where)};
}

Chart TimelineOf(const std::vector<ClockSample>& samples, const std::string& where) {
  std::map<std::int64_t, std::array<double, kActivityWords.size()>> slices;
  for (const ClockSample& sample : samples) {
    const std::int64_t start = sample.labels->Get(clock::kElapsedKey).integer().value_or(0);
    slices[start][sample.activity()] += sample.time->ToDouble();
  }
  Chart chart{Chart::Kind::kTimeline, "Wall clock" + where, dimension::kTime, "",
              "time since the first timestamp"};
  for (const auto& [start, times] : slices)
    chart.positions.push_back(SayDuration(static_cast<double>(start)));
  for (std::size_t activity = 0; activity < kActivityWords.size(); ++activity) {
    Chart::Series series{std::string(clock::kActivityNames[activity]), {}};
    for (const auto& [start, times] : slices)
      series.values.push_back(times[activity] > 0 ? std::optional(times[activity]) : std::nullopt);
    if (std::ranges::any_of(series.values, &std::optional<double>::has_value))
      chart.series.push_back(std::move(series));
  }
  return chart;
}

/// So that a narrow screen cuts off the log's text, and not the figure.
void PutTextLast(Grid& grid) {
  const auto text =
      std::ranges::find(grid.label_columns, clock::kAfterKey.text(), &Grid::LabelColumn::name);
  if (text == grid.label_columns.end() || !grid.remark_columns.empty()) return;
  const std::ptrdiff_t column = text - grid.label_columns.begin();
  grid.remark_columns = {"after the line"};
  grid.label_columns.erase(text);
  for (Grid::Line& line : grid.lines) {
    line.remarks = {line.labels[column]};
    line.labels.erase(line.labels.begin() + column);
  }
}

/// Adds neighbouring slices up until a file's timeline fits a screen, and names them as a clock
/// does.
void ShortenTimeline(Grid& grid) {
  constexpr std::int64_t kMostTimelineRows = 24;
  const auto elapsed =
      std::ranges::find(grid.label_columns, clock::kElapsedKey.text(), &Grid::LabelColumn::name);
  if (elapsed == grid.label_columns.end()) return;
  const std::ptrdiff_t column = elapsed - grid.label_columns.begin();
  std::int64_t last = 0;
  for (const Grid::Line& line : grid.lines)
    last = std::max(last, line.labels[column].integer().value_or(0));
  // The ledger's slices are a power of two wide, so none is divided.
  const auto width =
      static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(last / kMostTimelineRows + 1));
  std::vector<Grid::Line> lines;
  for (Grid::Line& line : grid.lines) {
    if (const std::optional<std::int64_t> seconds = line.labels[column].integer()) {
      const std::int64_t start = *seconds / width * width;
      line.labels[column] =
          Symbol(fmt::format("{}:{:02}:{:02}", start / 3600, start / 60 % 60, start % 60));
    }
    if (lines.empty() || lines.back().labels != line.labels) {
      lines.push_back(std::move(line));
      continue;
    }
    for (std::size_t i = 0; i < line.figures.size(); ++i) {
      Figure& sum = lines.back().figures[i];
      if (line.figures[i]) sum = sum.value_or(Decimal()) + *line.figures[i];
    }
  }
  grid.lines = std::move(lines);
}

}  // namespace

std::vector<Finding> ClockFindings(const Summary& summary) {
  const SamplesByFile files = SamplesOf(summary, clock::kClockTime);
  if (files.empty()) return {};
  const auto& [where, parts] = *std::ranges::max_element(
      files, {}, [](const auto& file) { return SumOf(file.second) - SumOf(file.second, true); });
  if (SumOf(parts) <= Decimal()) return {};
  std::vector<Finding> findings = {Overview(parts, where)};
  if (auto stall =
          LongestStall(SamplesOf(summary, clock::kSilenceTime)[where], SumOf(parts), where))
    findings.push_back(*std::move(stall));
  return findings;
}

std::vector<Chart> ClockTimelines(const Summary& summary) {
  std::vector<Chart> charts;
  for (const auto& [where, samples] : SamplesOf(summary, clock::kSliceTime)) {
    if (charts.size() < kMostTimelines) charts.push_back(TimelineOf(samples, where));
  }
  return charts;
}

void TidyClockTable(Grid& grid, const Query& query) {
  const View& asked = query.view;
  if (grid.name == clock::kTimelineSection && asked.stats.empty() && !asked.sort && asked.top == 0)
    ShortenTimeline(grid);
  grid.has_long_times = true;
  for (Grid::LabelColumn& column : grid.label_columns)
    column.hide_if_constant |= column.name == "metric";
  std::erase_if(grid.lines, [&](const Grid::Line& line) {
    return (line.is_total && grid.name == clock::kSilencesSection) ||
           std::ranges::all_of(line.figures,
                               [](const Figure& figure) { return figure && figure->is_zero(); });
  });
  if (grid.name == clock::kSilencesSection && grid.lines.size() > clock::Ledger::kMostSilences) {
    std::ranges::stable_sort(grid.lines, std::greater(),
                             [](const Grid::Line& line) { return line.figures[0]; });
    grid.lines.resize(clock::Ledger::kMostSilences);
  }
  if (grid.remark_columns.empty() || grid.remark_columns.back() != "basis") return;
  grid.remark_columns.pop_back();
  if (grid.name == clock::kSilencesSection) PutTextLast(grid);
  if (grid.name == clock::kAccountSection && !grid.lines.empty()) {
    grid.notes.emplace_back(
        "The total is exact. The parts are estimated from the log's words and its usual pace.");
  }
}

}  // namespace batchtime
