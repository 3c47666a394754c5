// Numbers as text, for programs and for people.
#pragma once

#include <string>
#include <vector>

#include "batchtime/style.h"
#include "number/unit.h"
#include "sample/symbol.h"

namespace batchtime {

/// Writes numbers as `--unit` and `--precision` say.
class FigureWriter {
 public:
  /// Throws Error for an unknown unit.
  explicit FigureWriter(const Style& style);

  /// Null if none was chosen.
  const Unit* ChosenUnit(Symbol dimension) const;
  std::string_view UnitName(Symbol dimension) const;
  /// Every digit, without a unit or exponent.
  void Append(std::string& out, const Decimal& value, Symbol dimension) const;
  std::string Exact(const Decimal& value, Symbol dimension) const;

  /// For figures of about that size.
  Unit UnitForPeople(Symbol dimension, const Decimal& size) const;
  /// Rounded, with the unit.
  std::string ForPeople(const Decimal& value, const Unit& unit) const;

  bool has_units() const { return !units_.empty(); }

 private:
  std::vector<std::pair<Symbol, Unit>> units_;  // By dimension.
  std::optional<int> precision_;
};

}  // namespace batchtime
