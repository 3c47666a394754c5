#pragma once

#include <string>
#include <string_view>

#include "batchtime/error.h"

namespace batchtime {

/// Calls `attempt`, and puts "`culprit`: " before the message of an Error from it.
template <typename Attempt>
auto WithCulprit(std::string_view culprit, const Attempt& attempt) {
  try {
    return attempt();
  } catch (const Error& error) {
    throw Error(std::string(culprit) + ": " + error.what(), error.status());
  }
}

}  // namespace batchtime
