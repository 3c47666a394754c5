#include "extract/match/matcher.h"

#include <algorithm>
#include <array>
#include <span>

#include "extract/fields/clean_text.h"
#include "extract/match/cache/cache_policy.h"
#include "extract/match/cache/id_masks.h"
#include "extract/match/cache/shape_cache.h"
#include "extract/match/hit_writer.h"

namespace batchtime {
namespace {

constexpr std::size_t kLinesAtOnce = 32;

}  // namespace

/// What a thread has learnt about the lines that one program meets. None of it changes a result.
struct Matcher::Memory {
  Memory(const Program& program, RuleBook& book)
      : regexes(program, book), binder(book.series()), cache(binder) {}

  RegexMatcher regexes;

  Binder binder;
  ShapeCache cache;
  LinePredictor predictor;
  IdMasks masks;
  ShortLine short_line;
  CachePolicy policy;
};

/// One call of Match.
class Matcher::Walk {
 public:
  Walk(Matcher& matcher, Memory& memory, std::string_view text, std::size_t from, char newline,
       Matches& out)
      : memory_(memory),
        text_(text),
        newline_(newline),
        out_(out),
        writer_(text, memory.binder, from > 0, out),
        shape_(matcher.shape_.get()),
        options_(matcher.book_.options()),
        every_line_(!options_.short_cuts || memory.policy.dense() ||
                    !out.program->unfiltered.empty()),
        uses_shapes_(options_.short_cuts && memory.policy.shapes()),
        masks_(options_.short_cuts && memory.policy.masks()),
        cuts_fractions_(uses_shapes_ && memory.policy.cuts_fractions()),
        guesses_(options_.short_cuts && every_line_ && memory.policy.guesses()) {}

  void Run(std::size_t from) {
    if (guesses_) memory_.predictor.Start();
    out_.end = every_line_ ? WalkEveryLine(from) : WalkCandidates(from);

    counts_.bytes = out_.end - from;
    counts_.tried_guesses = guesses_;
    if (options_.counts != nullptr) Count(*options_.counts);
    memory_.policy.Adapt(counts_, memory_.cache.full());
    // Shapes that were learnt before do not say whether they stretch.
    const bool starts_cutting = !cuts_fractions_ && memory_.policy.cuts_fractions();
    if (!memory_.cache.full() && !starts_cutting) return;
    memory_.cache.Clear();
    memory_.predictor = {};
  }

 private:
  struct ShapedLine {
    const char* start;
    ShapeText text;
    const Shape* shape;
  };

  void Count(ShortCutCounts& counts) const {
    const auto count = [](std::size_t lines) { return static_cast<std::int64_t>(lines); };
    if (!every_line_)
      counts.without_literal += std::max<std::int64_t>(0, out_.lines - count(counts_.looked_up));
    (masks_ ? counts.with_ids_blanked : counts.by_shape) += count(counts_.found_shapes);
    counts.by_telling_digits += count(counts_.found_variants);
    counts.with_fractions_cut += count(counts_.found_short);
    counts.predicted += count(counts_.guessed);
  }

  /// Past the end of the line at `end`, which may be the NUL after the text.
  [[gnu::always_inline]] const char* SkipLineEnd(const char* end) {
    if (end[0] == '\n' && newline_ == '\n') [[likely]] {
      ++out_.lines;
      return end + 1;
    }
    const bool crlf = end[0] == '\r' && end[1] == '\n';
    out_.lines += crlf || end[0] == newline_ ? 1 : 0;
    return end + (crlf ? 2 : 1);
  }

  /// Takes lines for as long as they are the ones expected.
  [[gnu::noinline]] const char* TakeGuessed(const char* at) {
    LinePredictor& predictor = memory_.predictor;
    const char* const end = text_.end();
    std::size_t guessed = 0;
    std::size_t candidate_bytes = 0;
    for (; at < end; ++guessed) {
      KnownLine* line = predictor.Guess({at, end});
      if (line == nullptr) break;
      predictor.RecordGuessed(line);
      candidate_bytes += line->plan->candidate ? line->size : 0;
      writer_.Write(*line, at);
      at = SkipLineEnd(at + line->size);
    }
    counts_.guessed += guessed;
    counts_.candidate_bytes += candidate_bytes;
    return at;
  }

  /// Takes lines for as long as their shapes have a plan. A lookup waits for its hash and then for
  /// memory, so several lines are looked up together, and their waits overlap.
  [[gnu::noinline]] const char* TakePlanned(const char* at) {
    std::array<ShapedLine, kLinesAtOnce> room;
    for (std::size_t count = 1; at < text_.end(); count = std::min(2 * count, room.size())) {
      const std::span lines = masks_ ? ShapeLines<true>(at, std::span(room).first(count))
                                     : ShapeLines<false>(at, std::span(room).first(count));
      for (ShapedLine& line : lines) line.shape = FindShape(line.start, line.text);
      for (const auto& [start, text, shape] : lines) {
        if (shape == nullptr || !shape->reusable) return start;
        ++counts_.looked_up;
        CountFound(*shape);
        writer_.Write(*shape, {start, text.size}, memory_.cache);
        at = SkipLineEnd(start + text.size);
      }
    }
    return at;
  }

