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

class FileLister {
 public:
  void Add(const std::string& path, bool in_folder) {
    struct stat status {};
    if (!Inspect(path, status)) {
      if (in_folder && errno == ELOOP) return;
      throw SystemError(path, "open");
    }
    if (!seen_.emplace(status.st_dev, status.st_ino).second) return;
    if (S_ISDIR(status.st_mode)) {
      AddFolder(path);
    } else if (S_ISREG(status.st_mode)) {
      files_.push_back({path, in_folder, static_cast<std::uint64_t>(status.st_size),
                        FileIdentity(status.st_dev, status.st_ino)});
    } else if (!in_folder) {
      files_.push_back({path});
    }
  }

  std::vector<ListedFile> Finish() {
    std::ranges::sort(files_, {}, &ListedFile::path);
    return std::move(files_);
  }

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
};

}  // namespace

std::optional<FileIdentity> IdentifyFile(const std::string& path) {
  struct stat status {};
  if (!Inspect(path, status) || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

std::vector<ListedFile> ListFiles(std::vector<std::string> paths) {
  std::ranges::sort(paths);
  FileLister lister;
  for (const std::string& path : paths) lister.Add(path, false);
  return lister.Finish();
}

}  // namespace batchtime
