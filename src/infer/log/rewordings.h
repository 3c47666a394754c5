// Finds the kinds of line that only go on, in other words, where another has stopped.
#pragma once

#include <string>

#include "infer/log/survey.h"

namespace batchtime::infer {

/// A later run or stage may print the same counters and times, but another score first. For the key
/// of each such family, gives that of the family which it goes on from.
TextMap<std::string> FindRewordings(const Survey& survey);

}  // namespace batchtime::infer
