#include "report/compare/comparison.h"

#include <algorithm>
#include <deque>

#include "report/compare/pairing.h"
#include "report/compare/partners.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

Decimal Magnitude(const Decimal& value) { return value.is_negative() ? -value : value; }

/// A layer that is new has no percentage, but it shows in its metric's total.
std::optional<Question> TotalsOf(const std::vector<Question>& questions, const Schema* schema) {
  Question totals{{}, {schema}};
  totals.view.name = "totals";
  totals.view.title = "Totals";
  for (const Question& question : questions) {
    const View& view = question.view;
    if (question.schemas[0] != schema || view.by.empty() || !view.where.empty() ||
        !view.across.empty())
      continue;
    for (const Symbol name : view.metrics) {
      const Metric* metric = schema->FindMetric(name);
      if (metric != nullptr && !metric->formula && schema->PartitionOf(name).empty())
        AddUnique(totals.view.metrics, name);
    }
  }
  return totals.view.metrics.empty() ? std::nullopt : std::optional(totals);
}

/// The test is of the mean. It cannot explain away a sum, a count or a maximum.
bool IsTestable(const PairedRow& row) {
  return row.metric.formula || row.stat.kind == Stat::Kind::kPerBatch ||
         row.stat.kind == Stat::Kind::kMean || row.stat.kind == Stat::Kind::kShare ||
         row.stat.spelling == "median";
}

class Comparer {
 public:
  Comparer(std::span<const Side> sides, const Query& query) : sides_(sides), query_(query) {}

  Comparison Run() {
    result_.base = sides_.front().name;
    for (const Side& side : sides_.subspan(1)) result_.new_runs.push_back(side.name);
    const bool by_path = std::ranges::none_of(sides_, &std::string::empty, &Side::folder);
    std::vector<std::string> names = result_.new_runs;
    names.insert(names.begin(), result_.base);
    Partners partners(std::move(names), query_, by_path);
    for (const Question& question : QuestionsWithTotals(sides_.front().summary, query_)) {
      std::vector<const Levels*> runs;
      for (const Side& side : sides_)
        runs.push_back(&levels_.emplace_back(LevelsOf(side, query_, question)));
      partners.Note(runs);
      AddTable(question.view, PairRows(runs, question.view, by_path));
      ChangeTable& table = result_.tables.back();
      table.has_benchmarks = runs.front()->compares_means;
      table.has_parts = !table.has_benchmarks && !question.schemas.front()->sections.empty() &&
                        (!question.view.by.empty() || query_.uses_sections());
    }
    Judge();
    result_.unpaired = partners.Unpaired();
    return std::move(result_);
  }

 private:
  using Wholes = HashMap<std::pair<RowKey, Symbol>, double>;

  static std::pair<RowKey, Symbol> WholeOf(const Pairing& pairing, const PairedRow& row) {
    std::pair whole(row.key, row.metric.name);
    if (row.metric.formula || row.metric.is_rate) return whole;
    for (std::size_t i = 0; i < pairing.keys.size(); ++i) {
      const Symbol name = pairing.keys[i];
      if (name == key::kRun || !Contains(row.metric.partition, name)) whole.first[i] = {};
    }
    return whole;
  }

  static std::vector<const PairedRow*> LargestFirst(const Pairing& pairing) {
    std::vector<std::tuple<std::size_t, Decimal, const PairedRow*>> sorted;
    std::size_t metric = 0;
    for (const PairedRow& row : pairing.rows) {
      if (!sorted.empty() && (&row)[-1].metric.name != row.metric.name) ++metric;
      Decimal largest;
      bool known = row.FigureIn(0).has_value();
      for (std::size_t run = 1; run < row.levels.size(); ++run) {
        known |= row.FigureIn(run).has_value();
        largest = std::max(largest, Magnitude(row.FigureIn(run).value_or(Decimal()) -
                                              row.FigureIn(0).value_or(Decimal())));
      }
      if (known) sorted.emplace_back(metric, -largest, &row);
    }
    std::ranges::sort(sorted);
    std::vector<const PairedRow*> rows;
    rows.reserve(sorted.size());
    for (const auto& entry : sorted) rows.push_back(std::get<2>(entry));
    return rows;
  }

