#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/schema.h"
#include "query/view.h"

namespace batchtime {

/// `N` or `A..B`
struct BatchRange {
  std::int64_t first = 0;
  std::int64_t last = 0;

  /// Throws Error.
  static BatchRange Parse(std::string_view spelling);
  std::string str() const;
  friend bool operator==(const BatchRange&, const BatchRange&) = default;
};

/// `-b`: ranges with commas between them.
struct BatchRanges {
  std::vector<BatchRange> ranges;  ///< In order, and apart.

  /// Throws Error.
  static BatchRanges Parse(std::string_view spelling);
  std::string str() const;
  friend bool operator==(const BatchRanges&, const BatchRanges&) = default;
};

/// Which samples count.
struct Selection {
  std::vector<Filter> where;
  std::optional<BatchRanges> batches;
  std::int64_t skip = 0;

  /// As command-line options.
  std::string str() const;
};

/// The metrics and labels that must be told apart to answer a query. Readers skip the rest.
struct Needs {
  struct Wanted {
    Symbol metric;  ///< Absent for every metric.
    std::vector<Symbol> keys;
  };
  std::vector<Wanted> wanted;
  std::vector<Symbol> filtered_keys;
  bool all_keys = false;
  std::vector<Symbol> kept_keys = {};  ///< With any, every metric is wanted.

  bool Wants(Symbol metric) const;
  /// Whether rows of `metric` are grouped by `key`; of any metric if it is absent.
  bool Groups(Symbol metric, Symbol key) const;
  bool Reads(Symbol key) const;
  /// Whether the query spells out this name, as a metric or as a key.
  bool NamesMetric(Symbol name) const;
  bool NamesKey(Symbol name) const;
};

/// What the user asks of the samples.
struct Query {
  Selection selection;
  /// From the options. With no metric, key or pivot, it only adjusts the parser's sections.
  View view;
  std::vector<std::string> sections;
  std::vector<Symbol> extra_keys;     ///< Partition keys from `--path-labels`.
  std::vector<Symbol> extra_metrics;  ///< Named beside a view of all metrics.
  std::vector<Symbol> kept_keys;      ///< Told apart in every metric, though no view shows them.
  bool single_value = false;
  bool lists_samples = false;

  bool uses_sections() const;
  /// The tables to make of one parser's samples.
  std::vector<View> ViewsFor(const Schema& schema) const;
  Needs NeedsOf(const Schema& schema) const;
};

}  // namespace batchtime
