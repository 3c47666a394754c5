#pragma once

#include "parser/parser.h"
#include "parser/toml_table.h"

namespace batchtime {

/// `outer`, followed by the names in the `let` of `table`. Each may use those before it.
Definitions ReadLet(const TomlTable& table, Definitions outer, bool compile);

/// One `[[rule]]`. With `compile`, its patterns are compiled now so that faults have a place.
Rule ReadRule(const TomlTable& table, Reads reads, const Definitions& file_let, bool compile);

/// A pattern or regular expression that stands under `key`.
template <typename Kind>
Kind ReadPattern(const TomlTable& table, std::string_view key, const std::string& text,
                 bool compile) {
  return table.At(key, [&] {
    Kind pattern(text);
    if (compile) pattern.Check();
    return pattern;
  });
}

}  // namespace batchtime
