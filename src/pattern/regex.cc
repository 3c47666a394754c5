#include "pattern/regex.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/container/small_vector.hpp>

#include "batchtime/error.h"
#include "sample/diagnostics.h"

namespace batchtime {
namespace {

re2::StringPiece PieceOf(std::string_view text) { return {text.data(), text.size()}; }

std::shared_ptr<const RE2> CompileRegex(std::string_view source, RE2::Options::Encoding encoding) {
  RE2::Options options;
  options.set_encoding(encoding);
  options.set_log_errors(false);
  return std::make_shared<RE2>(PieceOf(source), options);
}

}  // namespace

void CheckPatternSize(std::string_view source) {
  if (source.size() > kMaxPatternSize) {
    throw Error(fmt::format("the pattern is longer than the limit of {} bytes", kMaxPatternSize));
  }
}

Regex::Regex(std::string source) : shared_(std::make_shared<Shared>()) {
  CheckPatternSize(source);
  shared_->source = std::move(source);
}

const RE2& Regex::ForUtf8() const {
  Compiled& compiled = shared_->for_utf8;
  std::call_once(compiled.once, [&] {
    compiled.program = CompileRegex(SearchText(source()).utf8(), RE2::Options::EncodingUTF8);
  });
  return *compiled.program;
}

const RE2& Regex::ForAscii() const {
  Compiled& compiled = shared_->for_ascii;
  std::call_once(compiled.once, [&] {
    // No other character can occur in the text, so one byte that cannot either stands for each.
    std::string single_bytes;
    const SearchText characters(source());
    for (const char c : characters.utf8()) {
      if ((c & 0xC0) != 0x80) single_bytes += (c & 0x80) == 0 ? c : '\xFF';
    }
    compiled.program = CompileRegex(single_bytes, RE2::Options::EncodingLatin1);
  });
  return compiled.program->ok() ? *compiled.program : ForUtf8();  // It may hold `\x{3BC}`.
}

bool Regex::is_valid() const { return ForAscii().ok(); }

void Regex::Check() const {
  if (is_valid()) return;
  // RE2 quotes the pattern with its shorthands expanded, which would only puzzle.
  const std::string& error = ForAscii().error();
  const std::string& part = ForAscii().error_arg();
  constexpr std::size_t kShortPart = 20;
  throw Error("bad pattern: " +
              (part.size() < kShortPart ? error : error.substr(0, error.find(": "))));
}

bool Regex::MatchesWhole(const SearchText& text) const {
  return RE2::FullMatch(PieceOf(text.utf8()), For(text));
}

bool Regex::Search(const SearchText& text, std::size_t from,
                   std::span<std::string_view> groups) const {
  boost::container::small_vector<re2::StringPiece, 16> pieces(groups.size());
  if (!For(text).Match(PieceOf(text.utf8()), text.OffsetInUtf8(from), text.utf8().size(),
                       RE2::UNANCHORED, pieces.data(), static_cast<int>(pieces.size()))) {
    return false;
  }
  for (std::size_t i = 0; i < groups.size(); ++i)
    groups[i] = text.BytesOf({pieces[i].data(), pieces[i].size()});
  return true;
}

std::string_view Regex::MatchBytesAtStart(std::string_view bytes) const {
  re2::StringPiece match;
  if (!ForAscii().Match(PieceOf(bytes), 0, bytes.size(), RE2::ANCHOR_START, &match, 1)) return {};
  return {match.data(), match.size()};
}

std::size_t Regex::group_count() const {
  return static_cast<std::size_t>(std::max(0, ForAscii().NumberOfCapturingGroups()));
}

std::string Regex::Quote(std::string_view text) {
  std::string quoted;
  for (const char c : text) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(c) != std::string_view::npos) quoted += '\\';
    quoted += c;
  }
  return quoted;
}

}  // namespace batchtime
