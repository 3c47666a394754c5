#include "read/checked_request.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "base/blame.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "input/file_source.h"
#include "number/unit.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

std::vector<std::string> CommaSeparated(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const std::string_view item : Split(list, ",")) AddUnique(items, std::string(item));
  }
  return items;
}

std::vector<Symbol> NamesIn(const std::vector<std::string>& lists) {
  const std::vector<std::string> names = CommaSeparated(lists);
  return {names.begin(), names.end()};
}

Query QueryOf(const Request& request) {
  Query query;
  query.selection.where = WithCulprit("--where", [&] { return ParseAll<Filter>(request.where); });
  if (!request.batch.empty()) query.selection.batches = BatchRanges::Parse(request.batch);
  if (request.skip < 0) throw Error("--skip: the number of batches cannot be negative");
  query.selection.skip = request.skip;
  query.sections = CommaSeparated(request.sections);
  query.single_value = request.single_value;

  View& view = query.view;
  view.metrics = NamesIn(request.metrics);
  view.by = NamesIn(request.by);
  view.across =
      WithCulprit("--across", [&] { return ParseAll<Fold>(CommaSeparated(request.across)); });
  view.stats =
      WithCulprit("--stats", [&] { return ParseAll<Stat>(CommaSeparated(request.stats)); });
  if (!request.sort.empty())
    view.sort = WithCulprit("--sort", [&] { return Stat::Parse(request.sort); });
  view.top = request.top;
  view.pivot = Symbol(request.pivot);
  return query;
}

DecimalMark MarkOf(const std::string& spelling) {
  if (spelling.empty()) return DecimalMark::kEither;
  if (spelling != "." && spelling != ",") throw Error("--decimal-mark: give . or ,");
  return spelling == "." ? DecimalMark::kPoint : DecimalMark::kComma;
}

ShardChoice ShardOf(std::string_view spelling) {
  constexpr std::int64_t kMostShards = 1'000'000;
  const std::size_t slash = spelling.find('/');
  const auto index = ParseInteger(spelling.substr(0, slash));
  const auto count =
      slash == std::string_view::npos ? std::nullopt : ParseInteger(spelling.substr(slash + 1));
  if (!index || !count || *index < 0 || *index >= *count || *count > kMostShards) {
    throw Error(fmt::format("--shard {}: give I/N with I from 0 to N-1, and N at most {}",
                            Excerpt(spelling), kMostShards));
  }
  return {*index, *count};
}

trace::Peaks PeaksOf(const std::vector<std::string>& spellings) {
  trace::Peaks peaks;
  for (const std::string_view spelling : spellings) {
    const std::size_t digits = std::min(spelling.find_first_not_of("0123456789."), spelling.size());
    const std::optional<Decimal> number = ParseDecimal(spelling.substr(0, digits));
    const std::optional<Unit> unit = FindUnit(Trim(spelling.substr(digits)));
    if (!number || number->is_zero() || !unit ||
        (unit->dimension != "flop/s" && unit->dimension != "B/s")) {
      throw Error(
          fmt::format("--peak {}: give a rate such as 989TFLOPS or 3.35TB/s", Excerpt(spelling)));
    }
    (unit->dimension == "B/s" ? peaks.bytes : peaks.flop) = *number * unit->scale;
  }
  return peaks;
}

/// The cores that this process may use, which under a scheduler are fewer than the machine's.
std::size_t DefaultThreads() {
  constexpr int kMostUseful = 8;  // Applying hits in order is the bottleneck beyond this.
  cpu_set_t allowed;
  const int cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : kMostUseful;
  return static_cast<std::size_t>(std::clamp(cores, 1, kMostUseful));
}

}  // namespace

CheckedRequest::CheckedRequest(const Request& raw)
    : request(raw),
      catalogue(Catalogue::Chosen(raw.parsers, raw.patterns, raw.parser_folders)),
      extract{raw.prefix, raw.batch_marker, MarkOf(raw.decimal_mark)},
      query(QueryOf(raw)),
      threads(raw.threads > 0 ? raw.threads : DefaultThreads()),
      live(raw.follow) {
  peaks = PeaksOf(raw.peaks);
  if (!raw.shard.empty()) shard = ShardOf(raw.shard);
  if (raw.path_labels.empty()) return;
  WithCulprit("--path-labels", [&] {
    path_labels.emplace(raw.path_labels).Check();
    for (const Field& field : path_labels->fields()) query.extra_keys.push_back(field.name);
    if (query.extra_keys.empty())
      throw Error(R"(it captures nothing; name a group, as in 'rank(?P<rank>\d+)')");
    if (Contains(query.extra_keys, key::kParser)) throw Error("'parser' cannot come from a path");
  });
}

std::vector<std::string> InputPaths(const Request& request) {
  constexpr std::size_t kLongestList = std::size_t{1} << 30;
  if (request.text) return {"text"};
  std::vector<std::string> paths = request.inputs;
  if (request.files_from.empty() && paths.empty())
    throw Error("the request has no input; name a file, or - for standard input");
  if (request.files_from.empty()) return paths;
  const std::string list = ReadTextFile(request.files_from, kLongestList);
  const bool nul_separated = list.find('\0') != std::string::npos;  // As from find -print0.
  for (const std::string_view path :
       SplitUntrimmed(list, nul_separated ? std::string_view("\0", 1) : "\r\n")) {
    if (!Trim(path).empty()) paths.emplace_back(path);
  }
  return paths;
}

}  // namespace batchtime
