#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "aggregate/selector.h"
#include "base/dictionary.h"
#include "batchtime/style.h"
#include "render/figures.h"
#include "report/document.h"

// The rows of `extract`: their columns, and their text in CSV, TSV and JSON.

namespace batchtime {

/// The label columns are those of the first sample's parser. Labels that turn up later, when
/// another format starts, go into the column `labels` as `key=value` pairs.
class SampleColumns {
 public:
  SampleColumns(Format format, const Schema& schema, const Context& context, const Series& series);

  /// One for each label column, with the line and the batch left absent.
  RowKey LabelsOf(const Context& context, const Series& series, const Schema& schema) const;
  void AppendLabel(std::string& out, Symbol value) const;

  static constexpr std::size_t kLine = 1;
  static constexpr std::size_t kBatch = 6;

  std::vector<std::string> label_names;
  std::string header;
  std::vector<std::string> openers;  ///< What goes before each column's value.

 private:
  Format format_;
  std::vector<Symbol> keys_;
};

/// Selects samples and writes their rows. What it remembers of their series is bounded. One per
/// thread.
class SampleFormatter {
 public:
  using SchemaOf = std::function<const Schema&(Symbol parser)>;
  /// The labels of a series last only until the next call.
  using Visit = std::function<void(const Context&, const Series&, const Sample&)>;

  SampleFormatter(const Selection& selection, const Style& style, const SchemaOf& schema_of)
      : selector_(selection), format_(style.format), figures_(style), schema_of_(schema_of) {}

  /// These take a block that is already clipped. In JSON each row starts with a comma.
  void ForEach(const SampleBlock& block, const Visit& visit);
  void Append(const SampleBlock& block, const SampleColumns& columns, std::string& out);

  Selector& selector() { return selector_; }

 private:
  /// A series, and the text that it gives to each of its rows in one epoch of a context.
  struct Known {
    Series series;
    std::optional<Selector::Filters> undecided;
    const Labels* context_labels = nullptr;
    Symbol epoch = {};
    std::string before_line = {};
    std::string before_batch = {};
    std::string before_value = {};
    std::string before_count = {};
    std::string usual_ending = {};  // For one exact event.
  };

  template <typename Take>
  void Select(const SampleBlock& block, const Take& take);
  Known& KnownOf(const Sample& sample);
  void Spell(const Context& context, const SampleColumns& columns, Known& known);
  void AppendEnding(std::string& out, const SampleColumns& columns, const Known& known,
                    const Sample& sample) const;

  Selector selector_;
  Format format_;
  FigureWriter figures_;
  const SchemaOf& schema_of_;
  Dictionary labels_{&Dictionary::Current()};
  std::deque<Known> known_;
  HashMap<Digest, Known*> by_digest_;
};

}  // namespace batchtime
