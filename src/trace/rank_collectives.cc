#include "trace/rank_collectives.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "base/json_text.h"
#include "batchtime/error.h"
#include "number/numeral.h"

namespace batchtime::trace {
namespace {

constexpr Nanoseconds kFarthestTime = Nanoseconds{1} << 62;

void AppendSymbols(std::string& json, const std::vector<Symbol>& symbols) {
  json += '[';
  for (const Symbol symbol : symbols) {
    if (json.back() != '[') json += ',';
    AppendJsonString(json, symbol.str());
  }
  json += "],";
}

void RequireSound(bool sound) {
  if (!sound) throw Error("its collectives cannot be read");
}

}  // namespace

RankCollectives RankCollectives::Of(const Trace& trace, Symbol source, Labels labels) {
  RankCollectives rank{std::move(labels), source, {}, {}, {}};
  HashMap<std::tuple<Symbol, Symbol, Symbol>, std::uint32_t> kind_ids;
  std::vector<std::pair<Nanoseconds, Kernel>> launched;
  const Nanoseconds base = std::clamp<Nanoseconds>(trace.base_time, 0, kFarthestTime / 2);
  for (const Stream& stream : trace.streams) {
    for (const Work& work : stream.work) {
      const EventType& type = trace.types[work.type];
      if (type.work_class != work_class::kComm) continue;
      const Symbol group = trace.details[work.detail].process_group;
      const auto [kind, added] = kind_ids.try_emplace({stream.device, group, type.name},
                                                      static_cast<std::uint32_t>(kind_ids.size()));
      if (added) rank.kinds.push_back({stream.device, group, type.name});
      // Ranks launch in the same order, but their streams need not run in it.
      launched.emplace_back(
          work.launch == kNoIndex ? work.start : trace.launches[work.launch].start,
          Kernel{kind->second, work.step == kBeforeCapture ? kNoIndex : work.step,
                 base + work.start, work.duration()});
    }
  }
  std::ranges::stable_sort(
      launched, {}, [](const auto& entry) { return std::pair(entry.first, entry.second.start); });
  for (const auto& [time, kernel] : launched) rank.kernels.push_back(kernel);
  for (const Step& step : trace.steps) rank.steps.push_back(step.number);
  if (std::ranges::adjacent_find(rank.kinds, std::not_equal_to(), &Kind::device) ==
      rank.kinds.end()) {
    for (Kind& kind : rank.kinds) kind.device = {};
  }
  return rank;
}

std::string RankCollectives::Save() const {
  std::vector<Symbol> names = {source};
  for (const auto& [key, value] : labels) names.insert(names.end(), {key, value});
  std::vector<Symbol> kind_names;
  for (const Kind& kind : kinds)
    kind_names.insert(kind_names.end(), {kind.device, kind.process_group, kind.name});
  std::vector<std::int64_t> numbers;
  for (const Kernel& kernel : kernels)
    numbers.insert(numbers.end(), {kernel.kind, kernel.step, kernel.start, kernel.duration});
  std::string json = "[";
  AppendSymbols(json, names);
  AppendSymbols(json, kind_names);
  return json + fmt::format("[{}],[{}]]", fmt::join(steps, ","), fmt::join(numbers, ","));
}

RankCollectives RankCollectives::Load(std::string_view json) {
  JsonTree tree;
  RequireSound(json.starts_with('[') && !tree.Parse(json) && tree.root().child_count == 4);
  const auto list = [&](std::size_t index) {
    return tree.Children(tree.Children(tree.root())[index]);
  };
  const auto symbol = [](const JsonTree::Node& node) { return Symbol(UnescapeJson(node.text)); };
  const auto number = [](const JsonTree::Node& node, std::int64_t least, std::int64_t most) {
    const std::optional<std::int64_t> value = ParseInteger(node.text);
    RequireSound(value && *value >= least && *value <= most);
    return *value;
  };
  const auto names = list(0);
  const auto kinds = list(1);
  const auto kernels = list(3);
  RequireSound(names.size() % 2 == 1 && kinds.size() % 3 == 0 && kernels.size() % 4 == 0);
  RankCollectives rank{{}, symbol(names[0]), {}, {}, {}};
  for (std::size_t i = 1; i < names.size(); i += 2)
    rank.labels.Set(symbol(names[i]), symbol(names[i + 1]));
  for (std::size_t i = 0; i < kinds.size(); i += 3)
    rank.kinds.push_back({symbol(kinds[i]), symbol(kinds[i + 1]), symbol(kinds[i + 2])});
  for (const JsonTree::Node& step : list(2)) rank.steps.push_back(number(step, 0, kFarthestTime));
  for (std::size_t i = 0; i < kernels.size(); i += 4) {
    const auto step = static_cast<std::uint32_t>(number(kernels[i + 1], 0, kNoIndex));
    RequireSound(step == kNoIndex || step < rank.steps.size());
    rank.kernels.push_back(
        {static_cast<std::uint32_t>(number(kernels[i], 0, std::ssize(rank.kinds) - 1)), step,
         number(kernels[i + 2], -kFarthestTime / 2, kFarthestTime - 1),
         number(kernels[i + 3], 0, kFarthestTime - 1)});
  }
  return rank;
}

}  // namespace batchtime::trace
