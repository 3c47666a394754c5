#include "terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "signals.h"

namespace batchtime {
namespace {

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

std::string DescribeProgress(const Progress& progress, double seconds) {
  const auto read = static_cast<double>(progress.bytes_read);
  const auto all = static_cast<double>(progress.bytes_in_all);
  std::string text = fmt::format("{:.0f}", read / 1e6) +
                     (all > 0 ? fmt::format(" of {:.0f} MB", all / 1e6) : " MB");
  text += fmt::format(", {} of {} files", progress.files_read.load(), progress.files_in_all.load());
  if (all > read && read > 0) text += fmt::format(", {:.0f} s left", seconds * (all - read) / read);
  return text;
}

}  // namespace

bool WantsColour() { return Environment("NO_COLOR").empty() && Environment("TERM") != "dumb"; }

ProgressLine::ProgressLine(bool wanted) {
  if (wanted && isatty(STDERR_FILENO) != 0 && Environment("TERM") != "dumb")
    thread_ = std::jthread(Show);
}

void ProgressLine::Show(const std::stop_token& stop) {
  using std::chrono::milliseconds;
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  bool shown = false;
  while (!never.wait_for(lock, stop, milliseconds(shown ? 250 : 1000),
                         [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    fmt::print(stderr, "\r{}\x1B[K", DescribeProgress(ProcessProgress(), elapsed.count()));
    shown = true;
  }
  if (shown) fmt::print(stderr, "\r\x1B[K");
}

std::string Redrawn(std::string_view text) {
  winsize size{};
  int lines =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 1 ? size.ws_row - 1 : 23;
  std::string screen = "\x1B[H\x1B[?7l";  // Without wrapping, each line takes one row.
  for (; !text.empty() && lines > 0; --lines) {
    const std::string_view line = text.substr(0, text.find('\n'));
    screen.append("\x1B[2K").append(line).append("\n");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return screen + "\x1B[?7h\x1B[J";
}

}  // namespace batchtime
