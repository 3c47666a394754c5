#include "sample/sample.h"

#include <atomic>

namespace batchtime {

std::uint64_t SampleBlock::FirstSerial() {
  constexpr unsigned kBitsPerBlock = 40;
  static std::atomic<std::uint64_t> blocks = 0;
  return ++blocks << kBitsPerBlock | 1U;
}

void SampleBlock::AddEach(Context context, const ReadySeries& series,
                          const EvenMeasures& measures) {
  const auto [totals, stride, size, span, line, estimated] = measures;
  SampleColumn* const column = ColumnFor(context, series);
  if (column == nullptr) {
    for (std::size_t i = 0; i < size; ++i, context.MoveOn(span)) {
      Enter(context);
      Add({&series, Keep(totals[i * stride]), line, span, span, 0, estimated});
    }
    return;
  }
  column->estimated |= estimated;
  const Decimal* total = totals;
  std::int64_t ordinal = context.ordinal;
  for (SampleColumn::Entry& entry : column->entries.Extend(size)) {
    entry = {Keep(*total), ordinal, span, span};
    total += stride;
    ordinal += span;
  }
}

void SampleBlock::Clear() {
  ++serial_;
  segments_.Clear();
  samples_.Clear();
  streaks_.Clear();
  owners_.clear();
  numbers_.Clear();
  is_prepared_ = false;
}

}  // namespace batchtime
