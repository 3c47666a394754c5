#include "extract/table/aligned.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/spelling.h"
#include "base/text.h"
#include "extract/fields/byte_vectors.h"

namespace batchtime {
namespace {

/// The size of the box-drawing character at `at` (U+2500 to U+257F), or zero.
std::size_t BoxDrawingAt(const char* at, const char* end) {
  return at[0] == '\xE2' && end - at > 2 && (at[1] == '\x94' || at[1] == '\x95') ? 3 : 0;
}

/// The first byte from `at` on for which `stops` holds, or `end`. It gets a byte or a vector.
template <typename Stops>
[[gnu::always_inline]] inline const char* FindByte(const char* at, const char* end,
                                                   const Stops& stops) {
  for (; end - at >= std::ptrdiff_t{sizeof(Bytes16)}; at += sizeof(Bytes16)) {
    const std::size_t found = FirstSet(Bytes16(stops(Load16(at))));
    if (found < sizeof(Bytes16)) return at + found;
  }
  while (at != end && !stops(static_cast<unsigned char>(*at))) ++at;
  return at;
}

/// Tells whether a text can be a cell of one column.
class CellTest {
 public:
  explicit CellTest(const AlignedColumn& column) : field_(column.field) {
    constexpr std::array<std::string_view, 6> kAnyText = {R"(\S.*?)", R"(\S.*)", ".*?",
                                                          ".*",       ".+?",     ".+"};
    if (column.cell) {
      kind_ = Contains(kAnyText, *column.cell) ? Kind::kAnyText : Kind::kPattern;
      pattern_.emplace(fmt::format("^(?:{})$", *column.cell));
      may_be_empty_ =
          kind_ == Kind::kAnyText ? column.cell->starts_with(".*") : pattern_->Matches("");
    } else if (field_ && field_->type != FieldType::kText) {
      kind_ = field_->type == FieldType::kPairs ? Kind::kAnyText : Kind::kValue;
    }
  }

  bool Fits(std::string_view cell, std::size_t words) const {
    constexpr std::size_t kMostValueWords = 6;  // As in `2 h 3 min 4 s`.
    switch (kind_) {
      case Kind::kAnyText: return true;
      case Kind::kPattern: return pattern_->Matches(cell);
      case Kind::kWord: return words == 1;
      default: break;
    }
    const bool may_have_blanks = field_->type >= FieldType::kDuration;
    if (words > (may_have_blanks ? kMostValueWords : 1)) return false;
    return field_->Read(cell, DecimalMark::kEither).fault != NumeralFault::kMalformed;
  }

  bool may_be_empty() const { return may_be_empty_; }
  bool is_single_word() const { return kind_ == Kind::kWord; }
  bool tells_digits_apart() const { return kind_ == Kind::kPattern && !pattern_->digit_blind(); }

 private:
  enum class Kind : std::uint8_t { kWord, kValue, kPattern, kAnyText };
  Kind kind_ = Kind::kWord;
  std::optional<Field> field_;
  std::optional<Pattern> pattern_;
  bool may_be_empty_ = false;
};

/// Shares the words of one row out among the columns.
class RowFitter {
 public:
  RowFitter(std::span<const AlignedColumn> columns, std::span<const CellTest> tests,
            std::span<const RowWord> words, std::span<std::string_view> cells)
      : columns_(columns),
        tests_(tests),
        words_(words),
        cells_(cells),
        tries_left_(kTriesPerWord * (words.size() + columns.size())) {}

  bool Fit() {
    if (words_.empty()) return false;
    const auto gaps = std::ranges::count(words_, true, &RowWord::after_gap);
    return (gaps > 1 && gaps < std::ssize(columns_) && FitByPosition()) || FitInOrder(0, 0);
  }

  /// After Fit has failed: the column and the word at which the cells between the gaps stopped
  /// fitting.
  std::pair<std::size_t, std::size_t> misfit() const { return misfit_.value_or(furthest_); }

 private:
  /// Keeps the search linear where several columns take any text.
  static constexpr std::size_t kTriesPerWord = 32;

  std::size_t NextGap(std::size_t word) const {
    while (++word < words_.size() && !words_[word].after_gap) {
    }
    return word;
  }

  bool TryCell(std::size_t column, std::size_t word, std::size_t end) {
    if (tries_left_ == 0) return false;
    --tries_left_;
    cells_[column] = Spanning(words_[word], words_[end - 1]);
    return tests_[column].Fits(cells_[column], end - word) && FitInOrder(column + 1, end);
  }

  /// A cell most likely ends at the next gap. Otherwise the shortest that leaves a fit is taken.
  bool FitInOrder(std::size_t column, std::size_t word) {
    if (column > furthest_.first) furthest_ = {column, word};
    if (column == columns_.size()) return word == words_.size();
    if (word < words_.size()) {
      const std::size_t gap = NextGap(word);
      if (TryCell(column, word, gap)) return true;
      if (!misfit_) misfit_ = furthest_;
      const std::size_t last = tests_[column].is_single_word() ? word + 1 : words_.size();
      for (std::size_t end = word + 1; end <= last && tries_left_ > 0; ++end) {
        if (end != gap && TryCell(column, word, end)) return true;
      }
    }
    cells_[column] = {};
    return tests_[column].may_be_empty() && FitInOrder(column + 1, word);
  }

