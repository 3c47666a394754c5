#include "infer/table/table_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "infer/table/key_columns.h"
#include "infer/table/row_sums.h"

namespace batchtime::infer::table {
namespace {

using Holds = ColumnMeaning::Holds;
using Rows = TablePlan::Rows;

class Planner {
 public:
  Planner(const FoundTable& table, const Glossary& glossary)
      : table_(table), glossary_(glossary), plan_{&table, ReadMeanings(table, glossary)} {}

  std::optional<TablePlan> Plan() {
    ChooseKeyColumns(plan_, glossary_);
    ChooseTimes();
    if (times_.empty() || !IsCredible()) return std::nullopt;
    FindSummaries(plan_, times_.front(), glossary_);
    ChooseLabels();
    if (!plan_.name && (plan_.step || plan_.epoch) && MeasureSteps()) return plan_;
    if (Meaning(times_.front()).holds == Holds::kClock) return std::nullopt;
    MeasureRows();
    return plan_;
  }

 private:
  const ColumnMeaning& Meaning(std::size_t column) const { return plan_.Meaning(column); }

  /// For each subject, the column whose statistic serves best.
  void ChooseTimes() {
    std::map<std::string, std::size_t> by_subject;
    const bool any_has_unit = std::ranges::any_of(plan_.meanings, [](const ColumnMeaning& meaning) {
      return meaning.holds == Holds::kTimes && meaning.in_seconds;
    });
    for (std::size_t column = 0; column < plan_.meanings.size(); ++column) {
      const ColumnMeaning& meaning = Meaning(column);
      if (meaning.holds != Holds::kTimes || meaning.statistic == Statistic::kOther ||
          (any_has_unit && !meaning.in_seconds))
        continue;
      const auto [known, added] = by_subject.try_emplace(meaning.subject, times_.size());
      if (added) times_.push_back(column);
      if (meaning.statistic < Meaning(times_[known->second]).statistic)
        times_[known->second] = column;
    }
    if (const auto clock = plan_.FindColumn(Holds::kClock); times_.empty() && clock)
      times_ = {*clock};
  }

  /// A column that is merely called `time` counts only under a plain header, or at the start of the
  /// file.
  bool IsCredible() const {
    // A title can have as many words as the rows have cells, but then none says `time`.
    const ColumnMeaning& time = Meaning(times_.front());
    const bool has_clauses = table_.separator == ',' && table_.line > kMostTitleLines &&
                             table_.header.find(", ") != std::string_view::npos;
    const bool is_sentence =
        table_.form == FoundTable::Form::kText && (table_.separator == ' ' || has_clauses) &&
        table_.header.find("  ") == std::string_view::npos &&
        (has_clauses || table_.header.find_first_of("\t\xE2") == std::string_view::npos);
    if (is_sentence && table_.columns[times_.front()].heading.ends_with(':')) return false;
    if (is_sentence && time.type == "duration" && time.role != "time" &&
        time.statistic == Statistic::kPlain)
      return false;
    const bool has_heading =
        plan_.name && !Meaning(*plan_.name).role.empty() && table_.rows.size() > 1;
    return Meaning(times_.front()).in_seconds || has_heading || table_.line <= kMostTitleLines;
  }

  /// Whether the same name stands beside several values of the column, as in a sweep.
  bool VariesForAName(std::size_t column) const {
    std::map<std::string_view, std::string_view> first;
    const auto differs = [&](std::size_t row) {
      const FieldTexts& cells = table_.rows[row];
      return first.try_emplace(plan_.name ? cells[*plan_.name] : "", cells[column]).first->second !=
             cells[column];
    };
    return std::ranges::any_of(plan_.ordinary, differs);
  }

  void ChooseLabels() {
    const std::size_t first_time = *plan_.FindColumn([&](std::size_t column) {
      return Meaning(column).holds == Holds::kTimes || Meaning(column).holds == Holds::kClock;
    });
    plan_.names_repeat = !plan_.name || plan_.ValuesOf(*plan_.name).size() < plan_.ordinary.size();
    for (std::size_t column = 0; column < plan_.meanings.size(); ++column) {
      const ColumnMeaning& meaning = Meaning(column);
      const auto is_whole = [](std::string_view cell) {
        return std::ranges::all_of(cell, IsDigit);
      };
      const bool is_setting = IsSwept(column);
      const bool is_key =
          meaning.holds == Holds::kNumbers && plan_.ShareOfCells(column, is_whole) > 0.7 &&
          (is_setting || (meaning.role.empty() && !plan_.name && !plan_.step && !plan_.epoch)) &&
          (column < first_time || meaning.id == "rank");
      if ((meaning.holds != Holds::kText && !is_key) || meaning.id.empty() ||
          meaning.role == "moment" || column == plan_.name || column == plan_.pass)
        continue;
      plan_.labels.push_back(column);
      if (VariesForAName(column) && column != plan_.type &&
          (is_setting || is_key || meaning.role != "type"))
        varied_.push_back(column);
    }
    plan_.is_sweep =
        std::ranges::any_of(varied_, [&](std::size_t column) { return IsSwept(column); });
  }

