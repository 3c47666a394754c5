// Reads the arguments that only a few events have: shapes, message sizes, allocations, counters.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/json_text.h"
#include "trace/read/event.h"

namespace batchtime::trace {

using Dimensions = std::vector<std::int64_t>;

/// The product; nothing if a factor is negative or it overflows.
std::optional<std::int64_t> Product(const Dimensions& factors);

/// The arguments of one event at a time. What is missing or malformed reads as absent.
class Arguments {
 public:
  /// `text` starts with a JSON object.
  void Parse(std::string_view text);

  Symbol Text(std::string_view key) const;
  std::optional<std::int64_t> Whole(std::string_view key) const;
  std::vector<std::pair<Symbol, Decimal>> Numbers() const;

  /// Of an operator's input, by its position. A list of tensors has none.
  Dimensions InputDimensions(std::size_t input) const;
  std::string_view InputType(std::size_t input) const;
  /// A scalar or list as Python prints it, such as `True` or `[2, 2]`.
  std::string_view InputValue(std::size_t input) const;

 private:
  const JsonTree::Node* Member(std::string_view key) const;
  const JsonTree::Node* Element(std::string_view key, std::size_t index) const;

  JsonTree tree_;
  bool parsed_ = false;
};

/// Of a tensor's element, by C++'s name or PyTorch's; nothing for a type that is not known.
std::optional<std::int64_t> ElementSize(std::string_view type);

/// Of a communication kernel, or of a host range around its launch such as `nccl:all_reduce`.
Detail DescribeCollective(std::string_view name, const Arguments& arguments);

/// Nothing unless the arguments are those of a `[memory]` instant.
std::optional<Allocation> DescribeAllocation(const Arguments& arguments);

}  // namespace batchtime::trace
