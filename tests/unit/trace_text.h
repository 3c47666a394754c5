// Writes small traces for tests, and asks questions of them. Times are microseconds.
#pragma once

#include "unit/run_files.h"

namespace batchtime::trace_test {

using runs_test::Lines;

class TraceText {
 public:
  /// Later host events go to this thread.
  TraceText& OnThread(int thread) {
    thread_ = thread;
    return *this;
  }
  /// `arguments` are the members of a JSON object.
  TraceText& Host(std::string_view category, std::string_view name, int start, int end,
                  std::string_view arguments = "") {
    return Slice(category, name, 9, thread_, start, end, arguments);
  }
  TraceText& Op(std::string_view name, int start, int end, std::string_view arguments = "") {
    return Host("cpu_op", name, start, end, arguments);
  }
  TraceText& Forward(std::string_view name, int start, int end, int sequence) {
    return Op(name, start, end, fmt::format(R"("Sequence number":{},"Fwd thread id":0)", sequence));
  }
  TraceText& Backward(std::string_view node, int start, int end, int sequence) {
    return Op(fmt::format("autograd::engine::evaluate_function: {}", node), start, end,
              fmt::format(R"("Sequence number":{},"Fwd thread id":1)", sequence));
  }
  TraceText& Range(std::string_view name, int start, int end) {
    return Host("user_annotation", name, start, end);
  }
  TraceText& Step(int number, int start, int end) {
    return Range(fmt::format("ProfilerStep#{}", number), start, end);
  }
  TraceText& Module(std::string_view name, int start, int end) {
    return Host("python_function", fmt::format("nn.Module: {}", name), start, end);
  }
  /// Has the next correlation, and no call.
  TraceText& Kernel(std::string_view name, int start, int end, int stream = 7,
                    std::string_view arguments = "") {
    return Slice("kernel", name, 0, stream, start, end,
                 fmt::format(R"("correlation":{}{}{})", ++correlation_,
                             arguments.empty() ? "" : ",", arguments));
  }
  /// A call of one microsecond at `time`, and its kernel.
  TraceText& Launch(int time, std::string_view name, int start, int end, int stream = 7,
                    std::string_view arguments = "") {
    return Call(time, time + 1).Kernel(name, start, end, stream, arguments);
  }
  /// Launches the kernel that is added next.
  TraceText& Call(int start, int end) {
    return Host("cuda_runtime", "cudaLaunchKernel", start, end,
                fmt::format(R"("correlation":{})", correlation_ + 1));
  }
  TraceText& Raw(std::string_view event) {
    events_.emplace_back(event);
    return *this;
  }

  std::string str(int rank = 0) const {
    return fmt::format(R"({{"distributedInfo":{{"rank":{}}},"traceEvents":[{}]}})", rank,
                       fmt::join(events_, ",\n"));
  }

 private:
  TraceText& Slice(std::string_view category, std::string_view name, int pid, int tid, int start,
                   int end, std::string_view arguments) {
    return Raw(fmt::format(
        R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
        category, name, pid, tid, start, end - start, arguments));
  }

  Lines events_;
  int thread_ = 1;
  int correlation_ = 0;
};

inline Report ReportOn(const std::string& text, const std::string& options) {
  Request request = runs_test::RequestOf(options + " -p kineto");
  request.text = text;
  return Summarize(request);
}

/// The rows' labels and sums in microseconds or base units, as "a b 12, a c 3".
inline std::string SumsOf(const Report& report, std::string_view keys) {
  Style style;
  style.units = {"us"};
  style.format = Format::kTsv;
  const std::string text = report.Render(style);
  const auto cells = [](std::string_view line) {
    Lines all(1);
    for (const char c : line) c == '\t' ? void(all.emplace_back()) : all.back().push_back(c);
    return all;
  };
  const std::vector<std::string_view> lines = SplitUntrimmed(text, "\n");
  const Lines header = cells(lines.front());
  std::string rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const Lines row = cells(lines[i]);
    const auto cell = [&](std::string_view name) {
      const std::string& value = row.at(std::ranges::find(header, name) - header.begin());
      return value.empty() ? "-" : value;
    };
    if (i > 1) rows += ", ";
    for (const std::string_view name : Split(keys, ",")) rows += cell(name) + " ";
    rows += cell("sum");
  }
  return rows;
}

inline std::string Sums(const std::string& text, const std::string& metric, const std::string& keys,
                        const std::string& options = "") {
  return SumsOf(ReportOn(text, fmt::format("-m {} {}{} {}", metric, keys.empty() ? "" : "--by ",
                                           keys, options)),
                keys);
}

}  // namespace batchtime::trace_test
