#include "extract/fields/clean_text.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "extract/fields/byte_vectors.h"

namespace batchtime {
namespace {

/// Whole vectors, and few enough to count in a byte.
constexpr std::size_t kCountedAtOnce = 224;

/// Just past the escape sequence that starts at `at`. It never runs over the end of a line.
const char* SkipEscape(const char* at, const char* end) {
  const auto skip_while = [&](char low, char high) {
    while (at != end && *at >= low && *at <= high) ++at;
  };
  if (++at == end || EndsLine(*at)) return at;
  if (*at == ']') {  // A window title or a link.
    while (at != end && *at != '\a' && *at != '\x1B' && !EndsLine(*at)) ++at;
    return at != end && *at == '\a' ? at + 1 : at;
  }
  if (*at == '[') {
    ++at;
    skip_while('0', '?');
  }
  skip_while(' ', '/');
  return at != end && *at >= '0' && *at <= '~' ? at + 1 : at;
}

std::size_t RemoveEscapes(char* text, std::size_t size) {
  const char* const end = text + size;
  char* out = static_cast<char*>(std::memchr(text, '\x1B', size));
  if (out == nullptr) return size;
  for (const char* at = out; at != end;) {
    at = SkipEscape(at, end);
    const auto keep = [&](Bytes16 bytes, std::size_t count) {
      // A whole vector, once that can no longer overwrite what is still to be read.
      at - out >= std::ptrdiff_t{sizeof bytes} ? std::memcpy(out, &bytes, sizeof bytes)
                                               : std::memmove(out, at, count);
      out += count;
      at += count;
    };
    while (end - at > std::ptrdiff_t{sizeof(Bytes16)} && !AnySet(Bytes16(Load16(at) == '\x1B')))
      keep(Load16(at), sizeof(Bytes16));
    keep(Load16(at), std::min<std::size_t>(FirstSet(Bytes16(Load16(at) == '\x1B')), end - at));
  }
  return static_cast<std::size_t>(out - text);
}

/// One that may group thousands stays, so that `1 234` is not read as 234.
std::size_t ReplaceHardSpaces(char* text, std::size_t size) {
  constexpr std::string_view kHardSpace = "\u00A0";
  constexpr std::size_t kGroup = 3;
  std::string_view rest(text, size);
  char* out = text;
  for (std::size_t at = 0; (at = rest.find(kHardSpace, at)) != std::string_view::npos;) {
    const std::string_view after = rest.substr(at + kHardSpace.size());
    if (at > 0 && IsDigit(rest[at - 1]) &&
        std::ranges::find_if_not(after, IsDigit) - after.begin() == kGroup) {
      ++at;
      continue;
    }
    std::memmove(out, rest.data(), at);
    out += at;
    *out++ = ' ';
    rest = after;
    at = 0;
  }
  if (out == text) return size;
  std::memmove(out, rest.data(), rest.size());
  return static_cast<std::size_t>(out - text) + rest.size();
}

}  // namespace

Framing LineFraming() {
  return {[](std::string_view text) {
            return static_cast<std::size_t>(text.rend() -
                                            std::find_if(text.rbegin(), text.rend(), EndsLine));
          },
          [](std::string_view text) {
            const auto* end = std::ranges::find_if(text, EndsLine);
            return end == text.end() ? 0 : static_cast<std::size_t>(end - text.begin()) + 1;
          },
          kMaxLineLength};
}

void ForEachLine(std::string_view text, std::int64_t first_line, char newline,
                 const std::function<void(std::string_view, std::int64_t)>& visit) {
  for (std::int64_t number = first_line; !text.empty();) {
    std::size_t size = 0;
    while (size + sizeof(Bytes16) <= text.size() && !AnySet(LineEnds(Load16(&text[size]))))
      size += sizeof(Bytes16);
    while (size < text.size() && !EndsLine(text[size])) ++size;
    if (size > 0) visit(text.substr(0, size), number);
    number += size < text.size() && text[size] == newline ? 1 : 0;
    text.remove_prefix(std::min(size + 1, text.size()));
  }
}

BATCHTIME_VECTOR_VARIANTS std::int64_t CountByte(std::string_view text, char byte) {
  std::int64_t total = 0;
  for (; text.size() >= kCountedAtOnce; text.remove_prefix(kCountedAtOnce)) {
    std::uint8_t count = 0;
    for (std::size_t i = 0; i < kCountedAtOnce; ++i) count += text[i] == byte ? 1 : 0;
    total += count;
  }
  return total + std::ranges::count(text, byte);
}

std::string_view WithoutLines(std::string_view text, int count, char newline) {
  constexpr std::size_t kBlock = 64;
  // Counting line ends is quicker than finding each.
  for (constexpr std::size_t kStretch = 4 * kCountedAtOnce; text.size() > kStretch;) {
    const auto lines = static_cast<int>(CountByte(text.substr(0, kStretch), newline));
    if (lines >= count) break;
    count -= lines;
    text.remove_prefix(kStretch);
  }
  const Bytes16 ends = Splat(newline);
  for (std::size_t at = 0; count > 0 && at < text.size(); at += kBlock) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < kBlock; i += sizeof(Bytes16))
      bits |= std::uint64_t{BitsOf(Bytes16(Load16(&text[at] + i) == ends))} << i;
    for (; bits != 0; bits &= bits - 1) {
      if (--count == 0) return text.substr(std::min(at + std::countr_zero(bits) + 1, text.size()));
    }
  }
  return count > 0 ? text.substr(text.size()) : text;
}

std::size_t CleanText(char* text, std::size_t size) {
  return ReplaceHardSpaces(text, RemoveEscapes(text, size));
}

}  // namespace batchtime
