#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "extract/apply/scopes.h"
#include "parser/parser.h"
#include "sample/sample.h"

namespace batchtime {

/// One mean as a line prints it.
struct PrintedMean {
  const Series* series;  ///< Null if only its neighbours are wanted.
  const Decimal* mean;   ///< Null if it is missing, like the next.
  const Decimal* last;   ///< The latest batch's own value, where the line has it too.
};

/// Turns the means that one rule prints in one phase into totals over the batches they cover.
class PrintedMeans {
 public:
  PrintedMeans(Scopes& scopes, SampleSink& sink) : scopes_(scopes), sink_(sink) {}

  /// Follows the scopes to their current batch. `first` is the number of a pass's first batch.
  void Advance(std::int64_t first);
  /// The digest of an earlier line with this identity in this batch; otherwise remembers it.
  const std::uint64_t* FindRepeat(std::size_t identity, std::uint64_t digest, std::int64_t line);
  void Add(const MeanSpec& spec, const std::vector<PrintedMean>& means, std::int64_t line);
  /// Emits what is held back.
  void Flush();

 private:
  /// A mean on the first line of a pass, which only the next line tells the interval of.
  struct Waiting {
    const MeanSpec* spec;
    const Series* series;
    Decimal mean;
    std::int64_t line;
  };
  /// The totals since the start of the pass.
  struct Point {
    Context context;
    std::int64_t batches = 0;
    std::int64_t line = 0;
    std::vector<std::optional<Decimal>> totals;
  };
  struct Seen {
    std::uint64_t digest;
    std::int64_t line;
  };

  void Release(std::int64_t interval);
  void Emit(const Context& context, const Waiting& mean, std::int64_t span, bool guessed);
  void AddRunning(const std::vector<PrintedMean>& means, std::int64_t line);
  static bool Rises(const Point& from, const Point& to);
  void EmitUpTo(Point point, bool estimated);

  Scopes& scopes_;
  SampleSink& sink_;
  std::shared_ptr<Pass> pass_;
  std::int64_t batch_ = 0;
  std::int64_t first_ = 0;
  std::optional<std::int64_t> gap_;  // Since the line before, in this pass.
  std::int64_t interval_ = 0;        // The last gap in any pass.
  // Most batches have one line, which needs no table.
  std::optional<std::pair<std::size_t, Seen>> first_seen_;
  HashMap<std::size_t, Seen> also_seen_;

  std::vector<Waiting> waiting_;
  Context first_context_;
  std::int64_t reach_ = 0;  // The most batches that the first line can stand for.

  std::vector<const Series*> series_;
  Point emitted_;
  std::optional<Point> held_;
  std::optional<Point> latest_;
};

}  // namespace batchtime
