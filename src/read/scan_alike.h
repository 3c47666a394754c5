#pragma once

#include <functional>
#include <string>
#include <vector>

#include "read/scan.h"

// Runs can be compared only if they were read and selected in the same way.
namespace batchtime {

/// The files, folders or archives that hold one run.
struct RunInput {
  std::string name;
  std::vector<std::string> paths;
};

/// Hands `take` a Scan of each run, with the batches that a test for noise needs. The first call
/// ends before any other begins; the others may come on several threads at once.
/// A saved summary cannot adapt, so logs take from it what the request leaves unsaid. Throws Error
/// if two runs still differ in how they were read or selected.
void ScanAlike(const Request& request, const std::vector<RunInput>& runs,
               const std::vector<Symbol>& kept_keys,
               const std::function<void(std::size_t run, Scan scan)>& take);

}  // namespace batchtime
