#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace batchtime {

enum class Format : std::uint8_t { kTable, kCsv, kTsv, kJson, kMarkdown, kHtml, kFolded, kSvg };

/// How a report is written.
struct Style {
  static constexpr int kPrecisionOfInput = -1;  ///< As many decimals as the longest addend.

  Format format = Format::kTable;
  std::vector<std::string> units;  ///< Each applies to the metrics of its dimension.
  std::optional<int> precision;    ///< Decimals.
  bool colour = false;
};

}  // namespace batchtime
