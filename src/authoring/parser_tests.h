#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parser/catalogue.h"

namespace batchtime {

struct TestCount {
  int passed = 0;
  int failed = 0;
};

/// One line for each wrong value, unexpected warning, and rule that no test reaches.
std::vector<std::string> RunParserTests(const std::shared_ptr<const KnownParser>& known,
                                        TestCount& count);

}  // namespace batchtime
