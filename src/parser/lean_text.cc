#include "parser/lean_text.h"

#include <algorithm>

#include "base/text.h"

namespace batchtime {

std::string LeanText(std::string_view toml) {
  std::string lean;
  bool in_test = false;
  std::string_view open_quotes;  // Of a string of several lines, in which nothing is syntax.
  while (!toml.empty()) {
    const std::string_view line = TakeLine(toml, '\n');
    const bool is_comment = open_quotes.empty() && Trim(line).starts_with('#');
    if (open_quotes.empty() && line.starts_with('[')) in_test = line.starts_with("[[test]]");
    if (!is_comment && !in_test) lean += line;
    lean += '\n';
    for (const std::string_view quotes : {"'''", R"(""")"}) {
      const std::size_t first = is_comment ? std::string_view::npos : line.find(quotes);
      if (first == std::string_view::npos) continue;
      if (open_quotes == quotes) {
        open_quotes = {};
      } else if (open_quotes.empty() && line.find(quotes, first + 3) == std::string_view::npos) {
        open_quotes = quotes;
      }
    }
  }
  return lean;
}

}  // namespace batchtime
