#include "pattern/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"
#include "batchtime/error.h"
#include "number/timestamp.h"
#include "sample/diagnostics.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

struct NamedType {
  std::string_view name;
  FieldType type;
  std::string_view dimension;
};

constexpr std::array<NamedType, 8> kFieldTypes = {{
    {"text", FieldType::kText, ""},
    {"int", FieldType::kInteger, ""},
    {"pairs", FieldType::kPairs, ""},
    {"number", FieldType::kNumber, ""},
    {"count", FieldType::kCount, "count"},
    {"duration", FieldType::kDuration, "s"},
    {"timestamp", FieldType::kTimestamp, "s"},
    {"auto", FieldType::kAuto, ""},
}};

bool IsFieldName(std::string_view name) {
  return name == "*" ||
         (!name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, IsWordCharacter));
}

}  // namespace

Field Field::Parse(std::string_view spelling) {
  const std::size_t colon = spelling.find(':');
  if (colon == std::string_view::npos || !IsFieldName(spelling.substr(colon + 1))) {
    throw Error(
        fmt::format("{} is not TYPE:NAME, such as ms:load_time or int:batch", Excerpt(spelling)));
  }
  const std::string_view type = spelling.substr(0, colon);
  Field field{Symbol(spelling.substr(colon + 1)), FieldType::kNumber, {}};
  if (const auto* named = std::ranges::find(kFieldTypes, type, &NamedType::name);
      named != kFieldTypes.end()) {
    field.type = named->type;
    field.unit.dimension = named->dimension;
  } else if (const auto unit = FindUnit(type)) {
    field.unit = *unit;
  } else {
    std::vector<std::string> valid;
    valid.reserve(kFieldTypes.size());
    for (const NamedType& known : kFieldTypes) valid.emplace_back(known.name);
    AddAllUnique(valid, UnitNames());
    throw Error(UnknownName("type or unit", type, valid));
  }
  if (field.name == key::kBatch) return {field.name, FieldType::kInteger, {}};
  return field;
}

bool Field::is_numeric() const {
  return type >= FieldType::kNumber ||
         (type == FieldType::kInteger && (is_local() || name == key::kBatch));
}

Numeral Field::Read(std::string_view text, DecimalMark mark) const {
  switch (type) {
    case FieldType::kInteger:
    case FieldType::kCount: return ReadCount(text);
    case FieldType::kDuration: return ReadDuration(text, mark);
    case FieldType::kTimestamp: return ReadTimestamp(text);
    default: break;
  }
  if (text.ends_with('%') && unit.name == "%") text.remove_suffix(1);
  Numeral numeral = ReadNumber(text, mark);
  numeral.value *= unit.scale;
  return numeral;
}

}  // namespace batchtime
