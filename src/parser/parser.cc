#include "parser/parser.h"

#include "base/text.h"
#include "batchtime/error.h"
#include "sample/diagnostics.h"

namespace batchtime {

void Classifier::Apply(Labels& labels) const {
  const Symbol input = labels.Get(from);
  if (!input || labels.Get(to)) return;
  Symbol result = map.Get(input);
  const std::string text = input.str();
  for (const auto& [regex, value] : cases) {
    if (!result && regex.Matches(text)) result = value;
  }
  labels.Set(to, result ? result : copies ? input : fallback);
}

JsonPath JsonPath::Parse(std::string_view spelling) {
  JsonPath path;
  for (std::string_view part : Split(spelling, ".")) {
    const std::string_view name = part.substr(0, part.find('['));
    if (!name.empty()) path.steps.push_back({std::string(name), false, {}});
    for (part.remove_prefix(name.size()); !part.empty();) {
      const std::size_t close = part.find(']');
      if (!part.starts_with('[') || close == std::string_view::npos) {
        throw Error(Excerpt(spelling) + " is not a path such as list[].report.times[batch]");
      }
      path.steps.push_back({"", true, Symbol(part.substr(1, close - 1))});
      part.remove_prefix(close + 1);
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
  if (mean) add(mean->first);
  for (const ComputedSample& sample : samples) {
    all.push_back(&sample.value);
    add(sample.when);
    add(sample.count);
    add(sample.batches);
    add(sample.estimated);
  }
  for (const auto& [name, value] : set) all.push_back(&value);
  for (const auto& [condition, message] : warnings) all.push_back(&condition);
  return all;
}

}  // namespace batchtime
