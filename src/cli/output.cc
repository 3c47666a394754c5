#include "output.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <system_error>

#include "batchtime/batchtime.h"
#include "signals.h"

namespace batchtime {
namespace {

namespace fs = std::filesystem;

mode_t DefaultMode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

bool IsDescriptorLink(const fs::path& path) {
  return fnmatch("/proc/*/fd/*", path.c_str(), 0) == 0;
}

/// Follows links, also to a file that is not there yet. It stops at the link that stands for a
/// descriptor, since what that leads to belongs to whoever opened it.
fs::path ResolveLinks(fs::path path) {
  constexpr int kMostLinks = 40;  // As in Linux, which then refuses the path.
  std::error_code error;
  path = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (error) break;
    path = folder / path.filename();
    const fs::path next = fs::read_symlink(path, error);
    if (error || IsDescriptorLink(path)) break;
    path = folder / next;
  }
  return path;
}

/// The names in /dev matter where /proc is not mounted.
std::optional<int> OwnDescriptor(const fs::path& resolved) {
  if (resolved == "/dev/stdout") return STDOUT_FILENO;
  if (resolved == "/dev/stderr") return STDERR_FILENO;
  std::error_code ignored;
  const fs::path folder = resolved.parent_path();
  if (folder != "/dev/fd" && folder != fs::canonical("/proc/self/fd", ignored)) return std::nullopt;
  const std::string name = resolved.filename();
  int number = -1;
  const char* const end = name.data() + name.size();
  return std::from_chars(name.data(), end, number).ptr == end ? number : -1;
}

}  // namespace

Output::Output(const std::string& path) : name_(path) {
  if (path.empty() || path == "-") {
    name_ = "standard output";
    Borrow(STDOUT_FILENO);
  } else if (const fs::path resolved = ResolveLinks(path);
             const auto own = OwnDescriptor(resolved)) {
    Borrow(*own);
  } else {
    target_ = resolved;
    OpenTarget();
  }
}

Output::~Output() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  ForgetOnSignal(temporary_.c_str());
}

void Output::Borrow(int descriptor) {
  // Only a descriptor that the caller passed on may be written to. Our own all close on exec.
  const bool inherited = (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) == 0;
  descriptor_ = fcntl(inherited ? descriptor : -1, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (descriptor_ < 0) Fail();
}

void Output::OpenTarget() {
  struct stat status {};
  const bool exists = stat(target_.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) Fail();
  if (IsDescriptorLink(target_) || (exists && !S_ISREG(status.st_mode))) {
    descriptor_ = open(target_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor_ < 0) Fail();
    return;
  }
  if (exists && access(target_.c_str(), W_OK) != 0) Fail();
  // Hidden, so that reading the folder passes over it.
  temporary_ = target_.parent_path() / ".batchtime-XXXXXX";
  descriptor_ = mkostemp(temporary_.data(), O_CLOEXEC);
  if (descriptor_ < 0) Fail();
  RemoveOnSignal(temporary_.c_str());
  fchmod(descriptor_, exists ? status.st_mode & 0777 : DefaultMode());
}

void Output::Fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw Error(name_ + ": cannot write: " + cause);
}

void Output::Write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      throw ClosedPipe();
    } else if (pollfd waited{descriptor_, POLLOUT, 0}; errno == EAGAIN) {
      poll(&waited, 1, -1);
    } else if (errno != EINTR) {
      Fail();
    }
  }
}

void Output::Commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) Fail();
  ForgetOnSignal(temporary_.c_str());
  temporary_.clear();
}

bool Output::is_terminal() const { return isatty(descriptor_) != 0; }

void Complain(std::string_view message) {
  std::string text;
  std::istringstream lines{std::string(message)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) text += (text.empty() ? "batchtime: " : "") + Printable(line) + "\n";
  }
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace batchtime
