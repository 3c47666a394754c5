#include "aggregate/reading_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"
#include "batchtime/error.h"

namespace batchtime {
namespace {

struct KeptOption {
  std::string_view name;
  std::string Request::*given;
  std::string ReadingOptions::*kept;
  bool one_side_may_lack_it;
};

constexpr std::array<KeptOption, 4> kKeptOptions = {{
    {"--prefix", &Request::prefix, &ReadingOptions::prefix, true},
    {"--batch-marker", &Request::batch_marker, &ReadingOptions::batch_marker, false},
    {"--decimal-mark", &Request::decimal_mark, &ReadingOptions::decimal_mark, true},
    {"--path-labels", &Request::path_labels, &ReadingOptions::path_labels, true},
}};

bool IsGiven(const Request& request, const KeptOption& option) {
  return request.*option.given != Request().*option.given;
}

}  // namespace

ReadingOptions ReadingOptions::Of(const Request& request) {
  ReadingOptions options;
  for (const KeptOption& option : kKeptOptions) {
    if (IsGiven(request, option)) options.*option.kept = request.*option.given;
  }
  // A path means nothing on another machine, and a summary must not choose files to open.
  const auto is_path = [](const std::string& name) {
    return name.find_first_of("./") != std::string::npos;
  };
  if (std::ranges::none_of(request.parsers, is_path)) {
    options.parsers = request.parsers;
    options.patterns = request.patterns;
  }
  return options;
}

void ReadingOptions::Complete(Request& request) const {
  for (const KeptOption& option : kKeptOptions) {
    if (!IsGiven(request, option) && !(this->*option.kept).empty())
      request.*option.given = this->*option.kept;
  }
  if (request.parsers.empty() && request.patterns.empty()) {
    request.parsers = parsers;
    request.patterns = patterns;
  }
}

void ReadingOptions::RequireLike(const std::string& name, const ReadingOptions& other,
                                 const std::string& other_name) const {
  for (const KeptOption& option : kKeptOptions) {
    const std::string& ours = this->*option.kept;
    const std::string& theirs = other.*option.kept;
    if (ours == theirs || (option.one_side_may_lack_it && (ours.empty() || theirs.empty())))
      continue;
    const auto say = [&](const std::string& value) {
      return value.empty() ? fmt::format("no {}", option.name)
                           : fmt::format("{} {}", option.name, Excerpt(value));
    };
    throw Error(fmt::format("{} was read with {}, and {} with {}; read both in the same way", name,
                            say(ours), other_name, say(theirs)));
  }
}

void ReadingOptions::Join(const ReadingOptions& other) {
  Request both;
  Complete(both);
  other.Complete(both);
  *this = Of(both);
}

}  // namespace batchtime
