#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "aggregate/summary_file.h"
#include "base/blame.h"
#include "base/json_text.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "number/numeral.h"
#include "parser/schema_file.h"

namespace batchtime {
namespace {

void Require(bool sound, std::string_view cause) {
  if (!sound) throw Error(std::string(cause));
}

/// A JSON node whose accessors throw Error unless it is what the format says.
class Item {
 public:
  Item(const JsonTree& tree, const JsonTree::Node* node) : tree_(&tree), node_(node) {}

  explicit operator bool() const {
    return node_ != nullptr && (size() > 0 || node_->text.data() != nullptr);
  }
  std::size_t size() const { return node_ != nullptr ? node_->child_count : 0; }
  Item Member(std::string_view key) const { return {*tree_, tree_->Member(node_, key)}; }
  Item operator[](std::size_t index) const {
    Require(index < size(), "an entry is too short");
    return {*tree_, &tree_->Children(*node_)[index]};
  }
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (std::size_t i = 0; i < size(); ++i) visit((*this)[i]);
  }

  std::string_view Raw() const {
    Require(node_ != nullptr && node_->text.data() != nullptr, "a value is missing");
    return node_->text;
  }
  std::string Text() const { return UnescapeJson(Raw()); }
  Symbol Name() const { return Symbol(Text()); }

  template <typename Number, typename... Base>
  Number As(Base... base) const {
    Number value{};
    const auto [end, error] = std::from_chars(Raw().begin(), Raw().end(), value, base...);
    Require(error == std::errc() && end == Raw().end(), "a number is malformed");
    return value;
  }
  std::int64_t Count(std::int64_t limit = std::int64_t{1} << 50) const {
    const auto value = As<std::int64_t>();
    Require(value >= 0 && value < limit, "a count or index is out of range");
    return value;
  }
  double Real() const {
    const auto value = As<double>();
    Require(std::abs(value) < 1e200, "a number is out of range");
    return value;
  }

  Decimal Exact() const {
    std::string_view text = Raw();
    const bool quotient = text.starts_with('~');
    text.remove_prefix(quotient ? 1 : 0);
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    // A sum may be longer than any number that a log is allowed.
    std::string digits(text);
    const std::size_t point = digits.find('.');
    if (point != std::string::npos) digits.erase(point, 1);
    Require(!digits.empty() && std::ssize(digits) <= Decimal::kMaxResultDigits &&
                std::ranges::all_of(digits, IsDigit),
            "a number is malformed");
    Decimal value = Decimal::FromDigits(
        digits, point == std::string::npos ? 0 : -static_cast<int>(digits.size() - point));
    if (negative) value = -value;
    return quotient ? value.AsQuotient() : value;
  }

  Labels AsLabels() const {
    Labels labels;
    ForEach(
        [&](Item member) { labels.Set(Symbol(UnescapeJson(member.node_->key)), member.Name()); });
    return labels;
  }

