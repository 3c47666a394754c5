#include "report/compare/levels.h"

#include <algorithm>
#include <array>

#include "report/rows/grouping.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// What to take off a side's paths so that they pair with another's.
std::string RootOf(const Side& side) {
  if (!side.folder.empty()) return side.folder.ends_with('/') ? side.folder : side.folder + "/";
  const std::vector<Symbol>& sources = side.summary.sources;
  std::string root = sources.empty() ? "" : sources.front().str();
  for (const Symbol source : sources) {
    const std::string path = source.str();
    root.erase(std::ranges::mismatch(root, path).in1, root.end());
  }
  return root.substr(0, root.rfind('/') + 1);
}

Symbol RelativeSource(Symbol source, const std::string& root) {
  std::string path = source.str();
  if (path.starts_with(root)) path.erase(0, root.size());
  for (const std::string_view suffix : {".gz", ".zst", ".xz", ".bz2", ".lz4"}) {
    if (path.ends_with(suffix)) path.erase(path.size() - suffix.size());
  }
  return Symbol(path);
}

bool HasBatches(const Summary& summary) {
  return std::ranges::any_of(summary.scopes, [](const Summary::Scope& scope) {
    return std::ranges::any_of(scope.tallies, &Summary::Tally::batches);
  });
}

bool HasLabels(const Summary& summary, const Schema& schema) {
  const auto is_own = [](Symbol name) {
    return !key::IsPartition(name) && name != key::kBatch && name != key::kEpoch;
  };
  return !schema.sections.empty() || std::ranges::any_of(schema.keys, is_own) ||
         std::ranges::any_of(summary.seen_values.keys, is_own);
}

/// A derived metric's value in each bucket; a measured one's own track.
std::optional<Track> TrackOf(const RowSet& set, const Row& row) {
  std::vector<Track> inputs;
  int shift = 0;
  for (const SharedAggregate& input : row.inputs) {
    if (!input || !input->details || !input->details->track) return std::nullopt;
    shift = std::max(shift, inputs.emplace_back(*input->details->track).shift);
  }
  const std::optional<Expression>& formula = set.metrics[row.metric].formula;
  if (inputs.empty()) return std::nullopt;
  if (!formula) return std::move(inputs.front());
  for (Track& input : inputs) input.CoarsenTo(shift);
  Track derived = inputs.front();
  derived.first.reset();
  for (std::int64_t i = 0; i < std::ssize(derived.buckets); ++i) {
    std::vector<Decimal> means(inputs.size());
    std::vector<const Decimal*> known(inputs.size());
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const Track::Bucket* bucket = inputs[input].At(derived.base + i);
      if (bucket != nullptr) known[input] = &(means[input] = Decimal::Approximate(bucket->mean()));
    }
    const Figure value = formula->Compute(known);
    Track::Bucket& bucket = derived.buckets[i];
    if (!value) bucket.batches = 0;
    bucket.sum = value ? value->ToDouble() * static_cast<double>(bucket.batches) : 0;
  }
  return derived;
}

class LevelMaker {
 public:
  LevelMaker(const Side& side, const Query& query, const Question& question)
      : side_(side),
        query_(query),
        question_(question),
        set_(Grouping(side.summary, query, question).ToRows()),
        root_(RootOf(side)),
        has_batches_(HasBatches(side.summary)),
        joins_runs_(!Contains(question.view.by, key::kRun) &&
                    !Contains(query.extra_keys, key::kRun)) {}

  Levels Make() {
    HashMap<std::pair<Labels, std::uint32_t>, std::size_t> known;
    std::vector<std::vector<const Row*>> starts;  // Of each level.
    const std::vector<Symbol> member_keys = MemberKeys(query_);
    for (const Row& row : set_.rows) {
      Labels labels = LabelsOf(row);
      const Symbol run = labels.Get(key::kRun);
      if (joins_runs_ && has_batches_ && run.integer()) labels.Set(key::kRun, {});
      RowKey member;
      for (const Symbol name : member_keys) member.push_back(labels.Get(name));
      levels_.members.insert(std::move(member));

      if (joins_runs_) labels.Set(key::kRun, {});
      const auto [entry, added] = known.try_emplace({labels, row.metric}, starts.size());
      if (added) {
        levels_.rows.push_back({std::move(labels), row.metric, {}, {}, {}, {}});
        starts.emplace_back();
      }
      starts[entry->second].push_back(&row);
    }
    JoinTotalsOfRuns();
    for (std::size_t i = 0; i < starts.size(); ++i) Fill(levels_.rows[i], starts[i]);
    Describe();
    return std::move(levels_);
  }

 private:
  Labels LabelsOf(const Row& row) const {
    Labels labels;
    for (std::size_t i = 0; i < set_.keys.size(); ++i) {
      const bool is_source = set_.keys[i] == key::kSource;
      labels.Set(set_.keys[i], is_source ? RelativeSource(row.key[i], root_) : row.key[i]);
    }
    return labels;
  }

  /// So that the share of a joined row is of all the runs that it joins.
  void JoinTotalsOfRuns() {
    const std::optional<std::size_t> column = set_.IndexOf(key::kRun);
    if (!joins_runs_ || !column) return;
    for (const auto& [partition, total] : std::exchange(set_.totals, {})) {
      auto joined = partition;
      joined.first[*column] = {};
      set_.totals[joined] += total;
    }
  }

