// A parser is inferred from the start of a log. A later run may print its steps in another way.
#pragma once

#include <cstdint>
#include <string>

#include "extract/log_reader.h"

namespace batchtime {

/// Keeps the first of the lines after the last that any rule has matched.
class UnreadEnd : public LogFollower {
 public:
  /// It hands each chunk on to `next`, unless that is null.
  explicit UnreadEnd(LogFollower* next) : next_(next) {}

  bool wants_steps() const override { return next_ != nullptr && next_->wants_steps(); }
  void Scan(const FollowedChunk& chunk, std::size_t thread) override;
  void Follow(const FollowedChunk& chunk) override;

  /// At the end of the log: warns if those lines time training.
  void Check(const Prefix& prefix, const Destination& destination) const;

 private:
  LogFollower* next_;
  std::string text_;
  std::int64_t line_ = 1;  // The last one that was matched.
  char newline_ = '\n';
};

}  // namespace batchtime
