#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "definition/pattern_syntax.h"
#include "definition/regex.h"

namespace batchtime {

/// Digits of a line, by their addresses.
using DigitPlaces = std::vector<const char*>;

/// So many fit in a word, and more would hardly repeat.
inline constexpr std::size_t kMostTellingDigits = 18;

/// Finds the few digits of a line that decide how a pattern such as `task [0-3]\) %{ms:t}` matches.
///
/// One digit is made a wildcard, which each token that tells digits apart also accepts, and it
/// takes the place of all digits not yet known to matter. The best match of that line is at least
/// as good as that of any line it stands for. So if there is none, or no such token took a
/// wildcard, all those lines match alike. Otherwise the digits that were taken are put back, and it
/// tries again.
class DigitProbe {
 public:
  /// `spellings` has each token as RE2 takes it, without captures.
  DigitProbe(const std::vector<PatternToken>& tokens, const std::vector<std::string>& spellings);

  /// Adds to `telling` until lines that differ only in other digits match alike. False if it
  /// cannot.
  bool FindTellingDigits(std::string_view line, DigitPlaces& telling) const;

 private:
  std::vector<Regex> by_wildcard_;  // Empty if the pattern cannot be probed.
};

}  // namespace batchtime
