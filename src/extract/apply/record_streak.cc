#include "extract/apply/record_streak.h"

#include <algorithm>

namespace batchtime {
namespace {

/// Negative if there is none.
[[gnu::always_inline]] inline std::int64_t BatchIn(const Numeral& numeral) {
  const std::int64_t batch = numeral.ok() ? numeral.value.IntegerOr(-1) : -1;
  return batch <= kLargestCount ? batch : -1;
}

}  // namespace

std::int64_t StrideOf(const AlikeRecords& records) {
  const std::size_t number = *records.head.compiled->batch;
  const std::int64_t first = BatchIn(records.NumbersAt(0)[number]);
  const std::int64_t second = BatchIn(records.NumbersAt(1)[number]);
  return first >= 0 && second >= 0 ? second - first : 0;
}

Streak FindStreak(const AlikeRecords& records, std::int64_t stride, Environment names,
                  Evaluator& evaluator) {
  const CompiledRule& compiled = *records.head.compiled;
  const std::size_t width = records.width;
  // Records go in doubling groups, so that one which ends a short streak spares the rest.
  std::uint32_t alike = 0;
  for (std::uint32_t wanted = 0; alike == wanted && wanted < records.followers;) {
    constexpr std::uint32_t kFirstGroup = 16;
    const std::uint32_t known = alike;
    alike = wanted = std::min(records.followers, std::max(kFirstGroup, 2 * known));
    // `follows(now, before)` compares one number of a record with that of the record before.
    const auto require = [&](std::size_t number, const auto& follows) {
      const Numeral* before = records.NumbersAt(known) + number;
      std::uint32_t count = known;
      for (; count < alike && follows(before[width], *before); before += width) ++count;
      alike = count;
    };
    std::int64_t batch = BatchIn(records.NumbersAt(known)[*compiled.batch]);
    require(*compiled.batch, [&](const Numeral& now, const Numeral& /*before*/) {
      return BatchIn(now) == (batch += stride);
    });
    for (const std::size_t number : compiled.streaks->fixed_numbers) {
      require(number, [](const Numeral& now, const Numeral& before) {
        return now.fault == before.fault && (!now.ok() || now.value == before.value);
      });
    }
    for (const std::size_t number : compiled.streaks->clocks) {
      require(number, [](const Numeral& now, const Numeral& before) {
        return now.ok() && before.ok() && !before.value.is_negative() && now.value >= before.value;
      });
    }
    if (!compiled.when) continue;
    require(0, [&](const Numeral& first_number, const Numeral& /*before*/) {
      names.numbers = &first_number;
      return evaluator.Holds(*compiled.when, names);
    });
  }
  return {alike > 0 ? alike - 1 : 0, stride};
}

}  // namespace batchtime
