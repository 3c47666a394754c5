#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct hs_database;
struct hs_scratch;

namespace batchtime {

/// Finds any of many texts in one pass, with Vectorscan.
class LiteralSet {
 public:
  struct Literal {
    std::string text;
    bool ignores_case;
    unsigned id;
  };
  /// Working memory for one thread.
  using Scratch = std::shared_ptr<hs_scratch>;

  LiteralSet() = default;
  explicit LiteralSet(const std::vector<Literal>& literals);

  Scratch MakeScratch() const;
  /// Calls `found(id, end offset)` in the order of the offsets, until it returns false.
  void Scan(std::string_view text, const Scratch& scratch,
            const std::function<bool(unsigned, std::size_t)>& found) const;

 private:
  std::shared_ptr<hs_database> database_;
};

}  // namespace batchtime
