#include "report/compare/comparison.h"

#include <algorithm>
#include <map>

#include "report/compare/statistics.h"
#include "report/rows/grouping.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr double kFalseDiscoveryRate = 0.05;
constexpr std::size_t kPerBatch = 0;  // The positions of the statistics when none is asked for.
constexpr std::size_t kSum = 1;
constexpr std::size_t kMean = 2;

Decimal Magnitude(const Decimal& value) { return value.is_negative() ? -value : value; }

/// What to take off a side's paths so that they pair with the other's; nothing to ignore them.
std::optional<std::string> RootOf(const Side& side) {
  const std::vector<Symbol>& sources = side.summary.sources;
  if (!side.folder.empty()) return side.folder.ends_with('/') ? side.folder : side.folder + "/";
  if (sources.size() < 2) return std::nullopt;
  std::string root = sources.front().str();
  for (const Symbol source : sources) {
    const std::string path = source.str();
    root.erase(std::ranges::mismatch(root, path).in1, root.end());
  }
  return root.substr(0, root.rfind('/') + 1);
}

int CoarsestShift(const Row& row) {
  int shift = 0;
  for (const SharedAggregate& input : row.inputs) {
    if (input && input->details && input->details->track)
      shift = std::max(shift, input->details->track->shift);
  }
  return shift;
}

/// The row's value in each bucket of batches, a run's first batch aside.
std::vector<double> ValuesOverBatches(const RowSet& set, const Row& row, int shift) {
  std::vector<Track> tracks;
  for (const SharedAggregate& input : row.inputs) {
    if (!input || !input->details || !input->details->track) return {};
    tracks.emplace_back(*input->details->track).CoarsenTo(shift);
  }
  const std::optional<Expression>& formula = set.metrics[row.metric].formula;
  std::vector<double> values;
  for (std::int64_t i = 0; !tracks.empty() && i < std::ssize(tracks[0].buckets); ++i) {
    std::vector<Decimal> means(tracks.size());
    std::vector<const Decimal*> inputs(tracks.size());
    for (std::size_t input = 0; input < tracks.size(); ++input) {
      const Track::Bucket* bucket = tracks[input].At(tracks[0].base + i);
      if (bucket != nullptr) inputs[input] = &(means[input] = Decimal::Approximate(bucket->mean()));
    }
    // Rounded, so that batches which the log shows as equal are ties whatever the order of adding.
    const Figure value = formula ? formula->Compute(inputs) : Value{inputs[0]}.ToNumber();
    if (value) values.push_back(value->WithSignificantDigits(10).ToDouble());
  }
  return values;
}

class Comparer {
 public:
  Comparer(const Side& base, const Side& next, const Query& query, const Question& question)
      : sides_{&base, &next},
        chosen_stat_(!query.view.stats.empty()),
        compares_means_(std::ranges::all_of(question.schemas, &Schema::compares_means)) {
    Question asked = question;
    asked.view.sort.reset();
    asked.view.stats = chosen_stat_ ? std::vector{query.view.stats.front()}
                                    : ParseAll<Stat>({"per_batch", "sum", "mean"});
    result_.view = question.view;
    for (std::size_t side = 0; side < 2; ++side) {
      // Two formats of one run, such as a text log and its JSON twin, can be compared too.
      const std::vector<const Schema*> own = sides_[side]->summary.Schemas();
      asked.schemas.clear();
      for (const Schema* schema : own) {
        if (!pairs_parsers() ||
            std::ranges::count(question.schemas, schema->parser, &Schema::parser) > 0)
          asked.schemas.push_back(schema);
      }
      sets_[side] = Grouping(sides_[side]->summary, query, asked).ToRows();
      roots_[side] = RootOf(*sides_[side]);
      AddAllUnique(result_.keys, sets_[side].keys);
    }
    if (!roots_[0] && !roots_[1]) std::erase(result_.keys, key::kSource);
    std::erase_if(result_.keys, [&](Symbol name) {
      return name == key::kParser && !(sets_[0].IndexOf(name) && sets_[1].IndexOf(name));
    });
  }

  Comparison Run() {
    std::vector<Symbol> metric_order;
    std::map<std::tuple<std::size_t, Symbol, RowKey>, std::array<const Row*, 2>> pairs;
    for (std::size_t side = 0; side < 2; ++side) {
      for (const Row& row : sets_[side].rows) {
        const Metric& metric = sets_[side].metrics[row.metric];
        pairs[{AddUnique(metric_order, metric.name), metric.dimension, KeyOf(side, row)}][side] =
            &row;
      }
    }
    for (const auto& [identity, rows] : pairs)
      result_.changes.push_back(Measure(std::get<RowKey>(identity), rows));
    Judge();
    std::ranges::stable_sort(result_.changes, [&](const Change& a, const Change& b) {
      if (a.metric.name == b.metric.name)
        return Magnitude(a.difference()) > Magnitude(b.difference());
      return std::ranges::find(metric_order, a.metric.name) <
             std::ranges::find(metric_order, b.metric.name);
    });
    return std::move(result_);
  }

