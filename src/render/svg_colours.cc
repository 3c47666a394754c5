#include "render/svg_colours.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/containers.h"
#include "base/text.h"

namespace batchtime {
namespace {

struct Colour {
  std::string_view code;
  std::string_view owners;  // Names that seldom share a chart, with commas between them.
};

/// Okabe and Ito's palette, then some of Paul Tol's.
constexpr auto kPalette = std::to_array<Colour>({
    {"#0072b2", "conv,fwd,forward,eval,val,step_time,compute"},
    {"#e69f00", "fc,bwd,backward,checkpoint"},
    {"#009e73", "bn,norm,upd,weight gradient,train"},
    {"#cc79a7", "optimizer,opt,lost"},
    {"#56b4e9", "attention,split,recompute,startup"},
    {"#d55e00", "data,load,data_time,stall"},
    {"#ddcc33", "activation"},
    {"#7766cc", "pool,down"},
    {"#aa3377", "comm,loss"},
    {"#999933", "elementwise"},
    {"#44aa99", "copy,memory"},
    {"#a6761d", "embedding,rnn"},
});
constexpr Colour kRemainder = {"#aaaaaa", "other,(rest),unlisted,(not listed),(none)"};
constexpr std::string_view kOutline = "#808890";

bool Owns(const Chart::Series& series, const Colour& colour) {
  return Contains(Split(colour.owners, ","), series.name);
}

}  // namespace

std::vector<std::string> ColoursOf(const Chart& chart) {
  std::vector<std::string> colours(chart.series.size());
  const auto is_free = [&](const Colour& colour) { return !Contains(colours, colour.code); };
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const Chart::Series& series = chart.series[i];
    const auto* own =
        std::ranges::find_if(kPalette, [&](const Colour& c) { return Owns(series, c); });
    if (own != kPalette.end() && is_free(*own)) colours[i] = own->code;
    if (Owns(series, kRemainder) && is_free(kRemainder)) colours[i] = kRemainder.code;
    if (series.is_outline) colours[i] = kOutline;
  }
  for (std::size_t i = 0; i < colours.size(); ++i) {
    if (!colours[i].empty()) continue;
    const auto* unused = std::ranges::find_if(kPalette, is_free);
    colours[i] = (unused != kPalette.end() ? *unused : kPalette[i % kPalette.size()]).code;
  }
  return colours;
}

/// Viridis.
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

}  // namespace batchtime
