#include "infer/log/words.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "base/containers.h"
#include "base/text.h"
#include "parser/shared_part.h"
#include "pattern/regex.h"

namespace batchtime::infer {
namespace {

/// In the order of the bits of Senses.
constexpr std::array<std::string_view, 30> kListNames = {
    "step",     "epoch",   "rank",   "filler",   "time",     "maybe_time", "running",    "mean",
    "forecast", "extreme", "per",    "data",     "part",     "train",      "evaluation", "chore",
    "score",    "sample",  "token",  "size",     "logger",   "loss",       "several",    "start",
    "parallel", "test",    "reward", "everyday", "trailing", "direction"};

const TomlTable& WordsFile() {
  static const TomlTable kFile = SharedPart("training-words");
  return kFile;
}

class WordLists {
 public:
  WordLists() {
    const TomlTable& file = WordsFile();
    const TomlTable lists = *file.Table("words");
    for (std::size_t i = 0; i < kListNames.size(); ++i) {
      const std::string list = lists.Text(kListNames[i]);
      const Senses senses = 1U << i == sense::kLoss ? sense::kLoss | sense::kScore : 1U << i;
      for (const std::string_view word : Split(list, " \n")) Enter(word).senses |= senses;
    }
    const TomlTable units = *file.Table("units");
    for (const std::string& seconds : units.Keys()) {
      const std::string list = units.Text(seconds);
      for (const std::string_view word : Split(list, " \n")) {
        // In an alphabet, so short a word is also a part of many others.
        (LetterSize(word) > 2 ? Enter(word) : entries_[std::string(word)]).seconds =
            std::stod(seconds);
      }
    }
    const TomlTable abbreviations = *file.Table("abbreviations");
    for (const std::string& name : abbreviations.Keys())
      Enter(name).in_full = abbreviations.Text(name);
  }

  /// False if the text is in no list.
  bool AppendListed(std::string_view text, Words& words) const {
    const Entry* entry = Find(text);
    if (entry != nullptr) Append(text, *entry, words);
    return entry != nullptr;
  }

  /// Appends the words that a run of letters stands for.
  void Append(std::string_view text, Words& words) const {
    if (AppendListed(text, words)) return;
    if (IsAscii(text.front()) ? AppendJoined(text, words) : AppendContained(text, words)) return;
    words.push_back({text, sense::kUnknown});
  }

  double SecondsIn(std::string_view word) const {
    const Entry* entry = Find(word);
    return entry != nullptr ? entry->seconds : 0;
  }

 private:
  struct Entry {
    Senses senses = 0;
    double seconds = 0;
    std::string in_full;
  };

  Entry& Enter(std::string_view word) {
    if (!IsAscii(word.front())) AddUnique(unspaced_, std::string(word));
    return entries_[std::string(word)];
  }

  const Entry* Find(std::string_view text) const {
    std::array<char, 16> lower{};
    if (text.size() > lower.size()) return nullptr;
    std::ranges::transform(text, lower.begin(), LowerOf);
    auto found = text.size() == 2 && IsUpper(text[1]) ? entries_.find(text) : entries_.end();
    if (found == entries_.end()) found = entries_.find(std::string_view(lower.data(), text.size()));
    return found == entries_.end() ? nullptr : &found->second;
  }

  void Append(std::string_view text, const Entry& entry, Words& words) const {
    if (entry.in_full.empty()) return words.push_back({text, entry.senses, entry.seconds});
    for (const std::string_view word : Split(entry.in_full, " ")) {
      const Entry& full = *Find(word);
      words.push_back({word, full.senses, full.seconds});
    }
  }

  /// Two words without a gap, as in `batchtime`, or a score with a prefix, as in `dloss`.
  bool AppendJoined(std::string_view text, Words& words) const {
    constexpr std::size_t kShortestEnd = 4;
    constexpr std::size_t kLongestJoined = 14;
    if (text.size() > kLongestJoined) return false;
    for (std::size_t cut = 1; cut + kShortestEnd <= text.size(); ++cut) {
      const Entry* end = Find(text.substr(cut));
      if (end == nullptr) continue;
      const Entry* start = cut >= 3 ? Find(text.substr(0, cut)) : nullptr;
      if (start == nullptr && !HasAny(end->senses, sense::kScore)) continue;
      if (start != nullptr) Append(text.substr(0, cut), *start, words);
      Append(text.substr(cut), *end, words);
      return true;
    }
    return false;
  }

  /// Scripts such as Chinese have no blanks between words.
  bool AppendContained(std::string_view text, Words& words) const {
    const std::size_t before = words.size();
    while (!text.empty()) {
      std::size_t longest = 0;
      for (const std::string& word : unspaced_) {
        if (word.size() > longest && text.starts_with(word)) longest = word.size();
      }
      if (longest > 0) Append(text.substr(0, longest), *Find(text.substr(0, longest)), words);
      text.remove_prefix(std::max<std::size_t>(longest, 1));
    }
    return words.size() > before;
  }

