// Latency against offered rate, both on logarithmic axes.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/results/load.h"
#include "reports/html/page.h"

namespace ibconform {
namespace {

constexpr double left = 80, right = 1110, top = 30, bottom = 340;

struct Axis {
  double least;
  double most;
  double from;
  double to;

  double operator()(double value) const {
    return from + (to - from) * std::log(value / least) / std::log(most / least);
  }
};

struct Series {
  const char* name;
  const char* tone;
  double share;
};
constexpr std::array all_series = {Series{"p50", "pass", 0.5}, Series{"p90", "known", 0.9},
                                   Series{"p99", "error", 0.99}};

double plotted(const LoadStep& step, double share) {
  return std::max(step.latency.percentile_ms(share), 0.001);
}

Element label(Element parent, double x, double y, const char* anchor, const std::string& text) {
  return parent.add("text").set("x", x).set("y", y).set("text-anchor", anchor).text(text);
}

Element line(Element parent, double x1, double y1, double x2, double y2) {
  return parent.add("line").set("x1", x1).set("y1", y1).set("x2", x2).set("y2", y2);
}

Axis latency_axis(const std::vector<LoadStep>& steps) {
  double least = 1e9;
  double most = 0.001;
  for (const LoadStep& step : steps) {
    if (step.latency.count() == 0) continue;
    least = std::min(least, plotted(step, all_series.front().share));
    most = std::max(most, plotted(step, all_series.back().share));
  }
  return {std::pow(10, std::floor(std::log10(std::min(least, most)))),
          std::pow(10, std::floor(std::log10(most)) + 1), bottom, top};
}

void draw_series(Element group, const Series& series, const std::vector<LoadStep>& steps,
                 const Axis& x, const Axis& y) {
  std::string points;
  for (const LoadStep& step : steps) {
    if (step.latency.count() == 0) continue;
    const double latency = plotted(step, series.share);
    points += fmt::format("{:.1f},{:.1f} ", x(step.offered), y(latency));
    const Element dot = group.add("circle").set("cx", x(step.offered)).set("cy", y(latency));
    dot.set("r", 4.0).add("title").text(fmt::format("{}: {:.3f} ms", series.name, latency));
  }
  group.add("polyline").set("points", points);
}

}  // namespace

void draw_curve(Element parent, const LoadTest& load) {
  const Element svg = parent.add("figure").add("svg").set("viewBox", "0 0 1200 395");
  svg.set("role", "img").set("aria-label", "Latency against request rate");
  const auto [slowest, fastest] = std::ranges::minmax_element(load.steps, {}, &LoadStep::offered);
  const Axis x{slowest->offered / 1.3, fastest->offered * 1.3, left, right};
  const Axis y = latency_axis(load.steps);

  for (double latency = y.least; latency < y.most * 2; latency *= 10) {
    line(svg, left, y(latency), right, y(latency)).set("class", "grid");
    label(svg, left - 8, y(latency) + 4, "end", fmt::format("{:g} ms", latency));
  }
  for (const LoadStep& step : load.steps) {
    line(svg, x(step.offered), top, x(step.offered), bottom).set("class", "grid");
    label(svg, x(step.offered), bottom + 18, "middle", fmt::format("{:.0f}", step.offered));
    if (step.sustained) continue;
    const Element mark = svg.add("g", "knee fail");
    line(mark, x(step.offered), top, x(step.offered), bottom);
    label(mark, x(step.offered), top - 8, "middle", "not sustained");
  }
  label(svg, (left + right) / 2, bottom + 44, "middle", "requests offered per second");
  double legend = top + 70;
  for (const Series& series : all_series) {
    const Element group = svg.add("g", std::string("series ") + series.tone);
    draw_series(group, series, load.steps, x, y);
    label(group, right + 14, legend -= 20, "start", std::string("● ") + series.name);
  }
}

}  // namespace ibconform
