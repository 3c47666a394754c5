// One kind of line in a log, with its numbers in columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "infer/log/line.h"

namespace batchtime::infer {

/// A line as a rule would get it.
struct LogLine {
  std::string_view text;
  std::string_view body;  ///< Without a launcher's prefix.
  std::string_view rank;
  std::int64_t number = 0;
};

struct Family;

/// So many totals of a counter fit into a rule's condition.
inline constexpr std::size_t kMostListedTotals = 20;

/// One number's place in a kind of line, and what stood there in each record.
struct Column {
  std::uint64_t identity = 0;
  Number first;  ///< Its first occurrence, for its name and unit.
  bool in_head = false;
  bool whole = true;
  bool has_commas = false;  ///< Only noted of times.
  bool is_total = false;    ///< It stands behind the slash of the column with the same identity.
  double resolution = 1e9;  ///< The finest among its values.
  std::size_t present = 0;
  /// Set where it stands in the line before, and its family only borrows it. Its identity is then
  /// the complement of that in the lender.
  const Family* lender = nullptr;
  double usual = NAN;               ///< The median of its values.
  std::vector<double> values = {};  ///< NaN where a record lacks it.
  std::vector<double> totals = {};

  const Name& name() const { return first.name; }
  /// Whether it is always like `50/50`.
  bool IsAtTotal() const { return first.total > 0 && values == totals; }
  bool IsConstant() const { return std::ranges::count(values, usual) == std::ssize(values); }
  /// How a message calls it.
  std::string Title() const;
};

struct Record {
  LogLine line;
  std::string_view text;  ///< The part of the line that it was read from.
  std::size_t order = 0;  ///< Its position in Survey::lines.
  bool glued = false;     ///< It stood behind a bar.
  double printed_pace = 0;
  /// The last line with a timestamp, if there was one since the record before.
  const Family* clock_family = nullptr;
  double clock = NAN;
  std::size_t run = 0;  ///< Rises where the log is known to begin again.
};

/// Lines that begin alike. Only those of one rank are kept.
struct Family {
  std::vector<Record> records;
  std::vector<Column> columns;
  std::size_t head = 0;  ///< The first columns are those of the head.
  /// What its lines have in common up to the last number of the head, and in all.
  std::string head_key;
  std::string key;
  /// The words after the head: one wording, or one for each run that prints them otherwise.
  std::vector<std::string_view> wordings;
  Senses head_senses = 0;  ///< Without the name of its logger.
  Senses logger_senses = 0;
  Senses senses = 0;        ///< Of the head and of all names.
  bool evaluates = false;   ///< The last phase word before its first figure is one of evaluation.
  bool is_doubled = false;  ///< Its lines are printed again at once. The copies have been dropped.
  std::optional<Bar> bar;
  const Column* rank = nullptr;
  /// Set if some lines lacked it. They were of evaluation, and have been dropped.
  const Column* loss = nullptr;
  /// Set if several workers print the same steps, and some lag. Only the lines that take this
  /// counter further have been kept.
  const Column* leading_steps = nullptr;
  /// The totals of its counter on lines of validation, which have been dropped.
  std::vector<double> other_totals;
  std::vector<std::string_view> headings;  ///< One for each column, if its lines are bare rows.
  std::string_view loose_headings;  ///< The line above such rows, if it does not name each column.

  std::size_t size() const { return records.size(); }
  bool Has(Senses wanted) const { return HasAny(senses, wanted); }
  /// Whether these are lines of training, and no bar, that show a loss or whichever `score`.
  bool TrainsWith(Senses score) const { return !bar && !evaluates && Has(score); }
  /// Whether nearly every record has it.
  bool IsUsual(const Column& column) const { return 10 * column.present >= 8 * size(); }
  bool IsInAtLeastHalf(const Column& column) const { return 2 * column.present >= size(); }
  bool BeginsRun(std::size_t record) const {
    return record > 0 && records[record].run != records[record - 1].run;
  }
  /// How many of its records stand at or before a position in Survey::lines.
  std::size_t RecordsUpTo(std::size_t order) const;
  /// The column of its timestamps, or null.
  const Column* Stamps() const;
  /// "12 lines like line 3"
  std::string Describe() const;
  void Keep(const std::function<bool(std::size_t record)>& wanted);
  /// Adds a column of the `lender`, with the values of its last record before each of these. The
  /// first leaves pointers to columns valid.
  void Borrow(const Family& lender, const Column& lent);
};

/// The middle one of the values that are not NaN, or the lower of two; NaN if there is none.
double LowerMedian(std::vector<double> values);

}  // namespace batchtime::infer
