#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pattern/regex.h"
#include "sample/labels.h"

// Derives one label from another, as `[[classify]]` and `[words]` in a parser file say.
namespace batchtime {

/// The words that stand for each value of a label. A name is split at punctuation, digits and
/// capitals, and a listed word may span several pieces: `maxpool` is in `MaxPool2d` and `max_pool`.
class WordList {
 public:
  /// Which value wins where a name has the words of several.
  enum class Prefer : std::uint8_t { kFirstListed, kLastListed };

  /// `words` are in lower case, with blanks between them. `*norm` is any word that ends so.
  void Add(Symbol value, std::string_view words);

  /// A word that is part of a longer listed one does not count. Absent if `name` has none.
  Symbol ValueOf(std::string_view name, Prefer prefer) const;

 private:
  struct Word {
    std::string letters;
    bool is_ending;
    Symbol value;
  };
  std::vector<Word> words_;
};

/// The latest texts that a Classifier has judged, since a name comes with each of its metrics and
/// passes. Thread-safe.
class Verdicts {
 public:
  /// `judge` gives one of the parser's own symbols, which outlast any reading, or none.
  Symbol Of(std::string_view text, const std::function<Symbol()>& judge);

 private:
  std::mutex mutex_;
  TextMap<Symbol> known_;
};

/// Tries the map, the cases and the words, in that order.
struct Classifier {
  Symbol from;
  Symbol to;
  std::optional<Regex> part = {};  ///< Its first group is looked at in place of the whole label.
  Labels map = {};
  std::vector<std::pair<Regex, Symbol>> cases = {};
  std::shared_ptr<const WordList> words = {};
  WordList::Prefer prefer = WordList::Prefer::kFirstListed;
  Symbol fallback = {};
  bool copies = false;  ///< Whether the fallback is the text that was looked at.
  std::shared_ptr<Verdicts> verdicts = std::make_shared<Verdicts>();

  /// A label that is already set stays.
  void Apply(Labels& labels) const;
};

}  // namespace batchtime
