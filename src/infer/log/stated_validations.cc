#include "infer/log/stated_validations.h"

#include <algorithm>

#include "infer/log/time_columns.h"

namespace batchtime::infer {

std::optional<std::vector<StatedValidation>> FindStatedValidations(const Survey& survey,
                                                                   std::size_t order) {
  const auto times_validation = [](const Column& column) {
    return IsSpentTime(column) && column.name().quantity == Quantity::kTime &&
           column.name().Has(sense::kEvaluation);
  };
  std::vector<StatedValidation> validations;
  bool validates = false;
  for (const Family& family : survey.families) {
    if (!family.evaluates || !family.Has(sense::kScore) || family.RecordsUpTo(order) == 0) continue;
    const auto time = std::ranges::find_if(family.columns, times_validation);
    validates = true;
    if (time != family.columns.end()) validations.push_back({&family, &*time});
  }
  return validates && validations.empty() ? std::nullopt : std::optional(validations);
}

std::string AddUpValidations(std::span<const StatedValidation> validations, RuleText& rule,
                             Draft& draft) {
  // Each rule that takes them off has a sum of its own.
  const std::string sum = rule.family().bar ? "_validated_under_bar" : "_validated";
  std::string so_far = "(" + sum + " or 0)";
  for (const auto& [family, time] : validations) {
    RuleText& validating = draft.RuleFor(*family);
    validating.once = true;
    validating.Set(sum, so_far + " + " + validating.Seconds(*time, ScaleOf(*time), "_validation"));
  }
  rule.Set(sum, "0");
  return so_far;
}

}  // namespace batchtime::infer
