#include "clock/lost_work.h"

#include <algorithm>

namespace batchtime::clock {
namespace {

using Piece = LostWork::Piece;

constexpr std::size_t kMostPieces = 4096;

/// Cuts off and returns the steps up to `cut`, if that lies within the piece.
std::optional<Piece> CutAt(Piece& piece, const Position& cut) {
  const std::int64_t later = piece.end.batch - cut.batch;
  if (cut.epoch != piece.end.epoch || later <= 0 || later >= piece.steps) return std::nullopt;
  const double share = 1 - static_cast<double>(later) / static_cast<double>(piece.steps);
  const Piece head{cut, piece.steps - later, piece.from, piece.to,
                   std::min(piece.training, Scaled(piece.training, share))};
  piece.steps = later;
  piece.training -= head.training;
  return head;
}

/// Joins neighbours in the older half, since runs mostly resume from near the end.
void Thin(std::vector<Piece>& pieces) {
  const std::size_t joined = pieces.size() / 4;
  for (std::size_t i = 0; i < joined; ++i) {
    const Piece& a = pieces[2 * i];
    const Piece& b = pieces[2 * i + 1];
    pieces[i] = {b.end, a.steps + b.steps, a.from, b.to, a.training + b.training};
  }
  pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(joined),
               pieces.begin() + static_cast<std::ptrdiff_t>(2 * joined));
}

}  // namespace

void LostWork::Trained(const Piece& piece) {
  const auto lose = [&](const Piece& lost) {
    ledger_.MoveToLost(lost.from, lost.to, lost.training);
  };
  for (; !thrown_away_.empty() && thrown_away_.back().end <= piece.end; thrown_away_.pop_back())
    lose(thrown_away_.back());
  if (!thrown_away_.empty()) {
    if (const std::optional<Piece> head = CutAt(thrown_away_.back(), piece.end)) lose(*head);
  }
  if (kept_.size() == kMostPieces) Thin(kept_);
  kept_.push_back(piece);
}

void LostWork::ResumeFrom(const Position& start) {
  const std::ptrdiff_t earlier = std::ssize(thrown_away_);
  while (!kept_.empty() && kept_.back().end > start) {
    const std::optional<Piece> head = CutAt(kept_.back(), start);
    if (thrown_away_.size() < 4 * kMostPieces) thrown_away_.push_back(kept_.back());
    kept_.pop_back();
    if (head) kept_.push_back(*head);
  }
  if (earlier == std::ssize(thrown_away_)) return;
  // Only the overlap is sorted again, or thousands of restarts would each sort all the pieces.
  const auto added = thrown_away_.begin() + earlier;
  const auto overlap = std::ranges::upper_bound(thrown_away_.begin(), added, added->end,
                                                std::greater(), &Piece::end);
  std::ranges::sort(overlap, thrown_away_.end(), std::greater(), &Piece::end);
}

void LostWork::StartOver() {
  kept_.clear();
  thrown_away_.clear();
}

}  // namespace batchtime::clock
