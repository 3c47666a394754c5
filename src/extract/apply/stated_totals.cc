#include "extract/apply/stated_totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "number/unit.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kExceedsTotal{"exceeds_total",
                                "Some rows may nest or repeat, so do not trust their sum."};
/// Programs add their totals up in floating point, often in single precision.
constexpr double kRelativeNoise = 1e-5;

/// How far the value can be off because its digits, or those that it comes from, were rounded.
double RoundingOf(const Decimal& value, const RuleOutput& output, const Record& record) {
  int exponent = value.is_zero() ? INT16_MIN : value.exponent();
  if (output.value) {
    for (const Operand& operand : output.value->operands) {
      if (operand.from != Operand::From::kNumber) continue;
      const Field& field = record.compiled->fields[record.compiled->numbers[operand.index]];
      const Decimal* printed = record.numbers[operand.index].get();
      if (printed != nullptr && !printed->is_zero() &&
          field.unit.dimension == output.dimension.text())
        exponent = std::max(exponent, printed->exponent());
    }
  }
  return exponent == INT16_MIN ? 0 : Decimal(5, exponent - 1).ToDouble();
}

std::string Say(const Decimal& value, Symbol dimension) {
  const Unit unit = ReadableUnit(dimension.text(), value);
  const std::string number = value.DividedBy(unit.scale).WithSignificantDigits(6).ToString();
  return unit.name.empty() ? number : fmt::format("{} {}", number, unit.name);
}

Series UnlistedSeries(const PlannedParser& owner, const RuleOutput& total) {
  const Schema& schema = *owner.parser->schema;
  Labels labels = total.labels;
  labels.Set(key::kName, label::kNotListed);
  labels.Set(key::kLayer, label::kNotListed);
  labels.Set(key::kKind, label::kUnlisted);
  labels.KeepKeys(
      [&](Symbol name) { return Contains(schema.keys, name) && owner.needs.Reads(name); });
  return {schema.parser, total.metric, total.dimension, std::move(labels)};
}

}  // namespace

std::vector<StatedTotals::Account>& StatedTotals::AccountsOf(const Context& context,
                                                             const Parser& parser) {
  if (const std::pair place(context.stream, context.labels); place != last_place_) {
    last_place_ = place;
    last_accounts_ = &accounts_[{context.stream, context.labels->Get(key::kRun),
                                 context.labels->Get(key::kPhase)}];
    last_accounts_->resize(parser.totals.size());
  }
  return *last_accounts_;
}

void StatedTotals::Add(const Record& record, const Environment& names) {
  const PlannedParser& owner = *record.compiled->owner;
  std::vector<Account>& accounts = AccountsOf(*names.context, *owner.parser);
  for (const RuleOutput& output : record.compiled->outputs) {
    const Decimal* found =
        output.totals.empty() ? nullptr : evaluator_.ValueOf(output, names, record.line);
    if (found == nullptr) continue;
    const Decimal value = *found;
    double rounding = RoundingOf(value, output, record);
    if (output.is_mean_times_count) {
      const std::int64_t batches = evaluator_.Count(output.batches, 1, names);
      rounding *= static_cast<double>(evaluator_.Count(output.count, batches, names));
    }
    for (const std::size_t index : output.totals) {
      Account& account = accounts[index];
      (output.is_total ? account.stated : account.listed) += value;
      account.rounding += rounding;
      account.has_rows |= !output.is_total;
      if (!output.is_total) continue;
      account.total = &output;
      account.owner = &owner;
      account.context = *names.context;
      account.context.batch.reset();
      account.line = record.line;
    }
  }
}

void StatedTotals::Settle(const RuleOutlet& outlet) const {
  for (const auto& [scope, accounts] : accounts_) {
    for (const Account& account : accounts) {
      if (account.total == nullptr || !account.has_rows) continue;
      const Decimal rest = account.stated - account.listed;
      if (std::abs(rest.ToDouble()) <=
          account.rounding + kRelativeNoise * account.stated.ToDouble())
        continue;
      const RuleOutput& total = *account.total;
      if (rest.is_negative()) {
        outlet.diagnostics.Add(
            kExceedsTotal, {outlet.place.source, account.line},
            fmt::format("the rows of {} add up to {}, more than the stated total of {}",
                        total.metric.str(), Say(account.listed, total.dimension),
                        Say(account.stated, total.dimension)));
      } else {
        outlet.block().Add(account.context, outlet.pool.Add(UnlistedSeries(*account.owner, total)),
                           {rest, 0, 1, account.line});
      }
    }
  }
}

}  // namespace batchtime
