// Writes the rules for each way to time a log's epochs.
#pragma once

#include "infer/log/bar_epochs.h"
#include "infer/log/epoch_choice.h"
#include "infer/log/steps.h"
#include "infer/log/training_span.h"

namespace batchtime::infer {

/// Whether a stated time of an epoch is that of its steps alone: by its name, or since no
/// validation comes between the last step and it.
bool IsOfStepsAlone(const EpochLines& lines, const StepLines& steps, const Survey& survey);
/// The pace of an epoch's steps by their clock, times their number.
void WriteClockOfSteps(const StepLines& steps, Draft& draft);
/// Adds up the stated times of each epoch.
void WriteSumOfSteps(const StepLines& steps, Draft& draft);
/// The time between the two timestamps around the training.
void WriteSpan(const TrainingSpan& span, const EpochLines& lines, const StepLines& steps,
               const Survey& survey, Draft& draft);
/// The time that the lines state, or else that from one of them to the next.
void WriteLines(const EpochLines& lines, const StepLines& steps, const Survey& survey,
                Draft& draft);
void WriteFullBar(const BarSeries& bar, Draft& draft);
/// For a bar over a whole run, whose epochs have so many steps.
void WritePartsOfBar(const BarSeries& bar, const EpochLengths& lengths, Draft& draft);
/// For a line that ends each epoch with the mean of its steps: `50/50 [=====] 0.4s/step`.
void WriteFinishedCount(const StepLines& steps, Draft& draft);
/// For lines with a clock and `'epoch': 1.25`, but no counter of steps. False if there are none.
bool WriteFractionsOfEpochs(const Survey& survey, Draft& draft);
void WriteBarOverEpochs(const BarSeries& bar, Draft& draft);

}  // namespace batchtime::infer
