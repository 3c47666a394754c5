// What the words beside a number say about it. The words are in parsers/shared/training-words.toml.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string_view>

#include "base/text.h"

namespace batchtime::infer {

/// A set of the word lists of training-words.toml.
using Senses = std::uint32_t;

namespace sense {
enum : Senses {
  kStep = 1U << 0U,
  kEpoch = 1U << 1U,
  kRank = 1U << 2U,
  kFiller = 1U << 3U,
  kTime = 1U << 4U,
  kMaybeTime = 1U << 5U,
  kRunning = 1U << 6U,
  kMean = 1U << 7U,
  kForecast = 1U << 8U,
  kExtreme = 1U << 9U,
  kPer = 1U << 10U,
  kData = 1U << 11U,
  kPart = 1U << 12U,
  kTrain = 1U << 13U,
  kEvaluation = 1U << 14U,
  kChore = 1U << 15U,
  kScore = 1U << 16U,
  kSample = 1U << 17U,
  kToken = 1U << 18U,
  kSize = 1U << 19U,
  kLogger = 1U << 20U,
  kLoss = 1U << 21U,
  kSeveral = 1U << 22U,
  kStart = 1U << 23U,
  kParallel = 1U << 24U,
  kTest = 1U << 25U,
  kReward = 1U << 26U,
  kEveryday = 1U << 27U,
  kTrailing = 1U << 28U,
  kDirection = 1U << 29U,
  kUnknown = 1U << 30U,  ///< A word that is in no list.
  kCounter = kStep | kEpoch,
  kPhase = kTrain | kEvaluation,
};
}  // namespace sense

constexpr bool HasAny(Senses senses, Senses wanted) { return (senses & wanted) != 0; }

struct Word {
  std::string_view text;
  Senses senses = 0;
  double seconds = 0;  ///< Zero unless it is a unit of time.
};
using Words = boost::container::small_vector<Word, 8>;

/// The bytes of the letter that `text` starts with; zero for a sign, digit or blank.
inline std::size_t LetterSize(std::string_view text) {
  if (text.empty()) return 0;
  if (IsAscii(text[0])) return IsLetter(text[0]) ? 1 : 0;
  // UTF-8 for arrows, boxes and bars, CJK punctuation, full-width signs, and emoji.
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0xC2 || first == 0xE2 || first >= 0xEF || text.starts_with("\xE3\x80") ||
      text.starts_with("±"))
    return 0;
  return std::min<std::size_t>(first < 0xE0 ? 2 : 3, text.size());
}

/// Abbreviations are spelled out, and `/` is the word "per".
Words WordsOf(std::string_view text);
Senses SensesOf(std::string_view text);
/// That very word. Other programs, and prose, have passes, rounds and cycles too.
bool SaysEpoch(std::string_view text);
/// Whether its only letter is the one that may stand for the epoch.
bool IsInitialOfEpoch(std::string_view key);

/// Zero unless the word is a unit of time.
double SecondsIn(std::string_view word);

/// Whether it is the `and` of `2 min and 3 s`.
bool LinksPartsOfTime(std::string_view word);

/// A pattern for the lines of validation and of saving.
std::string_view PausePattern();

/// The field of `text` that names its phase, as `split=val` does; empty if there is none.
std::string_view FindPhaseField(std::string_view text);

enum class Quantity : std::uint8_t {
  kOther,
  kMaybeTime,  ///< Its name allows a time, but does not prove it.
  kTime,
  kStepRate,
  kSampleRate,
  kTokenRate,
};

/// The meaning of a number's key and unit together.
struct Name {
  Senses senses = 0;
  Senses last = 0;     ///< Of the word nearest to the number, which says what a counter counts.
  double seconds = 0;  ///< The unit of time that it names, if any.
  Quantity quantity = Quantity::kOther;
  /// Whether that unit is in a heading, which holds for further figures: `time (ms): data 3 step
  /// 9`.
  bool has_shared_unit = false;

  bool Has(Senses wanted) const { return HasAny(senses, wanted); }
};

Name NameOf(std::string_view key, std::string_view unit);

}  // namespace batchtime::infer
