#pragma once

#include <cstdint>
#include <vector>

#include "extract/record.h"

namespace batchtime {

/// The bindings of lines whose labels have digits, such as an epoch or `node12`, by those digits.
/// A key gets a binding only when it comes again, so labels that are all different cost no memory.
class BindingCache {
 public:
  /// So many fit in a word.
  static constexpr std::size_t kMostDigits = 16;

  struct Slot {
    std::uint64_t form = 0;  ///< A hash of all but the digits.
    std::uint64_t digits = 0;
    const Binding* binding = nullptr;
  };

  /// Null if the key is new here. Otherwise the caller fills in the binding, unless it has one.
  [[gnu::always_inline]] Slot* Recurring(std::uint64_t form, std::uint64_t digits) {
    constexpr std::uint64_t kMix = 0x9E37'79B9'7F4A'7C15;
    if (slots_.empty()) slots_.resize(std::size_t{1} << kBits);
    Slot& slot = slots_[(form + digits) * kMix >> (64 - kBits)];
    if (slot.form == form && slot.digits == digits) return &slot;
    slot = {form, digits};
    return nullptr;
  }
  void Clear() { slots_.clear(); }

 private:
  static constexpr unsigned kBits = 14;

  std::vector<Slot> slots_;
};

}  // namespace batchtime
