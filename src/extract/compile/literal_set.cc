#include "extract/compile/literal_set.h"

#ifdef BATCHTIME_VECTORSCAN
#include <hs.h>
#endif

#include <algorithm>
#include <exception>

#include "base/text.h"
#include "batchtime/error.h"

namespace batchtime {

namespace {

/// Vectorscan picks its candidates by the last four bytes of a literal.
constexpr std::size_t kStretch = 4;

/// A rough rank of how often a byte occurs in prose, paths and hashes.
std::size_t Commonness(char byte) {
  constexpr std::string_view kRising = "zqjx()[]=,:kv-_wybg./hfpumdlcrsniotae ";
  return kRising.find(byte) + 1;
}

/// Where the least common `width` bytes end.
std::size_t EndOfRarest(std::string_view text, std::size_t width) {
  std::pair<std::size_t, std::size_t> best(SIZE_MAX, text.size());
  for (std::size_t end = width; end <= text.size(); ++end) {
    std::size_t commonness = 0;
    for (const char byte : text.substr(end - width, width)) commonness += Commonness(byte);
    best = std::min(best, {commonness, end});
  }
  return best.second;
}

}  // namespace

void LiteralSet::Add(std::string_view text, bool ignores_case, unsigned id) {
  const std::string kept = ignores_case ? ToLower(text) : std::string(text);
  longest_ = std::max(longest_, text.size());
  literals_.push_back(
      {kept, ignores_case, id, EndOfRarest(kept, 1) - 1, EndOfRarest(kept, kStretch)});
}

bool LiteralSet::Literal::IsAt(std::string_view searched, std::size_t at, std::size_t own) const {
  if (at < own) return false;
  const std::string_view there = searched.substr(at - own, text.size());
  return ignores_case ? std::ranges::equal(there, text, {}, LowerOf) : there == text;
}

void LiteralSearch::Scan(std::string_view text, const Found& found) {
  // In pieces, since the search often ends at its first find.
  constexpr std::size_t kPiece = 4096;
  if (set_.literals_.empty()) return;
  for (std::size_t from = 0; from < text.size(); from += kPiece) {
    if (ScanCompiled(text, from, found)) return;
    FindOneByOne(text, from, std::min(from + kPiece, text.size()));
    for (const auto& [at, id] : finds_) {
      if (!found(id, at)) return;
    }
  }
}

void LiteralSearch::FindOneByOne(std::string_view text, std::size_t from, std::size_t to) {
  constexpr std::size_t kBytesPerStep = 256;
  const std::string_view so_far = text.substr(0, to);
  finds_.clear();
  for (const LiteralSet::Literal& literal : set_.literals_) {
    const auto look_around = [&](char byte) {
      steps_ += 1 + (to - from) / kBytesPerStep;
      for (std::size_t at = from; (at = so_far.find(byte, at)) != std::string_view::npos;
           ++at, ++steps_) {
        if (literal.IsAt(text, at, literal.rarest_byte)) finds_.emplace_back(at, literal.id);
      }
    };
    const char rarest = literal.text[literal.rarest_byte];
    look_around(rarest);
    if (literal.ignores_case && IsLower(rarest)) look_around(static_cast<char>(rarest - 'a' + 'A'));
  }
  std::ranges::sort(finds_);
}

#ifdef BATCHTIME_VECTORSCAN

const hs_database* LiteralSet::Compiled() const {
  std::call_once(once_, [&] {
    std::vector<const char*> texts;
    std::vector<std::size_t> sizes;
    std::vector<unsigned> flags;
    std::vector<unsigned> ids;
    for (const Literal& literal : literals_) {
      sizes.push_back(std::min(literal.rarest_end, kStretch + 1));
      texts.push_back(&literal.text[literal.rarest_end - sizes.back()]);
      flags.push_back(literal.ignores_case ? HS_FLAG_CASELESS : 0);
      ids.push_back(static_cast<unsigned>(ids.size()));
    }
    hs_database_t* database = nullptr;
    hs_compile_error_t* error = nullptr;
    if (hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(),
                             static_cast<unsigned>(texts.size()), HS_MODE_BLOCK, nullptr, &database,
                             &error) != HS_SUCCESS) {
      const std::string message = error->message;
      hs_free_compile_error(error);
      throw Error("cannot search for the patterns' literal text: " + message);
    }
    database_.reset(database, hs_free_database);
  });
  return database_.get();
}

bool LiteralSearch::ScanCompiled(std::string_view text, std::size_t from, const Found& found) {
  constexpr std::size_t kStepsOfCompiling = 100'000;
  if (steps_ < kStepsOfCompiling) return false;
  if (!scratch_) {
    hs_scratch_t* scratch = nullptr;
    if (hs_alloc_scratch(set_.Compiled(), &scratch) != HS_SUCCESS) throw std::bad_alloc();
    scratch_.reset(scratch, hs_free_scratch);
  }
  struct Call {
    const std::vector<LiteralSet::Literal>& literals;
    std::string_view text;
    std::size_t start;  // Early enough for a literal that lies across `from`.
    const Found& found;
    std::exception_ptr failure;
  } call{set_.literals_, text, from - std::min(from, set_.longest_), found, nullptr};
  const auto relay = [](unsigned index, unsigned long long /*from*/, unsigned long long to,
                        unsigned /*flags*/, void* context) {
    auto& caller = *static_cast<Call*>(context);
    const LiteralSet::Literal& literal = caller.literals[index];
    try {
      const bool whole = literal.IsAt(caller.text, caller.start + to, literal.rarest_end);
      return !whole || caller.found(literal.id, caller.start + to - 1) ? 0 : 1;
    } catch (...) {  // Must not pass through C.
      caller.failure = std::current_exception();
      return 1;
    }
  };
  const hs_error_t status =
      hs_scan(set_.database_.get(), &text[call.start],
              static_cast<unsigned>(text.size() - call.start), 0, scratch_.get(), relay, &call);
  if (call.failure) std::rethrow_exception(call.failure);
  if (status != HS_SUCCESS && status != HS_SCAN_TERMINATED) {
    throw Error("the literal search failed with status " + std::to_string(status));
  }
  return true;
}

#else

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
bool LiteralSearch::ScanCompiled(std::string_view /*text*/, std::size_t /*from*/,
                                 const Found& /*found*/) {
  return false;
}

#endif

}  // namespace batchtime
