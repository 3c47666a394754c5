#include "trace/analyse/bandwidth.h"

#include "base/text.h"
#include "sample/vocabulary.h"
#include "trace/analyse/nesting.h"

namespace batchtime::trace {
namespace {

const Symbol kCollectiveKey("collective");
const Symbol kSizeKey("size");
const Symbol kGroupSizeKey("group_size");

/// The bytes that cross each link, as nccl-tests counts them; nothing if the group is unknown.
std::optional<Decimal> BusBytes(const Detail& detail) {
  if (detail.group_size <= 0) return std::nullopt;
  std::string name = ToLower(detail.collective.text());
  std::erase(name, '_');
  const auto is = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  if (!is("allreduce") && !is("allgather") && !is("reducescatter") && !is("alltoall"))
    return Decimal(detail.bytes);
  const Decimal sent =
      Decimal(detail.bytes) * Decimal(detail.group_size - 1) * Decimal(is("allreduce") ? 2 : 1);
  return sent.DividedBy(Decimal(detail.group_size)).WithDecimals(6);
}

std::vector<std::uint32_t> DetailsAroundLaunches(const Trace& trace) {
  std::vector<std::uint32_t> details(trace.launches.size());
  Nesting<std::uint32_t> nesting(trace,
                                 {Category::kOperator, Category::kAnnotation, Category::kCall});
  for (const Thread& thread : trace.threads) {
    nesting.Walk(thread, [&](Nesting<std::uint32_t>::Frame& frame) {
      const Detail& own = trace.details[frame.slice.detail];
      const bool knows_group = trace.details[frame.state].group_size > 0;
      if (own.collective && own.bytes >= 0 && (own.group_size > 0 || !knows_group))
        frame.state = frame.slice.detail;
      if (frame.launch != kNoIndex) details[frame.launch] = frame.state;
    });
  }
  return details;
}

}  // namespace

void AnalyseBandwidth(const Trace& trace, Emitter& out) {
  const Emitter::Channel time = out.Open("collective_time");
  const Emitter::Channel bytes = out.Open("collective_bytes");
  const Emitter::Channel sized_time = out.Open("sized_collective_time");
  const Emitter::Channel bus_bytes = out.Open("bus_bytes");
  const Emitter::Channel bus_time = out.Open("bus_time");
  const std::vector<std::uint32_t> around = DetailsAroundLaunches(trace);
  for (const Stream& stream : trace.streams) {
    for (const Work& work : stream.work) {
      const EventType& type = trace.types[work.type];
      if (type.work_class != work_class::kComm) continue;
      const bool borrows = trace.details[work.detail].bytes < 0 && work.launch != kNoIndex &&
                           around[work.launch] != 0;
      const Detail& detail = trace.details[borrows ? around[work.launch] : work.detail];
      const Emitter::LabelList labels = {
          {key::kDevice, stream.device},
          {kCollectiveKey, detail.collective ? detail.collective : type.name},
          {kSizeKey, detail.bytes >= 0 ? Symbol::Integer(detail.bytes) : Symbol()},
          {kGroupSizeKey, detail.group_size > 0 ? Symbol::Integer(detail.group_size) : Symbol()}};
      out.Emit(time, work.step, work.duration(), labels);
      if (detail.bytes < 0) continue;
      out.Emit(bytes, work.step, detail.bytes, labels);
      out.Emit(sized_time, work.step, work.duration(), labels);
      if (const std::optional<Decimal> crossing = BusBytes(detail)) {
        out.EmitValue(bus_bytes, work.step, *crossing, labels);
        out.Emit(bus_time, work.step, work.duration(), labels);
      }
    }
  }
}

}  // namespace batchtime::trace
