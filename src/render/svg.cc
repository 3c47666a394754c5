#include "render/svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batchtime/error.h"
#include "render/escape.h"
#include "render/sheet.h"
#include "render/short_names.h"
#include "render/svg_axes.h"
#include "render/svg_canvas.h"
#include "render/svg_colours.h"

namespace batchtime {
namespace {

using Anchor = Canvas::Anchor;
using Kind = Chart::Kind;

constexpr double kWidth = 960;
constexpr double kSlideHeight = 540;
constexpr double kMargin = 20;
constexpr std::size_t kLongestName = 40;

std::string Fill(std::string_view colour) { return fmt::format(R"(fill="{}")", colour); }

class Painter {
 public:
  Painter(const Chart& chart, const FigureWriter& figures, Canvas& canvas)
      : chart_(chart),
        figures_(figures),
        canvas_(canvas),
        axis_(chart, figures),
        colours_(ColoursOf(chart)),
        centres_(CentresOf(chart)),
        count_(chart.positions.size()),
        line_(1.5 * canvas.font_size()),
        has_bars_(chart.kind == Kind::kBars || chart.kind == Kind::kGroupedBars) {}

  /// Draws from `top` to `bottom`, or else as far down as the chart needs. Returns where it ended.
  double Draw(double top, std::optional<double> bottom) {
    plot_.y = DrawLegend(top) + line_ / 2;
    plot_.x = kMargin + NamesWidth() + line_ / 2;
    plot_.width = kWidth - kMargin - plot_.x - (has_bars_ ? canvas_.WidthOf("1000.000 ms") : 0);
    const double below = 2.5 * line_;
    plot_.height = bottom ? *bottom - below - plot_.y : NaturalHeight();
    if (has_bars_) plot_.height = std::min(plot_.height, 2.5 * NaturalHeight());
    if (chart_.kind == Kind::kHeat) {
      DrawHeat();
    } else {
      DrawValueAxis();
      has_bars_ ? DrawBars() : DrawOverPositions();
    }
    if (!has_bars_) DrawPositionAxis();
    return plot_.bottom() + below;
  }

 private:
  double NaturalHeight() const {
    const auto series = static_cast<double>(chart_.series.size());
    if (chart_.kind == Kind::kHeat) return std::clamp(24 * series, 48.0, 480.0);
    if (!has_bars_) return 240;
    return static_cast<double>(count_) * (chart_.kind == Kind::kBars ? 22 : 6 + 14 * series);
  }

  /// Of what stands left of the plot.
  double NamesWidth() const {
    double widest = 0;
    const auto fit = [&](const std::string& name) {
      widest = std::max(widest, canvas_.WidthOf(Shortened(name, kLongestName)));
    };
    if (has_bars_) {
      std::ranges::for_each(chart_.positions, fit);
    } else if (chart_.kind == Kind::kHeat) {
      std::ranges::for_each(chart_.series, fit, &Chart::Series::name);
    } else {
      for (int i = 0; i <= axis_.steps; ++i) fit(axis_.Label(i));
      widest = std::max(widest, canvas_.WidthOf("1000")) + line_;
    }
    return widest;
  }

  double Centre(std::size_t position) const { return plot_.x + plot_.width * centres_[position]; }
  /// Where a position begins, which is where the one before it ends.
  double Edge(std::size_t position) const {
    if (position == 0 || position == count_) return position == 0 ? plot_.x : plot_.right();
    return (Centre(position - 1) + Centre(position)) / 2;
  }
  double Y(double value) const { return plot_.bottom() - plot_.height * axis_.FractionOf(value); }
  std::string Amount(double value) const {
    return figures_.ForPeople(Decimal::Approximate(value).WithSignificantDigits(9), axis_.unit);
  }

