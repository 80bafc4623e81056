// What `routes` measured.
#pragma once

#include "harness/routing/comparison.h"
#include "harness/routing/deadlock.h"

namespace ibconform {

struct RouteReport {
  struct Before {
    std::string source;
    routing::Figures figures;
    routing::Movement movement;
  };

  std::string source;  // "the live fabric", or the names of files. Safe to print.
  routing::Graph graph;
  routing::Figures figures;
  routing::Deadlock deadlock;
  std::optional<Before> before;

  // The credit loop that the report names; empty if there is none.
  std::vector<routing::LoopStep> loop() const;
};

// The figures as a table for people.
std::vector<std::string> figure_columns(const RouteReport& routes);
std::vector<std::vector<std::string>> figure_rows(const RouteReport& routes);
// "12 of 56 routes moved (21%), and ...".
std::string to_text(const routing::Movement& movement);

}  // namespace ibconform
