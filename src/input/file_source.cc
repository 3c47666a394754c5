#include "input/file_source.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <thread>

#include "input/input.h"

namespace batchtime {

Error SystemError(std::string_view path, std::string_view action) {
  return Error(
      fmt::format("{}: cannot {}: {}", path, action, std::generic_category().message(errno)));
}

FileSource::FileSource(std::string path, const ReadControl& control)
    : path_(std::move(path)), control_(control) {
  Open();
}

FileSource::~FileSource() {
  close(descriptor_);
  if (rotated_ >= 0) close(rotated_);
}

void FileSource::Open() {
  const int descriptor =
      path_ == kStandardStream ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw SystemError(path_, "open");
  if (rotated_ >= 0) close(rotated_);
  rotated_ = std::exchange(descriptor_, descriptor);
  struct stat status {};
  regular_ = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
#ifdef F_SETPIPE_SZ
  // The default 64 KiB makes writer and reader take turns. A refusal costs only speed.
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
#endif
}

void FileSource::DrainRotated() {
  if (rotated_ < 0 || !(last_bytes_.empty() || last_bytes_.ends_with('\n'))) return;
  constexpr std::size_t kAtOnce = std::size_t{64} << 10;
  const off_t offset = lseek(rotated_, 0, SEEK_CUR);
  std::string text(kAtOnce, '\0');
  text.resize(std::max<ssize_t>(pread(rotated_, text.data(), kAtOnce, offset), 0));
  const std::size_t last_end = text.rfind('\n');
  if (last_end != std::string::npos || text.size() < kAtOnce) text.resize(last_end + 1);
  lseek(rotated_, std::ssize(text), SEEK_CUR);
  inserted_ = std::move(text);
}

bool FileSource::HasGrown() {
  DrainRotated();
  if (!inserted_.empty()) return true;
  const off_t offset = lseek(descriptor_, 0, SEEK_CUR);
  std::string again(last_bytes_.size(), '\0');
  struct stat opened {};
  struct stat named {};
  // A job writes to the old file until it reopens the name, so the new one counts once it has
  // text. It is looked at first: what the old one holds after that is all from before the switch.
  const bool named_has_text =
      path_ != kStandardStream && stat(path_.c_str(), &named) == 0 && named.st_size > 0;
  if (fstat(descriptor_, &opened) != 0) throw SystemError(path_, "read");
  const bool intact =
      pread(descriptor_, again.data(), again.size(), offset - std::ssize(again)) >= 0 &&
      again == last_bytes_ && opened.st_size >= offset;
  if (intact && opened.st_size > offset) return true;
  if (!intact) {
    lseek(descriptor_, 0, SEEK_SET);
  } else if (named_has_text && named.st_ino != opened.st_ino) {
    Open();
  } else {
    return false;
  }
  last_bytes_.clear();
  inserted_.assign(1, '\0');  // Ends the old file's last line without counting as a line.
  return true;
}

bool FileSource::Ready(std::chrono::milliseconds patience) {
  if (control_.stopped() || !inserted_.empty()) return true;
  if (!regular_) {
    pollfd waited{descriptor_, POLLIN, 0};
    return poll(&waited, 1, static_cast<int>(patience.count())) > 0;
  }
  if (!control_.follow || HasGrown()) return true;
  std::this_thread::sleep_for(patience);
  return HasGrown();
}

std::size_t FileSource::Read(char* out, std::size_t capacity) {
  constexpr std::chrono::milliseconds kLookForStopEvery{200};
  constexpr std::size_t kRemembered = 256;
  const bool following = regular_ && control_.follow;
  for (;;) {
    if (!Ready(kLookForStopEvery)) continue;
    if (control_.stopped()) return 0;
    if (!inserted_.empty()) {
      const std::size_t size = inserted_.copy(out, capacity);
      inserted_.erase(0, size);
      return size;
    }
    const ssize_t result = read(descriptor_, out, capacity);
    if (result < 0 && errno != EINTR && errno != EAGAIN) throw SystemError(path_, "read");
    if (result < 0 || (result == 0 && following)) continue;
    const auto size = static_cast<std::size_t>(result);
    if (control_.bytes_read != nullptr) *control_.bytes_read += size;
    if (following)
      last_bytes_ = std::string_view(out, size).substr(size - std::min(size, kRemembered));
    return size;
  }
}

std::string ReadTextFile(const std::string& path, std::size_t limit) {
  std::string text;
  Diagnostics diagnostics;
  ForEachInput(path, {}, diagnostics,
               [&](Input& input) { text = input.bytes.ReadRest(limit, path); });
  if (diagnostics.partial()) throw Error(diagnostics.entries().front().str());
  return text;
}

}  // namespace batchtime
