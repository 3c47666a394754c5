// Sorts the lines of a log into kinds, and the numbers of each kind into columns.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/containers.h"
#include "infer/log/cut_lines.h"
#include "infer/log/family.h"
#include "infer/log/settings.h"

namespace batchtime::infer {

/// A longer line does not announce what follows it.
inline constexpr std::size_t kLongestTitle = 60;

using Identities = boost::container::small_vector<std::uint64_t, 32>;
/// For each number of the line, the identity of its column.
Identities ColumnIdentities(const Line& line);

class Survey {
 public:
  /// What a line shows to the lines around it.
  struct Sign {
    std::string_view text;
    bool is_bar = false;
    bool has_score = false;
    bool evaluates = false;
    bool has_evaluation = false;  ///< It evaluates, or has a figure of evaluation among others.
    double epoch = NAN;
    const Family* family = nullptr;  ///< Null unless it is one of a family's records.
    double stamp = NAN;              ///< The same.

    bool Trains() const { return has_score && !evaluates; }
    /// Whether it tells of validation, saving or another chore.
    bool IsOtherWork() const {
      return has_evaluation ||
             (!has_score && HasAny(SensesOf(text), sense::kEvaluation | sense::kChore));
    }
  };

  /// The text must outlive the survey.
  explicit Survey(const LogText& log, std::size_t threads = 1);

  /// The lines between two, given by their order. Empty unless `from` is the earlier.
  std::span<const Sign> Between(std::size_t from, std::size_t to) const {
    return std::span(lines).first(to).subspan(std::min(from + 1, to));
  }

  /// Whether a line of evaluation stands between the two.
  bool EvaluatesBetween(std::size_t from, std::size_t to) const {
    return evaluations_before_[to] > evaluations_before_[std::min(from + 1, to)];
  }

  /// Whether a line between the two has anything of evaluation, or is a progress bar.
  bool MayValidateBetween(std::size_t from, std::size_t to) const;

  /// Whether the family's first line comes right after the title of an evaluation. A closing test
  /// may print its steps much as training did.
  bool FollowsTitleOfEvaluation(const Family& family) const;

  /// The epoch that a line before this one has last named; NaN if none has.
  double EpochBefore(std::size_t order) const;

  /// The lines, by their order, that name the epoch after the one that was named last.
  const std::vector<std::size_t>& next_epochs() const { return next_epochs_; }

  std::deque<Family> families;
  std::vector<Sign> lines;
  Settings settings;
  bool has_scores = false;
  bool has_losses = false;  ///< Outside of evaluation.
  bool has_epochs = false;

 private:
  /// `same_as` has the key of a family for each other key whose lines are to join it.
  Survey(const LogText& log, std::size_t threads, TextMap<std::string> same_as);

  void Add(const LinePart& part);
  void Finish();
  /// A library's messages may have no date, or no year, and then cannot be set against the others.
  void ForgetForeignStamps();
  void AddRecord(const LinePart& part);
  /// One of the last lines, if it heads columns of training; otherwise empty. Those need not match
  /// a row's one by one.
  std::string_view RecentHeadingsOfTraining();
  Family* FamilyOf(const LinePart& part);
  static void AddNumbers(const Line& cut, Family& family);
  /// Rows under headings get their signs only once their columns have names.
  void NoteSignsOfRows(const Family& family);
  void NoteSigns(const Line& cut, const Family* family);

  std::vector<std::size_t> evaluations_before_;  // For each line.
  std::vector<std::size_t> next_epochs_;
  std::string_view above_;  // The last line that was more than a rule.
  std::string key_;
  TextMap<Family*> by_key_;
  TextMap<std::string> same_as_;
  struct {
    const Family* family = nullptr;
    double seconds = NAN;
    std::size_t order = 0;
  } clock_;
  struct {
    std::size_t searched = 0;  // So many of the lines.
    std::optional<std::size_t> latest;
  } headings_;
};

}  // namespace batchtime::infer
