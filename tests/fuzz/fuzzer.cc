#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "fuzz/targets.h"

// FUZZ_TARGET names the target; tests/fuzz/run.sh sets it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const batchtime::FuzzTarget kTarget = [] {
    const char* name = std::getenv("FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
    const auto targets = batchtime::FuzzTargets();
    const auto found =
        std::ranges::find(targets, name != nullptr ? name : "", &batchtime::FuzzTarget::name);
    if (found == targets.end()) throw std::invalid_argument("FUZZ_TARGET names no target");
    return *found;
  }();
  kTarget.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
