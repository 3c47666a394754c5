#pragma once

#include <functional>
#include <vector>

#include "aggregate/aggregator.h"
#include "aggregate/reading_options.h"
#include "aggregate/summary_file.h"
#include "extract/log_reader.h"
#include "read/checked_request.h"

// From a request to aggregates, whether its inputs are logs or saved summaries.
namespace batchtime {

/// The aggregates of a request's inputs.
struct Scan {
  Summary summary;
  Query query;        ///< The request's, completed by that of any saved summary.
  Query saved_query;  ///< The one that the aggregates were made for.
  std::vector<FileIdentity> files;
  std::size_t threads = 1;
  bool from_summaries = false;
  std::optional<ReadingOptions> reading = {};  ///< Unknown for summaries of format 1.
};

struct ScanOptions {
  bool for_diff = false;
  LogObserver* observer = nullptr;
  SampleSink* also = nullptr;  ///< Gets every block too, a file at a time.
  /// Called whenever a followed input has been read as far as it goes.
  std::function<void(Aggregator&)> on_pause = {};
};

/// Throws Error if nothing is recognised, or the query names what no parser has.
Scan ScanInputs(const CheckedRequest& checked, const ScanOptions& options = {});

/// The same for a file that is known to be a summary, without the cost of getting ready for logs.
Scan ScanSummaryFile(const CheckedRequest& checked, const std::string& path, SummaryReader& reader,
                     const ScanOptions& options);

}  // namespace batchtime
