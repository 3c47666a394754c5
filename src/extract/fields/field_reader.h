#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/parser.h"

namespace batchtime {

using FieldTexts = std::vector<std::string_view>;

/// How a field's text is escaped in the input.
enum class Quoting : std::uint8_t { kNone, kJson, kCsv };

std::string Unquote(std::string_view text, Quoting quoting);

/// Finds the fields of a rule in a line. Thread-safe.
class FieldReader {
 public:
  virtual ~FieldReader() = default;

  /// Appends the text of each field, for each record in the line; a field that is not there has a
  /// null data(). Returns the part of the line that it accounts for, or nothing.
  virtual std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const = 0;

  /// For a message about a row that Read refused.
  virtual std::string WhyUnread(std::string_view /*line*/) const { return ""; }

  /// A pattern that every line with a record matches; null if any line may hold one.
  virtual const Pattern* gate() const = 0;
  /// Takes from the allowed variation until each line within it has its fields in the same places.
  /// False if that cannot be made sure.
  virtual bool Narrow(std::string_view line, AllowedVariation& variation) const {
    return gate() == nullptr || gate()->Narrow(line, variation);
  }
  /// Whether blanks and whatever looks like a prefix belong to the fields.
  virtual bool wants_whole_line() const { return false; }
};

std::unique_ptr<FieldReader> MakePatternReader(Pattern pattern);

/// For a rule with `match`, and perhaps `repeat` or `json`.
std::unique_ptr<FieldReader> MakeLineReader(const Rule& rule);

}  // namespace batchtime
