#pragma once

#include <string>

#include "pattern/field.h"

// The regular expressions that shorthands such as `%{ms:t}` stand for.
namespace batchtime {

/// Without a capture. Numbers take in commas unless a comma is what separates them from their
/// neighbours.
std::string FieldExpression(FieldType type, bool with_commas);

}  // namespace batchtime
