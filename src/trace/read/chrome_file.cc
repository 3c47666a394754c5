#include "trace/read/chrome_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/blame.h"
#include "base/json_extent.h"
#include "base/json_text.h"
#include "base/pipeline.h"
#include "batchtime/error.h"
#include "input/chunk_reader.h"
#include "trace/read/event_parser.h"
#include "trace/read/repair.h"

namespace batchtime::trace {
namespace {

constexpr std::size_t kNoBoundary = std::string_view::npos;
constexpr Problem kRepairedEvent{"repaired_event", ""};
constexpr Problem kUnreadableEvent{"unreadable_event", ""};
constexpr Problem kAfterTrace{"text_after_trace", "Give each trace a file of its own.", true};

/// Whether the comma at `at` seems to part two events. A wrong guess only costs the fast path.
bool PartsEvents(std::string_view text, std::size_t at) {
  constexpr std::array<std::string_view, 9> kFirstKeys = {"\"ph\"",   "\"name\"", "\"cat\"",
                                                          "\"pid\"",  "\"tid\"",  "\"ts\"",
                                                          "\"args\"", "\"dur\"",  "\"id\""};
  const std::string_view after = SkipJsonSpace(text.substr(at + 1));
  if (!after.starts_with('{')) return false;
  const std::string_view key = SkipJsonSpace(after.substr(1));
  return std::ranges::any_of(kFirstKeys,
                             [&](std::string_view first) { return key.starts_with(first); });
}

std::size_t WindowEnd(std::string_view text) {
  for (std::size_t at = text.rfind(','); at != kNoBoundary && at > 0;
       at = text.rfind(',', at - 1)) {
    if (PartsEvents(text, at)) return at;
  }
  return text.size();
}

std::size_t NextEvent(std::string_view text) {
  std::size_t at = text.find(',');
  while (at != kNoBoundary && !PartsEvents(text, at)) at = text.find(',', at + 1);
  return at;
}

/// Walks the file's structure. It sees every window that the fast path could not take whole.
class Walker {
 public:
  Walker(TraceBuilder& builder, Place place, Diagnostics& diagnostics)
      : builder_(builder), place_(place), diagnostics_(diagnostics) {}

  bool between_events() const { return state_ == State::kEvents && pending_.empty(); }

  void Feed(std::string_view text, bool last) {
    pending_ += text;
    if (!last && pending_.size() < 2 * stuck_at_)
      return;  // Keeps a huge value from being rescanned.
    last_ = last;
    rest_ = pending_;
    WithCulprit(place_.str(), [&] {
      while (Step()) {
      }
    });
    pending_.erase(0, pending_.size() - rest_.size());
    stuck_at_ = pending_.size();
    // The format lets a bare array go without its closing bracket.
    if (last && state_ != State::kDone && !(bare_ && pending_.empty())) {
      diagnostics_.Add(
          kCutTrace, place_,
          pending_.starts_with('{') ? "the trace ends inside an event" : "the trace is cut off");
    }
  }

 private:
  enum class State : std::uint8_t { kStart, kKeys, kEvents, kDone };

  /// False when more text is needed.
  bool Step() {
    rest_.remove_prefix(
        std::min(rest_.find_first_not_of(std::string_view(", \t\r\n\0", 6)), rest_.size()));
    if (rest_.empty()) return false;
    switch (state_) {
      case State::kStart: return Start();
      case State::kKeys: return Key();
      case State::kEvents: return Element();
      case State::kDone: break;
    }
    if (FindJsonStart(rest_) != kNoBoundary)
      diagnostics_.Add(kAfterTrace, place_, "more JSON follows the trace, and is left out");
    rest_ = {};
    return false;
  }

  bool Start() {
    const std::size_t start = FindJsonStart(rest_);
    if (start == kNoBoundary) return false;
    bare_ = rest_[start] == '[';
    state_ = bare_ ? State::kEvents : State::kKeys;
    rest_.remove_prefix(start + 1);
    return true;
  }

  bool Key() {
    if (!rest_.starts_with('"')) {
      if (!rest_.starts_with('}'))
        diagnostics_.Add(kCutTrace, place_, "the trace breaks off at " + Excerpt(rest_));
      state_ = State::kDone;
      return true;
    }
    const std::optional<std::size_t> key_length = JsonValueLength(rest_);
    const std::size_t colon = key_length ? rest_.find(':', *key_length) : kNoBoundary;
    if (colon == kNoBoundary) return false;
    const std::string_view key = BareJsonToken(rest_.substr(0, *key_length));
    const std::string_view value = SkipJsonSpace(rest_.substr(colon + 1));
    if (key == "traceEvents" && value.starts_with('[')) {
      state_ = State::kEvents;
      rest_ = value.substr(1);
      return true;
    }
    const std::optional<std::size_t> length = JsonValueLength(value);
    if (!length && value.size() > kMaxHeaderValueSize) {
      throw Error(fmt::format("{} is larger than the limit of {} MiB", Excerpt(key),
                              kMaxHeaderValueSize >> 20));
    }
    if (!length) return false;
    TakeHeaderValue(key, value.substr(0, *length));
    rest_ = value.substr(*length);
    return true;
  }

