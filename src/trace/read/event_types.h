// Works out what an event's name means, once for each name, with the parser file's classifiers.
#pragma once

#include <optional>
#include <tuple>

#include "parser/parser.h"
#include "trace/read/event.h"

namespace batchtime::trace {

/// A Python frame whose name starts so is a module.
inline constexpr std::string_view kModulePrefix = "nn.Module: ";

/// What a thread of a generic trace holds, by the names of its process and itself.
struct LaneRole {
  enum class Kind : std::uint8_t {
    kHost,
    kStream,      ///< Device work.
    kNestedWork,  ///< Device work, and the loops and calls around it.
    kRepeat,      ///< Another view of what other lanes hold.
  };
  Kind kind = Kind::kHost;
  Symbol device = {};
  Symbol stream = {};
};

class EventTypes {
 public:
  /// New types are appended to `types`.
  EventTypes(const Parser& parser, std::vector<EventType>& types)
      : parser_(parser), types_(types) {}

  std::uint32_t Of(Category category, const Event& event);
  /// The type that a host slice of `type` has if its lane proves to be a device's.
  std::uint32_t AsDeviceWork(std::uint32_t type);
  LaneRole RoleOf(Symbol process_name, Symbol thread_name) const;

 private:
  using Key = std::tuple<Symbol, Symbol, Category, bool>;  // Name, operation, category, backward.

  std::uint32_t Of(const Key& key);
  Labels Classified(Labels labels) const;
  void DescribeHostRange(EventType& type, Symbol operation) const;
  void DescribeWork(EventType& type, Symbol operation) const;

  const Parser& parser_;
  std::vector<EventType>& types_;
  std::vector<Key> keys_;
  HashMap<Key, std::uint32_t> ids_;
};

/// The number that a name such as `ProfilerStep#7` ends in.
std::optional<std::int64_t> TrailingNumber(std::string_view name);

}  // namespace batchtime::trace
