#pragma once

#include <optional>
#include <string_view>

#include "api/contents.h"
#include "number/decimal.h"
#include "read/scan_alike.h"
#include "report/compare/levels.h"

// What the commands that hold runs against each other have in common.
namespace batchtime {

/// `--fail-above`, in percent; nothing if it is empty. Throws Error.
std::optional<Decimal> LimitOf(std::string_view spelling);

Side SideOf(const Scan& scan, const RunInput& run);

/// Sets what a diff and a trend share: the gate's sentences, or without a gate warnings for what
/// has no partner; and the word on warm-up under the document that `make` gives. `warm_ups` is what
/// LeaveOutWarmUp gave for each run.
void FinishComparison(Report::Contents& contents,
                      const std::optional<std::vector<std::string>>& failures,
                      const std::vector<std::string>& unpaired,
                      const std::vector<std::int64_t>& warm_ups,
                      const std::function<Document(Audience)>& make);

}  // namespace batchtime
