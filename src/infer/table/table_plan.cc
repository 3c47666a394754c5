#include "infer/table/table_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "extract/table/heading.h"
#include "extract/table/summary_rows.h"

namespace batchtime::infer::table {
namespace {

using Holds = ColumnMeaning::Holds;
using Rows = TablePlan::Rows;

bool AgreeWithin(double left, double right, double tolerance) {
  return std::abs(left - right) <= tolerance * std::max(left, right);
}

class Planner {
 public:
  Planner(const FoundTable& table, const Glossary& glossary)
      : table_(table), glossary_(glossary), plan_{&table, ReadMeanings(table, glossary)} {}

  std::optional<TablePlan> Plan() {
    ChooseKeys();
    ChooseTimes();
    if (times_.empty() || !IsCredible()) return std::nullopt;
    FindSummaries();
    ChooseLabels();
    if (!plan_.name && (plan_.step || plan_.epoch) && MeasureSteps()) return plan_;
    if (Meaning(times_.front()).holds == Holds::kClock) return std::nullopt;
    MeasureRows();
    return plan_;
  }

 private:
  const ColumnMeaning& Meaning(std::size_t column) const { return plan_.meanings[column]; }

  template <typename Test>
  std::optional<std::size_t> FindColumn(const Test& test) const {
    for (std::size_t column = 0; column < plan_.meanings.size(); ++column) {
      if (test(column)) return column;
    }
    return std::nullopt;
  }
  std::optional<std::size_t> FindColumn(Holds holds, std::string_view role = "*") const {
    return FindColumn([&](std::size_t column) {
      return Meaning(column).holds == holds && (role == "*" || Meaning(column).role == role);
    });
  }

  std::set<std::string_view> ValuesOf(std::size_t column) const {
    std::set<std::string_view> values;
    for (const FieldTexts& row : table_.rows) values.insert(row[column]);
    return values;
  }

  /// Of the column's first few different cells, the part that pass the test.
  template <typename Test>
  double ShareOfCells(std::size_t column, const Test& test) const {
    constexpr std::size_t kEnough = 60;
    std::set<std::string_view> seen;
    for (const FieldTexts& row : table_.rows) {
      if (seen.size() < kEnough && !row[column].empty()) seen.insert(row[column]);
    }
    return static_cast<double>(std::ranges::count_if(seen, test)) /
           static_cast<double>(std::max<std::size_t>(1, seen.size()));
  }
  double ShareOfLayers(std::size_t column) const {
    return ShareOfCells(column, [&](std::string_view cell) { return glossary_.NamesLayer(cell); });
  }

  void ChooseKeys() {
    plan_.count = FindColumn(Holds::kCounts);
    plan_.units = FindColumn(Holds::kUnits);
    plan_.step = FindColumn(Holds::kNumbers, "step");
    plan_.epoch = FindColumn(Holds::kNumbers, "epoch");
    plan_.pass = FindColumn([&](std::size_t column) {
      const auto is_pass = [&](std::string_view cell) {
        return cell.size() < 10 && !glossary_.Of(cell, "_pass").empty();
      };
      return Meaning(column).holds == Holds::kText && Meaning(column).role != "name" &&
             FindColumn(Holds::kText) != column && ShareOfCells(column, is_pass) == 1;
    });

    // Of the columns of text, the name is in the one that says so, or else in the most varied.
    std::pair<int, std::size_t> best;
    for (std::size_t column = 0; column < plan_.meanings.size(); ++column) {
      const std::string& role = Meaning(column).role;
      if (Meaning(column).holds != Holds::kText || column == plan_.pass || role == "moment")
        continue;
      const bool names = role == "layer" || role == "kernel" || role == "name" || role == "part";
      const std::size_t distinct = ValuesOf(column).size();
      if (!names && distinct == 1 && table_.rows.size() > 1 && (plan_.step || plan_.epoch))
        continue;
      const bool leads = column == 0 || role == "type" || role == "subject" || role == "step";
      const std::pair rank(names ? 3 : leads ? 2 : 1, distinct);
      if (rank.first == 1 && (plan_.step || plan_.epoch)) continue;
      if (rank > best) plan_.name = column;
      best = std::max(best, rank);
    }
    if (!plan_.name) plan_.name = FindColumn(Holds::kNumbers, "layer");
    plan_.type = FindColumn([&](std::size_t column) {
      const std::string& role = Meaning(column).role;
      return Meaning(column).holds == Holds::kText && ShareOfLayers(column) > 0.1 &&
             (role == "type" || (role == "layer" && column != plan_.name));
    });
  }

