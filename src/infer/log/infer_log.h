// Works out a parser for the training steps and epochs of a log.
#pragma once

#include "infer/inference.h"
#include "infer/log/survey.h"

namespace batchtime {

/// `survey` has the lines that no other parser reads. Without `with_epochs`, their time is left
/// out.
Inference InferLog(infer::Survey survey, bool with_epochs);

/// A parser for whatever times a log has, under the names that it gives them. It is a start for
/// someone to work on, and too much of a guess to be used unasked.
Inference InferOtherTimings(const infer::Survey& survey);

}  // namespace batchtime
