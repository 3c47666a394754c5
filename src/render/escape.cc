#include "render/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace batchtime {
namespace {

/// The bytes of the printable character that `text` starts with; zero if there is none.
std::size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const std::string_view character = text.substr(0, lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2);
  const bool control = character < "\u00A0";
  // U+202A to U+202E, and U+2066 to U+2069.
  const auto last = static_cast<unsigned char>(character.back());
  const bool reorders = (character.starts_with("\xE2\x80") && last >= 0xAA && last <= 0xAE) ||
                        (character.starts_with("\xE2\x81") && last >= 0xA6 && last <= 0xA9);
  return IsUtf8(character) && !control && !reorders ? character.size() : 0;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = PrintableLength(text);
    if (length > 0) {
      shown += text.substr(0, length);
    } else {
      shown += text.front() == '\t'
                   ? " "
                   : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

void AppendCell(std::string& out, Symbol value, char separator) {
  if (const auto integer = value.integer()) {
    const fmt::format_int digits(*integer);
    out.append(digits.data(), digits.size());
    return;
  }
  const std::string_view text = value.text();
  static constexpr std::array<bool, 256> kPlain = [] {
    std::array<bool, 256> plain{};
    for (char c = ' '; c <= 'z'; ++c)
      plain[c] = IsWordCharacter(c) || c == '.' || c == '/' || c == ':';
    return plain;
  }();
  if (std::ranges::all_of(text, [](unsigned char c) { return kPlain[c]; }) || value.is_number()) {
    out += text;
    return;
  }
  std::string cell = Printable(text);
  const std::size_t first = cell.find_first_not_of(' ');
  if (first != std::string::npos && cell.find_first_of("=+-@") == first) cell.insert(0, "'");
  // Some locales' spreadsheets split at semicolons, and would start a formula after one.
  if (cell.find_first_of(separator == ',' ? "\",;" : "\"") == std::string::npos) {
    out += cell;
    return;
  }
  out += '"';
  for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string EscapeMarkdown(std::string_view text) {
  const std::string shown = Printable(text);
  std::string escaped;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const char c = shown[i];
    const bool inside_word = i > 0 && i + 1 < shown.size() && IsAlphanumeric(shown[i - 1]) &&
                             IsAlphanumeric(shown[i + 1]);
    // Code hosts turn `://`, `www.` and `@name` into links.
    const bool links =
        (c == ':' && shown.compare(i, 3, "://") == 0) || (c == '.' && escaped.ends_with("www"));
    if (c == '<' || c == '>' || c == '&') {
      escaped += EscapeHtml({&c, 1});
      continue;
    }
    if (links || (c == '_' && !inside_word) ||
        std::string_view("\\`*[]|~$#@").find(c) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += c;
  }
  return escaped;
}

std::string EscapeHtml(std::string_view text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    switch (c) {
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '&': escaped += "&amp;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

}  // namespace batchtime
