#include "extract/match/binder.h"

#include <algorithm>
#include <bit>

#include "base/spelling.h"
#include "sample/vocabulary.h"

namespace batchtime {

const RuleLabels& Binder::Learn(const CompiledRule& compiled, const std::string_view* texts) {
  const Schema& schema = *compiled.owner->parser->schema;
  RuleLabels labels;
  const Labels& all = labels.all = ReadLabels(compiled, texts, &compiled.names_read);
  for (const Symbol name : compiled.names_read) labels.read.push_back(all.Get(name));
  labels.run = all.Get(key::kRun);
  labels.rank = all.Get(key::kRank);
  std::ranges::transform(kScopeKeys, labels.scope.begin(),
                         [&](Symbol name) { return all.Get(name); });
  constexpr ScopeLabels kNoScope{};
  if (labels.scope != kNoScope || compiled.resets != 0) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(ScopeLabels)>>(labels.scope);
    labels.scope_digest = Digest{compiled.resets}.Then({bytes.data(), bytes.size()}).low;
  }
  labels.identity = hash_value(all) + compiled.rule_index;
  labels.series_identity = hash_value(all.WithKeys([](Symbol name) {
                             return IsSeriesKey(name) || name == key::kMetric;
                           })) +
                           compiled.rule_index;

  if (const Symbol metric = all.Get(key::kMetric)) {
    labels.metric = Symbol(ToIdentifier(metric.str()));
    labels.wanted = compiled.owner->needs.Wants(labels.metric);
    pool_.NoteMetric(labels.metric);
  }
  if (std::ranges::count(compiled.fields, FieldType::kPairs, &Field::type) > 0) {
    for (const auto& [name, value] : all) pool_.NoteKey(name);
    for (const std::string_view name : Split(all.Get(key::kApart).text(), " "))
      pool_.NotePartition({schema.parser, labels.metric, Symbol(name)});
  }
  labels.dimension = all.Get(key::kUnit);
  if (const auto unit = labels.dimension ? FindUnit(labels.dimension.text()) : std::nullopt) {
    labels.unit_scale = unit->scale;
    labels.dimension = Symbol(unit->dimension);
  }
  labels.wrong_unit =
      compiled.reads_unit && !schema.open &&
      std::ranges::any_of(compiled.outputs, [&](const RuleOutput& output) {
        return !output.dimension && schema.FindMetric(output.metric)->dimension != labels.dimension;
      });
  return store_->Keep(std::move(labels));
}

void Binder::Clear() {
  labels_.clear();
  lasting_.clear();
  store_ = std::make_shared<RecordStore>();
}

}  // namespace batchtime
