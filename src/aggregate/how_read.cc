#include "aggregate/how_read.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"
#include "batchtime/error.h"

namespace batchtime {
namespace {

struct ReadingOption {
  std::string_view name;
  std::string Request::*given;
  std::string HowRead::*kept;
  bool one_side_may_lack_it;
};

constexpr std::array<ReadingOption, 4> kReadingOptions = {{
    {"--prefix", &Request::prefix, &HowRead::prefix, true},
    {"--batch-marker", &Request::batch_marker, &HowRead::batch_marker, false},
    {"--decimal-mark", &Request::decimal_mark, &HowRead::decimal_mark, true},
    {"--path-labels", &Request::path_labels, &HowRead::path_labels, true},
}};

bool IsGiven(const Request& request, const ReadingOption& option) {
  return request.*option.given != Request().*option.given;
}

}  // namespace

HowRead HowRead::Of(const Request& request) {
  HowRead how;
  for (const ReadingOption& option : kReadingOptions) {
    if (IsGiven(request, option)) how.*option.kept = request.*option.given;
  }
  // A path means nothing on another machine, and a summary must not choose files to open.
  const auto is_path = [](const std::string& name) {
    return name.find_first_of("./") != std::string::npos;
  };
  if (std::ranges::none_of(request.parsers, is_path)) {
    how.parsers = request.parsers;
    how.patterns = request.patterns;
  }
  return how;
}

void HowRead::Complete(Request& request) const {
  for (const ReadingOption& option : kReadingOptions) {
    if (!IsGiven(request, option) && !(this->*option.kept).empty())
      request.*option.given = this->*option.kept;
  }
  if (request.parsers.empty() && request.patterns.empty()) {
    request.parsers = parsers;
    request.patterns = patterns;
  }
}

void HowRead::RequireLike(const std::string& name, const HowRead& other,
                          const std::string& other_name) const {
  for (const ReadingOption& option : kReadingOptions) {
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

void HowRead::Join(const HowRead& other) {
  Request both;
  Complete(both);
  other.Complete(both);
  *this = Of(both);
}

}  // namespace batchtime
