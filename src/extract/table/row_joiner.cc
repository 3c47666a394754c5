#include "extract/table/row_joiner.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "extract/fields/clean_text.h"
#include "pattern/regex.h"

namespace batchtime {
namespace {

/// A quote that is not closed within this is a stray one.
constexpr std::size_t kLongestJoinedRow = std::size_t{256} << 10;

/// The end of the first line with an odd number of quotes, or of the text.
std::size_t FirstBreakInQuotes(std::string_view text) {
  bool quoted = false;
  for (std::size_t at = text.find('"'); at < text.size(); ++at) {
    quoted = quoted != (text[at] == '"');
    if (text[at] <= '\r' && quoted && EndsLine(text[at])) return at;
  }
  return text.size();
}

/// The row that `text` starts with, with its line break if any; empty if its quotes do not pair up.
std::string_view FirstRow(std::string_view text) {
  constexpr std::string_view kCell = R"( *(?:"(?:[^"]|"")*" *|[^" ,;\t|\r\n][^,;\t|\r\n]*)?)";
  static const Regex kRow(fmt::format(R"(^(?:{0}[,;\t|])*{0}(?:[\r\n]|$))", kCell));
  return kRow.MatchBytesAtStart(text.substr(0, kLongestJoinedRow));
}

}  // namespace

void RowJoiner::AddJoined(std::string_view row) {
  const std::string_view cells = row.substr(0, row.size() - 1);
  std::ranges::copy_if(cells, std::back_inserter(joined_), EndsLine);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (!cells.substr(at).starts_with("\r\n")) joined_ += EndsLine(cells[at]) ? ' ' : cells[at];
  }
  joined_ += row.back();
}

bool RowJoiner::TakeRows(std::string_view& text) {
  const auto pass_on = [&](std::size_t size) {
    joined_ += text.substr(0, size);
    text.remove_prefix(size);
  };
  const std::size_t broken = FirstBreakInQuotes(text);
  const std::size_t whole_lines = LineFraming().last_end(text.substr(0, broken));
  pass_on(whole_lines);
  const bool may_wait = !ended_ && text.size() < kLongestJoinedRow;
  if (broken - whole_lines == text.size()) {
    if (!may_wait) pass_on(text.size());
    return false;
  }
  const std::string_view row = FirstRow(text);
  const bool whole =
      !row.empty() && (EndsLine(row.back()) || (ended_ && row.size() == text.size()));
  if (!whole && may_wait) return false;
  if (!whole) {
    pass_on(broken - whole_lines + 1);
  } else {
    AddJoined(row);
    text.remove_prefix(row.size());
  }
  return true;
}

void RowJoiner::Refill() {
  constexpr std::size_t kBlock = std::size_t{64} << 10;
  const std::size_t kept = raw_.size();
  raw_.resize(kept + kBlock);
  raw_.resize(kept + inner_.Read(&raw_[kept], kBlock));
  ended_ = raw_.size() == kept;
  joined_.clear();
  std::string_view rest = raw_;
  while (TakeRows(rest)) {
  }
  raw_.erase(0, raw_.size() - rest.size());
  unread_ = joined_;
}

std::size_t RowJoiner::Read(char* out, std::size_t capacity) {
  while (unread_.empty() && !ended_) Refill();
  const std::size_t size = unread_.copy(out, capacity);
  unread_.remove_prefix(size);
  return size;
}

bool RowJoiner::Ready(std::chrono::milliseconds patience) {
  if (unread_.empty() && !ended_ && inner_.Ready(patience)) Refill();
  return !unread_.empty() || ended_;
}

}  // namespace batchtime
