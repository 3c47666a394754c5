#pragma once

#include <optional>
#include <string_view>

#include "number/decimal.h"

// The pieces that a duration is spelled with. ReadDuration, in numeral.h, puts them together.
namespace batchtime {

/// The unit of one part of a duration, and what leads over to the next part.
struct PartUnit {
  const Decimal* seconds;
  std::size_t size;  ///< With the blanks before it.
  std::size_t
      with_link;  ///< The same, with what follows it of `(s)`, `.`, `,`, `:`, blanks and `and`.
};

/// The unit that `text` starts with. Here `w`, `d` and `m` are weeks, days and minutes.
std::optional<PartUnit> PartUnitAt(std::string_view text);

/// Whether a part in this unit may be followed by two digits without a unit, as in `1h30` and `2min
/// 30`.
bool TakesBarePart(const Decimal& seconds);

inline constexpr int kSecondsPerDay = 86'400;

}  // namespace batchtime
