#include "query/rates.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/containers.h"
#include "base/text.h"

namespace batchtime {
namespace {

constexpr auto kRateWords = std::to_array<std::string_view>(
    {"throughput", "thrpt", "tput", "bandwidth", "bw",  "algbw",   "busbw",  "speed",  "speedup",
     "fps",        "qps",   "ips",  "tps",       "rps", "sps",     "wps",    "iops",   "mbps",
     "gbps",       "mfu",   "hfu",  "mflops",    "tgs", "goodput", "gflops", "tflops", "persec"});
constexpr auto kTimeWords =
    std::to_array<std::string_view>({"s", "sec", "secs", "second", "min", "minute", "h", "hour"});
/// These make a rate before a unit of time even without "per", which a slash leaves out of a name.
constexpr auto kWorkWords = std::to_array<std::string_view>(
    {"per", "it",       "iter",    "iters", "img",    "imgs",  "images", "samples", "examples",
     "tok", "toks",     "tokens",  "words", "frames", "items", "rows",   "steps",   "batches",
     "req", "requests", "queries", "ops",   "kb",     "mb",    "gb",     "mib",     "gib"});

constexpr auto kScoreWords =
    std::to_array<std::string_view>({"accuracy", "acc", "auc", "f1", "recall", "score",
                                     "efficiency", "util", "utilization", "utilisation", "ipc"});
/// Whole names, since `step_cost` is a cost.
constexpr auto kSettingNames = std::to_array<std::string_view>(
    {"step", "global_step", "iter", "iteration", "index", "id", "seed", "timestamp", "lr",
     "learning_rate", "batch_size", "threads", "workers"});

}  // namespace

bool IsRate(Symbol name, Symbol dimension) {
  if (dimension.text().ends_with("/s")) return true;
  if (dimension.text() == "s") return false;
  const std::string lower = ToLower(name.text());
  const std::vector<std::string_view> words = Split(lower, "_./- ");
  if (Contains(words, "time") || Contains(words, "latency")) return false;
  const auto work_per_time = [](std::string_view work, std::string_view time) {
    return Contains(kWorkWords, work) && Contains(kTimeWords, time);
  };
  return std::ranges::find_first_of(words, kRateWords) != words.end() ||
         std::ranges::adjacent_find(words, work_per_time) != words.end();
}

Better GuessBetter(Symbol name, Symbol dimension) {
  const std::string lower = ToLower(name.text());
  if (Contains(kSettingNames, lower) && !dimension) return Better::kNeither;
  const std::vector<std::string_view> words = Split(lower, "_./- ");
  const bool is_score = (!dimension || dimension.text() == "fraction") &&
                        !Contains(words, "time") &&
                        std::ranges::find_first_of(words, kScoreWords) != words.end();
  return is_score || IsRate(name, dimension) ? Better::kHigher : Better::kLower;
}

}  // namespace batchtime
