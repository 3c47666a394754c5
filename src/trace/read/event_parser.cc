#include "trace/read/event_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/containers.h"
#include "base/json_extent.h"
#include "base/text.h"
#include "number/numeral.h"

namespace batchtime::trace {
namespace {

namespace ondemand = simdjson::ondemand;

/// The names of Kineto's ActivityType.h, and their older spellings.
Category CategoryNamed(std::string_view name) {
  using enum Category;
  constexpr auto kCategories = std::to_array<std::pair<std::string_view, Category>>({
      {"cpu_op", kOperator},
      {"Operator", kOperator},
      {"user_annotation", kAnnotation},
      {"python_function", kFrame},
      {"cuda_runtime", kCall},
      {"cuda_driver", kCall},
      {"glow_runtime", kCall},
      {"hpu_op", kCall},
      {"mtia_runtime", kCall},
      {"privateuse1_runtime", kCall},
      {"privateuse1_driver", kCall},
      {"xpu_runtime", kCall},
      {"xpu_driver", kCall},
      {"Runtime", kCall},
      {"kernel", kKernel},
      {"Kernel", kKernel},
      {"gpu_memcpy", kCopy},
      {"gpu_memset", kCopy},
      {"Memcpy", kCopy},
      {"Memset", kCopy},
      {"collective_comm", kCollective},
      {"mtia_ccp_events", kAccelerator},
      {"cuda_profiler_range", kCounters},
      {"cuda_event", kNoWork},
      {"cuda_sync", kNoWork},
      {"external_correlation", kNoWork},
      {"gpu_user_annotation", kNoWork},
      {"mtia_counters", kNoWork},
      {"mtia_insight", kNoWork},
      {"xpu_scope_profiler", kNoWork},
      {"xpu_sync", kNoWork},
      {"Trace", kNoWork},
      {"overhead", kNoWork},
  });
  const auto* found =
      std::ranges::find_if(kCategories, [&](const auto& known) { return known.first == name; });
  return found == kCategories.end() ? kUnknown : found->second;
}

/// As Event::phase has it; zero for one that holds nothing of use, such as a flow arrow.
char PhaseOf(std::string_view token) {
  const char phase = token.size() > 1 ? token[1] : '\0';
  switch (phase) {
    case 'X':
    case 'B':
    case 'E':
    case 'b':
    case 'e':
    case 'M':
    case 'i': return phase;
    case 'S': return 'b';  // These three are older spellings.
    case 'F': return 'e';
    case 'I': return 'i';
    default: return '\0';
  }
}

/// Appends the digits at `at` to `number`, and returns how many there were. It may overflow.
std::size_t TakeDigits(const char*& at, std::uint64_t& number) {
  const char* const start = at;
  for (; IsDigit(*at); ++at) number = number * 10 + (*at - '0');
  return at - start;
}

bool EndsNumber(char c) { return c == ',' || c == '}' || c == ' ' || c == '\n' || c == '\r'; }

/// Microseconds to nanoseconds from the digits, half to even.
Nanoseconds ReadTime(std::string_view token) {
  constexpr std::array<std::uint64_t, 4> kScales = {1000, 100, 10, 1};
  const char* at = token.data();
  std::uint64_t digits = 0;
  const std::size_t whole = TakeDigits(at, digits);
  const std::size_t decimals = *at == '.' ? TakeDigits(++at, digits) : 0;
  std::optional<std::int64_t> time;
  if (whole > 0 && whole <= 16 && decimals < kScales.size() && EndsNumber(*at)) {
    time = static_cast<Nanoseconds>(std::min<std::uint64_t>(digits * kScales[decimals], INT64_MAX));
  } else if (const Numeral read = ReadNumber(BareJsonToken(token), DecimalMark::kPoint);
             read.ok()) {
    time = read.value.WithDecimals(3).CoefficientAt(-3);
  }
  return time && IsUsableTime(*time) ? *time : kNotGiven;
}

std::int64_t ReadWhole(std::string_view token) {
  const char* at = token.data();
  std::uint64_t number = 0;
  const std::size_t digits = TakeDigits(at, number);
  if (digits > 0 && digits <= 18 && EndsNumber(*at)) return static_cast<std::int64_t>(number);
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
    end_ = array.data() + array.size();
    ondemand::document document =
        parser_.iterate(array.data(), array.size(), array.size() + simdjson::SIMDJSON_PADDING);
    for (ondemand::object object : document.get_array()) {
      if (!ReadEvent(object, events.emplace_back())) events.pop_back();
    }
    if (document.current_location().error() == simdjson::SUCCESS) {
      throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    }
  }

