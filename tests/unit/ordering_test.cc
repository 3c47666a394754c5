#include "report/rows/ordering.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace batchtime {
namespace {

TEST(Labels, SortAbsentThenByValueThenNaturally) {
  const std::vector<std::string> rising = {
      "",     "-12",   "-0.5",   "0",   "1.0", "007", "9",   "9007199254740992", "9007199254740993",
      "1e30", "a",     "a-1",    "a02", "a2",  "a2b", "a10", "a999999999",       "a1000000000",
      "a_1",  "conv2", "conv10", "é"};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j)
      EXPECT_EQ(Symbol(rising[i]) <=> Symbol(rising[j]), i <=> j) << rising[i] << ", " << rising[j];
  }
}

/// Long common starts, and few or many distinct values.
Symbol RandomLabel(std::mt19937& random, unsigned variety) {
  const std::array<std::string, 4> starts = {"", "u", "/data/train/image_", std::string(300, 'x')};
  const std::string number = std::to_string(random() % variety);
  return random() % 50 == 0 ? Symbol() : Symbol(starts[random() % starts.size()] + number);
}

TEST(Ordering, AgreesWithAStableSortOfTheLabels) {
  std::mt19937 random(5);
  for (const unsigned columns : {1, 2, 9}) {  // Nine do not fit in one word.
    for (const unsigned variety : {2, 500}) {
      std::vector<std::vector<Symbol>> rows(1500);
      Ordering ordering(rows.size());
      for (unsigned column = 0; column < columns; ++column) {
        std::vector<Symbol> labels;
        labels.reserve(rows.size());
        for (auto& row : rows) labels.push_back(row.emplace_back(RandomLabel(random, variety)));
        ordering.ThenBy(SortCodesOf(labels.size(), [&](std::size_t i) { return labels[i]; }));
      }
      std::vector<std::uint32_t> wanted(rows.size());
      std::iota(wanted.begin(), wanted.end(), 0);
      std::ranges::stable_sort(wanted, [&](auto a, auto b) { return rows[a] < rows[b]; });
      const SortCodes codes = ordering.ToSortCodes();
      ASSERT_EQ(Ties(codes).items, wanted);
      std::uint32_t code = 0;
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        code += i > 0 && rows[wanted[i]] != rows[wanted[i - 1]] ? 1 : 0;
        ASSERT_EQ(codes.of_item[wanted[i]], code);
      }
      ASSERT_EQ(codes.count, code + 1);
    }
  }
}

TEST(Ordering, GivesEqualLabelsOnePlaceAmongVeryMany) {
  constexpr std::size_t kDistinct = 17'000;
  const auto number = [](std::size_t i) { return i * 7919 % kDistinct; };
  const SortCodes codes = SortCodesOf(2 * kDistinct, [&](std::size_t i) {
    return Symbol::Integer(static_cast<std::int64_t>(number(i)));
  });
  ASSERT_EQ(codes.count, kDistinct + 1);
  for (std::size_t i = 0; i < 2 * kDistinct; ++i) ASSERT_EQ(codes.of_item[i], number(i) + 1);
}

}  // namespace
}  // namespace batchtime
