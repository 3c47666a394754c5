// Decides what the rows of a found table are, and which of its times to go by.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "infer/table/column_meaning.h"

namespace batchtime::infer::table {

/// A column of times, and the samples that it gives.
struct Measured {
  std::size_t column;
  std::string metric;
  bool times_count = false;  ///< It is a mean, and is multiplied by the count.
  std::string label = {};    ///< As `pass = "fwd"`.
};

struct TablePlan {
  enum class Rows : std::uint8_t {
    kLayers,
    kKernels,
    kParts,  ///< Of one whole.
    kApart,  ///< They nest or are alternatives, so their sum means nothing.
    kSteps,
    kEpochs,
  };

  const FoundTable* table;
  std::vector<ColumnMeaning> meanings;
  Rows rows = Rows::kApart;

  // Columns, by what they are used for.
  std::optional<std::size_t> name = {};
  std::optional<std::size_t> type = {};
  std::optional<std::size_t> count = {};
  std::optional<std::size_t> units = {};
  std::optional<std::size_t> step = {};
  std::optional<std::size_t> epoch = {};
  std::optional<std::size_t> pass = {};
  std::vector<std::size_t> labels = {};
  std::vector<std::size_t> partition = {};  ///< The labels whose values are never added up.
  std::vector<Measured> measured = {};      ///< Never empty.

  /// Patterns for the names of the rows that sum others up.
  std::vector<std::string> total_names = {};
  bool has_statistics = false;  ///< Whether a row such as `Mean` is one of those.
  bool nameless_total = false;
  bool reconciles = false;     ///< Whether the rows are held against their total.
  bool total_follows = false;  ///< Whether that is in the line after the table.
  bool names_repeat = false;
  bool rows_repeat =
      false;  ///< Whether rows of one name are one event that is printed several times.

  // Rows.
  std::vector<std::size_t> ordinary = {};
  std::vector<std::size_t> totals = {};
  bool is_sweep = false;  ///< Whether one name stands beside several settings or subjects.

  std::vector<std::string> reasons = {};

  const ColumnMeaning& Meaning(std::size_t column) const { return meanings[column]; }

  template <typename Test>
  std::optional<std::size_t> FindColumn(const Test& test) const {
    for (std::size_t column = 0; column < meanings.size(); ++column) {
      if (test(column)) return column;
    }
    return std::nullopt;
  }
  std::optional<std::size_t> FindColumn(ColumnMeaning::Holds holds,
                                        std::string_view role = "*") const {
    return FindColumn([&](std::size_t column) {
      return Meaning(column).holds == holds && (role == "*" || Meaning(column).role == role);
    });
  }

  std::set<std::string_view> ValuesOf(std::size_t column) const {
    std::set<std::string_view> values;
    for (const FieldTexts& row : table->rows) values.insert(row[column]);
    return values;
  }

  /// Of the column's first few different cells, the part that pass the test.
  template <typename Test>
  double ShareOfCells(std::size_t column, const Test& test) const {
    constexpr std::size_t kEnough = 60;
    std::set<std::string_view> seen;
    for (const FieldTexts& row : table->rows) {
      if (seen.size() < kEnough && !row[column].empty()) seen.insert(row[column]);
    }
    return static_cast<double>(std::ranges::count_if(seen, test)) /
           static_cast<double>(std::max<std::size_t>(1, seen.size()));
  }
  /// Of the ordinary rows.
  double Sum(std::size_t column) const {
    double sum = 0;
    for (const std::size_t row : ordinary) sum += Meaning(column).values[row].value_or(0);
    return sum;
  }
};

/// Nothing for a table without a time that was spent.
std::optional<TablePlan> PlanTable(const FoundTable& table, const Glossary& glossary);

/// Reads the total from a line such as `Total time: 12.5 ms`.
inline constexpr std::string_view kTotalLine = R"((?i)^\W*total\b[^\d]*%{duration:_stated})";

}  // namespace batchtime::infer::table
