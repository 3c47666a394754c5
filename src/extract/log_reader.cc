#include "extract/log_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "base/blame.h"
#include "base/pipeline.h"
#include "extract/apply/number_faults.h"
#include "extract/apply/open_tables.h"
#include "extract/document_finder.h"
#include "extract/document_reader.h"
#include "extract/fields/clean_text.h"
#include "extract/match/alike_lines.h"
#include "extract/table/row_joiner.h"

namespace batchtime {
namespace {

/// How far back a parser looks when its signature turns up.
constexpr std::size_t kReplayBytes = std::size_t{64} << 10;
/// How far a header's rows are sampled.
constexpr std::size_t kLookAhead = std::size_t{32} << 10;
/// A table without a known header must start within this many lines.
constexpr std::int64_t kMostTitleLines = 1000;

constexpr Problem kLongLine{"overlong_line", ""};
constexpr Problem kDamagedLine{"damaged_line", "It may be cut off, or spliced with another."};
constexpr Problem kBadRow{"unreadable_row", ""};
constexpr Problem kUnmatchedMarker{"unmatched_marker", ""};
constexpr Problem kOpenEnd{"unterminated_line", "It counts, but may have lost digits."};

/// Lines are numbered as grep does, unless the file has CR alone.
char NewlineOf(std::string_view head) {
  const bool cr_only = head.find('\n') == std::string_view::npos &&
                       head.find('\r') != std::string_view::npos &&
                       !head.starts_with('\r');  // As a progress bar does.
  return cr_only ? '\r' : '\n';
}

class LogReader {
 public:
  LogReader(Workers& workers, const Destination& destination, LogObserver* observer,
            std::string_view head)
      : book_(workers.book),
        destination_(destination),
        observer_(observer),
        head_(head.substr(0, head.find_last_of("\r\n") + 1)),
        newline_(NewlineOf(head)),
        runner_(destination, book_.series()),
        tables_(runner_),
        documents_(book_.catalogue(), destination.source, destination.diagnostics) {
    for (const auto& known : book_.catalogue().parsers) {
      key_.started.push_back((!book_.catalogue().detects || known == book_.catalogue().inferred) &&
                             known->signature().reads == Reads::kLines);
    }
    program_ = &book_.ProgramFor(key_);
  }

  /// On any thread. If the program changes before the chunk's turn, Apply matches it again.
  void Match(Workers::Slot& slot, Matcher& matcher) const {
    Chunk& chunk = slot.chunk;
    chunk.Truncate(CleanText(chunk.data(), chunk.text().size()));
    slot.matches.program = nullptr;
    try {
      matcher.Match(*program_, chunk.text(), 0, newline_, slot.matches);
    } catch (const Error&) {  // Apply meets it again, and knows the line.
      slot.matches.program = nullptr;
    }
  }

  /// In file order.
  void Apply(Workers::Slot& slot, Matcher& matcher) {
    slot.samples.Clear();
    slot.further_matches.clear();
    slot.replayed.clear();
    runner_.WriteTo(slot.samples);
    slot_ = &slot;
    const std::string_view text = slot.chunk.text();
    if (slot.chunk.lost_record) {
      Warn(kLongLine, line_,
           fmt::format("skipped a line longer than the limit of {} MiB", kMaxLineLength >> 20));
    }
    if (observer_ != nullptr) observer_->Saw(text, line_, newline_);
    documents_.Take(text, line_);
    line_ = Run(text, line_, &slot.matches, matcher, std::nullopt);
    if (book_.catalogue().detects && !slot.chunk.last) KeepRecent(recent_, text);
  }

  /// Apply, which also describes the chunk for a LogFollower.
  void ApplyAndDescribe(Workers::Slot& slot, Matcher& matcher, bool with_steps) {
    FollowedChunk& chunk = slot.followed;
    chunk.text = slot.chunk.text();
    chunk.newline = newline_;
    chunk.first_line = line_;
    chunk.steps.clear();
    chunk.matched_size = 0;
    runner_.NoteStepsIn(with_steps ? &chunk.steps : nullptr);
    Apply(slot, matcher);
    runner_.NoteStepsIn(nullptr);
    chunk.end_line = line_;
    // A parser that starts late goes back over earlier lines.
    if (!std::ranges::is_sorted(chunk.steps, {}, &StepLine::line))
      std::ranges::stable_sort(chunk.steps, {}, &StepLine::line);
  }

