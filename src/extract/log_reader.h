#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "extract/apply/pending_samples.h"
#include "extract/apply/rule_runner.h"
#include "extract/match/matcher.h"
#include "input/input.h"
#include "sample/sample_sink.h"

namespace batchtime {

/// Watches a log being read, for `explain` and for parser tests.
class LogObserver {
 public:
  virtual ~LogObserver() = default;
  /// Whole lines, before any rule has had them.
  virtual void Saw(std::string_view /*text*/, std::int64_t /*first_line*/, char /*newline*/) {}
  virtual void Started(Symbol /*parser*/, const Pattern& /*signature*/, std::int64_t /*line*/) {}
  /// `text` is empty for a JSON document, and after the first rule that took a line.
  virtual void Took(const Parser& parser, const Rule& rule, std::int64_t line,
                    std::string_view text) = 0;
};

struct FollowedChunk {
  std::size_t slot = 0;  ///< In the crew. No other chunk has it until this one has been followed.
  std::string_view text;
  char newline = '\n';
  std::int64_t first_line = 1;
  std::int64_t end_line = 1;
  std::vector<StepLine> steps;   ///< In the order of their lines.
  std::size_t matched_size = 0;  ///< Up to the end of the last line that a rule has matched.
};

/// Goes through a log beside its parsers, at their speed. Each chunk is scanned, then followed.
class LogFollower {
 public:
  virtual ~LogFollower() = default;
  /// False once it has lost interest. On any thread.
  virtual bool wants_steps() const = 0;
  /// On any thread.
  virtual void Scan(const FollowedChunk& chunk, std::size_t thread) = 0;
  /// In file order.
  virtual void Follow(const FollowedChunk& chunk) = 0;
};

/// The threads that read one file at a time, with what they have learnt from earlier files.
struct Workers {
  Workers(RuleBook& rule_book, std::size_t threads);

  struct Slot {
    Chunk chunk;
    Matches matches;
    // Where the program changed within the chunk, the rest and the lines before are matched again.
    std::deque<Matches> further_matches;
    std::deque<std::string> replayed;
    PendingSamples samples;
    FollowedChunk followed;
    Diagnostics diagnostics;  // Of evaluating those.
  };
  RuleBook& book;
  std::deque<Matcher> matchers;
  std::vector<Slot> slots;
};

/// Reads a log through the stages of docs/architecture.md. Returns the parsers that took a line.
std::vector<const Parser*> ReadLog(Input& input, Workers& workers, const Destination& destination,
                                   LogObserver* observer, LogFollower* follower = nullptr);

}  // namespace batchtime