  void TakeHeaderValue(std::string_view key, std::string_view value) {
    if (key == "baseTimeNanoseconds")
      builder_.trace().base_time = ParseInteger(BareJsonToken(value)).value_or(0);
    if (key != "distributedInfo" || !value.starts_with('{')) return;
    const Repaired info = RepairObject(value);
    JsonTree tree;
    if (info.outcome != Repaired::Outcome::kDone || tree.Parse(info.json)) return;
    if (const JsonTree::Node* rank = tree.Member(&tree.root(), "rank"))
      builder_.trace().rank = Symbol(rank->text);
  }

  bool Element() {
    if (rest_.starts_with(']')) {
      state_ = bare_ ? State::kDone : State::kKeys;
      rest_.remove_prefix(1);
      return true;
    }
    const Repaired repaired = rest_.starts_with('{') ? RepairObject(rest_) : Repaired();
    const bool overlong = rest_.size() > kMaxEventSize;
    if (repaired.outcome == Repaired::Outcome::kIncomplete && !last_ && !overlong) return false;
    if (repaired.outcome == Repaired::Outcome::kDone && Parse(repaired.json)) {
      if (!repaired.fault.empty()) {
        diagnostics_.Add(kRepairedEvent, place_,
                         fmt::format("repaired {} in {}", repaired.fault, Describe()));
      }
      rest_.remove_prefix(repaired.length);
      return true;
    }
    std::size_t next =
        repaired.outcome == Repaired::Outcome::kDone ? repaired.length : NextEvent(rest_);
    if (next == kNoBoundary && last_ && repaired.outcome == Repaired::Outcome::kHopeless)
      next = rest_.rfind(']');
    if (next == kNoBoundary && !overlong) return false;
    diagnostics_.Add(kUnreadableEvent, place_,
                     "left out what cannot be read as an event: " + Excerpt(Compact(rest_)));
    rest_.remove_prefix(std::min(next, rest_.size()));
    return true;
  }

  bool Parse(const std::string& json) {
    const std::string array = fmt::format("[{}]{:{}}", json, "", Chunk::kPadding);
    events_.clear();
    if (!parser_.Parse(std::string_view(array).substr(0, json.size() + 2), events_)) return false;
    for (const Event& event : events_) builder_.Add(event);
    return true;
  }

  std::string Describe() const {
    return events_.empty() ? "an event" : "the event " + Excerpt(events_[0].name.str());
  }

  static std::string Compact(std::string_view text) {
    std::string start(text.substr(0, 200));
    std::erase_if(start, [](char c) { return c == '\n' || c == '\r'; });
    return start;
  }

  TraceBuilder& builder_;
  Place place_;
  Diagnostics& diagnostics_;
  EventParser parser_;
  std::vector<Event> events_;
  State state_ = State::kStart;
  bool bare_ = false;
  bool last_ = false;
  std::string pending_;
  std::string_view rest_;
  std::size_t stuck_at_ = 0;
};

struct Window {
  Chunk chunk;
  std::vector<Event> events;
  bool parsed = false;

  /// `,{...},{...}` becomes an array for the time of the parse.
  void Parse(EventParser& parser) {
    events.clear();
    parsed = !chunk.last && chunk.text().starts_with(',');
    if (!parsed) return;
    chunk.data()[0] = '[';
    chunk.data()[chunk.text().size()] = ']';
    parsed = parser.Parse({chunk.data(), chunk.text().size() + 1}, events);
    chunk.data()[0] = ',';
  }
};

}  // namespace

Trace ReadChromeFile(Input& input, const TraceBuilder::Setup& setup, std::size_t threads,
                     std::size_t window_size) {
  TraceBuilder builder(setup);
  Walker walker(builder, setup.place, setup.diagnostics);
  ChunkReader chunks(input, {WindowEnd, nullptr, std::numeric_limits<std::size_t>::max()},
                     window_size);
  std::vector<Window> windows(kSlotsPerThread * threads);
  std::vector<EventParser> parsers(threads);

  Pipeline pipeline;
  pipeline.read = [&](std::size_t slot) { return chunks.Next(windows[slot].chunk); };
  pipeline.ended = [&] { return chunks.ended(); };
  const auto parse = [&](std::size_t slot, std::size_t thread) {
    windows[slot].Parse(parsers[thread]);
  };
  const auto collect = [&](std::size_t slot, std::size_t /*thread*/) {
    const Window& window = windows[slot];
    if (!window.parsed || !walker.between_events())
      return walker.Feed(window.chunk.text(), window.chunk.last);
    for (const Event& event : window.events) builder.Add(event);
  };
  pipeline.stages = {{Pipeline::Order::kAny, parse}, {Pipeline::Order::kAsRead, collect}};
  RunPipeline(pipeline, threads);
  return builder.Finish();
}

}  // namespace batchtime::trace
