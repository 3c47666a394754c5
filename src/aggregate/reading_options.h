#pragma once

#include <string>
#include <vector>

#include "batchtime/request.h"

// A summary keeps the options that turned its logs into samples. A log that is read in another way
// has other batches, ranks or numbers, and would differ even from its own summary.
namespace batchtime {

/// Each member is empty where the option was not given.
struct ReadingOptions {
  std::string prefix;
  std::string batch_marker;
  std::string decimal_mark;
  std::string path_labels;
  std::vector<std::string> parsers;  ///< Empty also if one of them was a file.
  std::vector<std::string> patterns;

  static ReadingOptions Of(const Request& request);
  /// Fills in what `request` leaves unsaid.
  void Complete(Request& request) const;

  /// Throws Error, naming both, unless what they read can be added or compared. One side may lack
  /// a prefix or a decimal mark that only the other's logs need.
  void RequireLike(const std::string& name, const ReadingOptions& other,
                   const std::string& other_name) const;
  /// Takes over the options that only `other` has.
  void Join(const ReadingOptions& other);

  friend bool operator==(const ReadingOptions&, const ReadingOptions&) = default;
};

}  // namespace batchtime
