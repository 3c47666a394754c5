// The arithmetic of PyTorch's matrix products, convolutions and attention, from their shapes.
#pragma once

#include <string_view>

#include "trace/read/arguments.h"

namespace batchtime::trace {

struct Formula;

/// Null for an operator that has none.
const Formula* FormulaFor(std::string_view name);

/// Gives the shape, the FLOPs and the bytes of all operands and results. It is empty if the
/// arguments do not determine the FLOPs.
Detail ApplyFormula(const Formula& formula, const Arguments& arguments);

}  // namespace batchtime::trace
