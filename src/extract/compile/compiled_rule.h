#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "extract/fields/field_reader.h"
#include "parser/parser.h"
#include "query/query.h"
#include "sample/series.h"
#include "sample/vocabulary.h"

// A parser's rules, cut down to what one query needs. This is done once, before any line is read.

namespace batchtime {

/// The labels that a record can name and that then hold for the lines after it, outermost first.
inline const std::array kScopeKeys = {key::kSource, key::kRun, key::kEpoch, key::kPhase};

/// Whether a record's label of this name goes to its series, and does not steer the reading.
bool IsSeriesKey(Symbol name);

/// Where an expression finds the value of one of its names.
struct Operand {
  enum class From : std::uint8_t { kNowhere, kNumber, kLabel, kVariable, kScope };
  From from = From::kNowhere;
  /// Among the record's numbers, the rule's `names_read`, or the variables.
  std::size_t index = 0;
  Symbol name;
};

struct BoundExpression {
  const Expression* expression;
  std::vector<Operand> operands;
  std::optional<Value> constant = {};
  std::size_t scratch_size = expression->scratch_size();
};

struct BoundClock {
  const ClockSpec* spec;
  std::optional<BoundExpression> counter;
  std::optional<BoundExpression> total;  ///< Or else the length.
  std::optional<BoundExpression> pace;
  std::optional<BoundExpression> pauses;
};

struct BoundEpochSum {
  const SumSpec* spec;
  std::optional<BoundExpression> total;
  std::optional<BoundExpression> first;
};

/// One sample that a record can yield. Its expressions read the rule's `captured` variables.
struct RuleOutput {
  Symbol metric;
  Symbol dimension;

  bool is_computed = false;
  std::size_t number = 0;  ///< Among the record's numbers, unless there is a `value`.
  std::optional<BoundExpression> value = {};
  std::optional<BoundExpression> when = {};
  std::optional<BoundExpression> count = {};
  std::optional<BoundExpression> batches = {};
  std::optional<BoundExpression> estimated = {};
  Labels labels = {};
  std::optional<BoundClock> clock = {};         ///< Set where the value is the reading of a clock.
  std::optional<BoundEpochSum> epoch_sum = {};  ///< Set where it is added up over each epoch.
  bool wanted = true;  ///< A mean is read in any case, since those of a line are cut alike.
  bool is_mean = false;
  std::optional<std::size_t> last = {};  ///< The number that holds the latest batch's own value.
  bool takes_row_unit = true;
  std::vector<std::size_t> totals = {};  ///< Those of the parser that it counts towards, or states.
  bool is_total = false;                 ///< It is then not wanted as a sample.
  bool is_mean_times_count = false;
};

struct BoundSum {
  std::size_t variable;
  BoundExpression value;
  std::optional<Operand> per;
};

struct BoundCheck {
  BoundExpression seconds;
  std::optional<BoundExpression> batches;
  std::optional<BoundExpression> within;
};

struct Assignment {
  Symbol label;  ///< Absent for a variable.
  std::size_t variable;
  BoundExpression value;
};

/// What records must have in common to form a Streak, beside their labels.
struct StreakPlan {
  std::vector<std::size_t> fixed_numbers;  ///< Among the rule's `numbers`. These do not change.
  std::vector<std::size_t> clocks;         ///< Likewise. These do not fall.
  /// The assignments to variables that the rule also reads. They must have ceased to change those.
  std::vector<std::size_t> settling;
  /// Whether its `when` may change with a number that is not fixed, once the batch is above zero.
  bool has_varying_condition = false;
};

/// A parser, and the part of its work that a query depends on.
struct PlannedParser {
  const Parser* parser;
  std::size_t index;  ///< In the catalogue.
  Needs needs;
  std::vector<Symbol> live_names;  ///< Variables and labels that something wanted reads.
  bool follows_marker;             ///< Whether `--batch-marker` replaces its own batches.
};

PlannedParser PlanParser(const Parser& parser, std::size_t index, Needs needs, bool has_marker);

/// A rule, cut down to what the query needs and tied to the fields of one reader.
struct CompiledRule {
  const PlannedParser* owner;
  const Rule* rule;
  std::size_t rule_index;
  std::vector<Field> fields;
  Quoting quoting;
  DecimalMark mark;

  std::vector<std::size_t> numbers = {};  ///< The fields to read as numbers.
  std::vector<std::size_t> texts = {};    ///< The fields to read as labels.
  /// The labels that the rule itself looks at, and how many of `texts`, from the first, give them.
  std::vector<Symbol> names_read = {};
  std::size_t texts_read = 0;
  Digest seed = {};                        ///< Of its records' digests. No other rule has the same.
  std::vector<std::size_t> captured = {};  ///< Among the parser's variables.
  std::optional<std::size_t> batch = {};   ///< Among `numbers`.
  ScopeAction scope = ScopeAction::kNone;
  /// A bit for each of kScopeKeys that a record does not inherit from the one before.
  unsigned resets = 0;
  bool resets_batch = false;
  std::vector<Operand> per = {};
  std::vector<std::size_t> shared = {};  ///< With `per`, the variables that are not kept by it.
  std::optional<BoundExpression> when = {};
  std::optional<BoundExpression> closes_after = {};
  std::optional<BoundExpression> first_batch = {};
  std::optional<BoundExpression> window = {};
  std::optional<BoundExpression> pauses = {};
  std::optional<BoundCheck> check = {};
  std::vector<RuleOutput> outputs = {};
  /// Those that are wanted, and that need nothing from the lines before or after.
  std::vector<std::uint32_t> direct_outputs = {};
  std::vector<Assignment> assignments = {};
  std::vector<BoundExpression> warnings = {};
  std::vector<BoundSum> sums = {};
  std::optional<StreakPlan> streaks = {};
  bool meets_totals = false;  ///< Whether any output has `totals`.
  std::uint64_t meets = 0;  ///< A bit for each of the parser's expectations whose metric it yields.
  bool holds_rows = false;  ///< Whether they wait for the end of their table, or may be repeats.
  bool reads_unit = false;
  bool has_clocks = false;
  bool has_epoch_sums = false;
  bool spans_batches = false;  ///< Whether it has work for SpanningSamples.
  /// Whether a record's numbers or text have a say in whether or where it counts, apart from its
  /// `batch`. Otherwise all records with the same RuleLabels are admitted alike, as those of
  /// frequent lines mostly are.
  bool is_judged_singly = false;
  /// Whether it has samples or checks that must be worked out in file order.
  bool needs_order = false;
  bool has_consequences = false;  ///< Whether a record sets something, or may end its batch.
  bool has_means = false;
  bool covers_batches = false;  ///< Whether an output says how many batches it is of.
  bool measures = false;        ///< Whether the rule has samples, wanted or not.
  bool digests = false;         ///< Whether repeats of a record must be noticed.
};

CompiledRule CompileRule(const PlannedParser& owner, const Rule& rule, std::vector<Field> fields,
                         Quoting quoting, DecimalMark mark);

}  // namespace batchtime
