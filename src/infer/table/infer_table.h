// Infers a parser for an input that holds a table of times.
#pragma once

#include <string_view>

#include "extract/fields/prefix.h"
#include "infer/inference.h"

namespace batchtime {

/// `sample` is the input or its start. Without a `toml` if it has no table with a time. A table
/// with no more than `rival_rows` rows may be overlooked, unless it opens the input.
Inference InferTable(std::string_view sample, bool is_whole, const Prefix& prefix,
                     std::size_t rival_rows = 0);

}  // namespace batchtime