  /// The row has lost its indentation, so each way of lining its outer cells up with the outer
  /// headings is tried.
  bool FitByPosition() {
    const char* const origin = words_.front().text.data();
    std::size_t last = words_.size() - 1;
    while (!words_[last].after_gap) --last;
    const std::array shifts = {columns_.front().start,
                               columns_.front().end - (words_[NextGap(0) - 1].text.end() - origin),
                               columns_.back().end - (words_.back().text.end() - origin),
                               columns_.back().start - (words_[last].text.data() - origin)};
    return std::ranges::any_of(shifts, [&](std::ptrdiff_t shift) { return FitShifted(shift); });
  }

  /// Each cell must start or end exactly where a heading does, so that none is a guess.
  bool FitShifted(std::ptrdiff_t shift) {
    std::ranges::fill(cells_, std::string_view());
    std::size_t column = 0;
    for (std::size_t word = 0; word < words_.size(); word = NextGap(word), ++column) {
      const std::string_view cell = Spanning(words_[word], words_[NextGap(word) - 1]);
      const std::ptrdiff_t start = shift + (cell.data() - words_.front().text.data());
      const std::ptrdiff_t end = start + std::ssize(cell);
      while (column < columns_.size() && columns_[column].start != start &&
             columns_[column].end != end)
        ++column;
      if (column == columns_.size() || !tests_[column].Fits(cell, NextGap(word) - word) ||
          (column + 1 < columns_.size() && columns_[column + 1].start < end))
        return false;
      cells_[column] = cell;
    }
    return true;
  }

  std::span<const AlignedColumn> columns_;
  std::span<const CellTest> tests_;
  std::span<const RowWord> words_;
  std::span<std::string_view> cells_;
  std::size_t tries_left_;
  std::pair<std::size_t, std::size_t> furthest_ = {0, 0};
  std::optional<std::pair<std::size_t, std::size_t>> misfit_;
};

class AlignedReader : public FieldReader {
 public:
  explicit AlignedReader(std::vector<AlignedColumn> columns)
      : columns_(std::move(columns)), tests_(columns_.begin(), columns_.end()) {}

  std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const override {
    thread_local std::vector<RowWord> words;
    words.clear();
    SplitWords(line, words);
    const std::size_t first = texts.size();
    texts.resize(first + columns_.size());
    const std::span cells = std::span(texts).subspan(first);
    if (!RowFitter(columns_, tests_, words, cells).Fit() || !Measures(cells)) {
      texts.resize(first);
      return std::nullopt;
    }
    std::size_t to = first;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].read) texts[to++] = cells[i];
    }
    texts.resize(to);
    return line;
  }

  std::string WhyUnread(std::string_view line) const override {
    std::vector<RowWord> words;
    SplitWords(line, words);
    FieldTexts cells(columns_.size());
    RowFitter fitter(columns_, tests_, words, cells);
    if (fitter.Fit()) return "it has no number";
    const auto [column, word] = fitter.misfit();
    if (column == columns_.size()) return Excerpt(words[word].text) + " is past the last column";
    const std::string heading = Excerpt(columns_[column].heading);
    if (word == words.size()) return "it has no cell for " + heading;
    return fmt::format("{} does not fit under {}", Excerpt(words[word].text), heading);
  }

  const Pattern* gate() const override { return nullptr; }
  bool Narrow(std::string_view /*line*/, AllowedVariation& variation) const override {
    variation.ids.clear();
    variation.longer_fractions = false;
    return std::ranges::none_of(tests_, &CellTest::tells_digits_apart);
  }

 private:
  /// False for a ruler or a sentence, whose words may fit the columns but hold no number.
  bool Measures(std::span<const std::string_view> cells) const {
    bool wants_number = false;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!columns_[i].read || !columns_[i].field->is_numeric()) continue;
      wants_number = true;
      if (std::ranges::any_of(cells[i], IsAlphanumeric)) return true;
    }
    return !wants_number;
  }

  std::vector<AlignedColumn> columns_;
  std::vector<CellTest> tests_;
};

}  // namespace

void SplitWords(std::string_view line, std::vector<RowWord>& words) {
  const char* const end = line.data() + line.size();
  const auto is_text = [](auto bytes) { return (bytes != ' ') & (bytes != '\t'); };
  const auto may_end_word = [](auto bytes) {
    return (bytes == ' ') | (bytes == '\t') | (bytes == 0xE2);
  };
  const char* word_end = nullptr;
  for (const char* at = line.data(); (at = FindByte(at, end, is_text)) != end;) {
    if (const std::size_t size = BoxDrawingAt(at, end)) {
      at += size;
      continue;
    }
    const char* const start = at;
    do {
      at = FindByte(at + 1, end, may_end_word);
    } while (at != end && !IsBlank(*at) && BoxDrawingAt(at, end) == 0);
    words.push_back({{start, at}, word_end == nullptr || start - word_end > 1 || *word_end != ' '});
    word_end = at;
  }
}

bool IsRuler(std::string_view line) {
  constexpr std::string_view kStrokes = "-=+|:_*~#. \t";
  const char* const end = line.data() + line.size();
  for (const char* at = line.data(); at != end;) {
    const std::size_t size =
        kStrokes.find(*at) != std::string_view::npos ? 1 : BoxDrawingAt(at, end);
    if (size == 0) return false;
    at += size;
  }
  return true;
}

std::unique_ptr<FieldReader> MakeAlignedReader(std::vector<AlignedColumn> columns) {
  return std::make_unique<AlignedReader>(std::move(columns));
}

}  // namespace batchtime
