#include "query/query.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "batchtime/error.h"
#include "number/numeral.h"
#include "sample/diagnostics.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// What the options say wins over what the section says.
View Adjusted(View section, const View& options) {
  if (!options.metrics.empty()) section.metrics = options.metrics;
  AddAllUnique(section.by, options.by);
  section.where.insert(section.where.end(), options.where.begin(), options.where.end());
  section.across.insert(section.across.end(), options.across.begin(), options.across.end());
  if (!options.stats.empty()) section.stats = options.stats;
  section.top_for_people = std::exchange(section.top, options.top);
  if (section.top_for_people > 0 && !section.sort) section.sort = section.StatsOrDefault().front();
  if (options.sort) section.sort = options.sort;
  if (options.pivot) {
    if (section.pivot && section.pivot != key::kMetric) AddUnique(section.by, section.pivot);
    section.pivot = options.pivot;
    section.wide = true;
  }
  return section;
}

/// The hidden metrics of the sections that group by one of the keys, unless a section shows a
/// listed metric by it. They are what `--by module` asks for.
std::vector<Symbol> HiddenMetricsBy(const std::vector<Symbol>& keys, const Schema& schema) {
  std::vector<Symbol> metrics;
  for (const View& section : schema.sections) {
    if (std::ranges::find_first_of(section.by, keys) == section.by.end()) continue;
    for (const Symbol name : section.metrics) {
      const Metric* metric = schema.FindMetric(name);
      if (metric == nullptr || !metric->hidden) return {};
      AddUnique(metrics, name);
    }
  }
  return metrics;
}

/// A sum needs no groups, but the largest batch cannot be chosen from the sum of all batches. Once
/// a fold has chosen or averaged, those after it need their groups too.
void GroupByFoldedKeys(View& view) {
  const auto is_sum = [](const Fold& fold) { return fold.kind == Fold::Kind::kSum; };
  for (auto fold = std::ranges::find_if_not(view.across, is_sum); fold != view.across.end();
       ++fold) {
    if (!key::IsPartition(fold->key)) AddUnique(view.by, fold->key);
  }
}

}  // namespace

BatchRange BatchRange::Parse(std::string_view spelling) {
  const std::size_t dots = spelling.find("..");
  const auto first = ParseInteger(spelling.substr(0, dots));
  const auto last =
      dots == std::string_view::npos ? first : ParseInteger(spelling.substr(dots + 2));
  if (!first || !last || *first > *last) {
    throw Error(
        fmt::format("-b {}: give a batch number or a range such as 10..20", Excerpt(spelling)));
  }
  return {*first, *last};
}

std::string BatchRange::str() const {
  return first == last ? std::to_string(first) : fmt::format("{}..{}", first, last);
}

BatchRanges BatchRanges::Parse(std::string_view spelling) {
  std::vector<std::string_view> parts = Split(spelling, ",");
  if (parts.empty()) parts.push_back(spelling);
  std::vector<BatchRange> given;
  std::ranges::transform(parts, std::back_inserter(given), BatchRange::Parse);
  std::ranges::sort(given, {}, &BatchRange::first);
  std::vector<BatchRange> joined;
  for (const BatchRange& range : given) {
    if (joined.empty() ||
        (range.first > joined.back().last && range.first - 1 != joined.back().last))
      joined.push_back(range);
    joined.back().last = std::max(joined.back().last, range.last);
  }
  return {joined};
}

std::string BatchRanges::str() const {
  std::vector<std::string> parts;
  std::ranges::transform(ranges, std::back_inserter(parts), &BatchRange::str);
  return fmt::format("{}", fmt::join(parts, ","));
}

std::string Selection::str() const {
  std::vector<std::string> filters = Spellings(where);
  std::ranges::sort(filters);
  std::string text;
  for (const std::string& filter : filters) text += " --where " + filter;
  if (batches) text += " -b " + batches->str();
  if (skip > 0) text += fmt::format(" --skip {}", skip);
  return text.empty() ? text : text.substr(1);
}

