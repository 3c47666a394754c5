// Names the bare numbers in the rows of a table by the headings above them.
#pragma once

#include <string_view>
#include <vector>

#include "infer/log/survey.h"

namespace batchtime::infer {

/// The cells of `above`, if they are of training and there is one for each number of `row`.
std::vector<std::string_view> HeadingsFor(const Line& row, std::string_view above);

/// What `above` says of the rows, if it heads columns of training. They need not match one by one.
Senses SensesOfHeadings(const Line& row, std::string_view above);

/// Gives the columns the names of the family's headings, or drops headings that do not fit.
void NameByHeadings(Family& family);

}  // namespace batchtime::infer
