#include "trace/read/formulas.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "number/numeral.h"

namespace batchtime::trace {

struct Arithmetic {
  std::string shape;
  Dimensions flop;                  // As factors.
  std::vector<Dimensions> tensors;  // Those that are read or written.
};
using MaybeArithmetic = std::optional<Arithmetic>;

struct Formula {
  std::string_view name;
  MaybeArithmetic (*apply)(const Formula&, const Arguments&);
  std::size_t first;        ///< The position of the first operand; a bias or gradient precedes it.
  std::size_t causal = 0;   ///< The position of attention's is_causal.
  bool heads_first = true;  ///< Attention's operands are [B,H,S,D], and not [B,S,H,D].
};

namespace {

std::string Spelled(const Dimensions& dimensions) {
  return fmt::format("{}", fmt::join(dimensions, "x"));
}

/// [B,]M×K times [B,]K×N
MaybeArithmetic MatrixProduct(const Formula& formula, const Arguments& arguments) {
  const Dimensions left = arguments.InputDimensions(formula.first);
  const Dimensions right = arguments.InputDimensions(formula.first + 1);
  if (left.size() < 2 || left.size() > 3 || right.size() != left.size()) return std::nullopt;
  const std::int64_t batch = left.size() == 3 ? left[0] : 1;
  const std::int64_t m = left.end()[-2];
  const std::int64_t k = left.back();
  const std::int64_t n = right.back();
  if (right.end()[-2] != k) return std::nullopt;
  return Arithmetic{
      fmt::format("{}M={} N={} K={}", left.size() == 3 ? fmt::format("B={} ", batch) : "", m, n, k),
      {2, batch, m, n, k},
      {left, right, {batch, m, n}}};
}

/// The arguments that follow a convolution's tensors, the same forward and backward.
struct ConvolutionWindow {
  Dimensions stride;
  Dimensions padding;
  Dimensions dilation;
  Dimensions output_padding;
  bool transposed;
  std::int64_t groups;

  static std::optional<ConvolutionWindow> Read(const Arguments& arguments, std::size_t first,
                                               std::size_t sides) {
    bool sound = true;
    const auto list = [&](std::size_t input, std::int64_t least) {
      constexpr std::int64_t kLargest = 1 << 20;
      Dimensions numbers;
      for (const std::string_view word : Split(arguments.InputValue(first + input), "[, ]")) {
        numbers.push_back(ParseInteger(word).value_or(-1));
        sound &= numbers.back() >= least && numbers.back() <= kLargest;
      }
      if (numbers.size() == 1) numbers.resize(sides, numbers.front());
      sound &= numbers.size() == sides;
      return numbers;
    };
    ConvolutionWindow window{list(0, 1),
                             list(1, 0),
                             list(2, 1),
                             list(4, 0),
                             arguments.InputValue(first + 3) == "True",
                             ParseInteger(arguments.InputValue(first + 5)).value_or(1)};
    return sound ? std::optional(window) : std::nullopt;
  }

  Dimensions OutputOf(const Dimensions& input, const Dimensions& weight) const {
    Dimensions output = {input[0],
                         transposed ? Product({weight[1], groups}).value_or(-1) : weight[0]};
    for (std::size_t side = 0; side < stride.size(); ++side) {
      const std::int64_t reach = dilation[side] * (weight[side + 2] - 1) + 1 - 2 * padding[side];
      output.push_back(transposed
                           ? (input[side + 2] - 1) * stride[side] + reach + output_padding[side]
                           : (input[side + 2] - reach) / stride[side] + 1);
    }
    return output;
  }

