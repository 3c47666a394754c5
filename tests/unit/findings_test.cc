#include <gtest/gtest.h>

#include <filesystem>

#include "fuzz/targets.h"
#include "input/file_source.h"

namespace batchtime {
namespace {

TEST(FuzzFindings, StayFixed) {
  int replayed = 0;
  for (const FuzzTarget& target : FuzzTargets()) {
    const auto folder = std::filesystem::path(BATCHTIME_ROOT) / "tests/fuzz/findings" / target.name;
    if (!std::filesystem::exists(folder)) continue;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const ReadControl control;
      FileSource file(entry.path().string(), control);
      EXPECT_NO_THROW(target.run(PeekableSource(file).ReadRest(1 << 20, "finding")))
          << entry.path();
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace batchtime
