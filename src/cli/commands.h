#pragma once

#include "batchtime/error.h"
#include "cli/arguments.h"

// Each throws Error, or returns the exit status.
namespace batchtime {

/// The report, diff, correlate and explain.
Status RunReport(Arguments& arguments);
Status RunExtract(Arguments& arguments);

Status ListParsers(const Arguments& arguments);
Status ShowParser(const Arguments& arguments);
Status NewParser(const Arguments& arguments);
Status TestParsers(const Arguments& arguments);

/// Throws Error if an output is a file that the command line names as an input.
void RefuseToOverwriteInputs(const Arguments& arguments);

}  // namespace batchtime
