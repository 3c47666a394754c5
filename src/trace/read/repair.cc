#include "trace/read/repair.h"

#include <algorithm>

#include "base/json_extent.h"
#include "base/json_text.h"
#include "number/numeral.h"
#include "sample/symbol.h"

namespace batchtime::trace {
namespace {

using Outcome = Repaired::Outcome;
constexpr std::size_t kNowhere = std::string_view::npos;

class Mender {
 public:
  Mender(std::string_view text, bool quotes_in_name)
      : text_(text), rest_(text), quotes_in_name_(quotes_in_name) {}

  Repaired Run() {
    for (;;) {
      rest_ = SkipJsonSpace(rest_);
      result_.outcome = rest_.empty() ? Outcome::kIncomplete : Step();
      result_.length = text_.size() - rest_.size();
      if (result_.outcome != Outcome::kDone || open_.empty()) return std::move(result_);
    }
  }

 private:
  char Last() const { return result_.json.empty() ? ':' : result_.json.back(); }
  bool ExpectsValue() const {
    return Last() == ':' || Last() == '[' || (Last() == ',' && open_.back() == '[');
  }

  void Note(std::string_view fault) {
    if (result_.fault.empty()) result_.fault = fault;
  }

  Outcome Step() {
    const char c = rest_.front();
    if (c == '"') return String();
    if (c == '{' || c == '[') {
      if (!ExpectsValue()) return Outcome::kHopeless;
      open_ += c;
      CheckJsonDepth(static_cast<int>(open_.size()));
    } else if (c == ',' || c == '}' || c == ']') {
      if (open_.empty() || (c != ',' && open_.back() != (c == '}' ? '{' : '[')))
        return Outcome::kHopeless;
      if (Last() == ':') {
        Note("a key without a value");
        result_.json += "null";
      } else if (Last() == ',') {
        Note("a comma too many");
        result_.json.pop_back();
      }
      if (c != ',') open_.pop_back();
    } else if (c != ':') {
      return Word();
    }
    result_.json += c;
    rest_.remove_prefix(1);
    return Outcome::kDone;
  }

  Outcome Word() {
    const std::size_t end = rest_.find_first_of(",]}\"{");
    if (!ExpectsValue()) return Outcome::kHopeless;
    if (end == kNowhere) return Outcome::kIncomplete;
    const std::string_view word = BareJsonToken(rest_.substr(0, end));
    const bool sound = word == "true" || word == "false" || word == "null" || ParseDecimal(word);
    if (!sound) Note("a bare word");
    result_.json += sound ? word : "null";
    rest_.remove_prefix(end);
    return Outcome::kDone;
  }

  /// The quote that `, "pid":` follows on the same line.
  std::size_t NameEnd() const {
    constexpr std::size_t kLongestName = 64 << 10;
    const std::string_view line =
        rest_.substr(0, std::min(rest_.substr(0, kLongestName).find('\n'), kLongestName));
    const std::size_t pid = line.find("\"pid\":");
    return pid == kNowhere || pid == 0 ? kNowhere : line.rfind('"', pid - 1);
  }

  Outcome String() {
    if (std::string_view("{[,:").find(Last()) == kNowhere) return Outcome::kHopeless;
    std::size_t end = kNowhere;
    if (quotes_in_name_ && open_.size() == 1 && result_.json.ends_with("\"name\":"))
      end = NameEnd();
    if (end == kNowhere || end == 0) {
      const std::optional<std::size_t> length = JsonValueLength(rest_);
      if (!length) return Outcome::kIncomplete;
      end = *length - 1;
    }
    const std::string_view body = rest_.substr(1, end - 1);
    const auto unusual = [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; };
    if (std::ranges::none_of(body, unusual) || IsJsonStringBody(body)) {
      result_.json += rest_.substr(0, end + 1);
    } else {
      Note("a raw backslash, quote or byte in a string");
      AppendJsonString(result_.json, Symbol(body).str());
    }
    rest_.remove_prefix(end + 1);
    return Outcome::kDone;
  }

  std::string_view text_;
  std::string_view rest_;
  bool quotes_in_name_;
  std::string open_;  // The brackets.
  Repaired result_;
};

}  // namespace

Repaired RepairObject(std::string_view text) {
  Repaired plain = Mender(text, false).Run();
  if (plain.outcome == Outcome::kDone) return plain;
  Repaired with_quotes = Mender(text, true).Run();
  return with_quotes.outcome == Outcome::kHopeless ? plain : with_quotes;
}

}  // namespace batchtime::trace
