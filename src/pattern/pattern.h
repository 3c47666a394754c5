#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pattern/field.h"
#include "pattern/field_expression.h"
#include "pattern/probe.h"
#include "pattern/regex.h"
#include "pattern/whole_value.h"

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
  /// The same for a long text. It looks for the literals first, which mostly spares the compiling.
  bool OccursIn(std::string_view text) const;
  /// The first match at or after `from`, after appending each field's text to `texts`. A field
  /// that took no part has a null data().
  std::optional<std::string_view> Read(const SearchText& line, std::size_t from,
                                       std::vector<std::string_view>& texts) const;
  /// Takes from the allowed variation until each line within it gets the same Read from its start.
  /// False if that cannot be made sure.
  bool Narrow(std::string_view line, AllowedVariation& variation) const;

  const std::string& source() const { return source_; }
  const std::vector<Field>& fields() const { return fields_; }
  /// Whether changing one digit of a line into another can never change the match.
  bool digit_blind() const { return digit_blind_; }
  /// The same for making a long fraction longer.
  bool takes_any_fraction() const { return digit_blind_ && !probe_->counts_long_runs(); }
  bool ignores_case() const { return ignores_case_; }
  /// Texts without digits, one of which is in every matching line; empty if none is known.
  const std::vector<std::string>& literals() const { return literals_; }

 private:
  struct Capture {
    std::size_t field = 0;
    /// Whether digits that the match has on that side went to a wildcard such as `.*`. If not, the
    /// pattern spells them out, and has split a value on purpose.
    bool wildcard_before = false;
    bool wildcard_after = false;
    ValueSyntax syntax = {};
  };

  void AddCapture(Field field, Capture capture);
  /// Widens `groups[index + 1]` to its whole value, within `line`.
  void Widen(std::size_t index, std::string_view line, std::span<std::string_view> groups) const;

  std::string source_;
  Regex regex_;
  std::vector<Field> fields_;
  std::vector<Capture> captures_;
  std::shared_ptr<const Probe> probe_;
  bool digit_blind_;
  bool ignores_case_;
  std::vector<std::string> literals_;
};

}  // namespace batchtime