  TextMap<Entry> entries_;
  std::vector<std::string> unspaced_;
};

/// The latest results by a hash of their words, since lines repeat those.
template <typename Result>
class Recent {
 public:
  template <typename Make>
  Result Get(std::uint64_t hash, const Make& make) {
    auto& [known, result] = entries_[hash % entries_.size()];
    if (std::exchange(known, hash) != hash) result = make();
    return result;
  }

 private:
  std::array<std::pair<std::uint64_t, Result>, 512> entries_ = {};
};

const WordLists& TheWordLists() {
  static const WordLists kLists;
  return kLists;
}

/// The end of the word at `start`: a sign, a capital after a small letter, or another script.
std::size_t WordEnd(std::string_view text, std::size_t start) {
  const bool unspaced = LetterSize(text.substr(start)) > 2;
  std::size_t end = start;
  while (const std::size_t size = LetterSize(text.substr(end))) {
    if (end > start && ((size > 2) != unspaced || (IsUpper(text[end]) && IsLower(text[end - 1]))))
      break;
    end += size;
  }
  return end;
}

/// In a key, `min`, `HR`, `day` and single letters are too often something else.
bool IsSureUnit(const Word& word) {
  return word.seconds > 0 && word.seconds <= 3600 &&
         word.text.size() > (word.seconds > 1 ? 2U : 1U) && !HasAny(word.senses, sense::kExtreme);
}

/// The unit in `elapsed_min` or `time_h`. But `time_min` may be a minimum, `batch_time_m` a mean,
/// and `time_d` anything.
bool EndsNameOfTime(const Word& word, const Name& name) {
  if (word.seconds < 60 || !name.Has(sense::kTime)) return false;
  if (word.seconds > 3600) return word.text.size() > 1;
  return word.seconds == 3600 || name.Has(sense::kRunning) ||
         (word.text == "m" && !name.Has(sense::kStep | sense::kData));
}

bool IsBracketed(const Word& word, std::string_view key) {
  return Overlap(word.text, key) && word.text.begin() != key.begin() &&
         (word.text.begin()[-1] == '(' || word.text.begin()[-1] == '[');
}

bool AreJoined(const Word& first, const Word& second) {
  return first.text.end() + 1 == second.text.begin() && *first.text.end() == '_';
}

Quantity RateOf(Senses counted) {
  if (HasAny(counted, sense::kToken)) return Quantity::kTokenRate;
  if (HasAny(counted, sense::kSample)) return Quantity::kSampleRate;
  return HasAny(counted, sense::kStep) ? Quantity::kStepRate : Quantity::kOther;
}

Quantity QuantityOf(const Words& words, const Name& name, bool has_sure_unit) {
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    if (!HasAny(words[i].senses, sense::kPer)) continue;
    if (words[i + 1].seconds > 0)
      return words[i + 1].seconds == 1 ? RateOf(words[i - 1].senses) : Quantity::kOther;
    if (HasAny(words[i + 1].senses, sense::kSample | sense::kToken)) return Quantity::kOther;
  }
  // `tok_s` is a rate, and so is `it_s`, but `step_s` is a time.
  if (words.size() > 1 && words.back().text == "s" && !name.Has(sense::kTime) &&
      AreJoined(words.end()[-2], words.back()) &&
      HasAny(words.end()[-2].senses,
             sense::kToken | sense::kSample | sense::kSeveral | sense::kEveryday))
    return RateOf(words.end()[-2].senses);
  const bool score = std::ranges::any_of(words, [](const Word& word) {
    return HasAny(word.senses, sense::kScore) && !HasAny(word.senses, sense::kMaybeTime);
  });
  if (has_sure_unit && !score) return Quantity::kTime;
  if (name.Has(sense::kTime)) {
    // `loss_dur` is the loss of a model of durations.
    const bool names_loss = words.size() > 1 && HasAny(words.end()[-2].senses, sense::kLoss) &&
                            AreJoined(words.end()[-2], words.back());
    return names_loss || (score && !HasAny(name.last, sense::kTime)) ? Quantity::kOther
                                                                     : Quantity::kTime;
  }
  if (score) return Quantity::kOther;
  const bool has_subject = name.Has(sense::kCounter | sense::kData | sense::kPart);
  const bool ends_with_t = words.size() > 1 && words.back().text == "t";
  if ((name.seconds > 0 || ends_with_t) && has_subject) return Quantity::kTime;
  const bool bare_subject =
      name.Has(sense::kStep | sense::kData) &&
      !name.Has(sense::kUnknown | sense::kSize | sense::kSample | sense::kToken);
  return bare_subject || name.Has(sense::kMaybeTime) ? Quantity::kMaybeTime : Quantity::kOther;
}

Name ReadName(std::string_view key, std::string_view unit) {
  constexpr std::ptrdiff_t kLongestKey = 7;
  Words words = WordsOf(key);
  const auto logger = std::find_if(words.rbegin(), words.rend(), [](const Word& word) {
    return HasAny(word.senses, sense::kLogger);
  });
  words.erase(words.begin(), words.end() - std::min(kLongestKey, logger - words.rbegin()));
  const std::size_t key_size = words.size();
  const Words unit_words = WordsOf(unit);
  words.insert(words.end(), unit_words.begin(), unit_words.end());

  Name name;
  bool has_sure_unit = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Word& word = words[i];
    const bool in_unit = i >= key_size;
    if (HasAny(word.senses, sense::kEveryday) && i + 1 < key_size &&
        word.text.end() + 1 == words[i + 1].text.begin() && *word.text.end() == ' ' &&
        !HasAny(words[i + 1].senses, sense::kPer))
      continue;
    // As the `s` of `s3`.
    const bool is_numbered = word.text.size() == 1 && Overlap(word.text, key) &&
                             word.text.end() != key.end() && IsDigit(*word.text.end());
    if (is_numbered && word.seconds > 0) continue;
    const bool bracketed = !in_unit && IsBracketed(word, key);
    const bool ends_time = i + 1 == key_size && EndsNameOfTime(word, name);
    name.has_shared_unit |=
        bracketed && word.seconds > 0 && name.senses == sense::kTime && i + 1 < key_size;
    const bool sure = IsSureUnit(word) || ends_time || (word.seconds > 0 && (in_unit || bracketed));
    if (sure || word.seconds == 1) name.seconds = word.seconds;
    has_sure_unit |= sure;
    if (!sure) name.senses |= word.senses;
    const bool names = !HasAny(word.senses, sense::kFiller | sense::kPer) && word.seconds == 0;
    if (names && (!in_unit || !HasAny(name.last, sense::kCounter))) name.last = word.senses;
  }
  name.quantity = QuantityOf(words, name, has_sure_unit);
  return name;
}

}  // namespace

