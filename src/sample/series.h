#pragma once

#include <cstdint>
#include <string_view>

#include "base/containers.h"
#include "sample/labels.h"

// What a sample measures, and how a reader names that without making its labels.

namespace batchtime {

/// A metric with the labels that belong to the sample itself. They win over those of its context.
struct Series {
  Symbol parser;
  Symbol metric;
  Symbol dimension;
  Labels labels;

  friend bool operator==(const Series&, const Series&) = default;
  // NOLINTNEXTLINE(readability-identifier-naming): Boost looks this name up.
  friend std::size_t hash_value(const Series& series) {
    return hash_value(series.labels) ^ hash_value(series.metric);
  }
};

/// A hash that is long enough to stand for what it was made from.
struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  /// Of all that this one stands for, followed by `bytes`.
  Digest Then(std::string_view bytes) const {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), low);
    return {hash.low64, hash.high64 ^ high};
  }

  friend bool operator==(const Digest&, const Digest&) = default;
  // NOLINTNEXTLINE(readability-identifier-naming): Boost looks this name up.
  friend std::size_t hash_value(const Digest& digest) { return digest.low; }
};

/// Makes the series of one record's samples on demand. A sink that has met the digest before
/// needs no series, so a label costs nothing more each time that it recurs.
class SeriesSource {
 public:
  /// Equal digests stand for equal series; the reverse need not hold.
  Digest DigestOf(std::uint32_t index) const {
    return {digest_.low + index * 0x9E37'79B9'7F4A'7C15, digest_.high};
  }
  /// Its labels go into the current Dictionary.
  virtual Series Make(std::uint32_t index) const = 0;

 protected:
  explicit SeriesSource(Digest digest) : digest_(digest) {}
  SeriesSource(const SeriesSource&) = default;
  SeriesSource& operator=(const SeriesSource&) = default;
  ~SeriesSource() = default;

 private:
  Digest digest_;
};

/// The source of a single series that has been made already.
class ReadySeries final : public SeriesSource, public Series {
 public:
  explicit ReadySeries(Series series);

  Series Make(std::uint32_t /*index*/) const override { return *this; }
};

}  // namespace batchtime
