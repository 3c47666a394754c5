#include "extract/compile/rule_book.h"

#include <fmt/format.h>

#include "base/blame.h"

namespace batchtime {
namespace {

/// The first capture, named or not, is the batch's number.
class MarkerReader : public FieldReader {
 public:
  explicit MarkerReader(std::string_view source) : pattern_(source, Pattern::Groups::kCapture) {
    pattern_.Check();
  }

  std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const override {
    FieldTexts captures;
    const std::optional<std::string_view> match = pattern_.Read(line, 0, captures);
    if (match) texts.push_back(captures.empty() ? std::string_view() : captures.front());
    return match;
  }
  const Pattern* gate() const override { return &pattern_; }

 private:
  Pattern pattern_;
};

void IndexLiterals(Program& program) {
  std::vector<LiteralSet::Literal> literals;
  for (unsigned id = 0; id < program.tests.size(); ++id) {
    const Pattern* gate = program.tests[id]->reader->gate();
    if (gate == nullptr || gate->literals().empty()) {
      program.unfiltered.push_back(id);
      continue;
    }
    for (const std::string& text : gate->literals())
      literals.push_back({text, gate->ignores_case(), id});
  }
  program.literals = LiteralSet(std::move(literals));
}

}  // namespace

bool Program::HasRowsOf(const Rule& rule) const {
  return std::ranges::any_of(tests, [&](const LineTest* test) {
    return test->kind == LineTest::Kind::kRow && test->rule == &rule;
  });
}

RuleBook::RuleBook(Catalogue catalogue, ExtractOptions options, NeedsOf needs_of)
    : catalogue_(std::move(catalogue)),
      options_(std::move(options)),
      needs_of_(std::move(needs_of)),
      prefix_(options_.prefix) {
  WithCulprit("--batch-marker", [&] {
    if (!options_.batch_marker.empty()) {
      marker_ = {LineTest::Kind::kMarker, 0, nullptr,
                 std::make_shared<MarkerReader>(options_.batch_marker)};
    }
  });
  for (const LauncherNotice& notice : prefix_.notices()) {
    notices_.push_back(
        {LineTest::Kind::kNotice, notices_.size(), nullptr, MakePatternReader(notice.match)});
  }
  for (std::size_t parser = 0; parser < catalogue_.parsers.size(); ++parser) {
    const Signature& signature = catalogue_.parsers[parser]->signature();
    if (signature.reads != Reads::kLines) continue;
    for (const Pattern& pattern : signature.detect) {
      signatures_.push_back(
          {LineTest::Kind::kSignature, parser, nullptr, MakePatternReader(pattern)});
    }
  }
}

void RuleBook::AddTests(CompiledParser& compiled_parser, const Rule& rule) const {
  const auto add = [&](LineTest::Kind kind,
                       std::shared_ptr<const FieldReader> reader) -> LineTest& {
    return compiled_parser.tests.emplace_back(
        LineTest{kind, compiled_parser.plan.index, &rule, std::move(reader)});
  };
  const Quoting quoting = rule.json.empty() ? Quoting::kNone : Quoting::kJson;
  const DecimalMark mark = rule.json.empty() ? options_.mark : DecimalMark::kPoint;
  if (rule.each) {
    compiled_parser.document_rules.push_back(
        CompileRule(compiled_parser.plan, rule, rule.Fields(), quoting, mark));
  } else if (rule.table) {
    add(LineTest::Kind::kHeader, MakePatternReader(*rule.match));
    if (rule.table->end) add(LineTest::Kind::kTableEnd, MakePatternReader(*rule.table->end));
  } else {
    add(LineTest::Kind::kRecord, MakeLineReader(rule)).compiled =
        CompileRule(compiled_parser.plan, rule, rule.Fields(), quoting, mark);
  }
  if (rule.resembles) add(LineTest::Kind::kResemblance, MakePatternReader(*rule.resembles));
}

const RuleBook::CompiledParser& RuleBook::Compile(std::size_t parser) {
  const std::lock_guard lock(mutex_);
  if (const auto found = compiled_.find(parser); found != compiled_.end()) return found->second;
  const Parser& loaded = catalogue_.parsers[parser]->parser();
  CompiledParser& compiled_parser = compiled_[parser];
  compiled_parser.plan = PlanParser(loaded, parser, needs_of_(*loaded.schema), marker_.has_value());
  for (const Rule& rule : loaded.rules) AddTests(compiled_parser, rule);
  return compiled_parser;
}

const Program& RuleBook::ProgramFor(const ProgramKey& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = programs_.find(key); found != programs_.end()) return found->second;
  for (std::size_t parser = 0; parser < key.started.size(); ++parser) {
    if (key.started[parser]) Compile(parser);  // May throw, and must not leave half a program.
  }
  Program& program = programs_[key];
  for (const LineTest& signature : signatures_) {
    if (!key.started[signature.parser]) program.tests.push_back(&signature);
  }
  if (marker_) program.tests.push_back(&*marker_);

  std::vector<const LineTest*> resemblances;
  for (std::size_t parser = 0; parser < key.started.size(); ++parser) {
    if (!key.started[parser]) continue;
    for (const LineTest& test : Compile(parser).tests) {
      const bool header = test.kind == LineTest::Kind::kHeader;
      if (test.kind == LineTest::Kind::kResemblance) {
        resemblances.push_back(&test);
      } else if (!header || key.seeks_any_header || !TakesAnyHeader(*test.rule->table)) {
        program.tests.push_back(&test);
      }
      // A table's end comes before its rows, so that the end line is never read as one.
      const bool before_rows =
          header ? !test.rule->table->end : test.kind == LineTest::Kind::kTableEnd;
      for (const LineTest* rows : key.rows) {
        if (before_rows && rows->rule == test.rule) program.tests.push_back(rows);
      }
    }
  }
  program.tests.insert(program.tests.end(), resemblances.begin(), resemblances.end());
  for (const LineTest& notice : notices_) program.tests.push_back(&notice);
  IndexLiterals(program);
  return program;
}

const LineTest* RuleBook::RowsUnder(const LineTest& header, const HeaderLine& line) {
  if (!IsLaidOutByHeader(*header.rule->table, line.body)) return LayOutRows(header, line);
  constexpr std::size_t kHeadersKept = 64;
  const std::lock_guard lock(mutex_);
  if (rows_by_header_.size() > kHeadersKept) rows_by_header_.clear();
  const auto [known, is_new] = rows_by_header_.try_emplace({header.rule, std::string(line.body)});
  if (is_new) known->second = LayOutRows(header, line);
  return known->second;
}

const LineTest* RuleBook::LayOutRows(const LineTest& header, const HeaderLine& line) {
  const PlannedParser& plan = Compile(header.parser).plan;
  std::optional<TableLayout> layout = LayOutTable(*header.rule->table, line, plan.needs);
  if (!layout) return nullptr;
  for (const Field& field : layout->fields) {
    if (field.is_local() || field.type == FieldType::kPairs) continue;
    field.is_metric() ? series_.NoteMetric(field.name) : series_.NoteKey(field.name);
  }
  const DecimalMark mark = options_.mark == DecimalMark::kEither ? layout->mark : options_.mark;
  const std::pair key(header.rule, layout->identity);
  const std::lock_guard lock(mutex_);
  if (const auto known = rows_.find(key); known != rows_.end()) return &known->second;
  LineTest rows{LineTest::Kind::kRow, header.parser, header.rule, layout->make_reader(),
                CompileRule(plan, *header.rule, std::move(layout->fields), layout->quoting, mark)};
  return &rows_.emplace(key, std::move(rows)).first->second;
}

}  // namespace batchtime
