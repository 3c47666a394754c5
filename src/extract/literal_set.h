#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

struct hs_database;
struct hs_scratch;

namespace batchtime {

/// Texts to search for together. Threads share it.
class LiteralSet {
 public:
  struct Literal {
    std::string text;
    bool ignores_case;
    unsigned id;
  };

  void Add(Literal literal) { literals_.push_back(std::move(literal)); }

 private:
  friend class LiteralSearch;
  const hs_database* Compiled() const;

  std::vector<Literal> literals_;
  mutable std::once_flag once_;
  mutable std::shared_ptr<hs_database> database_;
};

/// One thread's search for a set. Vectorscan does it in one pass, but takes longer to compile than
/// a small log takes to read, so the literals are first looked for one by one.
class LiteralSearch {
 public:
  /// Gets a literal's id and the offset of its end; false ends the search.
  using Found = std::function<bool(unsigned, std::size_t)>;

  explicit LiteralSearch(const LiteralSet& set) : set_(set) {}

  /// In the order of the offsets.
  void Scan(std::string_view text, const Found& found);

 private:
  void ScanOneByOne(std::string_view text, const Found& found) const;
  void ScanCompiled(std::string_view text, const Found& found);

  const LiteralSet& set_;
  std::size_t effort_ = 0;
  std::shared_ptr<hs_scratch> scratch_;
};

}  // namespace batchtime
