// bin/batchtime in the archive. A program names its loader by an absolute path, so it cannot bring
// its own C library to an unknown folder. This static one starts it through the loader beside it.

#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

using Path = std::array<char, PATH_MAX>;

constexpr int kBadInput = 2;

bool Join(Path& path, const Path& folder, const char* name) {
  const int size = std::snprintf(path.data(), path.size(), "%s/%s", folder.data(), name);
  return size > 0 && static_cast<std::size_t>(size) < path.size();
}

}  // namespace

int main(int argc, char** argv) {
  Path folder{};
  Path loader{};
  Path program{};
  // Unlike /proc/self/exe, this is there in any root. Links to the launcher are followed.
  if (realpath(std::bit_cast<const char*>(getauxval(AT_EXECFN)), folder.data()) != nullptr)
    *std::strrchr(folder.data(), '/') = '\0';
  // The loader goes by our name, since that is what `top` and `pkill` see.
  if (Join(loader, folder, "../lib/batchtime/batchtime") &&
      Join(program, folder, "../lib/batchtime/program")) {
    // What a cluster preloads was built for its own C library. This process has one thread.
    unsetenv("LD_PRELOAD");  // NOLINT(concurrency-mt-unsafe)
    std::array<const char*, 4> start = {"batchtime", "--library-path", "$ORIGIN", program.data()};
    auto** words = static_cast<char**>(std::calloc(start.size() + argc, sizeof(char*)));
    if (words != nullptr && argc > 0) {
      std::memcpy(words, start.data(), sizeof start);
      std::memcpy(words + start.size(), argv + 1, argc * sizeof(char*));
      execv(loader.data(), words);
    }
    std::free(words);
  }
  std::perror(
      "batchtime: cannot start ../lib/batchtime; keep the unpacked folder whole, and link "
      "to bin/batchtime instead of copying it");
  return kBadInput;
}
