// The distinct paths of nested slices, each stored once.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/containers.h"

namespace batchtime::trace {

/// A node's number is above its parent's. The root is 0, and has no type.
class CallTree {
 public:
  struct Node {
    std::uint32_t parent;
    std::uint32_t type;
  };

  /// Adds the child if it is new.
  std::uint32_t Child(std::uint32_t parent, std::uint32_t type) {
    const auto [entry, added] = ids_.try_emplace({parent, type}, size());
    if (added) nodes_.push_back({parent, type});
    return entry->second;
  }
  const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }

 private:
  std::vector<Node> nodes_ = {Node()};
  HashMap<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> ids_;
};

}  // namespace batchtime::trace
