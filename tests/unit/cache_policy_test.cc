#include "extract/match/cache/cache_policy.h"

#include <gtest/gtest.h>

namespace batchtime {
namespace {

/// Whether the policy still guesses after so many chunks in which one line in twenty is new.
bool GuessesAfterLearning(int chunks) {
  CachePolicy policy;
  for (int i = 0; i < chunks; ++i) {
    policy.Adapt({.bytes = 100'000,
                  .guessed = 950,
                  .looked_up = 50,
                  .new_lines = 50,
                  .tried_guesses = policy.guesses()},
                 false);
  }
  return policy.guesses();
}

TEST(CachePolicy, LearnsALongLoopButNotLinesThatNeverCease) {
  EXPECT_TRUE(GuessesAfterLearning(20));
  EXPECT_FALSE(GuessesAfterLearning(60));
}

}  // namespace
}  // namespace batchtime
