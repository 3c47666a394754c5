#include "infer/log/neighbours.h"

#include <cmath>
#include <utility>

#include "base/text.h"

namespace batchtime::infer {
namespace {

/// `02:00<03:00`
bool AreElapsedAndLeft(const Number& previous, const Number& number) {
  return Trim(number.before) == "<" && previous.form == Form::kDuration &&
         number.form == Form::kDuration;
}

/// `eta: 1-02:03:04`
bool AreDaysAndRest(const Number& previous, const Number& number) {
  return previous.name.Has(sense::kForecast) && previous.form == Form::kInteger &&
         number.form == Form::kDuration && number.before.size() == 1;
}

/// `time (data): 0.5 (0.1)`
bool AreTimeAndWait(const Number& previous, const Number& number) {
  const std::size_t open = previous.key.find('(');
  return Trim(number.before) == "(" && open != kAbsent &&
         HasAny(SensesOf(previous.key.substr(open)), sense::kData);
}

bool HasOwnName(const Number& number) {
  return (number.name.senses & ~(sense::kMean | sense::kFiller)) != 0;
}

/// `0.3 (0.4)`
bool AreValueAndMean(const Number& previous, const Number& number) {
  const std::string_view gap = Trim(number.before);
  return (gap.starts_with('(') || gap == "[" || gap == "/") && !HasOwnName(number) &&
         !previous.name.Has(sense::kForecast) && previous.form == number.form &&
         number.form != Form::kInteger && number.after == previous.after &&
         number.resolution <= 100 * previous.resolution;
}

/// `time for 100 steps: 25` or `time/100it: 25`
bool AreCountAndTime(const Number& previous, const Number& number) {
  if (previous.CountsForTime()) return !HasOwnName(number);
  return previous.form == Form::kInteger && previous.name.Has(sense::kTime) &&
         Trim(number.before) == Trim(number.key) &&
         number.name.senses == (sense::kStep | sense::kSeveral);
}

/// `step time (last 10): 0.5`
bool AreRemarkAndTime(const Number& previous, const Number& number) {
  const std::size_t open = previous.key.rfind('(');
  return previous.form == Form::kInteger && previous.name.quantity == Quantity::kTime &&
         open != kAbsent && previous.key.find(')', open) == kAbsent &&
         number.before.starts_with(')') && number.key.empty();
}

/// `time for epoch 3: 12 s`
bool AreCounterAndTime(const Number& previous, const Number& number) {
  return previous.IsNamedCounter() && previous.name.Has(sense::kTime) && !HasOwnName(number);
}

/// `185.4s (3.09 min)`
bool AreOneTimeInTwoUnits(const Number& previous, const Number& number) {
  const auto first_unit = [](const Number& time) {
    Cursor cursor(time.text);
    cursor.TakeAny("0123456789., ");
    return SecondsIn(cursor.TakeLetters());
  };
  return previous.form == Form::kDuration && number.form == Form::kDuration &&
         Trim(number.before) == "(" && previous.after == number.after &&
         first_unit(previous) != first_unit(number) &&
         std::abs(previous.value - number.value) <= previous.resolution + number.resolution;
}

/// `time=0.1+0.4`, of which neither term is the whole.
bool AreTermsOfTime(const Number& previous, const Number& number) {
  return number.before == "+" && previous.name.quantity == Quantity::kTime;
}

/// `time (ms): data 3.0 step 9.1`
bool AreUnderOneHeading(const Number& previous, const Number& number) {
  const Name& name = number.name;
  return previous.name.has_shared_unit && number.form == Form::kReal && name.seconds == 0 &&
         (name.quantity == Quantity::kTime || name.quantity == Quantity::kMaybeTime ||
          (name.quantity == Quantity::kOther && name.Has(sense::kPart | sense::kRunning) &&
           !name.Has(sense::kScore | sense::kUnknown)));
}

/// `train=2.31 val=2.45`
bool AreLossesOfPhases(const Number& previous, const Number& number) {
  const auto is_bare = [](const Number& figure, Senses phase) {
    return (figure.name.senses & ~sense::kTest) == phase && figure.form == Form::kReal &&
           figure.after.empty();
  };
  return is_bare(previous, sense::kTrain) && is_bare(number, sense::kEvaluation);
}

}  // namespace

void NameTogether(Number& previous, Number& number) {
  Name& name = number.name;
  if (AreElapsedAndLeft(previous, number)) {
    previous.name.senses |= sense::kRunning;
    name.senses |= sense::kForecast;
  } else if (AreDaysAndRest(previous, number)) {
    name.senses |= sense::kForecast;
  } else if (AreTimeAndWait(previous, number)) {
    name = std::exchange(previous.name, NameOf(previous.key.substr(0, previous.key.find('(')), ""));
  } else if (AreOneTimeInTwoUnits(previous, number)) {
    name = previous.name;
    // The one with more digits is kept.
    (number.resolution < previous.resolution ? previous.name : name) = {};
  } else if (AreValueAndMean(previous, number)) {
    name = previous.name;
    number.bracketed = true;
  } else if (AreCountAndTime(previous, number)) {
    name.senses |= previous.name.senses;
    if (previous.value > 1 && !name.Has(sense::kMean))
      name.senses = (name.senses | sense::kSeveral) & ~sense::kPer;
    name.quantity = Quantity::kTime;
    previous.name.quantity = Quantity::kOther;
  } else if (AreRemarkAndTime(previous, number)) {
    name = std::exchange(previous.name, {});
  } else if (AreCounterAndTime(previous, number)) {
    name.senses |= previous.name.senses;
    name.quantity = Quantity::kTime;
  } else if (AreTermsOfTime(previous, number)) {
    previous.name.quantity = name.quantity = Quantity::kOther;
  } else if (AreUnderOneHeading(previous, number)) {
    name = {name.senses | sense::kTime, name.last, previous.name.seconds, Quantity::kTime, true};
  } else if (AreLossesOfPhases(previous, number)) {
    previous.name.senses |= sense::kScore | sense::kLoss;
    name.senses |= sense::kScore | sense::kLoss;
  }
}

}  // namespace batchtime::infer
