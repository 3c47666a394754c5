// Finds out how validation and other work show in the times of steps.
#pragma once

#include "infer/log/timing.h"

namespace batchtime::infer {

/// Slow intervals with more lines than others usually hold validation. But some logs print notes as
/// they train, and then only words can tell.
bool HasRoutineOutput(const Progress& progress, const Timing& clock, const Survey& survey);

/// Whether other lines come with a long wait, as those of a validation do that no word names.
bool HasLongInterruption(const Progress& progress, const Timing& clock, const Survey& survey);

/// Whether validation comes so often that the clock's digits cannot single it out.
bool ValidatesWithinTicks(const Progress& progress, const Timing& clock, const Survey& survey);

/// Whether validation comes between two lines, with the counter going on.
bool ValidatesBetweenSteps(const Progress& progress, const Survey& survey);

struct ValidationLines {
  const Family* opening;
  const Family* closing;
};
/// The lines whose clocks bracket a validation, where one follows most lines of steps.
std::optional<ValidationLines> FindValidationAfterEach(const Progress& progress,
                                                       const Timing& clock, const Survey& survey);

/// Whether stated times take in the validation before them. A loader that starts again slows a line
/// down too, but no more than it did the very first.
bool IsSlowAfterValidation(const Progress& progress, const Timing& stated, const Survey& survey);

/// Whether the first total of a run or epoch is of its steps alone, with no start-up or validation.
bool IsFirstLineUsual(const Progress& progress, const Column& total);

/// Whether the line that follows each epoch's steps comes long after the last of them must have
/// ended. `pace` is the time of one count, and the counter runs up to its total in each epoch.
bool WorksOnAfterLastStep(const Progress& progress, double pace, const Survey& survey);

}  // namespace batchtime::infer
