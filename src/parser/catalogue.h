#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "parser/parser.h"

namespace batchtime {

/// A parser that can be recognised before it is loaded. Thread-safe.
class KnownParser {
 public:
  /// A built-in file.
  KnownParser(std::string_view text, std::string file);
  KnownParser(Parser parser, std::string text, std::string file);

  const Signature& signature() const { return signature_; }
  /// A built-in is read without its tests; LoadParser gives those.
  const Parser& parser() const;
  const std::string& text() const { return text_; }
  const std::string& file() const { return file_; }

 private:
  std::string text_;
  std::string file_;
  Signature signature_;
  mutable std::once_flag loaded_;
  mutable std::optional<Parser> parser_;
};

/// The parsers that a reading may use, the highest priority first.
struct Catalogue {
  std::vector<std::shared_ptr<const KnownParser>> parsers = {};
  bool detects = true;  ///< Otherwise all of them apply from the first line.
  bool infers = false;  ///< Whether a parser is worked out for what none of them reads.
  std::shared_ptr<const KnownParser> inferred = {};  ///< One of them that needs no detecting.

  bool ReadsLines() const;

  /// The built-in parsers and those in `folders`, which replace them by name.
  static Catalogue Everything(const std::vector<std::string>& folders = {});
  /// The parsers for `-p` and `-e`; Everything() if there are none. Throws Error.
  static Catalogue Chosen(const std::vector<std::string>& names_or_files,
                          const std::vector<std::string>& patterns,
                          const std::vector<std::string>& folders = {});
};

/// Takes the text of a parser file. Throws Error.
std::shared_ptr<const KnownParser> LoadParser(std::string text, const std::string& file);

}  // namespace batchtime
