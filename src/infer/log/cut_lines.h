// Cuts all lines of a text, on several threads. That is most of the work of inference.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "extract/fields/prefix.h"
#include "infer/log/family.h"

namespace batchtime::infer {

/// Whole lines without colour codes.
struct LogText {
  std::string_view text;
  char newline;
  const Prefix& prefix;
  /// Called on any thread.
  std::function<bool(std::string_view line, std::int64_t number)> leaves_out = {};
};

/// A line has several parts where output is glued on behind a bar.
struct LinePart {
  LogLine line;
  bool has_digits = false;  ///< If not, it has not been cut.
  bool glued = false;
  Line cut = {};
};

/// Calls `take` for each part in order. Comments and overlong lines have none.
void CutLines(const LogText& log, std::size_t threads,
              const std::function<void(const LinePart&)>& take);

}  // namespace batchtime::infer
