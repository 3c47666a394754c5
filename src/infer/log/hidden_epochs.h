// Finds counters of epochs that go by another name, or by none.
#pragma once

#include "infer/log/survey.h"

namespace batchtime::infer {

/// Gives such a column the name of an epoch. Does nothing in a log that names its epochs.
void NameHiddenEpochs(Survey& survey);

}  // namespace batchtime::infer
