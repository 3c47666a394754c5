#pragma once

#include <optional>
#include <string_view>

#include "number/decimal.h"
#include "read/scan.h"
#include "report/compare/levels.h"

// What the commands that hold runs against each other have in common.
namespace batchtime {

/// `--fail-above`, in percent; nothing if it is empty. Throws Error.
std::optional<Decimal> LimitOf(std::string_view spelling);

/// One input on its own, with the batches that a test for noise needs.
Scan ScanRun(CheckedRequest checked, const std::string& input);

Side SideOf(const Scan& scan, const std::string& input);

/// `batches` is what LeaveOutWarmUp gave, for each run. Empty if nothing was left out.
std::string SayWarmUp(const std::vector<std::int64_t>& batches);

}  // namespace batchtime
