// Finds where a log that several runs have written to begins again.
#pragma once

#include <optional>
#include <string_view>

#include "infer/log/survey.h"

namespace batchtime::infer {

/// Words that each run prints before its first step.
struct RunStart {
  std::string_view phrase;
  std::string_view line;  ///< The first that has them.
};

/// Numbers the `run` of each record. Nothing unless the words recur where the counters go back.
std::optional<RunStart> SeparateRuns(Survey& survey);

}  // namespace batchtime::infer
