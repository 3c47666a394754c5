#include "report/compare/partners.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {

Partners::Partners(std::vector<std::string> names, const Query& query, bool by_path)
    : names_(std::move(names)),
      query_(query),
      by_path_(by_path),
      keys_(MemberKeys(query)),
      contents_(names_.size()) {}

void Partners::Note(std::span<const Levels* const> runs) {
  for (std::size_t side = 0; side < runs.size(); ++side) {
    contents_[side].members.insert(runs[side]->members.begin(), runs[side]->members.end());
    for (const Level& level : runs[side]->rows)
      contents_[side].metrics.insert(runs[side]->metrics[level.metric].name);
  }
}

/// A missing file is named once, and not again for each of its ranks.
void Partners::NameMissing(std::size_t having, std::size_t lacking,
                           std::vector<std::string>& out) const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < keys_.size(); ++column) {
    const auto varies = [&](const Contents& contents) {
      return std::ranges::adjacent_find(contents.members, [&](const RowKey& a, const RowKey& b) {
               return a[column] != b[column];
             }) != contents.members.end();
    };
    if ((keys_[column] == key::kSource && by_path_) || std::ranges::any_of(contents_, varies))
      columns.push_back(column);
  }
  HashSet<Labels> settled;  // The leading labels of each member of the other side.
  HashSet<Labels> named;
  for (const RowKey& member : contents_[lacking].members) {
    Labels leading;
    for (const std::size_t column : columns) {
      leading.Set(keys_[column], member[column]);
      settled.insert(leading);
    }
  }
  for (const RowKey& member : contents_[having].members) {
    Labels leading;
    for (const std::size_t column : columns) {
      leading.Set(keys_[column], member[column]);
      if (leading.empty() || settled.contains(leading)) continue;
      if (named.insert(leading).second) {
        out.push_back(fmt::format("{} is in {} but not in {}", SayLabels(leading), names_[having],
                                  names_[lacking]));
      }
      break;
    }
  }
}

std::vector<std::string> Partners::Unpaired() const {
  std::vector<std::string> sentences;
  for (std::size_t side = 1; side < names_.size(); ++side) {
    NameMissing(0, side, sentences);
    NameMissing(side, 0, sentences);
    for (const Symbol metric : query_.view.metrics) {
      if (contents_[0].metrics.contains(metric) && !contents_[side].metrics.contains(metric)) {
        sentences.push_back(
            fmt::format("{} is in {} but not in {}", metric.str(), names_[0], names_[side]));
      }
    }
  }
  return sentences;
}

}  // namespace batchtime
