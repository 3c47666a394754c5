#include "render/svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/escape.h"
#include "render/short_names.h"

namespace batchtime {
namespace {

constexpr double kWidth = 960;
constexpr double kTop = 10;
constexpr double kRightMargin = 20;
constexpr double kBottomMargin = 42;
constexpr std::size_t kColours = 12;

std::string ColourOf(const Chart& chart, std::size_t series) {
  return chart.series[series].is_outline ? "var(--faint)"
                                         : fmt::format("var(--c{})", series % kColours);
}

/// Viridis, which reads the same with any colour vision.
std::string HeatColour(double fraction) {
  constexpr std::array<std::array<double, 3>, 5> kStops = {
      {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}};
  const double position = std::clamp(fraction, 0.0, 1.0) * 3.999;
  const auto stop = static_cast<std::size_t>(position);
  std::string colour = "#";
  for (std::size_t i = 0; i < 3; ++i) {
    colour += fmt::format("{:02x}", std::lround(std::lerp(kStops[stop][i], kStops[stop + 1][i],
                                                          position - std::floor(position))));
  }
  return colour;
}

class Painter {
 public:
  Painter(const Chart& chart, const FigureWriter& figures)
      : chart_(chart),
        figures_(figures),
        count_(chart.positions.size()),
        across_(chart.kind == Chart::Kind::kBars || chart.kind == Chart::Kind::kGroupedBars) {
    FindRange();
    left_ = across_ ? 300 : 84;
    height_ = 240;
    if (across_)
      height_ = static_cast<double>(count_) * (chart.kind == Chart::Kind::kBars ? 22 : 30);
    if (chart.kind == Chart::Kind::kHeat)
      height_ = std::clamp(24.0 * static_cast<double>(chart.series.size()), 48.0, 480.0);
  }

  std::string Draw() {
    if (chart_.kind == Chart::Kind::kHeat) {
      DrawHeat();
    } else {
      DrawValueAxis();
      across_ ? DrawBars() : DrawOverPositions();
    }
    if (!across_) DrawPositionAxis();
    const std::string title = EscapeHtml(chart_.title);
    return fmt::format(
        "<h2>{0}</h2>\n<div class=legend>{1}</div>\n<svg role=img aria-label=\"{0}\" viewBox=\"0 0 "
        "{2} {3}\">\n{4}</svg>\n",
        title, Legend(), kWidth, kTop + height_ + kBottomMargin, svg_);
  }

 private:
  void FindRange() {
    const bool stacks = chart_.kind == Chart::Kind::kStacked || chart_.kind == Chart::Kind::kBars;
    lowest_ = HUGE_VAL;
    for (std::size_t i = 0; i < count_; ++i) {
      double stacked = 0;
      for (const Chart::Series& series : chart_.series) {
        if (!series.values[i]) continue;
        stacked += stacks && !series.is_outline ? *series.values[i] : 0;
        highest_ = std::max({highest_, stacked, *series.values[i]});
        lowest_ = std::min(lowest_, *series.values[i]);
      }
    }
    if (highest_ <= 0) highest_ = 1;
    lowest_ = std::min(lowest_, highest_);
    unit_ = figures_.UnitForPeople(chart_.dimension, Decimal::Approximate(highest_));
    const double scale = unit_.scale.ToDouble();
    const double rough = highest_ / scale / 5;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    tick_ = scale * power *
            (rough > 5 * power   ? 10
             : rough > 2 * power ? 5
             : rough > power     ? 2
                                 : 1);
    ticks_ = static_cast<int>(std::ceil(highest_ / tick_));
  }

  double PlotWidth() const { return kWidth - left_ - kRightMargin; }
  double Fraction(double value) const { return std::max(0.0, value) / (tick_ * ticks_); }
  double X(std::size_t position) const {
    return left_ + PlotWidth() * static_cast<double>(position) / static_cast<double>(count_);
  }
  double Y(double value) const { return kTop + height_ * (1 - Fraction(value)); }
  std::string Amount(double value) const {
    return EscapeHtml(figures_.ForPeople(Decimal::Approximate(value), unit_));
  }

  void Text(double x, double y, std::string_view anchor, std::string_view text,
            std::string_view more = "") {
    svg_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                        more, EscapeHtml(text));
  }
  void Rectangle(std::array<double, 4> box, std::string_view paint, std::string_view hover) {
    svg_ += fmt::format(
        "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" "
        "{}><title>{}</title></rect>\n",
        box[0], box[1], box[2], box[3], paint, hover);
  }

  void DrawValueAxis() {
    for (int i = 0; i <= ticks_; ++i) {
      const double value = tick_ * i;
      const std::string label =
          Decimal::Approximate(value / unit_.scale.ToDouble()).WithSignificantDigits(6).ToString();
      const double x = left_ + PlotWidth() * Fraction(value);
      svg_ += across_ ? fmt::format(R"(<path class="grid" d="M{:.1f} {}v{}"/>)", x, kTop, height_)
                      : fmt::format(R"(<path class="grid" d="M{} {:.1f}h{}"/>)", left_, Y(value),
                                    PlotWidth());
      across_ ? Text(x, kTop + height_ + 16, "middle", label)
              : Text(left_ - 8, Y(value) + 4, "end", label);
    }
    const std::string name = chart_.value_axis.empty()
                                 ? unit_.name
                                 : fmt::format("{} ({})", chart_.value_axis, unit_.name);
    across_ ? Text(left_ + PlotWidth() / 2, kTop + height_ + 34, "middle", name)
            : Text(-kTop - height_ / 2, 20, "middle", name, " transform=\"rotate(-90)\"");
  }

