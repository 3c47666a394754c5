#include "extract/fields/clean_text.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "base/text.h"

namespace batchtime {
namespace {

TEST(CleanText, SkipsAsManyLinesAsTakingThemDoes) {
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    // The line ends after the text must not count.
    std::string padded(random() % 300 + Chunk::kPadding, 'x');
    const unsigned spacing = random() % 90 + 1;
    for (char& c : padded) c = random() % spacing == 0 ? '\n' : c;
    const std::string_view text(padded.data(), padded.size() - Chunk::kPadding);
    const int count = static_cast<int>(random() % 20);
    std::string_view rest = text;
    for (int i = 0; i < count; ++i) TakeLine(rest, '\n');
    ASSERT_EQ(WithoutLines(text, count, '\n'), rest) << count << " of " << text;
  }
}

}  // namespace
}  // namespace batchtime
