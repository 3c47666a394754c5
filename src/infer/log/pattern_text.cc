#include "infer/log/pattern_text.h"

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "infer/log/line.h"

namespace batchtime::infer {

void AppendOnce(std::string& pattern, std::string_view piece) {
  if (!pattern.ends_with(piece) && !pattern.ends_with(kAnything)) pattern += piece;
}

void AppendLiteral(std::string& pattern, std::string_view text) {
  constexpr std::string_view kAnySigns = R"([\W_]*?)";
  const bool readable = IsUtf8(text);
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    const std::size_t drawn = DrawingSize(text.substr(at));
    const bool between_letters =
        at > 0 && at + 1 < text.size() && IsLetter(text[at - 1]) && IsLetter(text[at + 1]);
    if (drawn > 0) {
      AppendOnce(pattern, kAnySigns);
    } else if ((c < 0 && !readable) || (c >= 0 && c < ' ' && !IsBlank(c))) {
      AppendOnce(pattern, kAnything);
    } else if (IsBlank(c) && !(between_letters && c == ' ')) {
      AppendOnce(pattern, kAnyBlanks);
    } else if (IsDigit(c)) {
      AppendOnce(pattern, "\\d+");
    } else {
      if (std::string_view("\\^$.|?*+()[]{}").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
    at += std::max<std::size_t>(drawn, 1);
  }
}

void AppendLead(std::string& pattern, std::string_view lead) {
  AppendLiteral(pattern, lead);
  if (!lead.empty()) AppendOnce(pattern, kAnyBlanks);
}

}  // namespace batchtime::infer
