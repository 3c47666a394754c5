#include "trace/read/nsight_database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>

#include "base/text.h"
#include "batchtime/error.h"
#include "number/numeral.h"

namespace batchtime::trace {
namespace {

constexpr std::string_view kDatabaseMagic{"SQLite format 3\0", 16};

constexpr Problem kNoWorkInDatabase{"no_work_in_database",
                                    "For rocprofv3, give its --output-format json."};

/// Whether the input is a file that SQLite can open as it lies, with no copy in memory.
bool LiesOnDisk(const Input& input, std::string_view head) {
  std::error_code unused;
  if (input.in_archive || !std::filesystem::is_regular_file(input.name, unused)) return false;
  std::string start(head.size(), '\0');
  std::ifstream(input.name, std::ios::binary).read(start.data(), std::ssize(start));
  return start == head;
}

/// A file without a write-ahead log is opened as immutable. Otherwise SQLite would want to make one
/// if the header says so, and fail in a folder that is read-only.
std::string UriOf(const std::string& path) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).string())
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", c) : std::string(1, c);
  std::error_code unused;
  const std::string log = std::filesystem::canonical(path, unused).string() + "-wal";
  return std::filesystem::exists(log, unused) ? uri : uri + "?immutable=1";
}

class Database {
 public:
  explicit Database(Input& input) : name_(input.name) {
    constexpr std::size_t kHeaderSize = 100;
    const bool on_disk = LiesOnDisk(input, input.bytes.Peek(kHeaderSize, false));
    const std::string path = on_disk ? UriOf(input.name) : ":memory:";
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &opened,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI,
                                       on_disk ? "unix-none" : nullptr);
    handle_.reset(opened);
    Check(status);
    // A view could be a query without an end.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    if (on_disk) {
      RequireWholePages(std::filesystem::file_size(input.name));
      // Without locks, which cluster file systems often lack, a write-ahead log needs this mode.
      Check(sqlite3_exec(opened, "PRAGMA locking_mode = EXCLUSIVE", nullptr, nullptr, nullptr));
      return;
    }
    bytes_ = input.bytes.ReadRest(kMaxPackedDatabaseSize, input.name);
    RequireWholePages(bytes_.size());
    constexpr std::size_t kJournalModeOffset = 18;  // A copy in memory has no write-ahead log.
    if (bytes_.size() >= kHeaderSize) bytes_.replace(kJournalModeOffset, 2, "\1\1");
    Check(sqlite3_deserialize(opened, "main", reinterpret_cast<unsigned char*>(bytes_.data()),
                              std::ssize(bytes_), std::ssize(bytes_), SQLITE_DESERIALIZE_READONLY));
  }

  sqlite3* handle() const { return handle_.get(); }

  void Check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
      Refuse(sqlite3_errmsg(handle()));
  }

 private:
  [[noreturn]] void Refuse(std::string_view cause) const {
    throw Error(fmt::format("{}: damaged SQLite database: {}; export it again", name_, cause));
  }

  /// SQLite would fill the rest of a last page with zeros.
  void RequireWholePages(std::uint64_t size) const {
    constexpr std::uint64_t kSmallestPage = 512;
    if (size % kSmallestPage != 0) Refuse("it is cut off");
  }

  std::string name_;
  std::string bytes_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

/// The rows of a table. Versions differ in their tables and columns, so a missing table has no rows
/// and a missing column no values.
class TableRows {
 public:
  TableRows(const Database& database, const char* table, const std::vector<const char*>& columns)
      : database_(database) {
    const auto exists = [&](const char* column) {
      const int status = sqlite3_table_column_metadata(database.handle(), "main", table, column,
                                                       nullptr, nullptr, nullptr, nullptr, nullptr);
      if (status != SQLITE_ERROR) database.Check(status);
      return status == SQLITE_OK;
    };
    if (!exists(nullptr)) return;
    std::string query = "SELECT ";
    for (const char* column : columns)
      query += exists(column) ? fmt::format("[{}],", column) : "NULL,";
    query += fmt::format("NULL FROM {}", table);
    sqlite3_stmt* prepared = nullptr;
    database.Check(sqlite3_prepare_v2(database.handle(), query.c_str(), -1, &prepared, nullptr));
    statement_.reset(prepared);
  }

  bool Next() {
    const int status = statement_ ? sqlite3_step(statement_.get()) : SQLITE_DONE;
    database_.Check(status);
    return status == SQLITE_ROW;
  }

