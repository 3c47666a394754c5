#include "report/insight/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

struct PlainWords {
  std::string_view key;
  std::string_view value;
  std::string_view words;
};

constexpr auto kPlainWords = std::to_array<PlainWords>({
    {"pass", "fwd", "forward"},
    {"pass", "bwd", "backward"},
    {"pass", "upd", "weight gradient"},
    {"pass", "opt", "optimizer"},
    {"pass", "load", "data loading"},
    {"activity", "down", "down (between runs)"},
    {"activity", "lost", "lost (done again)"},
    {"activity", "other", "other (unexplained)"},
    {"side", "host", "CPU"},
    {"side", "device", "GPU"},
});

}  // namespace

Unit UnitOfDuration(double seconds) {
  if (seconds >= 600) return *FindUnit(seconds >= 7200 ? "h" : "min");
  return ReadableUnit("s", seconds > 0 ? Decimal::Approximate(seconds) : Decimal(1));
}

std::string SayDuration(double seconds) {
  const Unit unit = UnitOfDuration(std::abs(seconds));
  const Decimal value = Decimal::Approximate(seconds).DividedBy(unit.scale);
  return fmt::format("{} {}", value.WithSignificantDigits(3).ToString(), unit.name);
}

std::string SayPercent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string SayShare(const Decimal& part, const Decimal& whole) {
  const Decimal percent = (part * Decimal(100)).DividedBy(whole).WithDecimals(1);
  return percent.is_zero() && part > Decimal() ? "<0.1%" : percent.ToFixed() + "%";
}

std::string SayCount(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string SayBatch(const BatchId& batch_id) {
  return fmt::format("batch {}{}{}", batch_id.batch, batch_id.epoch ? " of epoch " : "",
                     batch_id.epoch.str());
}

std::string SayMetric(Symbol metric) {
  std::string words = metric.str();
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string SayName(Symbol name) {
  constexpr std::size_t kLongestName = 60;
  std::string text = name.str();
  if (text.size() <= kLongestName) return text;
  std::size_t end = kLongestName - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // Not within a UTF-8 character.
  return text.erase(end) + "...";
}

std::string SayValue(std::string_view key, Symbol value) {
  const auto* plain = std::ranges::find_if(kPlainWords, [&](const PlainWords& entry) {
    return entry.key == key && entry.value == value.text();
  });
  return plain != kPlainWords.end() ? std::string(plain->words) : value.str();
}

std::string SayLabel(std::string_view key, Symbol value) {
  if (key == key::kSource.text()) return value.str();
  const std::string words = SayValue(key, value);
  if (words == value.str()) return fmt::format("{} {}", key, SayName(value));
  return key == key::kSide.text() ? "on the " + words : fmt::format("{} {}", words, key);
}

std::string SayLabels(const Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels)
    text.append(text.empty() ? "" : ", ") += SayLabel(name.text(), value);
  return text;
}

std::string SayWhere(const Labels& labels, std::string_view remark) {
  if (labels.empty() && remark.empty()) return "";
  return fmt::format(" ({}{}{})", SayLabels(labels), labels.empty() || remark.empty() ? "" : ", ",
                     remark);
}

std::string CommonFolder(std::span<const Symbol> paths) {
  if (paths.size() < 2) return "";
  std::string_view common = paths[0].text();
  for (const Symbol path : paths)
    common = {common.begin(), std::ranges::mismatch(common, path.text()).in1};
  return std::string(common.substr(0, common.rfind('/') + 1));
}

Labels WithoutFolder(Labels labels, std::string_view folder) {
  if (const std::string_view source = labels.Get(key::kSource).text();
      !folder.empty() && source.starts_with(folder)) {
    labels.Set(key::kSource, Symbol(source.substr(folder.size())));
  }
  return labels;
}

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](char c) {
    return IsAlphanumeric(c) || std::string_view("_-./+,:@=").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace batchtime
