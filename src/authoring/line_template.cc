#include "authoring/line_template.h"

#include <array>

#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"
#include "pattern/pattern.h"

namespace batchtime {
namespace {

using PieceKind = Piece::Kind;

std::string_view MatchAtStart(const Regex& regex, std::string_view text) {
  std::array<std::string_view, 1> match;
  return regex.Search(text, 0, match) ? match[0] : std::string_view();
}

Piece NextPiece(std::string_view text, bool after_word) {
  static const Regex kDuration("^(?:" + FieldExpression(FieldType::kDuration, false) + ")");
  static const Regex kNumber(R"(^(?:-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf)\b))");
  static const Regex kWord(R"(^[A-Za-z_\x80-\xFF](?:[\w\x80-\xFF]|[-./]+[\w\x80-\xFF])*)");
  static const Regex kHash(R"(^\d+[A-Za-z]\w*\d\w*)");
  if (IsBlank(text.front()))
    return {PieceKind::kBlank, std::string(text.substr(0, text.find_first_not_of(" \t")))};
  const bool is_dash = after_word && (text.front() == '-' || text.front() == '.');
  if (const std::string_view number = is_dash ? "" : MatchAtStart(kNumber, text); !number.empty()) {
    const std::string_view duration = MatchAtStart(kDuration, text);
    const Numeral seconds = duration.empty() ? Numeral{Decimal(), NumeralFault::kAbsent}
                                             : ReadDuration(duration, DecimalMark::kPoint);
    if (seconds.ok())
      return {PieceKind::kTiming, std::string(duration), "duration", "", seconds.value};
    const std::string_view hash = MatchAtStart(kHash, text);
    if (hash.size() > number.size()) return {PieceKind::kWord, std::string(hash)};
    return {PieceKind::kNumber, std::string(number)};
  }
  const std::string_view word = MatchAtStart(kWord, text);
  return word.empty() ? Piece{PieceKind::kSign, std::string(1, text.front())}
                      : Piece{PieceKind::kWord, std::string(word)};
}

/// The words before a number, the nearest first, as far as they form one phrase.
std::vector<Piece*> WordsBefore(std::vector<Piece>& pieces, std::size_t at) {
  std::vector<Piece*> words;
  while (at-- > 0 && words.size() < 3) {
    Piece& piece = pieces[at];
    const std::string_view signs = words.empty()                                  ? ":=\"'()[]#"
                                   : FindTimeScale(words.back()->text) != nullptr ? "(["
                                                                                  : "";
    if (piece.kind == PieceKind::kWord) {
      words.push_back(&piece);
    } else if (piece.kind != PieceKind::kBlank &&
               (piece.kind != PieceKind::kSign ||
                signs.find(piece.text) == std::string_view::npos)) {
      break;
    }
  }
  return words;
}

/// Takes a unit from `time (ms)` or `time_ms`.
std::string TakeUnitWord(std::vector<Piece*>& words, std::string& name) {
  if (words.size() > 1 && FindTimeScale(words[0]->text) != nullptr) {
    words[0]->kind = PieceKind::kName;
    std::string unit = words[0]->text;
    words.erase(words.begin());
    name = ToIdentifier(words[0]->text);
    return unit;
  }
  const std::size_t bar = name.rfind('_');
  std::string suffix = bar == std::string::npos ? "" : name.substr(bar + 1);
  if (FindTimeScale(suffix) == nullptr || suffix == "min" || suffix == "h" ||
      name.ends_with("_per_" + suffix))
    return "";
  name.erase(bar);
  return suffix;
}

void Interpret(std::vector<Piece>& pieces, std::size_t at) {
  static const Regex kTimeWord("(?:time|latency|elapsed|duration|took)$|^(?:time|t)_");
  static const Regex kVagueWord("time|took|in|after|for|at|of|is|was|cost|");
  static const Regex kBatchWord("(?:global_?)?step|it(?:er(?:ation)?)?|batch(?:_idx)?");
  static const Regex kIgnoredWord("eta|remaining|left|timeout|timestamp|date");
  Piece& number = pieces[at];
  std::vector<Piece*> words = WordsBefore(pieces, at);
  std::string name = words.empty() ? "" : ToIdentifier(words[0]->text);
  const bool clock = number.text.find(':') != std::string::npos;
  if (kIgnoredWord.MatchesWhole(name) || (clock && !kTimeWord.Matches(name))) {
    number.kind = PieceKind::kNumber;
    return;
  }
  if (number.kind == PieceKind::kNumber) {
    const std::optional<Decimal> value = ParseDecimal(number.text);
    if (ParseInteger(number.text) && (name == "epoch" || kBatchWord.MatchesWhole(name))) {
      number = {PieceKind::kCounter, number.text, "int", name == "epoch" ? name : "batch"};
      words[0]->kind = PieceKind::kName;
      return;
    }
    const std::string unit = words.empty() ? "" : TakeUnitWord(words, name);
    if (!value || (unit.empty() && !kTimeWord.Matches(name))) return;
    number = {PieceKind::kTiming, number.text, unit.empty() ? "number" : unit, "",
              unit.empty() ? *value : *value * *FindTimeScale(unit)};
  }
  // A word with digits, such as conv1, is one of many things that are timed alike.
  if (std::ranges::any_of(name, IsDigit) && !kTimeWord.Matches(name)) name.clear();
  if (!name.empty()) words[0]->kind = PieceKind::kName;
  if (name == "time" && words.size() > 1 &&
      std::ranges::none_of(words[1]->text, [](char c) { return c < 'a' || c > 'z'; })) {
    words[1]->kind = PieceKind::kName;
    name = words[1]->text + "_time";
  }
  std::erase_if(name, [](char c) { return (c & 0x80) != 0; });
  const bool reserved =
      name == "batch" || name == "epoch" || name == "step" || name == "data" || name == "run";
  number.name = kVagueWord.MatchesWhole(name) || name.starts_with('_')
                    ? "time"
                    : name + (reserved ? "_time" : "");
}

}  // namespace

std::vector<Piece> CutIntoPieces(std::string_view line) {
  std::vector<Piece> pieces;
  for (; !line.empty(); line.remove_prefix(pieces.back().text.size())) {
    pieces.push_back(NextPiece(line, !pieces.empty() && pieces.back().kind >= PieceKind::kWord));
  }
  std::vector<std::string> counters;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    if (pieces[at].kind == PieceKind::kNumber || pieces[at].kind == PieceKind::kTiming)
      Interpret(pieces, at);
    // In `step 5 batch 32`, the second is a size.
    if (pieces[at].kind == PieceKind::kCounter && Contains(counters, pieces[at].name))
      pieces[at].kind = PieceKind::kNumber;
    if (pieces[at].kind == PieceKind::kCounter) counters.push_back(pieces[at].name);
  }
  std::vector<std::string> names;
  for (const Piece& piece : pieces) {
    if (piece.kind == PieceKind::kTiming) names.push_back(piece.name);
  }
  names = UniqueNames(names);
  auto name = names.begin();
  for (Piece& piece : pieces) {
    if (piece.kind == PieceKind::kTiming) piece.name = *name++;
  }
  return pieces;
}

}  // namespace batchtime
