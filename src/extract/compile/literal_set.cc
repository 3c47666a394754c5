#include "extract/compile/literal_set.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "extract/fields/byte_vectors.h"

namespace batchtime {
namespace {

constexpr unsigned kHashBits = 16;
constexpr unsigned kChainBits = 11;
constexpr std::size_t kQuickStride = 4;
constexpr std::size_t kSlowStride = 2;
constexpr std::size_t kPiece = 4096;
// Setting this bit makes the two cases of a letter alike.
constexpr unsigned char kCaseBit = 0x20;

/// A rough rank of how often a byte occurs in prose, paths and hashes.
std::size_t Commonness(char byte) {
  constexpr std::string_view kRising = "zqjx()[]=,:kv-_wybg./hfpumdlcrsniotae ";
  return kRising.find(byte) + 1;
}

/// Where the least common `width` bytes start.
std::size_t StartOfRarest(std::string_view text, std::size_t width) {
  std::pair<std::size_t, std::size_t> best(SIZE_MAX, 0);
  for (std::size_t start = 0; start + width <= text.size(); ++start) {
    std::size_t commonness = 0;
    for (const char byte : text.substr(start, width)) commonness += Commonness(LowerOf(byte));
    best = std::min(best, {commonness, start});
  }
  return best.second;
}

constexpr std::size_t StretchWidth(std::size_t stride) { return stride == kQuickStride ? 5 : 4; }
constexpr std::size_t ShortestLong(std::size_t stride) { return stride + StretchWidth(stride) - 1; }

[[gnu::always_inline]] inline std::uint32_t HashOfStretch(const char* bytes, std::size_t stride) {
  // The shift of the factor drops the bytes past the stretch.
  const std::uint64_t factor = std::uint64_t{0x9E37'79B9'7F4A'7C15}
                               << (64 - 8 * StretchWidth(stride));
  return static_cast<std::uint32_t>((Load8(bytes) | 0x0101'0101'0101'0101 * kCaseBit) * factor >>
                                    (64 - kHashBits));
}

/// Whether any of `size` positions has `a` at `first` and `b` at `second`, once `fold` is set.
BATCHTIME_VECTOR_VARIANTS bool HasPair(const char* first, const char* second, std::size_t size,
                                       char a, char b, char fold) {
  unsigned char any = 0;
  for (std::size_t i = 0; i < size; ++i) {
    any |= static_cast<unsigned char>(static_cast<char>(first[i] | fold) == a ? 1 : 0) &
           static_cast<unsigned char>(static_cast<char>(second[i] | fold) == b ? 1 : 0);
  }
  return any != 0;
}

}  // namespace

bool LiteralSet::Literal::StartsAt(std::string_view searched, std::size_t at) const {
  if (at >= searched.size() || (searched[at] | kCaseBit) != (text[0] | kCaseBit)) return false;
  const std::string_view there = searched.substr(at, text.size());
  return ignores_case ? std::ranges::equal(there, text, {}, LowerOf) : there == text;
}

void LiteralSet::AddLong(std::uint32_t index) {
  has_stretch_.resize(1U << kHashBits);
  first_stretches_.resize(1U << kChainBits);
  const std::string& text = literals_[index].text;
  const std::string padded = text + std::string(sizeof(std::uint64_t), '\0');
  const auto start = static_cast<std::uint32_t>(StartOfRarest(text, ShortestLong(stride_)));
  for (std::uint32_t offset = start; offset < start + stride_; ++offset) {
    const std::uint32_t hash = HashOfStretch(&padded[offset], stride_);
    has_stretch_[hash] = 1;
    std::uint32_t& first = first_stretches_[hash >> (kHashBits - kChainBits)];
    stretches_.push_back({index, offset, first});
    first = static_cast<std::uint32_t>(stretches_.size());
  }
}

void LiteralSet::AddShort(std::uint32_t index) {
  const std::string& text = literals_[index].text;
  std::vector<std::uint32_t> offsets(text.size());
  std::iota(offsets.begin(), offsets.end(), 0);
  std::ranges::stable_sort(offsets, {}, [&](std::uint32_t at) { return Commonness(text[at]); });
  shorts_.push_back({index, {offsets[0], offsets[offsets.size() > 1 ? 1 : 0]}});
}

LiteralSet::LiteralSet(std::vector<Literal> literals) : literals_(std::move(literals)) {
  // Each short literal costs a pass, and so many cost as much as halving the stride.
  constexpr std::ptrdiff_t kMostShort = 5;
  const auto would_be_long = std::ranges::count_if(literals_, [](const Literal& literal) {
    return literal.text.size() < ShortestLong(kQuickStride) &&
           literal.text.size() >= ShortestLong(kSlowStride);
  });
  stride_ = would_be_long > kMostShort ? kSlowStride : kQuickStride;
  for (std::uint32_t index = 0; index < literals_.size(); ++index) {
    Literal& literal = literals_[index];
    if (literal.ignores_case) literal.text = ToLower(literal.text);
    literal.text.size() >= ShortestLong(stride_) ? AddLong(index) : AddShort(index);
  }
}

template <std::size_t Stride>
void LiteralSet::FindLong(std::string_view text, std::size_t from, std::size_t to,
                          Finds& finds) const {
  if (stretches_.empty()) return;
  constexpr std::size_t kGroup = 8 * Stride;
  const std::uint8_t* const has_stretch = has_stretch_.data();
  for (std::size_t group = from; group < to; group += kGroup) {
    std::uint8_t any = 0;
    for (std::size_t at = 0; at < kGroup; at += Stride)
      any |= has_stretch[HashOfStretch(text.data() + group + at, Stride)];
    if (any != 0) [[unlikely]]
      CheckStretches(text, group, group + kGroup, finds);
  }
}

[[gnu::noinline]] void LiteralSet::CheckStretches(std::string_view text, std::size_t from,
                                                  std::size_t to, Finds& finds) const {
  for (std::size_t at = from; at < to; at += stride_) {
    const std::uint32_t hash = HashOfStretch(text.data() + at, stride_);
    if (has_stretch_[hash] == 0) continue;
    for (std::uint32_t next = first_stretches_[hash >> (kHashBits - kChainBits)]; next != 0;) {
      const Stretch& stretch = stretches_[next - 1];
      const Literal& literal = literals_[stretch.literal];
      if (literal.StartsAt(text, at - stretch.offset))
        finds.emplace_back(at - stretch.offset, literal.id);
      next = stretch.next;
    }
  }
}

void LiteralSet::FindShort(std::string_view text, std::size_t from, std::size_t to,
                           Finds& finds) const {
  constexpr std::size_t kBlock = 1024;
  for (const auto& [index, rarest] : shorts_) {
    const Literal& literal = literals_[index];
    const char fold = literal.ignores_case ? kCaseBit : 0;
    const auto a = static_cast<char>(literal.text[rarest[0]] | fold);
    const auto b = static_cast<char>(literal.text[rarest[1]] | fold);
    const char* const first = text.data() + rarest[0];
    const char* const second = text.data() + rarest[1];
    for (std::size_t block = from; block < to; block += kBlock) {
      const std::size_t end = std::min(block + kBlock, to);
      if (!HasPair(first + block, second + block, end - block, a, b, fold)) continue;
      for (std::size_t vector = block; vector < end; vector += sizeof(Bytes16)) {
        for (unsigned pairs = BitsOf(Bytes16((Load16(first + vector) | Splat(fold)) == Splat(a)) &
                                     Bytes16((Load16(second + vector) | Splat(fold)) == Splat(b)));
             pairs != 0; pairs &= pairs - 1) {
          const std::size_t at = vector + std::countr_zero(pairs);
          if (at < end && literal.StartsAt(text, at)) finds.emplace_back(at, literal.id);
        }
      }
    }
  }
}

void LiteralSet::Scan(std::string_view text, const Found& found) const {
  // In pieces, since the search often ends at its first find. A literal never spans lines, so
  // one that is seen in a later piece cannot lie in an earlier line.
  Finds finds;
  for (std::size_t from = 0; from < text.size() && !literals_.empty(); from += kPiece) {
    const std::size_t to = std::min(from + kPiece, text.size());
    finds.clear();
    stride_ == kQuickStride ? FindLong<kQuickStride>(text, from, to, finds)
                            : FindLong<kSlowStride>(text, from, to, finds);
    FindShort(text, from, to, finds);
    std::ranges::sort(finds);
    for (const auto& [at, id] : finds) {
      if (!found(id, at)) return;
    }
  }
}

}  // namespace batchtime
