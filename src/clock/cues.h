// What the words of one line say about the time around it. The words are data, in
// parsers/shared/wall-clock.toml.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/containers.h"
#include "clock/activity.h"
#include "parser/toml_table.h"

namespace batchtime::clock {

/// The same for all lines that differ only in their digits.
struct Cues {
  /// A hash of the line's words. Lines from one print statement mostly share it.
  std::uint32_t wording = 0;
  /// The same up to the message's first few words, which stay when a job gets other settings.
  std::uint32_t first_words = 0;
  /// Where the message begins, after the logger's name and level.
  std::uint16_t message_start = 0;
  /// Where the numbers are in the message of what looks like a step; zero where there is none.
  std::uint8_t step_at = 0;
  std::uint8_t epoch_at = 0;
  std::optional<Activity> before = {};  ///< What the line reports the end of.
  std::optional<Activity> after = {};   ///< What it announces.
  bool reports_loss : 1 = false;        ///< As a line of training does.
  bool reports_progress : 1 = false;    ///< A loss, beside the number of an epoch or step.
  bool reports_score : 1 = false;
  bool counts : 1 = false;  ///< It names an epoch or a step, and so may recur within a run.
  bool sets_up : 1 = false;
  bool resumes : 1 = false;
  bool begins_training : 1 = false;
};

/// Whether the line announces training, or names an epoch or step and no other activity.
inline bool TellsOfTraining(const Cues& cues) {
  return cues.begins_training || (cues.counts && !cues.sets_up && !cues.before && !cues.after);
}

class CueWords {
 public:
  /// From the `[cues]` table. Throws Error.
  explicit CueWords(const TomlTable& table);

  /// `line` is what follows the timestamp.
  Cues Read(std::string_view line) const;

 private:
  /// Both have a bit for each list that the word is in.
  HashMap<std::uint64_t, unsigned> by_hash_;
  std::vector<std::pair<std::string, unsigned>> not_ascii_;
};

}  // namespace batchtime::clock