  /// On any thread.
  void Evaluate(Workers::Slot& slot) const {
    Evaluator evaluator(destination_.source, slot.diagnostics);
    slot.samples.Evaluate(evaluator);
  }

  std::vector<const Parser*> Finish() {
    runner_.Flush();
    tables_.CloseAll();
    std::vector<const Parser*> used = runner_.Finish();
    if (!book_.options().batch_marker.empty() && !marked_ &&
        std::ranges::any_of(used, &Parser::CanFollowMarker))
      Warn(kUnmatchedMarker, 0, "no line matches --batch-marker, so there are no batches");
    for (const auto& [parser, documents] : documents_.Finish()) {
      destination_.sink.EndSource();  // Each reader numbers its streams from zero.
      std::string_view text = documents;
      AddAllUnique(used, ReadDocuments(text, parser, book_, destination_, observer_));
    }
    return used;
  }

 private:
  void Warn(const Problem& problem, std::int64_t line, std::string_view message) {
    destination_.diagnostics.Add(problem, {destination_.source, line}, message);
  }

  void WarnOfNotice(const LineTest& test, std::int64_t line) {
    const LauncherNotice& notice = book_.prefix().notices()[test.parser];
    Warn({notice.kind, notice.hint}, line, notice.message);
  }

  /// Appends `text`, and keeps the last kReplayBytes and the byte before them.
  static void KeepRecent(std::string& recent, std::string_view text) {
    const std::size_t from_text = std::min(text.size(), kReplayBytes + 1);
    recent.erase(0, recent.size() - std::min(recent.size(), kReplayBytes + 1 - from_text));
    recent.append(text.substr(text.size() - from_text));
  }

  /// Applies all of `text`, to the parser `only` if there is one. Returns the next line's number.
  /// `matches` may hold those of its start.
  std::int64_t Run(std::string_view text, std::int64_t line, Matches* matches, Matcher& matcher,
                   std::optional<std::size_t> only) {
    for (std::size_t from = 0;; matches = nullptr) {
      if (matches == nullptr || matches->program != program_) {
        matches = &slot_->further_matches.emplace_back();
        try {
          matcher.Match(*program_, text, from, newline_, *matches);
        } catch (const Error& error) {
          throw Error(Place{destination_.source, line + matches->lines}.str() + ": " +
                      error.what());
        }
      }
      if (const Hit* last = ApplyHits(text, line, *matches, only)) {
        from = last->line_start + last->line_size;
        line += last->lines_before;
        continue;
      }
      from = matches->end;
      line += matches->lines;
      if (matches->signature != nullptr) {
        Start(*matches->signature, text.substr(0, from), line, matcher);
      } else if (from == text.size()) {
        return line;
      }
    }
  }

  void Start(const LineTest& signature, std::string_view before, std::int64_t line,
             Matcher& matcher) {
    if (observer_ != nullptr)
      observer_->Started(book_.catalogue().parsers[signature.parser]->signature().name,
                         *signature.reader->gate(), line);
    key_.started[signature.parser] = true;
    program_ = &book_.ProgramFor(key_);
    std::string& replayed = slot_->replayed.emplace_back(recent_);
    KeepRecent(replayed, before);
    if (replayed.size() > kReplayBytes)
      replayed.erase(replayed.begin(), std::ranges::find_if(replayed, EndsLine));
    const std::size_t size = replayed.size();
    replayed.append(Chunk::kPadding, '\0');
    Run({replayed.data(), size}, line - CountByte(replayed, newline_), nullptr, matcher,
        signature.parser);
  }

