#pragma once

#include <cstddef>
#include <vector>

#include "number/decimal.h"

namespace batchtime {

/// Numbers that stay in place until it is cleared. It then uses its memory again.
class NumberStore {
 public:
  [[gnu::always_inline]] Decimal* Keep(const Decimal& number) {
    if (next_ == page_end_) TurnPage();
    return &(*next_++ = number);
  }
  void Clear() {
    pages_used_ = 0;
    next_ = page_end_ = nullptr;
  }

 private:
  [[gnu::noinline]] void TurnPage() {
    constexpr std::size_t kPage = 256;
    if (pages_used_ == pages_.size()) pages_.emplace_back(kPage);
    next_ = pages_[pages_used_++].data();
    page_end_ = next_ + kPage;
  }

  std::vector<std::vector<Decimal>> pages_;
  std::size_t pages_used_ = 0;
  Decimal* next_ = nullptr;
  Decimal* page_end_ = nullptr;
};

}  // namespace batchtime