bool Needs::Wants(Symbol metric) const {
  return !kept_keys.empty() || std::ranges::any_of(wanted, [&](const Wanted& w) {
    return !w.metric || w.metric == metric;
  });
}

bool Needs::Groups(Symbol metric, Symbol key) const {
  return all_keys || key::IsPartition(key) || Contains(kept_keys, key) ||
         std::ranges::any_of(wanted, [&](const Wanted& w) {
           return (!metric || !w.metric || w.metric == metric) &&
                  (Contains(w.keys, key) || (Contains(w.keys, kEveryKey) && key != key::kBatch));
         });
}

bool Needs::Reads(Symbol key) const { return Groups({}, key) || Contains(filtered_keys, key); }

bool Needs::NamesMetric(Symbol name) const {
  return std::ranges::count(wanted, name, &Wanted::metric) > 0;
}

bool Needs::NamesKey(Symbol name) const {
  return Contains(filtered_keys, name) ||
         std::ranges::any_of(wanted, [&](const Wanted& w) { return Contains(w.keys, name); });
}

bool Query::uses_sections() const {
  return !sections.empty() || (view.metrics.empty() && view.by.empty() && !view.pivot &&
                               !single_value && !lists_samples);
}

std::vector<View> Query::ViewsFor(const Schema& schema) const {
  std::vector<View> views;
  const auto is_its_own = [&](Symbol metric) { return schema.FindMetric(metric) != nullptr; };
  if (schema.aside && !uses_sections() && std::ranges::none_of(view.metrics, is_its_own) &&
      std::ranges::none_of(extra_metrics, is_its_own)) {
    return views;
  }
  if (uses_sections()) {
    for (const View& section : schema.sections) {
      // Asking for `a` also gives `a/b`.
      const bool named = Contains(sections, section.name) ||
                         Contains(sections, section.name.substr(0, section.name.find('/')));
      if (sections.empty() ? !section.on_request : named) {
        views.push_back(Adjusted(section, view));
      }
    }
  }
  if (!uses_sections() || (sections.empty() && schema.sections.empty())) {
    views.push_back(view);
    views.back().wide = static_cast<bool>(view.pivot);
  }
  for (View& made : views) {
    made.wide &= !single_value;
    made.lists_all = view.stats.size() > 1;
    GroupByFoldedKeys(made);
    if (made.metrics.empty() && !schema.open && !uses_sections()) {
      std::vector<Symbol> keys = view.by;
      std::erase_if(keys,
                    [](Symbol name) { return key::IsPartition(name) || name == key::kBatch; });
      made.metrics = HiddenMetricsBy(keys, schema);
    }
    if (made.metrics.empty() && !schema.open) {
      for (const Metric& metric : schema.metrics) {
        const bool listed = lists_samples ? !metric.formula && !metric.hidden : !metric.hidden;
        if (listed) made.metrics.push_back(metric.name);
      }
    }
  }
  return views;
}

Needs Query::NeedsOf(const Schema& schema) const {
  Needs needs;
  needs.all_keys = lists_samples;
  needs.kept_keys = kept_keys;
  if (!kept_keys.empty()) AddAllUnique(needs.kept_keys, view.by);
  for (const Filter& filter : selection.where) needs.filtered_keys.push_back(filter.key);
  for (const View& made : ViewsFor(schema)) {
    std::vector<Symbol> keys = made.by;
    AddAllUnique(keys, extra_keys);
    if (made.pivot) keys.push_back(made.pivot);
    for (const Filter& filter : made.where) keys.push_back(filter.key);
    if (selection.batches || Contains(keys, key::kBatch)) keys.push_back(key::kEpoch);

    const auto want = [&](Symbol metric) {
      std::vector<Symbol> all = schema.PartitionOf(metric);
      AddAllUnique(all, keys);
      for (const Symbol input : schema.InputsOf(metric)) needs.wanted.push_back({input, all});
    };
    std::ranges::for_each(made.metrics, want);
    if (made.metrics.empty()) {
      want({});
      std::ranges::for_each(extra_metrics, want);
      for (const Metric& metric : schema.metrics) want(metric.name);
    }
  }
  return needs;
}

}  // namespace batchtime