  /// Stops after a line that changes the program, and returns a hit of that line.
  const Hit* ApplyHits(std::string_view text, std::int64_t first_line, const Matches& matches,
                       std::optional<std::size_t> only) {
    const std::span hits = matches.hits.items();
    if (!only && !hits.empty())
      slot_->followed.matched_size = hits.back().line_start + hits.back().line_size;
    const Hit* taken = nullptr;  // The last one. A line belongs to the first parser that takes it.
    const Hit* changed = nullptr;
    const bool watched = only || observer_ != nullptr;
    for (const Hit *next = hits.data(), *end = next + hits.size(); next != end;) {
      if (changed != nullptr && next->line_start != changed->line_start) break;
      if (next->is_plain && !watched) {
        next = ApplyPlainHits(next, end, text, first_line, matches);
        continue;
      }
      const Hit& hit = *next++;
      if (hit.binding == nullptr && hit.test->kind == LineTest::Kind::kNotice) {
        const bool follows_another = &hit != hits.data() && (&hit)[-1].line_start == hit.line_start;
        if (follows_another) WarnOfNotice(*hit.test, first_line + hit.lines_before);
        continue;
      }
      const bool line_is_taken = taken != nullptr && taken->line_start == hit.line_start;
      if (line_is_taken && taken->test->parser != hit.test->parser) continue;
      if (only && !IsReplayed(hit, hits, *only)) continue;
      const std::int64_t line = first_line + hit.lines_before;
      bool takes = false;
      if (hit.binding != nullptr) [[likely]] {
        takes = ApplyRecord(hit, text, line, matches);
      } else {
        takes = Steer(hit, text, line, matches);
        if (program_ != matches.program) changed = &hit;
      }
      if (!takes) continue;
      taken = &hit;
      if (observer_ != nullptr) {
        observer_->Took(book_.catalogue().parsers[hit.test->parser]->parser(), *hit.test->rule,
                        line, line_is_taken ? "" : text.substr(hit.line_start, hit.line_size));
      }
    }
    return changed;
  }

  /// Nearly all hits are plain, so they have a loop of their own. Returns where they end.
  [[gnu::noinline]] const Hit* ApplyPlainHits(const Hit* hit, const Hit* end, std::string_view text,
                                              std::int64_t first_line, const Matches& matches) {
    AlikeLines alike(matches.hits.items());
    for (; hit != end && hit->is_plain; ++hit) {
      if (!IsInForce(*hit)) continue;
      const Record record = RecordOf(*hit, text, first_line + hit->lines_before, matches);
      if (runner_.Apply(record) && record.compiled->streaks)
        hit += ApplyStreak(record, *hit, alike, text, matches);
    }
    return hit;
  }

  /// After `hit`, whose record is `head`. Returns how many hits that has dealt with.
  [[gnu::noinline]] std::size_t ApplyStreak(const Record& head, const Hit& hit, AlikeLines& alike,
                                            std::string_view text, const Matches& matches) {
    if (!book_.options().short_cuts || !alike.IsWorthTrying()) return 0;
    const std::span line = alike.LineOf(hit);
    const std::uint32_t followers = alike.CountAfter(line);
    if (followers <= RuleRunner::kShortestStreak) return 0;
    rivals_.Clear();
    for (const Hit& other : line) {
      if (&other != &hit) rivals_.Add(RecordOf(other, text, head.line, matches));
    }
    const Hit& next = (&hit)[line.size()];
    const std::uint32_t applied =
        runner_.ApplyStreak({head, followers, next.lines_before - hit.lines_before,
                             next.first_number - hit.first_number, rivals_.items()});
    alike.NoteAttempt(applied > 0);
    if (ShortCutCounts* counts = book_.options().counts) counts->in_streaks += applied;
    return applied * line.size();
  }

  /// A row counts only under its own header.
  [[gnu::always_inline]] bool IsInForce(const Hit& hit) {
    return hit.test->kind != LineTest::Kind::kRow ||
           tables_.RowsOf(hit.test->parser, hit.rank) == hit.test;
  }

  [[gnu::always_inline]] static Record RecordOf(const Hit& hit, std::string_view text,
                                                std::int64_t line, const Matches& matches) {
    return {&*hit.test->compiled,
            hit.binding,
            matches.numbers.data() + hit.first_number,
            hit.rank,
            line,
            hit.test->compiled->digests ? hit.DigestIn(text) : 0};
  }

  /// Whether a parser that starts late gets this hit of an earlier line. It does not get the lines
  /// that another has had.
  static bool IsReplayed(const Hit& hit, std::span<const Hit> hits, std::size_t parser) {
    const auto is_others = [&](const Hit& other) {
      return other.test->kind == LineTest::Kind::kRecord && other.test->parser != parser;
    };
    if (hit.test->parser != parser || hit.test->kind == LineTest::Kind::kMarker) return false;
    return std::none_of(std::ranges::lower_bound(hits, hit.line_start, {}, &Hit::line_start),
                        std::ranges::upper_bound(hits, hit.line_start, {}, &Hit::line_start),
                        is_others);
  }

