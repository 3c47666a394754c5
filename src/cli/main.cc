#ifdef BATCHTIME_MIMALLOC
#include <mimalloc.h>
#endif

#include <csignal>
#include <exception>
#include <new>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"

namespace batchtime {
namespace {

Status Dispatch(Arguments arguments) {
  RefuseToOverwriteInputs(arguments);
  switch (arguments.command) {
    case Command::kPrint: Output("").Write(arguments.text); return Status::kDone;
    case Command::kExtract: return RunExtract(arguments);
    case Command::kListParsers: return ListParsers(arguments);
    case Command::kShowParser: return ShowParser(arguments);
    case Command::kNewParser: return NewParser(arguments);
    case Command::kTestParsers: return TestParsers(arguments);
    default: return RunReport(arguments);
  }
}

Status RunCommandLine(int argc, char** argv) {
#ifdef BATCHTIME_MIMALLOC
  // With many groups, page faults would otherwise take as long as the work.
  mi_option_enable(mi_option_large_os_pages);
#endif
  // Failed writes are then errors that can be told apart and reported.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return Dispatch(ParseArguments({argv + 1, argv + argc}));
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
