#pragma once

#include "batchtime/arguments.h"
#include "batchtime/error.h"

// Carries out a command line with the library's public calls.
namespace batchtime {

/// Returns the exit status. Throws Error or ClosedPipe.
Status Run(Arguments arguments);

}  // namespace batchtime
