#include "read/run_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kMissingSetting{"missing_setting", "--path-labels can take it from the path."};
constexpr std::size_t kSettingsWithin = std::size_t{64} << 10;
constexpr std::string_view kSettingNumber = R"(\d+(?:\.\d+)?(?:e-?\d+)?)";

/// Matches `batch_size` also as `Batch size`, `batch-size` and `batchsize`.
std::string SpellingsOf(Symbol name) {
  std::vector<std::string> words;
  for (const std::string_view word : Split(name.text(), "_-")) words.push_back(Regex::Quote(word));
  return fmt::format("(?i:{})", fmt::join(words, "[-_ ]?"));
}

/// `bs32`, `bs_32`, `opt=adam` or `8gpus`, which is not 2 in `8gpus_2`. The last in the path wins.
Regex PathPattern(Symbol name) {
  return Regex(fmt::format(
      R"(^(?:.*(?:[^\dA-Za-z]|[A-Za-z][\d.]+))?{0}(?:[-_=]?({1})|=([A-Za-z][A-Za-z\d]*))|)"
      R"((?:^|[^\dA-Za-z])(\d+)[-_]?{0}(?:$|[^A-Za-z]))",
      SpellingsOf(name), kSettingNumber));
}

/// `lr=0.1`, `"lr": 0.1`, `lr ..... 0.1` or `--lr 0.1`.
Regex TextPattern(Symbol name) {
  return Regex(
      fmt::format(R"((?:\b{0}['"]?[ \t]*(?:[=:]|\.\.+)[ \t]*['"]?|--{0} )(-?\w(?:[\w.+-]*\w)?))",
                  SpellingsOf(name)));
}

Symbol FirstCapture(const Regex& regex, std::string_view text) {
  std::array<std::string_view, 4> groups;
  if (!regex.Search(text, 0, std::span(groups).first(regex.group_count() + 1))) return {};
  return Symbol(*std::find_if_not(groups.begin() + 1, groups.end(),
                                  [](std::string_view group) { return group.empty(); }));
}

bool HasKey(const Summary& summary, Symbol name) {
  return summary.seen_values.keys.contains(name) ||
         std::ranges::any_of(summary.Schemas(),
                             [&](const Schema* schema) { return Contains(schema->keys, name); });
}

}  // namespace

RunSettings::RunSettings(const Query& query) {
  if (!query.extra_keys.empty()) return;  // The user has said how to label the files.
  const std::array usual = {key::kEpoch, key::kBatch,  key::kKind, key::kPass, key::kLayer,
                            key::kName,  key::kMetric, kEveryKey,  Symbol()};
  std::vector<Symbol> names = query.view.by;
  AddUnique(names, query.view.pivot);
  for (const Symbol name : names) {
    if (!key::IsPartition(name) && !Contains(usual, name))
      keys_.push_back({name, PathPattern(name), TextPattern(name),
                       std::ranges::count(query.selection.where, name, &Filter::key) > 0});
  }
}

void RunSettings::Note(Input& input) {
  for (Key& wanted : keys_) {
    Symbol value = FirstCapture(wanted.in_path, input.name);
    if (!value) value = FirstCapture(wanted.in_text, input.bytes.Peek(kSettingsWithin, true));
    const std::lock_guard lock(mutex_);
    if (value) wanted.values.emplace(Symbol(input.name), value);
  }
}

void RunSettings::AddTo(Summary& summary) const {
  for (const Key& wanted : keys_) {
    const auto has_value = [&](Symbol source) { return wanted.values.contains(source); };
    if (HasKey(summary, wanted.name) || std::ranges::none_of(summary.sources, has_value)) continue;
    if (wanted.is_filtered) {
      throw Error(
          fmt::format("--where cannot select by the setting {}; name the files that you "
                      "want, or take it from their paths with --path-labels",
                      wanted.name.str()));
    }
    for (Summary::Scope& scope : summary.scopes) {
      const auto found = wanted.values.find(scope.labels.Get(key::kSource));
      if (found != wanted.values.end()) scope.labels.Set(wanted.name, found->second);
    }
    for (const Symbol source : summary.sources) {
      if (has_value(source)) continue;
      summary.diagnostics.Add(
          kMissingSetting, {source},
          fmt::format("neither its path nor its first lines give {}", wanted.name.str()));
    }
  }
}

}  // namespace batchtime
