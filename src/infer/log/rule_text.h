// Writes the [[rule]] that reads chosen columns of a kind of line.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "infer/log/survey.h"

namespace batchtime::infer {

class RuleText {
 public:
  explicit RuleText(const Family& family, std::string phase = "");

  const Family& family() const { return *family_; }

  // Each of these captures a column, unless it is captured already, and returns an expression for
  // it.
  std::string Integer(const Column& column, const std::string& name);
  std::string Plain(const Column& column, const std::string& name);
  /// `scale` is the seconds in a unit of the column.
  std::string Seconds(const Column& column, double scale, std::string name);
  /// The 50 of `3/50`.
  std::string Total(const Column& column, const std::string& name = "_total");
  /// The seconds for an item by a bar's own rate.
  std::string PaceOfBar();

  /// Makes the pattern a timestamp and, anywhere behind it, `lead` and the number of the batch.
  void FindAnywhere(std::string_view lead, const Column& counter);
  /// Lets any word stand for the name of the model, as in `INFO resnet epoch: 3`, since a log may
  /// go on with others. Not where that would take in lines of the `survey` that come among these.
  void AllowOtherModels(const Survey& survey);
  /// Finds a number without a name by the one before it, where a search would stop at another.
  void FollowNeighbours() { follows_neighbours_ = true; }
  /// Makes a label of the first word after the head.
  void CaptureFirstWord(const std::string& key) { first_word_key_ = key; }

  /// Makes the column a sample of `metric`.
  void Measure(const Column& column, double scale, const std::string& metric);
  /// `keys` are those of an inline table.
  void AddSample(const std::string& keys) { samples_.push_back(keys); }
  bool has_samples() const { return !samples_.empty(); }
  /// Each takes an expression.
  void AddCondition(const std::string& condition) { AddUnique(conditions_, condition); }
  /// Leaves out the lines on which `counter` counts up to one of these.
  void ExcludeTotals(const Column& counter, std::span<const double> totals);
  /// Variables are set in the order of their names, after the samples are taken.
  void Set(const std::string& name, const std::string& value) { assignments_[name] = value; }

  /// A counter that the rule uses under `name`, and that the rule of another line must read.
  struct Loan {
    const Column* column;
    std::string name;

    bool operator==(const Loan&) const = default;
  };
  const std::vector<Loan>& loans() const { return loans_; }

  std::string PatternText() const;
  std::string Toml() const;
  /// Whether the pattern reads from a line of its family what the survey did.
  bool Works() const;
  /// Whether the pattern finds the first line of that family too.
  bool Reads(const Family& other) const;
  /// A few lines that show what the rule does.
  std::vector<LogLine> Examples() const;
  void AddExample(std::size_t record) { examples_.push_back(record); }

  bool once = false;                ///< Whether a line just like the last is a copy of it.
  std::optional<std::string> mean;  ///< In TOML. Absent while the rule has no values.

 private:
  struct Capture {
    const Column* column;
    std::string pattern;
    std::string expression;
    std::string name = {};  ///< Of the one field that has the column's value.
    double scale = 1;
  };
  const Capture* Find(std::uint64_t identity) const;
  std::string Add(Capture capture);
  /// The first example, or else the first record with as many of the captured columns as any.
  std::size_t Model() const;
  std::string Spell(const Number& number, std::uint64_t identity) const;
  /// From the end of the line's head to the last number that is captured.
  void AppendFields(std::string& pattern, const Line& line, const Identities& identities) const;
  /// For a row under headings, whose numbers are known only by their places.
  std::string PatternOfRow(const Line& line, const Identities& identities) const;

  const Family* family_;
  std::string phase_;
  std::vector<Capture> captures_;
  std::vector<Loan> loans_;
  std::map<std::uint64_t, std::string> totals_;  // Their names, by the identity of the column.
  bool reads_bar_rate_ = false;
  bool allows_other_models_ = false;
  bool follows_neighbours_ = false;
  std::string loose_pattern_;
  std::string first_word_key_;
  std::vector<std::size_t> examples_;
  std::vector<std::string> samples_;
  std::vector<std::string> conditions_;
  std::map<std::string, std::string> assignments_;
};

/// A name for scripts from the words of a column's key, without those of time: `fwd` for `fwd_ms`.
std::string SubjectOf(const Column& column);

}  // namespace batchtime::infer
