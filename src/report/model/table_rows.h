#pragma once

#include <optional>
#include <vector>

#include "aggregate/selector.h"
#include "report/model/points.h"
#include "sample/sample_sink.h"

// A summary adds up the rows of a table, so they are collected beside it, as they are read.
namespace batchtime {

/// Makes a point of each row. A table's rows are the samples whose order does not matter.
class TableRows : public SampleSink {
 public:
  /// Numeric values of the query's `kept_keys` become columns too.
  explicit TableRows(const Query& query);

  void Commit(const SampleBlock& block) override;

  /// Nothing unless `target` shares rows with other metrics, as it does not in a long table.
  std::optional<Points> Take(Symbol target);

 private:
  using Numbers = std::vector<std::pair<std::uint32_t, double>>;  // By column.
  struct Route {
    std::optional<Selector::Filters> undecided;  // Nothing if the series is not selected.
    std::uint32_t column = 0;
    Numbers labels = {};
  };

  void FinishSource() override;
  void Add(const SampleBlock& block);
  const Route& RouteOf(const Sample& sample);
  std::uint32_t ColumnOf(Symbol metric, Symbol dimension, bool is_label);
  Numbers NumbersIn(const Labels& labels);
  void Put(std::uint32_t column, double value);

  const Query& query_;
  Selector selector_;
  HashMap<Digest, Route> routes_;
  HashMap<std::pair<Symbol, Symbol>, std::uint32_t> columns_;
  std::optional<std::int64_t> line_;  // Of the latest point.
  std::size_t samples_ = 0;
  Points points_;
};

}  // namespace batchtime
