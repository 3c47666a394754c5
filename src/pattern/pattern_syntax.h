#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What must be known about a pattern before it is compiled. RE2's own prefilter would compile
// every signature in the catalogue at each start, which costs more than reading a small log.
namespace batchtime {

struct PatternToken {
  enum class Kind : std::uint8_t {
    kLiteral,    ///< One character, which is the last of `text`.
    kShorthand,  ///< `%{TYPE:NAME}`
    kOpen,
    kFlags,  ///< `(?i)`
    kClose,
    kAlternative,
    kRepeat,
    kOther,  ///< A class, an escape or an anchor.
  };
  Kind kind;
  std::string_view text;

  /// Whether it may stand for several characters, as `\Qab\E` and `\0611` do.
  bool may_be_long() const;
};

/// Accepts any text: RE2 is the one to find faults.
std::vector<PatternToken> Tokenize(std::string_view pattern);

/// Whether it may match one character of the alphabet and not another. Never says no when it does.
bool TellsApart(const PatternToken& token, std::string_view alphabet);

/// Texts without digits, of which every match holds at least one, in some letter case if the
/// pattern ignores case. Empty if none is known.
std::vector<std::string> RequiredLiterals(const std::vector<PatternToken>& tokens);

bool IgnoresCase(const std::vector<PatternToken>& tokens);

}  // namespace batchtime
