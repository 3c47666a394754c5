#include "extract/matcher.h"

#include <algorithm>
#include <cstring>

#include "extract/text_scan.h"

namespace batchtime {

/// What a thread has learnt about the lines that one program meets.
struct Matcher::Memory {
  Memory(const Program& program, const RuleBook& book)
      : resolver(program, book), scratch(program.literals.MakeScratch()) {}

  LineResolver resolver;
  LiteralSet::Scratch scratch;
  ShapeCache cache;
  bool dense = false;
  int chunks_without_cache = 0;
};

/// One call of Match.
class Matcher::Pass {
 public:
  Pass(Matcher& matcher, Memory& memory, std::string_view text, char newline, Matches& out)
      : matcher_(matcher),
        memory_(memory),
        text_(text),
        newline_(newline),
        out_(out),
        caching_(memory.chunks_without_cache == 0 && !matcher.book_.options().plain) {}

  void Run(std::size_t from) {
    out_.end = from;
    const bool every_line =
        memory_.dense || !out_.program->unfiltered.empty() || matcher_.book_.options().plain;
    every_line ? WalkEveryLine() : WalkCandidates();
    Adapt(out_.end - from);
  }

 private:
  void Adapt(std::size_t bytes) {
    constexpr std::size_t kEnoughToJudge = 16 << 10;
    constexpr int kChunksAside = 64;
    if (bytes < kEnoughToJudge && !memory_.cache.full()) return;
    memory_.dense = 3 * candidate_bytes_ > bytes;
    if (!caching_) {
      memory_.chunks_without_cache = std::max(0, memory_.chunks_without_cache - 1);
    } else if (memory_.cache.full()) {
      memory_.cache.Clear();
      if (misses_ > lookups_ / 2) memory_.chunks_without_cache = kChunksAside;
    }
  }

  void WalkEveryLine() {
    std::size_t at = out_.end;
    std::string& buffer = matcher_.shapes_;
    if (buffer.size() <= text_.size()) buffer.resize(text_.size() + 1);
    char* const shapes = buffer.data();
    WriteShape(text_.substr(at), shapes + at);
    shapes[text_.size()] = '\n';

    Shape* previous = nullptr;
    while (at < text_.size()) {
      if (shapes[at] == '\n') {
        out_.lines += text_[at++] == newline_ ? 1 : 0;
        continue;
      }
      const std::string_view rest(shapes + at, text_.size() + 1 - at);
      Shape* shape = previous != nullptr ? previous->next : nullptr;
      std::size_t size = 0;
      if (shape != nullptr && rest.starts_with(shape->text)) {
        size = shape->text.size() - 1;
        ++lookups_;
      } else {
        size = rest.find('\n');
        shape = LookUp(rest.substr(0, size + 1), text_.substr(at, size));
        if (previous != nullptr) previous->next = shape;
      }
      previous = shape;
      if (!Take(shape, text_.substr(at, size))) return;
      at += size;
      if (at < text_.size()) out_.lines += text_[at++] == newline_ ? 1 : 0;
    }
    out_.end = text_.size();
  }

  void WalkCandidates() {
    const std::size_t from = out_.end;
    std::size_t counted = from;
    bool going = true;
    out_.program->literals.Scan(
        text_.substr(from), memory_.scratch, [&](unsigned, std::size_t offset) {
          std::size_t end = from + offset - 1;
          if (end < counted || EndsLine(text_[end])) return true;
          std::size_t start = end;
          while (start > counted && !EndsLine(text_[start - 1])) --start;
          while (end < text_.size() && !EndsLine(text_[end])) ++end;
          out_.lines += CountByte(text_.substr(counted, start - counted), newline_);
          counted = end;

          const std::string_view line = text_.substr(start, end - start);
          std::string& shape = matcher_.shapes_;
          if (shape.size() <= line.size()) shape.resize(line.size() + 1);
          WriteShape(line, shape.data());
          shape[line.size()] = '\n';
          return going = Take(LookUp({shape.data(), line.size() + 1}, line), line);
        });
    if (!going) return;
    out_.lines += CountByte(text_.substr(counted), newline_);
    out_.end = text_.size();
  }

  /// Null where the cache is of no use.
  Shape* LookUp(std::string_view shape, std::string_view line) {
    if (!caching_ || line.size() > ShapeCache::kLongestLine) return nullptr;
    ++lookups_;
    if (Shape* known = memory_.cache.Find(shape)) return known;
    ++misses_;
    return memory_.cache.full() ? nullptr
                                : &memory_.cache.Add(shape, line, memory_.resolver.Resolve(line));
  }

  /// False if matching must stop at this line.
  bool Take(Shape* shape, std::string_view line) {
    if (shape == nullptr || !shape->digit_blind) {
      TakeResolved(memory_.resolver.Resolve(line), line);
    } else if (shape->candidate) {
      TakeCached(*shape, line);
    }
    if (!stops_) return true;
    out_.end = Offset(line) + (out_.signature != nullptr ? 0 : line.size());
    return false;
  }

