#include "parser/parser.h"

#include <algorithm>

#include "base/text.h"
#include "batchtime/error.h"
#include "sample/diagnostics.h"

namespace batchtime {

bool Signature::IsIn(std::string_view head) const {
  return std::ranges::any_of(detect,
                             [&](const Pattern& pattern) { return pattern.OccursIn(head); });
}

bool Parser::CanFollowMarker() const {
  const auto has_means = [](const Rule& rule) { return rule.mean.has_value(); };
  return signature.reads == Reads::kLines && std::ranges::none_of(rules, has_means);
}

JsonPath JsonPath::Parse(std::string_view spelling) {
  JsonPath path;
  path.relative = spelling.starts_with('.');
  bool in_key = false;
  for (std::size_t at = 0; at < spelling.size(); ++at) {
    if (spelling[at] == '.') {
      in_key = false;
    } else if (spelling[at] == '[') {
      const std::size_t close = spelling.find(']', at);
      if (close == std::string_view::npos) {
        throw Error(Excerpt(spelling) + " is not a path such as list[].report.times[batch]");
      }
      path.steps.push_back({"", true, Symbol(spelling.substr(at + 1, close - at - 1))});
      at = close;
      in_key = false;
    } else {
      if (!std::exchange(in_key, true)) path.steps.emplace_back();
      const std::string_view pair = spelling.substr(at, 2);
      at += pair == "\\." || pair == "\\[" ? 1 : 0;
      path.steps.back().key += spelling[at];
    }
  }
  return path;
}

std::vector<Field> Rule::Fields() const {
  std::vector<Field> fields;
  if (table) {
    for (const Column& column : table->columns) {
      if (column.field) fields.push_back(*column.field);
    }
    return fields;
  }
  if (match) fields = match->fields();
  if (repeat) fields.insert(fields.end(), repeat->fields().begin(), repeat->fields().end());
  for (const auto& [path, field] : json) fields.push_back(field);
  if (each) {
    for (const JsonPath::Step& step : each->steps) {
      if (step.index_name) fields.push_back({step.index_name, FieldType::kInteger, {}});
    }
  }
  return fields;
}

std::vector<const Expression*> Rule::Expressions() const {
  std::vector<const Expression*> all;
  const auto add = [&](const std::optional<Expression>& expression) {
    if (expression) all.push_back(&*expression);
  };
  add(when);
  add(closes_after);
  if (mean) {
    add(mean->first);
    add(mean->size);
    add(mean->pauses);
  }
  if (check) {
    all.push_back(&check->seconds);
    add(check->batches);
    add(check->within);
  }
  for (const ComputedSample& sample : samples) {
    all.push_back(&sample.value);
    add(sample.when);
    add(sample.count);
    add(sample.batches);
    add(sample.estimated);
    if (sample.sum) {
      all.push_back(&sample.sum->total);
      add(sample.sum->first);
    }
    if (!sample.clock) continue;
    add(sample.clock->counter);
    add(sample.clock->total);
    add(sample.clock->length);
    add(sample.clock->pace);
    add(sample.clock->pauses);
  }
  if (table) {
    for (const TableSum& sum : table->sums) all.push_back(&sum.value);
  }
  for (const auto& [name, value] : set) all.push_back(&value);
  for (const auto& [condition, message] : warnings) all.push_back(&condition);
  return all;
}

}  // namespace batchtime
