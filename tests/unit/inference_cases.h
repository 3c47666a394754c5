// Small training logs, and what inference must make of them.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "batchtime/arguments.h"
#include "batchtime/batchtime.h"

namespace batchtime {

/// The lines that `line` gives for 1, 1 + stride and so on, up to `last`.
inline std::string LinesUpTo(int last, int stride, const std::function<std::string(int)>& line) {
  std::string text;
  for (int i = stride; i <= last; i += stride) text += line(i) + "\n";
  return text;
}

inline std::string StampAt(double seconds) {
  const auto whole = static_cast<int>(seconds);
  return fmt::format("2026-03-01 {:02}:{:02}:{:06.3f}", 10 + whole / 3600, whole / 60 % 60,
                     std::fmod(seconds, 60));
}

/// Three epochs, of the lines that `epoch` gives for 1, 2 and 3.
inline std::string ThreeEpochs(const std::function<std::string(int)>& epoch) {
  return epoch(1) + epoch(2) + epoch(3);
}

inline std::string BarAt(std::string_view title, int count, int total, int seconds,
                         std::string_view more = "") {
  return fmt::format("\r{}{:3}%|###  | {}/{} [{:02}:{:02}<00:10, {:.2f}it/s{}]", title,
                     100 * count / total, count, total, seconds / 60, seconds % 60,
                     1.0 * count / seconds, more);
}

inline std::optional<double> InferredMean(const std::string& log, const std::string& options) {
  Request request = ParseArguments(options + " --value").request;
  request.text = log;
  try {
    return std::stod(Summarize(request).Value());
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), Status::kNothingFound) << error.what();
    return std::nullopt;
  }
}

struct InferenceCase {
  std::string name;
  std::string log;
  std::string options;
  std::optional<double> wanted;
};

inline void CheckInferences(const std::vector<InferenceCase>& cases) {
  for (const auto& [name, log, options, wanted] : cases) {
    const std::optional<double> got = InferredMean(log, options);
    ASSERT_EQ(got.has_value(), wanted.has_value()) << name << ": " << got.value_or(0);
    if (wanted) {
      EXPECT_NEAR(*got, *wanted, *wanted / 100) << name;
    }
  }
}

inline constexpr const char* kMeanStep = "-m step_time --where phase=train --stats mean";
inline constexpr const char* kMeanEpoch = "-m epoch_time --stats mean";
inline constexpr const char* kMeanStepOfRuns =
    "-m step_time --where phase=train --across run=sum --stats mean";
inline constexpr const char* kMeanEpochOfRuns = "-m epoch_time --across run=sum --stats mean";

}  // namespace batchtime
