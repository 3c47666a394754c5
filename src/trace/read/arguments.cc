#include "trace/read/arguments.h"

#include <algorithm>
#include <array>

#include "base/containers.h"
#include "base/json_extent.h"
#include "base/text.h"
#include "number/numeral.h"

namespace batchtime::trace {

std::optional<std::int64_t> Product(const Dimensions& factors) {
  std::int64_t product = 1;
  for (const std::int64_t factor : factors) {
    if (factor < 0 || __builtin_mul_overflow(product, factor, &product)) return std::nullopt;
  }
  return product;
}

void Arguments::Parse(std::string_view text) {
  const std::optional<std::size_t> length =
      text.starts_with('{') ? JsonValueLength(text) : std::nullopt;
  parsed_ = length && !tree_.Parse(text.substr(0, *length));
}

const JsonTree::Node* Arguments::Member(std::string_view key) const {
  return parsed_ ? tree_.Member(&tree_.root(), key) : nullptr;
}

const JsonTree::Node* Arguments::Element(std::string_view key, std::size_t index) const {
  const JsonTree::Node* list = Member(key);
  return list != nullptr && index < list->child_count ? &tree_.Children(*list)[index] : nullptr;
}

Symbol Arguments::Text(std::string_view key) const {
  const JsonTree::Node* value = Member(key);
  return value != nullptr ? Symbol(UnescapeJson(value->text)) : Symbol();
}

std::optional<std::int64_t> Arguments::Whole(std::string_view key) const {
  const JsonTree::Node* value = Member(key);
  return value != nullptr ? ParseInteger(value->text) : std::nullopt;
}

std::vector<std::pair<Symbol, Decimal>> Arguments::Numbers() const {
  std::vector<std::pair<Symbol, Decimal>> numbers;
  if (!parsed_) return numbers;
  for (const JsonTree::Node& member : tree_.Children(tree_.root())) {
    if (const std::optional<Decimal> number = ParseDecimal(member.text))
      numbers.emplace_back(Symbol(member.key), *number);
  }
  return numbers;
}

Dimensions Arguments::InputDimensions(std::size_t input) const {
  const JsonTree::Node* list = Element("Input Dims", input);
  if (list == nullptr) list = Element("Input dims", input);
  if (list == nullptr) return {};
  Dimensions dimensions;
  for (const JsonTree::Node& side : tree_.Children(*list)) {
    dimensions.push_back(ParseInteger(side.text).value_or(-1));
    if (dimensions.back() < 0) return {};
  }
  return dimensions;
}

std::string_view Arguments::InputType(std::size_t input) const {
  const JsonTree::Node* type = Element("Input type", input);
  return type != nullptr ? type->text : "";
}

std::string_view Arguments::InputValue(std::size_t input) const {
  const JsonTree::Node* value = Element("Concrete Inputs", input);
  return value != nullptr ? value->text : "";
}

std::optional<std::int64_t> ElementSize(std::string_view type) {
  // The first word that the name contains decides.
  constexpr auto kSizes =
      std::to_array<std::pair<std::string_view, std::int64_t>>({{"complex<double", 16},
                                                                {"complexdouble", 16},
                                                                {"complex<float", 8},
                                                                {"complexfloat", 8},
                                                                {"float8", 1},
                                                                {"float4", 1},
                                                                {"float16", 2},
                                                                {"half", 2},
                                                                {"double", 8},
                                                                {"float", 4},
                                                                {"long", 8},
                                                                {"short", 2},
                                                                {"int8", 1},
                                                                {"int16", 2},
                                                                {"int64", 8},
                                                                {"int", 4},
                                                                {"char", 1},
                                                                {"byte", 1},
                                                                {"bool", 1}});
  const std::string name = ToLower(type);
  for (const auto& [word, size] : kSizes) {
    if (name.find(word) != std::string::npos) return size;
  }
  return std::nullopt;
}

Detail DescribeCollective(std::string_view name, const Arguments& arguments) {
  Detail detail;
  detail.collective = arguments.Text("Collective name");
  detail.process_group = arguments.Text("Process Group Name");
  detail.group_size = arguments.Whole("Group size").value_or(0);
  std::int64_t elements = std::max(arguments.Whole("In msg nelems").value_or(-1),
                                   arguments.Whole("Out msg nelems").value_or(-1));
  std::optional<std::int64_t> size = ElementSize(arguments.Text("dtype").text());
  if (!detail.collective && name.starts_with("nccl:")) {
    detail.collective = Symbol(name.substr(name.find(':') + 1));
    // The range has only the input, and a gather's message is its output.
    const Dimensions input = arguments.InputDimensions(0);
    if (!input.empty() && name.find("gather") == std::string_view::npos)
      elements = Product(input).value_or(-1);
    size = ElementSize(arguments.InputType(0));
  }
  detail.bytes = Product({elements, size.value_or(-1)}).value_or(-1);
  return detail;
}

std::optional<Allocation> DescribeAllocation(const Arguments& arguments) {
  const std::optional<std::int64_t> bytes = arguments.Whole("Bytes");
  if (!bytes) return std::nullopt;
  const bool on_host = arguments.Whole("Device Type").value_or(0) == 0;
  return Allocation{0,
                    *bytes,
                    arguments.Whole("Total Allocated").value_or(-1),
                    arguments.Whole("Total Reserved").value_or(-1),
                    on_host ? Symbol() : Symbol::Integer(arguments.Whole("Device Id").value_or(0)),
                    0};
}

}  // namespace batchtime::trace