  /// Whether the hit's parser takes the line.
  [[gnu::always_inline]] bool ApplyRecord(const Hit& hit, std::string_view text, std::int64_t line,
                                          const Matches& matches) {
    if (!IsInForce(hit)) return false;
    const Record record = RecordOf(hit, text, line, matches);
    if (!(record.compiled->holds_rows ? tables_.AddRow(record) : runner_.Apply(record)))
      return false;
    const std::string_view whole(text.data() + hit.line_start, hit.line_size);
    if (hit.faulty) ReportFaults(record, whole, destination_);
    if (hit.touches_end) WarnOfOpenEnd(whole, line);
    return true;
  }

  void WarnOfOpenEnd(std::string_view text, std::int64_t line) {
    Warn(kOpenEnd, line, "a value touches the end of the input in " + Excerpt(text));
  }

  /// The same for a hit that is no record.
  [[gnu::noinline]] bool Steer(const Hit& hit, std::string_view text, std::int64_t line,
                               const Matches& matches) {
    const LineTest& test = *hit.test;
    const Numeral* numbers = matches.numbers.data() + hit.first_number;
    const std::string_view whole(text.data() + hit.line_start, hit.line_size);
    if (test.kind == LineTest::Kind::kMarker) {
      marked_ = true;
      runner_.Mark(hit.rank, numbers->ok() ? numbers->value.ToInteger() : std::nullopt);
      return false;
    }
    if (test.kind == LineTest::Kind::kHeader) return OpenTable(hit, text, line);

    const LineTest* rows = tables_.RowsOf(test.parser, hit.rank);
    if (test.rule->table && (rows == nullptr || rows->rule != test.rule)) return false;
    if (test.kind == LineTest::Kind::kTableEnd) {
      tables_.Close(test.parser, hit.rank, hit.DigestIn(text));
      return true;
    }
    if (!test.rule->table) {
      Warn(kDamagedLine, line, "cannot read what looks like a timing in " + Excerpt(whole));
      return false;
    }
    if (TakesAnyHeader(*test.rule->table) && OpenTable(hit, text, line)) return true;
    if (std::ranges::any_of(whole, IsDigit)) WarnOfRow(*rows->reader, whole, line);
    return false;
  }

  void WarnOfRow(const FieldReader& rows, std::string_view whole, std::int64_t line) {
    const std::string_view row = rows.wants_whole_line() ? whole : book_.prefix().Split(whole).body;
    Warn(kBadRow, line,
         fmt::format("left out a row that does not fit its header, since {}: {}",
                     rows.WhyUnread(row), Excerpt(whole)));
  }

  /// Near the start they come from the head, so that the size of a chunk has no say in a guess.
  std::string_view LinesAfter(std::string_view header, std::string_view text) const {
    std::string_view lines(header.end(), text.end());
    if (const std::size_t at = head_.find(header);
        lines.size() < kLookAhead && at != std::string::npos) {
      const std::string_view in_head = std::string_view(head_).substr(at + header.size());
      if (in_head.starts_with(lines)) lines = in_head;
    }
    return lines.size() > kLookAhead ? lines.substr(0, lines.find_last_of("\r\n", kLookAhead))
                                     : lines;
  }

  bool OpenTable(const Hit& hit, std::string_view text, std::int64_t line) {
    if (line == header_line_ && hit.line_start == header_start_) return false;
    const std::string_view whole = text.substr(hit.line_start, hit.line_size);
    const HeaderLine header{whole, book_.prefix().Split(whole).body, LinesAfter(whole, text),
                            hit.test->kind != LineTest::Kind::kHeader};
    const LineTest* rows = WithCulprit(Place{destination_.source, line}.str(),
                                       [&] { return book_.RowsUnder(*hit.test, header); });
    key_.seeks_any_header &= rows == nullptr && line < kMostTitleLines;
    if (rows != nullptr) {
      constexpr std::size_t kLayoutsKept = 8;
      header_line_ = line;
      header_start_ = hit.line_start;
      tables_.Open(*rows, rows->reader->wants_whole_line() ? Symbol() : hit.rank);
      if (key_.rows.size() > kLayoutsKept) {
        std::erase_if(key_.rows, [&](const LineTest* old) { return !tables_.IsOpen(old); });
      }
      AddUnique(key_.rows, rows);
    }
    program_ = &book_.ProgramFor(key_);
    return rows != nullptr;
  }