  void Fill(Level& level, const std::vector<const Row*>& starts) const {
    Row row = *starts.front();
    for (const Row* more : std::span(starts).subspan(1)) set_.Merge(row, *more);
    if (const auto column = set_.IndexOf(key::kRun); column && joins_runs_) {
      const Symbol run = std::exchange(row.key[*column], {});
      if (starts.size() == 1) level.labels.Set(key::kRun, run);
    }
    level.figures = set_.FiguresOf(row);
    level.estimated = set_.IsEstimate(row);
    const Metric& metric = set_.metrics[row.metric];
    if (!metric.formula) level.count = Decimal(row.inputs[0]->count);

    std::int64_t with_samples = 0;
    bool only_at_start = !metric.formula;
    for (const Row* start : starts) {
      std::optional<Track> track = TrackOf(set_, *start);
      only_at_start &= track && track->buckets.empty();
      if (!track) continue;
      for (const Track::Bucket& bucket : track->buckets) with_samples += bucket.batches;
      with_samples += track->first ? 1 : 0;
      level.batches.tracks.push_back(*std::move(track));
    }
    const std::int64_t batches = set_.BatchesOf(row);
    // What a run pays once does not get cheaper as the run gets longer.
    if (only_at_start && batches > with_samples) level.figures[Levels::kPerBatch].reset();
    level.batches.are_rates = metric.is_rate;
    const Figure& per_batch = level.figures[Levels::kPerBatch];
    if (question_.view.across.empty()) {
      level.batches.are_sparse = !metric.formula && !metric.is_rate && with_samples < batches;
    } else if (const double mean = level.batches.Mean(); per_batch && mean != 0) {
      level.batches.ScaleBy(per_batch->ToDouble() / mean);  // Tracks add up, whatever the fold.
    }
    level.parts = PartsOf(row, batches);
    if (!has_batches_ && starts.size() > 1) TakeRunsAsBatches(level, starts);
  }

  /// Runs without batches are repetitions, and the scatter between them is the noise.
  void TakeRunsAsBatches(Level& level, const std::vector<const Row*>& runs) const {
    Track& track = level.batches.tracks.emplace_back();
    const Metric& metric = set_.metrics[level.metric];
    for (const Row* run : runs) {
      if (const Figure figure = set_.FigureOf(*run, metric.formula ? 0 : Levels::kSum))
        track.buckets.push_back({figure->ToDouble(), 0, 1, {}});
    }
    level.runs_are_batches = true;
    if (const Figure& sum = level.figures[Levels::kSum])
      level.figures[Levels::kPerBatch] = Quotient(*sum, Decimal(runs.size()));
  }

  std::vector<Decimal> PartsOf(const Row& row, std::int64_t batches) const {
    const Metric& metric = set_.metrics[row.metric];
    const auto is_time = [&](Symbol name) {
      return std::ranges::any_of(question_.schemas, [&](const Schema* schema) {
        const Metric* input = schema->FindMetric(name);
        return input != nullptr && input->dimension == dimension::kTime;
      });
    };
    const bool is_share = metric.formula ? metric.dimension == dimension::kFraction &&
                                               std::ranges::all_of(metric.formula->names(), is_time)
                                         : set_.IndexOf(Stat::Kind::kShare).has_value();
    std::vector<Decimal> parts;
    if (!is_share) return parts;
    for (const SharedAggregate& input : row.inputs) {
      if (!input) return {};
      parts.push_back(input->sum.DividedBy(Decimal(std::max<std::int64_t>(1, batches))));
    }
    return parts;
  }

  void Describe() {
    levels_.keys = set_.keys;
    levels_.metrics = set_.metrics;
    levels_.stats.assign(set_.stats.begin(),
                         set_.stats.begin() + static_cast<std::ptrdiff_t>(set_.shown_stats));
    levels_.settings = query_.extra_keys;
    for (const Schema* schema : question_.schemas)
      AddAllUnique(levels_.settings, schema->partition);
    levels_.is_folder = !side_.folder.empty();
    levels_.compares_means = std::ranges::all_of(question_.schemas, &Schema::compares_means);
    levels_.are_repeats = std::ranges::none_of(
        question_.schemas, [&](const Schema* schema) { return HasLabels(side_.summary, *schema); });
  }

  const Side& side_;
  const Query& query_;
  const Question& question_;
  RowSet set_;
  std::string root_;
  bool has_batches_;
  bool joins_runs_;
  Levels levels_;
};

}  // namespace

std::vector<Symbol> MemberKeys(const Query& query) {
  std::vector<Symbol> keys = {key::kSource};
  AddAllUnique(keys, query.extra_keys);
  AddAllUnique(keys, std::array{key::kRank, key::kRun});
  return keys;
}

Levels LevelsOf(const Side& side, const Query& query, Question question) {
  View& view = question.view;
  view.sort.reset();
  view.stats = ParseAll<Stat>({"per_batch", "sum", "mean"});
  if (!query.view.stats.empty()) view.stats.push_back(query.view.stats.front());
  // Joining the runs gives the same figures as this fold, and keeps their batches apart.
  std::erase_if(view.across, [&](const Fold& fold) {
    return fold.key == key::kRun && fold.kind == Fold::Kind::kSum && &fold == &view.across.back() &&
           HasBatches(side.summary) && !Contains(view.by, key::kRun) &&
           !Contains(query.extra_keys, key::kRun);
  });
  question.averages_repeats = view.AsksForScaling();

  // Two formats of one run, such as a text log and its JSON twin, can be compared too.
  const bool aside = std::ranges::any_of(question.schemas, &Schema::aside);
  std::vector<const Schema*> own = aside ? side.summary.Schemas() : side.summary.Formats();
  const auto is_asked = [&](const Schema* schema) {
    return std::ranges::count(question.schemas, schema->parser, &Schema::parser) > 0;
  };
  if (own.size() > 1 || question.schemas.size() > 1) std::erase_if(own, std::not_fn(is_asked));
  question.schemas = std::move(own);
  return LevelMaker(side, query, question).Make();
}

}  // namespace batchtime
