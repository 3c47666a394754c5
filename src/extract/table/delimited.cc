#include "extract/table/delimited.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace batchtime {
namespace {

class DelimitedReader : public RecordReader {
 public:
  DelimitedReader(std::string_view header, const FieldTexts& units, char separator,
                  std::vector<DelimitedColumn> columns)
      : header_(header),
        units_(units.begin(), units.end()),
        separator_(separator),
        columns_(std::move(columns)),
        least_cells_(std::ranges::count(columns_, false, &DelimitedColumn::may_be_left_out)) {}

  std::optional<std::string_view> Read(std::string_view line, FieldTexts& texts) const override {
    const std::size_t first = texts.size();
    const bool split = SplitCells(line, separator_, texts);
    while (texts.size() - first > columns_.size() && texts.back().empty()) texts.pop_back();
    const std::size_t cells = texts.size() - first;
    if (!split || (cells != columns_.size() && cells != least_cells_)) {
      texts.resize(first);
      return std::nullopt;
    }
    // The header recurs in files that were joined with cat.
    const bool is_heading =
        line == header_ || std::ranges::equal(std::span(texts).subspan(first), units_);
    std::size_t from = first;
    std::size_t to = first;
    for (const DelimitedColumn& column : columns_) {
      if (column.may_be_left_out && cells == least_cells_) continue;
      const std::string_view cell = texts[from++];
      if (column.read) texts[to++] = is_heading ? std::string_view() : cell;
    }
    texts.resize(to);
    return line;
  }

  const Pattern* gate() const override { return nullptr; }
  bool wants_whole_line() const override { return true; }

 private:
  std::string header_;
  std::vector<std::string> units_;
  char separator_;
  std::vector<DelimitedColumn> columns_;
  std::size_t least_cells_;
};

}  // namespace

bool SplitCells(std::string_view line, char separator, FieldTexts& cells) {
  const char* at = line.data();
  const char* const end = at + line.size();
  const auto skip_spaces = [&] {
    while (at != end && *at != separator && IsBlank(*at)) ++at;
  };
  for (;; ++at) {
    skip_spaces();
    const char* start = at;
    if (at != end && *at == '"') {
      for (++at; at != end && (*at != '"' || (at + 1 != end && at[1] == '"')); ++at) {
        at += *at == '"' ? 1 : 0;
      }
      if (at == end) return false;
      cells.push_back(Trim({start + 1, at++}));
      skip_spaces();
      if (at != end && *at != separator) return false;
    } else {
      while (at != end && *at != separator) ++at;
      cells.push_back(Trim({start, at}));
    }
    if (at == end) return true;
  }
}

std::unique_ptr<RecordReader> MakeDelimitedReader(std::string_view header, const FieldTexts& units,
                                                  char separator,
                                                  std::vector<DelimitedColumn> columns) {
  return std::make_unique<DelimitedReader>(header, units, separator, std::move(columns));
}

}  // namespace batchtime
