#include "clock/cues.h"

#include <algorithm>

#include "base/text.h"

namespace batchtime::clock {
namespace {

enum WordList : std::uint16_t {
  kEvaluation = 1 << 0,
  kEvaluating = 1 << 1,
  kCheckpoint = 1 << 2,
  kSaving = 1 << 3,
  kTraining = 1 << 4,
  kLoss = 1 << 5,
  kScore = 1 << 6,
  kStep = 1 << 7,
  kSetup = 1 << 8,
  kResume = 1 << 9,
  kBegins = 1 << 10,
  kEnds = 1 << 11,
  kLevel = 1 << 12,
  kEpoch = 1 << 13,
  kFigure = 1 << 14,
  kNoNumber = 1 << 15,
};
constexpr auto kWordListNames = std::to_array<std::string_view>(
    {"evaluation", "evaluating", "checkpoint", "saving", "training", "loss", "score", "step",
     "setup", "resume", "begins", "ends", "level", "epoch", "figure", "no_number"});

/// A level that comes later than this is part of the message.
constexpr std::size_t kLongestLoggerName = 140;

constexpr int kFirstWords = 5;

std::uint32_t Folded(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32 ^ hash); }

std::uint64_t HashOfWord(std::string_view word) {
  std::uint64_t hash = 0;
  for (const char c : word)
    hash = (hash + static_cast<unsigned char>(LowerOf(c))) * 0x9E37'79B9'7F4A'7C15;
  return hash;
}

bool HasDecimal(std::string_view text) {
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '.' && IsDigit(text[i - 1]) && IsDigit(text[i + 1])) return true;
  }
  return false;
}

/// A path or a dotted name, such as `/data/test/a`, `eval.py:12]` or `utils.checkpoint`, but not a
/// result such as `val.acc:0.93`.
bool IsName(std::string_view token) {
  const std::size_t value = token.find_last_of(":=");
  if (value != std::string_view::npos && HasDecimal(token.substr(value))) return false;
  for (std::size_t i = 1; i + 1 < token.size(); ++i) {
    if (token[i] == '.' && IsLetter(token[i - 1]) && IsLower(token[i + 1])) return true;
  }
  return std::ranges::count(token, '/') > 1 &&
         std::ranges::count_if(token, IsLetter) > std::ranges::count_if(token, IsDigit);
}

/// The length of the word that `text` starts with; `valLoss` is two words, and `mAP` one.
std::size_t WordLength(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && IsLetter(text[length]) &&
         !(length > 1 && IsUpper(text[length]) && IsLower(text[length - 1]))) {
    ++length;
  }
  return length;
}

/// Notes where the number is, if the word that ends at `end` is a counter and one follows it.
void FindCounter(std::string_view message, std::size_t end, unsigned word, unsigned earlier,
                 Cues& cues) {
  // Not the quotes of a dictionary for steps, since settings such as 'n_step' come in those.
  const std::size_t number =
      message.find_first_not_of((word & kEpoch) != 0 ? " :=[(#\"" : " :=[(#", end);
  if (number > UINT8_MAX || !IsDigit(message[number])) return;
  const std::size_t after = std::min(message.find_first_not_of(kDigits, number), message.size());
  if (HasDecimal(message.substr(after - 1, 3))) return;
  if ((word & kEpoch) != 0 && cues.epoch_at == 0) cues.epoch_at = static_cast<std::uint8_t>(number);
  if ((word & kStep) != 0 && cues.step_at == 0 && (earlier & (kEvaluation | kEvaluating)) == 0)
    cues.step_at = static_cast<std::uint8_t>(number);
}