  /// By position among the columns that were asked for; kNotGiven unless it is an integer.
  std::int64_t Whole(int column) const {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_INTEGER
               ? sqlite3_column_int64(statement_.get(), column)
               : kNotGiven;
  }
  std::string_view Text(int column) const {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
    return text != nullptr ? text : "";
  }

 private:
  const Database& database_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
};

/// By CUPTI's number for the kind of copy, spelled as Kineto does.
Symbol CopyName(std::int64_t kind) {
  constexpr std::array<std::string_view, 14> kDirections = {"",     "HtoD", "DtoH", "HtoA", "AtoH",
                                                            "AtoA", "AtoD", "DtoA", "DtoD", "HtoH",
                                                            "PtoP", "HtoD", "DtoH", "DtoD"};
  const bool known = kind > 0 && kind < std::ssize(kDirections);
  return Symbol(known ? fmt::format("Memcpy {}", kDirections[kind]) : "Memcpy");
}

/// PyTorch's emit_nvtx() writes `aten::mm, seq = 4, op_id = 97, sizes = [[8, 8], [8, 8]]`.
/// `arguments` is room for the event to point into.
void DescribeRange(std::string_view text, Event& event, std::string& arguments) {
  static const Regex kSuffix(R"(, (?:seq = (\d+)|op_id = |sizes = ))");
  static const Regex kSizes(R"(, sizes = (\[[][\d, ]*\]))");
  static const Regex kOperator(R"(^[a-z_]\w*::|^record_param_comms$)");
  static const Regex kBackward(R"(Backward\d*$)");
  std::array<std::string_view, 2> groups;
  event.category = Category::kAnnotation;
  if (!kSuffix.Search(text, 0, groups)) {
    event.name = Symbol(text);
    return;
  }
  const std::string_view name(text.data(), groups[0].data());
  event.name = Symbol(name);
  event.sequence = ParseInteger(groups[1]).value_or(kNotGiven);
  if (event.sequence == kNotGiven && !kOperator.Matches(name)) return;
  event.category = Category::kOperator;
  event.backward = kBackward.Matches(name);
  if (kSizes.Search(text, 0, groups))
    event.arguments = arguments = fmt::format(R"({{"Input Dims": {}}})", groups[1]);
}

class NsightReader {
 public:
  NsightReader(Input& input, const TraceBuilder::Setup& setup) : database_(input), setup_(setup) {}

  std::vector<Trace> Read() {
    for (TableRows rows(database_, "StringIds", {"id", "value"}); rows.Next();)
      strings_[rows.Whole(0)] = rows.Text(1);
    ReadWork("CUPTI_ACTIVITY_KIND_KERNEL", "demangledName", Category::kKernel,
             [&](std::int64_t id) { return Symbol(strings_[id]); });
    ReadWork("CUPTI_ACTIVITY_KIND_MEMCPY", "copyKind", Category::kCopy, CopyName);
    ReadWork("CUPTI_ACTIVITY_KIND_MEMSET", "memKind", Category::kCopy,
             [](std::int64_t /*kind*/) { return Symbol("Memset"); });
    // Unless it is asked for a graph's nodes, Nsight Systems records only the graph as a whole.
    ReadWork("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "graphId", Category::kKernel,
             [](std::int64_t id) { return Symbol(fmt::format("CUDA graph {}", id)); });
    ReadCalls();
    ReadRanges();
    if (processes_.empty()) {
      setup_.diagnostics.Add(kNoWorkInDatabase, setup_.place,
                             "this SQLite database has no kernels, CUDA calls or NVTX ranges of "
                             "Nsight Systems");
    }
    return Finish();
  }

 private:
  static constexpr int kThreadBits = 24;  // The lowest of a globalPid or globalTid.

  static Event TimedEvent(const TableRows& rows) {
    Event event;
    event.SetTimes(rows.Whole(0), rows.Whole(1));
    return event;
  }