 private:
  const JsonTree* tree_;
  const JsonTree::Node* node_;
};

Track::Bucket BucketFrom(Item item) {
  Track::Bucket bucket{item[1].Real(), 0, item[0].Count(), {}};
  if (item.size() > 2) {
    bucket.peak = item[2].Real();
    bucket.peak_at = {item[3].Name(), item[4].As<std::int64_t>()};
  }
  return bucket;
}

Track TrackFrom(Item item) {
  constexpr std::size_t kLeastCapacity = 64;
  constexpr int kOrdinalBits = 50;
  Track track{std::max(kLeastCapacity, item.Member("buckets").size())};
  track.shift = static_cast<int>(item.Member("shift").Count(kOrdinalBits));
  track.base = item.Member("base").Count(std::int64_t{1} << (kOrdinalBits - track.shift));
  track.buckets.reserve(item.Member("buckets").size());
  item.Member("buckets").ForEach([&](Item bucket) { track.buckets.push_back(BucketFrom(bucket)); });
  if (item.Member("first")) track.first = BucketFrom(item.Member("first"));
  return track;
}

void ReadDetails(Item item, Aggregate::Details& details) {
  if (const Item loose = item.Member("loose")) {
    details.unbatched_sum = loose[0].Exact();
    details.unbatched_count = loose[1].Count();
  }
  if (const Item spread = item.Member("spread")) {
    details.min = spread[0].Exact();
    details.max = spread[1].Exact();
    details.squares = spread[2].Exact();
  }
  if (const Item reciprocals = item.Member("reciprocals")) {
    details.reciprocals = reciprocals[0].Exact();
    details.reciprocal_count = reciprocals[1].Count();
  }
  const Item values = item.Member("values");
  for (std::size_t i = 0; i < values.size(); i += 2)
    details.values.Add(values[i].Exact(), values[i + 1].Count());
  if (const Item track = item.Member("track")) details.track = TrackFrom(track);
}

void ReadAggregates(Item body, Summary& summary) {
  body.Member("scopes").ForEach([&](Item item) {
    Summary::Scope& scope =
        summary.scopes.emplace_back(Summary::Scope{item[0].AsLabels(), {}, item[2].Count() != 0});
    item[1].ForEach([&](Item tally) {
      scope.tallies.push_back({tally[0].Name(), tally[1].Count()});
    });
  });
  body.Member("cells").ForEach([&](Item item) {
    summary.cells.push_back({item[0].Name(), item[1].Name(), item[2].Name(), item[3].AsLabels()});
    summary.seen_values.metrics.insert(summary.cells.back().metric);
    for (const auto& [name, value] : summary.cells.back().labels)
      summary.seen_values.keys.insert(name);
  });
  body.Member("groups").ForEach([&](Item item) {
    Summary::Group group{static_cast<std::uint32_t>(item[0].Count(std::ssize(summary.scopes))),
                         static_cast<std::uint32_t>(item[1].Count(std::ssize(summary.cells)))};
    group.aggregate.sum = item[2].Exact();
    group.aggregate.count = item[3].Count();
    group.aggregate.estimated = (item[4].Count() & 1) != 0;
    group.aggregate.averaged = (item[4].Count() & 2) != 0;
    if (item.size() > 5) ReadDetails(item[5], group.aggregate.MakeDetails());
    summary.groups.push_back(std::move(group));
  });
  body.Member("collectives").ForEach([&](Item item) {
    summary.collectives.push_back(trace::RankCollectives::Load(item.Text()));
  });
  body.Member("timelines").ForEach([&](Item item) {
    summary.timelines.push_back({item[0].Name(), item[1].AsLabels(), TrackFrom(item[2])});
  });
}

void ReadProvenance(Item body, Summary& summary) {
  constexpr std::int64_t kMostShards = 10'000'000;
  body.Member("sources").ForEach([&](Item source) { summary.sources.push_back(source.Name()); });
  body.Member("how_read").ForEach([&](Item item) {
    summary.how_read.emplace(item[0].Name(), item[1].Text());
  });
  if (const Item shards = body.Member("shards")) {
    summary.shards = {shards[0].Count(kMostShards), shards[1].As<std::uint64_t>(16), {}};
    shards[2].ForEach(
        [&](Item index) { summary.shards->present.insert(index.Count(summary.shards->count)); });
  }
  body.Member("diagnostics").ForEach([&](Item item) {
    summary.diagnostics.Add({item[0].Text(),
                             item[1].Text(),
                             item[2].Text(),
                             {item[3].Name(), item[4].Count()},
                             item[5].Count(),
                             item[6].Count() != 0});
  });
}

ReadingOptions ReadingOptionsFrom(Item item) {
  Request request;
  request.batch_marker = item.Member("batch_marker").Text();
  request.decimal_mark = item.Member("decimal_mark").Text();
  request.path_labels = item.Member("path_labels").Text();
  request.prefix = item.Member("prefix").Text();
  item.Member("parsers").ForEach([&](Item name) { request.parsers.push_back(name.Text()); });
  item.Member("patterns").ForEach([&](Item text) { request.patterns.push_back(text.Text()); });
  return ReadingOptions::Of(request);
}

}  // namespace

std::shared_ptr<const Schema> SummaryReader::SchemaFrom(std::string_view escaped) {
  const std::lock_guard lock(mutex_);
  if (const auto found = schemas_.find(escaped); found != schemas_.end()) return found->second;
  return schemas_[std::string(escaped)] =
             std::make_shared<Schema>(ReadSchema(UnescapeJson(escaped), "schema"));
}

SavedSummary SummaryReader::Read(std::string_view text, const std::string& file) {
  const std::string_view number = text.substr(std::min(kSummaryMagic.size(), text.size()));
  const std::optional<std::int64_t> version =
      ParseInteger(number.substr(0, number.find_first_of(",}")));
  if (version > kSummaryVersion) {
    throw Error(
        fmt::format("{}: this summary has format version {}, and this batchtime reads up to {}; "
                    "use a newer batchtime",
                    file, *version, kSummaryVersion));
  }
  SavedSummary saved{file, {}, {}};
  WithCulprit(file + ": damaged summary", [&] {
    const std::vector<std::string_view> lines = Split(text, "\r\n");
    Require(version >= 1 && lines.size() == 2, "it is not a header line and a body line");
    thread_local JsonTree tree;
    Require(!tree.Parse(lines[0]), "its header is not JSON");
    Require(Item(tree, &tree.root()).Member("xxh3").As<std::uint64_t>(16) == HashBytes(lines[1]),
            "its checksum does not match, so it was cut off or changed");
    Require(!tree.Parse(lines[1]), "its body is not JSON");
    const Item body(tree, &tree.root());
    saved.query_text = body.Member("query").Text();
    // Queries are compared as text, which an older batchtime may have spelled otherwise.
    if (version < kSummaryVersion)
      saved.query_text = WriteQuery(ReadQuery(saved.query_text, "query"));
    if (const Item item = body.Member("reading")) saved.reading = ReadingOptionsFrom(item);
    body.Member("parsers").ForEach([&](Item parser) {
      saved.summary.AddParser({SchemaFrom(parser[1].Raw()), parser[0].As<std::uint64_t>(16)});
    });
    ReadProvenance(body, saved.summary);
    ReadAggregates(body, saved.summary);
  });
  return saved;
}

}  // namespace batchtime