  bool IsPerEvent(std::size_t column) const {
    if (!plan_.count || Meaning(column).statistic <= Statistic::kTotal) return false;
    const bool with = SharesFollow(plan_, column, true);
    if (with != SharesFollow(plan_, column, false)) return with;
    return Meaning(column).statistic >= Statistic::kMean;
  }

  bool IsSwept(std::size_t column) const {
    return Meaning(column).role == "setting" || Meaning(column).role == "subject" ||
           Meaning(column).id == "rank";
  }

  Rows ChooseRows(const Measured& main) {
    if (!plan_.name) return Rows::kApart;
    if (const std::string sign = SignOfNesting(plan_, main); !sign.empty()) {
      plan_.reasons.push_back(fmt::format("The rows are not added up, since {}.", sign));
      return Rows::kApart;
    }
    static const Regex kKernel(
        R"(^void |^_Z\w|[kK]ernel|^nccl|^triton_|gemm_|<.*>\(|^\[CUDA |^Cijk_|\(.*\b(?:int|float|double|half)\b.*\)$)");
    const std::string& role = Meaning(*plan_.name).role;
    const double layers = ShareOfLayers(plan_, *plan_.name, glossary_);
    const auto is_kernel = [](std::string_view cell) { return kKernel.Matches(cell); };
    if (role == "kernel" ||
        (role != "layer" && !plan_.type && plan_.ShareOfCells(*plan_.name, is_kernel) >= 0.5))
      return Rows::kKernels;
    if (role == "subject" && plan_.totals.empty()) return Rows::kApart;
    static const Regex kSaysLayer("layer|operator|^(?:op|node)_?(?:name|type)");
    const bool says_layer = kSaysLayer.Matches(Meaning(*plan_.name).id);
    if (plan_.type || says_layer || layers >= (role == "layer" ? 0.1 : 0.3)) return Rows::kLayers;
    const bool adds_up = !plan_.totals.empty() || ListedPercent(plan_, main);
    const bool is_latency = Meaning(main.column).statistic >= Statistic::kMean ||
                            Meaning(main.column).id.starts_with("latency");
    return adds_up || role == "part" || role == "step" || role == "layer" ||
                   (role == "name" && !is_latency)
               ? Rows::kParts
               : Rows::kApart;
  }

  /// Columns for each pass or side are one metric. Otherwise that of the row itself leads.
  std::vector<Measured> ChooseMeasured() const {
    for (const std::string key : {"pass", "side"}) {
      std::vector<Measured> labelled;
      for (const std::size_t column : times_) {
        const std::string value = glossary_.Of(Meaning(column).subject, "_" + key);
        const std::string label = fmt::format("{} = \"{}\"", key, value);
        if (!value.empty() && value != "both" &&
            std::ranges::count(labelled, label, &Measured::label) == 0)
          labelled.push_back({column, "", IsPerEvent(column), label});
      }
      if (plan_.name && labelled.size() >= std::min<std::size_t>(2, times_.size())) return labelled;
    }
    const auto own =
        std::ranges::find(times_, "", [&](std::size_t column) { return Meaning(column).subject; });
    // Beside its parts, a total would hide them.
    if (times_.size() == 1 || (own != times_.end() && times_.size() == 2)) {
      const std::size_t column = own != times_.end() ? *own : times_.front();
      return {{column, "", IsPerEvent(column)}};
    }
    std::vector<Measured> each;
    for (const std::size_t column : times_) {
      const bool leads = own != times_.end() && column == *own;
      each.insert(leads ? each.begin() : each.end(),
                  {column, leads ? "" : Meaning(column).id, IsPerEvent(column)});
    }
    return each;
  }

