#include "read/inferring.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "batchtime/error.h"
#include "extract/fields/clean_text.h"
#include "infer/log/infer_log.h"
#include "infer/table/infer_table.h"
#include "parser/parser_file.h"
#include "parser/toml_table.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// How much of an input is looked at: first only to see whether a known parser reads it, then for
// inference, and then more, for as long as that may change the result.
constexpr std::size_t kGlance = std::size_t{16} << 10;
constexpr std::size_t kFirstSample = std::size_t{256} << 10;
constexpr std::size_t kLongestFruitlessSample = std::size_t{1} << 20;
constexpr std::size_t kLongestSample = std::size_t{4} << 20;
constexpr std::size_t kGrowth = 4;
constexpr std::size_t kEnoughWhenLive = 5;  // Records.

const Symbol kElapsedTime("elapsed_time");
const Symbol kTimerTime("timer_time");

Needs NeedsOfTrial(const Schema& /*schema*/) {
  return {{{metric::kStepTime, {key::kPhase}}, {metric::kEpochTime, {}}}, {}};
}

std::uint64_t IdentityOfLine(std::string_view text, std::int64_t number) {
  return HashBytes(Trim(text)) + static_cast<std::uint64_t>(number);
}

/// How much to look at after a sample of `size` whose steps were all of one epoch: enough to see it
/// end. Zero if it does not within reach.
std::size_t SizePastEpoch(Input& input, std::size_t size, std::string_view name_of_epoch) {
  constexpr std::size_t kBlock = std::size_t{32} << 10;
  const auto names_it = [&](std::string_view text) {
    return FindText(text, name_of_epoch) != std::string_view::npos;
  };
  for (std::size_t at = size, reach = size; reach < kLongestSample;) {
    reach = std::min(kGrowth * reach, kLongestSample);
    const std::string_view text = input.bytes.Peek(reach, input.control.live);
    // Colour codes may stand within the name.
    if (text.size() < reach || !names_it(text.substr(0, size))) return reach;
    for (; at + kBlock <= reach; at += kBlock) {
      if (!names_it(text.substr(at, kBlock))) return std::max(at + kBlock, size + size / 2);
    }
  }
  return 0;
}

/// Whether spot checks show losses after a sample of `size`, which may be all of failed starts.
bool PrintsLossesLater(Input& input, std::size_t size, const Prefix& prefix) {
  constexpr std::size_t kSpot = std::size_t{1} << 10;
  constexpr std::size_t kApart = 32 * kSpot;
  const std::string_view text = input.bytes.Peek(kLongestSample, input.control.live);
  std::string spots;
  for (std::size_t at = size; at < text.size(); at += kApart)
    spots.append(text.substr(at, kSpot)) += '\n';
  return infer::Survey({spots, '\n', prefix}).has_losses;
}

/// How much to look at after a sample of `size` has given that inference; zero if it will do.
std::size_t NextSize(Input& input, std::size_t size, const Inference& inference,
                     const Prefix& prefix) {
  constexpr std::size_t kEnough = 100;  // Records.
  const bool is_fruitless = inference.toml.empty() && !inference.has_bars;
  if (size >= kLongestSample ||
      (is_fruitless && size >= kLongestFruitlessSample && !PrintsLossesLater(input, size, prefix)))
    return 0;
  if (inference.records >= kEnough) {
    if (!inference.awaits_epochs) return 0;
    if (!inference.open_epoch.empty()) return SizePastEpoch(input, size, inference.open_epoch);
  }
  return std::min(kGrowth * size, kLongestSample);
}

/// For a table that is only a part of the log. None outweighs training that is timed throughout.
std::size_t RowsToOutweigh(const Inference& log) {
  constexpr std::size_t kSure = 10;  // Records.
  const bool is_sure = log.records >= kSure && (log.Gives("step_time") || log.Gives("epoch_time"));
  return is_sure ? kLongestSample : 3 * log.records;
}

/// Rows of training that only the reading as a `log` has understood are no table of timings.
bool FillsInput(const Inference& table, const Inference& log) {
  return table.fills_input &&
         (2 * log.records < table.records || table.Gives("step_time") || table.Gives("epoch_time"));
}

