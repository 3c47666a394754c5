#include "extract/compile/rule_book.h"

#include <fmt/format.h>

#include "base/blame.h"

namespace batchtime {
namespace {

/// The first capture, named or not, is the batch's number.
class MarkerReader : public RecordReader {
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
  for (unsigned id = 0; id < program.triggers.size(); ++id) {
    const Pattern* gate = program.triggers[id]->reader->gate();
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
  return std::ranges::any_of(triggers, [&](const Trigger* trigger) {
    return trigger->kind == Trigger::Kind::kRow && trigger->rule == &rule;
  });
}

RuleBook::RuleBook(Catalogue catalogue, ExtractOptions options, NeedsOf needs_of)
    : catalogue_(std::move(catalogue)),
      options_(std::move(options)),
      needs_of_(std::move(needs_of)),
      prefix_(options_.prefix) {
  Blaming("--batch-marker", [&] {
    if (!options_.batch_marker.empty()) {
      marker_ = {Trigger::Kind::kMarker, 0, nullptr,
                 std::make_shared<MarkerReader>(options_.batch_marker)};
    }
  });
  for (const LauncherNotice& notice : prefix_.notices()) {
    notices_.push_back(
        {Trigger::Kind::kNotice, notices_.size(), nullptr, MakePatternReader(notice.match)});
  }
  for (std::size_t parser = 0; parser < catalogue_.parsers.size(); ++parser) {
    const Signature& signature = catalogue_.parsers[parser]->signature();
    if (signature.reads != Reads::kLines) continue;
    for (const Pattern& pattern : signature.detect) {
      signatures_.push_back(
          {Trigger::Kind::kSignature, parser, nullptr, MakePatternReader(pattern)});
    }
  }
}

void RuleBook::AddTriggers(Compiled& compiled, const Rule& rule) const {
  const auto add = [&](Trigger::Kind kind, std::shared_ptr<const RecordReader> reader) -> Trigger& {
    return compiled.triggers.emplace_back(
        Trigger{kind, compiled.plan.index, &rule, std::move(reader)});
  };
  const Quoting quoting = rule.json.empty() ? Quoting::kNone : Quoting::kJson;
  const DecimalMark mark = rule.json.empty() ? options_.mark : DecimalMark::kPoint;
  if (rule.each) {
    compiled.document_actions.push_back(
        MakeAction(compiled.plan, rule, rule.Fields(), quoting, mark));
  } else if (rule.table) {
    add(Trigger::Kind::kHeader, MakePatternReader(*rule.match));
    if (rule.table->end) add(Trigger::Kind::kTableEnd, MakePatternReader(*rule.table->end));
  } else {
    add(Trigger::Kind::kRecord, MakeLineReader(rule)).action =
        MakeAction(compiled.plan, rule, rule.Fields(), quoting, mark);
  }
  if (rule.resembles) add(Trigger::Kind::kResemblance, MakePatternReader(*rule.resembles));
}

const RuleBook::Compiled& RuleBook::Compile(std::size_t parser) {
  const std::lock_guard lock(mutex_);
  if (const auto found = compiled_.find(parser); found != compiled_.end()) return found->second;
  const Parser& loaded = catalogue_.parsers[parser]->parser();
  Compiled& compiled = compiled_[parser];
  compiled.plan = PlanParser(loaded, parser, needs_of_(*loaded.schema), marker_.has_value());
  for (const Rule& rule : loaded.rules) AddTriggers(compiled, rule);
  return compiled;
}

const Program& RuleBook::ProgramFor(const ProgramKey& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = programs_.find(key); found != programs_.end()) return found->second;
  for (std::size_t parser = 0; parser < key.started.size(); ++parser) {
    if (key.started[parser]) Compile(parser);  // May throw, and must not leave half a program.
  }
  Program& program = programs_[key];
  for (const Trigger& signature : signatures_) {
    if (!key.started[signature.parser]) program.triggers.push_back(&signature);
  }
  if (marker_) program.triggers.push_back(&*marker_);

  std::vector<const Trigger*> resemblances;
  for (std::size_t parser = 0; parser < key.started.size(); ++parser) {
    if (!key.started[parser]) continue;
    for (const Trigger& trigger : Compile(parser).triggers) {
      const bool header = trigger.kind == Trigger::Kind::kHeader;
      if (trigger.kind == Trigger::Kind::kResemblance) {
        resemblances.push_back(&trigger);
      } else if (!header || key.seeks_any_header || !TakesAnyHeader(*trigger.rule->table)) {
        program.triggers.push_back(&trigger);
      }
      // A table's end comes before its rows, so that the end line is never read as one.
      const bool before_rows =
          header ? !trigger.rule->table->end : trigger.kind == Trigger::Kind::kTableEnd;
      for (const Trigger* rows : key.rows) {
        if (before_rows && rows->rule == trigger.rule) program.triggers.push_back(rows);
      }
    }
  }
  program.triggers.insert(program.triggers.end(), resemblances.begin(), resemblances.end());
  for (const Trigger& notice : notices_) program.triggers.push_back(&notice);
  IndexLiterals(program);
  return program;
}

const Trigger* RuleBook::RowsUnder(const Trigger& header, const HeaderLine& line) {
  if (!IsLaidOutByHeader(*header.rule->table, line.body)) return LayOutRows(header, line);
  constexpr std::size_t kHeadersKept = 64;
  const std::lock_guard lock(mutex_);
  if (rows_by_header_.size() > kHeadersKept) rows_by_header_.clear();
  const auto [known, is_new] = rows_by_header_.try_emplace({header.rule, std::string(line.body)});
  if (is_new) known->second = LayOutRows(header, line);
  return known->second;
}

const Trigger* RuleBook::LayOutRows(const Trigger& header, const HeaderLine& line) {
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
  Trigger rows{Trigger::Kind::kRow, header.parser, header.rule, layout->make_reader(),
               MakeAction(plan, *header.rule, std::move(layout->fields), layout->quoting, mark)};
  return &rows_.emplace(key, std::move(rows)).first->second;
}

}  // namespace batchtime