  void AddTable(const View& view, const Pairing& pairing) {
    result_.tables.push_back({view, pairing.keys, {}});
    Wholes wholes;
    for (const PairedRow& row : pairing.rows)
      wholes[WholeOf(pairing, row)] += Magnitude(row.FigureIn(0).value_or(Decimal())).ToDouble();
    for (const PairedRow* row : LargestFirst(pairing)) {
      for (std::size_t run = 1; run < sides_.size(); ++run)
        AddChange(*row, run, wholes[WholeOf(pairing, *row)]);
    }
  }

  void AddChange(const PairedRow& row, std::size_t run, double whole) {
    std::vector<Change>& changes = result_.tables.back().changes;
    Change& change = changes.emplace_back();
    change.key = row.key;
    change.run = run - 1;
    change.metric = row.metric;
    change.stat = row.StatName();
    change.before = row.FigureIn(0);
    change.after = row.FigureIn(run);
    const Level* before = row.levels[0];
    const Level* after = row.levels[run];
    if (before != nullptr) change.count_before = before->count;
    if (after != nullptr) change.count_after = after->count;
    change.estimated =
        (before != nullptr && before->estimated) || (after != nullptr && after->estimated);
    if (!change.before || !change.after) {
      change.verdict = change.after ? Change::Verdict::kAdded : Change::Verdict::kRemoved;
      return;
    }
    change.after_without_gains = ShareWithoutGains(change, *before, *after);
    if (!IsTestable(row)) return;
    const Batches* batches_after = &after->batches;
    if (change.after_without_gains && row.metric.formula) {
      batches_after = &rescaled_.emplace_back(after->batches);
      rescaled_.back().ScaleBy(change.after_without_gains->ToDouble() / change.after->ToDouble());
    }
    trials_.push_back({change.before->ToDouble(),
                       change.after_without_gains.value_or(*change.after).ToDouble(),
                       &before->batches, batches_after, row.metric.better == Better::kHigher, whole,
                       result_.tables.size() - 1, hash_value(row.metric.name)});
    tried_.push_back(changes.size() - 1);
  }

  void Judge() {
    const std::vector<Outcome> outcomes = JudgeNoise(trials_);
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      using enum Change::Verdict;
      constexpr std::array kVerdicts = {kTooFew, kNoise, kApartByChance, kReal};
      Change& change = result_.tables[trials_[i].table].changes[tried_[i]];
      change.p = outcomes[i].p;
      change.verdict = kVerdicts[static_cast<std::size_t>(outcomes[i].kind)];
    }
    for (ChangeTable& table : result_.tables) std::ranges::for_each(table.changes, SettleVerdict);
  }

  std::span<const Side> sides_;
  const Query& query_;
  Comparison result_;
  std::deque<Levels> levels_;  // The trials point into these two.
  std::deque<Batches> rescaled_;
  std::vector<Trial> trials_;
  std::vector<std::size_t> tried_;  // For each trial, its change within its table.
};

}  // namespace

std::vector<Question> QuestionsWithTotals(const Summary& summary, const Query& query) {
  std::vector<Question> questions = QuestionsFor(summary, query);
  if (!query.uses_sections() || !query.sections.empty()) return questions;
  // How long a job waited or was down says nothing about its code.
  std::erase_if(questions, [](const Question& question) { return question.schemas[0]->aside; });
  for (const Schema* schema : summary.Formats()) {
    if (std::optional<Question> totals = TotalsOf(questions, schema))
      questions.insert(questions.begin(), *std::move(totals));
  }
  return questions;
}

Comparison Compare(std::span<const Side> sides, const Query& query) {
  return Comparer(sides, query).Run();
}

}  // namespace batchtime
