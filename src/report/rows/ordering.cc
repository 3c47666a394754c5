#include "report/rows/ordering.h"

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>
#include <string>

#include "base/containers.h"

namespace batchtime {
namespace {

/// An item with twelve bytes to sort it by, so that comparing touches nothing else.
struct Keyed {
  std::uint64_t word;
  std::uint32_t more;
  std::uint32_t item;

  static constexpr std::size_t kBytes = 12;
};

/// Sorts, and visits each group of equal keys.
template <typename Visit>
void ForEachTie(std::span<Keyed> items, const Visit& visit) {
  boost::sort::pdqsort_branchless(items.begin(), items.end(), [](const Keyed& a, const Keyed& b) {
    return static_cast<int>(a.word < b.word) +
               static_cast<int>(a.word == b.word) * static_cast<int>(a.more < b.more) >
           0;
  });
  for (auto first = items.begin(), last = first; first != items.end(); first = last) {
    while (last != items.end() && last->word == first->word && last->more == first->more) ++last;
    visit(std::span(first, last));
  }
}

/// Loads each label's sort key from `offset` on. Returns the length that all keys have in common.
/// Keys are made anew for each round, since keeping them would cost more than the labels do.
std::size_t LoadKeys(std::span<Keyed> items, std::size_t offset,
                     const std::vector<Symbol>& labels) {
  constexpr std::size_t kAhead = 8;
  std::string common;
  labels[items.front().item].AppendSortKey(common);
  std::string key;
  for (std::size_t i = 0; i < items.size(); ++i) {
    labels[items[std::min(i + kAhead, items.size() - 1)].item].Prefetch();
    key.clear();
    labels[items[i].item].AppendSortKey(key);
    common.erase(std::ranges::mismatch(common, key).in1, common.end());
    std::array<unsigned char, Keyed::kBytes> bytes{};
    std::ranges::copy(std::string_view(key).substr(std::min(offset, key.size()), bytes.size()),
                      bytes.begin());
    items[i].word = boost::endian::load_big_u64(bytes.data());
    items[i].more = boost::endian::load_big_u32(&bytes[sizeof(Keyed::word)]);
  }
  return common.size();
}

/// The sort keys of all the items are alike before `offset`.
void SortByLabels(std::span<Keyed> items, std::size_t offset, int rounds_left,
                  const std::vector<Symbol>& labels) {
  constexpr std::size_t kFew = 4;
  const auto label_of = [&](const Keyed& one) { return labels[one.item]; };
  if (std::ranges::adjacent_find(items, std::not_equal_to(), label_of) == items.end()) return;
  if (items.size() <= kFew || rounds_left == 0) return void(std::ranges::sort(items, {}, label_of));
  if (const std::size_t common = LoadKeys(items, offset, labels);
      common > offset + Keyed::kBytes / 2)
    LoadKeys(items, offset = common, labels);
  ForEachTie(items, [&](std::span<Keyed> ties) {
    if (ties.size() > 1) SortByLabels(ties, offset + Keyed::kBytes, rounds_left - 1, labels);
  });
}

}  // namespace

SortCodes SortCodesOf(std::size_t count, const std::function<Symbol(std::size_t)>& label_of) {
  // Few labels that recur are sorted once each. A table of all of many would outweigh the sort.
  constexpr std::size_t kMostRemembered = 1 << 14;
  constexpr int kMostRounds = 20;
  std::vector<Symbol> labels = {Symbol()};
  HashMap<Symbol, std::uint32_t> remembered = {{Symbol(), 0}};
  SortCodes codes{std::vector<std::uint32_t>(count)};
  std::uint32_t id = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (const Symbol label = label_of(i); label != labels[id]) {
      const auto known = remembered.find(label);
      id = known != remembered.end() ? known->second : static_cast<std::uint32_t>(labels.size());
      if (id == kMostRemembered) labels.reserve(labels.size() + count - i);
      if (id == labels.size()) labels.push_back(label);
      if (id < kMostRemembered) remembered.emplace(label, id);
    }
    codes.of_item[i] = id;
  }
  std::vector<Keyed> sorted(labels.size() - 1);
  for (std::uint32_t i = 0; i < sorted.size(); ++i) sorted[i].item = i + 1;
  SortByLabels(sorted, 0, kMostRounds, labels);

  std::vector<std::uint32_t> code_of_id(labels.size());
  Symbol previous;
  for (const Keyed& one : sorted) {
    if (std::exchange(previous, labels[one.item]) != labels[one.item]) ++codes.count;
    code_of_id[one.item] = codes.count;
  }
  ++codes.count;
  for (std::uint32_t& code : codes.of_item) code = code_of_id[code];
  return codes;
}

Ties::Ties(const SortCodes& codes) : items(codes.of_item.size()), starts(codes.count + 1) {
  for (const std::uint32_t code : codes.of_item) ++starts[code];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  for (auto item = static_cast<std::uint32_t>(items.size()); item-- > 0;)
    items[--starts[codes.of_item[item]]] = item;
}

SortCodes Ordering::ToSortCodes() const {
  constexpr std::size_t kSparsest = 4;
  SortCodes codes{std::vector<std::uint32_t>(items_)};
  if (keys_.empty()) {
    codes.count = items_ > 0 ? 1 : 0;
    return codes;
  }
  if (key_count_ <= kSparsest * keys_.size()) {  // A table of all keys is smaller than a sort.
    std::vector<std::uint32_t> code_of_key(key_count_ + 1);
    for (const std::uint64_t key : keys_) code_of_key[key] = 1;
    std::exclusive_scan(code_of_key.begin(), code_of_key.end(), code_of_key.begin(), 0U);
    std::ranges::transform(keys_, codes.of_item.begin(),
                           [&](std::uint64_t key) { return code_of_key[key]; });
    codes.count = code_of_key.back();
    return codes;
  }
  std::vector<Keyed> sorted(keys_.size());
  for (std::uint32_t item = 0; item < keys_.size(); ++item) sorted[item] = {keys_[item], 0, item};
  ForEachTie(sorted, [&](std::span<const Keyed> ties) {
    for (const Keyed& tie : ties) codes.of_item[tie.item] = codes.count;
    ++codes.count;
  });
  return codes;
}

void Ordering::Compact() {
  const SortCodes codes = ToSortCodes();
  keys_.assign(codes.of_item.begin(), codes.of_item.end());
  key_count_ = codes.count;
}

}  // namespace batchtime