  /// For each subject, the column whose statistic serves best.
  void ChooseTimes() {
    std::map<std::string, std::size_t> by_subject;
    const bool any_has_unit =
        FindColumn([&](std::size_t column) {
          return Meaning(column).holds == Holds::kTimes && Meaning(column).in_seconds;
        }).has_value();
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
    if (const auto clock = FindColumn(Holds::kClock); times_.empty() && clock) times_ = {*clock};
  }

  /// A column that is merely called `time` counts only under a plain header, or at the start of the
  /// file.
  bool IsCredible() const {
    // A title can have as many words as the rows have cells, but then none says `time`.
    const ColumnMeaning& time = Meaning(times_.front());
    const bool is_sentence = table_.form == FoundTable::Form::kText && table_.separator == ' ' &&
                             table_.header.find("  ") == std::string_view::npos &&
                             table_.header.find_first_of("\t\xE2") == std::string_view::npos;
    if (is_sentence && time.type == "duration" && time.role != "time" &&
        time.statistic == Statistic::kPlain)
      return false;
    const bool has_heading =
        plan_.name && !Meaning(*plan_.name).role.empty() && table_.rows.size() > 1;
    return Meaning(times_.front()).in_seconds || has_heading || table_.line <= kMostTitleLines;
  }

  double Sum(std::size_t column) const {
    double sum = 0;
    for (const std::size_t row : ordinary_) sum += Meaning(column).values[row].value_or(0);
    return sum;
  }

  void FindSummaries() {
    const std::size_t key = plan_.name.value_or(0);
    plan_.has_statistics = plan_.name && !StatisticsAreNames(table_.rows, key);
    plan_.total_names = {std::string(kTotalLabel)};
    for (std::size_t row = 0; row < table_.rows.size(); ++row) {
      const std::string_view name = table_.rows[row][key];
      if (IsTotalLabel(name) || (name.empty() && IsTotalLabel(table_.rows[row][0]))) {
        totals_.push_back(row);
        plan_.nameless_total |= name.empty();
      } else if (!plan_.has_statistics || !IsStatisticLabel(name)) {
        ordinary_.push_back(row);
      } else if (ToLower(name) == "sum" || ToLower(name) == "all") {
        totals_.push_back(row);
        plan_.total_names.push_back("^" + Regex::Quote(name) + "$");
      }
    }
    if (!plan_.name || ordinary_.size() < 4 || !totals_.empty()) return;
    // A first or last row of any name is a total if it is the sum of the others.
    for (const std::size_t row : {ordinary_.back(), ordinary_.front()}) {
      const double value = Meaning(times_.front()).values[row].value_or(0);
      const std::string_view name = table_.rows[row][key];
      if (value == 0 || !AgreeWithin(2 * value, Sum(times_.front()), 0.001) ||
          glossary_.NamesLayer(name) ||
          std::ranges::count(table_.rows, name,
                             [&](const FieldTexts& cells) { return cells[key]; }) > 1 ||
          (value == std::round(value) && value < 100 && !name.empty()))
        continue;
      totals_ = {row};
      std::erase(ordinary_, row);
      plan_.nameless_total = name.empty();
      if (!name.empty()) plan_.total_names.push_back("^" + Regex::Quote(name) + "$");
      plan_.reasons.push_back(fmt::format("The row '{}' is the sum of the others.", name));
      return;
    }
  }

  /// Whether the same name stands beside several values of the column, as in a sweep.
  bool VariesForAName(std::size_t column) const {
    std::map<std::string_view, std::string_view> first;
    const auto differs = [&](std::size_t row) {
      const FieldTexts& cells = table_.rows[row];
      return first.try_emplace(plan_.name ? cells[*plan_.name] : "", cells[column]).first->second !=
             cells[column];
    };
    return std::ranges::any_of(ordinary_, differs);
  }

