#include "render/sample_writer.h"

#include <fmt/format.h>

#include "base/spelling.h"
#include "render/escape.h"
#include "render/render.h"
#include "sample/series_pool.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kLineColumn = 1;
const Symbol kLineKey("line");
const Symbol kLabelsKey("labels");

Symbol Numbered(std::optional<std::int64_t> number) {
  return number ? Symbol::Integer(*number) : Symbol();
}

std::optional<std::int64_t> LineOf(const Measure& measure) {
  return measure.line > 0 ? std::optional(measure.line) : std::nullopt;
}

}  // namespace

SampleWriter::SampleWriter(const Selection& selection, const Style& style, KeysOf keys_of,
                           Outlet outlet)
    : selector_(selection),
      style_(style),
      figures_(style),
      keys_of_(std::move(keys_of)),
      outlet_(std::move(outlet)) {}

void SampleWriter::Start(const Context& context, const Series& series) {
  keys_ = {key::kSource, kLineKey, key::kRank, key::kRun, key::kEpoch, key::kPhase, key::kBatch};
  batch_column_ = keys_.size() - 1;
  AddAllUnique(keys_, keys_of_(series.parser));
  for (const Labels* labels : {context.labels.get(), &series.labels}) {
    for (const auto& [name, value] : *labels) AddUnique(keys_, name);
  }
  std::erase(keys_, key::kParser);
  std::erase(keys_, kLabelsKey);

  std::vector<std::string> names = ToStrings(keys_);
  names.insert(names.end(), {"labels", "metric"});
  for (const std::string& name : names) grid_.label_columns.push_back({name, name != "line"});
  grid_.figure_columns = {{"value"}, {"count", dimension::kCount}, {"batches", dimension::kCount}};
  grid_.remark_columns = {"basis"};
  names.insert(names.end(), {"value", "unit", "count", "batches", "basis"});

  const bool json = style_.format == Format::kJson;
  const std::string separator = style_.format == Format::kTsv ? "\t" : ",";
  for (const std::string& name : UniqueNames(names)) {
    std::string opener = openers_.empty() ? "" : separator;
    AppendLabel(json ? opener.assign(openers_.empty() ? "\n    {" : ", ") : buffer_ += opener,
                Symbol(name));
    openers_.push_back(json ? opener + ": " : opener);
  }
  buffer_ += json ? "{\n  \"samples\": [" : "\n";
  for (const bool estimated : {false, true}) {
    std::string& ending = endings_[estimated ? 1 : 0] = openers_.back();
    AppendLabel(ending, BasisOf(estimated));
    ending += json ? '}' : '\n';
  }
}

