#include "base/json_text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

#include "base/json_extent.h"
#include "base/text.h"

namespace batchtime {

namespace ondemand = simdjson::ondemand;

class JsonTree::Builder {
 public:
  std::optional<Fault> Build(std::string_view text, std::vector<Node>& nodes) {
    original_ = text;
    nodes_ = &nodes;
    nodes.clear();
    open_.clear();
    reached_ = 0;
    // simdjson needs padding and UTF-8. The copy has the same offsets, and only they are used.
    copy_.resize(text.size() + simdjson::SIMDJSON_PADDING);
    std::ranges::transform(text, copy_.begin(), [](char c) { return (c & 0x80) != 0 ? '?' : c; });
    try {
      ondemand::document document = parser_.iterate(copy_.data(), text.size(), copy_.size());
      nodes.push_back(Read(document.get_value(), 0));
      const char* rest = nullptr;
      if (document.current_location().get(rest) == simdjson::SUCCESS) {
        return Fault{static_cast<std::size_t>(rest - copy_.data()), "more text follows the value"};
      }
    } catch (const simdjson::simdjson_error& error) {
      return Fault{reached_, error.what()};
    }
    return std::nullopt;
  }

 private:
  std::string_view Original(std::string_view copied) const {
    return original_.substr(static_cast<std::size_t>(copied.data() - copy_.data()), copied.size());
  }

  static bool IsScalar(std::string_view token) {
    const bool numeric = token.find_first_of(kDigits) < 2 &&
                         token.find_first_not_of("0123456789+-.eE") == std::string_view::npos;
    // As Python and as C print them.
    const std::string_view magnitude = token.substr(token.starts_with('-') ? 1 : 0);
    const bool not_finite =
        magnitude == "NaN" || magnitude == "Infinity" || magnitude == "nan" || magnitude == "inf";
    return numeric || not_finite || token == "true" || token == "false" || token == "null";
  }

  std::string_view KeyOf(ondemand::field& field) const {
    const char* const start = field.key().raw();
    const char* end = start;
    while (*end != '"') end += *end == '\\' ? 2 : 1;
    return Original({start, end});
  }

  Node Read(ondemand::value value, int depth) {
    const std::string_view token = value.raw_json_token();
    reached_ = static_cast<std::size_t>(token.data() - copy_.data());
    Node node;
    if (!token.starts_with('{') && !token.starts_with('[')) {
      const std::string_view bare = BareJsonToken(token);
      if (!token.starts_with('"') && !IsScalar(bare)) {
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      }
      if (token.starts_with('"') || bare != "null") node.text = Original(bare);
      return node;
    }
    CheckJsonDepth(depth + 1);
    const std::size_t first_open = open_.size();
    if (token.starts_with('{')) {
      node.kind = Node::Kind::kObject;
      for (ondemand::field field : value.get_object()) {
        const std::string_view key = KeyOf(field);
        open_.push_back(Read(field.value(), depth + 1));
        open_.back().key = key;
      }
    } else {
      node.kind = Node::Kind::kArray;
      for (const ondemand::value element : value.get_array())
        open_.push_back(Read(element, depth + 1));
    }
    node.first_child = static_cast<std::uint32_t>(nodes_->size());
    node.child_count = static_cast<std::uint32_t>(open_.size() - first_open);
    nodes_->insert(nodes_->end(), open_.end() - node.child_count, open_.end());
    open_.resize(first_open);
    return node;
  }

  ondemand::parser parser_;
  std::string copy_;
  std::string_view original_;
  std::vector<Node>* nodes_ = nullptr;
  std::vector<Node> open_;  // Children of the containers that are still being read.
  std::size_t reached_ = 0;
};

JsonTree::JsonTree() : builder_(std::make_unique<Builder>()) {}
JsonTree::~JsonTree() = default;

std::optional<JsonTree::Fault> JsonTree::Parse(std::string_view text) {
  return builder_->Build(text, nodes_);
}

const JsonTree::Node* JsonTree::Member(const Node* object, std::string_view key) const {
  if (object == nullptr || object->kind != Node::Kind::kObject) return nullptr;
  for (const Node& child : Children(*object)) {
    if (child.key == key) return &child;
  }
  return nullptr;
}

namespace {

/// Valid until the next call on this thread.
std::optional<std::string_view> ParseStringBody(std::string_view escaped) {
  thread_local simdjson::dom::parser parser;
  std::string_view text;
  if (parser.parse(fmt::format("\"{}\"", escaped)).get(text) != simdjson::SUCCESS)
    return std::nullopt;
  return text;
}

}  // namespace

bool IsJsonStringBody(std::string_view escaped) { return ParseStringBody(escaped).has_value(); }

std::string UnescapeJson(std::string_view escaped) {
  if (escaped.find('\\') == std::string_view::npos) return std::string(escaped);
  return std::string(ParseStringBody(escaped).value_or(escaped));
}

void AppendJsonString(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      out.append(1, '\\').append(1, c);
    } else if (c == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ' || c == '<' || c == '\x7F') {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

}  // namespace batchtime
