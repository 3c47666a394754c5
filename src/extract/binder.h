#pragma once

#include <boost/container/small_vector.hpp>
#include <deque>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "extract/action.h"
#include "extract/scopes.h"
#include "sample/series_pool.h"

namespace batchtime {

/// All that follows from the labels of a record, worked out once for all records that share them.
struct Binding {
  Symbol rank;
  const ScopeLabels* scope = nullptr;  ///< Shared by equal ones; null if it names none.
  boost::container::small_vector<const Series*, 2> series;  ///< For each output; null if unwanted.
  Labels labels;                      ///< For expressions; includes local names.
  std::optional<Decimal> unit_scale;  ///< From a `unit` label.
  bool wrong_unit = false;
};

/// One per thread. Bindings stay valid while it lives.
class Binder {
 public:
  explicit Binder(SeriesPool& pool) : pool_(pool) {}

  /// `texts` has one entry for each of the action's fields.
  const Binding& Bind(const Action& action, std::span<const std::string_view> texts);

 private:
  Binding Make(const Action& action, std::span<const std::string_view> texts);

  SeriesPool& pool_;
  std::deque<Binding> bindings_;
  TextMap<const Binding*> by_text_;
  std::set<ScopeLabels> scopes_;
  std::string key_;
};

/// Reads the action's field at `index`, with the binding's unit if it has none of its own.
inline Numeral ReadField(const Action& action, const Binding& binding, std::size_t index,
                         std::string_view text) {
  const Field& field = action.fields[index];
  Numeral numeral = field.Read(text, action.mark);
  if (binding.unit_scale && field.type == FieldType::kNumber && field.unit.dimension.empty()) {
    numeral.value *= *binding.unit_scale;
  }
  return numeral;
}

}  // namespace batchtime
