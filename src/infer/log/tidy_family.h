// Finishes a family once all its lines are known.
#pragma once

#include "infer/log/family.h"

namespace batchtime::infer {

/// Drops the records that are copies, of other ranks or of evaluation, and names what only the
/// whole shows.
void TidyFamily(Family& family);

}  // namespace batchtime::infer
