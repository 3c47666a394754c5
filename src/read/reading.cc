#include "read/reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "base/pipeline.h"
#include "clock/names.h"
#include "extract/document_reader.h"
#include "input/file_source.h"
#include "read/input_list.h"
#include "read/marker_check.h"
#include "read/recognition.h"
#include "read/unread_end.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kSkippedFile{"skipped_file", ""};
constexpr Problem kRefusedFile{"refused_file", ""};
constexpr Problem kUnmatchedPath{"unmatched_path", ""};
constexpr Problem kSharedLabels{"shared_path_labels",
                                "Capture more of the path if they are separate runs."};
constexpr Problem kDoubtfulTime{"doubtful_time", ""};
constexpr Problem kInterrupted{"interrupted", "", true};

}  // namespace

Reading::Reading(const CheckedRequest& checked, LogObserver* observer)
    : settings(checked.query),
      checked_(checked),
      observer_(observer),
      book_(checked.catalogue, checked.extract,
            [&checked](const Schema& schema) { return checked.query.NeedsOf(schema); }),
      traces_(book_, checked.peaks),
      wall_clock_(checked.query, checked.request.for_charts || checked.request.for_saving),
      inferrer_(checked) {
  control_.live = checked.live;
  control_.follow = checked.request.follow;
  if (Progress* progress = checked.request.progress) {
    control_.stop = &progress->stop;
    control_.bytes_read = &progress->bytes_read;
  }
}

Summary::UsedParser Reading::ParserNamed(Symbol name) {
  if (const auto inferred = inferrer_.ParserNamed(name)) return *inferred;
  if (name == clock::kParserName) return {wall_clock_.schema(), 0};
  const auto known = std::ranges::find(checked_.catalogue.parsers, name,
                                       [](const auto& entry) { return entry->signature().name; });
  return {(*known)->parser().schema, (*known)->parser().fingerprint};
}

std::vector<ListedFile> Reading::ChooseFiles() {
  if (checked_.request.text) return {{"text"}};
  std::vector<ListedFile> all = ListInputs(checked_.request, outcome.diagnostics);
  if (control_.follow && all.size() != 1) throw Error("--follow takes one file or pipe");
  if (const auto& shard = checked_.shard) {
    outcome.shards = Shards{shard->count, 0, {shard->index}};
    std::vector<ListedFile> share;
    for (std::int64_t i = 0; i < std::ssize(all); ++i) {
      outcome.shards->listing += HashBytes(all[i].path);
      if (i % shard->count == shard->index) share.push_back(all[i]);
    }
    all = std::move(share);
    if (shard->index > 0) outcome.diagnostics = {};  // One shard reports what the listing met.
  }
  if (Progress* progress = checked_.request.progress) {
    progress->files_in_all += all.size();
    for (const ListedFile& file : all) progress->bytes_in_all += file.size;
  }
  return all;
}

std::optional<Labels> Reading::LabelsFor(const Input& input, bool named, Diagnostics& diagnostics) {
  if (!checked_.path_labels) return Labels{{key::kSource, Symbol(input.name)}};
  FieldTexts texts;
  if (!checked_.path_labels->Read(input.name, 0, texts)) {
    if (named) throw Error(input.name + ": the path does not match --path-labels");
    diagnostics.Add(kUnmatchedPath, {Symbol(input.name)},
                    "skipped, since the path does not match --path-labels");
    return std::nullopt;
  }
  Labels labels;
  for (std::size_t i = 0; i < texts.size(); ++i)
    labels.Set(checked_.query.extra_keys[i], RankOf(texts[i], ""));
  return labels;
}

