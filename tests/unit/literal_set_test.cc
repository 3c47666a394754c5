#include "extract/compile/literal_set.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "base/text.h"

namespace batchtime {
namespace {

using Literals = std::vector<std::pair<std::string, bool>>;

void ExpectAllFinds(const Literals& literals) {
  std::vector<LiteralSet::Literal> numbered;
  for (unsigned id = 0; id < literals.size(); ++id)
    numbered.push_back({literals[id].first, literals[id].second, id});
  const LiteralSet set(numbered);

  std::mt19937 random(6);
  constexpr std::size_t kLine = 37;  // Lines then lie across the search's pieces.
  std::string text;
  std::set<std::pair<std::size_t, unsigned>> wanted;
  for (std::size_t number = 0; number < 3'000; ++number) {
    std::string line;
    while (line.size() < kLine - 1) line += random() % 999 == 0 ? 'q' : "aaabbBZz"[random() % 8];
    const std::string& planted = literals[random() % literals.size()].first;
    if (random() % 8 == 0)
      line.replace(random() % (kLine - planted.size()), planted.size(), planted);
    for (unsigned id = 0; id < literals.size(); ++id) {
      const auto& [literal, ignores_case] = literals[id];
      if ((ignores_case ? ToLower(line).find(ToLower(literal)) : line.find(literal)) < kLine)
        wanted.emplace(number, id);
    }
    text += line + '\n';
  }
  std::set<std::pair<std::size_t, unsigned>> found;
  const std::size_t size = text.size();
  text.append(64, '\0');
  set.Scan({text.data(), size}, [&](unsigned id, std::size_t offset) {
    EXPECT_TRUE(found.empty() || found.rbegin()->first <= offset / kLine);
    found.emplace(offset / kLine, id);
    return true;
  });
  EXPECT_GT(wanted.size(), 1'000U);
  EXPECT_TRUE(found == wanted);
}

TEST(LiteralSet, FindsEachLineWithALiteralOfAnyLengthInOrder) {
  Literals literals = {{"aZb", false},          {"Zaaaabba", false}, {"abbaaZ", false},
                       {"ZbZ", true},           {"q", false},        {"abababababZbaab", false},
                       {"BaaaaaBbaaaaa", true}, {"abbaabba", true}};
  ExpectAllFinds(literals);
  // With this many of middling length, the search takes smaller strides.
  for (const char* text : {"aZbZa", "BBaaB", "zzzabz", "abZaab", "bbbbbbZ", "ZaZaZ"})
    literals.emplace_back(text, *text == 'a');
  ExpectAllFinds(literals);
}

}  // namespace
}  // namespace batchtime