  void ChooseLabels() {
    const std::size_t first_time = *FindColumn([&](std::size_t column) {
      return Meaning(column).holds == Holds::kTimes || Meaning(column).holds == Holds::kClock;
    });
    plan_.names_repeat = !plan_.name || ValuesOf(*plan_.name).size() < ordinary_.size();
    for (std::size_t column = 0; column < plan_.meanings.size(); ++column) {
      const ColumnMeaning& meaning = Meaning(column);
      const auto is_whole = [](std::string_view cell) {
        return std::ranges::all_of(cell, IsDigit);
      };
      const bool is_setting = IsSwept(column);
      const bool is_key =
          meaning.holds == Holds::kNumbers && ShareOfCells(column, is_whole) > 0.7 &&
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
  }

  /// Whether the shares are those of the column's values, each times its row's count or not.
  bool SharesFollow(std::size_t column, bool times_count) const {
    const auto shares = FindColumn(Holds::kShares);
    if (!shares) return false;
    const auto value_of = [&](std::size_t row) {
      return Meaning(column).values[row].value_or(0) *
             (times_count ? Meaning(*plan_.count).values[row].value_or(0) : 1);
    };
    double sum = 0;
    for (const std::size_t row : ordinary_) sum += value_of(row);
    const double whole = Sum(*shares);
    return sum > 0 && whole > 0 && std::ranges::all_of(ordinary_, [&](std::size_t row) {
             return std::abs(value_of(row) / sum -
                             Meaning(*shares).values[row].value_or(0) / whole) < 0.01;
           });
  }

  bool IsPerEvent(std::size_t column) const {
    if (!plan_.count || Meaning(column).statistic <= Statistic::kTotal) return false;
    const bool with = SharesFollow(column, true);
    if (with != SharesFollow(column, false)) return with;
    return Meaning(column).statistic >= Statistic::kMean;
  }

  bool IsSwept(std::size_t column) const {
    return Meaning(column).role == "setting" || Meaning(column).role == "subject" ||
           Meaning(column).id == "rank";
  }
  bool IsSweep() const {
    return std::ranges::any_of(varied_, [&](std::size_t column) { return IsSwept(column); });
  }

  /// Rows of one name and time count once, if only then their shares add up to the whole.
  void DropRepeatedRows() {
    const std::optional<std::size_t> shares = FindColumn(Holds::kShares);
    if (!shares || !plan_.name || IsSweep() || Sum(*shares) < 105) return;
    std::map<std::string_view, std::string_view> times;
    std::vector<std::size_t> distinct;
    for (const std::size_t row : ordinary_) {
      const FieldTexts& cells = table_.rows[row];
      const auto [known, is_new] = times.try_emplace(cells[*plan_.name], cells[times_.front()]);
      if (known->second != cells[times_.front()]) return;
      if (is_new) distinct.push_back(row);
    }
    ordinary_.swap(distinct);
    plan_.rows_repeat = Sum(*shares) < 101;
    if (!plan_.rows_repeat) ordinary_.swap(distinct);
  }

  /// Whether a row starts and ends while another runs.
  bool RowsOverlap(std::size_t time) const {
    const auto start = FindColumn([&](std::size_t column) {
      const std::string& id = Meaning(column).id;
      return Meaning(column).holds == Holds::kNumbers &&
             (id == "ts" || id.starts_with("start") || id.starts_with("begin"));
    });
    if (!start || Meaning(time).type == "duration" || plan_.units || IsSweep() || plan_.step)
      return false;
    const std::optional<Unit> own = ReadHeading(table_.columns[*start].caption).unit;
    const double scale =
        own.value_or(FindUnit(Meaning(time).type).value_or(Unit())).scale.ToDouble();
    std::vector<std::pair<double, double>> spans;
    for (const std::size_t row : ordinary_) {
      const double from = Meaning(*start).values[row].value_or(0) * scale;
      spans.emplace_back(from, from + Meaning(time).values[row].value_or(0));
    }
    std::ranges::sort(spans);
    double within = 0;
    double reached = 0;
    for (const auto& [from, to] : spans) {
      if (to < reached) within += to - from;
      reached = std::max(reached, to);
    }
    return within > 0.1 * Sum(time);
  }

  /// The sum of the shares that go with the column, in percent.
  std::optional<double> ListedPercent(const Measured& measured) const {
    if (!SharesFollow(measured.column, measured.times_count) || IsSweep()) return std::nullopt;
    const double sum = Sum(*FindColumn(Holds::kShares));
    return sum > 1.5 ? sum : 100 * sum;
  }

  /// Why the rows must be taken to lie within each other; empty if nothing says so.
  std::string SignOfNesting(const Measured& main) const {
    const ColumnMeaning& meaning = Meaning(main.column);
    if (meaning.statistic == Statistic::kSelf) return "";
    if (meaning.statistic == Statistic::kInclusive) return "their times are inclusive";
    if (ListedPercent(main).value_or(0) > 105) return "their shares add up to more than 100%";
    if (totals_.size() == 1 && !IsSweep() && !main.times_count && meaning.values[totals_[0]]) {
      const double total = *meaning.values[totals_[0]];
      if (Sum(main.column) > 1.05 * total) return "they add up to more than their total";
      if (Sum(main.column) > 0.95 * total) return "";
    }
    if (AgreeWithin(ListedPercent(main).value_or(0), 100, 0.05)) return "";
    if (RowsOverlap(main.column)) return "some start and end within others";
    if (table_.is_tree) return "some are indented under others";
    const std::set<std::string_view> names = ValuesOf(*plan_.name);
    const auto has_parent = [&](std::string_view name) {
      const std::size_t cut = name.find_last_of("./");
      return cut != std::string_view::npos && cut > 0 && names.contains(name.substr(0, cut));
    };
    const auto children = std::ranges::count_if(names, has_parent);
    return children > 1 && 2 * children >= std::ssize(names) - 1
               ? "the names of some are paths into others"
               : "";
  }

  Rows ChooseRows(const Measured& main) {
    if (!plan_.name) return Rows::kApart;
    if (const std::string sign = SignOfNesting(main); !sign.empty()) {
      plan_.reasons.push_back(fmt::format("The rows are not added up, since {}.", sign));
      return Rows::kApart;
    }
    static const Regex kKernel(
        R"(^void |^_Z\w|[kK]ernel|^nccl|^triton_|gemm_|<.*>\(|^\[CUDA |^Cijk_|\(.*\b(?:int|float|double|half)\b.*\)$)");
    const std::string& role = Meaning(*plan_.name).role;
    const double layers = ShareOfLayers(*plan_.name);
    const auto is_kernel = [](std::string_view cell) { return kKernel.Matches(cell); };
    if (role == "kernel" ||
        (role != "layer" && !plan_.type && ShareOfCells(*plan_.name, is_kernel) >= 0.5))
      return Rows::kKernels;
    if (role == "subject" && totals_.empty()) return Rows::kApart;
    static const Regex kSaysLayer("layer|operator|^(?:op|node)_?(?:name|type)");
    const bool says_layer = kSaysLayer.Matches(Meaning(*plan_.name).id);
    if (plan_.type || says_layer || layers >= (role == "layer" ? 0.1 : 0.3)) return Rows::kLayers;
    const bool adds_up = !totals_.empty() || ListedPercent(main);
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
    DropRepeatedRows();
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
    plan_.reconciles = totals_.size() <= 1;
    FieldTexts stated;
    if (const auto percent = ListedPercent(main);
        percent && totals_.empty() && plan_.measured.size() == 1 &&
        Pattern(kTotalLine).Read(table_.next, 0, stated)) {
      const double total = ReadDuration(stated[0], DecimalMark::kEither).value.ToDouble();
      plan_.total_follows = Meaning(main.column).in_seconds &&
                            AgreeWithin(100 * Sum(main.column), *percent * total, 0.02);
    }
  }

  /// False if the steps have no time that is theirs.
  bool MeasureSteps() {
    plan_.rows = plan_.step ? Rows::kSteps : Rows::kEpochs;
    for (const std::size_t column : times_) {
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
    }
    plan_.partition = varied_;
    return !plan_.measured.empty();
  }

  const FoundTable& table_;
  const Glossary& glossary_;
  TablePlan plan_;
  std::vector<std::size_t> times_;     // Columns.
  std::vector<std::size_t> varied_;    // Columns of labels.
  std::vector<std::size_t> ordinary_;  // Rows.
  std::vector<std::size_t> totals_;    // Rows.
};

}  // namespace

std::optional<TablePlan> PlanTable(const FoundTable& table, const Glossary& glossary) {
  return Planner(table, glossary).Plan();
}

}  // namespace batchtime::infer::table
