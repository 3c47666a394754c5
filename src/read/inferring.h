// Finds a parser for an input whose training steps, or whose table, no known parser reads.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "aggregate/summary.h"
#include "extract/log_reader.h"
#include "infer/inference.h"
#include "read/checked_request.h"

namespace batchtime {

/// Shared by all files and threads of a reading.
class Inferrer {
 public:
  explicit Inferrer(const CheckedRequest& checked);

  /// Looks at the start of the input, and consumes nothing. A live input is waited for until it
  /// shows enough. Without a result if known parsers will do.
  std::optional<Inference> Infer(Input& input, std::size_t threads);

  /// The request's parsers and, last, the inferred one. Files that are alike share a book.
  RuleBook& BookWith(const Inference& inference);
  /// An inferred parser that has been put into a book.
  std::optional<Summary::UsedParser> ParserNamed(Symbol name);
  /// Once nothing is being read any more.
  void ForEachBook(const std::function<void(RuleBook&)>& visit);

 private:
  struct Trial;
  /// A report knows one schema for each name, so among several files a table is named by its
  /// family.
  Inference Named(Inference table, const Input& input) const;
  Trial TryKnownParsers(const Input& input, std::string_view head);

  const CheckedRequest& checked_;
  RuleBook trial_book_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workers>> idle_workers_;  // Of the trial book.
  std::map<std::string, RuleBook> books_;               // By the inferred parser's text.
  std::map<Symbol, Summary::UsedParser> parsers_;
};

}  // namespace batchtime
