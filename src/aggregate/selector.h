#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "query/query.h"
#include "sample/sample.h"

namespace batchtime {

/// What the input offered, to tell a user whose selection matched nothing.
struct Offered {
  std::map<Symbol, std::set<Symbol>> values;  ///< For each key in `--where`, its lowest values.
  std::optional<BatchRange> batches;
  std::set<Symbol> metrics;  ///< Those that the input itself names, as a table's header does.
  std::set<Symbol> keys;

  void Note(Symbol key, Symbol value);
  void NoteBatches(std::int64_t first, std::int64_t last);
  void Merge(const Offered& other);
};

/// Applies a Selection. Filters are bits, so that a sink decides once per series and once per
/// context, and only compares two words for each sample.
class Selector {
 public:
  using Filters = std::uint64_t;

  /// Throws Error for more filters than there are bits.
  explicit Selector(Selection selection);

  /// The filters left to the context; nothing if the series' own labels fail one.
  std::optional<Filters> Judge(const Series& series);
  struct Verdict {
    Filters passed = 0;
    bool contradicts = false;  ///< One of the context's own labels fails a filter.
  };
  Verdict Judge(const Context& context);
  bool filters_batch() const { return filters_batch_; }

  bool clips() const { return selection_.batches || selection_.skip > 0; }
  struct Clipped {
    Measure measure;
    std::optional<Context> context;  ///< Only if the sample now ends at an earlier batch.
  };
  /// Cuts a sample down to the selected batches; nothing if none is left.
  std::optional<Clipped> Clip(const Context& context, const Measure& measure);

  const Offered& offered() const { return offered_; }

 private:
  Selection selection_;
  bool filters_batch_ = false;
  Offered offered_;
};

}  // namespace batchtime
