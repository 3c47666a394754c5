#include "input/file_list.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <tuple>

#include "base/containers.h"
#include "input/file_source.h"

namespace batchtime {
namespace {

bool Inspect(const std::string& path, struct stat& status) {
  return (path == kStandardStream ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) ==
         0;
}

std::optional<FileIdentity> IdentityOf(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

class FileLister {
 public:
  void Add(const std::string& path, bool in_folder) {
    struct stat status {};
    if (!Inspect(path, status)) {
      // Only a link can be listed and lead nowhere, or a file that has been deleted since.
      const bool leads_nowhere = errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
      if (!in_folder || !leads_nowhere) throw SystemError(path, "open");
      dangling_.push_back(path);
      return;
    }
    if (!seen_.emplace(status.st_dev, status.st_ino).second) return;
    if (S_ISDIR(status.st_mode)) {
      AddFolder(path);
    } else if (S_ISREG(status.st_mode)) {
      files_.push_back(
          {path, in_folder, static_cast<std::uint64_t>(status.st_size), IdentityOf(status)});
    } else if (!in_folder) {
      files_.push_back({path});
    }
  }

  std::vector<ListedFile> Finish() {
    std::ranges::sort(files_, {}, &ListedFile::path);
    return std::move(files_);
  }

  std::vector<std::string>& dangling() { return dangling_; }

 private:
  void AddFolder(const std::string& path) {
    // Links come last, so that a file goes by its own name and not by `latest.log`.
    std::vector<std::pair<bool, std::string>> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) continue;
      entries.emplace_back(entry->is_symlink(error), entry->path().string());
    }
    if (error) throw Error(path + ": cannot list: " + error.message());
    std::ranges::sort(entries);
    for (const auto& [is_link, entry] : entries) Add(entry, true);
  }

  HashSet<FileIdentity> seen_;
  std::vector<ListedFile> files_;
  std::vector<std::string> dangling_;
};

}  // namespace

std::optional<FileIdentity> IdentifyFile(const std::string& path) {
  struct stat status {};
  return Inspect(path, status) ? IdentityOf(status) : std::nullopt;
}

std::optional<FileIdentity> IdentifyOpenFile(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? IdentityOf(status) : std::nullopt;
}

std::vector<ListedFile> ListFiles(std::vector<std::string> paths,
                                  std::vector<std::string>* dangling) {
  std::ranges::sort(paths);
  FileLister lister;
  for (const std::string& path : paths) lister.Add(path, false);
  if (dangling != nullptr) *dangling = std::move(lister.dangling());
  return lister.Finish();
}

}  // namespace batchtime
