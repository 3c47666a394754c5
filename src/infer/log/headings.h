// Names the bare numbers in the rows of a table by the headings above them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "infer/log/survey.h"

namespace batchtime::infer {

/// The cells of `above`, if they are of training and there is one for each number of `row`.
/// A timestamp gets an empty one.
std::vector<std::string_view> HeadingsFor(const Line& row, std::string_view above);

/// Whether a row is bare numbers, and one of the last lines `before` it heads columns of training.
/// The two need not match one by one.
bool IsUnderHeadingsOfTraining(const Line& row, std::span<const Survey::Sign> before);

/// Gives the columns the names of the family's headings, or drops headings that do not fit.
void NameByHeadings(Family& family);

}  // namespace batchtime::infer
