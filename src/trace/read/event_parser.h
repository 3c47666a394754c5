// Turns the JSON of Chrome-format events into Events, quickly.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "trace/read/event.h"

namespace batchtime::trace {

/// One per thread.
class EventParser {
 public:
  EventParser();
  EventParser(const EventParser&) = delete;
  EventParser& operator=(const EventParser&) = delete;
  ~EventParser();

  /// Appends the events of a JSON array, which 64 readable bytes must follow. False, with nothing
  /// appended, unless the text is exactly one array of objects.
  bool Parse(std::string_view array, std::vector<Event>& events);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace batchtime::trace
