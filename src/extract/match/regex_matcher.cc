#include "extract/match/regex_matcher.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace batchtime {

RegexMatcher::RegexMatcher(const Program& program, const RuleBook& book)
    : program_(program), book_(book) {}

void RegexMatcher::FindCandidates(std::string_view line) {
  candidates_ = program_.unfiltered;
  program_.literals.Scan(line, [&](unsigned id, std::size_t /*offset*/) {
    AddUnique(candidates_, id);
    return true;
  });
  std::ranges::sort(candidates_);
  resolution_.candidate = !candidates_.empty();
  // In another line, an ID could spell any test's literal.
  if (!book_.options().short_cuts ||
      (resolution_.variation && !resolution_.variation->ids.empty())) {
    candidates_.resize(program_.tests.size());
    std::iota(candidates_.begin(), candidates_.end(), 0);
  }
}

std::string_view RegexMatcher::Body(std::string_view line) {
  if (!body_) {
    const Prefix::Parts parts = book_.prefix().Split(line);
    body_ = parts.body;
    resolution_.rank = parts.rank;
    resolution_.inner_rank = parts.inner_rank;
    if (resolution_.variation && !book_.prefix().Narrow(line, *resolution_.variation))
      resolution_.variation.reset();
  }
  return *body_;
}

bool RegexMatcher::Read(const LineTest& test, std::string_view text, bool after_prefix) {
  if (resolution_.variation && !test.reader->Narrow(text, *resolution_.variation))
    resolution_.variation.reset();
  std::size_t first = resolution_.texts.size();
  const std::optional<std::string_view> extent = test.reader->Read(text, resolution_.texts);
  if (!extent) return false;
  const std::size_t fields = test.field_count();
  do {
    resolution_.found.push_back({&test, first, *extent, after_prefix});
    first += fields;
  } while (fields > 0 && first < resolution_.texts.size());
  return true;
}

void RegexMatcher::TryResemblance(const LineTest& test, std::string_view line) {
  std::optional<std::string_view> read;
  for (const Resolution::Found& found : resolution_.found) {
    if (found.test->kind == LineTest::Kind::kResemblance) {
      if (found.test->rule->table) continue;  // Its table may not be the open one.
      return;
    }
    if (found.test->kind != LineTest::Kind::kRecord || test.rule->table ||
        !test.rule->seeks_splices)
      return;
    const std::string_view before = read.value_or(found.extent);
    read = {std::min(before.begin(), found.extent.begin()),
            std::max(before.end(), found.extent.end())};
  }
  const std::string_view body = Body(line);
  if (!read) {
    Read(test, body, true);
    return;
  }
  // Two writers can splice their lines, so what the rules left of the line is looked at too.
  if (!Read(test, {std::min(body.begin(), read->begin()), read->begin()}, true)) {
    Read(test, {read->end(), std::max(body.end(), read->end())}, true);
  }
}

void RegexMatcher::Try(const LineTest& test, std::string_view line) {
  if (test.reader->wants_whole_line()) {
    Read(test, line, false);
  } else if (test.kind == LineTest::Kind::kResemblance) {
    TryResemblance(test, line);
  } else if (!Read(test, Body(line), true) && book_.prefix().guessed() &&
             Body(line).size() != Trim(line).size()) {
    Read(test, Trim(line), false);
  }
}

/// A plan counts on where the digits of numbers and ranks are.
void RegexMatcher::DropIdsThatAreRead() {
  const auto drop = [&](std::string_view read) {
    std::erase_if(resolution_.variation->ids,
                  [&](std::string_view id) { return Overlap(id, read); });
  };
  drop(resolution_.rank);
  for (const Resolution::Found& found : resolution_.found) {
    if (!found.test->compiled) continue;
    for (const std::size_t field : found.test->compiled->numbers)
      drop(resolution_.TextsOf(found)[field]);
  }
}

const Resolution& RegexMatcher::Resolve(std::string_view line,
                                        std::optional<AllowedVariation> wished) {
  resolution_.found.clear();
  resolution_.texts.clear();
  resolution_.rank = resolution_.inner_rank = {};
  resolution_.variation = std::move(wished);
  body_.reset();
  FindCandidates(line);
  for (const unsigned id : candidates_) Try(*program_.tests[id], line);
  if (resolution_.variation) DropIdsThatAreRead();
  return resolution_;
}

}  // namespace batchtime