std::vector<const Parser*> Reading::ReadLogWithInference(Input& input, Workers& workers,
                                                         const Destination& destination,
                                                         LogFollower* follower) {
  const std::optional<Inference> inference = inferrer_.Infer(input, workers.matchers.size());
  if (inference && inference->doubt)
    destination.diagnostics.Add(kDoubtfulTime, {destination.source}, inference->doubt->str());
  if (inference && on_inference) on_inference(*inference);
  if (!inference || inference->toml.empty())
    return ReadLog(input, workers, destination, observer_, follower);
  Workers own(inferrer_.BookWith(*inference), workers.matchers.size());
  const Catalogue& catalogue = own.book.catalogue();
  const bool is_table = !inference->family.empty();
  const auto read_log = [&](Input& log) {
    if (is_table) return ReadLog(log, own, destination, observer_, follower);
    UnreadEnd unread(follower);
    std::vector<const Parser*> parsers = ReadLog(log, own, destination, observer_, &unread);
    unread.Check(own.book.prefix(), destination);
    return parsers;
  };
  std::vector<const Parser*> used =
      catalogue.inferred->signature().reads == Reads::kJson
          ? ReadDocumentsThenLog(input, catalogue.parsers.size() - 1, own.book, destination,
                                 observer_, read_log)
          : read_log(input);
  if (Contains(used, &catalogue.inferred->parser())) {
    const std::lock_guard lock(mutex_);
    outcome.how_read.emplace(destination.source, inference->how);
  }
  return used;
}

bool Reading::ReadInput(Input& input, bool named, Workers& workers, SampleSink& sink,
                        Diagnostics& diagnostics) {
  using enum Recognition::Kind;
  const Recognition recognition = Recognise(input, checked_.catalogue);
  if (recognition.kind == kSummary) {
    SavedSummary summary =
        summaries_.Read(input.bytes.ReadRest(kMaxSummarySize, input.name), input.name);
    const std::lock_guard lock(mutex_);
    saved.push_back(std::move(summary));
    return true;
  }
  const std::optional<Labels> labels = LabelsFor(input, named, diagnostics);
  if (!labels) return false;
  const Destination destination{Symbol(input.name), *labels, sink, diagnostics};
  if (recognition.kind == kRefused) {
    diagnostics.Add(kRefusedFile, {destination.source}, recognition.refusal);
    return false;
  }

  if (!checked_.live) settings.Note(input);
  std::vector<const Parser*> used;
  std::unique_ptr<clock::ClockReader> account;
  const auto read_log = [&](Input& log) {
    account = wall_clock_.Start(workers);
    return ReadLogWithInference(log, workers, destination, account.get());
  };
  if (recognition.kind == kLines) {
    used = read_log(input);
  } else if (recognition.kind == kDocuments) {
    used = ReadDocumentsThenLog(input, recognition.parser, book_, destination, observer_, read_log);
  } else if (traces_.Read(input, recognition.parser, workers.matchers.size(), destination)) {
    used = {&checked_.catalogue.parsers[recognition.parser]->parser()};
  }
  sink.EndSource();
  if (!checked_.extract.batch_marker.empty()) CheckMarkerApplies(used, named, destination);
  const bool accounted = account && (wall_clock_.asked() || !used.empty()) &&
                         account->Finish(destination, book_.series());
  if (used.empty() && !accounted) {
    diagnostics.Add(kSkippedFile, {destination.source},
                    "skipped, since no parser found a timing in it");
    return false;
  }
  const std::lock_guard lock(mutex_);
  for (const Parser* one : used) outcome.AddParser({one->schema, one->fingerprint});
  if (accounted || wall_clock_.asked()) outcome.AddParser({wall_clock_.schema(), 0});
  outcome.sources.push_back(destination.source);
  if (checked_.path_labels) sources_by_labels_[*labels].push_back(destination.source);
  return true;
}

void Reading::ReadFile(const ListedFile& file, Workers& workers, SampleSink& sink) {
  if (control_.stopped()) return;
  Diagnostics diagnostics;
  bool recognised = false;
  const auto visit = [&](Input& input) {
    recognised |=
        ReadInput(input, !file.in_folder && !input.in_archive, workers, sink, diagnostics);
  };
  if (checked_.request.text) {
    MemorySource bytes(*checked_.request.text);
    ForEachInput(file.path, bytes, control_, diagnostics, visit);
  } else {
    ForEachInput(file.path, control_, diagnostics, visit);
  }
  if (checked_.request.progress != nullptr) ++checked_.request.progress->files_read;
  const std::lock_guard lock(mutex_);
  outcome.diagnostics.AddAll(diagnostics);
  if (file.identity && (recognised || !file.in_folder)) files.push_back(*file.identity);
}

