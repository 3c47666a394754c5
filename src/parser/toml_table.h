#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "batchtime/error.h"
#include "sample/labels.h"

namespace batchtime {

/// A table of a TOML file. Every fault is an Error that names file, line and key.
class TomlTable {
 public:
  static TomlTable Parse(std::string_view text, const std::string& file);

  /// Refuses any other key, with a suggestion.
  void Allow(const std::vector<std::string>& keys) const;
  bool Has(std::string_view key) const;
  bool IsList(std::string_view key) const;
  /// In the order of the file.
  std::vector<std::string> Keys() const;
  /// Appends all but these keys, in a form that comments, blanks and the choice of quotes have no
  /// say in.
  void AppendContent(std::string& out, const std::vector<std::string>& ignored_keys) const;
  /// `file:line` of the key or, without it, of the table.
  std::string Origin(std::string_view key = "") const;
  [[noreturn]] void Fail(std::string_view key, std::string_view message) const;

  /// A string, or an integer as its digits. The key is required.
  std::string Text(std::string_view key) const;
  std::string TextOr(std::string_view key, std::string_view fallback) const;
  /// A list of strings, or one string; empty without the key.
  std::vector<std::string> Texts(std::string_view key) const;
  std::vector<Symbol> Symbols(std::string_view key) const;
  /// A list of lists of two strings.
  std::vector<std::pair<std::string, std::string>> Pairs(std::string_view key) const;
  Labels LabelsAt(std::string_view key) const;
  std::int64_t IntegerOr(std::string_view key, std::int64_t fallback) const;
  bool Flag(std::string_view key) const;
  std::optional<TomlTable> Table(std::string_view key) const;
  std::vector<TomlTable> Tables(std::string_view key) const;

  /// The enumerator at the position of the key's value in `names`; the first without the key.
  template <typename Enum>
  Enum Choice(std::string_view key, const std::vector<std::string>& names) const {
    return static_cast<Enum>(ChoiceIndex(key, names));
  }

  /// Runs `make`, and gives the place of `key` to an Error that it throws.
  template <typename Make>
  auto At(std::string_view key, const Make& make) const {
    try {
      return make();
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(Origin(key))) throw;
      Fail(key, error.what());
    }
  }

  /// A T made from the key's text, if the key is there.
  template <typename T>
  std::optional<T> Optional(std::string_view key) const {
    return Has(key) ? std::optional(Required<T>(key)) : std::nullopt;
  }
  template <typename T>
  T Required(std::string_view key) const {
    return At(key, [&] { return T(Text(key)); });
  }

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  std::size_t ChoiceIndex(std::string_view key, const std::vector<std::string>& names) const;

  std::shared_ptr<const Node> node_;
};

/// `text` as a TOML string.
std::string QuoteToml(std::string_view text);

}  // namespace batchtime
