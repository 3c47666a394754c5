#include "extract/document_reader.h"

#include <fmt/compile.h>

#include <algorithm>
#include <deque>

#include "base/json_extent.h"
#include "base/json_text.h"
#include "batchtime/error.h"
#include "extract/apply/number_faults.h"
#include "extract/document_finder.h"
#include "extract/fields/clean_text.h"
#include "extract/match/binder.h"

namespace batchtime {
namespace {

using Node = JsonTree::Node;
using Actions = std::vector<const CompiledRule*>;

constexpr std::size_t kSamplesInBlock = 2048;

/// Rules that follow one another with the same `each` take each record in turn, as rules take
/// lines.
std::vector<Actions> GroupByPath(const std::deque<CompiledRule>& actions) {
  const auto same_step = [](const JsonPath::Step& a, const JsonPath::Step& b) {
    return a.key == b.key && a.is_array == b.is_array && a.index_name == b.index_name;
  };
  std::vector<Actions> groups;
  for (const CompiledRule& compiled : actions) {
    if (groups.empty() || !std::ranges::equal(compiled.rule->each->steps,
                                              groups.back().front()->rule->each->steps, same_step))
      groups.emplace_back();
    groups.back().push_back(&compiled);
  }
  return groups;
}

/// Makes a record for each rule at each end of their common `each` path. The nth array of any path
/// takes the index that the nth array of `each` is at, so parents and parallel arrays line up.
class DocumentWalker {
 public:
  DocumentWalker(const JsonTree& tree, const Actions& actions, Binder& binder, RecordStore& store,
                 std::function<void(Record&)> apply)
      : tree_(tree), actions_(actions), binder_(binder), store_(store), apply_(std::move(apply)) {}

  void Walk(const Node* node, std::size_t step) {
    const std::vector<JsonPath::Step>& steps = actions_.front()->rule->each->steps;
    if (node == nullptr) return;
    if (step == steps.size()) {
      for (const CompiledRule* compiled : actions_) MakeRecord(*compiled, node);
      return;
    }
    if (!steps[step].is_array) return Walk(tree_.Member(node, steps[step].key), step + 1);
    const std::size_t count = node->kind == Node::Kind::kArray ? node->child_count : 1;
    for (std::size_t index = 0; index < count; ++index) {
      indexes_.push_back(index);
      if (steps[step].index_name) named_indexes_.push_back(std::to_string(index));
      Walk(Element(node, index), step + 1);
      if (steps[step].index_name) named_indexes_.pop_back();
      indexes_.pop_back();
    }
  }

 private:
  /// A single value serves as an array of one.
  const Node* Element(const Node* node, std::size_t index) const {
    if (node == nullptr || node->kind != Node::Kind::kArray) return index == 0 ? node : nullptr;
    return index < node->child_count ? &tree_.Children(*node)[index] : nullptr;
  }

  /// A path also starts at the record if the document's root lacks its first key.
  const Node* NodeAt(const JsonPath& path, const Node* record) const {
    const bool relative =
        path.relative || (!path.steps.empty() && !path.steps[0].is_array &&
                          tree_.Member(&tree_.root(), path.steps[0].key) == nullptr);
    const Node* node = relative ? record : &tree_.root();
    std::size_t depth = relative ? indexes_.size() : 0;
    for (const JsonPath::Step& step : path.steps) {
      if (step.is_array && depth == indexes_.size()) return nullptr;
      node = step.is_array ? Element(node, indexes_[depth++]) : tree_.Member(node, step.key);
    }
    return node;
  }

  /// An object's members as `a=1, b=2`. The text lasts as long as the record.
  std::string_view PairsOf(const Node& object) {
    std::string& text = pairs_.emplace_back();
    for (const Node& member : tree_.Children(object)) {
      if (member.kind == Node::Kind::kScalar)
        text += fmt::format("{}{}={}", text.empty() ? "" : ", ", member.key, member.text);
    }
    return text;
  }

  void MakeRecord(const CompiledRule& compiled, const Node* node) {
    const auto& paths = compiled.rule->json;
    pairs_.clear();
    texts_.assign(paths.size(), {});
    texts_.insert(texts_.end(), named_indexes_.begin(), named_indexes_.end());
    for (const auto* used : {&compiled.texts, &compiled.numbers}) {
      for (const std::size_t field : *used) {
        const Node* value = field < paths.size() ? NodeAt(paths[field].first, node) : nullptr;
        if (value == nullptr) continue;
        const bool pairs = value->kind == Node::Kind::kObject && used == &compiled.texts;
        texts_[field] = pairs ? PairsOf(*value) : value->text;
      }
    }
    const Binding& binding = store_.Keep(binder_.Bind(
        compiled, [&](std::size_t i) { return texts_[i]; }, store_));
    numbers_.clear();
    for (const std::size_t field : compiled.numbers)
      numbers_.push_back(ReadField(compiled, binding, field, texts_[field]));
    Record record{&compiled, &binding, store_.Keep(numbers_), {}, 0, 0};
    apply_(record);
  }

