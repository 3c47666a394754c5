// How a table's rows add up: which are totals, which repeat, and whether they nest.
#pragma once

#include <optional>
#include <string>

#include "infer/table/table_plan.h"

namespace batchtime::infer::table {

/// Whether they differ by no more than that part of the larger.
bool AgreeWithin(double left, double right, double tolerance);
/// Sorts the rows into ordinary ones and totals, and leaves out other statistics.
void FindSummaries(TablePlan& plan, std::size_t time, const Glossary& glossary);
/// Whether the shares are those of the column's values, each times its row's count or not.
bool SharesFollow(const TablePlan& plan, std::size_t column, bool times_count);
/// Rows of one name and time count once, if only then their shares add up to the whole.
void DropRepeatedRows(TablePlan& plan, std::size_t time);
/// The sum of the shares that go with the column, in percent.
std::optional<double> ListedPercent(const TablePlan& plan, const Measured& measured);
/// Why the rows must be taken to lie within each other; empty if nothing says so.
std::string SignOfNesting(const TablePlan& plan, const Measured& main);

}  // namespace batchtime::infer::table