  void DrawPositionAxis() {
    const std::size_t every = (count_ + 9) / 10;
    for (std::size_t i = 0; i < count_; i += every)
      Text((X(i) + X(i + 1)) / 2, kTop + height_ + 16, "middle", chart_.positions[i]);
    Text(left_ + PlotWidth() / 2, kTop + height_ + 34, "middle", chart_.position_axis);
  }

  void DrawArea(std::size_t series, std::vector<double>& floor) {
    std::string upper;
    std::string lower;
    for (std::size_t i = 0; i < count_; ++i) {
      lower.insert(0, fmt::format("V{:.1f}H{:.1f}", Y(floor[i]), X(i)));
      floor[i] += chart_.series[series].values[i].value_or(0);
      upper += fmt::format("V{:.1f}H{:.1f}", Y(floor[i]), X(i + 1));
    }
    svg_ += fmt::format("<path fill=\"{}\" d=\"M{} {:.1f}{}{}Z\"/>\n", ColourOf(chart_, series),
                        left_, Y(0), upper, lower);
  }

  void DrawLine(std::size_t series) {
    std::string path;
    for (std::size_t i = 0; i < count_; ++i) {
      const std::optional<double>& value = chart_.series[series].values[i];
      if (value)
        path += fmt::format("{}{:.1f} {:.1f}H{:.1f}", path.empty() ? 'M' : 'L', X(i), Y(*value),
                            X(i + 1));
    }
    svg_ += fmt::format("<path fill=\"none\" stroke=\"{}\" stroke-width=\"{}\" d=\"{}\"/>\n",
                        ColourOf(chart_, series), chart_.series[series].is_outline ? 1 : 2, path);
  }

  void DrawOverPositions() {
    std::vector<double> floor(count_);
    for (std::size_t series = 0; series < chart_.series.size(); ++series) {
      const bool area = chart_.kind == Chart::Kind::kStacked && !chart_.series[series].is_outline;
      area ? DrawArea(series, floor) : DrawLine(series);
    }
    for (std::size_t i = 0; i < count_; ++i) {
      std::string hover = "batch " + EscapeHtml(chart_.positions[i]);
      for (const Chart::Series& series : chart_.series) {
        if (series.values[i])
          hover += fmt::format("\n{}: {}", EscapeHtml(series.name), Amount(*series.values[i]));
      }
      Rectangle({X(i), kTop, X(i + 1) - X(i), height_}, "class=hover", hover);
    }
  }

  void DrawBars() {
    const bool grouped = chart_.kind == Chart::Kind::kGroupedBars;
    const double pitch = height_ / static_cast<double>(count_);
    const double thickness =
        0.75 * pitch / (grouped ? static_cast<double>(chart_.series.size()) : 1);
    for (std::size_t i = 0; i < count_; ++i) {
      double x = left_;
      double y = kTop + pitch * (static_cast<double>(i) + 0.125);
      const std::string name = Shortened(chart_.positions[i], 44);
      Text(left_ - 8, y + 0.375 * pitch + 4, "end", name);
      for (std::size_t series = 0; series < chart_.series.size(); ++series) {
        const std::optional<double>& value = chart_.series[series].values[i];
        const double length = PlotWidth() * Fraction(value.value_or(0));
        if (value) {
          Rectangle({x, y, length, thickness}, fmt::format("fill=\"{}\"", ColourOf(chart_, series)),
                    fmt::format("{}, {}: {}", EscapeHtml(name),
                                EscapeHtml(chart_.series[series].name), Amount(*value)));
        }
        (grouped ? y : x) += grouped ? thickness : length;
      }
    }
  }

  void DrawHeat() {
    const double pitch = height_ / static_cast<double>(chart_.series.size());
    for (std::size_t row = 0; row < chart_.series.size(); ++row) {
      const Chart::Series& series = chart_.series[row];
      const double y = kTop + pitch * static_cast<double>(row);
      if (pitch >= 14 || row % 2 == 0) Text(left_ - 8, y + pitch / 2 + 4, "end", series.name);
      for (std::size_t i = 0; i < count_; ++i) {
        if (!series.values[i]) continue;
        const double heat =
            highest_ > lowest_ ? (*series.values[i] - lowest_) / (highest_ - lowest_) : 0;
        Rectangle({X(i), y, X(i + 1) - X(i) + 0.5, pitch + 0.5},
                  fmt::format("fill=\"{}\"", HeatColour(heat)),
                  fmt::format("{}, batch {}: {}", EscapeHtml(series.name),
                              EscapeHtml(chart_.positions[i]), Amount(*series.values[i])));
      }
    }
  }

  std::string Legend() const {
    std::string legend;
    const auto add = [&](std::string_view colour, std::string_view text) {
      legend += fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", colour, text);
    };
    if (chart_.kind != Chart::Kind::kHeat) {
      for (std::size_t i = 0; i < chart_.series.size(); ++i)
        add(ColourOf(chart_, i), EscapeHtml(chart_.series[i].name));
      return legend;
    }
    legend = fmt::format("<span>{}:</span>", EscapeHtml(chart_.value_axis));
    for (const double heat : {0.0, 0.25, 0.5, 0.75, 1.0})
      add(HeatColour(heat), Amount(std::lerp(lowest_, highest_, heat)));
    return legend;
  }

  const Chart& chart_;
  const FigureWriter& figures_;
  std::size_t count_;
  bool across_;  // Whether values run left to right.
  double left_;
  double height_;
  double lowest_ = 0;
  double highest_ = 0;
  double tick_ = 1;
  int ticks_ = 1;
  Unit unit_;
  std::string svg_;
};

}  // namespace

std::string DrawChart(const Chart& chart, const FigureWriter& figures) {
  return Painter(chart, figures).Draw();
}

}  // namespace batchtime
