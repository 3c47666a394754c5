#include "parser/classifier.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace batchtime {
namespace {

/// A name's letters in lower case, and the places between them where a word starts or ends.
struct SplitName {
  std::string letters;
  std::vector<bool> is_edge;  // One more than there are letters.
};

SplitName SplitIntoWords(std::string_view name) {
  SplitName split;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char before = i > 0 ? name[i - 1] : ' ';
    const char after = i + 1 < name.size() ? name[i + 1] : ' ';
    const bool counts_dimensions = IsDigit(before) && LowerOf(name[i]) == 'd' && !IsLower(after);
    if (!IsLetter(name[i]) || counts_dimensions) continue;
    const bool capital = IsUpper(name[i]) && (IsLower(before) || IsLower(after));
    split.is_edge.push_back(!IsLetter(before) || capital);
    split.letters += LowerOf(name[i]);
  }
  split.is_edge.push_back(true);
  return split;
}

}  // namespace

void WordList::Add(Symbol value, std::string_view words) {
  for (const std::string_view word : Split(words, " \r\n")) {
    const bool is_ending = word.size() > 1 && word.starts_with('*');
    words_.push_back({ToLower(word.substr(is_ending ? 1 : 0)), is_ending, value});
  }
}

Symbol WordList::ValueOf(std::string_view name, Prefer prefer) const {
  constexpr std::size_t kLettersLookedAt = 512;
  struct Found {
    std::size_t start;
    std::size_t end;
    Symbol value;
  };
  const SplitName split = SplitIntoWords(name.substr(0, kLettersLookedAt));
  std::vector<Found> found;
  for (const Word& word : words_) {
    for (std::size_t at = 0; (at = split.letters.find(word.letters, at)) != std::string::npos;
         ++at) {
      const std::size_t end = at + word.letters.size();
      if ((word.is_ending || split.is_edge[at]) && split.is_edge[end])
        found.push_back({at, end, word.value});
    }
  }
  if (prefer == Prefer::kLastListed) std::ranges::reverse(found);
  const auto winner = std::ranges::find_if(found, [&](const Found& one) {
    return std::ranges::none_of(found, [&](const Found& other) {
      return other.start <= one.start && one.end <= other.end &&
             other.end - other.start > one.end - one.start;
    });
  });
  return winner != found.end() ? winner->value : Symbol();
}

Symbol Verdicts::Of(std::string_view text, const std::function<Symbol()>& judge) {
  constexpr std::size_t kMostKnown = 4096;
  std::unique_lock lock(mutex_);
  if (const auto found = known_.find(text); found != known_.end()) return found->second;
  lock.unlock();
  const Symbol value = judge();
  lock.lock();
  if (known_.size() == kMostKnown) known_.clear();
  return known_[std::string(text)] = value;
}

void Classifier::Apply(Labels& labels) const {
  Symbol input = labels.Get(from);
  if (!input || labels.Get(to)) return;
  const std::string whole = input.str();
  std::string_view text = whole;
  if (part) {
    std::array<std::string_view, 2> groups;
    if (!part->Search(whole, 0, groups)) return;
    text = groups[1];
    input = Symbol(text);
  }
  Symbol result = map.Get(input);
  if (!result && (!cases.empty() || words)) {
    result = verdicts->Of(text, [&] {
      for (const auto& [regex, value] : cases) {
        if (value && regex.Matches(text)) return value;
      }
      return words ? words->ValueOf(text, prefer) : Symbol();
    });
  }
  labels.Set(to, result ? result : copies ? input : fallback);
}

}  // namespace batchtime
