// What comes of looking at an input that no parser is known for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace batchtime {

inline constexpr std::string_view kInferredName = "inferred";

/// A time that was left unread, since it could mean several things.
struct Doubt {
  std::string question;
  std::vector<std::pair<std::string, std::string>>
      readings;  ///< What it would be, and the -e for that.

  std::string str() const;
};

struct Inference {
  std::string toml;  ///< A parser file named kInferredName; empty if nothing could be read.
  std::string how;   ///< One line for the head of a report.
  std::vector<std::string> reasons;
  std::optional<Doubt> doubt = {};
  std::string example = {};  ///< A short input on which each rule reads something.
  /// A parser file whose metrics and sections stand in for those of `toml`, so that parsers which
  /// were inferred from different files fit into one report. Empty where `toml` has the same
  /// anyway.
  std::string schema = {};
  /// Of a table: what its rows are, such as `layers`. Tables of one family fit into one report.
  std::string family = {};
  bool fills_input = false;    ///< Whether the input is that table and little else.
  std::size_t records = 0;     ///< The lines that it goes by.
  bool awaits_epochs = false;  ///< Steps are counted within an epoch whose end has not been seen.
  /// If the end of this epoch is all that it awaits: how each of its steps names it, as `epoch 3 `.
  std::string open_epoch = {};
  bool may_train = false;  ///< It has scores, epochs, bars or steps.
  bool has_bars = false;   ///< Bars fill megabytes before training starts.

  /// Whether its parser yields that metric.
  bool Gives(std::string_view metric) const { return toml.find(metric) != std::string::npos; }
};

}  // namespace batchtime
