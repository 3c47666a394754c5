// What a log says of the sizes of its run.
#pragma once

#include <string_view>
#include <vector>

#include "infer/log/number.h"

namespace batchtime::infer {

/// Each is zero where the log does not say.
struct Settings {
  /// `rest` is what follows the number in its line.
  void Note(const Number& number, std::string_view rest);

  double batch_size = 0;
  bool is_batch_whole = true;  ///< Nothing suggests that a step has several batches of that size.
  double tokens_per_step = 0;
  double steps_per_epoch = 0;  ///< Negative if it says several things.
  std::vector<double> epoch_counts;
};

/// Whether the number says which epoch it is, and not how many there are or how long each is.
bool NumbersEpoch(const Number& number);

}  // namespace batchtime::infer
