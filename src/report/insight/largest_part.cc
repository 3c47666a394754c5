#include "report/insight/largest_part.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/insight/phrases.h"
#include "report/rows/grouping.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// The parts of one whole, such as the kinds of one rank.
struct Whole {
  Decimal sum;
  std::map<Symbol, Decimal> parts;
};

bool BreaksTimeDown(const View& view) {
  // What a trace is bound by is its verdict's to say.
  return view.metrics.size() == 1 && view.metrics[0].text() != "bound_time" && !view.by.empty() &&
         view.by.back() != kEveryKey &&
         std::ranges::count(view.stats, Stat::Kind::kShare, &Stat::kind) > 0;
}

/// The labels that tell one of the wholes from the others.
Labels DistinctLabels(const RowSet& set, const std::map<RowKey, Whole>& wholes, const RowKey& own) {
  Labels labels;
  for (std::size_t column = 0; column < own.size(); ++column) {
    const auto differs = [&](const auto& whole) { return whole.first[column] != own[column]; };
    if (std::ranges::any_of(wholes, differs)) labels.Set(set.keys[column], own[column]);
  }
  return labels;
}

std::optional<Finding> LargestIn(const Summary& summary, const RowSet& set, const View& view) {
  if (set.metrics.size() != 1 || set.rows.empty()) return std::nullopt;
  const Metric& metric = set.metrics[0];
  const Symbol part_key = view.by.back();
  if (metric.dimension != dimension::kTime || metric.formula ||
      Contains(metric.partition, part_key)) {
    return std::nullopt;
  }
  std::map<RowKey, Whole> wholes;
  for (const Row& row : set.rows) {
    const Decimal time = set.Compute(row, Stat()).value_or(Decimal());
    Whole& whole = wholes[set.PartitionOf(row)];
    whole.sum += time;
    whole.parts[set.LabelOf(row, part_key)] += time;
  }
  // Beside a device, the host's time is mostly launching its work and waiting for it.
  const std::optional<std::size_t> side = set.IndexOf(key::kSide);
  const auto& [partition, whole] = *std::ranges::max_element(wholes, {}, [&](const auto& entry) {
    return std::pair(side && entry.first[*side].text() == "device", entry.second.sum);
  });
  const auto is_unlisted = [](Symbol part) {
    return part == label::kUnlisted || part == label::kNotListed;
  };
  // Such as `(none)`, for the time outside all modules.
  const auto is_remainder = [&](Symbol part) {
    return is_unlisted(part) || (part.text().starts_with('(') && part.text().ends_with(')'));
  };
  const auto& [name, time] = *std::ranges::max_element(whole.parts, {}, [&](const auto& entry) {
    return is_remainder(entry.first) ? Decimal() : entry.second;
  });
  if (!name || is_remainder(name) || whole.parts.size() < 2 || time <= Decimal())
    return std::nullopt;

  const Labels where =
      WithoutFolder(DistinctLabels(set, wholes, partition), CommonFolder(summary.sources));
  Finding finding{
      time.ToDouble(),
      fmt::format("The largest {} is {}, with {} of the {}: {} of {}{}",
                  part_key == key::kName ? "part" : SayMetric(part_key), SayName(name),
                  SayShare(time, whole.sum), SayMetric(metric.name), SayDuration(time.ToDouble()),
                  SayDuration(whole.sum.ToDouble()), SayWhere(where))};
  for (const auto& [part, missing] : whole.parts) {
    if (is_unlisted(part) && missing * Decimal(10) >= whole.sum)
      finding.sentence +=
          fmt::format("; {} is in rows that the table does not list", SayShare(missing, whole.sum));
  }
  finding.stands_out = false;
  return finding;
}

/// The options that break the largest part down further, by the key of a later section.
std::string CloserLook(const Question& question) {
  const View& view = question.view;
  for (const View& other : question.schemas[0]->sections) {
    if (other.metrics == view.metrics && !other.by.empty() && other.by.back() != view.by.back() &&
        other.by.back() != kEveryKey) {
      return fmt::format("-m {} --by {},{} --top 20", view.metrics[0].str(), view.by.back().str(),
                         other.by.back().str());
    }
  }
  return "";
}

}  // namespace

void LeaveOutDataWait(const Summary& summary, Question& question) {
  View& view = question.view;
  const auto has = [&](Symbol metric, std::string_view kind) {
    return std::ranges::any_of(summary.cells, [&](const Summary::Cell& cell) {
      return cell.parser == question.schemas[0]->parser && cell.metric == metric &&
             cell.labels.Get(key::kKind).text() == kind;
    });
  };
  if (view.metrics.size() != 1 || view.metrics[0] != metric::kLayerTime ||
      !Contains(view.by, key::kKind) || !has(metric::kDataTime, "") ||
      !has(metric::kStepTime, "") || !has(metric::kLayerTime, "data")) {
    return;
  }
  view.where.push_back(Filter::Parse("kind!=data"));
  view.title += ", without the wait for data";
}

std::vector<Finding> LargestParts(const Summary& summary, const Query& query) {
  std::vector<Finding> findings;
  Symbol named;
  for (Question& question : QuestionsFor(summary, query)) {
    if (!BreaksTimeDown(question.view) || question.schemas[0]->aside ||
        question.view.metrics[0] == named)
      continue;
    LeaveOutDataWait(summary, question);
    const RowSet set = Grouping(summary, query, question).ToRows();
    if (std::optional<Finding> finding = LargestIn(summary, set, question.view)) {
      finding->more = CloserLook(question);
      findings.push_back(*std::move(finding));
      if (std::exchange(named, question.view.metrics[0])) break;
    }
  }
  return findings;
}

}  // namespace batchtime
