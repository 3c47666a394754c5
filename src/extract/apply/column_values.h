// A rule's expressions, evaluated for all records of a streak at once.
#pragma once

#include <span>
#include <vector>

#include "extract/apply/record_streak.h"

namespace batchtime {

/// Evaluator::ValueOf for the `count` records after the head, whose `names` these are. Values that
/// are not among the records' own numbers are put into `room`.
NumeralColumn ValuesOf(const RuleOutput& output, const AlikeRecords& records, std::size_t count,
                       Environment names, Evaluator& evaluator, std::vector<Numeral>& room);

/// Evaluator::Approximate likewise, for as many records as there are `values`.
void ApproximateEach(const BoundExpression& bound, const AlikeRecords& records, Environment names,
                     Evaluator& evaluator, std::span<double> values);

}  // namespace batchtime
