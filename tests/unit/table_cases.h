// Runs a small input through the library with options as on the command line.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/text.h"
#include "batchtime/arguments.h"
#include "batchtime/batchtime.h"

namespace batchtime {

struct TableCase {
  std::string name;
  std::string input;
  std::string options;
  std::string value;         ///< What `--value` prints, or a part of the error.
  std::string warning = {};  ///< A part of the only warning; empty for none.
};

inline void ExpectTableCases(const std::string& options, const std::vector<TableCase>& cases) {
  for (const TableCase& one : cases) {
    SCOPED_TRACE(one.name);
    Arguments arguments = ParseArguments(options + " --value " + one.options + " -");
    arguments.request.text = one.input;
    try {
      const Report report = Summarize(arguments.request);
      EXPECT_EQ(report.Value(arguments.style), one.value);
      const std::vector<std::string> warnings = report.Warnings();
      ASSERT_EQ(warnings.size(), one.warning.empty() ? 0U : 1U) << testing::PrintToString(warnings);
      if (!warnings.empty()) {
        EXPECT_NE(warnings[0].find(one.warning), std::string::npos) << warnings[0];
      }
    } catch (const Error& error) {
      EXPECT_TRUE(!IsDigit(one.value.front()) &&
                  std::string(error.what()).find(one.value) != std::string::npos)
          << error.what();
    }
  }
}

}  // namespace batchtime
