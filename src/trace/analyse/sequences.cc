#include "trace/analyse/sequences.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// Longer patterns are told apart by a digest, so that deep nesting costs no more than shallow.
constexpr std::size_t kLongestSpelledOut = 64;
constexpr std::size_t kNamesBeforeDigest = 4;

/// All launched work in the order of its launches, where each operator's is one range.
class LaunchedWork {
 public:
  LaunchedWork(const Trace& trace, const Launches& launches) : trace_(trace) {
    for (const Stream& stream : trace.streams) {
      for (const Work& work : stream.work) {
        if (work.launch != kNoIndex) work_.push_back(&work);
      }
    }
    std::ranges::stable_sort(work_, {},
                             [](const Work* work) { return std::pair(work->launch, work->start); });
    first_of_launch_.resize(launches.calls.size() + 1, work_.size());
    for (std::size_t i = work_.size(); i-- > 0;) first_of_launch_[work_[i]->launch] = i;
    for (std::size_t i = launches.calls.size(); i-- > 0;) {
      first_of_launch_[i] = std::min(first_of_launch_[i], first_of_launch_[i + 1]);
    }
    std::vector<std::uint64_t> name_digests;
    for (const EventType& type : trace.types)
      name_digests.push_back(HashBytes(type.name.str()) % kModulus);
    for (const Work* work : work_) {
      const Prefix& before = prefixes_.back();
      prefixes_.push_back({before.time + work->duration(),
                           (Times(before.digest, kBase) + name_digests[work->type]) % kModulus,
                           Times(before.power, kBase)});
    }
  }

  std::size_t Count(const Launcher& launcher) const { return End(launcher) - Begin(launcher); }
  Decimal::Int128 Time(const Launcher& launcher) const {
    return prefixes_[End(launcher)].time - prefixes_[Begin(launcher)].time;
  }

  /// `operator|kernel|kernel`, the kernels by their start.
  Symbol PatternOf(const Launcher& launcher) {
    const std::size_t count = Count(launcher);
    const bool whole = count <= kLongestSpelledOut;
    const std::span shown =
        std::span(work_).subspan(Begin(launcher), whole ? count : kNamesBeforeDigest);
    std::vector<const Work*> ordered(shown.begin(), shown.end());
    std::ranges::stable_sort(ordered, {}, &Work::start);
    std::vector<std::uint64_t> identity = {launcher.type, count, whole ? 0 : Digest(launcher)};
    for (const Work* work : ordered) identity.push_back(work->type);

    Symbol& pattern = patterns_[identity];
    if (pattern) return pattern;
    std::string text = trace_.types[launcher.type].name.str();
    for (const Work* work : ordered) text += "|" + trace_.types[work->type].name.str();
    if (!whole)
      text += fmt::format("|{} more, digest {:016x}", count - kNamesBeforeDigest, identity[2]);
    return pattern = Symbol(text);
  }

 private:
  // A polynomial digest, so that any range's follows from those of two prefixes.
  static constexpr std::uint64_t kModulus = (std::uint64_t{1} << 61) - 1;
  static constexpr std::uint64_t kBase = 0x1F3D'5B79'A2C4'E687;
  struct Prefix {
    Decimal::Int128 time;
    std::uint64_t digest;
    std::uint64_t power;
  };

  static std::uint64_t Times(std::uint64_t a, std::uint64_t b) {
    return static_cast<std::uint64_t>(Decimal::Int128{a} * b % kModulus);
  }
  std::size_t Begin(const Launcher& launcher) const { return first_of_launch_[launcher.first]; }
  std::size_t End(const Launcher& launcher) const { return first_of_launch_[launcher.last]; }
  std::uint64_t Digest(const Launcher& launcher) const {
    const std::uint64_t before =
        Times(prefixes_[Begin(launcher)].digest, prefixes_[Count(launcher)].power);
    return (prefixes_[End(launcher)].digest + kModulus - before) % kModulus;
  }

  const Trace& trace_;
  std::vector<const Work*> work_;
  std::vector<std::size_t> first_of_launch_;
  std::deque<Prefix> prefixes_ = {{0, 0, 1}};
  HashMap<std::vector<std::uint64_t>, Symbol> patterns_;
};

}  // namespace

bool WantsLaunchers(const Emitter& out) {
  return out.Open("op_time") || out.Open("sequence_device_time") || out.Open("sequence_host_time");
}

void AnalyseLaunchers(const Trace& trace, const Launches& launches, Emitter& out) {
  if (launches.launchers.empty()) return;
  const Emitter::Channel op_time = out.Open("op_time");
  const Emitter::Channel device_time = out.Open("sequence_device_time");
  const Emitter::Channel host_time = out.Open("sequence_host_time");
  const Symbol device_side("device");
  const Symbol pattern_key("pattern");
  const Symbol kernels_key("kernels");
  LaunchedWork work(trace, launches);
  for (const Launcher& launcher : launches.launchers) {
    const Symbol name = trace.types[launcher.type].name;
    if (work.Count(launcher) == 0) continue;
    out.Emit(op_time, launcher.step, work.Time(launcher),
             {{key::kName, name}, {key::kSide, device_side}});
    if (!launcher.outermost || (!device_time && !host_time)) continue;
    const Emitter::LabelList labels = {
        {key::kName, name},
        {kernels_key, Symbol::Integer(static_cast<std::int64_t>(work.Count(launcher)))},
        {pattern_key, work.PatternOf(launcher)}};
    out.Emit(device_time, launcher.step, work.Time(launcher), labels);
    out.Emit(host_time, launcher.step, launcher.duration, labels);
  }
}

}  // namespace batchtime
