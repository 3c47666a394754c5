#pragma once

#include <fmt/format.h>

#include <array>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <deque>
#include <memory>
#include <set>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <vector>

#include "extract/apply/scopes.h"
#include "extract/compile/compiled_rule.h"
#include "sample/series_pool.h"

namespace batchtime {

/// All that follows from the labels of a record, worked out once for all records that share them.
struct Binding {
  Symbol rank;
  const ScopeLabels* scope = nullptr;  ///< Shared by equal ones; null if it names none.
  /// For each output; without a metric if it is not wanted.
  boost::container::small_vector<Series, 1> series;

  /// Only for an action that `reads_labels`.
  struct Details {
    Labels labels;                      ///< With the local names.
    std::optional<Decimal> unit_scale;  ///< From a `unit` label.
    bool wrong_unit = false;
    std::size_t identity = 0;  ///< A hash of the rule and the labels.
  };
  std::unique_ptr<const Details> details;

  /// Its start, up to the id of its first series. `binding` may be null.
  [[gnu::always_inline]] static void Prefetch(const Binding* binding) {
    constexpr std::uintptr_t kReach = 48;
    __builtin_prefetch(binding);
    __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(binding) + kReach));
  }
  Symbol LabelOf(Symbol name) const { return details->labels.Get(name); }
  const Series* SeriesOf(std::size_t output) const {
    return series[output].metric ? &series[output] : nullptr;
  }
};

/// Records that wait for their bindings. Among many labels, each lookup is a wait for memory, and
/// the waits of a whole queue overlap.
class BindingQueue {
 public:
  /// `text_of(i)` gives the text of the action's ith field, which must last until it is bound.
  template <typename TextOf>
  void Add(const Action& action, const TextOf& text_of) {
    requests_.push_back({&action, texts_.size(), keys_.size()});
    const auto address = std::bit_cast<std::array<char, sizeof(void*)>>(&action);
    keys_.append(address);
    for (const std::size_t field : action.texts) {
      keys_.append(texts_.emplace_back(text_of(field)));
      keys_.push_back('\n');
    }
  }
  void Clear() {
    requests_.clear();
    texts_.clear();
    keys_.clear();
  }

  bool empty() const { return requests_.empty(); }
  /// After Binder::BindAll.
  const Binding* operator[](std::size_t index) const { return requests_[index].binding; }

 private:
  friend class Binder;

  /// Stands for an action and its texts. Among kMaxGroups, the odds that two are equal are 10^-24.
  using Digest = std::pair<std::uint64_t, std::uint64_t>;
  struct Request {
    const Action* action;
    std::size_t first_text;
    std::size_t key_start;
    Digest digest = {};
    const Binding* binding = nullptr;
  };

  void TakeDigests();

  std::vector<Request> requests_;
  FieldTexts texts_;
  fmt::memory_buffer keys_;
};

/// Thread-safe. Bindings stay valid while it lives.
class Binder {
 public:
  explicit Binder(SeriesPool& pool) : pool_(pool) {}

  void BindAll(BindingQueue& queue);

  template <typename TextOf>
  const Binding& Bind(const Action& action, const TextOf& text_of) {
    thread_local BindingQueue queue;
    queue.Clear();
    queue.Add(action, text_of);
    BindAll(queue);
    return *queue[0];
  }

 private:
  struct HashOfDigest {
    using is_avalanching = std::true_type;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(const BindingQueue::Digest& digest) const { return digest.first; }
  };

  Binding Make(const Action& action, std::span<const std::string_view> texts);

  SeriesPool& pool_;
  std::shared_mutex mutex_;
  std::deque<Binding> bindings_;
  boost::unordered_flat_map<BindingQueue::Digest, const Binding*, HashOfDigest> by_digest_;
  std::set<ScopeLabels> scopes_;
};

/// Reads the action's field at `index`. `binding` may be null unless the action `reads_unit`.
inline Numeral ReadField(const Action& action, const Binding* binding, std::size_t index,
                         std::string_view text) {
  const Field& field = action.fields[index];
  Numeral numeral = field.Read(text, action.mark);
  if (action.reads_unit && binding->details->unit_scale && field.type == FieldType::kNumber &&
      field.unit.dimension.empty()) {
    numeral.value *= *binding->details->unit_scale;
  }
  return numeral;
}

}  // namespace batchtime