  double DrawLegend(double top) {
    std::vector<std::pair<std::string, std::string>> entries;  // Colour and text.
    if (chart_.kind == Kind::kHeat) {
      entries.emplace_back("", chart_.value_axis + ":");
      for (const double heat : {0.0, 0.25, 0.5, 0.75, 1.0})
        entries.emplace_back(HeatColour(heat),
                             Amount(std::lerp(axis_.lowest, axis_.highest, heat)));
    } else {
      for (std::size_t i = 0; i < chart_.series.size(); ++i) {
        if (!chart_.series[i].name.empty())
          entries.emplace_back(colours_[i], Shortened(chart_.series[i].name, kLongestName));
      }
    }
    const double side = 0.8 * canvas_.font_size();
    double x = kMargin;
    for (const auto& [colour, text] : entries) {
      const double indent = colour.empty() ? 0 : 1.5 * side;
      if (x + indent + canvas_.WidthOf(text) > kWidth - kMargin) {
        x = kMargin;
        top += line_;
      }
      if (indent > 0) canvas_.Rectangle({x, top + (line_ - side) / 2, side, side}, Fill(colour));
      canvas_.Text(x + indent, top + line_ / 2, Anchor::kStart, text);
      x += indent + canvas_.WidthOf(text) + 1.5 * side;
    }
    return entries.empty() ? top : top + line_;
  }

  void DrawValueAxis() {
    for (int i = 0; i <= axis_.steps; ++i) {
      const double x = plot_.x + plot_.width * i / axis_.steps;
      const double y = Y(axis_.step * i);
      canvas_.Path(has_bars_ ? fmt::format("M{:.1f} {:.1f}v{:.1f}", x, plot_.y, plot_.height)
                             : fmt::format("M{:.1f} {:.1f}h{:.1f}", plot_.x, y, plot_.width),
                   R"(class="grid")");
      has_bars_ ? canvas_.Text(x, plot_.bottom() + 0.7 * line_, Anchor::kMiddle, axis_.Label(i))
                : canvas_.Text(plot_.x - line_ / 3, y, Anchor::kEnd, axis_.Label(i));
    }
    const std::string& unit = axis_.unit.name;
    const std::string name = chart_.value_axis.empty() || unit.empty()
                                 ? chart_.value_axis + unit
                                 : fmt::format("{} ({})", chart_.value_axis, unit);
    has_bars_ ? NameBottomAxis(name)
              : canvas_.Text(-plot_.y - plot_.height / 2, kMargin + line_ / 3, Anchor::kMiddle,
                             name, R"x(transform="rotate(-90)")x");
  }

  void NameBottomAxis(std::string_view name) {
    canvas_.Text(plot_.x + plot_.width / 2, plot_.bottom() + 1.8 * line_, Anchor::kMiddle, name);
  }

  /// Labels as many positions as fit, at a round interval.
  void DrawPositionAxis() {
    double room = 0;
    for (const std::string& position : chart_.positions)
      room = std::max(room, canvas_.WidthOf(Shortened(position, kLongestName)) + line_ / 2);
    const double needed =
        std::max(room, plot_.width / 16) / plot_.width * static_cast<double>(count_);
    std::size_t every = 1;
    for (int i = 0; static_cast<double>(every) < needed && chart_.kind != Kind::kScaling; ++i)
      every = i % 3 == 1 ? every * 5 / 2 : every * 2;
    double free_from = 0;
    for (std::size_t i = 0; i < count_; i += every) {
      const std::string text = Shortened(chart_.positions[i], kLongestName);
      const double half = canvas_.WidthOf(text) / 2;
      if (Centre(i) - half < free_from || Centre(i) + half > kWidth) continue;
      canvas_.Path(fmt::format("M{:.1f} {:.1f}v5", Centre(i), plot_.bottom()), R"(class="grid")");
      canvas_.Text(Centre(i), plot_.bottom() + 0.7 * line_, Anchor::kMiddle, text);
      free_from = Centre(i) + half + line_ / 4;
    }
    NameBottomAxis(chart_.position_axis);
  }