void Conclude(unsigned found, bool has_decimal, Cues& cues) {
  const auto has = [&](unsigned lists) { return (found & lists) != 0; };
  has_decimal |= has(kLoss) && has(kNoNumber);
  const bool has_result = has_decimal && has(kLoss | kScore);
  cues.counts = has(kStep | kEpoch);
  cues.resumes = has(kResume) || (has(kSetup) && has(kCheckpoint) && !has(kSaving));
  cues.sets_up = has(kSetup | kResume) && !has_result;
  cues.reports_score = has_decimal && has(kScore);
  cues.reports_loss =
      has_decimal && has(kLoss) && (has(kTraining) || !has(kEvaluation | kEvaluating));
  cues.reports_progress =
      cues.reports_loss && !has(kSetup) && (cues.step_at != 0 || cues.epoch_at != 0);
  cues.begins_training = has(kTraining) && has(kBegins) && !has(kEnds) && !has_decimal;
  if (cues.sets_up || !has_decimal || !has(kLoss | kScore | kFigure)) cues.step_at = 0;
  if (cues.sets_up) return;

  if (has(kEvaluation | kEvaluating)) {
    const bool announces = has(kEvaluating | kBegins) ? !has_result : !has_decimal;
    (announces && !has(kEnds) ? cues.after : cues.before) = Activity::kEval;
  } else if (cues.reports_score && !has(kLoss | kTraining)) {
    cues.before = Activity::kEval;
  }
  if (!has(kSaving) && !(has(kCheckpoint) && has(kBegins | kEnds))) return;
  if (!has(kEnds)) {
    cues.after = Activity::kCheckpoint;
  } else if (!cues.before || !has_result) {
    cues.before = Activity::kCheckpoint;
    cues.after.reset();
  }
}

}  // namespace

CueWords::CueWords(const TomlTable& table) {
  table.Allow({kWordListNames.begin(), kWordListNames.end()});
  for (std::size_t list = 0; list < kWordListNames.size(); ++list) {
    const std::string words = table.Text(kWordListNames[list]);
    for (const std::string_view word : Split(words, " \n")) {
      if (std::ranges::all_of(word, IsAscii)) {
        by_hash_[HashOfWord(word)] |= 1U << list;
      } else {
        not_ascii_.emplace_back(word, 1U << list);
      }
    }
  }
}

Cues CueWords::Read(std::string_view line) const {
  Cues cues;
  unsigned found = 0;
  std::uint64_t wording = 0;
  int words = 0;  // Of the message, without names.
  for (const std::string_view token : SplitUntrimmed(line, " \t")) {
    const bool is_name = IsName(token);
    for (std::string_view rest = token; !rest.empty();) {
      const std::size_t length = WordLength(rest);
      const std::uint64_t hash = HashOfWord(rest.substr(0, length));
      rest.remove_prefix(std::max<std::size_t>(length, 1));
      if (length == 0) continue;
      wording = wording * 31 + hash;
      if (words < kFirstWords) cues.first_words = Folded(wording);
      const auto entry = by_hash_.find(hash);
      const unsigned lists = entry == by_hash_.end() ? 0 : entry->second;
      const auto end = static_cast<std::size_t>(rest.data() - line.data());
      const bool is_level =
          (lists & kLevel) != 0 && (IsUpper(line[end - 1]) || rest.starts_with(']'));
      if (is_level && cues.message_start == 0 && end < kLongestLoggerName) {
        cues = {.first_words = Folded(wording), .message_start = static_cast<std::uint16_t>(end)};
        found = 0;
        words = 0;
      } else if (!is_name) {
        FindCounter(line.substr(cues.message_start), end - cues.message_start, lists, found, cues);
        found |= lists;
        ++words;
      }
    }
  }
  const std::string_view message = line.substr(cues.message_start);
  if (!std::ranges::all_of(message, IsAscii)) {
    for (const auto& [word, list] : not_ascii_)
      found |= message.find(word) != std::string_view::npos ? list : 0;
    for (const char c : message) wording = (c & 0x80) != 0 ? wording * 31 + (c & 0x7F) : wording;
    if (words < kFirstWords) cues.first_words = Folded(wording);
  }
  cues.wording = Folded(wording);
  Conclude(found, HasDecimal(message), cues);
  return cues;
}

}  // namespace batchtime::clock