RowKey SampleWriter::LabelsOf(const Context& context, const Series& series) const {
  Labels labels = *context.labels;
  labels.SetAll(series.labels);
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

void SampleWriter::AppendLabel(std::string& out, Symbol value) const {
  if (style_.format == Format::kJson) return AppendJsonLabel(out, value);
  AppendCell(out, value, style_.format == Format::kTsv ? '\t' : ',');
}

void SampleWriter::Prepare(const Context& context, const Series& series, Prepared& prepared) const {
  prepared.context_labels = context.labels;
  const RowKey values = LabelsOf(context, series);
  std::string text;
  for (std::size_t column = 0; column < values.size(); ++column) {
    text += openers_[column];
    if (column == kLineColumn || column == batch_column_) {
      (column == kLineColumn ? prepared.before_line : prepared.before_batch) =
          std::exchange(text, "");
    } else {
      AppendLabel(text, values[column]);
    }
  }
  prepared.before_value = text + openers_[values.size()];
  prepared.before_count = openers_[values.size() + 1];
  AppendLabel(prepared.before_count, Symbol(figures_.UnitName(series.dimension)));
  prepared.before_count += openers_[values.size() + 2];
  AppendEnding(prepared.plain_ending.erase(), prepared, Measure());
}

void SampleWriter::AppendEnding(std::string& out, const Prepared& prepared,
                                const Measure& measure) const {
  AppendLabel(out += prepared.before_count, Symbol::Integer(measure.count));
  AppendLabel(out += openers_[openers_.size() - 2], Symbol::Integer(measure.span));
  out += endings_[measure.estimated ? 1 : 0];
}

void SampleWriter::Collect(const Context& context, const Series& series, const Measure& measure) {
  CheckGroupLimit(grid_.lines.size());
  RowKey labels = LabelsOf(context, series);
  labels[kLineColumn] = Numbered(LineOf(measure));
  labels[batch_column_] = Numbered(context.batch);
  grid_.lines.push_back({std::move(labels),
                         series.dimension,
                         {measure.total, Decimal(measure.count), Decimal(measure.span)},
                         {BasisOf(measure.estimated)}});
}

void SampleWriter::WriteRow(const Context& context, const Series& series, const Measure& measure) {
  if (rows_++ == 0) {
    Start(context, series);
  } else if (style_.format == Format::kJson) {
    buffer_ += ',';
  }
  if (AudienceOf(style_.format) != Audience::kPrograms) return Collect(context, series, measure);
  Prepared& prepared = prepared_[series.id];
  if (prepared.context_labels != context.labels) Prepare(context, series, prepared);
  if (context.batch != batch_ || batch_text_.empty())
    AppendLabel(batch_text_.erase(), Numbered(batch_ = context.batch));
  AppendLabel(buffer_ += prepared.before_line, Numbered(LineOf(measure)));
  buffer_.append(prepared.before_batch).append(batch_text_).append(prepared.before_value);
  figures_.Append(buffer_, measure.total, series.dimension);
  if (measure.count == 1 && measure.span == 1 && !measure.estimated) {
    buffer_ += prepared.plain_ending;
  } else {
    AppendEnding(buffer_, prepared, measure);
  }
  constexpr std::size_t kWriteAt = std::size_t{1} << 20;
  if (buffer_.size() >= kWriteAt) Pause();
}

void SampleWriter::Add(const Context& context, const Series& series, const Measure& measure) {
  if (series.id >= prepared_.size()) prepared_.resize(series.id + 1);
  Prepared& prepared = prepared_[series.id];
  if (!std::exchange(prepared.judged, true)) prepared.undecided = selector_.Judge(series);
  if (context.labels != judged_labels_ || selector_.filters_batch()) {
    judged_labels_ = context.labels;
    verdict_ = selector_.Judge(context);
  }
  if (!prepared.undecided || (*prepared.undecided & ~verdict_.passed) != 0) return;
  if (!selector_.clips()) return WriteRow(context, series, measure);
  if (const auto clipped = selector_.Clip(context, measure)) {
    WriteRow(clipped->context ? *clipped->context : context, series, clipped->measure);
  }
}

void SampleWriter::Pause() {
  constexpr std::size_t kWorthAThread = std::size_t{128} << 10;
  if (writing_.valid()) writing_.get();
  if (AudienceOf(style_.format) != Audience::kPrograms) return;
  written_.swap(buffer_);
  buffer_.clear();
  if (outlet_.threads > 1 && written_.size() >= kWorthAThread) {
    writing_ = std::async(std::launch::async, [this] { outlet_.write(written_); });
  } else if (!written_.empty()) {
    outlet_.write(written_);
  }
}

void SampleWriter::Finish(const Diagnostics& diagnostics) {
  if (style_.format == Format::kJson)
    buffer_ += "\n  ],\n" + DiagnosticsJson(diagnostics) + "\n}\n";
  Pause();
  if (writing_.valid()) writing_.get();
  if (AudienceOf(style_.format) == Audience::kPrograms) return;
  Document document;
  document.grids.push_back(std::move(grid_));
  document.diagnostics = diagnostics;
  Render(document, style_, outlet_);
}

}  // namespace batchtime
