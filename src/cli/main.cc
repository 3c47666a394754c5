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

Status RunCommandLine(int argc, char** argv) {
#ifdef BATCHTIME_MIMALLOC
  // With many groups, page faults would otherwise take as long as the work.
  mi_option_enable(mi_option_large_os_pages);
#endif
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