/// Empty unless it has more than the `least_rows`, and outweighs the reading as a `log`.
Inference FindWeightierTable(std::string_view sample, bool whole, const Prefix& prefix,
                             const Inference& log, std::size_t least_rows) {
  const std::size_t rival_rows = std::max(least_rows, RowsToOutweigh(log));
  Inference table = InferTable(sample, whole, prefix, rival_rows);
  if (table.records <= (FillsInput(table, log) ? least_rows : rival_rows)) return {};
  return table;
}

/// Waits for a little more than has `arrived` of a live input.
bool EndsAfter(Input& input, std::size_t arrived, std::size_t size) {
  const std::size_t more = arrived + (arrived < kFirstSample ? 1 : arrived / 16);
  return input.bytes.Peek(std::min(more, size), false).size() == arrived;
}

}  // namespace

/// What the known parsers make of the start of an input.
struct Inferrer::Trial : LogObserver, SimpleSink {
  void Saw(std::string_view chunk, std::int64_t /*first_line*/, char line_end) override {
    text += chunk;
    newline = line_end;
  }
  void Took(const Parser& parser, const Rule& rule, std::int64_t line,
            std::string_view whole) override {
    const bool times_process = parser.schema->FindMetric(kElapsedTime) != nullptr &&
                               parser.schema->FindMetric(kTimerTime) == nullptr;
    rows_read += times_process ? 0 : 1;
    // Lines that a parser only takes note of, such as the states of a bar, do not make a log its
    // own.
    const bool only_notes = !rule.set.empty() && rule.samples.empty() && rule.match &&
                            std::ranges::none_of(rule.match->fields(), &Field::is_metric);
    if (!whole.empty() && taken.insert(IdentityOfLine(whole, line)).second && !only_notes)
      bytes_taken += whole.size();
  }
  void Take(const Context& context, const Series& series, const Measure& /*measure*/) override {
    const Symbol phase = series.labels.Get(key::kPhase) ? series.labels.Get(key::kPhase)
                                                        : context.labels->Get(key::kPhase);
    has_steps |= series.metric == metric::kStepTime && !IsEvaluation(phase);
    has_epochs |= series.metric == metric::kEpochTime && !IsEvaluation(phase);
  }

  /// Whether they read the steps, or so much that the log is theirs.
  bool Suffices() const {
    return failed || has_steps || (taken.size() >= 50 && 2 * bytes_taken > text.size());
  }

  infer::Survey SurveyOfRest(const Prefix& prefix, std::size_t threads) const {
    const auto is_taken = [&](std::string_view line, std::int64_t number) {
      return !taken.empty() && taken.contains(IdentityOfLine(line, number));
    };
    return infer::Survey({text, newline, prefix, is_taken}, threads);
  }

  std::string text;  // Without colour codes.
  char newline = '\n';
  HashSet<std::uint64_t> taken;
  std::size_t bytes_taken = 0;
  std::size_t rows_read = 0;  // Lines taken by parsers that time more than a whole process.
  bool has_steps = false;
  bool has_epochs = false;
  bool failed = false;
};

Inferrer::Inferrer(const CheckedRequest& checked)
    : checked_(checked), trial_book_(checked.catalogue, checked.extract, NeedsOfTrial) {}

Inferrer::Trial Inferrer::TryKnownParsers(const Input& input, std::string_view head) {
  std::unique_ptr<Workers> workers;
  if (const std::lock_guard lock(mutex_); !idle_workers_.empty()) {
    workers = std::move(idle_workers_.back());
    idle_workers_.pop_back();
  }
  if (!workers) workers = std::make_unique<Workers>(trial_book_, 1);
  Trial trial;
  MemorySource memory(head);
  PeekableSource bytes(memory);
  const ReadControl control;
  const bool cut_off = false;
  Input start{input.name, input.in_archive, bytes, control, cut_off};
  Diagnostics unused;
  try {
    ReadLog(start, *workers, {Symbol(input.name), {}, trial, unused}, &trial);
  } catch (const Error&) {  // The real reading meets it again.
    trial.failed = true;
    return trial;
  }
  const std::lock_guard lock(mutex_);
  idle_workers_.push_back(std::move(workers));
  return trial;
}

Inference Inferrer::Named(Inference table, const Input& input) const {
  const Request& request = checked_.request;
  const bool alone = !input.in_archive && request.files_from.empty() &&
                     request.inputs.size() <= 1 &&
                     (request.inputs.empty() || !std::filesystem::is_directory(request.inputs[0]));
  if (!alone) {
    table.toml.replace(0, table.toml.find('\n'),
                       "name = " + QuoteToml(fmt::format("{}-{}", kInferredName, table.family)));
  }
  return table;
}

