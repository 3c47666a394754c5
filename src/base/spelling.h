#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace batchtime {

/// Text in quotes for a message, shortened if it is long.
std::string Excerpt(std::string_view text);

/// As one word of a POSIX shell.
std::string QuoteForShell(std::string_view text);

/// "unknown metric 'x'; did you mean 'y'? Valid: ..."
std::string UnknownName(std::string_view what, std::string_view name,
                        const std::vector<std::string>& valid);

/// The names with commas between them; a long list is cut.
std::string ListNames(const std::vector<std::string>& names);

/// A name that recurs gets `_2`, `_3` and so on.
std::vector<std::string> UniqueNames(std::vector<std::string> names);

/// `Branch-Misses (all)` as a name for scripts: `branch_misses_all`.
std::string ToIdentifier(std::string_view text);

}  // namespace batchtime
