#include "tools/ibconform/rehearsal/twin.h"

#include <algorithm>
#include <cmath>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/fabric/live_deadlock.h"
#include "tools/ibconform/cli/connection.h"
#include "tools/lab/process/pool.h"
#include "tools/lab/site/complaints.h"

namespace ibconform {

std::unique_ptr<Session> session_at(const lab::Lab& lab, PortAddress host, Level level,
                                    const std::string& name_map) {
  lab.enter(host);
  const ConnectionFlags connection{.device = "ibsim0",
                                   .port = host.port,
                                   .key_file = lab.folder() / "smkey",
                                   .name_map = name_map,
                                   .request_rate = 100'000,
                                   .sa_is_ours = true};
  return connection.open(level);
}

size_t RoutedTwin::broken_routes() const {
  return std::lround(std::ceil(figures.pairs_left_out - 1e-6));
}

// OpenSM lays the trees of new members after it has answered them, so tables that it has touched
// meanwhile are read again.
RoutedTwin read_routes(lab::Lab& lab, const lab::Site& site, const std::string& name_map) {
  constexpr int most_reads = 5;
  const lab::SubnetManager& sm = lab.first_sm();
  for (int reads = 1;; ++reads) {
    const uint64_t work = lab.sm_traffic().changes();
    LiveDeadlock live =
        search_for_deadlock(session_at(lab, sm.setup.port, Level::read, name_map)->fabric);
    if (lab.sm_traffic().changes() != work && reads < most_reads) continue;
    routing::Figures figures = measure(live.graph);
    return {std::move(live.graph), std::move(figures), risk_of(live.deadlock),
            printable(lab::routing_engine_that_ran(site, lab::remarks_in(sm.said())))};
  }
}

lab::LabOptions Choosing::options_for(const std::string& trial) const {
  lab::LabOptions options = lab;
  if (!options.keep.empty()) options.keep += '/' + trial;
  return options;
}

// Labs that mostly wait leave room for more of them.
unsigned labs_at_once(const Inventory& fabric) {
  constexpr size_t large = 5000;
  constexpr unsigned most = 16;
  return std::min(fabric.nodes.size() > large ? 2 : 2 * lab::usable_cores(), most);
}

std::string in_one_line(std::string_view message) {
  std::string line(message);
  std::ranges::replace(line, '\n', ' ');
  return shortened(printable(line), 2 * screen_width);
}

}  // namespace ibconform