  void TakeResolved(const Resolution& resolution, std::string_view line) {
    candidate_bytes_ += resolution.candidate ? line.size() : 0;
    for (const Resolution::Found& found : resolution.found) {
      const std::span texts =
          std::span(resolution.texts).subspan(found.first_text, found.trigger->field_count());
      const Symbol rank =
          found.after_prefix ? RankOf(resolution.rank, resolution.inner_rank) : Symbol();
      const auto& action = found.trigger->action;
      AddHit(*found.trigger, action ? &matcher_.binder_.Bind(*action, texts) : nullptr, rank,
             found.extent, line, [&](std::size_t field) { return texts[field]; });
    }
  }

  void TakeCached(Shape& shape, std::string_view line) {
    candidate_bytes_ += line.size();
    const Symbol rank = shape.rank.size == 0
                            ? Symbol()
                            : RankOf(shape.rank.In(line.data()), shape.inner_rank.In(line.data()));
    for (Shape::Found& found : shape.found) {
      AddHit(*found.trigger, found.trigger->action ? BindingOf(found, line.data()) : nullptr,
             found.after_prefix ? rank : Symbol(), found.extent.In(line.data()), line,
             [&](std::size_t field) { return found.fields[field].In(line.data()); });
    }
  }

  const Binding* BindingOf(Shape::Found& found, const char* line) {
    constexpr std::size_t kMostPackedDigits = 16;
    constexpr std::size_t kMostRemembered = 4096;
    const bool packs = found.label_digits.size() <= kMostPackedDigits;
    std::uint64_t digits = 0;
    if (packs) {
      for (const std::uint32_t at : found.label_digits) digits = digits << 4U | (line[at] & 0xF);
      if (const auto known = found.bindings.find(digits); known != found.bindings.end())
        return known->second;
    }
    boost::container::small_vector<std::string_view, 16> texts;
    for (const Shape::Span span : found.fields) texts.push_back(span.In(line));
    const Binding* binding =
        &matcher_.binder_.Bind(*found.trigger->action, {texts.data(), texts.size()});
    if (packs && found.bindings.size() < kMostRemembered) found.bindings.emplace(digits, binding);
    return binding;
  }

  template <typename FieldText>
  void AddHit(const Trigger& trigger, const Binding* binding, Symbol rank, std::string_view extent,
              std::string_view line, const FieldText& field_text) {
    if (out_.signature != nullptr) return;
    if (trigger.kind == Trigger::Kind::kSignature) {
      out_.signature = &trigger;
      stops_ = true;
      return;
    }
    Hit& hit = out_.hits.emplace_back(
        Hit{&trigger, binding, rank, 0, Offset(line), static_cast<std::uint32_t>(line.size()),
            static_cast<std::uint32_t>(out_.lines), static_cast<std::uint32_t>(out_.numbers.size()),
            false, false});
    if (binding == nullptr) {
      stops_ |= trigger.kind == Trigger::Kind::kHeader;
      hit.digest = HashBytes(extent);
      if (trigger.kind == Trigger::Kind::kMarker) out_.numbers.push_back(ReadCount(field_text(0)));
      return;
    }
    const Action& action = *trigger.action;
    if (action.digests) hit.digest = HashBytes(extent);
    for (const std::size_t field : action.numbers) {
      out_.numbers.push_back(ReadField(action, *binding, field, field_text(field)));
      hit.faulty |= out_.numbers.back().fault > NumeralFault::kAbsent;
    }
    if (*(line.data() + line.size()) != '\0') return;
    for (std::size_t field = 0; field < action.fields.size(); ++field) {
      hit.touches_end |= MayGoOn(field_text(field), line);
    }
  }

  /// Whether nothing follows the field, or only what could continue a number.
  static bool MayGoOn(std::string_view field, std::string_view line) {
    if (field.empty()) return false;
    const std::string_view after(field.data() + field.size(), line.data() + line.size());
    return after.size() <= 2 && after.find_first_not_of(".,:eE+-") == std::string_view::npos;
  }

  std::uint32_t Offset(std::string_view line) const {
    return static_cast<std::uint32_t>(line.data() - text_.data());
  }

  Matcher& matcher_;
  Memory& memory_;
  std::string_view text_;
  char newline_;
  Matches& out_;
  bool caching_;
  bool stops_ = false;
  std::size_t candidate_bytes_ = 0;
  std::size_t lookups_ = 0;
  std::size_t misses_ = 0;
};

Matcher::Matcher(RuleBook& book) : book_(book), binder_(book.series()) {}
Matcher::~Matcher() = default;

void Matcher::Match(const Program& program, std::string_view text, std::size_t from, char newline,
                    Matches& out) {
  constexpr std::size_t kMostPrograms = 16;
  if (memories_.size() >= kMostPrograms && !memories_.contains(&program)) memories_.clear();
  std::unique_ptr<Memory>& memory = memories_[&program];
  if (!memory) memory = std::make_unique<Memory>(program, book_);
  out.program = &program;
  out.hits.clear();
  out.numbers.clear();
  out.lines = 0;
  out.signature = nullptr;
  Pass(*this, *memory, text, newline, out).Run(from);
}

}  // namespace batchtime
