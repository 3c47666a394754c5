#include "clock/clock_reader.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "clock/definition.h"
#include "clock/names.h"
#include "sample/vocabulary.h"

namespace batchtime::clock {
namespace {

// Unless the account was asked for, a log with so many lines in a row without a timestamp is not
// searched any further: at its start, and later.
constexpr std::int64_t kMostLinesBeforeStamp = 3000;
constexpr std::int64_t kMostLinesBetweenStamps = 50'000;
/// Nor is one in which no parser has read a step by then.
constexpr std::int64_t kMostLinesBeforeStep = 20'000;

/// But for stalls, a silence is listed only if it is at least one in so many of the whole.
constexpr int kSmallestSilenceShare = 500;

/// Without what is left of the logger's prefix, or half a character at the end.
Symbol TextOf(const Mark& mark) {
  constexpr std::size_t kLongest = 64;
  std::string_view text = mark.text();
  if (const std::size_t close = text.find(']'); close < text.find('[')) text.remove_prefix(close);
  text.remove_prefix(std::min(text.find_first_not_of(" \t-:|]"), text.size()));
  if (text.size() <= kLongest && mark.text_size < Mark::kKeptText) return Symbol(Trim(text));
  text = text.substr(0, kLongest);
  while (!text.empty() && (text.back() & 0xC0) == 0x80) text.remove_suffix(1);
  if (!text.empty() && (text.back() & 0x80) != 0) text.remove_suffix(1);
  return Symbol(std::string(text) + "...");
}

Symbol NameOf(Activity activity) {
  return Symbol(kActivityNames[static_cast<std::size_t>(activity)]);
}

}  // namespace

bool AsksForAccount(const Query& query) {
  const auto is_metric = [](Symbol name) {
    return Contains(std::array{kClockTime, kTrainTime, kGoodput, kSilenceTime, kSliceTime}, name);
  };
  const auto is_section = [](const std::string& name) { return name.starts_with(kAccountSection); };
  return std::ranges::any_of(query.view.metrics, is_metric) ||
         std::ranges::any_of(query.extra_metrics, is_metric) ||
         std::ranges::any_of(query.sections, is_section);
}

WallClock::WallClock(const Query& query, bool for_charts)
    : options_{AsksForAccount(query), for_charts || Contains(query.view.metrics, kSliceTime) ||
                                          Contains(query.sections, std::string(kTimelineSection))},
      // The account has no batches, phases or ranks to select from.
      wanted_(options_.asked ||
              (query.uses_sections() && query.sections.empty() && query.selection.str().empty())) {}

std::unique_ptr<ClockReader> WallClock::Start(const Workers& workers) const {
  return wanted_ ? std::make_unique<ClockReader>(options_, workers) : nullptr;
}

const std::shared_ptr<const Schema>& WallClock::schema() const {
  std::call_once(loaded_, [&] { schema_ = std::make_shared<Schema>(LoadSchema()); });
  return schema_;
}

ClockReader::ClockReader(Options options, const Workers& workers)
    : options_(options), finders_(workers.matchers.size()), lines_(workers.slots.size()) {}

void ClockReader::Scan(const FollowedChunk& chunk, std::size_t thread) {
  std::vector<StampedLine>& lines = lines_[chunk.slot];
  lines.clear();
  if (given_up_) return;
  if (!finders_[thread]) finders_[thread] = std::make_unique<StampFinder>(BuiltInWords);
  const bool impatient = !options_.asked && chunk.first_line == 1;
  finders_[thread]->Find(
      chunk, impatient ? kMostLinesBeforeStamp : std::numeric_limits<std::int64_t>::max(), lines);
}

void ClockReader::Follow(const FollowedChunk& chunk) {
  if (given_up_) return;
  const std::vector<StampedLine>& lines = lines_[chunk.slot];
  const auto first = std::ranges::find_if(lines, &StampedLine::has_stamp);
  const std::int64_t next =
      first == lines.end() ? chunk.end_line : chunk.first_line + first->number;
  const std::int64_t last = account_.last_stamped_line();
  given_up_ = !options_.asked &&
              next - last > (last == 0 ? kMostLinesBeforeStamp : kMostLinesBetweenStamps);
  has_read_steps_ |= !chunk.steps.empty();
  if (!options_.asked && !has_read_steps_ && chunk.first_line > kMostLinesBeforeStep)
    given_up_ = true;
  account_.Add(lines, chunk.first_line, chunk.steps);
}

bool ClockReader::Finish(const Destination& destination, SeriesPool& pool) {
  if (given_up_) return false;
  const Ledger& ledger = account_.Finish();
  if (ledger.slices().empty() || (!options_.asked && !account_.has_steps())) return false;

  Labels labels = destination.labels;
  labels.Set(key::kParser, kParserName);
  const Context context = pool.ContextWith(std::move(labels));
  const auto emit = [&](Symbol metric, Labels own, ClockTime time, std::int64_t line = 0) {
    destination.sink.Add(context, pool.Add(kParserName, metric, dimension::kTime, std::move(own)),
                         {.total = SecondsOf(time), .line = line, .estimated = true});
  };
  const auto emit_parts = [&](Symbol metric, Labels own, const Times& times, bool with_zeros) {
    for (std::size_t i = 0; i < times.parts.size(); ++i) {
      own.Set(kActivityKey, Symbol(kActivityNames[i]));
      if (with_zeros || times.parts[i] > ClockTime(0)) emit(metric, own, times.parts[i]);
    }
  };
  // Without steps, an activity that was not found may be hidden in `other`, so it is not zero.
  const Times total = ledger.Total();
  emit_parts(kClockTime, {}, total, account_.has_steps());
  if (account_.has_steps() || total[Activity::kTrain] > ClockTime(0))
    emit(kTrainTime, {{kActivityKey, NameOf(Activity::kTrain)}}, total[Activity::kTrain]);
  for (const auto& [length, activity, after] : ledger.silences()) {
    if (activity != Activity::kStall && length < total.Sum() / kSmallestSilenceShare) continue;
    emit(kSilenceTime,
         {{kAtKey, Symbol(ToString(after.stamp))},
          {key::kLine, Symbol::Integer(after.line)},
          {kActivityKey, NameOf(activity)},
          {kAfterKey, TextOf(after)}},
         length, after.line);
  }
  for (std::int64_t i = 0; options_.with_timeline && i < std::ssize(ledger.slices()); ++i) {
    const std::int64_t start = i * ledger.slice_width() / std::chrono::seconds(1);
    emit_parts(kSliceTime, {{kElapsedKey, Symbol::Integer(start)}}, ledger.slices()[i], false);
  }
  destination.sink.EndSource();
  return true;
}

}  // namespace batchtime::clock
