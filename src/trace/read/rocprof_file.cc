#include "trace/read/rocprof_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>

#include "base/blame.h"
#include "base/json_extent.h"
#include "batchtime/error.h"
#include "number/numeral.h"
#include "trace/read/chrome_file.h"

namespace batchtime::trace {
namespace {

constexpr std::string_view kRocprofKey = "\"rocprofiler-sdk-tool\"";

/// Steps through JSON that is too large to hold, a value at a time.
class JsonStream {
 public:
  explicit JsonStream(ByteSource& bytes) : bytes_(bytes) {}

  /// The first character of the next value or closing bracket; zero at the end of the text.
  char Peek() {
    do {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(",: \t\r\n"), rest_.size()));
    } while (rest_.empty() && Refill());
    return rest_.empty() ? '\0' : rest_.front();
  }

  /// Moves past `bracket` if it is next.
  bool Take(char bracket) {
    if (Peek() != bracket) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Whether the object or array that was entered has more; if not, it is left.
  bool HasMore(char closing) { return !Take(closing) && !ended(); }

  /// The next key or value, valid until the next call; empty if the text ends inside it.
  std::string_view TakeValue() {
    Peek();
    std::optional<std::size_t> length;
    while (!(length = JsonValueLength(rest_))) {
      if (rest_.size() > kMaxEventSize)
        throw Error(
            fmt::format("a record is larger than the limit of {} MiB", kMaxEventSize >> 20));
      if (!Refill()) return rest_ = {};
    }
    if (*length == 0) throw Error("damaged JSON at " + Excerpt(rest_.substr(0, 80)));
    return std::exchange(rest_, rest_.substr(*length)).substr(0, *length);
  }

  bool ended() { return Peek() == '\0' && rest_.empty(); }

 private:
  bool Refill() {
    constexpr std::size_t kBlock = std::size_t{256} << 10;
    const std::size_t kept = rest_.size();
    buffer_.erase(0, buffer_.size() - kept);
    buffer_.resize(kept + std::max(kBlock, kept));
    std::size_t size = kept;
    for (std::size_t got = 1; got > 0 && size < buffer_.size(); size += got)
      got = bytes_.Read(&buffer_[size], buffer_.size() - size);
    buffer_.resize(size);
    rest_ = buffer_;
    return size > kept;
  }

  ByteSource& bytes_;
  std::string buffer_;
  std::string_view rest_;  // Always the end of the buffer.
};

/// The tables and records of one process. Records name things by number, and the tables may come
/// after them.
class RocprofProcess {
 public:
  /// `list` is the path of the array that has this element.
  void Add(std::string_view list, std::string_view element) {
    if (list == "buffer_records.kernel_dispatch") {
      Parse(element);
      AddRecord(Category::kKernel, Whole({"dispatch_info", "kernel_id"}),
                Whole({"dispatch_info", "agent_id", "handle"}),
                Whole({"dispatch_info", "queue_id", "handle"}));
    } else if (list == "buffer_records.memory_copy") {
      Parse(element);
      AddRecord(Category::kCopy, Whole({"bytes"}), Whole({"dst_agent_id", "handle"}),
                Whole({"src_agent_id", "handle"}));
    } else if (list == "buffer_records.hip_api" || list == "buffer_records.marker_api" ||
               list == "buffer_records.rccl_api") {
      Parse(element);
      AddRecord(list.ends_with("hip_api") ? Category::kCall : Category::kAnnotation,
                Whole({"operation"}), Whole({"kind"}), Whole({"thread_id"}));
    } else {
      AddToTable(list, element);
    }
  }

  Trace Finish(const TraceBuilder::Setup& setup) {
    TraceBuilder builder(setup);
    for (; !records_.empty(); records_.pop_front()) builder.Add(EventOf(records_.front()));
    return builder.Finish();
  }

 private:
  struct Record {
    Category category;
    Nanoseconds start;
    Nanoseconds end;
    std::int64_t correlation;
    std::int64_t what;   // A kernel's id, a copy's bytes, or a call's operation.
    std::int64_t owner;  // A kernel's agent, a copy's destination, or a call's kind.
    std::int64_t lane;   // A kernel's queue, a copy's source, or a call's thread.
  };
  using Path = std::initializer_list<std::string_view>;

  void Parse(std::string_view element) {
    if (const auto fault = tree_.Parse(element)) {
      throw Error(fmt::format("damaged record {}: {}", Excerpt(element.substr(fault->offset, 80)),
                              fault->cause));
    }
  }
  std::string_view Text(Path path) const {
    const JsonTree::Node* node = &tree_.root();
    for (const std::string_view key : path) node = tree_.Member(node, key);
    return node != nullptr ? node->text : "";
  }
  std::int64_t Whole(Path path) const { return ParseInteger(Text(path)).value_or(kNotGiven); }

