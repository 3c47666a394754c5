#pragma once

#include <string>
#include <string_view>

// Reading TOML is much of the time that a small log takes, and most of a built-in file is comments
// and tests. Passing over lines is many times quicker than parsing them.
namespace batchtime {

/// The text of a built-in file, with empty lines in place of its comment lines and its tests.
std::string LeanText(std::string_view toml);

}  // namespace batchtime
