#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parser/classifier.h"
#include "pattern/expression.h"
#include "pattern/pattern.h"
#include "query/schema.h"
#include "sample/labels.h"

// A parser file, checked. docs/parser-reference.md explains each part.
namespace batchtime {

struct Column {
  Regex heading;
  std::optional<Field> field;
  std::optional<std::string> cell;  ///< What a cell looks like where blanks separate them.
};

/// A variable that holds a sum over all rows of a table before the first is applied.
struct TableSum {
  Symbol name;
  Expression value;
  Symbol per;  ///< If given, only over the rows that share this label.
};

struct Table {
  std::vector<Column> columns;
  std::optional<Pattern> end;
  std::optional<char> separator = {};  ///< A space for blanks. Without it, the header decides.
  std::vector<TableSum> sums = {};
  std::vector<Symbol> row_key = {};  ///< Of the rows that agree in these labels, one counts.
};

/// `list[].task.size`, or `times[batch]` to name the index.
struct JsonPath {
  struct Step {
    std::string key;
    bool is_array = false;
    Symbol index_name;
  };
  std::vector<Step> steps;
  bool relative = false;  ///< Spelt with a leading dot, and so starts at the rule's record.

  static JsonPath Parse(std::string_view spelling);
};

/// Says that a sample's value is the reading of a clock, and that the time between readings counts.
struct ClockSpec {
  std::optional<Expression> counter;  ///< Without it, each reading is one more.
  std::optional<Expression> total;    ///< Makes the sample the time of so many counts.
  std::optional<Expression> length;   ///< The count at which a bar is full, if not the `total`.
  std::optional<Expression> pace;     ///< A bar's own seconds for an item.
  std::optional<Expression> pauses;   ///< Changes whenever other work has come between readings.
  bool from_zero = false;             ///< Whether the clock starts when the counter does.
  bool opens = false;                 ///< Whether a line comes before what it counts.
};

/// Says that a sample's value is the time of one step, and that the sum over an epoch counts.
struct SumSpec {
  Expression total;                 ///< The steps of an epoch.
  std::optional<Expression> first;  ///< The number of its first.
  bool is_mean_so_far = false;      ///< Otherwise the value is of each step since the line before.
};

struct ComputedSample {
  Symbol metric;
  Expression value;
  std::optional<Expression> when;
  std::optional<Expression> count;
  std::optional<Expression> batches;
  std::optional<Expression> estimated;
  Labels labels;
  bool is_total = false;  ///< From `totals`: no sample, but what the samples should add up to.
  std::optional<ClockSpec> clock = {};
  std::optional<SumSpec> sum = {};
};

/// Says that a rule's values are printed means.
struct MeanSpec {
  enum class Over : std::uint8_t { kInterval, kWindow, kStart };
  Over over = Over::kInterval;
  std::int64_t window = 0;           ///< Zero if the log does not tell.
  std::optional<Expression> size;    ///< Of the window, where the log does.
  bool across_epochs = false;        ///< Whether the window still holds the last epoch's batches.
  std::optional<Expression> first;   ///< The number of the first batch.
  std::optional<Expression> pauses;  ///< How often other work has come between the batches.
  std::vector<Symbol> of;            ///< Empty for all of the rule's metrics.
  std::vector<Symbol> last;          ///< For each of `of`, the field with the latest batch's value.
};

/// The log's own evidence of the time that means of a window stand for.
struct CheckSpec {
  Expression seconds;
  std::optional<Expression> batches;  ///< That take so long. Without it, `seconds` is a clock.
  std::optional<Expression> within;
};

enum class ScopeAction : std::uint8_t {
  kNone,
  kOpenRun,
  kOpenEpoch,
  kOpenBatch,
  kContinueBatch,
  kCloseBatch,
  kLeaveBatch,
};

struct Rule {
  std::string origin;  ///< `file:line`

  std::optional<Pattern> match;  ///< The line, or a table's header.
  std::optional<Pattern> repeat;
  std::optional<Pattern> resembles;
  bool seeks_splices =
      true;  ///< Whether `resembles` is also tried on the rest of a line that was read.
  std::optional<Table> table;
  std::vector<std::pair<JsonPath, Field>> json;
  std::optional<JsonPath> each;

  std::optional<Expression> when;
  bool once = false;
  std::vector<Symbol> per;
  ScopeAction scope = ScopeAction::kNone;
  std::optional<Expression> closes_after;
  Labels labels;
  std::optional<MeanSpec> mean;
  std::optional<CheckSpec> check;
  std::vector<ComputedSample> samples;
  std::vector<std::pair<Symbol, Expression>> set;
  std::vector<std::pair<Expression, std::string>> warnings;

  /// Every field that the rule can read, in the order in which its readers give them.
  std::vector<Field> Fields() const;
  std::vector<const Expression*> Expressions() const;
};

inline constexpr std::size_t kMaxExpectations = 64;

struct Expectation {
  Symbol metric;
  Symbol phase;
  std::string hint;
};

struct ParserTest {
  std::string name;
  std::string origin;
  std::string input;
  /// Each pair is batchtime's options and what `--value` must print; "none" for no number.
  std::vector<std::pair<std::string, std::string>> want;
  std::vector<std::string> warnings;
};

enum class Reads : std::uint8_t { kLines, kJson, kTrace };

/// What a batch number that goes back means.
enum class Restart : std::uint8_t { kRun, kEpoch, kNever };

/// Enough to recognise a format. Built-in parsers are read no further until they are needed.
struct Signature {
  Symbol name;
  std::string description;
  std::int64_t priority = 0;
  Reads reads = Reads::kLines;
  std::vector<Pattern> detect;
  std::vector<std::pair<Pattern, std::string>> lookalikes;  ///< JSON to refuse, and why.

  /// Whether a `detect` pattern matches somewhere in the start of a JSON text.
  bool IsIn(std::string_view head) const;
};

struct Parser {
  Signature signature;
  std::shared_ptr<const Schema> schema;
  Restart restart = Restart::kRun;
  bool ordered = true;  ///< Otherwise records come in any order, and inherit no scope.
  std::vector<Rule> rules;
  std::vector<Classifier> classifiers;
  std::vector<Symbol> variables;
  std::vector<std::pair<Symbol, Labels>> totals;  ///< The metric and labels of each stated total.
  std::vector<Expectation> expectations;
  std::vector<ParserTest> tests;
  /// Of what the file and its includes say, comments and tests aside. Summaries tell parsers apart
  /// by it.
  std::uint64_t fingerprint = 0;

  /// Whether `--batch-marker` can replace its batches. A printed mean covers the log's own steps.
  bool CanFollowMarker() const;
};

}  // namespace batchtime
