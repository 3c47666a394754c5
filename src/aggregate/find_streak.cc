#include "aggregate/find_streak.h"

#include <algorithm>

namespace batchtime {

Streak StreakAfter(std::span<const SampleBlock::Segment> segments, std::span<const Sample> samples,
                   std::span<const CellFinder::Route> routes) {
  constexpr std::size_t kMostSamplesInBatch = 16;
  constexpr std::size_t kShortest = 4;
  if (segments.size() < kShortest) return {};
  const SampleBlock::Segment head = segments[0];
  const std::size_t width = segments[1].first - head.first;
  if (width > kMostSamplesInBatch || head.end == BatchEnd::kCutShort || !head.context.ordered ||
      !head.context.batch)
    return {};
  const std::int64_t stride = segments[1].context.ordinal - head.context.ordinal;
  if (stride <= 0) return {};

  // The end of a segment's samples is known from the next one, so the last is never looked at.
  const SampleBlock::Segment* const last = &segments.back();
  const SampleBlock::Segment* segment = &segments[1];
  const std::int64_t batch_less_ordinal = *head.context.batch - head.context.ordinal;
  const std::int64_t span = width > 0 ? samples[head.first].span : 0;
  const auto has_same_samples = [&](std::size_t first, std::size_t end) {
    for (std::size_t at = first; at != end; ++at) {
      if (routes[at] != routes[at - width] || samples[at].span != span) return false;
    }
    return true;
  };
  for (std::int64_t ordinal = head.context.ordinal + stride;
       segment != last && segment->context.ordinal == ordinal &&
       *segment->context.batch == batch_less_ordinal + ordinal &&
       segment->context.SharesAllButBatch(head.context) && segment->end == head.end &&
       segment[1].first == segment->first + width &&
       has_same_samples(segment->first, segment[1].first);
       ordinal += stride)
    ++segment;
  const auto alike = static_cast<std::size_t>(segment - segments.data());
  const auto has_span = [&](const Sample& sample) { return sample.span == span; };
  if (alike < kShortest || !std::ranges::all_of(samples.subspan(head.first, width), has_span))
    return {};
  return {static_cast<std::uint32_t>(alike - 2), stride};
}

}  // namespace batchtime
