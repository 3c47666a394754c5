#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "aggregate/summary_file.h"
#include "base/json_text.h"
#include "parser/schema_file.h"

namespace batchtime {
namespace {

std::string Quoted(std::string_view text) {
  std::string quoted;
  AppendJsonString(quoted, IsUtf8(text) ? text : Symbol(text).text());
  return quoted;
}

/// Every stored digit; `~` marks a quotient.
std::string DecimalText(const Decimal& number) {
  return fmt::format("\"{}{}\"", number.is_quotient() ? "~" : "", number.ToFixed());
}

template <typename Range, typename Write>
std::string ListOf(const Range& items, const Write& write) {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() > 1 ? "," : "").append(write(item));
  return text + "]";
}

std::string LabelsText(const Labels& labels) {
  std::vector<std::string> members;
  for (const auto& [name, value] : labels)
    members.push_back(Quoted(name.str()) + ":" + Quoted(value.str()));
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

std::string BucketText(const Track::Bucket& bucket, bool with_peak) {
  if (!with_peak) return fmt::format(FMT_COMPILE("[{},{:.12g}]"), bucket.batches, bucket.sum);
  return fmt::format("[{},{},{},{},{}]", bucket.batches, bucket.sum, bucket.peak,
                     Quoted(bucket.peak_at.epoch.str()), bucket.peak_at.batch);
}

std::string TrackText(const Track& track, bool with_peaks) {
  const auto bucket = [&](const Track::Bucket& item) { return BucketText(item, with_peaks); };
  return fmt::format(R"({{"shift":{},"base":{},"buckets":{}{}}})", track.shift, track.base,
                     ListOf(track.buckets, bucket),
                     track.first ? ",\"first\":" + bucket(*track.first) : "");
}

std::string DetailsText(const Aggregate::Details& details) {
  std::vector<std::string> members;
  if (details.unbatched_count > 0) {
    members.push_back(fmt::format(R"("loose":[{},{}])", DecimalText(details.unbatched_sum),
                                  details.unbatched_count));
  }
  if (details.min) {
    members.push_back(fmt::format(R"("spread":[{},{},{}])", DecimalText(*details.min),
                                  DecimalText(*details.max), DecimalText(details.squares)));
  }
  if (details.reciprocal_count > 0) {
    members.push_back(fmt::format(R"("reciprocals":[{},{}])", DecimalText(details.reciprocals),
                                  details.reciprocal_count));
  }
  if (const auto values = details.values.Sorted(); !values.empty()) {
    members.push_back("\"values\":" + ListOf(values, [](const Distribution::Weighted& value) {
                        return fmt::format("{},{}", DecimalText(value.first), value.second);
                      }));
  }
  if (details.track) members.push_back("\"track\":" + TrackText(*details.track, false));
  return fmt::format(",{{{}}}", fmt::join(members, ","));
}

/// Sorted texts, and where each item went. With `merge`, equal texts become one.
struct Ordered {
  std::vector<std::string> texts;
  std::vector<std::uint32_t> position;

  template <typename Range, typename Write>
  Ordered(const Range& items, bool merge, const Write& write) : position(items.size()) {
    std::vector<std::pair<std::string, std::size_t>> all;
    all.reserve(items.size());
    for (const auto& item : items) all.emplace_back(write(item), all.size());
    std::ranges::sort(all);
    for (auto& [text, index] : all) {
      if (!merge || texts.empty() || texts.back() != text) texts.push_back(std::move(text));
      position[index] = static_cast<std::uint32_t>(texts.size() - 1);
    }
  }
  std::string List() const { return fmt::format("[{}]", fmt::join(texts, ",")); }
};

std::string ScopeText(const Summary::Scope& scope) {
  const Ordered tallies(scope.tallies, false, [](const Summary::Tally& tally) {
    return fmt::format("[{},{}]", Quoted(tally.metric.str()), tally.batches);
  });
  return fmt::format("[{},{},{}]", LabelsText(scope.labels), tallies.List(), scope.cut ? 1 : 0);
}

std::string CellText(const Summary::Cell& cell) {
  return fmt::format("[{},{},{},{}]", Quoted(cell.parser.str()), Quoted(cell.metric.str()),
                     Quoted(cell.dimension.str()), LabelsText(cell.labels));
}

std::string DiagnosticText(const Diagnostic& diagnostic) {
  return fmt::format("[{},{},{},{},{},{},{}]", Quoted(diagnostic.kind), Quoted(diagnostic.message),
                     Quoted(diagnostic.remedy), Quoted(diagnostic.first.source.str()),
                     diagnostic.first.line, diagnostic.count, diagnostic.partial ? 1 : 0);
}

std::string ReadingOptionsText(const ReadingOptions& options) {
  return fmt::format(R"({{"prefix":{},"batch_marker":{},"decimal_mark":{},"path_labels":{},)"
                     R"("parsers":{},"patterns":{}}})",
                     Quoted(options.prefix), Quoted(options.batch_marker),
                     Quoted(options.decimal_mark), Quoted(options.path_labels),
                     ListOf(options.parsers, Quoted), ListOf(options.patterns, Quoted));
}

std::string HowReadMember(const Summary& summary) {
  if (summary.how_read.empty()) return "";
  return R"(,"how_read":)" + ListOf(summary.how_read, [](const auto& entry) {
           return fmt::format("[{},{}]", Quoted(entry.first.str()), Quoted(entry.second));
         });
}

}  // namespace

std::string WriteSummary(const Summary& summary, const std::string& query_text,
                         const std::optional<ReadingOptions>& reading) {
  const Ordered scopes(summary.scopes, false, ScopeText);
  const Ordered cells(summary.cells, true, CellText);
  const Ordered groups(summary.groups, false, [&](const Summary::Group& group) {
    const Aggregate& aggregate = group.aggregate;
    return fmt::format("[{},{},{},{},{}{}]", scopes.position[group.scope],
                       cells.position[group.cell], DecimalText(aggregate.sum), aggregate.count,
                       (aggregate.estimated ? 1 : 0) + (aggregate.averaged ? 2 : 0),
                       aggregate.details ? DetailsText(*aggregate.details) : "");
  });
  const Ordered timelines(summary.timelines, false, [](const Summary::Timeline& timeline) {
    return fmt::format("[{},{},{}]", Quoted(timeline.metric.str()), LabelsText(timeline.labels),
                       TrackText(timeline.track, true));
  });
  const Ordered collectives(summary.collectives, false,
                            [](const trace::RankCollectives& rank) { return Quoted(rank.Save()); });
  const Ordered sources(summary.sources, false, [](Symbol source) { return Quoted(source.str()); });
  const std::string parsers = ListOf(summary.parsers, [](const Summary::UsedParser& parser) {
    return fmt::format(R"(["{:016x}",{}])", parser.fingerprint,
                       Quoted(WriteSchema(*parser.schema)));
  });
  const std::string shards =
      !summary.shards
          ? "null"
          : fmt::format(R"([{},"{:016x}",[{}]])", summary.shards->count, summary.shards->listing,
                        fmt::join(summary.shards->present, ","));

  const std::string body = fmt::format(
      R"({{"query":{},"reading":{},"parsers":{},"sources":{},"shards":{},"diagnostics":{},)"
      R"("scopes":{},"cells":{},"groups":{},"timelines":{},"collectives":{}{}}})",
      Quoted(query_text), reading ? ReadingOptionsText(*reading) : "null", parsers, sources.List(),
      shards, ListOf(summary.diagnostics.entries(), DiagnosticText), scopes.List(), cells.List(),
      groups.List(), timelines.List(), collectives.List(), HowReadMember(summary));
  return fmt::format("{}{},\"xxh3\":\"{:016x}\"}}\n{}\n", kSummaryMagic, kSummaryVersion,
                     HashBytes(body), body);
}

}  // namespace batchtime
