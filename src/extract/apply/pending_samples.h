#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "extract/apply/evaluator.h"

// Samples whose expressions are left for later, so that they need not be evaluated in file order.

namespace batchtime {

/// A block in which computed samples still lack their values.
class PendingSamples {
 public:
  /// Copies the variables that the rule's outputs read, for the samples that are added next.
  [[gnu::always_inline]] const Variable* Capture(const CompiledRule& compiled,
                                                 const Variable* variables) {
    first_variable_ = static_cast<std::uint32_t>(variables_.size());
    for (const std::size_t index : compiled.captured) variables_.push_back(variables[index]);
    return variables_.data() + first_variable_;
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

  void Evaluate(const Pending& pending, Evaluator& evaluator);

  // In several lists, so that samples with the same expressions are mostly evaluated in a row.
  std::array<Buffer<Pending>, 32> pending_;
  std::vector<Variable> variables_;
  std::uint32_t first_variable_ = 0;
};

}  // namespace batchtime
