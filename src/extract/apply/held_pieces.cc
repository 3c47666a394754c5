#include "extract/apply/held_pieces.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace batchtime {
namespace {

Decimal InMicroseconds(double seconds) {
  constexpr double kFitsAWord = 1e12;
  return std::abs(seconds) < kFitsAWord ? Decimal(std::llrint(seconds * 1e6), -6)
                                        : Decimal::Approximate(seconds).WithDecimals(6);
}

}  // namespace

HeldPieces::Row& HeldPieces::StartRow(const MeanLine& line, MeanPiece piece, std::size_t pieces) {
  Row& row = rows_.Add();
  row.piece = piece;
  row.context.CopyFrom(line.context);
  row.line = line.number;
  row.pieces = pieces;
  row.means = 0;
  row.is_checked = line.means[0].mean != nullptr;
  row.estimated = piece.basis != MeanPiece::Basis::kExact;
  for (const PrintedMean& printed : line.means) {
    if (printed.mean == nullptr) continue;
    series_.Add(printed.series);
    ++row.means;
  }
  return row;
}

double HeldPieces::Scale(std::size_t first, std::size_t count, double factor, bool all) {
  double sum = 0;
  // Rounding their sum, and not each of them, makes the scaled pieces add up to the target.
  double scaled = 0;
  Decimal* seconds = totals_.data();
  for (Row& row : rows_.items()) {
    const std::size_t skipped = std::min(first, row.pieces);
    const std::size_t pieces = std::min(count, row.pieces - skipped);
    first -= skipped;
    count -= pieces;
    seconds += skipped * row.means;
    row.estimated |= all && pieces > 0;
    for (std::size_t i = 0; i < pieces * row.means; ++i, ++seconds) {
      const bool is_checked = row.is_checked && i % row.means == 0;
      if (row.estimated && is_checked) {
        const double before = std::exchange(scaled, scaled + seconds->ToDouble() * factor);
        *seconds = InMicroseconds(scaled) - InMicroseconds(before);
      } else if (row.estimated && factor < 1) {
        // The others are parts of the first: they shrink with it, but need not be what it missed.
        *seconds = InMicroseconds(seconds->ToDouble() * factor);
      }
      if (is_checked) sum += seconds->ToDouble();
    }
  }
  return sum;
}

void HeldPieces::Emit(std::size_t count, SampleBlock& block) {
  std::size_t rows_done = 0;
  std::size_t series_done = 0;
  std::size_t totals_done = 0;
  while (count > 0) {
    Row& row = rows_.items()[rows_done];
    const std::size_t pieces = std::min(count, row.pieces);
    const std::size_t means = row.means;
    const std::int64_t span = row.piece.span;
    for (std::size_t mean = 0; mean < means; ++mean) {
      const ReadySeries* const series = series_.items()[series_done + mean];
      if (series == nullptr) continue;
      block.AddEach(row.context, *series,
                    {&totals_[totals_done + mean], means, pieces, span, row.line, row.estimated});
    }
    count -= pieces;
    totals_done += pieces * means;
    row.pieces -= pieces;
    row.context.MoveOn(static_cast<std::int64_t>(pieces) * span);
    if (row.pieces > 0) break;
    ++rows_done;
    series_done += means;
  }
  rows_.DropFirst(rows_done);
  series_.DropFirst(series_done);
  totals_.erase(totals_.begin(), totals_.begin() + static_cast<std::ptrdiff_t>(totals_done));
}

}  // namespace batchtime
