// The conventions in parsers/shared, which are compiled into the program.
#pragma once

#include <string_view>

#include "parser/toml_table.h"

namespace batchtime {

/// The file `parsers/shared/NAME.toml`. Throws Error if there is none.
TomlTable SharedPart(std::string_view name);

}  // namespace batchtime
