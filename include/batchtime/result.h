#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Answers as data. All of it is plain values, which outlive the Report that they came from.
namespace batchtime::result {

struct Number {
  /// Every digit of a sum and 12 significant ones of a quotient, without an exponent.
  std::string text;
  std::string unit;        ///< Empty for a plain number.
  bool estimated = false;  ///< The input does not determine it.

  /// The nearest double.
  double ToDouble() const;
};

/// By name. What is missing has no entry, and is never empty or zero.
using Texts = std::map<std::string, std::string, std::less<>>;
using Numbers = std::map<std::string, Number, std::less<>>;

struct Row {
  Texts labels;     ///< Such as `metric`, `rank` and `kind`.
  Numbers figures;  ///< Such as `sum` and `mean`.
  Texts remarks;    ///< Such as the `verdict` of a diff.
};

/// What CSV and JSON show of a section: every row, and no totals.
struct Table {
  std::string name;
  std::string title;
  // The names that its rows may have, in the order in which they are shown.
  std::vector<std::string> label_columns;
  std::vector<std::string> figure_columns;
  std::vector<std::string> remark_columns;
  std::vector<Row> rows;
};

/// One measured value.
struct Sample {
  std::string metric;
  Number value;
  Texts labels;  ///< With `source` and `parser`, but without the batch.
  std::optional<std::int64_t> batch;
  std::optional<std::int64_t> line;
  std::int64_t count = 1;    ///< The events that the value is the total of.
  std::int64_t batches = 1;  ///< Those that it covers, up to and including `batch`.
};

/// One kind of trouble that did not stop the answer.
struct Diagnostic {
  std::string kind;     ///< For programs, such as `damaged_line`.
  std::string message;  ///< About its first occurrence, as are the file and the line.
  std::string remedy;
  std::string file;
  std::optional<std::int64_t> line;
  std::int64_t count = 1;
  bool partial = false;  ///< The answer covers only a part of the input.
};

}  // namespace batchtime::result
