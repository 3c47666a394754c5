#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "report/compare/levels.h"

// A gate must not pass because a log, a rank or a metric never arrived.
namespace batchtime {

/// Collects what each side has, over all tables, and names what another side lacks.
class Partners {
 public:
  /// The first of `names` is the base. With `by_path`, even the only file of a folder needs a
  /// partner of its name.
  Partners(std::vector<std::string> names, const Query& query, bool by_path);

  /// One table's levels, for each side.
  void Note(std::span<const Levels* const> runs);
  /// Of each new side against the base.
  std::vector<std::string> Unpaired() const;

 private:
  struct Contents {
    std::set<RowKey> members;
    HashSet<Symbol> metrics;
  };

  void NameMissing(std::size_t having, std::size_t lacking, std::vector<std::string>& out) const;

  std::vector<std::string> names_;
  const Query& query_;
  bool by_path_;
  std::vector<Symbol> keys_;
  std::vector<Contents> contents_;
};

}  // namespace batchtime