  std::string str() const {
    const bool dilated = std::ranges::max(dilation) > 1;
    return fmt::format("stride {} pad {}{}{}", Spelled(stride), Spelled(padding),
                       dilated ? " dilation " + Spelled(dilation) : "",
                       transposed ? " transposed" : "");
  }
};

/// Each weight meets each position once: those of the output, or if transposed those of the input.
/// Backward, the gradients of the input and of the weight each cost as much as the forward pass.
MaybeArithmetic Convolution(const Formula& formula, const Arguments& arguments) {
  constexpr std::int64_t kLongestSide = std::int64_t{1} << 40;
  const Dimensions input = arguments.InputDimensions(formula.first);
  const Dimensions weight = arguments.InputDimensions(formula.first + 1);
  if (input.size() < 3 || weight.size() != input.size() ||
      std::max(std::ranges::max(input), std::ranges::max(weight)) > kLongestSide)
    return std::nullopt;
  const auto window = ConvolutionWindow::Read(arguments, formula.first + 3, input.size() - 2);
  if (!window) return std::nullopt;
  const Dimensions output = window->OutputOf(input, weight);
  Arithmetic result{fmt::format("{} by {} {}", Spelled(input), Spelled(weight), window->str()),
                    weight,
                    {input, weight, output}};
  const Dimensions& positions = window->transposed ? input : output;
  result.flop.insert(result.flop.end(), positions.begin() + 2, positions.end());
  result.flop.insert(result.flop.end(), {2, input[0]});
  if (formula.first == 0) return result;

  constexpr std::size_t kOutputMask = 10;
  const std::vector<std::string_view> wanted = Split(arguments.InputValue(kOutputMask), "[, ]");
  if (wanted.size() < 2) return std::nullopt;
  const std::int64_t gradients = std::count(wanted.begin(), wanted.begin() + 2, "True");
  result.flop.push_back(gradients);
  if (gradients == 2) result.tensors.insert(result.tensors.end(), {input, weight});
  if (gradients == 1) result.shape += wanted[0] == "True" ? " input only" : " weight only";
  return result;
}

/// Two products forward, and five backward, where the scores are computed again. A causal mask
/// halves a square of scores. This is how FlashAttention counts.
MaybeArithmetic Attention(const Formula& formula, const Arguments& arguments) {
  std::array<Dimensions, 3> operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    operands[i] = arguments.InputDimensions(formula.first + i);
    if (operands[i].size() != 4 || Product(operands[i]).value_or(0) == 0) return std::nullopt;
    if (!formula.heads_first) std::swap(operands[i][1], operands[i][2]);
  }
  const auto& [query, keys, values] = operands;
  const std::string_view mask = arguments.InputValue(formula.causal);
  const bool causal = mask == "True";
  if ((!causal && mask != "False") || (causal && query[2] != keys[2])) return std::nullopt;
  constexpr std::int64_t kWidestHead = 1 << 20;
  if (std::max(query[3], values[3]) > kWidestHead) return std::nullopt;
  const bool backward = formula.first > 0;
  const Dimensions output = {query[0], query[1], query[2], values[3]};
  Arithmetic result{
      fmt::format("B={} H={} Q={} KV={} D={}{}{}", query[0], query[1], query[2], keys[2], query[3],
                  values[3] != query[3] ? fmt::format(" DV={}", values[3]) : "",
                  causal ? " causal" : ""),
      {causal ? 1 : 2, query[0], query[1], query[2], keys[2],
       backward ? 3 * query[3] + 2 * values[3] : query[3] + values[3]},
      {query, keys, values, output}};
  if (backward) result.tensors.insert(result.tensors.end(), {query, keys, values, output});
  return result;
}

// The positions are those of ATen's native_functions.yaml and of flash_attn_interface.py.
constexpr auto kFormulas = std::to_array<Formula>({
    {"aten::mm", MatrixProduct, 0},
    {"aten::bmm", MatrixProduct, 0},
    {"aten::_scaled_mm", MatrixProduct, 0},
    {"aten::_int_mm", MatrixProduct, 0},
    {"aten::addmm", MatrixProduct, 1},
    {"aten::baddbmm", MatrixProduct, 1},
    {"aten::_addmm_activation", MatrixProduct, 1},
    {"aten::convolution", Convolution, 0},
    {"aten::convolution_backward", Convolution, 1},
    {"aten::_scaled_dot_product_flash_attention", Attention, 0, 4},
    {"aten::_scaled_dot_product_flash_attention_for_cpu", Attention, 0, 4},
    {"aten::_scaled_dot_product_efficient_attention", Attention, 0, 6},
    {"aten::_scaled_dot_product_cudnn_attention", Attention, 0, 6},
    {"aten::_scaled_dot_product_flash_attention_backward", Attention, 1, 11},
    {"aten::_scaled_dot_product_flash_attention_for_cpu_backward", Attention, 1, 7},
    {"aten::_scaled_dot_product_efficient_attention_backward", Attention, 1, 11},
    {"aten::_scaled_dot_product_cudnn_attention_backward", Attention, 1, 14},
    {"flash_attn::_flash_attn_forward", Attention, 0, 5, false},
    {"flash_attn::_flash_attn_backward", Attention, 1, 11, false},
});

}  // namespace

const Formula* FormulaFor(std::string_view name) {
  const auto* found = std::ranges::find(kFormulas, name, &Formula::name);
  return found == kFormulas.end() ? nullptr : found;
}

Detail ApplyFormula(const Formula& formula, const Arguments& arguments) {
  const MaybeArithmetic arithmetic = formula.apply(formula, arguments);
  const std::optional<std::int64_t> flop = arithmetic ? Product(arithmetic->flop) : std::nullopt;
  if (!flop) return {};
  std::string_view type = arguments.InputType(formula.first);
  const std::int64_t size = ElementSize(type).value_or(-1);
  if (type.starts_with("c10::")) type.remove_prefix(5);
  Detail detail{0, *flop, Symbol(Trim(fmt::format("{} {}", arithmetic->shape, type)))};
  for (Dimensions tensor : arithmetic->tensors) {
    tensor.push_back(size);
    const std::optional<std::int64_t> bytes = Product(tensor);
    if (!bytes || __builtin_add_overflow(detail.bytes, *bytes, &detail.bytes))
      return {-1, detail.flop, detail.shape};
  }
  return detail;
}

}  // namespace batchtime::trace