  void AddRecord(Category category, std::int64_t what, std::int64_t owner, std::int64_t lane) {
    records_.push_back({category, Whole({"start_timestamp"}), Whole({"end_timestamp"}),
                        Whole({"correlation_id", "internal"}), what, owner, lane});
  }

  void AddToTable(std::string_view list, std::string_view element) {
    constexpr std::int64_t kGpuAgent = 2;
    if (list == "agents") {
      Parse(element);
      if (Whole({"type"}) == kGpuAgent)
        gpus_.try_emplace(Whole({"id", "handle"}), Symbol::Integer(std::ssize(gpus_)));
    } else if (list == "kernel_symbols") {
      Parse(element);
      const std::string_view formatted = Text({"formatted_kernel_name"});
      kernels_[Whole({"kernel_id"})] = formatted.empty() ? Text({"kernel_name"}) : formatted;
    } else if (list == "strings.marker_api") {
      Parse(element);
      markers_[Whole({"key"})] = Symbol(UnescapeJson(Text({"value"})));
    } else if (list == "strings.buffer_records") {
      Parse(element);
      if (const JsonTree::Node* names = tree_.Member(&tree_.root(), "operations")) {
        std::int64_t operation = 0;
        for (const JsonTree::Node& name : tree_.Children(*names))
          operations_[{kinds_, operation++}] = Symbol(name.text);
      }
      ++kinds_;
    }
  }

  Event EventOf(const Record& record) {
    const auto gpu = [&](std::int64_t agent) {
      const auto found = gpus_.find(agent);
      return found == gpus_.end() ? Symbol() : found->second;
    };
    Event event;
    event.category = record.category;
    event.correlation = record.correlation;
    event.SetTimes(record.start, record.end);
    event.tid = Symbol::Integer(record.lane);
    if (record.category == Category::kKernel) {
      Symbol& name = kernel_names_[record.what];
      const std::string& spelled = kernels_[record.what];
      if (!name)
        name =
            Symbol(spelled.empty() ? fmt::format("kernel {}", record.what) : UnescapeJson(spelled));
      event.name = name;
      event.pid = gpu(record.owner) ? gpu(record.owner) : Symbol::Integer(record.owner);
    } else if (record.category == Category::kCopy) {
      const Symbol from = gpu(record.lane);
      const Symbol to = gpu(record.owner);
      event.name = Symbol(fmt::format("Memcpy {}to{}", from ? 'D' : 'H', to ? 'D' : 'H'));
      event.pid = to ? to : from;
      event.tid = event.name;  // Copy engines are no queues; each direction has a lane.
      event.bytes = record.what;
    } else {
      const auto marker = markers_.find(record.correlation);
      const bool marked = record.category == Category::kAnnotation && marker != markers_.end();
      event.name = marked ? marker->second : operations_[{record.owner, record.what}];
    }
    return event;
  }

  JsonTree tree_;
  std::deque<Record> records_;
  HashMap<std::int64_t, Symbol> gpus_;
  HashMap<std::int64_t, std::string> kernels_;  // Every kernel that was loaded; few ever run.
  HashMap<std::int64_t, Symbol> kernel_names_;
  HashMap<std::int64_t, Symbol> markers_;
  HashMap<std::pair<std::int64_t, std::int64_t>, Symbol> operations_;
  std::int64_t kinds_ = 0;
};

/// The members of an object that has been entered. Lists lie at most one object further down.
void ReadRocprofMembers(JsonStream& json, const std::string& prefix, RocprofProcess& process) {
  while (json.HasMore('}')) {
    const std::string path = prefix + std::string(BareJsonToken(json.TakeValue()));
    if (prefix.empty() && json.Take('{')) {
      ReadRocprofMembers(json, path + ".", process);
    } else if (json.Take('[')) {
      while (json.HasMore(']')) {
        const std::string_view element = json.TakeValue();
        if (element.starts_with('{')) process.Add(path, element);
      }
    } else {
      json.TakeValue();
    }
  }
}

}  // namespace

bool IsRocprofFile(std::string_view head) {
  head = SkipJsonSpace(head);
  return head.starts_with('{') && SkipJsonSpace(head.substr(1)).starts_with(kRocprofKey);
}

std::vector<Trace> ReadRocprofFile(Input& input, const TraceBuilder::Setup& setup) {
  JsonStream json(input.bytes);
  std::vector<Trace> traces;
  json.Take('{');
  json.TakeValue();
  const bool listed = json.Take('[');
  while (json.Take('{')) {
    RocprofProcess process;
    WithCulprit(input.name, [&] { ReadRocprofMembers(json, "", process); });
    traces.push_back(process.Finish(setup));
  }
  if (!json.Take(listed ? ']' : '}'))
    setup.diagnostics.Add(kCutTrace, setup.place, "the trace is cut off");
  for (std::int64_t rank = 0; traces.size() > 1 && rank < std::ssize(traces); ++rank)
    traces[rank].rank = Symbol::Integer(rank);
  return traces;
}

}  // namespace batchtime::trace
