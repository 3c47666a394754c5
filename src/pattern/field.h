#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "number/numeral.h"
#include "number/unit.h"
#include "sample/symbol.h"

namespace batchtime {

enum class FieldType : std::uint8_t {
  kText,
  kInteger,
  kPairs,  ///< `key=value, key=value`, each of which becomes a label.
  kNumber,
  kCount,
  kDuration,
  kTimestamp,
  kAuto,  ///< A table column that is a number or text, whichever its cells are.
};

/// A value that a rule reads: a capture, a table column or a JSON path.
struct Field {
  Symbol name;
  FieldType type = FieldType::kText;
  Unit unit;
  bool takes_row_unit = true;  ///< Whether a `unit` in its record applies, if it has none itself.

  /// `ms:layer_time`, `int:batch`, `text:name`. Throws Error.
  static Field Parse(std::string_view spelling);

  /// A name that starts with `_` serves only the rule's expressions.
  bool is_local() const { return IsLocal(name); }
  static bool IsLocal(Symbol name) { return name.text().starts_with('_'); }
  bool is_metric() const { return !is_local() && type >= FieldType::kNumber; }
  /// Whether it is read anew for each record. The others are labels, and repeat.
  bool is_numeric() const;

  /// In base units.
  Numeral Read(std::string_view text, DecimalMark mark) const;
};

/// Stands for a table's heading in `number:*`.
inline const Symbol kNamedByHeading("*");

}  // namespace batchtime
