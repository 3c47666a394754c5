// What the parts of report/insight hand to the opening of a report.
#pragma once

#include <string>

namespace batchtime {

/// One thing that a report says in words. Its figures are the tables' own.
struct Finding {
  /// The seconds that it is about, on one rank. The finding with the most leads the report.
  double at_stake = 0;
  std::string sentence;   ///< Without the full stop.
  std::string more = {};  ///< The options that show more, such as `--section wall-clock`.
  /// False where it only says where the time went, as it would of a healthy run.
  bool stands_out = true;
};

}  // namespace batchtime
