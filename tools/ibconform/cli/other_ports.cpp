#include "tools/ibconform/cli/other_ports.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "harness/results/policy.h"
#include "harness/results/run_steps.h"
#include "harness/runner/epilogue.h"
#include "harness/transport/port_choice.h"

namespace ibconform {
namespace {

const DeclaredCheck links_check(
    {.id = "host.links",
     .scope = Scope::host,
     .statement = "Each InfiniBand port of this host is active, or disabled"});

// A host with virtual functions may have hundreds, and every host of a cluster may run at once.
constexpr size_t most_ports_visited = 16;

// One for each port GUID, as a port may show as two devices. An unused virtual function has none.
std::vector<HostPort> ports_besides(Guid own, World& world) {
  std::vector<HostPort> ports = world.list_ports();
  std::ranges::stable_sort(ports, std::greater(), &HostPort::state);
  std::set<Guid> seen{Guid{}, own};
  std::vector<HostPort> others;
  for (HostPort& port : ports) {
    if (port.infiniband && seen.insert(port.local.gid.guid).second)
      others.push_back(std::move(port));
  }
  return others;
}

// A GUID or a GID names the first port alone.
bool is_named(const HostPort& port, const ConnectionFlags& connection) {
  return connection.port_guid.empty() && connection.sa_gid.empty() &&
         is_asked_for(port.local, {connection.device, connection.port});
}

// Many adapters have a second port that was never cabled, and nothing tells it from one that has
// lost its link. A port with a link and no SM may be on a fabric that a full run is not about.
Finding finding_for(const HostPort& port, bool light) {
  const bool is_down = port.state == PortState::down;
  return {.symptom = is_down ? "a port has no link" : "a port has a link, and is not active",
          .object = NamedPort{printable(port.local.name()), port.local.gid.guid},
          .expected = to_text(PortState::active),
          .actual = to_text(port.state),
          .advisory = is_down || !light};
}

// Without the key: the port may be on another fabric, where a wrong one is an alarm at the SM.
Report report_from(const LocalPort& port, const ConnectionFlags& first, const CheckFlags& checks) {
  const ConnectionFlags connection{.port_guid = to_text(port.gid.guid),
                                   .timeout_ms = first.timeout_ms,
                                   .name_map = first.name_map,
                                   .config = "/dev/null",
                                   .gid_index = first.gid_index,
                                   .grh = first.grh,
                                   .request_rate = first.request_rate,
                                   .world = first.world};
  Report report;
  try {
    const std::unique_ptr<Session> session = connection.open(Level::read);
    report.view = view_from(session->client);
    checks.examine(session->fabric, false, report);
  } catch (const CouldNotTest& error) {
    add_error(report.results, run_step::connect, error.what());
  }
  return report;
}

}  // namespace

std::vector<HostPort> ports_to_judge(const ConnectionFlags& connection) {
  std::vector<HostPort> ports = connection.world->list_ports();
  std::erase_if(ports, [&](const HostPort& port) { return !is_named(port, connection); });
  return ports;
}

void cover_other_ports(const ConnectionFlags& connection, const CheckFlags& checks, bool light,
                       Report& report) {
  const auto own = parse_hex(report.results.facts.port_guid);
  CaseResult links{.check = links_check, .verdict = Verdict::pass};
  if (!own || !is_selected(links, checks.options)) return;

  std::vector<std::string> left_out;
  size_t judged = 0;
  size_t visited = 0;
  for (const HostPort& port : ports_besides(Guid{*own}, *connection.world)) {
    const std::string name = printable(port.local.name());
    const bool is_wanted = is_named(port, connection) && !port.disabled;
    judged += is_wanted;
    if (is_wanted && port.state != PortState::active) {
      links.findings.push_back(finding_for(port, light));
    } else if (is_wanted && light && !connection.replay && visited++ < most_ports_visited &&
               !interrupted()) {
      add_port_report(name, report_from(port.local, connection, checks), report);
    } else {
      left_out.push_back(
          fmt::format("{} ({})", name, port.disabled ? "Disabled" : to_text(port.state)));
    }
  }
  if (interrupted() && light && !left_out.empty()) report.results.incomplete = Interrupted().what();
  if (!left_out.empty()) {
    report.results.notes.push_back(not_checked("what the SA tells this host's other ports: " +
                                               list_of(left_out, left_out.size())));
  }
  if (judged == 0) {
    if (std::ranges::count(checks.options.required, links_check.id) > 0)
      add_error(report.results, run_step::require, "host.links has no other port to judge");
    return;
  }
  judge(links, checks.options.deviations);
  report.results.cases.push_back(std::move(links));
  sort_by_check(report.results);
}

}  // namespace ibconform
