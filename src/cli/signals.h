#pragma once

#include "batchtime/request.h"

// What SIGINT, SIGTERM and SIGHUP do to the process.
namespace batchtime {

/// Call once, at the start. From then on a signal that ends the process removes its temporary
/// files first, and a write that fails is an error and no signal.
void HandleSignals();

/// From now on the first SIGINT or SIGTERM only sets `stop` in the progress of the process, so
/// that what has been read is still reported. A second one ends the process.
void StopReadingOnSignal();
Progress& ProcessProgress();

/// Has the file removed if a signal ends the process. `path` stays valid until it is forgotten.
void RemoveOnSignal(const char* path);
void ForgetOnSignal(const char* path);

}  // namespace batchtime
