#pragma once

#include <array>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "aggregate/selector.h"
#include "render/figures.h"
#include "render/line_writer.h"
#include "report/document.h"

namespace batchtime {

/// Writes one row for each selected sample. CSV, TSV and JSON stream; the formats for people need
/// all rows to choose widths and units.
///
/// The label columns are those of the first sample's parser. Labels that turn up later, when
/// another format starts, go into the column `labels` as `key=value` pairs.
class SampleWriter : public SampleSink {
 public:
  using KeysOf = std::function<std::vector<Symbol>(Symbol parser)>;

  SampleWriter(const Selection& selection, const Style& style, KeysOf keys_of, Outlet outlet);

  void Add(const Context& context, const Series& series, const Measure& measure) override;
  void Pause() override;
  void Finish(const Diagnostics& diagnostics);

  std::int64_t rows() const { return rows_; }
  const Offered& offered() const { return selector_.offered(); }

 private:
  /// The text that a series gives to each of its rows, for as long as the context's labels last.
  struct Prepared {
    bool judged = false;
    std::optional<Selector::Filters> undecided;
    std::shared_ptr<const Labels> context_labels;
    std::string before_line;
    std::string before_batch;
    std::string before_value;
    std::string before_count;
    std::string plain_ending;  // For one exact event.
  };

  void Start(const Context& context, const Series& series);
  /// One for each of the label columns, with the line and the batch left absent.
  RowKey LabelsOf(const Context& context, const Series& series) const;
  void AppendLabel(std::string& out, Symbol value) const;
  void Prepare(const Context& context, const Series& series, Prepared& prepared) const;
  void AppendEnding(std::string& out, const Prepared& prepared, const Measure& measure) const;
  void WriteRow(const Context& context, const Series& series, const Measure& measure);
  void Collect(const Context& context, const Series& series, const Measure& measure);

  Selector selector_;
  Style style_;
  FigureWriter figures_;
  KeysOf keys_of_;
  Outlet outlet_;

  std::vector<Symbol> keys_;
  std::size_t batch_column_ = 0;
  std::vector<std::string> openers_;    // What goes before each column's value.
  std::array<std::string, 2> endings_;  // For an exact and an estimated sample.
  std::vector<Prepared> prepared_;
  std::shared_ptr<const Labels> judged_labels_;
  Selector::Verdict verdict_;
  std::optional<std::int64_t> batch_;
  std::string batch_text_;
  std::string buffer_;
  std::string written_;
  std::future<void> writing_;  // Of `written_`, while `buffer_` fills.
  Grid grid_;
  std::int64_t rows_ = 0;
};

}  // namespace batchtime
