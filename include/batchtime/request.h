#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What to ask of the library.
namespace batchtime {

/// How far reading has come. Another thread may look at it, and may set `stop`.
struct Progress {
  std::atomic<std::uint64_t> bytes_read{0};
  std::atomic<std::uint64_t> bytes_in_all{0};  ///< Zero for a pipe.
  std::atomic<std::uint64_t> files_read{0};
  std::atomic<std::uint64_t> files_in_all{0};
  std::atomic<bool> stop{false};  ///< Ends reading early; the report is then marked partial.
};

/// What to read and what to ask of it. Each member is spelled as its command-line option is.
struct Request {
  std::vector<std::string> inputs;  ///< Files, folders, archives, or "-" for standard input.
  std::optional<std::string> text;  ///< Read instead of `inputs`.
  std::string files_from;
  std::string path_labels;
  std::string shard;
  /// Where the answer goes. A file that is open on one of these is passed over in a folder and
  /// refused by name, since reading what is being written need never end.
  std::vector<int> output_descriptors;

  std::vector<std::string> parsers;
  /// Folders of parser files that are detected like the built-in ones, and replace them by name.
  /// The program takes them from BATCHTIME_PARSER_PATH.
  std::vector<std::string> parser_folders;
  std::vector<std::string> patterns;
  std::string prefix = "auto";
  std::string batch_marker;
  std::string decimal_mark;
  std::vector<std::string> peaks;

  std::string batch;
  std::int64_t skip = 0;
  std::vector<std::string> where;

  std::vector<std::string> metrics;
  std::vector<std::string> by;
  std::vector<std::string> across;
  std::vector<std::string> stats;
  std::vector<std::string> sections;
  std::size_t top = 0;
  std::string sort;
  std::string pivot;

  bool single_value = false;  ///< As `--value`: every metric, instead of the parser's sections.
  // A request that will not need these can save time and memory by turning them off.
  bool for_charts = true;  ///< Keep what Format::kHtml and kSvg draw.
  bool for_saving = true;  ///< Keep what Report::Save writes.
  bool follow = false;
  unsigned threads = 0;  ///< Zero for as many as there are cores, up to eight.
  Progress* progress = nullptr;
};

}  // namespace batchtime
