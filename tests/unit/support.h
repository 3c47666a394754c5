#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "batchtime/request.h"

namespace batchtime {

struct ShortCutCounts;

struct Engine {
  std::size_t chunk_size;
  unsigned threads;
  bool plain;  ///< RE2 on every line, with no cache and no shortcut.
  ShortCutCounts* counts = nullptr;
};

struct Extraction {
  std::vector<std::string> samples;  ///< Each with its line, labels and value, in order.
  std::vector<std::string> warnings;
  std::string error;

  friend bool operator==(const Extraction&, const Extraction&) = default;
};

/// Reads `request.text`. Without a metric in the request, every metric and label is read.
Extraction ExtractWith(const Request& request, const Engine& engine);

}  // namespace batchtime