Words WordsOf(std::string_view text) {
  Words words;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '/') words.push_back({"/", sense::kPer});
    const std::size_t end = WordEnd(text, at);
    const std::string_view word = text.substr(at, end - at);
    const bool follows_slash = at > 0 && text[at - 1] == '/';
    if (!word.empty() && !(follows_slash && TheWordLists().AppendListed(
                                                text.substr(at - 1, word.size() + 1), words)))
      TheWordLists().Append(word, words);
    if (words.size() > 1 && HasAny(words.end()[-2].senses, sense::kDirection))
      words.back().senses &= ~sense::kEpoch;
    at = std::max(end, at + 1);
  }
  return words;
}

double SecondsIn(std::string_view word) {
  thread_local Recent<double> recent;
  return recent.Get(HashBytes(word), [&] { return TheWordLists().SecondsIn(word); });
}

bool LinksPartsOfTime(std::string_view word) {
  static const std::string kList = WordsFile().Text("time_links");
  static const std::vector<std::string_view> kLinks = Split(kList, " ");
  return Contains(kLinks, word);
}

bool SaysEpoch(std::string_view text) { return ToLower(text).find("epoch") != std::string::npos; }

bool IsInitialOfEpoch(std::string_view key) {
  static const std::string kInitial = WordsFile().Text("initial_of_epoch");
  return std::ranges::count_if(key, IsLetter) == 1 && ToLower(key).starts_with(kInitial);
}

std::string_view PausePattern() {
  static const std::string kPattern = WordsFile().Text("pause");
  return kPattern;
}

std::string_view FindPhaseField(std::string_view text) {
  static const Regex kField(WordsFile().Text("phase_field"));
  if (text.find(':') == std::string_view::npos && text.find('=') == std::string_view::npos)
    return {};
  std::array<std::string_view, 1> match;
  return kField.Search(text, 0, match) ? match[0] : std::string_view();
}

Senses SensesOf(std::string_view text) {
  thread_local Recent<Senses> recent;
  return recent.Get(HashBytes(text), [&] {
    Senses senses = 0;
    for (const Word& word : WordsOf(text)) senses |= word.senses;
    return senses;
  });
}

Name NameOf(std::string_view key, std::string_view unit) {
  thread_local Recent<Name> recent;
  return recent.Get(HashBytes(key) + (unit.empty() ? 0 : 3 * HashBytes(unit)),
                    [&] { return ReadName(key, unit); });
}

}  // namespace batchtime::infer
