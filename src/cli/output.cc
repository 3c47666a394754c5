#include "cli/output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/text.h"
#include "input/file_source.h"
#include "render/escape.h"

namespace batchtime {
namespace {

mode_t DefaultMode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

Output::Output(const std::string& path) : name_(path) {
  if (path.empty() || path == kStandardStream || path == "/dev/stdout") {
    name_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
    return;
  }
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {  // A pipe or a device cannot be replaced.
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw SystemError(name_, "write");
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) throw SystemError(name_, "write");
  // Through a link to its file, and hidden, so that reading the folder passes over it.
  std::error_code ignored;
  const std::filesystem::path target =
      exists ? std::filesystem::canonical(path, ignored) : std::filesystem::path(path);
  target_ = target.string();
  std::string temporary = (target.parent_path() / ".batchtime-XXXXXX").string();
  descriptor_ = mkstemp(temporary.data());
  if (descriptor_ < 0) throw SystemError(name_, "write");
  temporary_ = temporary;
  fchmod(descriptor_, exists ? status.st_mode & 0777 : DefaultMode());
}

Output::~Output() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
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
      throw SystemError(name_, "write");
    }
  }
}

void Output::Commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0)
    throw SystemError(name_, "write");
  temporary_.clear();
}

bool Output::is_terminal() const { return isatty(descriptor_) != 0; }

void Complain(std::string_view message) {
  std::string text;
  for (const std::string_view line : SplitKeepingBlanks(message, "\n")) {
    text += (text.empty() ? "batchtime: " : "") + Printable(line) + "\n";
  }
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace batchtime
