// What each column of a found table holds, by its heading and its cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "infer/table/found_table.h"
#include "parser/parser.h"

namespace batchtime::infer::table {

/// Looks words up in parsers/shared/headings.toml and layer-kinds.toml.
class Glossary {
 public:
  Glossary();

  /// The value of `key`, such as "_role", for a heading; empty if it has none.
  std::string Of(std::string_view heading, std::string_view key) const;
  /// Whether the name is that of a layer which only a neural network has.
  bool NamesLayer(std::string_view name) const;

 private:
  Parser parser_;
};

/// Which figure of its events a time is, from the best to go by to the worst.
enum class Statistic : std::uint8_t { kSelf, kTotal, kPlain, kInclusive, kMean, kMedian, kOther };

struct ColumnMeaning {
  enum class Holds : std::uint8_t {
    kNothing,
    kText,
    kNumbers,
    kUnits,   ///< Of the time in its row.
    kCounts,  ///< Of the events that its row covers.
    kShares,
    kTimes,
    kClock,  ///< The time since some start.
  };

  Holds holds = Holds::kNothing;
  std::string id;    ///< The heading without its unit, as a name for options.
  std::string role;  ///< A key of `[words._role]`, or empty.
  /// For each row, its number; in seconds where the unit is known.
  std::vector<std::optional<double>> values = {};

  // Of times and clocks:
  std::string type = {};  ///< As in `TYPE:NAME`: a unit, `duration`, or `number`.
  bool in_seconds = false;
  Statistic statistic = Statistic::kPlain;
  std::string subject = {};  ///< What is timed, such as `forward`; empty if it is the row itself.
};

std::vector<ColumnMeaning> ReadMeanings(const FoundTable& table, const Glossary& glossary);

/// Whether a heading names a loss, as those of training do.
bool HasLoss(const FoundTable& table);

}  // namespace batchtime::infer::table
