#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"
#include "parser/parser.h"
#include "query/query.h"

// Works out from a table's header how its rows are to be read.
namespace batchtime {

inline constexpr std::size_t kMaxColumns = 4096;

/// How to read the rows under one header.
struct TableLayout {
  /// Costly, and not needed for a layout that is known already.
  std::function<std::unique_ptr<FieldReader>()> make_reader;
  std::vector<Field> fields;
  Quoting quoting = Quoting::kNone;
  DecimalMark mark = DecimalMark::kEither;
  std::string identity;  ///< Equal for layouts that read alike.
};

struct HeaderLine {
  std::string_view whole;
  std::string_view body;       ///< Without prefix and blanks.
  std::string_view following;  ///< Some of the lines after it.
  bool among_rows = false;     ///< Whether it stands in another table, and may be a stray line.
};

/// Whether the rule takes any header, and so must tell one from the rows under it.
bool TakesAnyHeader(const Table& table);

/// Whether the header's body alone decides the layout, whatever rows follow.
bool IsLaidOutByHeader(const Table& table, std::string_view body);

/// Nothing if the line turns out to be no header of this table. Throws Error past kMaxColumns.
std::optional<TableLayout> LayOutTable(const Table& table, const HeaderLine& header,
                                       const Needs& needs);

}  // namespace batchtime
