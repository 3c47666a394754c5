#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "extract/compile/rule_book.h"

namespace batchtime {

/// What a program finds in one line. The texts point into that line.
struct Resolution {
  struct Found {
    const LineTest* test;
    std::size_t first_text;  ///< Its fields follow from here on.
    std::string_view extent;
    bool after_prefix;  ///< False if it matched only with what had seemed to be a prefix.
  };
  std::vector<Found> found;
  FieldTexts texts;
  std::string_view rank;
  std::string_view inner_rank;
  bool candidate = false;  ///< Whether any test had to be tried.
  /// For which other lines the same holds; nothing if for none, or if that was not asked.
  std::optional<AllowedVariation> variation;

  std::span<const std::string_view> TextsOf(const Found& one) const {
    return std::span(texts).subspan(one.first_text, one.test->field_count());
  }
};

/// The slow path: runs a program's readers on a line. One per thread and program.
class RegexMatcher {
 public:
  RegexMatcher(const Program& program, const RuleBook& book);

  /// Valid until the next call. Its allowed variation is what is left of the one `wished` for.
  const Resolution& Resolve(std::string_view line, std::optional<AllowedVariation> wished);

 private:
  void FindCandidates(std::string_view line);
  void Try(const LineTest& test, std::string_view line);
  bool Read(const LineTest& test, std::string_view text, bool after_prefix);
  void TryResemblance(const LineTest& test, std::string_view line);
  void DropIdsThatAreRead();
  std::string_view Body(std::string_view line);

  const Program& program_;
  const RuleBook& book_;

  std::vector<unsigned> candidates_;
  std::optional<std::string_view> body_;
  Resolution resolution_;
};

}  // namespace batchtime
