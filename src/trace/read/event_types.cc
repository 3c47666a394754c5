#include "trace/read/event_types.h"

#include <array>

#include "base/text.h"
#include "number/numeral.h"
#include "sample/vocabulary.h"
#include "trace/metrics.h"

namespace batchtime::trace {
namespace {

// What the classifiers read and write; parsers/kineto.toml explains each.
const Symbol kKernelKey("_kernel");
const Symbol kAcceleratorKey("_mtia");
const Symbol kRangeKey("_range");
const Symbol kStepKey("_step");
const Symbol kLaneKey("_lane");
const Symbol kRoleKey("_role");

Symbol KindIn(const Labels& labels) {
  const Symbol kind = labels.Get(key::kKind);
  return kind == label::kOther ? Symbol() : kind;
}

StepMark StepMarkOf(Symbol name, std::string_view classified) {
  const bool has_number = TrailingNumber(name.text()).has_value();
  if (has_number && name.text().starts_with("ProfilerStep#")) return StepMark::kProfiler;
  if (has_number && classified == "numbered") return StepMark::kNumbered;
  if (classified == "whole") return StepMark::kWhole;
  return classified == "end" ? StepMark::kEnd : StepMark::kNone;
}

/// `nn.Module: Linear_3` is the module Linear_3 of the class Linear.
void DescribeModule(EventType& type) {
  const std::string_view name = type.name.text().substr(kModulePrefix.size());
  const std::size_t last = name.find_last_not_of(kDigits);
  const bool numbered = last != std::string_view::npos && last > 0 && name[last] == '_';
  type.module_class = Symbol(numbered ? name.substr(0, last) : name);
}

Symbol NumberAfter(const Regex& regex, std::string_view text) {
  std::array<std::string_view, 2> groups;
  return regex.Search(text, 0, groups) ? Symbol(groups[1]) : Symbol();
}

}  // namespace

std::optional<std::int64_t> TrailingNumber(std::string_view name) {
  constexpr std::size_t kMostDigits = 12;
  const std::string_view digits = name.substr(name.find_last_not_of(kDigits) + 1);
  return digits.size() <= kMostDigits ? ParseInteger(digits) : std::nullopt;
}

Labels EventTypes::Classified(Labels labels) const {
  for (const Classifier& classifier : parser_.classifiers) classifier.Apply(labels);
  return labels;
}

void EventTypes::DescribeHostRange(EventType& type, Symbol operation) const {
  type.step_mark = StepMarkOf(type.name, Classified({{kRangeKey, type.name}}).Get(kStepKey).text());
  if (type.category == Category::kUnknown) return;
  const Labels labels = Classified({{key::kLayer, operation ? operation : type.name}});
  type.backward |= type.name.text().starts_with("autograd::engine::evaluate_function");
  type.kind = KindIn(labels);
  type.pass = labels.Get(key::kPass);
  if (type.backward && type.pass == label::kForward) type.pass = label::kBackward;
  // A user's range called "conv_block" holds more than convolutions.
  const bool trusted = type.kind == label::kData || type.kind.text() == "optimizer";
  if (type.category != Category::kOperator && !trusted) type.kind = {};
}

void EventTypes::DescribeWork(EventType& type, Symbol operation) const {
  Labels labels = {{kKernelKey, type.name ? type.name : kKernelKey}};
  if (type.category == Category::kCopy) labels.Set(key::kClass, work_class::kMemory);
  if (type.category == Category::kCollective) labels.Set(key::kClass, work_class::kComm);
  if (type.category == Category::kAccelerator) labels.Set(kAcceleratorKey, type.name);
  labels = Classified(std::move(labels));
  type.work_class = labels.Get(key::kClass);
  if (operation) type.kind = KindIn(Classified({{key::kLayer, operation}}));
  if (!type.kind) type.kind = KindIn(labels);
  if (type.work_class == work_class::kMemory) type.kind = Symbol("copy");
  if (type.work_class == work_class::kComm) type.kind = work_class::kComm;
  if (type.backward) type.pass = label::kBackward;
}

std::uint32_t EventTypes::Of(const Key& key) {
  const auto [entry, added] = ids_.try_emplace(key, static_cast<std::uint32_t>(types_.size()));
  if (!added) return entry->second;
  keys_.push_back(key);
  const auto [name, operation, category, backward] = key;
  EventType& type = types_.emplace_back(EventType{name, category});
  type.backward = backward;
  if (OnDevice(category)) {
    DescribeWork(type, operation);
  } else if (category == Category::kCall) {
    type.synchronizes = name.text().find("Synchronize") != std::string_view::npos;
    type.copies = name.text().find("Memcpy") != std::string_view::npos;
  } else if (category == Category::kModule) {
    DescribeModule(type);
  } else if (category != Category::kFrame) {
    DescribeHostRange(type, operation);
  }
  return entry->second;
}

std::uint32_t EventTypes::Of(Category category, const Event& event) {
  return Of({event.name, event.operation, category, event.backward});
}

std::uint32_t EventTypes::AsDeviceWork(std::uint32_t type) {
  Key key = keys_[type];
  std::get<Category>(key) = Category::kKernel;
  return Of(key);
}

LaneRole EventTypes::RoleOf(Symbol process_name, Symbol thread_name) const {
  using enum LaneRole::Kind;
  static const Regex kDeviceNumber(R"((?i)[gtx]pu:?(\d+))");
  static const Regex kStreamNumber(R"((?i)stream[: #]+(\d+))");
  const std::string lane = process_name.str() + "|" + thread_name.str();
  const Symbol role = Classified({{kLaneKey, Symbol(lane)}}).Get(kRoleKey);
  if (role.text() == "repeat") return {kRepeat};
  if (role.text() != "stream" && role.text() != "nested") return {};
  const Symbol device = NumberAfter(kDeviceNumber, lane);
  const Symbol stream = NumberAfter(kStreamNumber, lane);
  return {role.text() == "stream" ? kStream : kNestedWork, device ? device : process_name,
          stream ? stream : thread_name};
}

}  // namespace batchtime::trace
