#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "aggregate/reading_options.h"
#include "aggregate/summary.h"
#include "query/query.h"

// docs/summary-format.md describes the file.
namespace batchtime {

inline constexpr int kSummaryVersion = 2;
inline constexpr std::string_view kSummaryMagic = R"({"batchtime_summary":)";
inline constexpr std::size_t kMaxSummarySize = std::size_t{3} << 30;

/// The same bytes for the same aggregates, however the work was split.
std::string WriteSummary(const Summary& summary, const std::string& query_text,
                         const std::optional<ReadingOptions>& reading);

struct SavedSummary {
  std::string file;
  std::string query_text;  ///< For ReadQuery.
  Summary summary;
  /// Unknown for aggregates from format 1, whose parsers also have fingerprints of another kind.
  std::optional<ReadingOptions> reading = {};
};

/// Thread-safe. It parses each distinct schema once, since shards all carry the same.
class SummaryReader {
 public:
  /// Throws Error if the text is damaged or of a newer version.
  SavedSummary Read(std::string_view text, const std::string& file);

 private:
  std::shared_ptr<const Schema> SchemaFrom(std::string_view escaped);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Schema>, std::less<>> schemas_;
};

}  // namespace batchtime
