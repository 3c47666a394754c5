#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "extract/fields/byte_vectors.h"
#include "extract/match/cache/line_plan.h"

namespace batchtime {

/// All lines of a shape that also have the same labels.
struct KnownLine {
  /// Each byte of such a line, less `low`, is at most `range`.
  struct Bounds {
    std::array<Bytes16, 2> low;
    std::array<Bytes16, 2> range;
  };
  static constexpr std::size_t kBoundsWidth = 2 * sizeof(Bytes16);

  std::size_t size = 0;
  std::span<const Bounds> bounds;
  std::size_t last_seen = 0;  ///< Its latest position in the LinePredictor.
  const LinePlan* plan = nullptr;
  const Binding* const* bindings = nullptr;  ///< One for each of the plan's hits.
  /// What last came where this line was expected: mostly its numbers in other widths.
  std::array<KnownLine*, 3> stand_ins = {};

  /// Whether `text` starts with such a line, ended by LF or CR.
  [[gnu::always_inline]] bool Starts(std::string_view text) const {
    if (size >= text.size() || (text[size] != '\n' && text[size] != '\r')) return false;
    Bytes16 outside{};
    const char* bytes = text.data();
    for (const Bounds& block : bounds) {
      outside |= Excess(Load16(bytes) - block.low[0], block.range[0]) |
                 Excess(Load16(bytes + sizeof(Bytes16)) - block.low[1], block.range[1]);
      bytes += kBoundsWidth;
    }
    return IsZero(outside);
  }
};

/// Guesses each line from what followed the last time that the log was at this point of its loop.
class LinePredictor {
 public:
  /// Before any other call. Most programs of a small log never guess.
  void Start() { lines_.resize(kLength); }
  /// Null unless `text` starts with the guess.
  [[gnu::always_inline]] KnownLine* Guess(std::string_view text) {
    constexpr std::size_t kAhead = 6;
    const auto* soon = reinterpret_cast<const char*>(lines_[(cursor_ + kAhead) % kLength]);
    if (soon != nullptr) {
      for (const int offset : {0, 64, 128, 192}) __builtin_prefetch(soon + offset);
    }
    KnownLine* line = lines_[cursor_ % kLength];
    if (line == nullptr || line->Starts(text)) return line;
    for (KnownLine* other : line->stand_ins) {
      if (other == nullptr || other->Starts(text)) return other;
    }
    return nullptr;
  }

  void RecordGuessed(KnownLine* line) {
    missed_ = false;
    ++cursor_;
    line->last_seen = end_;
    lines_[end_++ % kLength] = line;
  }
  /// `line` may be null.
  void RecordMissed(KnownLine* line);

 private:
  static constexpr std::size_t kLength = 1 << 14;

  std::vector<KnownLine*> lines_;
  std::size_t end_ = 0;
  std::size_t cursor_ = 0;
  bool missed_ = true;
};

}  // namespace batchtime
