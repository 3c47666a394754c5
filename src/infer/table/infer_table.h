// Infers a parser for an input that holds a table of times.
#pragma once

#include <string_view>

#include "infer/inference.h"

namespace batchtime {

/// `sample` is the input or its start. Without a `toml` if it has no table with a time.
Inference InferTable(std::string_view sample, bool is_whole);

}  // namespace batchtime
