#include "render/figures.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {

FigureWriter::FigureWriter(const Style& style) : precision_(style.precision) {
  for (const std::string& name : style.units) {
    const std::optional<Unit> unit = FindUnit(name);
    if (!unit) throw Error(UnknownName("unit", name, UnitNames()) + ", and ratios such as GB/s");
    units_.emplace(units_.begin(), Symbol(unit->dimension), *unit);
  }
}

const Unit* FigureWriter::ChosenUnit(Symbol dimension) const {
  const auto found = std::ranges::find(units_, dimension, &std::pair<Symbol, Unit>::first);
  return found == units_.end() ? nullptr : &found->second;
}

std::string_view FigureWriter::UnitName(Symbol dimension) const {
  const Unit* unit = ChosenUnit(dimension);
  return unit != nullptr ? unit->name : dimension.text();
}

void FigureWriter::Append(std::string& out, const Decimal& value, Symbol dimension) const {
  const Unit* unit = ChosenUnit(dimension);
  if (unit == nullptr && !precision_) return value.AppendTo(out);
  const Decimal shown = unit != nullptr ? value.DividedBy(unit->scale) : value;
  const bool whole_count =
      dimension == dimension::kCount && !shown.is_quotient() && shown.exponent() >= 0;
  if (!precision_ || whole_count ||
      (precision_ == Style::kPrecisionOfInput && shown.is_quotient())) {
    shown.AppendTo(out);
  } else {
    out += (precision_ == Style::kPrecisionOfInput ? shown : shown.WithDecimals(*precision_))
               .ToFixed();
  }
}

std::string FigureWriter::Exact(const Decimal& value, Symbol dimension) const {
  std::string text;
  Append(text, value, dimension);
  return text;
}

Unit FigureWriter::UnitForPeople(Symbol dimension, const Decimal& size) const {
  const Unit* unit = ChosenUnit(dimension);
  if (unit != nullptr) return *unit;
  return ReadableUnit(dimension.text(), size.is_zero() ? Decimal(1) : size);
}

std::string FigureWriter::ForPeople(const Decimal& value, const Unit& unit) const {
  constexpr int kPlainDigits = 6;
  const Decimal shown = value.DividedBy(unit.scale);
  const bool bare = unit.name.empty() || unit.name == "count" || unit.name == "fraction";
  const bool whole = shown.WithDecimals(0) == shown;
  std::string text;
  if (precision_ == Style::kPrecisionOfInput) {
    text = shown.is_quotient() ? shown.ToString() : shown.ToFixed();
  } else if (bare && (!precision_ || (whole && unit.name == "count"))) {
    // Digits before the point are never rounded away.
    const bool large = shown >= Decimal(1, kPlainDigits) || shown <= Decimal(-1, kPlainDigits);
    text = (large ? shown.WithDecimals(0) : shown.WithSignificantDigits(kPlainDigits)).ToString();
  } else {
    const int usual = unit.name == "%" || unit.name == "GFLOPS"          ? 1
                      : whole && (unit.name == "ns" || unit.name == "B") ? 0
                                                                         : 3;
    const int decimals = precision_.value_or(usual);
    const Decimal rounded = shown.WithDecimals(decimals);
    const bool vanishes =
        rounded.is_zero() && !shown.is_zero() && !shown.is_negative() && !precision_;
    text = vanishes ? "<" + Decimal(1, -decimals).ToFixed() : rounded.ToFixed();
  }
  return bare ? text : fmt::format("{}{}{}", text, unit.name == "%" ? "" : " ", unit.name);
}

}  // namespace batchtime
