#include "infer/log/cut_lines.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace batchtime::infer {
namespace {

TEST(Inference, CutsLinesInOrderOnAnyThreads) {
  constexpr int kLines = 6000;
  std::string text;
  std::vector<std::string> wanted;
  for (int line = 1; line <= kLines; ++line) {
    text += fmt::format("{}{}", line % 7 == 0 ? "saving" : fmt::format("step {} loss 0.5", line),
                        line % 2 == 0 ? "\r\n" : "\n");
    if (line % 100 != 0) wanted.push_back(fmt::format("{}: {}", line, line % 7 == 0 ? 0 : line));
  }
  const Prefix prefix("auto");
  const auto is_left_out = [](std::string_view /*line*/, std::int64_t number) {
    return number % 100 == 0;
  };
  for (const std::size_t threads : {1, 3}) {
    std::vector<std::string> parts;
    CutLines({text, '\n', prefix, is_left_out}, threads, [&](const LinePart& part) {
      parts.push_back(
          fmt::format("{}: {}", part.line.number, part.has_digits ? part.cut.numbers[0].value : 0));
    });
    EXPECT_EQ(parts, wanted) << threads;
  }
}

}  // namespace
}  // namespace batchtime::infer
