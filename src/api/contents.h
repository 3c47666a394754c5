#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/own_dictionary.h"
#include "batchtime/batchtime.h"
#include "input/file_list.h"
#include "read/scan.h"
#include "report/document.h"

// What the public calls put behind a Report.
namespace batchtime {

struct Report::Contents {
  /// Holds the text of every Symbol below, so it must stay first.
  std::shared_ptr<Dictionary> dictionary = OwnDictionary::Current();
  /// Throws Error if there is nothing to show.
  std::function<Document(Audience)> document = {};
  std::function<std::string()> save = {};
  batchtime::Diagnostics diagnostics;
  std::vector<FileIdentity> files;
  std::size_t threads = 1;
  std::vector<std::string> regressions = {};
  /// For Report::Number, where that is not the document for programs.
  std::function<Document()> document_for_value = {};
  std::string value_column = {};  ///< The figure that `--value` prints, if not the first.
};

/// The plain report of a scan.
Report ReportOf(Scan scan, bool saves);

}  // namespace batchtime
