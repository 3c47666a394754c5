#include "sample/symbol.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <mutex>

#include "number/numeral.h"
#include "sample/containers.h"

namespace batchtime {

struct Symbol::Entry {
  std::string text;
  std::optional<double> number;
};

namespace {

std::string FromLatin1(std::string_view text) {
  std::string utf8;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80) utf8 += static_cast<char>(0xC0 | (byte >> 6));
    utf8 += byte < 0x80 ? c : static_cast<char>(0x80 | (byte & 0x3F));
  }
  return utf8;
}

/// Only the one spelling that str() gives back, so that "007" stays text.
std::optional<std::int64_t> CanonicalInteger(std::string_view text) {
  if (text.starts_with("-0") || (text.size() > 1 && text.front() == '0')) return std::nullopt;
  return ParseInteger(text);
}

std::string_view TakeDigitRun(std::string_view& text) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(run.size());
  return run.substr(std::min(run.find_first_not_of('0'), run.size()));
}

std::strong_ordering CompareNaturally(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    if (IsDigit(left.front()) && IsDigit(right.front())) {
      const std::string_view left_run = TakeDigitRun(left);
      const std::string_view right_run = TakeDigitRun(right);
      if (left_run.size() != right_run.size()) return left_run.size() <=> right_run.size();
      if (left_run != right_run) return left_run <=> right_run;
    } else if (left.front() == right.front()) {
      left.remove_prefix(1);
      right.remove_prefix(1);
    } else {
      break;
    }
  }
  return left <=> right;
}

}  // namespace

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

Symbol::Symbol(std::string_view text) {
  if (text.empty()) return;
  if (const auto value = CanonicalInteger(text);
      value && *value<kLargestInline&& * value> - kLargestInline) {
    bits_ = static_cast<std::uintptr_t>(*value) << 1U | 1U;
    return;
  }
  std::string converted;
  if (!IsUtf8(text)) text = converted = FromLatin1(text);

  struct Pool {
    std::mutex mutex;
    std::deque<Entry> entries;
    boost::unordered_flat_map<std::string_view, const Entry*, TextHash> by_text;
  };
  static Pool& pool = *new Pool;  // Never destroyed: constants point into it.
  const std::lock_guard lock(pool.mutex);
  auto found = pool.by_text.find(text);
  if (found == pool.by_text.end()) {
    Entry& added = pool.entries.emplace_back(Entry{std::string(text), std::nullopt});
    if (IsDigit(text.back()) && (IsDigit(text.front()) || text.front() == '-')) {
      if (const auto value = ParseDecimal(text)) added.number = value->ToDouble();
    }
    found = pool.by_text.emplace(added.text, &added).first;
  }
  bits_ = std::bit_cast<std::uintptr_t>(found->second);
}

const Symbol::Entry* Symbol::entry() const {
  return (bits_ & 1U) != 0 ? nullptr : std::bit_cast<const Entry*>(bits_);
}

std::string_view Symbol::text() const {
  return entry() != nullptr ? std::string_view(entry()->text) : std::string_view();
}

std::string Symbol::str() const {
  return integer() ? std::to_string(*integer()) : std::string(text());
}

std::optional<double> Symbol::number() const {
  if (integer()) return static_cast<double>(*integer());
  return entry() != nullptr ? entry()->number : std::nullopt;
}

bool Symbol::is_number() const { return number().has_value(); }

std::strong_ordering operator<=>(Symbol left, Symbol right) {
  if (left == right) return std::strong_ordering::equal;
  if (!left || !right) return left.bits_ <=> right.bits_;
  if (left.integer() && right.integer()) return *left.integer() <=> *right.integer();
  const std::optional<double> a = left.number();
  const std::optional<double> b = right.number();
  if (a.has_value() != b.has_value())
    return a ? std::strong_ordering::less : std::strong_ordering::greater;
  if (a && *a != *b) return *a < *b ? std::strong_ordering::less : std::strong_ordering::greater;
  const std::strong_ordering order = CompareNaturally(left.text(), right.text());
  return std::is_neq(order) ? order : left.text() <=> right.text();
}

std::vector<std::string> ToStrings(const std::vector<Symbol>& symbols) {
  std::vector<std::string> strings;
  strings.reserve(symbols.size());
  for (const Symbol symbol : symbols) strings.push_back(symbol.str());
  return strings;
}

}  // namespace batchtime
