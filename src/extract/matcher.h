#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "extract/binder.h"
#include "extract/rule_book.h"
#include "extract/shape_cache.h"

namespace batchtime {

/// A trigger in a line, with everything done that does not depend on the lines before.
struct Hit {
  const Trigger* trigger;
  const Binding* binding;  ///< Null unless the trigger has an action.
  Symbol rank;
  std::uint64_t digest;  ///< Of the matched text, where repeats must be noticed.
  std::uint32_t line_start;
  std::uint32_t line_size;
  std::uint32_t lines_before;  ///< Since the start of the Matches.
  std::uint32_t first_number;
  bool faulty;       ///< One of its numbers could not be read.
  bool touches_end;  ///< Its last field ends where the input breaks off.
};

struct Matches {
  const Program* program = nullptr;
  std::vector<Hit> hits;
  std::vector<Numeral> numbers;
  /// Where matching stopped: at the end, before a line with a signature, or after a header.
  std::size_t end = 0;
  std::int64_t lines = 0;  ///< Up to `end`.
  const Trigger* signature = nullptr;
};

/// The fast path. Lines of a known shape skip RE2, and where few lines matter, a search for the
/// triggers' literals skips the rest. One per thread.
class Matcher {
 public:
  explicit Matcher(RuleBook& book);
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  /// Matches from offset `from` on. Lines are numbered by `newline`. One byte after the text must
  /// be readable: NUL if the text breaks off there.
  void Match(const Program& program, std::string_view text, std::size_t from, char newline,
             Matches& out);

  Binder& binder() { return binder_; }

 private:
  class Pass;
  struct Memory;

  RuleBook& book_;
  Binder binder_;
  HashMap<const Program*, std::unique_ptr<Memory>> memories_;
  std::string shapes_;
};

}  // namespace batchtime