  /// Fills in the lines from `at` on, and returns as many as there are.
  template <bool Masks>
  [[gnu::noinline]] std::span<ShapedLine> ShapeLines(const char* at, std::span<ShapedLine> lines) {
    std::size_t count = 0;
    const char* const end = text_.end();
    for (char* shape = shape_; count < lines.size() && at < end; ++count) {
      const ShapeText text = Masks ? ShapeOf(at, shape) : CopyShape(at, shape);
      lines[count].start = at;
      lines[count].text = {text.bytes, text.size, text.hash};
      shape += text.padded_size();
      at += text.size + 1;
      // As a branch, so that the next line need not wait for these bytes.
      if (at[-1] == '\r' && at[0] == '\n') [[unlikely]]
        ++at;
    }
    return lines.first(count);
  }

  /// Takes a line by the shape of its short copy, and returns its size; nothing if it cannot.
  std::optional<std::size_t> TakeByShortCopy(const char* line) {
    ShortLine& copy = memory_.short_line;
    const std::optional<std::size_t> size = copy.Copy(line);
    if (!size || *size == 0 || !MayBeCached(line, *size)) return std::nullopt;
    const ShapeText text = CopyShape(copy.text().data(), shape_);
    const Shape* shape = memory_.cache.FindShape(text, copy.text().data());
    if (shape == nullptr && copy.has_long_fraction() && !memory_.cache.full()) {
      const Resolution& found =
          memory_.regexes.Resolve(copy.text(), AllowedVariation{.longer_fractions = true});
      memory_.cache.AddShape(
          text, copy.text(), found,
          found.variation && found.variation->longer_fractions && copy.KeepsFractionsWhole(found));
      shape = memory_.cache.FindShape(text, copy.text().data());
    }
    if (shape == nullptr || !shape->reusable || (copy.has_long_fraction() && !shape->stretches))
      return std::nullopt;
    ++counts_.looked_up;
    counts_.found_short += copy.has_long_fraction() ? 1 : 0;
    CountFound(*shape);
    writer_.Write(*shape, {line, *size}, memory_.cache, copy);
    return size;
  }
  const char* TakeByShortCopies(const char* at) {
    for (std::optional<std::size_t> size; at < text_.end() && (size = TakeByShortCopy(at));)
      at = SkipLineEnd(at + *size);
    return at;
  }

  /// A line that the input's end may have cut short is always resolved.
  bool MayBeCached(const char* line, std::size_t size) const {
    return uses_shapes_ && size <= ShapeCache::kLongestLine && line[size] != '\0';
  }
  [[gnu::always_inline]] const Shape* FindShape(const char* line, const ShapeText& text) const {
    return MayBeCached(line, text.size) ? memory_.cache.FindShape(text, line) : nullptr;
  }
  void CountFound(const Shape& shape) {
    ++counts_.found_shapes;
    counts_.found_variants += shape.is_variant ? 1 : 0;
    counts_.candidate_bytes += shape.plan.candidate ? shape.size : 0;
  }

  [[gnu::always_inline]] ShapeText ShapeOf(const char* line, char* shape) {
    if (!masks_) return CopyShape(line, shape);
    const ShapeText guess = memory_.masks.CopyWithLastMask(line, shape);
    return memory_.cache.Knows(guess) ? guess : memory_.masks.CopyMaskedShape(line, shape);
  }

  /// Resolves a line whose shape is new, and keeps what it can for the next such line.
  const Resolution& Learn(std::string_view line, ShapeText text) {
    if (memory_.short_line.Copy(line.data()) && memory_.short_line.has_long_fraction())
      ++counts_.new_with_long_fractions;
    if (masks_) text = memory_.masks.CopyMaskedShape(line.data(), shape_);
    const AllowedVariation wished{
        {}, masks_ ? IdMasks::Suspects(line, text) : std::vector<std::string_view>()};
    if (memory_.cache.full() || (!wished.ids.empty() && !memory_.policy.TakeProbe()))
      return memory_.regexes.Resolve(line, std::nullopt);
    const Resolution& resolution = memory_.regexes.Resolve(line, wished);
    if (resolution.variation && !resolution.variation->ids.empty()) {
      memory_.masks.Learn(line, resolution.variation->ids);
      text = memory_.masks.CopyMaskedShape(line.data(), shape_);
    }
    if (memory_.cache.FindShape(text, line.data()) == nullptr)
      memory_.cache.AddShape(text, line, resolution);
    return resolution;
  }

