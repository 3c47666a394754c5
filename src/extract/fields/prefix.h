// Takes off what launchers and log collectors put before each line, and finds the rank in it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "pattern/pattern.h"

namespace batchtime {

/// What a launcher adds to a line to say that it has left others out, and the warning for it.
struct LauncherNotice {
  Pattern match;
  std::string kind;
  std::string message;
  std::string hint;
};

class Prefix {
 public:
  /// "auto" for those in parsers/shared/launchers.toml, "none", or a pattern in which a `rank`
  /// capture is kept. Throws Error.
  explicit Prefix(std::string_view spelling);

  struct Parts {
    std::string_view body;  ///< The rest of the line, trimmed.
    std::string_view rank = {};
    std::string_view inner_rank = {};  ///< Where the rank has two parts, as a host and a process.
  };
  Parts Split(std::string_view line) const;

  bool Narrow(std::string_view line, AllowedVariation& variation) const;
  /// Whether the prefix was only guessed, so that a rule may also be tried on the line with it.
  bool guessed() const { return known_.has_value(); }
  const std::vector<LauncherNotice>& notices() const { return notices_; }

 private:
  struct Known {
    Regex clock;
    Pattern launcher;
    Pattern tag;  ///< Those two and an inner tag, of which each may be absent.
    Pattern host;
    Pattern no_rank;
  };

  std::optional<Known> known_;
  std::optional<Pattern> given_;
  std::vector<LauncherNotice> notices_;
};

Symbol RankOf(std::string_view rank, std::string_view inner_rank);

}  // namespace batchtime
