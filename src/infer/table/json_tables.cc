#include "infer/table/json_tables.h"

#include <algorithm>
#include <map>

#include "base/json_extent.h"
#include "base/json_text.h"
#include "base/text.h"

namespace batchtime::infer::table {
namespace {

using Node = JsonTree::Node;

/// The first document in `text`. One that is cut off ends after its last whole object.
std::string WholeDocument(std::string_view text) {
  if (const auto length = JsonValueLength(text)) return std::string(text.substr(0, *length));
  std::string closers;
  std::string closers_at_end;
  std::size_t end = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      at += c == '\\' ? 1 : 0;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{' || c == '[') {
      closers += c == '{' ? '}' : ']';
    } else if ((c == '}' || c == ']') && !closers.empty()) {
      closers.pop_back();
      if (c != '}' || !closers.ends_with(']')) continue;
      end = at + 1;
      closers_at_end = closers;
    }
  }
  return std::string(text.substr(0, end)).append(closers_at_end.rbegin(), closers_at_end.rend());
}

std::string PathTo(const std::string& parent, std::string_view key) {
  std::string path = parent.empty() ? "" : parent + ".";
  for (const char c : key) path += c == '.' || c == '[' ? std::string{'\\', c} : std::string{c};
  return path;
}

/// Collects the records of each path; arrays in the records of another array share theirs.
class RecordCollector {
 public:
  explicit RecordCollector(const JsonTree& tree) : tree_(tree) {}

  void Visit(const Node& node, const std::string& path) {
    const bool array = node.kind == Node::Kind::kArray;
    for (const Node& child : tree_.Children(node)) {
      if (child.kind == Node::Kind::kScalar) continue;
      const std::string child_path = array ? path + "[]" : PathTo(path, child.key);
      if (array && child.kind == Node::Kind::kObject && HasRoomFor(child_path)) {
        FoundTable& table = by_path_[child_path];
        table.rows.emplace_back(table.columns.size());
        AddCells(child, "", "", table);
      }
      Visit(child, child_path);
    }
  }

  std::vector<FoundTable> Finish(FoundTable::Form form) {
    std::vector<FoundTable> tables;
    for (auto& [path, table] : by_path_) {
      for (FieldTexts& row : table.rows) row.resize(table.columns.size());
      table.form = form;
      table.each = path;
      table.line = 1;
      if (form == FoundTable::Form::kJsonDocument || path == "[]")
        tables.push_back(std::move(table));
    }
    return tables;
  }

 private:
  static constexpr std::size_t kMostTables = 32;
  static constexpr std::size_t kMostColumns = 64;

  bool HasRoomFor(const std::string& path) const {
    return by_path_.size() < kMostTables || by_path_.contains(path);
  }

  void AddCells(const Node& object, const std::string& path, const std::string& caption,
                FoundTable& table) const {
    for (const Node& member : tree_.Children(object)) {
      const std::string heading = PathTo(path, member.key);
      if (member.kind == Node::Kind::kObject && path.empty())
        AddCells(member, heading, UnescapeJson(member.key) + " ", table);
      if (member.kind != Node::Kind::kScalar || member.key.empty()) continue;
      const auto column = static_cast<std::size_t>(
          std::ranges::find(table.columns, heading, &FoundColumn::heading) - table.columns.begin());
      if (column == kMostColumns) continue;
      if (column == table.columns.size())
        table.columns.push_back({heading, caption + UnescapeJson(member.key)});
      table.rows.back().resize(table.columns.size());
      table.rows.back()[column] = member.text;
    }
  }

  const JsonTree& tree_;
  std::map<std::string, FoundTable> by_path_;
};

/// The lines that are whole objects, as one array; empty unless the text starts with two.
std::string ArrayOfLines(std::string_view text) {
  std::string array;
  std::size_t count = 0;
  for (const std::string_view line : Split(text, "\r\n")) {
    const bool whole = line.starts_with('{') && JsonValueLength(line) == line.size();
    if (!whole && count < 2) return "";
    if (whole) array.append(count++ == 0 ? "[" : ",").append(line);
  }
  return count < 2 ? "" : array + "]";
}

}  // namespace

JsonTables::JsonTables(std::string_view sample) {
  sample = SkipJsonSpace(sample);
  if (FindJsonStart(sample) != 0) return;
  text_ = ArrayOfLines(sample);
  const auto form = text_.empty() ? FoundTable::Form::kJsonDocument : FoundTable::Form::kJsonLines;
  if (text_.empty()) text_ = WholeDocument(sample);
  JsonTree tree;
  if (text_.empty() || tree.Parse(text_)) return;
  RecordCollector collector(tree);
  collector.Visit(tree.root(), "");
  tables_ = collector.Finish(form);
  constexpr std::size_t kExampleSize = 2000;
  for (FoundTable& table : tables_) {
    const std::string_view last =
        std::ranges::max(table.rows.front(), {}, [](std::string_view cell) { return cell.data(); });
    const std::size_t size =
        kExampleSize + (last.data() != nullptr ? last.data() - text_.data() : 0);
    table.example = form == FoundTable::Form::kJsonLines
                        ? sample.substr(0, sample.find('\n', size))
                        : WholeDocument(std::string_view(text_).substr(0, size));
    table.example += '\n';
  }
}

}  // namespace batchtime::infer::table
