#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "parser/catalogue.h"
#include "sample/diagnostics.h"

// A job often prints its result into its log, as JSON. Both are read.
namespace batchtime {

inline constexpr std::size_t kMaxDocumentSize = std::size_t{1} << 30;
/// A signature must be within so many bytes of the start.
inline constexpr std::size_t kSignatureReach = std::size_t{64} << 10;

/// Collects those JSON documents among a log's lines that have the signature of a parser with
/// `reads = "json"`. It keeps nothing else, and passes over text without a brace at memchr's speed.
class DocumentFinder {
 public:
  DocumentFinder(const Catalogue& catalogue, Symbol source, Diagnostics& diagnostics);

  /// Whole lines, in the order of the log.
  void Take(std::string_view text, std::int64_t first_line);
  /// The sound documents, one after another, by their parser's place in the catalogue. One that
  /// is damaged or cut off gives a warning.
  std::map<std::size_t, std::string> Finish();

 private:
  struct Open {
    std::int64_t line;
    std::string text = {};
    int depth = 0;
    bool judged = false;
    std::optional<std::size_t> parser = {};
  };

  std::size_t FindStart(std::string_view text) const;
  /// Takes the open document's lines from the start of `text`.
  void Continue(std::string_view& text);
  void Judge();
  void Close();

  const Catalogue& catalogue_;
  Symbol source_;
  Diagnostics& diagnostics_;
  bool any_reads_documents_;
  std::optional<Open> open_;
  int foreign_documents_ = 0;
  std::map<std::size_t, std::string> documents_;
};

}  // namespace batchtime
