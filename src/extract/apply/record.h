#pragma once

#include <cstdint>
#include <string_view>

#include "extract/compile/binder.h"
#include "sample/diagnostics.h"

namespace batchtime {

/// One file's identity and where its results go.
struct Destination {
  Symbol source;  ///< For messages.
  Labels labels;  ///< `source`, or the labels from its path.
  SampleSink& sink;
  Diagnostics& diagnostics;
};

/// What a reader found for a rule.
struct Record {
  const Action* action;
  const Binding* binding;
  const Numeral* numbers;  ///< One for each of the action's.
  Symbol rank;
  std::int64_t line;
  std::uint64_t digest;
};

/// Warns of the numbers that could not be read; throws Error where going on would be a guess.
/// `text` is the record's line, if it has one.
void ReportFaults(const Record& record, std::string_view text, const Destination& destination);

}  // namespace batchtime
