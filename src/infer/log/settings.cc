#include "infer/log/settings.h"

#include "base/containers.h"

namespace batchtime::infer {
namespace {

/// As in `steps per epoch: 120`.
bool CountsStepsOfEpoch(const Number& number) {
  constexpr Senses kNeeded = sense::kStep | sense::kSeveral | sense::kPer | sense::kEpoch;
  return (number.name.senses & ~(sense::kFiller | sense::kTrain | sense::kRunning)) == kNeeded &&
         HasAny(number.name.last, sense::kEpoch) && number.value > 1 &&
         !Trim(number.key).ends_with('.');
}

bool NamesEpochs(const Number& number) {
  return number.IsNamedCounter() && HasAny(number.name.last, sense::kEpoch) &&
         !CountsStepsOfEpoch(number);
}

/// In `3 epochs = 375 steps`, the word before the 375 is not its own.
bool StartsWithSteps(std::string_view text) {
  const Senses senses = SensesOf(Cursor(Trim(text)).TakeLetters());
  return HasAny(senses, sense::kStep) && HasAny(senses, sense::kSeveral);
}

/// Whether the `text` behind a number is like that of `120 iterations per epoch`.
bool StartsWithStepsPerEpoch(std::string_view text) {
  if (!StartsWithSteps(text)) return false;
  const Words words = WordsOf(text);
  return words.size() > 2 && HasAny(words[1].senses, sense::kPer) &&
         words[2].senses == sense::kEpoch &&
         text.substr(words[2].text.end() - text.begin()).find_first_of(":=") > 1;
}

}  // namespace

void Settings::Note(const Number& number, std::string_view rest) {
  if (number.form != Form::kInteger) return;
  if (NamesEpochs(number) && (NumbersEpoch(number) ? number.total > 0 : !StartsWithSteps(rest)))
    AddUnique(epoch_counts, number.total > 0 ? number.total : number.value);
  const Name& name = number.name;
  if (name.Has(sense::kParallel) && number.value != 1) is_batch_whole = false;
  if (name.Has(sense::kEvaluation)) return;
  if (CountsStepsOfEpoch(number) ||
      (number.value > 1 && StartsWithStepsPerEpoch({number.text.end(), rest.end()})))
    steps_per_epoch = steps_per_epoch == 0 || steps_per_epoch == number.value ? number.value : -1;
  if (!name.Has(sense::kStep)) return;
  if (HasAny(name.last, sense::kSize)) {
    if (batch_size == 0) batch_size = number.value;
    is_batch_whole &= number.value == batch_size && !name.Has(sense::kPer);
  }
  if (name.Has(sense::kToken) && name.Has(sense::kPer) && name.seconds == 0 &&
      !name.Has(sense::kExtreme | sense::kRank) && tokens_per_step == 0)
    tokens_per_step = number.value;
}

bool NumbersEpoch(const Number& number) {
  return NamesEpochs(number) &&
         (number.total > 0 || !number.name.Has(sense::kSeveral | sense::kExtreme));
}

}  // namespace batchtime::infer
