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
    std::uint32_t tally = 0;
    Track* timeline = nullptr;
    Track* kind_timeline = nullptr;
    std::uint32_t labels_serial = 0;
    std::int64_t batch_count = 0;  // Of the open batch, which may yet turn out to be cut short.
    Decimal batch_sum;
  };
  struct Stream {
    const Plan* plan = nullptr;
    Context context;
    Symbol epoch;
    std::uint32_t labels_serial = 0;
    Selector::Verdict verdict;
    std::uint32_t scope = kNone;
    bool open = false;
    std::vector<Slot> slots;
    std::vector<std::uint32_t> touched;  // The cells with a sum in the open batch.
  };

  const Plan& PlanOf(Symbol parser);
  const Route& RouteOf(const Series& series);
  const Route& MakeRoute(const Series& series);
  /// Null if a filter rejects the sample.
  Slot* SlotOf(Stream& stream, const Route& route);
  static void HoldInBatch(Stream& stream, Slot& slot, std::uint32_t cell, const Decimal& total,
                          std::int64_t count);
  Stream& StreamAt(const Context& context);
  void MoveTo(Stream& stream, const Context& context);
  std::uint32_t ScopeOf(Stream& stream);
  void AddSelected(const Context& context, const Route& route, const Measure& measure);
  void Attach(Slot& slot, Stream& stream, std::uint32_t cell);
  void AttachTimelines(Slot& slot, const Stream& stream, const Summary::Cell& cell);
  void CountInBatches(const Slot& slot, const Stream& stream, const Decimal& total,
                      std::int64_t span);
  void Settle(Stream& stream, bool complete);

  const Query& query_;
  Keep least_;
  ParserNamed parser_named_;
  Selector selector_;
  Summary summary_;
  std::map<Symbol, Plan> plans_;
  std::vector<Route> routes_;  // By series.
  HashMap<Summary::Cell, std::uint32_t> cells_;

  // These last for one source.
  std::vector<Stream> streams_;
  HashMap<Labels, std::uint32_t> scopes_;
  HashMap<std::uint64_t, Aggregate*> groups_;
  HashMap<std::pair<Symbol, Labels>, Track*> timelines_;
};

}  // namespace batchtime
