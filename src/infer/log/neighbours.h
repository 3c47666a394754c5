// Names numbers whose meaning depends on the one before them.
#pragma once

#include "infer/log/number.h"

namespace batchtime::infer {

/// May change the name of either. `number` is the next after `previous` in their line.
void NameTogether(Number& previous, Number& number);

}  // namespace batchtime::infer
