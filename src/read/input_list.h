#pragma once

#include <vector>

#include "batchtime/request.h"
#include "input/file_list.h"
#include "sample/diagnostics.h"

// Which files a request asks to read.
namespace batchtime {

/// The files that the request's inputs and `files_from` name or hold, sorted by path. Dangling
/// links in folders are left out and counted, and so is a file that the answer is going to. Throws
/// Error if a named input is missing, or is such a file.
std::vector<ListedFile> ListInputs(const Request& request, Diagnostics& diagnostics);

}  // namespace batchtime
