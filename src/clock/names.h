// The names of the account's samples. parsers/shared/wall-clock.toml declares them.
#pragma once

#include <string_view>

#include "sample/symbol.h"

namespace batchtime::clock {

/// The samples have this as their parser, whichever parser read the steps.
inline const Symbol kParserName("wall-clock");

inline const Symbol kClockTime("clock_time");
inline const Symbol kTrainTime("clock_train_time");
inline const Symbol kGoodput("goodput");
inline const Symbol kSilenceTime("silence_time");
inline const Symbol kSliceTime("clock_slice_time");

inline const Symbol kActivityKey("activity");
inline const Symbol kElapsedKey("elapsed");
inline const Symbol kAtKey("at");
inline const Symbol kAfterKey("after");

inline constexpr std::string_view kAccountSection = "wall-clock";
inline constexpr std::string_view kSilencesSection = "wall-clock/silences";
inline constexpr std::string_view kTimelineSection = "wall-clock/timeline";

}  // namespace batchtime::clock
