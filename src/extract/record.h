#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>

#include "extract/compile/compiled_rule.h"
#include "sample/series.h"

// What a rule finds in one line, row or JSON object: its numbers, and its labels as yet unmade.

namespace batchtime {

/// The value of each of kScopeKeys.
using ScopeLabels = std::array<Symbol, kScopeKeys.size()>;

/// The labels of a record that its rule itself looks at. Most records of a rule share them.
struct RuleLabels {
  /// For the RuleRunner: the serial of the segment in which it last admitted a record with these.
  mutable std::uint64_t admitted_in = 0;
  Symbol rank;
  Symbol run;
  std::uint64_t scope_digest = 0;  ///< Of `scope` and the rule's resets; zero if there is neither.
  bool wrong_unit = false;
  bool wanted = true;  ///< False if the query has no use for the metric that it names.
  ScopeLabels scope = {};
  Labels all;                ///< With the local names.
  std::vector<Symbol> read;  ///< Its values for the rule's `names_read`.
  Symbol metric;             ///< Where the record names its metric.
  Symbol dimension;          ///< Where it names its unit, like the next.
  std::optional<Decimal> unit_scale;
  // Hashes of the rule and the labels: of all, and of those that are no scope and not local.
  std::size_t identity = 0;
  std::size_t series_identity = 0;
};

/// A rule and the texts of a record's label fields. It makes one series for each output.
class Binding final : public SeriesSource {
 public:
  /// `texts` has one entry for each of the rule's.
  Binding(Digest digest, const CompiledRule& compiled, const RuleLabels& labels,
          const std::string_view* texts)
      : SeriesSource(digest), compiled_(&compiled), labels_(&labels), texts_(texts) {}

  Series Make(std::uint32_t output) const override;

  const RuleLabels& labels() const { return *labels_; }
  Symbol DimensionOf(const RuleOutput& output) const {
    return output.dimension || !output.takes_row_unit ? output.dimension : labels_->dimension;
  }

 private:
  friend class RecordStore;

  const CompiledRule* compiled_;
  const RuleLabels* labels_;
  const std::string_view* texts_;
};

struct Record {
  const CompiledRule* compiled;
  const Binding* binding;
  const Numeral* numbers;  ///< One for each of the rule's.
  Symbol rank;
  std::int64_t line;
  std::uint64_t digest;
};

/// Memory for the parts of records, which stay in place until it ends or is cleared.
class RecordStore {
 public:
  RecordStore() = default;
  RecordStore(const RecordStore&) = delete;
  RecordStore& operator=(const RecordStore&) = delete;

  /// For types that need no destructor.
  template <typename Item>
  [[gnu::always_inline]] Item* Allocate(std::size_t count = 1) {
    return static_cast<Item*>(memory_.allocate(count * sizeof(Item), alignof(Item)));
  }
  const RuleLabels& Keep(RuleLabels labels) { return labels_.emplace_back(std::move(labels)); }
  const Numeral* Keep(std::span<const Numeral> numbers);
  /// With its texts. It still points to its RuleLabels.
  const Binding& Keep(const Binding& binding);
  /// A copy that depends on nothing but this store.
  Record Keep(const Record& record);

  void Clear();

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::deque<RuleLabels> labels_;
  std::vector<std::pmr::vector<Numeral>> numbers_;
};

/// The labels of a record: the rule's own, those in `texts`, and the classifiers' of these.
/// With `only`, just the ones of those names.
Labels ReadLabels(const CompiledRule& compiled, const std::string_view* texts,
                  const std::vector<Symbol>* only = nullptr);

/// Reads the rule's field at `index`, in the unit that the record names if it has none.
inline Numeral ReadField(const CompiledRule& compiled, const Binding& binding, std::size_t index,
                         std::string_view text) {
  const Field& field = compiled.fields[index];
  Numeral numeral = field.Read(text, compiled.mark);
  if (compiled.reads_unit && binding.labels().unit_scale && field.type == FieldType::kNumber &&
      field.unit.dimension.empty() && field.takes_row_unit) {
    numeral.value *= *binding.labels().unit_scale;
  }
  return numeral;
}

}  // namespace batchtime
