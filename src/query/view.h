#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "number/decimal.h"
#include "pattern/regex.h"
#include "sample/symbol.h"

// The parts of a question, spelled alike on the command line and in a parser's sections.
// Each Parse throws Error.
namespace batchtime {

/// `KEY=V`, `KEY!=V`, `KEY~REGEX`, `KEY>=N` or `KEY<=N`.
struct Filter {
  enum class Test : std::uint8_t { kEqual, kUnequal, kMatches, kAtLeast, kAtMost };

  std::string spelling;
  Symbol key;
  Test test = Test::kEqual;
  Symbol value;
  std::optional<Regex> regex;

  static Filter Parse(std::string_view spelling);
  bool Accepts(Symbol label) const;
};

/// `KEY=FOLD`
struct Fold {
  enum class Kind : std::uint8_t { kSum, kMean, kMin, kMax };

  std::string spelling;
  Symbol key;
  Kind kind = Kind::kSum;

  static Fold Parse(std::string_view spelling);
};

struct Stat {
  enum class Kind : std::uint8_t {
    kSum,
    kCount,
    kMean,
    kMin,
    kMax,
    kStddev,
    kPerBatch,
    kShare,
    kSpeedup,
    kEfficiency,
    kQuantile
  };

  std::string spelling;
  Kind kind = Kind::kSum;
  Decimal quantile;

  static Stat Parse(std::string_view spelling);
  /// Whether the figures of two rows add up to that of both together.
  bool adds_up() const {
    return kind == Kind::kSum || kind == Kind::kCount || kind == Kind::kPerBatch;
  }
  /// Whether a row's figure depends on other rows.
  bool relates_rows() const { return kind >= Kind::kShare && kind <= Kind::kEfficiency; }
};

/// In `by`, every label that the samples have.
inline const Symbol kEveryKey("*");

/// One table of a report.
struct View {
  std::string name;
  std::string title;
  std::vector<Symbol> metrics;  ///< Empty for all.
  std::vector<Symbol> by;
  std::vector<Filter> where;
  std::vector<Fold> across;
  std::vector<Stat> stats;  ///< Empty for sum, count and mean.
  std::size_t top = 0;
  std::size_t top_for_people = 0;  ///< A section's own `top`: CSV and JSON keep every row.
  std::optional<Stat> sort;
  Symbol pivot;
  bool wide = false;        ///< Pivot in CSV and JSON too, not only for people.
  bool lists_all = false;   ///< No summary of many ranks, which has room for one statistic only.
  bool on_request = false;  ///< Left out of the default report.
  bool hide_zero = false;   ///< For people, name the metrics that are zero instead of listing them.
  std::string if_empty;     ///< Shown in place of a table without rows.

  std::vector<Stat> StatsOrDefault() const;
  /// Whether it shows that statistic, or sorts by it.
  bool Asks(Stat::Kind kind) const;
  bool AsksForScaling() const {
    return Asks(Stat::Kind::kSpeedup) || Asks(Stat::Kind::kEfficiency);
  }
  /// Whether a fold picks one batch, or averages over them.
  bool ComparesBatches() const;
  /// Whether what one row shows, or where, depends on other rows.
  bool RelatesRows() const;
};

template <typename Part>
std::vector<Part> ParseAll(const std::vector<std::string>& spellings) {
  std::vector<Part> parts;
  parts.reserve(spellings.size());
  for (const std::string& spelling : spellings) parts.push_back(Part::Parse(spelling));
  return parts;
}

template <typename Part>
std::vector<std::string> Spellings(const std::vector<Part>& parts) {
  std::vector<std::string> spellings;
  spellings.reserve(parts.size());
  for (const Part& part : parts) spellings.push_back(part.spelling);
  return spellings;
}

}  // namespace batchtime
