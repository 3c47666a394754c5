#pragma once

#include <span>
#include <vector>

#include "parser/classifier.h"
#include "parser/toml_table.h"

// Reads the `[[classify]]` and `[words]` tables of a parser file.
namespace batchtime {

/// The classifiers of a file and its shared parts, in the order in which they apply.
std::vector<Classifier> ReadClassifiers(std::span<const TomlTable> parts, bool compile);

}  // namespace batchtime
