#include "base/dictionary.h"

#include <bit>
#include <utility>

#include "base/containers.h"

namespace batchtime {
namespace {

constexpr std::uint64_t kAddressBits = (std::uint64_t{1} << 56) - 1;

thread_local Dictionary* current_dictionary = nullptr;

const Dictionary::Entry* EntryIn(std::uint64_t slot) {
  return std::bit_cast<const Dictionary::Entry*>(slot & kAddressBits);
}

}  // namespace

Dictionary::Use::Use(Dictionary& dictionary)
    : previous_(std::exchange(current_dictionary, &dictionary)) {}

Dictionary::Use::~Use() { current_dictionary = previous_; }

Dictionary& Dictionary::Constants() {
  static Dictionary& constants = *new Dictionary(nullptr);  // Must outlive every other static.
  return constants;
}

Dictionary& Dictionary::Current() {
  return current_dictionary != nullptr ? *current_dictionary : Constants();
}

std::uint64_t& Dictionary::SlotOf(std::string_view text, std::uint64_t hash) {
  for (std::size_t at = hash;; ++at) {
    std::uint64_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0 || ((slot ^ hash) <= kAddressBits && EntryIn(slot)->text() == text)) return slot;
  }
}

void Dictionary::Grow() {
  constexpr std::size_t kAhead = 16;
  const std::vector<std::uint64_t> old =
      std::exchange(slots_, std::vector<std::uint64_t>(2 * slots_.size()));
  for (std::size_t i = 0; i < old.size(); ++i) {
    __builtin_prefetch(EntryIn(old[(i + kAhead) & (old.size() - 1)]));
    if (old[i] == 0) continue;
    const std::string_view text = EntryIn(old[i])->text();
    SlotOf(text, HashBytes(text)) = old[i];
  }
}

const Dictionary::Entry* Dictionary::Find(std::string_view text, std::uint64_t hash) {
  const std::lock_guard lock(mutex_);
  const Entry* entry = EntryIn(SlotOf(text, hash));
  return entry == nullptr && parent_ != nullptr ? parent_->Find(text, hash) : entry;
}

const Dictionary::Entry* Dictionary::Add(std::string_view text) {
  const std::uint64_t hash = HashBytes(text);
  const std::lock_guard lock(mutex_);
  std::uint64_t& slot = SlotOf(text, hash);
  if (slot != 0) return EntryIn(slot);
  if (const Entry* inherited = parent_ != nullptr ? parent_->Find(text, hash) : nullptr)
    return inherited;

  void* const memory = entries_.allocate(sizeof(Entry) + text.size(), alignof(Entry));
  auto* const entry = new (memory) Entry{static_cast<std::uint32_t>(text.size())};
  text.copy(reinterpret_cast<char*>(entry + 1), text.size());
  slot = std::bit_cast<std::uint64_t>(entry) | (hash & ~kAddressBits);
  if (4 * ++size_ > 3 * slots_.size()) Grow();
  return entry;
}

void Dictionary::Clear() {
  const std::lock_guard lock(mutex_);
  entries_.release();
  std::ranges::fill(slots_, 0);
  size_ = 0;
}

}  // namespace batchtime
