// Decides what the rows of a found table are, and which of its times to go by.
#pragma once

#include <cstdint>
#include <optional>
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

  std::vector<std::string> reasons = {};
};

/// Nothing for a table without a time that was spent.
std::optional<TablePlan> PlanTable(const FoundTable& table, const Glossary& glossary);

/// Reads the total from a line such as `Total time: 12.5 ms`.
inline constexpr std::string_view kTotalLine = R"((?i)^\W*total\b[^\d]*%{duration:_stated})";

}  // namespace batchtime::infer::table
