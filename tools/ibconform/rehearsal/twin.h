// Looking at a running twin, and what is needed to try other choices on further ones.
#pragma once

#include "harness/fabric/session.h"
#include "harness/runner/run.h"
#include "harness/trials/costs.h"
#include "tools/lab/core/lab.h"
#include "tools/lab/site/site.h"

namespace ibconform {

// Any number may be open at once.
std::unique_ptr<Session> session_at(const lab::Lab& lab, PortAddress host, Level level,
                                    const std::string& name_map);

struct RoutedTwin {
  routing::Graph graph;
  routing::Figures figures;
  DeadlockRisk deadlock = DeadlockRisk::unknown;
  std::string engine;  // The last that the SM has named; empty if it has named none.

  size_t broken_routes() const;  // From one host port to another.
};

// At the port of the first SM, which must be master. Throws CouldNotTest.
RoutedTwin read_routes(lab::Lab& lab, const lab::Site& site, const std::string& name_map);

struct Choosing {
  const lab::Blueprint& twin;
  const lab::Site& site;
  const lab::LabOptions& lab;
  const RunOptions& run;
  const std::string& name_map;
  const RoutedTwin& today;
  lab::Clock::duration time_to_start;  // Of that twin, as a measure of the fabric and the machine.
  bool engine_is_a_guess = false;

  // They keep their files apart from the first twin's.
  lab::LabOptions options_for(const std::string& trial) const;
};

unsigned labs_at_once(const Inventory& fabric);
// The start of a message that may hold a log, as one line that is safe to print.
std::string in_one_line(std::string_view message);

}  // namespace ibconform
