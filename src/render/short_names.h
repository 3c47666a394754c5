// Long names, such as those of templated kernels, cut down to what fits a table or a chart.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace batchtime {

/// Arguments go first, but for the one that says what a generic kernel does; then the middle.
std::string Shortened(const std::string& name, std::size_t width);

/// Shortens each. Where different names would then read alike, the words that tell them apart
/// follow in brackets, beyond the width.
std::vector<std::string> ShortenedApart(const std::vector<std::string>& names, std::size_t width);

}  // namespace batchtime
