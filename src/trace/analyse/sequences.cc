#include "trace/analyse/sequences.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sample/vocabulary.h"
#include "trace/analyse/nesting.h"

namespace batchtime::trace {
namespace {

/// Longer patterns are told apart by a digest, so that deep nesting costs no more than shallow.
constexpr std::size_t kLongestSpelledOut = 64;
constexpr std::size_t kNamesBeforeDigest = 4;

/// An operator or range with the launches [first, last) inside it.
struct Launcher {
  std::uint32_t type;
  std::uint32_t first;
  std::uint32_t last;
};

/// All launched work in the order of its launches, where each operator's is one range.
class LaunchedWork {
 public:
  explicit LaunchedWork(const Trace& trace) : trace_(trace) {
    for (const Stream& stream : trace.streams) {
      for (const Work& work : stream.work) {
        if (work.launch != kNoIndex) work_.push_back(&work);
      }
    }
    std::ranges::stable_sort(work_, {},
                             [](const Work* work) { return std::pair(work->launch, work->start); });
    first_of_launch_.resize(trace.launches.size() + 1, work_.size());
    for (std::size_t i = work_.size(); i-- > 0;) first_of_launch_[work_[i]->launch] = i;
    for (std::size_t i = trace.launches.size(); i-- > 0;) {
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
  WideSum Time(const Launcher& launcher) const {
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
    WideSum time;
    std::uint64_t digest;
    std::uint64_t power;
  };

  static std::uint64_t Times(std::uint64_t a, std::uint64_t b) {
    return static_cast<std::uint64_t>(WideSum{a} * b % kModulus);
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

void AnalyseLaunchers(const Trace& trace, Emitter& out) {
  const Emitter::Channel op_time = out.Open("op_time");
  const Emitter::Channel device_time = out.Open("sequence_device_time");
  const Emitter::Channel host_time = out.Open("sequence_host_time");
  if (trace.launches.empty() || (!op_time && !device_time && !host_time)) return;
  const Symbol pattern_key("pattern");
  const Symbol kernels_key("kernels");
  LaunchedWork work(trace);
  Nesting<> nesting(trace, {Category::kOperator, Category::kAnnotation, Category::kCall});
  const auto leave = [&](const Nesting<>::Frame& frame) {
    const Launcher launcher{frame.slice.type, frame.first_launch, nesting.next_launch()};
    if (frame.type.category == Category::kCall || !frame.outermost || work.Count(launcher) == 0)
      return;
    const std::uint32_t step = StepAt(trace.steps, frame.slice.start);
    out.Emit(op_time, step, work.Time(launcher),
             {{key::kName, frame.type.name}, {key::kSide, label::kDevice}});
    if (!device_time && !host_time) return;
    const Emitter::LabelList labels = {
        {key::kName, frame.type.name},
        {kernels_key, Symbol::Integer(static_cast<std::int64_t>(work.Count(launcher)))},
        {pattern_key, work.PatternOf(launcher)}};
    out.Emit(device_time, step, work.Time(launcher), labels);
    out.Emit(host_time, step, frame.slice.duration(), labels);
  };
  for (const Thread& thread : trace.threads)
    nesting.Walk(
        thread, [](const Nesting<>::Frame& /*frame*/) {}, leave);
}

}  // namespace batchtime::trace
