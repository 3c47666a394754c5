#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "extract/fields/field_reader.h"
#include "parser/parser.h"
#include "query/query.h"

namespace batchtime {

/// Where an expression finds the value of one of its names.
struct Operand {
  enum class From : std::uint8_t { kNowhere, kNumber, kLabel, kVariable, kScope };
  From from = From::kNowhere;
  std::size_t index = 0;  ///< Among the record's numbers, or the parser's variables.
  Symbol name;
};

struct BoundExpression {
  const Expression* expression;
  std::vector<Operand> operands;
};

/// One sample that a record can yield.
struct Emission {
  Symbol metric;
  Symbol dimension;
  std::size_t number = 0;  ///< Among the record's numbers, unless there is a `value`.
  std::optional<BoundExpression> value = {};
  std::optional<BoundExpression> when = {};
  std::optional<BoundExpression> count = {};
  std::optional<BoundExpression> batches = {};
  std::optional<BoundExpression> estimated = {};
  Labels labels = {};
  bool is_mean = false;
  std::optional<std::size_t> last = {};  ///< The number that holds the latest batch's own value.
};

struct Assignment {
  Symbol label;  ///< Absent for a variable.
  std::size_t variable;
  BoundExpression value;
  std::optional<Value> constant;
};

/// A parser, and the part of its work that a query depends on.
struct PlannedParser {
  const Parser* parser;
  std::size_t index;  ///< In the catalogue.
  Needs needs;
  std::vector<Symbol> live_names;  ///< Variables and labels that something wanted reads.
  bool follows_marker;             ///< Whether `--batch-marker` replaces its own batches.
  std::size_t scratch_size;        ///< Enough for each of its expressions.
};

PlannedParser PlanParser(const Parser& parser, std::size_t index, Needs needs, bool has_marker);

/// A rule, cut down to what the query needs and tied to the fields of one reader.
struct Action {
  const PlannedParser* owner;
  const Rule* rule;
  std::size_t rule_index;
  std::vector<Field> fields;
  Quoting quoting;
  DecimalMark mark;

  std::vector<std::size_t> numbers = {};  ///< The fields to read as numbers.
  std::vector<std::size_t> texts = {};    ///< The fields to read as labels.
  std::optional<std::size_t> batch = {};  ///< Among `numbers`.
  ScopeAction scope = ScopeAction::kNone;
  std::optional<BoundExpression> when = {};
  std::optional<BoundExpression> closes_after = {};
  std::optional<BoundExpression> first_batch = {};
  std::vector<Emission> outputs = {};
  std::vector<Assignment> assignments = {};
  std::vector<BoundExpression> warnings = {};
  std::uint64_t meets = 0;  ///< A bit for each of the parser's expectations whose metric it yields.
  bool reads_unit = false;
  bool reads_labels = false;  ///< Whether applying it looks at the labels of a record.
  bool measures = false;      ///< Whether the rule has samples, wanted or not.
  bool digests = false;       ///< Whether repeats of a record must be noticed.
  bool computes = false;      ///< Whether a sample or a variable comes from an expression.
  /// Whether it yields single events and leaves the scopes alone, as rules for frequent lines do.
  bool plain = false;
};

Action MakeAction(const PlannedParser& owner, const Rule& rule, std::vector<Field> fields,
                  Quoting quoting, DecimalMark mark);

}  // namespace batchtime
