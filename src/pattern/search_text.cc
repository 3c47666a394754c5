#include "pattern/search_text.h"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <iterator>

#include "sample/symbol.h"

namespace batchtime {

void SearchText::Inspect() {
  unsigned char all_bits = 0;
  for (const char c : bytes_) all_bits |= static_cast<unsigned char>(c);
  is_ascii_ = all_bits < 0x80;
  if (is_ascii_ || IsUtf8(bytes_)) return;

  namespace utf = boost::locale::utf;
  for (const char* at = bytes_.begin(); at != bytes_.end();) {
    const char* const start = at;
    utf::code_point character = utf::utf_traits<char>::decode(at, bytes_.end());
    if (character == utf::illegal || character == utf::incomplete) {
      strays_.push_back({static_cast<std::size_t>(start - bytes_.begin()), repaired_.size()});
      character = static_cast<unsigned char>(*start);
      at = start + 1;
    }
    utf::utf_traits<char>::encode(character, std::back_inserter(repaired_));
  }
}

std::size_t SearchText::OffsetInUtf8(std::size_t offset_in_bytes) const {
  const auto next = std::ranges::lower_bound(strays_, offset_in_bytes, {}, &Stray::in_bytes);
  return offset_in_bytes + static_cast<std::size_t>(next - strays_.begin());
}

std::string_view SearchText::BytesOf(std::string_view part) const {
  if (strays_.empty() || part.data() == nullptr) return part;
  const auto in_bytes = [&](const char* place) {
    const auto offset = static_cast<std::size_t>(place - repaired_.data());
    const auto next = std::ranges::lower_bound(strays_, offset, {}, &Stray::in_utf8);
    return bytes_.begin() + offset - (next - strays_.begin());
  };
  return {in_bytes(part.begin()), in_bytes(part.end())};
}

}  // namespace batchtime
