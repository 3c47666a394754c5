#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// From the paths that a user names to the files that they stand for.
namespace batchtime {

/// Device and inode: the same for every path to one file.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

/// Nothing unless `path` is a regular file; "-" is standard input.
std::optional<FileIdentity> IdentifyFile(const std::string& path);
std::optional<FileIdentity> IdentifyOpenFile(int descriptor);

struct ListedFile {
  std::string path;
  bool in_folder = false;  ///< Found in a folder, not named by the user.
  std::uint64_t size = 0;  ///< Zero for a pipe.
  std::optional<FileIdentity> identity = {};
};

/// The files that `paths` name or hold, sorted by path. A file or folder that several paths lead
/// to is taken once, and hidden entries of folders are left out. Throws Error if one is unreadable.
/// Links in folders that lead nowhere go to `dangling`.
std::vector<ListedFile> ListFiles(std::vector<std::string> paths,
                                  std::vector<std::string>* dangling = nullptr);

}  // namespace batchtime