  void DrawArea(std::size_t series, std::vector<double>& floor) {
    std::string upper;
    std::string lower;
    for (std::size_t i = 0; i < count_; ++i) {
      lower.insert(0, fmt::format("V{:.1f}H{:.1f}", Y(floor[i]), Edge(i)));
      floor[i] += chart_.series[series].values[i].value_or(0);
      upper += fmt::format("V{:.1f}H{:.1f}", Y(floor[i]), Edge(i + 1));
    }
    canvas_.Path(fmt::format("M{:.1f} {:.1f}{}{}Z", plot_.x, Y(0), upper, lower),
                 Fill(colours_[series]));
  }

  /// A batch lasts, and is drawn as a step. A run or a setting is a point.
  void DrawLine(std::size_t index) {
    const Chart::Series& series = chart_.series[index];
    const bool of_runs = chart_.kind == Kind::kScaling || chart_.kind == Kind::kTrend;
    const bool steps = !of_runs || (chart_.kind == Kind::kTrend && series.is_outline);
    std::string path;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!series.values[i]) continue;
      const double y = Y(*series.values[i]);
      const bool starts = path.empty() || (steps && !series.values[i - 1]);
      path += fmt::format("{}{:.1f} {:.1f}", starts ? 'M' : 'L', steps ? Edge(i) : Centre(i), y);
      if (steps) path += fmt::format("H{:.1f}", Edge(i + 1));
      constexpr std::size_t kMostDots = 100;
      if (of_runs && !series.is_outline && count_ <= kMostDots)
        canvas_.Dot(Centre(i), y, canvas_.font_size() / 3.5, colours_[index]);
    }
    canvas_.Path(path,
                 fmt::format(R"(fill="none" stroke="{}" stroke-width="{}"{})", colours_[index],
                             series.is_outline ? 1.2 : 2,
                             series.is_outline && of_runs ? R"( stroke-dasharray="6 4")" : ""));
  }

