// Finds the kinds of line that only go on, in other words, where another has stopped.
#pragma once

#include <vector>

#include "infer/log/survey.h"

namespace batchtime::infer {

/// A later run or stage that prints the same counters and times, but another score first.
struct Rewording {
  const Family* earlier;
  const Family* later;
};

std::vector<Rewording> FindRewordings(const Survey& survey);

}  // namespace batchtime::infer
