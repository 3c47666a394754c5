#include "authoring/line_census.h"

#include <algorithm>

#include "base/text.h"
#include "extract/fields/clean_text.h"
#include "pattern/pattern.h"

namespace batchtime {
namespace {

std::string ShapeOf(std::string_view line) {
  constexpr std::size_t kLongest = 400;
  std::string shape;
  line = Trim(line).substr(0, kLongest);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool in_number = IsDigit(line[i]) || (line[i] == '.' && shape.ends_with('#') &&
                                                i + 1 < line.size() && IsDigit(line[i + 1]));
    const char c = in_number ? '#' : IsBlank(line[i]) ? ' ' : line[i];
    if ((c != '#' && c != ' ') || !shape.ends_with(c)) shape += c;
  }
  return shape;
}

bool LooksLikeTiming(std::string_view shape) {
  static const Regex kTiming(
      "# "
      "?(?:[num]|µ|μ)?s(?:ecs?|econds?)?\\b|(?i:time|latency|elapsed|duration|took)[\\w()\\[\\]\"]*"
      "[ :=]+#");
  static const Regex kProgressBar(R"(#%\||it/s)");
  return kTiming.Matches(shape) && !kProgressBar.Matches(shape);
}

}  // namespace

void LineCensus::Add(std::string_view line, std::int64_t number) {
  constexpr std::size_t kMostShapes = 100'000;
  std::string shape = ShapeOf(line);
  if (const auto known = shapes_.find(shape); known != shapes_.end()) {
    ++known->second.count;
    return;
  }
  // Other shapes are remembered only to spare the test, and so give way first.
  const bool timing = LooksLikeTiming(shape);
  if (shapes_.size() < (timing ? kMostShapes : kMostShapes / 2))
    shapes_.emplace(std::move(shape), Occurrences{timing, 1, number});
}

void LineCensus::Remove(std::string_view line) {
  if (const auto known = shapes_.find(ShapeOf(line)); known != shapes_.end()) --known->second.count;
}

std::vector<LineCensus::Shape> LineCensus::MostFrequent(std::size_t most) const {
  std::vector<Shape> shapes;
  for (const auto& [text, occurrences] : shapes_) {
    if (occurrences.timing && occurrences.count > 0)
      shapes.push_back({text, occurrences.count, occurrences.first_line});
  }
  std::ranges::sort(shapes, {}, [](const Shape& shape) {
    return std::tuple(-shape.count, shape.first_line, shape.text);
  });
  shapes.resize(std::min(most, shapes.size()));
  return shapes;
}

}  // namespace batchtime