 private:
  bool pairs_parsers() const {
    return sides_[0]->summary.parsers.size() > 1 || sides_[1]->summary.parsers.size() > 1;
  }

  RowKey KeyOf(std::size_t side, const Row& row) const {
    RowKey key;
    for (const Symbol name : result_.keys) {
      Symbol value = sets_[side].LabelOf(row, name);
      if (name == key::kSource && value) {
        const std::string path = value.str();
        const std::string root = roots_[side].value_or(path.substr(0, path.rfind('/') + 1));
        value = Symbol(path.starts_with(root) ? path.substr(root.size()) : path);
      }
      key.push_back(value);
    }
    return key;
  }

  /// Per batch where both sides have batches, so that a longer run is no regression.
  std::size_t StatFor(const std::array<const Row*, 2>& rows, const Metric& metric) const {
    if (chosen_stat_ || metric.formula) return 0;
    for (std::size_t side = 0; side < 2; ++side) {
      if (rows[side] != nullptr && !sets_[side].FigureOf(*rows[side], kPerBatch))
        return compares_means_ ? kMean : kSum;
    }
    return kPerBatch;
  }

  Change Measure(const RowKey& key, const std::array<const Row*, 2>& rows) const {
    const std::size_t some = rows[0] != nullptr ? 0 : 1;
    Change change;
    change.key = key;
    change.metric = sets_[some].metrics[rows[some]->metric];
    const std::size_t stat = StatFor(rows, change.metric);
    change.stat = Symbol(change.metric.formula ? "value" : sets_[some].stats[stat].spelling);
    change.metric.dimension =
        DimensionOf(sets_[some].stats[stat]).value_or(change.metric.dimension);
    for (std::size_t side = 0; side < 2; ++side) {
      if (rows[side] == nullptr) continue;
      (side == 0 ? change.before : change.after) = sets_[side].FigureOf(*rows[side], stat);
      if (!change.metric.formula)
        (side == 0 ? change.count_before : change.count_after) =
            Decimal(rows[side]->inputs[0]->count);
      change.estimated |= sets_[side].IsEstimate(*rows[side]);
    }
    // The test speaks of the usual batch. It cannot explain away a sum, a count or a maximum.
    const Stat::Kind kind = sets_[some].stats[stat].kind;
    const bool usual = kind == Stat::Kind::kPerBatch || kind == Stat::Kind::kMean ||
                       change.stat.text() == "median";
    if (change.before && change.after && (usual || change.metric.formula)) {
      const int shift = std::max(CoarsestShift(*rows[0]), CoarsestShift(*rows[1]));
      change.p = MannWhitney(ValuesOverBatches(sets_[0], *rows[0], shift),
                             ValuesOverBatches(sets_[1], *rows[1], shift));
    }
    return change;
  }

  /// Among hundreds of layers some would stand out by chance, so the bar rises with their number.
  void Judge() {
    std::erase_if(result_.changes,
                  [](const Change& change) { return !change.before && !change.after; });
    std::vector<double> p_values;
    for (const Change& change : result_.changes) {
      if (change.p) p_values.push_back(*change.p);
    }
    const double threshold = DiscoveryThreshold(p_values, kFalseDiscoveryRate);
    for (Change& change : result_.changes) {
      if (!change.before || !change.after) {
        change.verdict = change.after ? Change::Verdict::kAdded : Change::Verdict::kRemoved;
      } else if (change.difference().is_zero()) {
        change.verdict = Change::Verdict::kSame;
      } else if (change.p) {
        change.verdict =
            *change.p <= threshold ? Change::Verdict::kSignificant : Change::Verdict::kNoise;
      }
    }
  }

  std::array<const Side*, 2> sides_;
  bool chosen_stat_;
  bool compares_means_;
  std::array<RowSet, 2> sets_;
  std::array<std::optional<std::string>, 2> roots_;
  Comparison result_;
};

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

}  // namespace

Figure Change::percent() const {
  return before && after ? Quotient(difference() * Decimal(100), Magnitude(*before)) : Figure();
}

bool Change::is_worse() const {
  if (!before || !after || *before == *after || metric.better == Better::kNeither) return false;
  return (*after > *before) == (metric.better == Better::kLower);
}

std::vector<Comparison> Compare(const Side& base, const Side& next, const Query& query) {
  std::vector<Question> questions = QuestionsFor(base.summary, query);
  if (query.uses_sections() && query.sections.empty()) {
    for (const Schema* schema : base.summary.Schemas()) {
      if (std::optional<Question> totals = TotalsOf(questions, schema)) {
        totals->view.across = query.view.across;
        questions.insert(questions.begin(), *std::move(totals));
      }
    }
  }
  std::vector<Comparison> comparisons;
  comparisons.reserve(questions.size());
  for (const Question& question : questions)
    comparisons.push_back(Comparer(base, next, query, question).Run());
  return comparisons;
}

}  // namespace batchtime
