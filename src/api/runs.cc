#include "api/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "batchtime/error.h"
#include "number/numeral.h"

namespace batchtime {

std::optional<Decimal> LimitOf(std::string_view spelling) {
  if (spelling.empty()) return std::nullopt;
  // Without its sign, 0.05 could be meant as five percent.
  std::optional<Decimal> percent =
      ParseDecimal(spelling.substr(0, spelling.size() - (spelling.ends_with('%') ? 1 : 0)));
  if (!percent || percent->is_negative() ||
      (!spelling.ends_with('%') && !percent->is_zero() && *percent < Decimal(1))) {
    throw Error(fmt::format("--fail-above {}: give a percentage, such as 5%", Excerpt(spelling)));
  }
  return percent;
}

Scan ScanRun(CheckedRequest checked, const std::string& input) {
  checked.request.inputs = {input};
  checked.request.files_from.clear();
  ScanOptions options;
  options.for_diff = true;
  return ScanInputs(checked, options);
}

Side SideOf(const Scan& scan, const std::string& input) {
  std::error_code unreadable;
  const bool is_folder = !scan.from_summaries && std::filesystem::is_directory(input, unreadable);
  return {input, scan.summary, is_folder ? input : ""};
}

std::string SayWarmUp(const std::vector<std::int64_t>& batches) {
  const auto [fewest, most] = std::ranges::minmax(batches);
  if (most == 0) return "";
  const std::string first = most == 1        ? "the first batch"
                            : fewest == most ? fmt::format("the first {} batches", most)
                                             : fmt::format("up to {} batches at the start", most);
  return fmt::format("Warm-up is left out: {} of each run.", first);
}

}  // namespace batchtime