  void DrawMarks() {
    double free_from = 0;
    for (const auto& [position, text] : chart_.marks) {
      const double x = Edge(position);
      canvas_.Path(fmt::format("M{:.1f} {:.1f}v{:.1f}", x, plot_.y, plot_.height),
                   R"(stroke="#d55e00")");
      const double width = canvas_.WidthOf(text) + line_ / 3;
      const double left = x + width > kWidth - kMargin ? x - width : x + line_ / 3;
      if (left < free_from) continue;
      canvas_.Text(left, plot_.bottom() - line_, Anchor::kStart, text, R"(style="fill:#d55e00")");
      free_from = left + width;
    }
  }

  void DrawOverPositions() {
    std::vector<double> floor(count_);
    for (std::size_t series = 0; series < chart_.series.size(); ++series) {
      const bool area = chart_.kind == Kind::kStacked && !chart_.series[series].is_outline;
      area ? DrawArea(series, floor) : DrawLine(series);
    }
    DrawMarks();
    for (std::size_t i = 0; i < count_; ++i) {
      std::string hover = PositionName(i);
      for (const Chart::Series& series : chart_.series) {
        if (series.values[i]) hover += "\n" + ValueName(series, i);
      }
      canvas_.Rectangle({Edge(i), plot_.y, Edge(i + 1) - Edge(i), plot_.height},
                        R"(class="hover" fill-opacity="0")", hover);
    }
  }

  std::string PositionName(std::size_t position) const {
    const std::string& axis = chart_.position_axis;
    return (axis.starts_with("batch") ? "batch" : axis) + " " + chart_.positions[position];
  }
  std::string ValueName(const Chart::Series& series, std::size_t position) const {
    return (series.name.empty() ? "" : Shortened(series.name, kLongestName) + ": ") +
           Amount(*series.values[position]);
  }

  void DrawBars() {
    const bool grouped = chart_.kind == Kind::kGroupedBars;
    const double pitch = plot_.height / static_cast<double>(count_);
    const double thickness =
        0.75 * pitch / (grouped ? static_cast<double>(chart_.series.size()) : 1);
    for (std::size_t i = 0; i < count_; ++i) {
      Box bar{plot_.x, plot_.y + pitch * (static_cast<double>(i) + 0.125), 0, thickness};
      const std::string name = Shortened(chart_.positions[i], kLongestName);
      canvas_.Text(plot_.x - line_ / 3, bar.y + 0.375 * pitch, Anchor::kEnd, name);
      const auto label = [&](double x, double value) {
        if (!grouped || thickness >= 0.9 * canvas_.font_size())
          canvas_.Text(x + line_ / 4, bar.y + thickness / 2, Anchor::kStart, Amount(value));
      };
      double total = 0;
      for (std::size_t index = 0; index < chart_.series.size(); ++index) {
        const Chart::Series& series = chart_.series[index];
        total += series.values[i].value_or(0);
        bar.width = plot_.width * axis_.FractionOf(series.values[i].value_or(0));
        if (series.values[i])
          canvas_.Rectangle(bar, Fill(colours_[index]), name + "\n" + ValueName(series, i));
        if (series.values[i] && grouped) label(bar.right(), *series.values[i]);
        (grouped ? bar.y : bar.x) += grouped ? thickness : bar.width;
      }
      if (!grouped) label(bar.x, total);
    }
  }

  void DrawHeat() {
    const double pitch = plot_.height / static_cast<double>(chart_.series.size());
    const auto every = static_cast<std::size_t>(std::ceil(1.1 * canvas_.font_size() / pitch));
    const double range = axis_.highest - axis_.lowest;
    for (std::size_t row = 0; row < chart_.series.size(); ++row) {
      const Chart::Series& series = chart_.series[row];
      const double y = plot_.y + pitch * static_cast<double>(row);
      if (row % every == 0)
        canvas_.Text(plot_.x - line_ / 3, y + pitch / 2, Anchor::kEnd,
                     Shortened(series.name, kLongestName));
      for (std::size_t i = 0; i < count_; ++i) {
        if (!series.values[i]) continue;
        const double heat = range > 0 ? (*series.values[i] - axis_.lowest) / range : 0;
        canvas_.Rectangle({Edge(i), y, Edge(i + 1) - Edge(i) + 0.5, pitch + 0.5},
                          Fill(HeatColour(heat)), PositionName(i) + "\n" + ValueName(series, i));
      }
    }
  }

  const Chart& chart_;
  const FigureWriter& figures_;
  Canvas& canvas_;
  ValueAxis axis_;
  std::vector<std::string> colours_;
  std::vector<double> centres_;
  std::size_t count_;
  double line_;  // The height of a line of text.
  bool has_bars_;
  Box plot_{};
};

}  // namespace

std::string DrawChart(const Chart& chart, const FigureWriter& figures) {
  Canvas canvas(12);
  const double height = Painter(chart, figures, canvas).Draw(0, std::nullopt);
  return fmt::format(
      "<h2>{0}</h2>\n<div class=scroll><svg role=img aria-label=\"{0}\" viewBox=\"0 0 {1} "
      "{2:.0f}\">\n{3}</svg></div>\n",
      EscapeHtml(chart.title), kWidth, height, canvas.markup());
}

std::string RenderSvg(const Document& document, const FigureWriter& figures) {
  if (document.charts.empty())
    throw Error("this report has no chart to write as SVG; choose its rows with -m and --by");
  Chart chart = document.charts.front();
  if (chart.kind == Kind::kTimeline) chart.kind = Kind::kStacked;  // A page draws it as HTML.
  Canvas canvas(15);
  canvas.Text(kMargin, 34, Anchor::kStart, Shortened(chart.title, 68), R"(class="title")");
  canvas.Text(kMargin, 60, Anchor::kStart, Shortened(HeadingOf(document), 104));
  Painter(chart, figures, canvas).Draw(78, kSlideHeight - kMargin / 2);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="{2}">
<title>{3}</title>
<style>text {{ fill: #444c56; }} .title {{ fill: #1c2128; font-size: 21px; font-weight: bold; }} .grid {{ stroke: #d8dee4; }}</style>
<rect width="{0}" height="{1}" fill="#fff"/>
{4}</svg>
)",
      kWidth, kSlideHeight, canvas.font_size(), EscapeHtml(chart.title), canvas.markup());
}

}  // namespace batchtime
