#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/spelling.h"
#include "sample/symbol.h"

namespace batchtime {

/// A kind of trouble that does not stop a report.
struct Problem {
  std::string_view kind;
  std::string_view remedy;
  bool partial = false;  ///< Whether the report then covers only part of the input.
};

struct Place {
  Symbol source;
  std::int64_t line = 0;  ///< Zero where there is none.

  /// `file:line`, or the file alone.
  std::string str() const;
  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Diagnostic {
  std::string kind;
  std::string message;  ///< About the first occurrence.
  std::string remedy;
  Place first;
  std::int64_t count = 1;
  bool partial = false;

  /// One line with the place, message, count and remedy.
  std::string str() const;
};

/// One entry per kind, the same in whatever order occurrences are added.
class Diagnostics {
 public:
  void Add(const Problem& problem, Place place, std::string_view message, std::int64_t count = 1);
  void Add(const Diagnostic& diagnostic);
  void AddAll(const Diagnostics& more);

  /// Sorted by kind.
  const std::vector<Diagnostic>& entries() const { return entries_; }
  bool partial() const;

 private:
  std::vector<Diagnostic> entries_;
};

}  // namespace batchtime
