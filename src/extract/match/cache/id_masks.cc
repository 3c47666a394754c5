#include "extract/match/cache/id_masks.h"

#include <algorithm>

#include "base/text.h"

namespace batchtime {
namespace {

/// Those of the letters and digits that `mask` picks become kBlankedId.
Bytes16 Blank(Bytes16 bytes, Bytes16 mask) {
  const Bytes16 picked = mask & Bytes16((bytes - '0' < 10) | ((bytes | ' ') - 'a' < 26));
  return (WithDigitsAlike(bytes) & ~picked) | (kBlankedId & picked);
}

}  // namespace

ShapeText IdMasks::CopyMaskedShape(const char* line, char* shape) {
  latest_ = CopyShape(
      line, shape, [](Bytes16 bytes, std::size_t /*offset*/) { return Blank(bytes, ~Bytes16{}); });
  const auto found = masks_.find(latest_.hash);
  if (found == masks_.end() || found->second.size() != latest_.padded_size())
    return CopyShape(line, shape);
  last_mask_ = found->second;
  return CopyWithLastMask(line, shape);
}

ShapeText IdMasks::CopyWithLastMask(const char* line, char* shape) const {
  return CopyShape(
      line, shape, [mask = std::string_view(last_mask_)](Bytes16 bytes, std::size_t offset) {
        return offset < mask.size() ? Blank(bytes, Load16(&mask[offset])) : WithDigitsAlike(bytes);
      });
}

std::vector<std::string_view> IdMasks::Suspects(std::string_view line, const ShapeText& shape) {
  constexpr std::size_t kMostSuspects = 32;
  std::vector<std::string_view> words;
  for (const char* at = line.begin(); at != line.end() && words.size() < kMostSuspects;) {
    const char* const start = std::find_if(at, line.end(), IsAlphanumeric);
    at = std::find_if_not(start, line.end(), IsAlphanumeric);
    const bool mixed = std::any_of(start, at, IsDigit) && std::any_of(start, at, IsLetter);
    if (mixed || shape.bytes[start - line.begin()] == kBlankedId) words.emplace_back(start, at);
  }
  return words;
}

void IdMasks::Learn(std::string_view line, const std::vector<std::string_view>& ids) {
  constexpr std::size_t kMostMasks = 2000;
  if (masks_.size() == kMostMasks) masks_.clear();
  std::string& mask = masks_[latest_.hash];
  mask.resize(latest_.padded_size());
  for (const std::string_view id : ids)
    std::fill_n(&mask[id.begin() - line.begin()], id.size(), '\xFF');
}

}  // namespace batchtime
