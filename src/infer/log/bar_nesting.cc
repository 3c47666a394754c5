#include "infer/log/bar_nesting.h"

#include <algorithm>
#include <span>

namespace batchtime::infer {

double CountsPerPass(const BarSeries& outer, const BarSeries& inner) {
  const auto start_of_inner = [&](const BarSeries::Round& pass) {
    return inner.OrderOf(pass.first);
  };
  std::ptrdiff_t within = 0;
  for (const BarSeries::Round& pass : outer.passes) {
    within += std::ranges::lower_bound(inner.passes, outer.OrderOf(pass.last), {}, start_of_inner) -
              std::ranges::lower_bound(inner.passes, outer.OrderOf(pass.start), {}, start_of_inner);
  }
  const bool encloses = &outer != &inner && within > 0 && 2 * within >= std::ssize(inner.passes);
  return encloses ? outer.Items() / static_cast<double>(inner.passes.size()) : 0;
}

bool Interleave(const BarSeries& a, const BarSeries& b) {
  return a.OrderOf(a.passes.front().first) < b.OrderOf(b.passes.back().last) &&
         b.OrderOf(b.passes.front().first) < a.OrderOf(a.passes.back().last);
}

bool ComesInRows(const BarSeries& series) {
  const std::vector<double>& totals = series.count().totals;
  std::size_t in_a_row = 0;
  for (std::size_t i = 1; i < series.passes.size(); ++i) {
    const auto between =
        std::span(totals).first(series.passes[i].first).subspan(series.passes[i - 1].last);
    in_a_row += std::ranges::adjacent_find(between, std::not_equal_to()) == between.end() ? 1 : 0;
  }
  return 2 * in_a_row > series.passes.size();
}

bool TakeTurns(const BarSeries& a, const BarSeries& b) {
  return &a != &b && std::abs(std::ssize(a.passes) - std::ssize(b.passes)) <= 1 &&
         Interleave(a, b) && CountsPerPass(a, b) == 0 && CountsPerPass(b, a) == 0;
}

}  // namespace batchtime::infer