  template <typename NameOf>
  void ReadWork(const char* table, const char* name_column, Category category,
                const NameOf& name_of) {
    HashMap<std::int64_t, Symbol> names;
    for (TableRows rows(database_, table,
                        {"start", "end", "globalPid", "correlationId", name_column, "deviceId",
                         "streamId", "bytes"});
         rows.Next();) {
      Event event = TimedEvent(rows);
      Symbol& name = names[rows.Whole(4)];
      event.category = category;
      event.correlation = rows.Whole(3);
      event.name = name ? name : name = name_of(rows.Whole(4));
      event.pid = Symbol::Integer(std::max<std::int64_t>(0, rows.Whole(5)));
      event.stream = Symbol::Integer(std::max<std::int64_t>(0, rows.Whole(6)));
      event.bytes = rows.Whole(7);
      processes_.try_emplace(rows.Whole(2) >> kThreadBits, setup_).first->second.Add(event);
    }
  }

  /// A process without a GPU, such as a data worker, joins the first that has one. Its correlations
  /// would be taken for that one's.
  void AddOnHost(Event event, std::int64_t thread) {
    const std::int64_t process = thread >> kThreadBits;
    if (processes_.empty()) processes_.try_emplace(process, setup_);
    const auto own = processes_.find(process);
    if (own == processes_.end() && processes_.begin()->first != kNotGiven >> kThreadBits)
      event.correlation = kNotGiven;
    event.pid = Symbol::Integer(process);
    event.tid = Symbol::Integer(thread & ((1 << kThreadBits) - 1));
    (own != processes_.end() ? own : processes_.begin())->second.Add(event);
  }

  void ReadCalls() {
    HashMap<std::int64_t, Symbol> names;
    for (TableRows rows(database_, "CUPTI_ACTIVITY_KIND_RUNTIME",
                        {"start", "end", "globalTid", "correlationId", "nameId"});
         rows.Next();) {
      Event event = TimedEvent(rows);
      Symbol& name = names[rows.Whole(4)];
      if (!name) {  // Without the version, as in cudaLaunchKernel_v7000.
        const std::string_view text = strings_[rows.Whole(4)];
        const std::size_t end = text.find_last_not_of(kDigits) + 1;
        name = Symbol(text.substr(0, text.substr(0, end).ends_with("_v") ? end - 2 : text.size()));
      }
      event.category = Category::kCall;
      event.correlation = rows.Whole(3);
      event.name = name;
      AddOnHost(event, rows.Whole(2));
    }
  }

  void ReadRanges() {
    // NVTX's types for ranges that are pushed and popped or started and ended. Others are marks.
    constexpr std::array<std::int64_t, 4> kRangeTypes = {59, 60, 70, 71};
    std::string arguments;
    for (TableRows rows(database_, "NVTX_EVENTS",
                        {"start", "end", "globalTid", "eventType", "text", "textId"});
         rows.Next();) {
      const bool is_range = rows.Whole(3) == kNotGiven || Contains(kRangeTypes, rows.Whole(3));
      if (!is_range || rows.Whole(1) == kNotGiven) continue;
      Event event = TimedEvent(rows);
      DescribeRange(rows.Text(4).empty() ? strings_[rows.Whole(5)] : rows.Text(4), event,
                    arguments);
      AddOnHost(event, rows.Whole(2));
    }
  }

  std::vector<Trace> Finish() {
    TableRows session(database_, "TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"});
    const Nanoseconds base_time = session.Next() ? std::max<Nanoseconds>(0, session.Whole(0)) : 0;
    std::vector<Trace> traces;
    for (auto& [process, builder] : processes_) {
      builder.trace().base_time = base_time;
      traces.push_back(builder.Finish());
    }
    // A rank may also touch device 0, so it goes by the device that it uses most.
    const auto main_device = [](const Trace& trace) {
      const auto size = [](const Stream& stream) { return stream.work.size(); };
      const auto busiest = std::ranges::max_element(trace.streams, {}, size);
      return busiest == trace.streams.end() ? Symbol() : busiest->device;
    };
    std::ranges::stable_sort(traces, {}, main_device);
    for (std::int64_t rank = 0; traces.size() > 1 && rank < std::ssize(traces); ++rank)
      traces[rank].rank = Symbol::Integer(rank);
    return traces;
  }

  Database database_;
  const TraceBuilder::Setup& setup_;
  HashMap<std::int64_t, std::string> strings_;
  std::map<std::int64_t, TraceBuilder> processes_;
};

}  // namespace

bool IsDatabase(std::string_view head) { return head.starts_with(kDatabaseMagic); }

std::vector<Trace> ReadNsightDatabase(Input& input, const TraceBuilder::Setup& setup) {
  return NsightReader(input, setup).Read();
}

}  // namespace batchtime::trace
