#include "read/input_list.h"

#include <algorithm>

#include "batchtime/error.h"
#include "read/checked_request.h"

namespace batchtime {
namespace {

constexpr Problem kDanglingLink{"dangling_link", ""};
constexpr Problem kOwnOutput{"own_output", "To read it, write the answer elsewhere with -o."};

void LeaveOutOutput(int descriptor, std::vector<ListedFile>& files, Diagnostics& diagnostics) {
  const std::optional<FileIdentity> output = IdentifyOpenFile(descriptor);
  const auto file = std::ranges::find(files, output, &ListedFile::identity);
  if (!output || file == files.end()) return;
  if (!file->in_folder) {
    throw Error(file->path +
                ": the output goes to this file, so it cannot be an input; write the answer "
                "elsewhere with -o");
  }
  // An empty one has just been made by the shell, and nothing is lost with it.
  if (file->size > 0)
    diagnostics.Add(kOwnOutput, {Symbol(file->path)}, "skipped, since the output goes to it");
  files.erase(file);
}

}  // namespace

std::vector<ListedFile> ListInputs(const Request& request, Diagnostics& diagnostics) {
  std::vector<std::string> dangling;
  std::vector<ListedFile> files = ListFiles(InputPaths(request), &dangling);
  for (const std::string& path : dangling)
    diagnostics.Add(kDanglingLink, {Symbol(path)}, "skipped a link that leads nowhere");
  for (const int descriptor : request.output_descriptors)
    LeaveOutOutput(descriptor, files, diagnostics);
  return files;
}

}  // namespace batchtime
