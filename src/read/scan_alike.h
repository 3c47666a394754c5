#pragma once

#include <vector>

#include "read/scan.h"

// Runs can be compared only if they were read and selected in the same way.
namespace batchtime {

/// A Scan for each of the request's inputs, with the batches that a test for noise needs. A saved
/// summary cannot adapt, so logs take from it what the request leaves unsaid. Throws Error if two
/// inputs still differ in how they were read or selected.
std::vector<Scan> ScanAlike(const Request& request);

}  // namespace batchtime
