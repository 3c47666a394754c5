#include "parser/toml_table.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/spelling.h"

namespace batchtime {

struct TomlTable::Node {
  std::shared_ptr<const toml::table> root;
  const toml::table* table;
  std::string file;
};

namespace {

std::optional<std::string> TextOf(const toml::node& node) {
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  return node.value_exact<std::string>();
}

std::vector<std::string> KeysInOrder(const toml::table& table) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : table) keys.emplace_back(key.str());
  std::ranges::sort(keys, {}, [&](const std::string& key) {
    const toml::source_position position = table.get(key)->source().begin;
    return std::pair(position.line, position.column);
  });
  return keys;
}

/// The order of a table's keys counts, since that of `set` and of metrics has a meaning.
void AppendNode(std::string& out, const toml::node& node) {
  out += '\2';
  if (const toml::table* table = node.as_table()) {
    for (const std::string& key : KeysInOrder(*table)) AppendNode(out += key, *table->get(key));
  } else if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) AppendNode(out, item);
  } else {
    out += TextOf(node).value_or(node.value_or(false) ? "true" : "false");
  }
  out += '\3';
}

}  // namespace

TomlTable TomlTable::Parse(std::string_view text, const std::string& file) {
  try {
    auto root = std::make_shared<const toml::table>(toml::parse(text));
    return TomlTable(std::make_shared<Node>(Node{root, root.get(), file}));
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("{}:{}: {}", file, error.source().begin.line, error.description()));
  }
}

void TomlTable::Allow(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : *node_->table) {
    if (!Contains(keys, key.str())) {
      throw Error(Origin(key.str()) + ": " + UnknownName("key", key.str(), keys));
    }
  }
}

bool TomlTable::Has(std::string_view key) const { return node_->table->contains(key); }

std::vector<std::string> TomlTable::Keys() const { return KeysInOrder(*node_->table); }

void TomlTable::AppendContent(std::string& out,
                              const std::vector<std::string>& ignored_keys) const {
  for (const auto& [key, value] : *node_->table) {
    if (!Contains(ignored_keys, key.str())) AppendNode(out += key.str(), value);
  }
}

std::string TomlTable::Origin(std::string_view key) const {
  const toml::node* node = Has(key) ? node_->table->get(key) : node_->table;
  return fmt::format("{}:{}", node_->file, std::max<unsigned>(node->source().begin.line, 1));
}

void TomlTable::Fail(std::string_view key, std::string_view message) const {
  throw Error(fmt::format("{}: key '{}': {}", Origin(key), key, message));
}

std::string TomlTable::Text(std::string_view key) const {
  if (!Has(key)) Fail(key, "is required");
  std::optional<std::string> text = TextOf(*node_->table->get(key));
  if (!text) Fail(key, "must be a string in quotes");
  return *std::move(text);
}

std::string TomlTable::TextOr(std::string_view key, std::string_view fallback) const {
  return Has(key) ? Text(key) : std::string(fallback);
}

std::vector<std::string> TomlTable::Texts(std::string_view key) const {
  if (!Has(key)) return {};
  const toml::array* array = node_->table->get(key)->as_array();
  if (array == nullptr) return {Text(key)};
  std::vector<std::string> texts;
  for (const toml::node& item : *array) {
    if (!item.is_string()) Fail(key, "must be a list of strings");
    texts.push_back(item.as_string()->get());
  }
  return texts;
}

std::vector<Symbol> TomlTable::Symbols(std::string_view key) const {
  const std::vector<std::string> texts = Texts(key);
  return {texts.begin(), texts.end()};
}

std::vector<std::pair<std::string, std::string>> TomlTable::Pairs(std::string_view key) const {
  if (!Has(key)) return {};
  constexpr std::string_view kShape = R"(must be a list of pairs, such as [["a", "b"]])";
  const toml::array* array = node_->table->get(key)->as_array();
  if (array == nullptr) Fail(key, kShape);
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const toml::node& item : *array) {
    const toml::array* pair = item.as_array();
    if (pair == nullptr || pair->size() != 2 || !TextOf((*pair)[0]) || !TextOf((*pair)[1])) {
      Fail(key, kShape);
    }
    pairs.emplace_back(*TextOf((*pair)[0]), *TextOf((*pair)[1]));
  }
  return pairs;
}

Labels TomlTable::LabelsAt(std::string_view key) const {
  Labels labels;
  if (const std::optional<TomlTable> table = Table(key)) {
    for (const std::string& name : table->Keys())
      labels.Set(Symbol(name), Symbol(table->Text(name)));
  }
  return labels;
}

std::int64_t TomlTable::IntegerOr(std::string_view key, std::int64_t fallback) const {
  if (!Has(key)) return fallback;
  const auto value = node_->table->get(key)->value_exact<std::int64_t>();
  if (!value) Fail(key, "must be a whole number");
  return *value;
}

bool TomlTable::IsList(std::string_view key) const {
  return Has(key) && node_->table->get(key)->is_array();
}

bool TomlTable::Flag(std::string_view key) const {
  if (!Has(key)) return false;
  const auto value = node_->table->get(key)->value_exact<bool>();
  if (!value) Fail(key, "must be true or false");
  return *value;
}

std::optional<TomlTable> TomlTable::Table(std::string_view key) const {
  if (!Has(key)) return std::nullopt;
  const toml::table* table = node_->table->get(key)->as_table();
  if (table == nullptr) Fail(key, "must be a table, such as { a = \"b\" }");
  return TomlTable(std::make_shared<Node>(Node{node_->root, table, node_->file}));
}

std::vector<TomlTable> TomlTable::Tables(std::string_view key) const {
  if (!Has(key)) return {};
  const toml::array* array = node_->table->get(key)->as_array();
  if (array == nullptr || (!array->empty() && !array->is_array_of_tables())) {
    Fail(key, fmt::format("must be a list of tables, written [[{}]]", key));
  }
  std::vector<TomlTable> tables;
  for (const toml::node& item : *array) {
    tables.push_back(
        TomlTable(std::make_shared<Node>(Node{node_->root, item.as_table(), node_->file})));
  }
  return tables;
}

std::size_t TomlTable::ChoiceIndex(std::string_view key,
                                   const std::vector<std::string>& names) const {
  const std::string name = TextOr(key, names.front());
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) Fail(key, UnknownName("value", name, names));
  return static_cast<std::size_t>(found - names.begin());
}

std::string QuoteToml(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::value<std::string>(Symbol(text).str());
  return quoted.str();
}

}  // namespace batchtime
