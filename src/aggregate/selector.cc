#include "aggregate/selector.h"

#include <algorithm>
#include <limits>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// Beyond any batch number, and far enough from the limits of the type for arithmetic.
constexpr BatchRange kEveryBatch{-(std::int64_t{1} << 62), std::int64_t{1} << 62};

std::vector<BatchRange> Intersect(const std::vector<BatchRange>& left,
                                  const std::vector<BatchRange>& right) {
  std::vector<BatchRange> both;
  for (const BatchRange& a : left) {
    for (const BatchRange& b : right) {
      const BatchRange common{std::max(a.first, b.first), std::min(a.last, b.last)};
      if (common.first <= common.last) both.push_back(common);
    }
  }
  return both;
}

}  // namespace

Selector::Selector(const Selection& selection)
    : skip_(selection.skip),
      ranges_({kEveryBatch}),
      clips_(selection.batches || selection.skip > 0),
      keeps_unbatched_(!selection.batches),
      first_batches_(selection.skip) {
  if (selection.where.size() > std::numeric_limits<Filters>::digits) {
    throw Error("more than 64 --where options; join them with KEY~REGEX");
  }
  if (selection.batches) ranges_ = Intersect(ranges_, selection.batches->ranges);
  for (const Filter& filter : selection.where) {
    if (NarrowRanges(filter)) continue;
    filters_.push_back(filter);
    judges_batch_ |= filter.key == key::kBatch;
  }
}

bool Selector::NarrowRanges(const Filter& filter) {
  if (filter.key != key::kBatch || filter.test == Filter::Test::kMatches || !filter.value.integer())
    return false;
  const std::int64_t number = *filter.value.integer();
  std::vector<BatchRange> accepted;
  const auto offer = [&](std::int64_t first, std::int64_t last, std::int64_t example) {
    if (!filter.Accepts(Symbol::Integer(example))) return;
    const bool adjoins = !accepted.empty() && accepted.back().last + 1 == first;
    (adjoins ? accepted.back() : accepted.emplace_back(BatchRange{first, last})).last = last;
  };
  offer(kEveryBatch.first, number - 1, number - 1);
  offer(number, number, number);
  offer(number + 1, kEveryBatch.last, number + 1);
  ranges_ = Intersect(ranges_, accepted);
  keeps_unbatched_ &= filter.Accepts({});
  return clips_ = true;
}

std::optional<Selector::Filters> Selector::Judge(const Series& series) {
  Filters undecided = 0;
  bool accepted = true;
  for (std::size_t i = 0; i < filters_.size(); ++i) {
    const Symbol value = series.labels.Get(filters_[i].key);
    seen_values_.Note(filters_[i].key, value);
    undecided |= value ? 0 : Filters{1} << i;
    accepted &= !value || filters_[i].Accepts(value);
  }
  return accepted ? std::optional(undecided) : std::nullopt;
}

Selector::Verdict Selector::Judge(const Context& context) {
  Verdict verdict;
  for (std::size_t i = 0; i < filters_.size(); ++i) {
    const Filter& filter = filters_[i];
    const Symbol value = context.Get(filter.key);
    seen_values_.Note(filter.key, value);
    const bool accepted = filter.Accepts(value);
    verdict.passed |= accepted ? Filters{1} << i : 0;
    verdict.contradicts |= value && !accepted;
  }
  return verdict;
}

bool Selector::Selects(const Context& context) const {
  if (!context.batch) return keeps_unbatched_;
  return context.ordinal >= skip_ && std::ranges::any_of(ranges_, [&](const BatchRange& range) {
           return range.first <= *context.batch && *context.batch <= range.last;
         });
}

/// A sample over several batches gives each selected range its share, which is an estimate.
void Selector::ClipSample(const Context& context, const Sample& sample) {
  const std::int64_t last = *context.batch;
  seen_values_.NoteBatches(last - sample.span + 1, last);
  std::int64_t first = last - sample.span + 1;
  if (skip_ > 0) first = std::max(first, last - (context.ordinal - skip_));
  for (const BatchRange& range : ranges_) {
    const std::int64_t end = std::min(last, range.last);
    const std::int64_t kept = end - std::max(first, range.first) + 1;
    if (kept <= 0) continue;
    Context moved = context;
    moved.batch = end;
    moved.ordinal -= last - end;
    Sample part = sample;
    if (kept < sample.span) {
      part.total = clipped_.Keep((*sample.total * Decimal(kept)).DividedBy(Decimal(sample.span)));
      part.count = std::max<std::int64_t>(1, sample.count / sample.span) * kept;
      part.span = kept;
      part.estimated = true;
    }
    clipped_.Enter(moved);
    clipped_.Add(part);
  }
}

void Selector::ClipAll(const SampleBlock& block) {
  clipped_.Clear();
  for (const SampleBlock::Segment& segment : block.segments()) {
    const Context& context = segment.context;
    const bool selected = Selects(context);
    if (context.batch) seen_values_.NoteBatches(*context.batch, *context.batch);
    for (const Sample& sample : block.SamplesOf(segment)) {
      if (sample.span > 1 && context.batch && sample.total != nullptr) {
        ClipSample(context, sample);
      } else if (selected) {
        clipped_.Enter(context);
        clipped_.Add(sample);
      }
    }
    if (selected && segment.end != BatchEnd::kNone) clipped_.EndBatch(context, segment.end);
  }
}

bool Selector::NeedsOrder(const SampleBlock& block) const {
  return skip_ > 0 &&
         std::ranges::any_of(block.segments(), [](const SampleBlock::Segment& segment) {
           return !segment.context.ordered;
         });
}

const SampleBlock& Selector::Clip(const SampleBlock& block) {
  if (!clips_) return block;
  ClipAll(NeedsOrder(block) ? first_batches_.HoldBack(block) : block);
  return clipped_;
}

const SampleBlock& Selector::Release() {
  ClipAll(first_batches_.Release());
  return clipped_;
}

}  // namespace batchtime
