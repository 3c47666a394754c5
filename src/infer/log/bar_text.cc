#include "infer/log/bar_text.h"

#include <algorithm>

#include "infer/log/cursor.h"

namespace batchtime::infer {
namespace {

/// Takes a time such as `02:00`; empty if there is none.
std::string_view TakeClock(Cursor& cursor) {
  const std::string_view clock = cursor.TakeAny("0123456789:");
  return clock.size() >= 5 && clock[clock.size() - 3] == ':' ? clock : "";
}

/// Ignite's `[400/1000] 40%|####  , loss=0.5 [02:00<03:00]` has its count before the drawing.
std::string_view CountBeforeDrawing(std::string_view text) {
  const std::size_t drawn = text.find("%|");
  const std::size_t close =
      drawn == kAbsent ? drawn : text.find_last_not_of("0123456789 ", drawn - 1);
  if (close == kAbsent || close == 0 || text[close] != ']') return {};
  const std::size_t start = text.find_last_not_of("0123456789/", close - 1) + 1;
  const std::string_view count = text.substr(start, close - start);
  return Contains(count, '/') && IsDigit(count[0]) ? count : "";
}

/// tqdm's `40%|####  | 400/1000 [02:00<03:00, 3.40it/s, loss=0.5]`, or `18it [00:02, 9it/s]`.
std::optional<BarText> FindBracketedBar(std::string_view text) {
  for (std::size_t open = text.find(" ["); open != kAbsent; open = text.find(" [", open + 1)) {
    Cursor inside(text.substr(open + 2));
    if (TakeClock(inside).empty()) continue;
    if (inside.Peek() != '<' && !inside.rest().starts_with(", ")) continue;
    const std::size_t count = text.substr(0, open).find_last_of(" |") + 1;
    // A dict of results may have been written over the end of the bar.
    const std::size_t close =
        std::min({text.find(']', open), text.find("{'", open + 1) - 1, text.size() - 1});
    const std::string_view within = text.substr(open + 2, close - open - 1);
    if (!IsDigit(text[count])) {
      const std::string_view early = CountBeforeDrawing(text.substr(0, open));
      if (early.empty()) continue;
      return BarText{{text.begin(), early.begin()}, early, within};
    }
    std::string_view title = text.substr(0, count);
    const std::size_t drawn = title.find("%|");
    if (const std::size_t percent = drawn != kAbsent ? drawn : title.rfind("% ");
        percent != kAbsent && (drawn != kAbsent || percent + 2 == title.size()))
      title = title.substr(0, title.substr(0, percent).find_last_not_of(kDigits) + 1);
    return BarText{title, text.substr(count, open - count), within};
  }
  return std::nullopt;
}

/// Bars without brackets: rich's `━━━ 40/100 0:00:12 • 0:00:18`, or a tqdm bar that is cut down to
/// `40%|####  | 40/100 00:12`. A lone clock behind rich's bar is the time that remains.
std::optional<BarText> FindBareBar(std::string_view text) {
  const std::size_t percent = text.find("%|");
  const bool rich = percent == kAbsent;
  const std::size_t drawn = rich ? std::min(text.find("━"), text.find("╸")) : percent;
  if (drawn == kAbsent) return std::nullopt;
  const std::size_t slash = text.find('/', drawn);
  if (slash == kAbsent) return std::nullopt;
  const std::size_t count = text.find_last_not_of(kDigits, slash - 1) + 1;
  Cursor cursor(text.substr(slash + 1));
  if (count == slash || cursor.TakeDigits().empty()) return std::nullopt;
  const char* const count_end = cursor.at();
  const bool apart = !cursor.TakeAny(" ").empty();
  const std::string_view rest = cursor.rest();
  const std::string_view clock = TakeClock(cursor);
  if (!apart || clock.empty()) return std::nullopt;
  if (rich && !cursor.Take(" • ") && !cursor.Take(" < ")) return std::nullopt;
  std::string_view title = text.substr(0, drawn);
  if (!rich) title = title.substr(0, title.find_last_not_of(kDigits) + 1);
  return BarText{title, {text.data() + count, count_end}, rich ? rest : clock};
}

}  // namespace

std::optional<BarText> FindBar(std::string_view text) {
  if (text.find(':') == kAbsent) return std::nullopt;
  const std::optional<BarText> bar = FindBracketedBar(text);
  return bar ? bar : FindBareBar(text);
}

}  // namespace batchtime::infer
