#include "read/unread_end.h"

#include <fmt/format.h>

#include <algorithm>

#include "extract/fields/clean_text.h"
#include "infer/log/infer_log.h"

namespace batchtime {

void UnreadEnd::Scan(const FollowedChunk& chunk, std::size_t thread) {
  if (next_ != nullptr) next_->Scan(chunk, thread);
}

void UnreadEnd::Follow(const FollowedChunk& chunk) {
  constexpr std::size_t kMostKept = std::size_t{64} << 10;
  if (next_ != nullptr) next_->Follow(chunk);
  const std::string_view unread = chunk.text.substr(chunk.matched_size);
  newline_ = chunk.newline;
  if (chunk.matched_size > 0) {
    text_.clear();
    line_ = chunk.end_line - CountByte(unread, newline_);
  }
  text_ += unread.substr(0, kMostKept - text_.size());
}

void UnreadEnd::Check(const Prefix& prefix, const Destination& destination) const {
  constexpr Problem kUnreadTraining{"unread_training", "", true};
  constexpr std::size_t kFewestRecords = 20;
  if (CountByte(text_, newline_) < std::int64_t{kFewestRecords}) return;
  const std::string_view lines(text_.data(), text_.find_last_of("\r\n") + 1);
  infer::Survey survey({lines, newline_, prefix});
  if (!survey.has_losses) return;
  const Inference inference = InferLog(std::move(survey), true);
  // A closing validation has a bar with a loss too.
  if (inference.has_bars || inference.records < kFewestRecords ||
      !(inference.Gives("step_time") || inference.Gives("epoch_time")))
    return;
  destination.diagnostics.Add(
      kUnreadTraining, {destination.source, line_ + 1},
      fmt::format("training goes on in lines unlike those before, which do not count; "
                  "`tail -n +{} LOG | batchtime` reads them",
                  line_ + 1));
}

}  // namespace batchtime
