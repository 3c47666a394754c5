#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/containers.h"

namespace batchtime {

/// Counts the lines that look like timings, by their shape. Bounded in size.
class LineCensus {
 public:
  struct Shape {
    std::string text;  ///< With `#` for each number.
    std::int64_t count = 0;
    std::int64_t first_line = 0;
  };

  void Add(std::string_view line, std::int64_t number);
  /// Takes back a line that was added.
  void Remove(std::string_view line);
  std::vector<Shape> MostFrequent(std::size_t most) const;

 private:
  struct Occurrences {
    bool timing;
    std::int64_t count;
    std::int64_t first_line;
  };
  TextMap<Occurrences> shapes_;
};

}  // namespace batchtime
