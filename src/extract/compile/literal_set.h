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
  void Add(std::string_view text, bool ignores_case, unsigned id);

 private:
  friend class LiteralSearch;

  struct Literal {
    std::string text;  // In lower case if it ignores case.
    bool ignores_case;
    unsigned id;
    std::size_t rarest_byte;
    std::size_t rarest_end;  // Of its least common stretch.

    /// Whether it stands in `searched` so that its byte `own` is at `at`.
    bool IsAt(std::string_view searched, std::size_t at, std::size_t own) const;
  };

  const hs_database* Compiled() const;

  std::vector<Literal> literals_;
  std::size_t longest_ = 0;
  mutable std::once_flag once_;
  mutable std::shared_ptr<hs_database> database_;
};

/// One thread's search for a set. Vectorscan does it in one pass, but takes longer to compile than
/// a small log takes to read, so the literals are first looked for one by one.
class LiteralSearch {
 public:
  /// Gets a literal's id and the offset of one of its bytes; false ends the search.
  using Found = std::function<bool(unsigned, std::size_t)>;

  explicit LiteralSearch(const LiteralSet& set) : set_(set) {}

  /// Line by line, and perhaps twice for one place.
  void Scan(std::string_view text, const Found& found);

 private:
  /// Fills `finds_` with those whose rarest byte is in that range.
  void FindOneByOne(std::string_view text, std::size_t from, std::size_t to);
  /// False, having done nothing, while compiling would not pay.
  bool ScanCompiled(std::string_view text, std::size_t from, const Found& found);

  const LiteralSet& set_;
  std::vector<std::pair<std::size_t, unsigned>> finds_;
  std::size_t steps_ = 0;  // Spent on searching one by one.
  std::shared_ptr<hs_scratch> scratch_;
};

}  // namespace batchtime
