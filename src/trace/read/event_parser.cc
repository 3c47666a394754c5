#include "trace/read/event_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/containers.h"
#include "base/json_extent.h"
#include "number/numeral.h"

namespace batchtime {
namespace {

namespace ondemand = simdjson::ondemand;

Category CategoryOf(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Category>, 22> kCategories = {{
      {"cpu_op", Category::kOperator},
      {"Operator", Category::kOperator},
      {"user_annotation", Category::kAnnotation},
      {"python_function", Category::kFrame},
      {"cuda_runtime", Category::kCall},
      {"cuda_driver", Category::kCall},
      {"mtia_runtime", Category::kCall},
      {"xpu_runtime", Category::kCall},
      {"xpu_driver", Category::kCall},
      {"Runtime", Category::kCall},
      {"kernel", Category::kKernel},
      {"Kernel", Category::kKernel},
      {"gpu_memcpy", Category::kCopy},
      {"gpu_memset", Category::kCopy},
      {"Memcpy", Category::kCopy},
      {"Memset", Category::kCopy},
      {"mtia_ccp_events", Category::kAccelerator},
      {"cuda_sync", Category::kNoWork},
      {"gpu_user_annotation", Category::kNoWork},
      {"cuda_profiler_range", Category::kNoWork},
      {"Trace", Category::kNoWork},
      {"overhead", Category::kNoWork},
  }};
  const auto* found =
      std::ranges::find_if(kCategories, [&](const auto& known) { return known.first == name; });
  return found == kCategories.end() ? Category::kUnknown : found->second;
}

/// Microseconds to nanoseconds from the digits, half to even.
Nanoseconds ReadTime(std::string_view token) {
  constexpr std::int64_t kLatest = std::int64_t{1} << 61;  // Differences and ends stay in range.
  const Numeral numeral = ReadNumber(BareJsonToken(token), DecimalMark::kPoint);
  if (!numeral.ok()) return kNotGiven;
  std::optional<std::int64_t> time = numeral.value.CoefficientAt(-3);
  if (!time) time = numeral.value.WithDecimals(3).CoefficientAt(-3);
  return time && *time > -kLatest && *time < kLatest ? *time : kNotGiven;
}

std::int64_t ReadWhole(std::string_view token) {
  return ParseInteger(BareJsonToken(token)).value_or(kNotGiven);
}

template <std::size_t Size>
bool IsKey(const char* raw, const char (&quoted)[Size]) {  // NOLINT(modernize-avoid-c-arrays)
  return std::memcmp(raw, quoted, Size - 1) == 0;
}

}  // namespace

class EventParser::Reader {
 public:
  void Read(std::string_view array, std::vector<Event>& events) {
    ondemand::document document =
        parser_.iterate(array.data(), array.size(), array.size() + simdjson::SIMDJSON_PADDING);
    for (ondemand::object object : document.get_array()) {
      Event event;
      ReadEvent(object, event);
      if (IsSlice(event)) events.push_back(event);
    }
    if (document.current_location().error() == simdjson::SUCCESS) {
      throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    }
  }

 private:
  static bool IsSlice(const Event& event) {
    return (event.phase == 'X' && event.category != Category::kNoWork) || event.phase == 'B' ||
           event.phase == 'E';
  }

  struct Interned {
    Symbol symbol;
    Category category;
  };

  /// By the raw token, so that only a new name is unescaped.
  const Interned& Intern(ondemand::value value) {
    const std::string_view token = BareJsonToken(value.raw_json_token());
    auto found = interned_.find(token);
    if (found == interned_.end()) {
      const std::string_view text =
          value.type() == ondemand::json_type::string ? value.get_string() : token;
      found = interned_.emplace(token, Interned{Symbol(text), CategoryOf(text)}).first;
    }
    return found->second;
  }

  void ReadEvent(ondemand::object& object, Event& event) {
    for (ondemand::field field : object) {
      const char* key = field.key().raw();
      if (IsKey(key, "ph\"")) {
        const std::string_view phase = BareJsonToken(field.value().raw_json_token());
        event.phase = phase.empty() ? '?' : phase.front();
      } else if (event.phase != 0 && !IsSlice(event)) {
        continue;
      } else if (IsKey(key, "cat\"")) {
        const Interned& category = Intern(field.value());
        event.category = category.symbol ? category.category : Category::kOperator;
        event.category_name = category.symbol;
      } else if (IsKey(key, "name\"")) {
        event.name = Intern(field.value()).symbol;
      } else if (IsKey(key, "pid\"")) {
        event.pid = Intern(field.value()).symbol;
      } else if (IsKey(key, "tid\"")) {
        event.tid = Intern(field.value()).symbol;
      } else if (IsKey(key, "ts\"")) {
        event.start = ReadTime(field.value().raw_json_token());
      } else if (IsKey(key, "dur\"")) {
        event.duration = ReadTime(field.value().raw_json_token());
      } else if (IsKey(key, "args\"") && NeedsArguments(event)) {
        ReadArguments(field.value(), event);
      }
    }
  }

  static bool NeedsArguments(const Event& event) {
    return !event.category_name || event.category == Category::kCall || OnDevice(event.category);
  }

  static void ReadArguments(ondemand::value arguments, Event& event) {
    if (arguments.type() != ondemand::json_type::object) return;
    for (ondemand::field field : arguments.get_object()) {
      const char* key = field.key().raw();
      const std::string_view token = field.value().raw_json_token();
      if (token.starts_with(',') || token.starts_with('N')) {  // No value, or a bare N/A.
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      }
      if (IsKey(key, "correlation\"")) {
        event.correlation = ReadWhole(token);
      } else if (IsKey(key, "bytes\"") || IsKey(key, "size\"")) {
        event.bytes = ReadWhole(token);
      } else if (IsKey(key, "stream\"") || IsKey(key, "device\"")) {
        const std::int64_t number = ReadWhole(token);
        if (number != kNotGiven)
          (*key == 's' ? event.stream : event.device) = Symbol::Integer(number);
      }
    }
  }

  ondemand::parser parser_;
  TextMap<Interned> interned_;
};

EventParser::EventParser() : reader_(std::make_unique<Reader>()) {}
EventParser::~EventParser() = default;

bool EventParser::Parse(std::string_view array, std::vector<Event>& events) {
  const std::size_t before = events.size();
  try {
    reader_->Read(array, events);
    return true;
  } catch (const simdjson::simdjson_error&) {
    events.resize(before);
    return false;
  }
}

}  // namespace batchtime
