#pragma once

#include <cstdint>
#include <string_view>

// A regular expression is content with a part of a value: `.*(\d+)` takes the last digit of 125,
// and `(\S+)s` the end of `2m1.5s`. This finds the whole value that a capture lies in, which is
// then read in full or counted as unreadable. The result never depends on which digits a line has,
// only on where they are, so it holds for all lines of one shape.
namespace batchtime {

/// What joins runs of digits into one value.
struct ValueSyntax {
  enum class Kind : std::uint8_t {
    kLabel,    ///< Only the separators of digit groups.
    kCounter,  ///< Also a decimal point and an exponent.
    kMeasure,  ///< Also the colons of a clock, and the units of a duration in parts.
  };
  Kind kind = Kind::kMeasure;
  bool with_commas = true;
  bool takes_sign = false;   ///< Whether a wildcard may have taken its sign or leading point.
  bool with_blanks = false;  ///< Whether blanks may set its digits apart, as in `1 234.5`.
};

/// `capture`, widened to the value around it. `room` is the part of the line in which the value
/// may start, followed by the rest of the line.
std::string_view WholeValue(std::string_view capture, std::string_view room, ValueSyntax syntax);

}  // namespace batchtime
