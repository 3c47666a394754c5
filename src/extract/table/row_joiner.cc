#include "extract/table/row_joiner.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "extract/fields/clean_text.h"
#include "pattern/regex.h"

namespace batchtime {
namespace {

/// A quote that is not closed within this is a stray one.
constexpr std::size_t kLongestJoinedRow = std::size_t{256} << 10;

/// The end of the first line with an odd number of quotes, or of the text.
std::size_t FirstBreakInQuotes(std::string_view text) {
  for (std::size_t open = text.find('"'); open != std::string_view::npos;) {
    const std::size_t close = text.find('"', open + 1);
    const std::string_view quoted = text.substr(open, close - open);
    const auto* const line_end = std::ranges::find_if(quoted, EndsLine);
    if (line_end != quoted.end()) return line_end - text.begin();
    open = close == std::string_view::npos ? close : text.find('"', close + 1);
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
  if (!std::exchange(unexamined_, false)) {
    raw_.resize(kept + kBlock);
    raw_.resize(kept + inner_.Read(&raw_[kept], kBlock));
    ended_ = raw_.size() == kept;
  }
  joined_.clear();
  std::string_view rest = raw_;
  while (TakeRows(rest)) {
  }
  raw_.erase(0, raw_.size() - rest.size());
  unread_ = joined_;
}

std::size_t RowJoiner::ReadUnbroken(char* out, std::size_t capacity) {
  const std::size_t kept = raw_.copy(out, capacity);
  const std::string_view text(out, kept + inner_.Read(out + kept, capacity - kept));
  ended_ = text.size() == kept;
  const std::size_t broken = FirstBreakInQuotes(text);
  const std::size_t size = ended_ ? 0 : LineFraming().last_end(text.substr(0, broken));
  raw_ = text.substr(size);
  unexamined_ = ended_ || broken < text.size();
  if (ended_) Refill();
  return size;
}

std::size_t RowJoiner::Read(char* out, std::size_t capacity) {
  if (unread_.empty() && !ended_ && !unexamined_ && 2 * raw_.size() < capacity) {
    if (const std::size_t size = ReadUnbroken(out, capacity)) return size;
  }
  while (unread_.empty() && !ended_) Refill();
  const std::size_t size = unread_.copy(out, capacity);
  unread_.remove_prefix(size);
  return size;
}

bool RowJoiner::Ready(std::chrono::milliseconds patience) {
  if (unread_.empty() && !ended_ && (unexamined_ || inner_.Ready(patience))) Refill();
  return !unread_.empty() || ended_;
}

}  // namespace batchtime
