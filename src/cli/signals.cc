#include "signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>

namespace batchtime {
namespace {

// A handler may touch nothing but lock-free atomics.
Progress process_progress;
std::atomic<bool> stops_reading = false;
std::atomic<std::chrono::steady_clock::duration> first_signal_at;
std::array<std::atomic<const char*>, 2> temporary_files;  // Of -o and --save.

/// timeout(1) signals the process and then its whole group. Those two are one request.
bool IsFirstRequest() {
  constexpr std::chrono::milliseconds kSameRequest{100};
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  std::chrono::steady_clock::duration first{};
  return first_signal_at.compare_exchange_strong(first, now) || now - first < kSameRequest;
}

void OnSignal(int number) {
  if (number != SIGHUP && stops_reading && IsFirstRequest()) {
    process_progress.stop = true;
    return;
  }
  for (const char* path : temporary_files) {
    if (path != nullptr) unlink(path);
  }
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

void ReplaceTemporary(const char* old_path, const char* new_path) {
  for (std::atomic<const char*>& slot : temporary_files) {
    if (const char* expected = old_path; slot.compare_exchange_strong(expected, new_path)) return;
  }
}

}  // namespace

void HandleSignals() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  struct sigaction action {};
  action.sa_handler = OnSignal;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) sigaction(SIGHUP, &action, nullptr);
}

void StopReadingOnSignal() { stops_reading = true; }

Progress& ProcessProgress() { return process_progress; }

void RemoveOnSignal(const char* path) { ReplaceTemporary(nullptr, path); }

void ForgetOnSignal(const char* path) { ReplaceTemporary(path, nullptr); }

}  // namespace batchtime
