#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "extract/apply/record_streak.h"

// Samples whose expressions are left for later, so that they need not be evaluated in file order.

namespace batchtime {

/// A block in which computed samples still lack their values.
class PendingSamples {
 public:
  /// Copies the variables that the rule's outputs read, for the samples that are added next.
  [[gnu::always_inline]] const Variable* Capture(const CompiledRule& compiled,
                                                 const Variable* variables) {
    first_variable_ = variables_used_;
    if (compiled.captured.empty()) return nullptr;
    variables_used_ += compiled.captured.size();
    if (variables_.size() < variables_used_) [[unlikely]]
      variables_.resize(2 * std::size_t{variables_used_});
    Variable* copy = &variables_[first_variable_];
    for (const std::size_t index : compiled.captured) copy++->Set(variables[index].Get());
    return &variables_[first_variable_];
  }

  /// Adds the sample of the rule's `index`th output, in the block's current context.
  [[gnu::always_inline]] void Add(const Record& record, std::uint32_t index, Evaluator& evaluator) {
    const RuleOutput& output = record.compiled->outputs[index];
    if (!output.is_computed) {
      const Decimal* value = evaluator.Checked(record.numbers[output.number].get(), output,
                                               *record.binding, record.line);
      if (value != nullptr) block.Add({record.binding, value, record.line, 1, 1, index});
      return;
    }
    pending_[(record.compiled->rule_index * 3 + index) % pending_.size()].Add(
        {&output, record.numbers, static_cast<std::uint32_t>(block.samples().size()),
         static_cast<std::uint32_t>(block.segments().size() - 1), first_variable_});
    block.Add({record.binding, nullptr, record.line, 1, 1, index});
  }

  /// The same for the records of the block's open streak.
  void AddColumn(const AlikeRecords& records, std::uint32_t index);

  /// Gives each sample its value, if it has one. On any thread.
  void Evaluate(Evaluator& evaluator);
  void Clear();

  SampleBlock block;

 private:
  struct Pending {
    const RuleOutput* output;
    const Numeral* numbers;
    std::uint32_t sample;
    std::uint32_t segment;
    std::uint32_t first_variable;
  };

  struct PendingColumn {
    const RuleOutput* output;
    Record head;
    std::int64_t line_stride;
    std::size_t width;
    std::size_t streak;
    std::size_t column;  // Among the streak's.
    std::uint32_t first_variable;
  };

  void Evaluate(const RuleOutput& output, const Environment& names, Evaluator& evaluator,
                Sample& sample);
  void Evaluate(const PendingColumn& pending, Evaluator& evaluator);

  // In several lists, so that samples with the same expressions are mostly evaluated in a row.
  std::array<Buffer<Pending>, 32> pending_;
  Buffer<PendingColumn> columns_;
  std::vector<Variable> variables_;  // Old ones are written over.
  std::uint32_t variables_used_ = 0;
  std::uint32_t first_variable_ = 0;
};

}  // namespace batchtime
