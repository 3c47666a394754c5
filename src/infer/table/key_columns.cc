#include "infer/table/key_columns.h"

#include <algorithm>

namespace batchtime::infer::table {
namespace {

using Holds = ColumnMeaning::Holds;

}  // namespace

double ShareOfLayers(const TablePlan& plan, std::size_t column, const Glossary& glossary) {
  return plan.ShareOfCells(column,
                           [&](std::string_view cell) { return glossary.NamesLayer(cell); });
}

void ChooseKeyColumns(TablePlan& plan, const Glossary& glossary) {
  plan.count = plan.FindColumn(Holds::kCounts);
  plan.units = plan.FindColumn(Holds::kUnits);
  plan.step = plan.FindColumn(Holds::kNumbers, "step");
  plan.epoch = plan.FindColumn(Holds::kNumbers, "epoch");
  // One that stays the same from epoch to epoch says how many steps each has.
  if (plan.step && plan.epoch && plan.ValuesOf(*plan.step).size() == 1 &&
      plan.ValuesOf(*plan.epoch).size() > 1)
    plan.step.reset();
  plan.pass = plan.FindColumn([&](std::size_t column) {
    const auto is_pass = [&](std::string_view cell) {
      return cell.size() < 10 && !glossary.Of(cell, "_pass").empty();
    };
    return plan.Meaning(column).holds == Holds::kText && plan.Meaning(column).role != "name" &&
           plan.FindColumn(Holds::kText) != column && plan.ShareOfCells(column, is_pass) == 1;
  });

  // Of the columns of text, the name is in the one that says so, or else in the most varied.
  std::pair<int, std::size_t> best;
  for (std::size_t column = 0; column < plan.meanings.size(); ++column) {
    const std::string& role = plan.Meaning(column).role;
    if (plan.Meaning(column).holds != Holds::kText || column == plan.pass || role == "moment")
      continue;
    const bool names = role == "layer" || role == "kernel" || role == "name" || role == "part";
    const std::size_t distinct = plan.ValuesOf(column).size();
    if (!names && distinct == 1 && plan.table->rows.size() > 1 && (plan.step || plan.epoch))
      continue;
    const bool leads = column == 0 || role == "type" || role == "subject" || role == "step";
    const std::pair rank(names ? 3 : leads ? 2 : 1, distinct);
    if (rank.first == 1 && (plan.step || plan.epoch)) continue;
    if (rank > best) plan.name = column;
    best = std::max(best, rank);
  }
  if (!plan.name) plan.name = plan.FindColumn(Holds::kNumbers, "layer");
  plan.type = plan.FindColumn([&](std::size_t column) {
    const std::string& role = plan.Meaning(column).role;
    return plan.Meaning(column).holds == Holds::kText &&
           ShareOfLayers(plan, column, glossary) > 0.1 &&
           (role == "type" || (role == "layer" && column != plan.name));
  });
}

}  // namespace batchtime::infer::table
