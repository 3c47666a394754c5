#include "extract/literal_set.h"

#ifdef BATCHTIME_VECTORSCAN
#include <hs.h>
#endif

#include <algorithm>
#include <exception>

#include "batchtime/error.h"
#include "number/text.h"

namespace batchtime {

void LiteralSearch::Scan(std::string_view text, const Found& found) {
  // In bytes searched: about what compiling costs, and what one call costs by itself.
  constexpr std::size_t kEffortOfCompiling = std::size_t{32} << 20;
  constexpr std::size_t kEffortOfCall = 200;
  if (set_.literals_.empty() || text.empty()) return;
  effort_ += std::max<std::size_t>(set_.literals_.size(), 8) * (text.size() + kEffortOfCall);
  effort_ < kEffortOfCompiling ? ScanOneByOne(text, found) : ScanCompiled(text, found);
}

void LiteralSearch::ScanOneByOne(std::string_view text, const Found& found) const {
  // In pieces, since the search often ends at its first find.
  constexpr std::size_t kPiece = 4096;
  std::vector<std::pair<std::size_t, unsigned>> ends;
  std::string lower;
  for (std::size_t done = 0; done < text.size(); done += kPiece) {
    ends.clear();
    for (const LiteralSet::Literal& literal : set_.literals_) {
      const std::size_t start = done - std::min(done, literal.text.size() - 1);
      std::string_view piece = text.substr(start, done + kPiece - start);
      const std::string folded = literal.ignores_case ? ToLower(literal.text) : "";
      const std::string_view wanted = literal.ignores_case ? folded : literal.text;
      if (literal.ignores_case) piece = lower = ToLower(piece);
      for (std::size_t at = FindText(piece, wanted); at != std::string_view::npos;
           at = FindText(piece, wanted, at + 1)) {
        ends.emplace_back(start + at + wanted.size(), literal.id);
      }
    }
    std::ranges::sort(ends);
    for (const auto& [end, id] : ends) {
      if (!found(id, end)) return;
    }
  }
}

#ifdef BATCHTIME_VECTORSCAN

const hs_database* LiteralSet::Compiled() const {
  std::call_once(once_, [&] {
    constexpr std::size_t kLongest = 64;  // A part of a required text is required too.
    std::vector<const char*> texts;
    std::vector<std::size_t> sizes;
    std::vector<unsigned> flags;
    std::vector<unsigned> ids;
    for (const Literal& literal : literals_) {
      texts.push_back(literal.text.c_str());
      sizes.push_back(std::min(literal.text.size(), kLongest));
      flags.push_back(literal.ignores_case ? HS_FLAG_CASELESS : 0);
      ids.push_back(literal.id);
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

void LiteralSearch::ScanCompiled(std::string_view text, const Found& found) {
  if (!scratch_) {
    hs_scratch_t* scratch = nullptr;
    if (hs_alloc_scratch(set_.Compiled(), &scratch) != HS_SUCCESS) throw std::bad_alloc();
    scratch_.reset(scratch, hs_free_scratch);
  }
  struct Call {
    const Found& found;
    std::exception_ptr failure;
  } call{found, nullptr};
  const auto relay = [](unsigned id, unsigned long long /*from*/, unsigned long long to,
                        unsigned /*flags*/, void* context) {
    auto& caller = *static_cast<Call*>(context);
    try {
      return caller.found(id, to) ? 0 : 1;
    } catch (...) {  // Must not pass through C.
      caller.failure = std::current_exception();
      return 1;
    }
  };
  const hs_error_t status =
      hs_scan(set_.database_.get(), text.data(), static_cast<unsigned>(text.size()), 0,
              scratch_.get(), relay, &call);
  if (call.failure) std::rethrow_exception(call.failure);
  if (status != HS_SUCCESS && status != HS_SCAN_TERMINATED) {
    throw Error("the literal search failed with status " + std::to_string(status));
  }
}

#else

void LiteralSearch::ScanCompiled(std::string_view text, const Found& found) {
  ScanOneByOne(text, found);
}

#endif

}  // namespace batchtime
