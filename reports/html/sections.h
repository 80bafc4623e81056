// The parts of a page that only some commands have: a table of figures, a curve, a timeline.
#pragma once

#include <functional>
#include <span>

#include "harness/results/report.h"
#include "reports/html/element.h"

namespace ibconform {

// It comes after the causes, and gets a heading and a link in the page's menu.
struct PageSection {
  std::string id;
  std::string title;
  std::function<void(Element)> fill;
};

std::vector<PageSection> sections_of(const Report& report);

PageSection reach_section(const std::vector<ReachChange>& changes);

// A cell that holds only a verdict's name gets its colour. Empty columns are left out.
void add_table(Element parent, const std::vector<std::string>& columns,
               std::span<const std::vector<std::string>> rows);

void draw_curve(Element parent, const LoadTest& load);
void draw_timeline(Element parent, const Timeline& timeline);
void draw_routes(Element parent, const RouteReport& routes);

}  // namespace ibconform