  const JsonTree& tree_;
  const Actions& actions_;
  Binder& binder_;
  RecordStore& store_;
  std::function<void(Record&)> apply_;
  std::vector<std::size_t> indexes_;
  std::vector<std::string> named_indexes_;
  std::deque<std::string> pairs_;
  FieldTexts texts_;
  std::vector<Numeral> numbers_;
};

Error InvalidJson(Symbol source, std::string_view text, std::size_t offset,
                  std::string_view cause) {
  const std::string_view before = text.substr(0, offset);
  return Error(fmt::format("{}:{}:{}: invalid JSON: {}", source.str(), CountByte(before, '\n') + 1,
                           offset - (before.rfind('\n') + 1) + 1, cause));
}

}  // namespace

std::string_view LeadingDocument(std::string_view text) {
  text = SkipJsonSpace(text).substr(0, kSignatureReach);
  if (FindJsonStart(text) != 0) return {};
  try {
    return text.substr(0, JsonValueLength(text).value_or(text.size()));
  } catch (const Error&) {  // It is too deep, which its reader will say with the position.
    return text;
  }
}

std::vector<const Parser*> ReadDocuments(std::string_view& text, std::size_t parser, RuleBook& book,
                                         const Destination& destination, LogObserver* observer) {
  const RuleBook::CompiledParser& compiled_parser = book.Compile(parser);
  const std::vector<Actions> groups = GroupByPath(compiled_parser.document_rules);
  RuleRunner runner(destination, book.series());
  Binder binder(book.series());
  RecordStore store;
  const auto apply = [&](Record& record) {
    if (!runner.Apply(record)) return;
    const auto faulty = [](const Numeral& numeral) {
      return numeral.fault > NumeralFault::kAbsent;
    };
    if (std::any_of(record.numbers, record.numbers + record.compiled->numbers.size(), faulty))
      ReportFaults(record, "", destination);
    if (observer != nullptr)
      observer->Took(*compiled_parser.plan.parser, *record.compiled->rule, 0, "");
    if (runner.block().samples().size() < kSamplesInBlock) return;
    runner.Flush();
    store.Clear();
  };
  thread_local JsonTree tree;
  const Signature& signature = compiled_parser.plan.parser->signature;
  const bool leaves_text = book.catalogue().ReadsLines();
  std::size_t at = 0;
  for (std::size_t skipped = 0;
       (skipped = FindJsonStart(text.substr(at))) != std::string_view::npos;) {
    if (leaves_text && !signature.IsIn(LeadingDocument(text.substr(at)))) break;
    at += skipped;
    std::optional<std::size_t> length;
    try {
      length = JsonValueLength(text.substr(at));
    } catch (const Error& error) {
      throw InvalidJson(destination.source, text, at, error.what());
    }
    if (!length)
      throw InvalidJson(destination.source, text, text.size(), "the file ends inside the document");
    if (const auto fault = tree.Parse(text.substr(at, *length))) {
      throw InvalidJson(destination.source, text, at + fault->offset, fault->cause);
    }
    for (const Actions& group : groups)
      DocumentWalker(tree, group, binder, store, apply).Walk(&tree.root(), 0);
    at += *length;
  }
  text.remove_prefix(leaves_text ? at : text.size());
  return runner.Finish();
}

std::vector<const Parser*> ReadDocumentsThenLog(
    Input& input, std::size_t parser, RuleBook& book, const Destination& destination,
    LogObserver* observer, const std::function<std::vector<const Parser*>(Input&)>& read_log) {
  std::string text = input.bytes.ReadRest(kMaxDocumentSize, input.name);
  std::string_view rest = text;
  std::vector<const Parser*> used = ReadDocuments(rest, parser, book, destination, observer);
  if (SkipJsonSpace(rest).empty()) return used;
  destination.sink.EndSource();
  const std::string_view taken(text.data(), rest.data());
  text.replace(0, taken.size(), CountByte(taken, '\n'), '\n');  // Lines keep their numbers.
  MemorySource memory(text);
  PeekableSource bytes(memory);
  Input log{input.name, input.in_archive, bytes, input.control, input.cut_off};
  AddAllUnique(used, read_log(log));
  return used;
}

}  // namespace batchtime
