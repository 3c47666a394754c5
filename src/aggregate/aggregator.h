#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <vector>

#include "aggregate/summary.h"

namespace batchtime {

/// Adds samples to a Summary as they come, so that memory follows the groups and not the input.
class Aggregator : public SampleSink {
 public:
  using ParserNamed = std::function<Summary::UsedParser(Symbol)>;

  /// `least` is kept beyond what the query's statistics need.
  Aggregator(const Query& query, Keep least, ParserNamed parser_named);
  Aggregator(const Aggregator&) = delete;
  Aggregator& operator=(const Aggregator&) = delete;

  void Add(const Context& context, const Series& series, const Measure& measure) override;
  void AddPlain(const Context& context, std::span<const PlainSample> samples) override;
  void EndBatch(const Context& context, bool complete) override;
  void Pause() override;
  void EndSource() override;

  Summary& summary() { return summary_; }
  /// Whether more samples are expected in the batch that this scope stands for.
  bool IsOpen(std::uint32_t scope) const;

  std::function<void()> on_pause;

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  struct Plan {
    const Schema* schema;
    Needs needs;
    Keep keep;
    bool by_batch;
  };
  struct Route {
    std::uint32_t cell = kNone;
    bool known = false;
    Selector::Filters undecided = 0;
  };
  /// Where one stream's samples of one cell go at present.
  struct Slot {
    Aggregate* aggregate = nullptr;
    std::uint32_t scope = kNone;
  };
  /// The rest of a slot, for queries that tell batches apart.
  struct Batched {
    Decimal sum;  // Of the open batch, which may yet turn out to be cut short.
    std::int64_t count = 0;
    std::uint32_t tally = 0;
    std::uint32_t labels_serial = 0;
    Track* timeline = nullptr;
    Track* kind_timeline = nullptr;
  };
  struct Stream {
    const Plan* plan = nullptr;
    Context context;
    Symbol epoch;
    std::uint32_t labels_serial = 0;
    Selector::Verdict verdict;
    std::uint32_t scope = kNone;
    bool open = false;
    std::vector<Slot> slots;  // By cell, like the next.
    std::vector<Batched> batched;
    std::vector<std::uint32_t> touched;  // The cells with a sum in the open batch.
  };

  const Plan& PlanOf(Symbol parser);
  const Route& RouteOf(const Series& series);
  const Route& MakeRoute(const Series& series);
  /// Null if a filter rejects the sample.
  Aggregate* TargetOf(Stream& stream, const Route& route);
  /// Starts to load the samples' aggregates, so that the waits for memory overlap.
  void Prefetch(const Stream& stream, std::span<const PlainSample> samples) const;
  static void HoldInBatch(Stream& stream, std::uint32_t cell, const Decimal& total,
                          std::int64_t count);
  Stream& StreamAt(const Context& context);
  void MoveTo(Stream& stream, const Context& context);
  std::uint32_t ScopeOf(Stream& stream);
  void AddSelected(const Context& context, const Route& route, const Measure& measure);
  Aggregate& GroupOf(std::uint32_t scope, std::uint32_t cell);
  void Attach(Stream& stream, std::uint32_t cell);
  void AttachTimelines(Batched& slot, const Stream& stream, const Summary::Cell& cell);
  void CountInBatches(const Stream& stream, std::uint32_t cell, const Decimal& total,
                      std::int64_t span);
  void Settle(Stream& stream, bool complete);

  const Query& query_;
  Keep least_;
  ParserNamed parser_named_;
  Selector selector_;
  Summary summary_;
  std::map<Symbol, Plan> plans_;
  std::vector<Route> routes_;  // By series.
  UniqueAppender<Summary::Cell> cells_{summary_.cells};
  std::vector<bool> revisited_;  // By scope.

  // These last for one source.
  std::vector<Stream> streams_;
  UniqueAppender<Summary::Scope> scopes_{summary_.scopes};
  HashMap<std::pair<std::uint32_t, std::uint32_t>, Aggregate*> groups_;
  std::size_t indexed_groups_ = 0;
  HashMap<std::pair<Symbol, Labels>, Track*> timelines_;
};

}  // namespace batchtime
