#include "read/marker_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "batchtime/error.h"

namespace batchtime {

void CheckMarkerApplies(const std::vector<const Parser*>& used, bool named,
                        const Destination& destination) {
  constexpr Problem kUnusedMarker{"unused_marker", ""};
  const auto unmarked = std::ranges::find_if_not(used, &Parser::CanFollowMarker);
  if (unmarked == used.end()) return;
  const std::string message = fmt::format(
      "--batch-marker does not apply to {}: printed means, JSON and traces keep their own batches",
      (*unmarked)->signature.name.str());
  if (named && std::ranges::none_of(used, &Parser::CanFollowMarker))
    throw Error(destination.source.str() + ": " + message);
  destination.diagnostics.Add(kUnusedMarker, {destination.source}, message);
}

}  // namespace batchtime
