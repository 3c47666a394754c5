#include "parser/classifier_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "parser/rule_file.h"

namespace batchtime {
namespace {

using WordLists = std::map<std::string, std::shared_ptr<WordList>>;

WordLists ReadWordLists(std::span<const TomlTable> parts) {
  WordLists lists;
  for (const TomlTable& part : parts) {
    const std::optional<TomlTable> labels = part.Table("words");
    if (!labels) continue;
    for (const std::string& label : labels->Keys()) {
      if (!lists.contains(label)) lists[label] = std::make_shared<WordList>();
      const std::optional<TomlTable> values = labels->Table(label);
      for (const std::string& value : values->Keys())
        lists[label]->Add(Symbol(value), values->Text(value));
    }
  }
  return lists;
}

Classifier ReadClassifier(const TomlTable& table, const WordLists& lists, bool compile) {
  table.Allow({"from", "to", "part", "map", "cases", "words", "default", "copy"});
  Classifier classifier{Symbol(table.Text("from")), Symbol(table.Text("to"))};
  if (table.Has("part")) {
    classifier.part = ReadPattern<Regex>(table, "part", table.Text("part"), compile);
    if (compile && classifier.part->group_count() != 1)
      table.Fail("part", "needs one group in parentheses");
  }
  classifier.map = table.LabelsAt("map");
  for (const auto& [regex, value] : table.Pairs("cases")) {
    classifier.cases.emplace_back(ReadPattern<Regex>(table, "cases", regex, compile),
                                  Symbol(value));
  }
  if (table.Has("words")) {
    const auto list = lists.find(table.Text("to"));
    if (list == lists.end())
      table.Fail("words", fmt::format("needs a table [words.{}]", table.Text("to")));
    classifier.words = list->second;
    classifier.prefer = table.Choice<WordList::Prefer>("words", {"first", "last"});
  }
  classifier.fallback = Symbol(table.TextOr("default", ""));
  classifier.copies = table.Flag("copy");
  return classifier;
}

/// Keeps the order of the files, except that a classifier waits for all that make its input.
std::vector<Classifier> InputsFirst(std::vector<Classifier> waiting) {
  std::vector<Classifier> ordered;
  while (!waiting.empty()) {
    auto next = std::ranges::find_if(waiting, [&](const Classifier& one) {
      return std::ranges::count(waiting, one.from, &Classifier::to) == 0;
    });
    if (next == waiting.end()) next = waiting.begin();  // They form a circle.
    ordered.push_back(std::move(*next));
    waiting.erase(next);
  }
  return ordered;
}

}  // namespace

std::vector<Classifier> ReadClassifiers(std::span<const TomlTable> parts, bool compile) {
  const WordLists lists = ReadWordLists(parts);
  std::vector<Classifier> classifiers;
  for (const TomlTable& part : parts) {
    for (const TomlTable& table : part.Tables("classify"))
      classifiers.push_back(ReadClassifier(table, lists, compile));
  }
  return InputsFirst(std::move(classifiers));
}

}  // namespace batchtime