  /// Both walks return where they stopped.
  std::size_t WalkEveryLine(std::size_t from) {
    const auto take_known = [&](const char* at) {
      if (cuts_fractions_) return TakeByShortCopies(at);
      return guesses_ ? TakeGuessed(at) : uses_shapes_ ? TakePlanned(at) : at;
    };
    for (const char* at = text_.data() + from; (at = take_known(at)) < text_.end();) {
      const ShapeText shape = ShapeOf(at, shape_);
      const std::size_t size = shape.size;
      KnownLine* line = nullptr;
      if (size > 0 && !LookUp({at, text_.end()}, shape, line)) {
        return static_cast<std::size_t>(at - text_.data()) + (out_.signature != nullptr ? 0 : size);
      }
      if (size > 0 && guesses_) memory_.predictor.RecordMissed(line);
      at = SkipLineEnd(at + size);
    }
    return text_.size();
  }

  std::size_t WalkCandidates(std::size_t from) {
    std::size_t counted = from;
    std::optional<std::size_t> stop;
    out_.program->literals.Scan(text_.substr(from), [&](unsigned /*id*/, std::size_t offset) {
      std::size_t start = from + offset;
      if (start < counted || EndsLine(text_[start])) return true;
      while (start > counted && !EndsLine(text_[start - 1])) --start;
      out_.lines += CountByte(text_.substr(counted, start - counted), newline_);
      if (const auto size = cuts_fractions_ ? TakeByShortCopy(&text_[start]) : std::nullopt) {
        counted = start + *size;
        return true;
      }
      const ShapeText shape = ShapeOf(&text_[start], shape_);
      counted = start + shape.size;
      KnownLine* unused = nullptr;
      if (!LookUp(text_.substr(start), shape, unused))
        stop = out_.signature != nullptr ? start : counted;
      return !stop;
    });
    if (!stop) out_.lines += CountByte(text_.substr(counted), newline_);
    return stop.value_or(text_.size());
  }

  /// Takes the line that `rest` starts with. False if matching must stop there.
  bool LookUp(std::string_view rest, const ShapeText& text, KnownLine*& known) {
    const std::size_t size = text.size;
    const std::string_view line(rest.data(), size);
    ++counts_.looked_up;
    const Shape* shape = FindShape(line.data(), text);
    if (shape == nullptr || !shape->reusable) {
      const Resolution& resolution = shape == nullptr && MayBeCached(line.data(), size)
                                         ? Learn(line, text)
                                         : memory_.regexes.Resolve(line, std::nullopt);
      counts_.new_shapes += shape == nullptr ? 1 : 0;
      counts_.candidate_bytes += resolution.candidate ? size : 0;
      return writer_.Write(resolution, line);
    }
    CountFound(*shape);
    known = guesses_ ? memory_.cache.FindOrAddLine(*shape, rest) : nullptr;
    counts_.new_lines += known != nullptr && known->last_seen == 0 ? 1 : 0;
    known != nullptr ? writer_.Write(*known, line.data())
                     : writer_.Write(*shape, line, memory_.cache);
    return true;
  }

  Memory& memory_;
  std::string_view text_;
  char newline_;
  Matches& out_;
  HitWriter writer_;
  char* shape_;
  const ExtractOptions& options_;
  bool every_line_;
  bool uses_shapes_;
  bool masks_;
  bool cuts_fractions_;
  bool guesses_;
  CachePolicy::ChunkCounts counts_;
};

Matcher::Matcher(RuleBook& book) : book_(book) {}
Matcher::~Matcher() = default;

void Matcher::Match(const Program& program, std::string_view text, std::size_t from, char newline,
                    Matches& out) {
  constexpr std::size_t kMostPrograms = 16;
  if (memories_.size() >= kMostPrograms && !memories_.contains(&program)) memories_.clear();
  std::unique_ptr<Memory>& memory = memories_[&program];
  if (!memory) memory = std::make_unique<Memory>(program, book_);
  constexpr std::size_t kShapePadding = Chunk::kPadding + kLinesAtOnce * sizeof(Bytes16);
  if (text.size() + kShapePadding > shape_size_) {
    shape_size_ = 2 * text.size() + kShapePadding;
    shape_ = std::make_unique_for_overwrite<char[]>(shape_size_);  // NOLINT(*-avoid-c-arrays)
  }
  out.program = &program;
  out.hits.Clear();
  out.numbers.Clear();
  out.bindings.Clear();
  out.cached_bindings = memory->binder.store();
  out.lines = 0;
  out.signature = nullptr;
  Walk(*this, *memory, text, from, newline, out).Run(from);
}

}  // namespace batchtime
