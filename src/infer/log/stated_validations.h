#pragma once

// Finds the results of validation that say how long it took.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "infer/log/draft.h"
#include "infer/log/survey.h"

namespace batchtime::infer {

struct StatedValidation {
  const Family* family;
  const Column* time;
};

/// The kinds of result that have come by that position in Survey::lines. Nothing if there are some,
/// but none states a time.
std::optional<std::vector<StatedValidation>> FindStatedValidations(const Survey& survey,
                                                                   std::size_t order);

/// Returns an expression for their time since the last line of `rule`.
std::string AddUpValidations(std::span<const StatedValidation> validations, RuleText& rule,
                             Draft& draft);

}  // namespace batchtime::infer
