// The keys of a sweep, such as `--by batch_size`, that no parser reads. Their values are in the
// paths of the files, or among the settings that a log prints as it starts.
#pragma once

#include <mutex>
#include <vector>

#include "aggregate/summary.h"
#include "input/input.h"
#include "pattern/regex.h"
#include "query/query.h"

namespace batchtime {

class RunSettings {
 public:
  explicit RunSettings(const Query& query);

  /// Looks for each key that the query groups by, before the input is read. Thread-safe.
  void Note(Input& input);
  /// Labels the files with what was found, for the keys that the summary's parsers lack.
  /// Throws Error if `--where` names one, since the samples were selected without it.
  void AddTo(Summary& summary) const;

 private:
  struct Key {
    Symbol name;
    Regex in_path;
    Regex in_text;
    bool is_filtered;
    HashMap<Symbol, Symbol> values = {};  // By source.
  };

  std::vector<Key> keys_;
  std::mutex mutex_;
};

}  // namespace batchtime
