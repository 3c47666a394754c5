// Finds the columns that say what a table's rows are: their name, type, step and the like.
#pragma once

#include "infer/table/table_plan.h"

namespace batchtime::infer::table {

void ChooseKeyColumns(TablePlan& plan, const Glossary& glossary);

/// The part of the column's cells that name layers.
double ShareOfLayers(const TablePlan& plan, std::size_t column, const Glossary& glossary);

}  // namespace batchtime::infer::table