std::optional<Inference> Inferrer::Infer(Input& input, std::size_t threads) {
  if (!checked_.catalogue.infers) return std::nullopt;
  const bool live = input.control.live;
  bool ended = false;
  bool is_log = false;  // A shorter sample was of training, and had no table that outweighs that.
  Inference early_table;
  for (std::size_t size = kGlance;;) {
    const std::string_view sample = input.bytes.Peek(size, live);
    const std::size_t arrived = sample.size();
    const bool paused = live && arrived < size && !ended;
    const bool whole = arrived < size && !paused;
    const std::string_view head =
        whole ? sample : sample.substr(0, sample.find_last_of("\r\n") + 1);

    const Trial trial = TryKnownParsers(input, head);
    if (trial.Suffices()) return std::nullopt;
    if (size == kGlance && arrived == size) {
      size = kFirstSample;
      continue;
    }
    Inference inference =
        InferLog(trial.SurveyOfRest(trial_book_.prefix(), threads), !trial.has_epochs);
    if (!is_log && (!paused || input.control.follow)) {
      // Beside a known profile, a table is another view of the same time.
      const std::size_t beside_known = 2 * trial.rows_read + (paused ? kEnoughWhenLive : 0);
      Inference table =
          FindWeightierTable(sample, whole, trial_book_.prefix(), inference, beside_known);
      // Behind a long start, training may still be to come.
      if (table.records > 0 && (table.fills_input || whole || paused))
        return Named(std::move(table), input);
      if (table.records > 0) early_table = std::move(table);
    }
    if (paused) {
      // Whoever watches a live log should not wait for long, least of all for a known parser.
      if (inference.records >= kEnoughWhenLive || !trial.taken.empty()) return inference;
      ended = EndsAfter(input, arrived, size);
      continue;
    }
    is_log = inference.may_train;
    // A known parser is at work, and nothing beside it looks like training.
    constexpr std::size_t kAtWork = 20;
    const bool is_theirs = trial.rows_read >= kAtWork && !inference.may_train;
    if (whole || is_theirs || (size = NextSize(input, size, inference, trial_book_.prefix())) == 0)
      return early_table.records > RowsToOutweigh(inference) ? Named(std::move(early_table), input)
                                                             : inference;
  }
}

RuleBook& Inferrer::BookWith(const Inference& inference) {
  const std::lock_guard lock(mutex_);
  if (const auto known = books_.find(inference.toml); known != books_.end()) return known->second;
  const std::string file(kInferredName);
  Parser parser = ReadParser(inference.toml, file, Checking::kCompileWhenUsed);
  // Reports and saved summaries know one schema for each name.
  const auto [used, is_first] = parsers_.try_emplace(parser.signature.name);
  const std::string& schema = inference.schema.empty() ? inference.toml : inference.schema;
  const std::uint64_t fingerprint = HashBytes(inference.family.empty() ? schema : inference.family);
  if (is_first) {
    used->second = {inference.schema.empty()
                        ? parser.schema
                        : ReadParser(schema, file, Checking::kCompileWhenUsed).schema,
                    fingerprint};
  }
  if (!inference.schema.empty()) parser.schema = used->second.schema;
  parser.fingerprint = fingerprint;

  Catalogue catalogue = checked_.catalogue;
  catalogue.inferred = std::make_shared<KnownParser>(std::move(parser), inference.toml, file);
  catalogue.parsers.push_back(catalogue.inferred);
  const auto needs_of = [this](const Schema& of) { return checked_.query.NeedsOf(of); };
  return books_.try_emplace(inference.toml, std::move(catalogue), checked_.extract, needs_of)
      .first->second;
}

std::optional<Summary::UsedParser> Inferrer::ParserNamed(Symbol name) {
  const std::lock_guard lock(mutex_);
  const auto found = parsers_.find(name);
  return found == parsers_.end() ? std::nullopt : std::optional(found->second);
}

void Inferrer::ForEachBook(const std::function<void(RuleBook&)>& visit) {
  for (auto& [text, book] : books_) visit(book);
}

}  // namespace batchtime
