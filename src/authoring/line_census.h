#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/containers.h"

namespace batchtime {

/// Calls `visit(line, number)` for each line of the text that is not empty.
void ForEachLine(std::string_view text, std::int64_t first_line, char newline,
                 const std::function<void(std::string_view, std::int64_t)>& visit);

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
  struct Tally {
    bool timing;
    std::int64_t count;
    std::int64_t first_line;
  };
  TextMap<Tally> shapes_;
};

}  // namespace batchtime
