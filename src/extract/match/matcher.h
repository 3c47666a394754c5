#pragma once

#include <memory>
#include <string_view>

#include "extract/compile/rule_book.h"
#include "extract/match/hit.h"

namespace batchtime {

/// The fast path. Lines of a known shape skip RE2, and where few lines matter, a search for the
/// tests' literals skips the rest. One per thread.
class Matcher {
 public:
  explicit Matcher(RuleBook& book);
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  /// Matches from offset `from` on. Lines are numbered by `newline`. A NUL and then
  /// Chunk::kPadding readable bytes must follow the text. Past `from` = 0 it stops at each header,
  /// since the program has changed once already and may do so again.
  void Match(const Program& program, std::string_view text, std::size_t from, char newline,
             Matches& out);

 private:
  class Walk;
  struct Memory;

  RuleBook& book_;

  HashMap<const Program*, std::unique_ptr<Memory>> memories_;
  // Room for the longest line that there can be. A string would zero it all.
  std::unique_ptr<char[]> shape_;  // NOLINT(*-avoid-c-arrays)
  std::size_t shape_size_ = 0;
};

}  // namespace batchtime
