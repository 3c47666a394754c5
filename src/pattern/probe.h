#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pattern/digit_reach.h"
#include "pattern/regex.h"

namespace batchtime {

/// How far other lines may differ from one and still be read alike. It points into that line.
struct AllowedVariation {
  /// Any digit may be another, except these.
  std::vector<const char*> telling_digits = {};
  /// Words, such as hashes, in which any letter or digit may be any other.
  std::vector<std::string_view> ids = {};
  /// Each fraction of kLongFraction digits may be longer.
  bool longer_fractions = false;
};

/// So many fit in a word, and more would hardly repeat.
inline constexpr std::size_t kMostTellingDigits = 18;

/// Finds out which characters of a line decide how an expression matches it. Thread-safe.
///
/// The characters in question are replaced with a wildcard, which each token that tells such
/// characters apart is made to accept too. The best match of that line is at least as good as that
/// of any line it stands for. So if there is none, or no such token took a wildcard, all those
/// lines match alike. Otherwise the characters that were taken are put back, and it tries again.
class Probe {
 public:
  explicit Probe(Regex regex) : regex_(std::move(regex)) {}

  /// Adds to `telling` those that decide. False if that cannot be told.
  bool FindTellingDigits(std::string_view line, std::vector<const char*>& telling) const;
  /// Removes from `ids` those that may decide. Only for an expression that is blind to digits.
  void KeepIgnoredIds(std::string_view line, std::vector<std::string_view>& ids) const;

  /// CountsLongRuns, worked out once.
  bool counts_long_runs() const;

 private:
  struct Relaxed {
    std::once_flag once;
    std::optional<Regex> regex;
  };

  /// Where tokens that tell the `alphabet` apart took the wildcard; nothing if it cannot be told.
  std::optional<std::vector<std::size_t>> WildcardsTaken(std::string_view text, char wildcard,
                                                         std::string_view alphabet,
                                                         Relaxed& relaxed) const;

  Regex regex_;
  mutable std::array<Relaxed, 10> for_digits_;  // By wildcard.
  mutable Relaxed for_ids_;
  mutable std::once_flag reach_known_;
  mutable bool counts_long_runs_ = true;
};

}  // namespace batchtime