 private:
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
      found = interned_.emplace(token, Interned{Symbol(text), CategoryNamed(text)}).first;
    }
    return found->second;
  }

  Symbol ReadId(ondemand::value value) {
    const std::string_view token = value.raw_json_token();
    const std::int64_t number = IsDigit(token.front()) ? ReadWhole(token) : kNotGiven;
    return number != kNotGiven ? Symbol::Integer(number) : Intern(value).symbol;
  }

  /// False if the event is of no use, which it may stop reading to say.
  bool ReadEvent(ondemand::object& object, Event& event) {
    event.phase = '\0';
    for (ondemand::field field : object) {
      const char* key = field.key().raw();
      ondemand::value& value = field.value();
      if (IsKey(key, "ph\"")) {
        event.phase = PhaseOf(value.raw_json_token());
        if (event.phase == '\0') return false;
      } else if (IsKey(key, "cat\"")) {
        const Interned& category = Intern(value);
        event.category = category.category;
        event.category_name = category.symbol;
      } else if (IsKey(key, "name\"")) {
        event.name = Intern(value).symbol;
      } else if (IsKey(key, "pid\"")) {
        event.pid = ReadId(value);
      } else if (IsKey(key, "tid\"")) {
        event.tid = ReadId(value);
      } else if (IsKey(key, "ts\"")) {
        event.start = ReadTime(value.raw_json_token());
      } else if (IsKey(key, "dur\"")) {
        event.duration = ReadTime(value.raw_json_token());
      } else if (IsKey(key, "args\"")) {
        ReadArguments(value, event);
      } else if (IsKey(key, "id\"")) {
        event.async_id = Symbol(BareJsonToken(value.raw_json_token()));
      } else if (IsKey(key, "id2\"") && value.type() == ondemand::json_type::object) {
        for (ondemand::field id : value.get_object())
          event.async_id = Symbol(BareJsonToken(id.value().raw_json_token()));
      }
    }
    return event.phase != '\0' && (event.phase != 'X' || event.category != Category::kNoWork);
  }

  void ReadArguments(ondemand::value arguments, Event& event) {
    event.arguments = {arguments.raw_json_token().data(), end_};
    const bool is_slice = event.phase != 'M' && event.phase != 'i';
    if (!is_slice || !event.arguments.starts_with('{') || event.category == Category::kFrame ||
        event.category >= Category::kCounters)
      return;
    const bool launches = event.category == Category::kCall || OnDevice(event.category);
    const bool unknown = event.category == Category::kUnknown;  // Or yet to come.
    for (ondemand::field field : arguments.get_object()) {
      const char* key = field.key().raw();
      const std::string_view token = field.value().raw_json_token();
      if (token.starts_with(',') || token.starts_with("N/")) {  // No value, or a bare N/A.
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      }
      if (launches || unknown) ReadLaunchArgument(key, token, event);
      if (!launches) ReadOperatorArgument(key, token, event);
      if (unknown || event.category == Category::kKernel) ReadGraphArgument(key, token, event);
    }
  }

  static void ReadLaunchArgument(const char* key, std::string_view token, Event& event) {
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

  static void ReadOperatorArgument(const char* key, std::string_view token, Event& event) {
    constexpr std::int64_t kLastStep = 999'999'999'999;
    if (IsKey(key, "Sequence number\"")) {
      event.sequence = ReadWhole(token);
    } else if (IsKey(key, "Fwd thread id\"")) {
      event.backward = ReadWhole(token) > 0;
    } else if (IsKey(key, "step_num\"")) {
      const std::int64_t step = ReadWhole(token);
      if (step >= 0 && step <= kLastStep) event.step = step;
    } else if (IsKey(key, "avg ms\"")) {
      event.category = Category::kNoWork;  // One of the `Total ...` rows that clang appends.
    }
  }

  /// TensorFlow, XLA and ONNX Runtime name a node's type, and its path in the graph.
  static void ReadGraphArgument(const char* key, std::string_view token, Event& event) {
    if (!token.starts_with('"')) return;
    const bool path = IsKey(key, "tf_op\"") || IsKey(key, "long_name\"") || IsKey(key, "name\"");
    const bool type = IsKey(key, "op\"") || IsKey(key, "op_name\"");
    const bool fallback = IsKey(key, "hlo_category\"") || IsKey(key, "hlo_op\"");
    if (!path && !type && !fallback) return;
    const std::string_view text = BareJsonToken(token);
    if (type || (fallback && !event.operation)) event.operation = Symbol(text);
    if (!path) return;
    event.backward |= text.starts_with("gradients/") || text.starts_with("gradient_tape/") ||
                      text.find("transpose(jvp(") != std::string_view::npos;
    // As in `model/dense/MatMul:MatMul`.
    const std::size_t colon = text.rfind(':');
    if (*key != 'n' && colon != std::string_view::npos && colon + 1 < text.size() &&
        std::ranges::all_of(text.substr(colon + 1), IsWordCharacter))
      event.operation = Symbol(text.substr(colon + 1));
  }

  ondemand::parser parser_;
  TextMap<Interned> interned_;
  const char* end_ = nullptr;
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

}  // namespace batchtime::trace
