#include "extract/literal_set.h"

#include <hs.h>

#include <exception>

#include "batchtime/error.h"

namespace batchtime {

LiteralSet::LiteralSet(const std::vector<Literal>& literals) {
  if (literals.empty()) return;
  constexpr std::size_t kLongest = 64;  // A part of a required text is required too.
  std::vector<const char*> texts;
  std::vector<std::size_t> sizes;
  std::vector<unsigned> flags;
  std::vector<unsigned> ids;
  for (const Literal& literal : literals) {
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
}

LiteralSet::Scratch LiteralSet::MakeScratch() const {
  hs_scratch_t* scratch = nullptr;
  if (database_ && hs_alloc_scratch(database_.get(), &scratch) != HS_SUCCESS)
    throw std::bad_alloc();
  return {scratch, hs_free_scratch};
}

void LiteralSet::Scan(std::string_view text, const Scratch& scratch,
                      const std::function<bool(unsigned, std::size_t)>& found) const {
  if (!database_ || text.empty()) return;
  struct Call {
    const std::function<bool(unsigned, std::size_t)>& found;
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
      hs_scan(database_.get(), text.data(), static_cast<unsigned>(text.size()), 0, scratch.get(),
              relay, &call);
  if (call.failure) std::rethrow_exception(call.failure);
  if (status != HS_SUCCESS && status != HS_SCAN_TERMINATED) {
    throw Error("the literal search failed with status " + std::to_string(status));
  }
}

}  // namespace batchtime
