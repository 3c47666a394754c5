#pragma once

#include <string>

#include "batchtime/request.h"

namespace batchtime {

/// The text of a parser file for the request's input, with a test made of its own lines.
/// Throws Error with kNothingFound if no line looks like a timing.
std::string DraftParser(const Request& request);

}  // namespace batchtime
