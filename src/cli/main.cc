#ifdef BATCHTIME_MIMALLOC
#include <mimalloc.h>
#endif

#include <exception>
#include <new>

#include "commands.h"
#include "output.h"
#include "signals.h"

namespace batchtime {
namespace {

#ifdef BATCHTIME_MIMALLOC
// Without huge pages, page faults take a fifth of the time for a small log, and half of it for many
// groups. The option must be set before any library starts, since the first allocation settles it
// for the first 32 MiB.
[[gnu::section(".preinit_array"), gnu::used]] constexpr void (*kUseHugePages)() = [] {
  mi_option_enable(mi_option_large_os_pages);
};
#endif

Status RunCommandLine(int argc, char** argv) {
  HandleSignals();
  try {
    return Run(ParseArguments(std::vector<std::string>(argv + 1, argv + argc)));
  } catch (const ClosedPipe&) {
    return Status::kDone;
  } catch (const Error& error) {
    Complain(error.what());
    return ProcessProgress().stop ? Status::kInterrupted : error.status();
  } catch (const std::bad_alloc&) {
    Complain("out of memory; group by fewer keys, or ask for no percentiles");
  } catch (const std::exception& error) {
    Complain(error.what());
  }
  return Status::kBadInput;
}

}  // namespace
}  // namespace batchtime

int main(int argc, char** argv) { return static_cast<int>(batchtime::RunCommandLine(argc, argv)); }