void Reading::Finish(SampleSink& sink) {
  // A shard has only some of the ranks. They are compared when the shards are combined.
  if (!checked_.shard) traces_.CompareRanks(sink, outcome.diagnostics);
  outcome.collectives = traces_.TakeCollectives();
  if (control_.stopped())
    outcome.diagnostics.Add(kInterrupted, {},
                            "interrupted, so this covers only what was read until then");
  for (const auto& [labels, sources] : sources_by_labels_) {
    if (sources.size() > 1) {
      outcome.diagnostics.Add(kSharedLabels, {std::ranges::min(sources)},
                              "added to another file with the same path labels");
    }
  }
  std::ranges::sort(saved, {}, &SavedSummary::file);
  const auto take_names = [&](RuleBook& book) {
    for (const SeriesPool::Partition& partition : book.series().partitions())
      outcome.AddPartition(partition);
    SeenValues seen_values;
    seen_values.metrics = book.series().metrics();
    seen_values.keys = book.series().keys();
    outcome.seen_values.Merge(seen_values);
  };
  take_names(book_);
  inferrer_.ForEachBook(take_names);
}

void Reading::ReadInOrder(SampleSink& sink) {
  Workers workers(book_, observer_ != nullptr ? 1 : checked_.threads);
  for (const ListedFile& file : ChooseFiles()) ReadFile(file, workers, sink);
  Finish(sink);
}

void Reading::ReadInParallel(const std::function<SampleSink&(std::size_t)>& sink_of) {
  std::vector<ListedFile> small = ChooseFiles();
  const std::size_t threads = checked_.threads;
  const auto total =
      std::accumulate(small.begin(), small.end(), std::uint64_t{0},
                      [](std::uint64_t sum, const ListedFile& file) { return sum + file.size; });
  const auto first_large =
      std::stable_partition(small.begin(), small.end(), [&](const ListedFile& file) {
        return small.size() > 1 && 2 * file.size * threads <= 3 * total;
      });
  const std::span large(first_large, small.end());
  if (!large.empty()) {
    Workers workers(book_, threads);
    for (const ListedFile& file : large) ReadFile(file, workers, sink_of(0));
  }
  std::deque<Workers> teams;
  const std::size_t count = small.size() - large.size();
  for (std::size_t i = 0; i < std::min(threads, count); ++i) teams.emplace_back(book_, 1);
  ForEachInParallel(count, threads, [&](std::size_t file, std::size_t thread) {
    ReadFile(small[file], teams[thread], sink_of(thread));
  });
  Finish(sink_of(0));
}

void RequireRecognised(const Summary& summary, const CheckedRequest& checked) {
  if (!summary.parsers.empty() || checked.shard) return;
  std::string where;
  Diagnostics others;
  for (const Diagnostic& diagnostic : summary.diagnostics.entries()) {
    if (diagnostic.kind == kRefusedFile.kind) throw Error(diagnostic.str(), Status::kNothingFound);
    if (diagnostic.kind != kSkippedFile.kind) {
      others.Add(diagnostic);
    } else {
      where = diagnostic.count > 1 ? fmt::format(" in {} files", diagnostic.count)
                                   : " in " + diagnostic.first.str();
    }
  }
  const std::string_view remedy =
      checked.catalogue.detects
          ? "  `batchtime explain FILE` lists the lines that look like timings.\n"
            "  Describe one with -e, as in -e 'time: %{duration:t}', or draft a parser with "
            "`batchtime parsers new FILE`.\n"
            "  A table without a column of times needs -p csv."
          : "  `batchtime explain FILE`, with the same -e or -p, lists the timings that it missed.";
  RethrowWithWarnings(
      Error(fmt::format("nothing recognised{}.\n{}", where, remedy), Status::kNothingFound),
      others);
}

void RethrowWithWarnings(const Error& error, const Diagnostics& diagnostics) {
  std::string message;
  for (const Diagnostic& diagnostic : diagnostics.entries()) message += "\n  " + diagnostic.str();
  throw Error(error.what() + message, error.status());
}

}  // namespace batchtime
