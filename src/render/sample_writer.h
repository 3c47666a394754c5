#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <string>

#include "render/line_writer.h"
#include "render/sample_rows.h"
#include "sample/sample_sink.h"

// The sink of `extract`.

namespace batchtime {

/// Writes one row for each selected sample. CSV, TSV and JSON are made on all threads and stream;
/// the formats for people need all rows to choose widths and units.
class SampleWriter : public SampleSink {
 public:
  /// `schema_of` is called on any thread.
  SampleWriter(const Selection& selection, const Style& style, SampleFormatter::SchemaOf schema_of,
               Outlet outlet);

  void Prepare(SampleBlock& block, std::size_t thread) override;
  void Commit(const SampleBlock& block) override;
  void Finish(const Diagnostics& diagnostics);

  bool has_rows() const { return has_rows_; }
  SeenValues seen_values();

 private:
  void FinishSource() override;
  void WriteInOrder(const SampleBlock& clipped);
  void Collect(const Context& context, const Series& series, const Sample& sample);
  void Write(std::string_view rows) const;

  Style style_;
  bool streams_;
  SampleFormatter::SchemaOf schema_of_;
  Outlet outlet_;
  std::deque<SampleFormatter> formatters_;  // One for each thread, and the last for Commit.
  std::optional<SampleColumns> columns_;
  std::atomic<bool> has_rows_ = false;  // From then on, `columns_` stays as it is.
  std::string text_;
  Grid grid_;
};

}  // namespace batchtime
