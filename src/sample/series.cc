#include "sample/series.h"

#include <array>
#include <bit>
#include <utility>

namespace batchtime {
namespace {

Digest DigestOfSymbols(Digest digest, Symbol first, Symbol second) {
  const auto bytes = std::bit_cast<std::array<char, 2 * sizeof(Symbol)>>(std::array{first, second});
  return digest.Then({bytes.data(), bytes.size()});
}

/// The same in whatever order the labels were set.
Digest DigestOfSeries(const Series& series) {
  const Digest head =
      DigestOfSymbols(DigestOfSymbols({}, series.parser, series.metric), series.dimension, {});
  Digest sum = head;
  for (const auto& [name, value] : series.labels) {
    const Digest label = DigestOfSymbols(head, name, value);
    sum = {sum.low + label.low, sum.high + label.high};
  }
  return sum;
}

}  // namespace

ReadySeries::ReadySeries(Series series)
    : SeriesSource(DigestOfSeries(series)), Series(std::move(series)) {}

}  // namespace batchtime
