#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "extract/apply/evaluator.h"
#include "extract/apply/rule_outlet.h"
#include "sample/series_pool.h"

// Holds the rows of an input against the totals that it states. Within a run and phase, the totals
// add up and so do the rows, so it does not matter which come first.

namespace batchtime {

class StatedTotals {
 public:
  StatedTotals() : evaluator_({}, unreported_) {}

  /// Counts a record's outputs, whether they are rows or totals. `names` has the variables that
  /// the record's rule captures.
  void Add(const Record& record, const Environment& names);

  /// Adds a sample for what the rows lack of each total, and warns where they exceed it.
  void Settle(const RuleOutlet& outlet) const;

 private:
  struct Account {
    Decimal listed;
    Decimal stated;
    double rounding = 0;  // The most by which the printed digits of both can be off.
    bool has_rows = false;
    // Of the last total; null before the first.
    const RuleOutput* total = nullptr;
    const PlannedParser* owner = nullptr;
    Context context;
    std::int64_t line = 0;
  };

  /// One for each of the parser's totals.
  std::vector<Account>& AccountsOf(const Context& context, const Parser& parser);

  Diagnostics unreported_;  // The samples' own evaluation gives these warnings.
  Evaluator evaluator_;
  std::map<std::tuple<std::uint32_t, Symbol, Symbol>, std::vector<Account>> accounts_;
  std::pair<std::uint32_t, const Labels*> last_place_ = {};  // A stream and its labels.
  std::vector<Account>* last_accounts_ = nullptr;
};

}  // namespace batchtime
