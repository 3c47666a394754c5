#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace batchtime {

/// A JSON value whose scalars stay text, so that no number passes through a double. Bare NaN and
/// bytes that are not UTF-8 are accepted. The nodes point into the text that was parsed.
class JsonTree {
 public:
  struct Node {
    enum class Kind : std::uint8_t { kScalar, kObject, kArray };
    Kind kind = Kind::kScalar;
    std::string_view key;
    std::string_view text;  ///< Of a scalar, without quotes and still escaped. Null for `null`.
    std::uint32_t first_child = 0;
    std::uint32_t child_count = 0;
  };
  struct Fault {
    std::size_t offset;
    std::string cause;
  };

  JsonTree();
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;
  ~JsonTree();

  /// Takes one object or array, in place of the previous one. Throws Error past kMaxJsonDepth.
  std::optional<Fault> Parse(std::string_view text);

  const Node& root() const { return nodes_.back(); }
  std::span<const Node> Children(const Node& node) const {
    return std::span(nodes_).subspan(node.first_child, node.child_count);
  }
  /// Null if `object` is null or has no such member.
  const Node* Member(const Node* object, std::string_view key) const;

 private:
  class Builder;
  std::unique_ptr<Builder> builder_;
  std::vector<Node> nodes_;
};

/// Whether the text, put in quotes, is a JSON string.
bool IsJsonStringBody(std::string_view escaped);

/// The text of a JSON string, given without its quotes; unchanged if an escape is not valid.
std::string UnescapeJson(std::string_view escaped);

/// Appends `text` in quotes, escaped so that it is also safe inside an HTML script element.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace batchtime
