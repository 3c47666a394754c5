#include "extract/match/regex_matcher.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace batchtime {

LineResolver::LineResolver(const Program& program, const RuleBook& book)
    : program_(program), book_(book) {}

void LineResolver::FindCandidates(std::string_view line) {
  candidates_ = program_.unfiltered;
  program_.literals.Scan(line, [&](unsigned id, std::size_t /*offset*/) {
    AddUnique(candidates_, id);
    return true;
  });
  std::ranges::sort(candidates_);
  resolution_.candidate = !candidates_.empty();
  // In another line, an ID could spell any trigger's literal.
  if (!book_.options().short_cuts || (resolution_.leeway && !resolution_.leeway->ids.empty())) {
    candidates_.resize(program_.triggers.size());
    std::iota(candidates_.begin(), candidates_.end(), 0);
  }
}

std::string_view LineResolver::Body(std::string_view line) {
  if (!body_) {
    const Prefix::Parts parts = book_.prefix().Split(line);
    body_ = parts.body;
    resolution_.rank = parts.rank;
    resolution_.inner_rank = parts.inner_rank;
    if (resolution_.leeway && !book_.prefix().Narrow(line, *resolution_.leeway))
      resolution_.leeway.reset();
  }
  return *body_;
}

bool LineResolver::Read(const Trigger& trigger, std::string_view text, bool after_prefix) {
  if (resolution_.leeway && !trigger.reader->Narrow(text, *resolution_.leeway))
    resolution_.leeway.reset();
  std::size_t first = resolution_.texts.size();
  const std::optional<std::string_view> extent = trigger.reader->Read(text, resolution_.texts);
  if (!extent) return false;
  const std::size_t fields = trigger.field_count();
  do {
    resolution_.found.push_back({&trigger, first, *extent, after_prefix});
    first += fields;
  } while (fields > 0 && first < resolution_.texts.size());
  return true;
}

void LineResolver::TryResemblance(const Trigger& trigger, std::string_view line) {
  std::optional<std::string_view> read;
  for (const Resolution::Found& found : resolution_.found) {
    if (found.trigger->kind == Trigger::Kind::kResemblance) {
      if (found.trigger->rule->table) continue;  // Its table may not be the open one.
      return;
    }
    if (found.trigger->kind != Trigger::Kind::kRecord || trigger.rule->table ||
        !trigger.rule->seeks_splices)
      return;
    const std::string_view before = read.value_or(found.extent);
    read = {std::min(before.begin(), found.extent.begin()),
            std::max(before.end(), found.extent.end())};
  }
  const std::string_view body = Body(line);
  if (!read) {
    Read(trigger, body, true);
    return;
  }
  // Two writers can splice their lines, so what the rules left of the line is looked at too.
  if (!Read(trigger, {std::min(body.begin(), read->begin()), read->begin()}, true)) {
    Read(trigger, {read->end(), std::max(body.end(), read->end())}, true);
  }
}

void LineResolver::Try(const Trigger& trigger, std::string_view line) {
  if (trigger.reader->wants_whole_line()) {
    Read(trigger, line, false);
  } else if (trigger.kind == Trigger::Kind::kResemblance) {
    TryResemblance(trigger, line);
  } else if (!Read(trigger, Body(line), true) && book_.prefix().guessed() &&
             Body(line).size() != Trim(line).size()) {
    Read(trigger, Trim(line), false);
  }
}

/// A plan counts on where the digits of numbers and ranks are.
void LineResolver::DropIdsThatAreRead() {
  const auto drop = [&](std::string_view read) {
    std::erase_if(resolution_.leeway->ids, [&](std::string_view id) { return Overlap(id, read); });
  };
  drop(resolution_.rank);
  for (const Resolution::Found& found : resolution_.found) {
    if (!found.trigger->action) continue;
    for (const std::size_t field : found.trigger->action->numbers)
      drop(resolution_.TextsOf(found)[field]);
  }
}

const Resolution& LineResolver::Resolve(std::string_view line, std::optional<Leeway> wished) {
  resolution_.found.clear();
  resolution_.texts.clear();
  resolution_.rank = resolution_.inner_rank = {};
  resolution_.leeway = std::move(wished);
  body_.reset();
  FindCandidates(line);
  for (const unsigned id : candidates_) Try(*program_.triggers[id], line);
  if (resolution_.leeway) DropIdsThatAreRead();
  return resolution_;
}

}  // namespace batchtime
