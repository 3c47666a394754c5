#include "extract/apply/number_faults.h"

#include <fmt/format.h>

#include "batchtime/error.h"

namespace batchtime {
namespace {

constexpr Problem kNotFinite{"not_finite", ""};
constexpr Problem kNoNumber{"unreadable_number", ""};

}  // namespace

void ReportFaults(const Record& record, std::string_view text, const Destination& destination) {
  const CompiledRule& compiled = *record.compiled;
  const Place place{destination.source, record.line};
  for (std::size_t i = 0; i < compiled.numbers.size(); ++i) {
    const std::string name = compiled.fields[compiled.numbers[i]].name.str();
    const std::string what =
        fmt::format("{}{}{}", name.substr(name.starts_with('_') ? 1 : 0),
                    text.empty() ? "" : " in ", text.empty() ? "" : Excerpt(text));
    switch (record.numbers[i].fault) {
      case NumeralFault::kNotFinite:
        destination.diagnostics.Add(kNotFinite, place,
                                    "left out a value that is not finite: " + what);
        break;
      case NumeralFault::kMalformed:
        destination.diagnostics.Add(kNoNumber, place,
                                    "left out a value that is no number: " + what);
        break;
      case NumeralFault::kAmbiguous:
        throw Error(fmt::format(
            "{}: the comma of {} could be a decimal comma or a thousands separator; say which "
            "with --decimal-mark , or --decimal-mark .",
            place.str(), what));
      case NumeralFault::kTooLarge:
        throw Error(fmt::format("{}: {} is past the limit of {} digits and an exponent of {}",
                                place.str(), what, kMaxNumeralDigits, kMaxNumeralExponent));
      default: break;
    }
  }
}

}  // namespace batchtime
