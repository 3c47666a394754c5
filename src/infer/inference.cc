#include "infer/inference.h"

#include <fmt/format.h>

#include "base/spelling.h"

namespace batchtime {

std::string Doubt::str() const {
  std::string text = question + ".";
  for (const auto& [meaning, pattern] : readings)
    text += fmt::format(" If {}: -e {}.", meaning, QuoteForShell(pattern));
  return text;
}

}  // namespace batchtime
