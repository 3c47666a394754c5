// Names the bare numbers in the rows of a table by the headings above them.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "infer/log/family.h"

namespace batchtime::infer {

/// What may be drawn between the cells of a row.
inline constexpr std::array<std::string_view, 4> kCellBorders = {"|", "│", "┃", "║"};

/// The cells of `above`, if they are of training and there is one for each number of `row`.
/// A timestamp gets an empty one.
std::vector<std::string_view> HeadingsFor(const Line& row, std::string_view above);

/// Whether several of the line's numbers have no name.
bool IsBareRow(const Line& line);
bool HeadsColumnsOfTraining(std::string_view text);

/// Gives the columns the names of the family's headings, or drops headings that do not fit.
void NameByHeadings(Family& family);

}  // namespace batchtime::infer
