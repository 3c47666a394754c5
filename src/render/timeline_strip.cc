#include "render/timeline_strip.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/escape.h"
#include "report/insight/phrases.h"

namespace batchtime {
namespace {

double TimeAt(const Chart& chart, std::size_t position) {
  double time = 0;
  for (const Chart::Series& series : chart.series) time += series.values[position].value_or(0);
  return time;
}

std::string StripColumn(const Chart& chart, std::size_t position) {
  const double whole = TimeAt(chart, position);
  std::string hover = "from " + chart.positions[position];
  std::string parts;
  for (const Chart::Series& series : chart.series) {
    if (!series.values[position]) continue;
    hover += fmt::format("\n{}: {}", series.name, SayDuration(*series.values[position]));
    parts += fmt::format(R"(<i class="{}" style="height:{:.1f}%"></i>)", EscapeHtml(series.name),
                         100 * *series.values[position] / whole);
  }
  std::string title;
  for (const std::string_view line : Split(hover, "\n")) title += EscapeHtml(line) + "&#10;";
  return fmt::format(R"(<span style="flex:{:.3f}" title="{}">{}</span>)", whole / TimeAt(chart, 0),
                     title, parts);
}

}  // namespace

std::string DrawTimelineStrip(const Chart& chart) {
  constexpr int kTicks = 4;
  std::string legend;
  for (const Chart::Series& series : chart.series) {
    legend += fmt::format(R"(<span><i class="{}"></i>{}</span>)", EscapeHtml(series.name),
                          EscapeHtml(SayValue("activity", Symbol(series.name))));
  }
  std::string columns;
  double length = 0;
  for (std::size_t i = 0; i < chart.positions.size(); ++i) {
    columns += StripColumn(chart, i) + "\n";
    length += TimeAt(chart, i);
  }
  std::string ticks = "<span>0</span>";
  const Unit unit = UnitOfDuration(length);
  for (int i = 1; i <= kTicks; ++i) {
    const Decimal time = Decimal::Approximate(length * i / kTicks).DividedBy(unit.scale);
    ticks += fmt::format("<span>{} {}</span>", time.WithSignificantDigits(3).ToString(), unit.name);
  }
  return fmt::format(
      "<h2>{0} <small>{1}</small></h2>\n<div class=timeline><div class=legend>{2}</div>\n"
      "<div class=strip role=img aria-label=\"{0}\">\n{3}</div>\n<div "
      "class=ticks>{4}</div></div>\n",
      EscapeHtml(chart.title), EscapeHtml(chart.position_axis), legend, columns, ticks);
}

}  // namespace batchtime
