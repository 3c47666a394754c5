#pragma once

#include "api/contents.h"
#include "report/model/points.h"

// How `correlate` and `model` read their inputs.
namespace batchtime {

/// `named` are the target and then any other metrics that must be read under those very names.
/// Notes the warnings and files in `contents`. Throws Error if no parser knows the target.
Points ScanPoints(CheckedRequest checked, const std::vector<Symbol>& named,
                  Report::Contents& contents);

}  // namespace batchtime
