#include "infer/log/cut_lines.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/pipeline.h"
#include "base/text.h"
#include "extract/fields/clean_text.h"
#include "infer/has_number.h"

namespace batchtime::infer {
namespace {

constexpr std::size_t kLongestLine = 32 << 10;
/// Its numbers then fit into a core's cache.
constexpr std::size_t kPieceSize = 8 << 10;

class Piece {
 public:
  void Start(std::string_view text, std::int64_t first_line) {
    text_ = text;
    first_line_ = first_line;
    used_ = 0;
  }

  void Cut(const LogText& log) {
    ForEachLine(text_, first_line_, log.newline, [&](std::string_view line, std::int64_t number) {
      if (log.leaves_out && log.leaves_out(line, number)) return;
      const Prefix::Parts parts = log.prefix.Split(line);
      if (!parts.body.empty()) Cut({Trim(line), parts.body, parts.rank, number});
    });
  }

  std::span<const LinePart> parts() const { return std::span(parts_).first(used_); }

 private:
  void Cut(const LogLine& line) {
    const bool is_comment = line.text.starts_with("//");
    if (line.text.size() > kLongestLine || is_comment) return;
    if (!HasNumber(line.text)) {
      AddPart(line, false, false);
      return;
    }
    // A launcher's prefix may hold the timestamp.
    const bool stamped = std::ranges::count(line.text.begin(), line.body.begin(), ':') >= 2;
    std::string_view text = stamped ? line.text : line.body;
    for (bool glued = false; !text.empty(); glued = true)
      text = Trim(CutLine(text, AddPart(line, true, glued).cut));
  }

  LinePart& AddPart(const LogLine& line, bool has_digits, bool glued) {
    if (used_ == parts_.size()) parts_.emplace_back();
    LinePart& part = parts_[used_++];
    part.line = line;
    part.has_digits = has_digits;
    part.glued = glued;
    return part;
  }

  std::string_view text_;
  std::int64_t first_line_ = 0;
  std::vector<LinePart> parts_;  // Those past `used_` are kept for their memory.
  std::size_t used_ = 0;
};

}  // namespace

void CutLines(const LogText& log, std::size_t threads,
              const std::function<void(const LinePart&)>& take) {
  threads = std::clamp<std::size_t>(log.text.size() / (4 * kPieceSize), 1, threads);
  std::vector<Piece> pieces(kSlotsPerThread * threads);
  std::string_view rest = log.text;
  std::int64_t line = 1;
  Pipeline pipeline;
  pipeline.read = [&](std::size_t slot) {
    const auto* end =
        std::find_if(rest.begin() + std::min(kPieceSize, rest.size()), rest.end(), EndsLine);
    const std::string_view text(rest.begin(), end);
    pieces[slot].Start(text, line);
    line += CountByte(text, log.newline);
    rest.remove_prefix(text.size());
    return !text.empty();
  };
  pipeline.ended = [&] { return rest.empty(); };
  pipeline.stages = {{Pipeline::Order::kAny,
                      [&](std::size_t slot, std::size_t /*thread*/) { pieces[slot].Cut(log); }},
                     {Pipeline::Order::kAsRead, [&](std::size_t slot, std::size_t /*thread*/) {
                        for (const LinePart& part : pieces[slot].parts()) take(part);
                      }}};
  RunPipeline(pipeline, threads);
}

}  // namespace batchtime::infer
