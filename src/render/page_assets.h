// The HTML page's style and script, compiled into the program.
#pragma once

#include <span>

#include "parser/embedded_files.h"

namespace batchtime {

/// page.css and page.js, in this order. Generated at build time.
std::span<const EmbeddedFile> PageAssets();

}  // namespace batchtime
