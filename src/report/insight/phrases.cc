#include "report/insight/phrases.h"

#include <fmt/format.h>

#include <cmath>

#include "number/unit.h"
#include "sample/vocabulary.h"

namespace batchtime {

std::string SayDuration(double seconds) {
  const Unit unit = ReadableUnit("s", Decimal::Approximate(std::abs(seconds)));
  const Decimal value = Decimal::Approximate(seconds).DividedBy(unit.scale);
  return fmt::format("{} {}", value.WithSignificantDigits(3).ToString(), unit.name);
}

std::string SayPercent(double fraction) { return fmt::format("{:.0f}%", 100 * fraction); }

std::string SayCount(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string SaySpot(const Spot& spot) {
  return fmt::format("batch {}{}{}", spot.batch, spot.epoch ? " of epoch " : "", spot.epoch.str());
}

std::string SayLabels(const Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ",
                        name == key::kSource ? "" : name.str() + " ", value.str());
  }
  return text;
}

}  // namespace batchtime
