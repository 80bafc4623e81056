// Latency against offered rate, both on logarithmic axes.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/load/load.h"
#include "reports/html/sections.h"

namespace ibconform {
namespace {

// Across, in percent, so that the curve fits any screen and its labels keep their size.
constexpr double left = 0, right = 100;
constexpr double top = 24, bottom = 300;
constexpr size_t labels_on_a_narrow_screen = 5;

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

std::string across(double x) { return fmt::format("{:.1f}%", x); }

Element label(Element parent, double x, double y, const char* anchor, const std::string& text) {
  return parent.add("text").set("x", across(x)).set("y", y).set("text-anchor", anchor).text(text);
}

Element line(Element parent, double x1, double y1, double x2, double y2) {
  return parent.add("line").set("x1", across(x1)).set("y1", y1).set("x2", across(x2)).set("y2", y2);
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
  const LoadStep* last = nullptr;
  for (const LoadStep& step : steps) {
    if (step.latency.count() == 0) continue;
    const double latency = plotted(step, series.share);
    if (last != nullptr) {
      line(group, x(last->offered), y(plotted(*last, series.share)), x(step.offered), y(latency));
    }
    const Element dot = group.add("circle").set("cx", across(x(step.offered)));
    dot.set("cy", y(latency)).set("r", 4.0);
    dot.add("title").text(fmt::format("{}: {:.3f} ms", series.name, latency));
    last = &step;
  }
}

}  // namespace

void draw_curve(Element parent, const LoadTest& load) {
  const Element figure = parent.add("figure", "curve");
  const Element key = figure.add("figcaption");
  const Element svg = figure.add("svg").set("height", bottom + 48);
  svg.set("role", "img").set("aria-label", "Latency against request rate, as in the table below");
  const auto [slowest, fastest] = std::ranges::minmax_element(load.steps, {}, &LoadStep::offered);
  const Axis x{slowest->offered / 1.3, fastest->offered * 1.3, left, right};
  const Axis y = latency_axis(load.steps);

  for (double latency = y.least; latency < y.most * 2; latency *= 10) {
    line(svg, left, y(latency), right, y(latency)).set("class", "grid");
    label(svg, left, y(latency) + 4, "end", fmt::format("{:g} ms", latency)).set("dx", -8.0);
  }
  const size_t stride = (load.steps.size() - 1) / labels_on_a_narrow_screen + 1;
  size_t steps_left = load.steps.size();
  for (const LoadStep& step : load.steps) {
    const double at = x(step.offered);
    line(svg, at, top, at, bottom).set("class", "grid");
    const Element rate = label(svg, at, bottom + 18, "middle", fmt::format("{:.0f}", step.offered));
    if (--steps_left % stride != 0) rate.set("class", "when-wide");
    if (step.sustained) continue;
    const Element mark = svg.add("g", "knee fail");
    line(mark, at, top, at, bottom);
    label(mark, at, top - 8, "end", "not sustained");
  }
  label(svg, (left + right) / 2, bottom + 42, "middle", "requests offered per second");
  for (const Series& series : all_series) {
    draw_series(svg.add("g", std::string("series ") + series.tone), series, load.steps, x, y);
    key.add("span", std::string("key series ") + series.tone).text(series.name);
  }
}

}  // namespace ibconform
