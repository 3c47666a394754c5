#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "extract/compile/compiled_rule.h"
#include "extract/compile/literal_set.h"
#include "extract/fields/prefix.h"
#include "extract/table/table_layout.h"
#include "input/chunk_reader.h"
#include "parser/catalogue.h"
#include "sample/series_pool.h"

namespace batchtime {

/// Something to look for in each line.
struct LineTest {
  enum class Kind : std::uint8_t {
    kSignature,  ///< Of a parser that has not started yet.
    kMarker,     ///< `--batch-marker`
    kRecord,
    kHeader,
    kRow,
    kTableEnd,
    kResemblance,  ///< Looks like a rule's line; counts only where no rule read it.
    kNotice,       ///< Of a launcher; counts only on a line that a parser has a use for.
  };
  Kind kind;
  std::size_t parser;  ///< In the catalogue; for a notice, among the prefix's.
  const Rule* rule;
  std::shared_ptr<const FieldReader> reader;
  std::optional<CompiledRule> compiled = {};

  /// How many texts its reader gives for a record, as far as they are used.
  std::size_t field_count() const {
    if (compiled) return compiled->fields.size();
    return kind == Kind::kMarker ? 1 : 0;
  }
};

/// Which parsers have started in a log, and which table layouts it has shown.
struct ProgramKey {
  std::vector<bool> started;
  std::vector<const LineTest*> rows;
  bool seeks_any_header = true;

  bool operator<(const ProgramKey& other) const {
    return std::tie(started, rows, seeks_any_header) <
           std::tie(other.started, other.rows, other.seeks_any_header);
  }
};

/// The tests that apply at some point of a log, in the order in which they get a line.
struct Program {
  std::vector<const LineTest*> tests;
  LiteralSet literals;               ///< The ids are positions in `tests`.
  std::vector<unsigned> unfiltered;  ///< The tests without a literal, tried on every line.

  bool HasRowsOf(const Rule& rule) const;
};

/// How many lines each of the matcher's short cuts has spared RE2.
struct ShortCutCounts {
  std::atomic<std::int64_t> without_literal = 0;
  std::atomic<std::int64_t> by_shape = 0;
  std::atomic<std::int64_t> by_telling_digits = 0;
  std::atomic<std::int64_t> with_ids_blanked = 0;
  std::atomic<std::int64_t> with_fractions_cut = 0;
  std::atomic<std::int64_t> predicted = 0;
  std::atomic<std::int64_t> in_streaks = 0;
};

struct ExtractOptions {
  std::string prefix = "auto";
  std::string batch_marker;
  DecimalMark mark = DecimalMark::kEither;
  std::size_t chunk_size = kDefaultChunkSize;
  // For tests, which compare the short cuts with RE2 on every line.
  bool short_cuts = true;
  ShortCutCounts* counts = nullptr;
};

/// Compiles parsers for one query as they are needed. All files and threads share it, and what it
/// returns stays valid while it lives.
class RuleBook {
 public:
  using NeedsOf = std::function<Needs(const Schema&)>;

  /// Throws Error for a bad prefix or marker.
  RuleBook(Catalogue catalogue, ExtractOptions options, NeedsOf needs_of);

  const Catalogue& catalogue() const { return catalogue_; }
  const ExtractOptions& options() const { return options_; }
  const Prefix& prefix() const { return prefix_; }
  SeriesPool& series() { return series_; }

  struct CompiledParser {
    PlannedParser plan;
    std::deque<LineTest> tests;
    std::deque<CompiledRule> document_rules;
  };
  const CompiledParser& Compile(std::size_t parser);
  const Program& ProgramFor(const ProgramKey& key);
  /// The test for the rows under a header; null if the line is no header after all.
  const LineTest* RowsUnder(const LineTest& header, const HeaderLine& line);

 private:
  void AddTests(CompiledParser& compiled_parser, const Rule& rule) const;
  const LineTest* LayOutRows(const LineTest& header, const HeaderLine& line);

  Catalogue catalogue_;
  ExtractOptions options_;
  NeedsOf needs_of_;
  Prefix prefix_;
  SeriesPool series_;

  std::optional<LineTest> marker_;
  std::deque<LineTest> signatures_;
  std::vector<LineTest> notices_;

  std::recursive_mutex mutex_;
  std::map<std::size_t, CompiledParser> compiled_;
  std::map<ProgramKey, Program> programs_;
  std::map<std::pair<const Rule*, std::string>, LineTest> rows_;
  std::map<std::pair<const Rule*, std::string>, const LineTest*> rows_by_header_;
};

}  // namespace batchtime
