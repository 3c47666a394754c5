#pragma once

#include <optional>
#include <string_view>

#include "base/text.h"
#include "pattern/pattern.h"

namespace batchtime {

/// What launchers and log collectors put before each line.
class Prefix {
 public:
  /// "auto", "none" or a pattern, in which a `rank` capture is kept. Throws Error.
  explicit Prefix(std::string_view spelling);

  struct Parts {
    std::string_view body;  ///< The rest of the line, trimmed.
    std::string_view rank = {};
    std::string_view inner_rank = {};  ///< Where one launcher ran another.
  };
  Parts Split(std::string_view line) const;

  bool Narrow(std::string_view line, Leeway& leeway) const {
    return !pattern_ || pattern_->Narrow(Trim(line), leeway);
  }
  /// Whether the prefix was only guessed, so that a rule may also be tried on the line with it.
  bool guessed() const { return guessed_; }

 private:
  bool guessed_;
  std::optional<Pattern> pattern_;
};

Symbol RankOf(std::string_view rank, std::string_view inner_rank);

}  // namespace batchtime
