#include "render/sample_rows.h"

#include <fmt/ranges.h>

#include <utility>

#include "base/spelling.h"
#include "render/escape.h"
#include "render/render.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

const Symbol kLabelsKey("labels");

}  // namespace

SampleColumns::SampleColumns(Format format, const Schema& schema, const Context& context,
                             const Series& series)
    : format_(format), keys_{key::kSource, key::kLine,  key::kRank, key::kRun,
                             key::kEpoch,  key::kPhase, key::kBatch} {
  AddAllUnique(keys_, schema.UsualKeys());
  for (const Labels* labels : {context.labels, &series.labels}) {
    for (const auto& [name, value] : *labels) AddUnique(keys_, name.Kept());
  }
  for (const Symbol name : {key::kParser, kLabelsKey, key::kApart}) std::erase(keys_, name);
  label_names = ToStrings(keys_);
  label_names.insert(label_names.end(), {"labels", "metric"});

  std::vector<std::string> names = label_names;
  names.insert(names.end(), {"value", "unit", "count", "batches", "basis"});
  const bool json = format == Format::kJson;
  const std::string separator = format == Format::kTsv ? "\t" : ",";
  for (const std::string& name : UniqueNames(names)) {
    std::string opener = openers.empty() ? "" : separator;
    AppendLabel(json ? opener.assign(openers.empty() ? ",\n    {" : ", ") : header += opener,
                Symbol(name));
    openers.push_back(json ? opener + ": " : opener);
  }
  header += json ? "{\n  \"samples\": [" : "\n";
}

RowKey SampleColumns::LabelsOf(const Context& context, const Series& series,
                               const Schema& schema) const {
  Labels labels = context.LabelsWithEpoch();
  labels.SetAll(series.labels);
  // So that the rows read back as the log does, they name the further keys that they are kept apart
  // by.
  std::vector<Symbol> apart = schema.PartitionOf(series.metric);
  std::erase_if(apart, [&](Symbol name) { return !labels.Get(name) || key::IsPartition(name); });
  if (!apart.empty())
    labels.Set(key::kApart, Symbol(fmt::format("{}", fmt::join(ToStrings(apart), " "))));

  RowKey values;
  for (const Symbol name : keys_) values.push_back(labels.Get(name));
  std::string others;
  for (const auto& [name, value] : labels) {
    if (name != key::kParser && !Contains(keys_, name))
      others += (others.empty() ? "" : ", ") + name.str() + "=" + value.str();
  }
  values.emplace_back(others);
  values.push_back(series.metric);
  return values;
}

void SampleColumns::AppendLabel(std::string& out, Symbol value) const {
  if (format_ == Format::kJson) return AppendJsonLabel(out, value);
  AppendCell(out, value, format_ == Format::kTsv ? '\t' : ',');
}

inline SampleFormatter::Known& SampleFormatter::KnownOf(const Sample& sample) {
  constexpr std::size_t kMostKnown = 10'000;
  if (const auto found = by_digest_.find(sample.digest()); found != by_digest_.end())
    return *found->second;
  if (known_.size() == kMostKnown) {
    by_digest_.clear();
    known_.clear();
    labels_.Clear();
  }
  Series series = [&] {
    const Dictionary::Use use(labels_);
    return sample.MakeSeries();
  }();
  const std::optional<Selector::Filters> undecided = selector_.Judge(series);
  return *(by_digest_[sample.digest()] = &known_.emplace_back(Known{std::move(series), undecided}));
}

template <typename Take>
void SampleFormatter::Select(const SampleBlock& block, const Take& take) {
  for (const SampleBlock::Segment& segment : block.segments()) {
    const Selector::Filters failed = ~selector_.Judge(segment.context).passed;
    for (const Sample& sample : block.SamplesOf(segment)) {
      if (sample.total == nullptr) continue;
      Known& known = KnownOf(sample);
      if (known.undecided && (*known.undecided & failed) == 0) take(segment.context, known, sample);
    }
  }
}

void SampleFormatter::ForEach(const SampleBlock& block, const Visit& visit) {
  Select(block, [&](const Context& context, const Known& known, const Sample& sample) {
    visit(context, known.series, sample);
  });
}

void SampleFormatter::Spell(const Context& context, const SampleColumns& columns, Known& known) {
  const Schema& schema = schema_of_(known.series.parser);
  const Dictionary::Use use(labels_);
  known.context_labels = context.labels;
  known.epoch = context.epoch;
  const RowKey values = columns.LabelsOf(context, known.series, schema);
  std::string text;
  for (std::size_t column = 0; column < values.size(); ++column) {
    text += columns.openers[column];
    if (column == SampleColumns::kLine || column == SampleColumns::kBatch) {
      (column == SampleColumns::kLine ? known.before_line : known.before_batch) =
          std::exchange(text, "");
    } else {
      columns.AppendLabel(text, values[column]);
    }
  }
  known.before_value = text + columns.openers[values.size()];
  known.before_count = columns.openers[values.size() + 1];
  columns.AppendLabel(known.before_count, Symbol(figures_.UnitName(known.series.dimension)));
  known.before_count += columns.openers[values.size() + 2];
  AppendEnding(known.usual_ending.erase(), columns, known, Sample{});
}

void SampleFormatter::AppendEnding(std::string& out, const SampleColumns& columns,
                                   const Known& known, const Sample& sample) const {
  columns.AppendLabel(out += known.before_count, Symbol::Integer(sample.count));
  columns.AppendLabel(out += columns.openers[columns.openers.size() - 2],
                      Symbol::Integer(sample.span));
  columns.AppendLabel(out += columns.openers.back(), BasisOf(sample.estimated));
  out += format_ == Format::kJson ? '}' : '\n';
}

void SampleFormatter::Append(const SampleBlock& block, const SampleColumns& columns,
                             std::string& out) {
  const Context* previous = nullptr;
  std::string batch;
  Select(block, [&](const Context& context, Known& known, const Sample& sample) {
    if (known.context_labels != context.labels || known.epoch != context.epoch)
      Spell(context, columns, known);
    if (std::exchange(previous, &context) != &context)
      columns.AppendLabel(batch.erase(), context.Get(key::kBatch));
    columns.AppendLabel(out += known.before_line,
                        sample.line > 0 ? Symbol::Integer(sample.line) : Symbol());
    out.append(known.before_batch).append(batch).append(known.before_value);
    figures_.Append(out, *sample.total, known.series.dimension);
    if (sample.count == 1 && sample.span == 1 && !sample.estimated) {
      out += known.usual_ending;
    } else {
      AppendEnding(out, columns, known, sample);
    }
  });
}

}  // namespace batchtime
