#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "extract/apply/evaluator.h"
#include "extract/apply/printed_means.h"
#include "extract/apply/scopes.h"
#include "extract/match/match.h"
#include "sample/diagnostics.h"

namespace batchtime {

/// Applies the records of one source in order, with separate state for each parser and rank.
class RuleRunner {
 public:
  explicit RuleRunner(const Destination& destination);
  RuleRunner(const RuleRunner&) = delete;
  RuleRunner& operator=(const RuleRunner&) = delete;
  ~RuleRunner();

  /// False if the rule's `when` does not hold.
  bool Apply(const Record& record);
  /// Apply for the plain hits from `hit` on, as long as they keep to one stream, run, epoch and
  /// phase. Returns the first that it left. Of table rows it takes only `open_rows`, without a
  /// rank.
  const Hit* ApplyPlain(const Hit* hit, const Hit* end, const Numeral* all_numbers,
                        std::int64_t first_line, const Trigger* open_rows);
  /// A line that `--batch-marker` matched.
  void Mark(Symbol rank, std::optional<std::int64_t> batch);
  /// Returns the parsers that took a line.
  std::vector<const Parser*> Finish();

 private:
  struct Stream;
  struct Marks {
    std::int64_t count = 0;
    std::int64_t batch = 0;
  };

  Stream& StreamOf(const PlannedParser* owner, Symbol rank);
  Stream& SwitchStream(const PlannedParser* owner, Symbol rank);
  std::int64_t BatchNumber(const Decimal& number) const;
  static bool IsRepeat(const Record& record, Stream& stream);
  /// Does what all plain hits of a trigger do alike; false if they are not this stream's to take.
  static bool TakeUp(const Hit& hit, Stream& stream, const Trigger* open_rows);
  /// Both return where the next sample goes in `plain_`.
  PlainSample* Collect(const Record& record, const Context& context, PlainSample* next);
  PlainSample* Deliver(const Context& context, PlainSample* end);
  void EnterScopes(const Record& record, Stream& stream);
  /// Lets a computed value outlast the next evaluation, at that position of `computed_`.
  const Decimal* Kept(const Decimal* value, const Emission& output, std::size_t room);
  void Assign(const Record& record, Stream& stream);
  PrintedMeans* AdvanceMeans(const Record& record, Stream& stream);
  void Emit(const Record& record, Stream& stream);
  void Conclude(const Record& record, Stream& stream);

  const Destination& destination_;
  Place place_;
  std::vector<std::unique_ptr<Stream>> streams_;
  HashMap<std::pair<const PlannedParser*, Symbol>, Stream*> by_rank_;
  Stream* last_stream_ = nullptr;
  HashMap<Symbol, Marks> marks_;
  std::int64_t marks_seen_ = 0;
  Evaluator evaluator_;
  std::vector<Decimal> computed_;
  std::vector<PrintedMean> means_;
  std::array<PlainSample, 256> plain_{};
};

}  // namespace batchtime
