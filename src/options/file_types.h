#pragma once

#include <string>
#include <string_view>

// Keeps a file's name from promising what is not in it.
namespace batchtime {

/// Throws Error if the extension of `path` is that of a picture, a workbook, compressed data or
/// the like. If the file `gets_table`, also for text formats such as YAML. Any other name passes,
/// since scripts write to `out.txt`, `run.3` and names from mktemp.
void CheckFileType(std::string_view option, const std::string& path, bool gets_table);

}  // namespace batchtime