  RuleBook& book_;
  const Destination& destination_;
  LogObserver* observer_;
  std::string head_;
  char newline_;
  RuleRunner runner_;
  OpenTables tables_;
  DocumentFinder documents_;
  bool marked_ = false;
  Workers::Slot* slot_ = nullptr;  // The one that is being applied.
  Buffer<Record> rivals_;          // Of the head of a streak.
  ProgramKey key_;
  std::atomic<const Program*> program_;
  std::int64_t line_ = 1;
  std::string recent_;
  std::int64_t header_line_ = 0;
  std::uint32_t header_start_ = 0;
};

std::vector<const Parser*> ReadLines(Input& input, Workers& workers, const Destination& destination,
                                     LogObserver* observer, LogFollower* follower) {
  LogReader reader(workers, destination, observer,
                   input.bytes.Peek(kReplayBytes, input.control.live));
  const Framing framing = LineFraming();
  ChunkReader chunks(input, framing, workers.book.options().chunk_size);

  Pipeline pipeline;
  pipeline.read = [&](std::size_t slot) {
    Chunk& chunk = workers.slots[slot].chunk;
    if (!chunks.Next(chunk)) return false;
    if (chunk.last && input.broken_off()) chunk.Truncate(framing.last_end(chunk.text()));
    return true;
  };
  pipeline.ended = [&] { return chunks.ended(); };
  const std::size_t threads = input.control.follow ? 1 : workers.matchers.size();
  using enum Pipeline::Order;
  pipeline.stages = {{kAny,
                      [&](std::size_t slot, std::size_t thread) {
                        reader.Match(workers.slots[slot], workers.matchers[thread]);
                      }},
                     {kAsRead,
                      [&](std::size_t slot, std::size_t thread) {
                        workers.slots[slot].followed.slot = slot;
                        follower != nullptr
                            ? reader.ApplyAndDescribe(workers.slots[slot], workers.matchers[thread],
                                                      follower->wants_steps())
                            : reader.Apply(workers.slots[slot], workers.matchers[thread]);
                      }},
                     {kAny,
                      [&](std::size_t slot, std::size_t thread) {
                        reader.Evaluate(workers.slots[slot]);
                        if (follower != nullptr)
                          follower->Scan(workers.slots[slot].followed, thread);
                        // The last chunk, which is all of a small file, is not worth a table of the
                        // thread's own.
                        if (threads > 1 && !workers.slots[slot].chunk.last)
                          destination.sink.Prepare(workers.slots[slot].samples.block, thread);
                      }},
                     {kAsRead, [&](std::size_t slot, std::size_t /*thread*/) {
                        destination.sink.Commit(workers.slots[slot].samples.block);
                        if (follower != nullptr) follower->Follow(workers.slots[slot].followed);
                      }}};
  RunPipeline(pipeline, threads);
  for (Workers::Slot& slot : workers.slots)
    destination.diagnostics.AddAll(std::exchange(slot.diagnostics, {}));
  return reader.Finish();
}

/// Only then are quotes those of cells. In a log they are just text.
bool ExpectsAnyTable(const Catalogue& catalogue) {
  const auto any_table = [](const Rule& rule) { return rule.table && TakesAnyHeader(*rule.table); };
  const auto has_quotes = [](const Rule& rule) {
    return rule.table && std::string_view(",;").find(rule.table->separator.value_or(' ')) !=
                             std::string_view::npos;
  };
  if (catalogue.inferred)
    return std::ranges::any_of(catalogue.inferred->parser().rules, has_quotes);
  return !catalogue.detects && std::ranges::any_of(catalogue.parsers, [&](const auto& known) {
    return std::ranges::any_of(known->parser().rules, any_table);
  });
}

}  // namespace

Workers::Workers(RuleBook& rule_book, std::size_t threads)
    : book(rule_book), slots(kSlotsPerThread * threads) {
  for (std::size_t i = 0; i < threads; ++i) matchers.emplace_back(book);
}

std::vector<const Parser*> ReadLog(Input& input, Workers& workers, const Destination& destination,
                                   LogObserver* observer, LogFollower* follower) {
  if (!ExpectsAnyTable(workers.book.catalogue()))
    return ReadLines(input, workers, destination, observer, follower);
  RowJoiner joiner(input.bytes);
  PeekableSource joined(joiner);
  Input rows{input.name, input.in_archive, joined, input.control, input.cut_off};
  return ReadLines(rows, workers, destination, observer, follower);
}

}  // namespace batchtime
