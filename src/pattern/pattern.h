#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pattern/field.h"
#include "pattern/probe.h"
#include "pattern/regex.h"

namespace batchtime {

/// An RE2 expression with shorthands such as `%{ms:load}`, and what is known of it uncompiled.
class Pattern {
 public:
  /// What a group without a name does.
  enum class Groups : std::uint8_t { kOnlyGroup, kCapture };

  /// Throws Error for a bad shorthand. Check() finds the other faults.
  explicit Pattern(std::string_view source, Groups groups = Groups::kOnlyGroup);
  void Check() const;

  bool Matches(std::string_view line) const { return regex_.Matches(line); }
  /// The first match at or after `from`, after appending each field's text to `texts`. A field
  /// that took no part has a null data().
  std::optional<std::string_view> Read(std::string_view line, std::size_t from,
                                       std::vector<std::string_view>& texts) const;
  /// Takes from the leeway until each line within it gets the same Read from its start. False if
  /// that cannot be made sure.
  bool Narrow(std::string_view line, Leeway& leeway) const;

  const std::string& source() const { return source_; }
  const std::vector<Field>& fields() const { return fields_; }
  /// Whether changing one digit of a line into another can never change the match.
  bool digit_blind() const { return digit_blind_; }
  bool ignores_case() const { return ignores_case_; }
  /// Texts without digits, one of which is in every matching line; empty if none is known.
  const std::vector<std::string>& literals() const { return literals_; }

 private:
  struct Capture {
    std::size_t field = 0;
    /// After `.*`, which would eat all but the last digit: what the whole number looks like.
    std::optional<Regex> whole_number;
  };

  void AddCapture(Field field, Capture capture);

  std::string source_;
  Regex regex_;
  std::vector<Field> fields_;
  std::vector<Capture> captures_;
  std::shared_ptr<const Probe> probe_;
  bool digit_blind_;
  bool ignores_case_;
  std::vector<std::string> literals_;
};

/// The expression, without a capture, for a field's text. Numbers take in commas unless a comma
/// is what separates them from their neighbours.
std::string FieldExpression(FieldType type, bool with_commas);

}  // namespace batchtime
