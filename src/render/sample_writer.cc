#include "render/sample_writer.h"

#include <utility>

#include "render/render.h"
#include "sample/series_pool.h"
#include "sample/vocabulary.h"

namespace batchtime {

SampleWriter::SampleWriter(const Selection& selection, const Style& style,
                           SampleFormatter::SchemaOf schema_of, Outlet outlet)
    : style_(style),
      streams_(AudienceOf(style.format) == Audience::kPrograms),
      schema_of_(std::move(schema_of)),
      outlet_(std::move(outlet)) {
  for (std::size_t i = 0; i <= outlet_.threads; ++i)
    formatters_.emplace_back(selection, style, schema_of_);
}

void SampleWriter::Prepare(SampleBlock& block, std::size_t thread) {
  SampleFormatter& formatter = formatters_[thread];
  if (!streams_ || !has_rows_ || formatter.selector().NeedsOrder(block)) return;
  formatter.Append(formatter.selector().Clip(block), *columns_,
                   block.Prepared<std::string>().erase());
}

void SampleWriter::Commit(const SampleBlock& block) {
  const auto* rows = block.FindPrepared<std::string>();
  rows != nullptr ? Write(*rows) : WriteInOrder(formatters_.back().selector().Clip(block));
}

void SampleWriter::FinishSource() { WriteInOrder(formatters_.back().selector().Release()); }

void SampleWriter::Collect(const Context& context, const Series& series, const Sample& sample) {
  CheckGroupLimit(grid_.lines.size());
  RowKey labels = columns_->LabelsOf(context, series, schema_of_(series.parser));
  for (Symbol& label : labels) label = label.Kept();
  if (sample.line > 0) labels[SampleColumns::kLine] = Symbol::Integer(sample.line);
  if (context.batch) labels[SampleColumns::kBatch] = Symbol::Integer(*context.batch);
  grid_.lines.push_back({std::move(labels),
                         series.dimension,
                         {*sample.total, Decimal(sample.count), Decimal(sample.span)},
                         {BasisOf(sample.estimated)}});
}

void SampleWriter::WriteInOrder(const SampleBlock& clipped) {
  SampleFormatter& formatter = formatters_.back();
  if (!streams_ || !columns_) {
    formatter.ForEach(
        clipped, [&](const Context& context, const Series& series, const Sample& sample) {
          if (!columns_)
            columns_.emplace(style_.format, schema_of_(series.parser), context, series);
          if (!streams_) Collect(context, series, sample);
        });
  }
  if (streams_ && columns_) {
    formatter.Append(clipped, *columns_, text_.erase());
    if (!has_rows_) text_.replace(0, style_.format == Format::kJson ? 1 : 0, columns_->header);
    Write(text_);
  }
  has_rows_ = columns_.has_value();
}

void SampleWriter::Write(std::string_view rows) const {
  if (!rows.empty()) outlet_.write(rows);
}

SeenValues SampleWriter::seen_values() {
  SeenValues all;
  for (SampleFormatter& formatter : formatters_) all.Merge(formatter.selector().seen_values());
  return all;
}

void SampleWriter::Finish(const Diagnostics& diagnostics) {
  if (style_.format == Format::kJson) Write("\n  ],\n" + DiagnosticsJson(diagnostics) + "\n}\n");
  if (streams_) return;
  for (const std::string& name : columns_->label_names)
    grid_.label_columns.push_back({name, name != "line"});
  grid_.figure_columns = {{"value"}, {"count", dimension::kCount}, {"batches", dimension::kCount}};
  grid_.remark_columns = {"basis"};
  Document document;
  document.grids.push_back(std::move(grid_));
  document.diagnostics = diagnostics;
  Render(document, style_, outlet_);
}

}  // namespace batchtime
