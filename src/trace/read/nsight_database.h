// Reads the SQLite export of Nsight Systems, which `nsys export --type sqlite` writes.
#pragma once

#include <cstddef>
#include <vector>

#include "input/input.h"
#include "trace/read/trace_builder.h"

namespace batchtime::trace {

/// For a database that is compressed, archived or piped, and so must be held in memory.
inline constexpr std::size_t kMaxPackedDatabaseSize = std::size_t{2000} << 20;

bool IsDatabase(std::string_view head);

/// One trace for each process that used a GPU; with several, they are ranks in the order of their
/// devices. None for another program's database. Throws Error if it is damaged.
std::vector<Trace> ReadNsightDatabase(Input& input, const TraceBuilder::Setup& setup);

}  // namespace batchtime::trace
