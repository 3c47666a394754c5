#include "number/unit.h"

#include <algorithm>

#include "base/containers.h"

namespace batchtime {
namespace {

struct NamedUnit {
  std::vector<std::string_view> spellings;
  std::string_view dimension;
  Decimal scale;
  bool readable = true;  // Whether tables may choose it unasked.
};

Decimal PowerOfTen(int exponent) { return Decimal(1, exponent); }
Decimal PowerOfTwo(int exponent) { return Decimal(std::int64_t{1} << exponent); }

/// Within a dimension, readable units go from small to large.
const std::vector<NamedUnit>& Units() {
  static const std::vector<NamedUnit> kUnits = {
      {{"ns", "nsec", "nsecs", "nanosecond", "nanoseconds"}, "s", PowerOfTen(-9)},
      {{"us", "µs", "μs", "\xB5s", "usec", "usecs", "microsecond", "microseconds"},
       "s",
       PowerOfTen(-6)},
      {{"ms", "msec", "msecs", "millisecond", "milliseconds"}, "s", PowerOfTen(-3)},
      {{"s", "sec", "secs", "second", "seconds"}, "s", PowerOfTen(0)},
      {{"min", "mins", "minute", "minutes"}, "s", Decimal(60), false},
      {{"h", "hr", "hrs", "hour", "hours"}, "s", Decimal(3600), false},
      {{"B", "byte", "bytes"}, "B", PowerOfTen(0)},
      {{"kB", "KB"}, "B", PowerOfTen(3)},
      {{"MB"}, "B", PowerOfTen(6)},
      {{"GB"}, "B", PowerOfTen(9)},
      {{"TB"}, "B", PowerOfTen(12)},
      {{"KiB"}, "B", PowerOfTwo(10), false},
      {{"MiB"}, "B", PowerOfTwo(20), false},
      {{"GiB"}, "B", PowerOfTwo(30), false},
      {{"TiB"}, "B", PowerOfTwo(40), false},
      {{"mJ"}, "J", PowerOfTen(-3)},
      {{"J", "joules", "Joules"}, "J", PowerOfTen(0)},
      {{"kJ"}, "J", PowerOfTen(3)},
      {{"MJ"}, "J", PowerOfTen(6)},
      {{"Wh"}, "J", Decimal(3600), false},
      {{"kWh"}, "J", Decimal(3600, 3), false},
      {{"mW"}, "W", PowerOfTen(-3)},
      {{"W", "watts"}, "W", PowerOfTen(0)},
      {{"kW"}, "W", PowerOfTen(3)},
      {{"flop"}, "flop", PowerOfTen(0)},
      {{"Mflop"}, "flop", PowerOfTen(6)},
      {{"Gflop"}, "flop", PowerOfTen(9)},
      {{"Tflop"}, "flop", PowerOfTen(12)},
      {{"GFLOPS"}, "flop/s", PowerOfTen(9)},
      {{"TFLOPS"}, "flop/s", PowerOfTen(12), false},
      {{"count"}, "count", PowerOfTen(0)},
      {{"fraction"}, "fraction", PowerOfTen(0), false},
      {{"%", "percent"}, "fraction", PowerOfTen(-2)},
  };
  return kUnits;
}

const NamedUnit* FindNamedUnit(std::string_view name) {
  static const auto kBySpelling = [] {
    HashMap<std::string_view, const NamedUnit*> units;
    for (const NamedUnit& unit : Units()) {
      for (const std::string_view spelling : unit.spellings) units.emplace(spelling, &unit);
    }
    return units;
  }();
  const auto found = kBySpelling.find(name);
  return found == kBySpelling.end() ? nullptr : found->second;
}

}  // namespace

std::optional<Unit> FindUnit(std::string_view name) {
  if (const NamedUnit* unit = FindNamedUnit(name)) {
    return Unit{std::string(unit->spellings.front()), std::string(unit->dimension), unit->scale};
  }
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const NamedUnit* above = FindNamedUnit(name.substr(0, slash));
  const NamedUnit* below = FindNamedUnit(name.substr(slash + 1));
  if (above == nullptr || below == nullptr) return std::nullopt;
  const std::string dimension = std::string(above->dimension) + "/" + std::string(below->dimension);
  return Unit{std::string(name), dimension == "J/s" ? "W" : dimension,
              above->scale.DividedBy(below->scale)};
}

const Decimal* FindTimeScale(std::string_view name) {
  // The short spellings come first: nearly every log uses one.
  for (std::size_t i = 0; Units()[i].dimension == "s"; ++i) {
    if (Units()[i].spellings.front() == name) return &Units()[i].scale;
  }
  const NamedUnit* unit = FindNamedUnit(name);
  return unit != nullptr && unit->dimension == "s" ? &unit->scale : nullptr;
}

std::vector<std::string> UnitNames() {
  std::vector<std::string> names;
  for (const NamedUnit& unit : Units()) names.emplace_back(unit.spellings.front());
  return names;
}

Unit ReadableUnit(std::string_view dimension, const Decimal& value) {
  if (dimension == "B/s") {
    const Unit bytes = ReadableUnit("B", value);
    return {bytes.name + "/s", "B/s", bytes.scale};
  }
  const NamedUnit* best = nullptr;
  for (const NamedUnit& unit : Units()) {
    if (unit.dimension != dimension || !unit.readable) continue;
    if (best == nullptr || unit.scale <= value) best = &unit;
  }
  if (best == nullptr) return {std::string(dimension), std::string(dimension)};
  return {std::string(best->spellings.front()), std::string(dimension), best->scale};
}

}  // namespace batchtime