  void MeasureRows() {
    DropRepeatedRows(plan_, times_.front());
    plan_.measured = ChooseMeasured();
    const Measured& main = plan_.measured.front();
    plan_.rows = ChooseRows(main);
    const std::string shared = plan_.rows == Rows::kLayers    ? "layer_time"
                               : plan_.rows == Rows::kKernels ? "kernel_time"
                                                              : "timer_time";
    for (Measured& measured : plan_.measured) {
      if (!measured.metric.empty()) continue;
      measured.metric = Meaning(measured.column).in_seconds ? shared : Meaning(main.column).id;
    }
    // The shapes of a layer's calls are added up, but not the models of a sweep.
    for (const std::size_t column : varied_) {
      if (plan_.rows == Rows::kApart || IsSwept(column)) plan_.partition.push_back(column);
    }
    if (plan_.rows == Rows::kApart || !plan_.partition.empty() || main.times_count || plan_.step)
      return;
    plan_.reconciles = plan_.totals.size() <= 1;
    FieldTexts stated;
    if (const auto percent = ListedPercent(plan_, main);
        percent && plan_.totals.empty() && plan_.measured.size() == 1 &&
        Pattern(kTotalLine).Read(table_.next, 0, stated)) {
      const double total = ReadDuration(stated[0], DecimalMark::kEither).value.ToDouble();
      plan_.total_follows = Meaning(main.column).in_seconds &&
                            AgreeWithin(100 * plan_.Sum(main.column), *percent * total, 0.02);
    }
  }

  /// Training scripts write seconds. A bare time beside a step may still be of one or of many.
  bool IsInSecondsUnsaid(std::size_t column) const {
    const bool is_clock = Meaning(column).holds == Holds::kClock;
    const bool is_saved_by_script =
        table_.form == FoundTable::Form::kText
            ? table_.separator != ' ' && table_.separator != '|' && (!plan_.step || is_clock)
            : is_clock;
    return !Meaning(column).in_seconds && HasLoss(table_) && is_saved_by_script;
  }

  /// Text that is new in most rows of a single series, such as the name of a checkpoint.
  bool IsRemark(std::size_t column) const {
    const std::optional<std::size_t> counter = plan_.step ? plan_.step : plan_.epoch;
    const std::size_t rows = plan_.ordinary.size();
    return counter && !IsSwept(column) && rows > 2 && plan_.ValuesOf(*counter).size() == rows &&
           3 * plan_.ValuesOf(column).size() > 2 * rows;
  }

  /// False if the steps have no time that is theirs.
  bool MeasureSteps() {
    plan_.rows = plan_.step ? Rows::kSteps : Rows::kEpochs;
    for (const std::size_t column : times_) {
      if (IsInSecondsUnsaid(column)) {
        plan_.meanings[column].type = "s";
        plan_.meanings[column].in_seconds = true;
        plan_.reasons.push_back(fmt::format("`{}` has no unit, and is taken for seconds.",
                                            table_.columns[column].caption));
      }
      const ColumnMeaning& meaning = Meaning(column);
      const std::string& id = meaning.id;
      const bool whole = meaning.subject.empty() || meaning.subject == "train" ||
                         meaning.subject == "training" || (meaning.holds == Holds::kClock);
      const bool of_epoch = id.find("epoch") != std::string::npos ||
                            (!plan_.step && id.find("step") == std::string::npos &&
                             id.find("batch") == std::string::npos);
      std::string metric = id;
      if (meaning.in_seconds && whole) metric = of_epoch ? "epoch_time" : "step_time";
      if (meaning.in_seconds && plan_.step && !glossary_.Of(meaning.subject, "_wait").empty())
        metric = "data_time";
      if (std::ranges::count(plan_.measured, metric, &Measured::metric) > 0) metric = id;
      if (meaning.holds == Holds::kTimes || meaning.in_seconds)
        plan_.measured.push_back({column, metric});
      if (meaning.holds == Holds::kClock && metric == "step_time" && plan_.epoch)
        plan_.measured.push_back({column, "epoch_time"});
    }
    plan_.partition = varied_;
    std::erase_if(plan_.partition, [&](std::size_t column) { return IsRemark(column); });
    return !plan_.measured.empty();
  }

  const FoundTable& table_;
  const Glossary& glossary_;
  TablePlan plan_;
  std::vector<std::size_t> times_;   // Columns.
  std::vector<std::size_t> varied_;  // Columns of labels.
};

}  // namespace

std::optional<TablePlan> PlanTable(const FoundTable& table, const Glossary& glossary) {
  return Planner(table, glossary).Plan();
}

}  // namespace batchtime::infer::table
