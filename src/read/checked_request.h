#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "batchtime/request.h"
#include "extract/compile/rule_book.h"
#include "input/file_list.h"
#include "parser/catalogue.h"
#include "query/query.h"
#include "trace/peaks.h"

// From the text of options to the values that the layers take.
namespace batchtime {

struct ShardChoice {
  std::int64_t index;
  std::int64_t count;
};

/// A request whose options have been parsed, once. The constructor throws Error.
struct CheckedRequest {
  explicit CheckedRequest(const Request& raw);

  Request request;
  Catalogue catalogue;
  ExtractOptions extract;
  trace::Peaks peaks;
  Query query;
  std::optional<Pattern> path_labels;
  std::optional<ShardChoice> shard;
  std::size_t threads;
  bool live;  ///< Whether results are wanted while the input is still arriving.
};

/// The inputs with those of `--files-from`, or a name for the request's own text. Throws Error if
/// there are none.
std::vector<std::string> InputPaths(const Request& request);

}  // namespace batchtime
