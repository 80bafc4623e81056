#include "harness/intent/inquiry.h"

#include <fmt/format.h>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/planes.h"

namespace ibconform::intent {
namespace {

constexpr size_t most_hosts_in_all_rules = 20'000'000;
// Each looks at every host.
constexpr size_t most_suggestions = 8;

BlindSpots with_those_of_the_twin(BlindSpots own, const BlindSpots& twin) {
  for (const auto part : {&BlindSpots::hosts, &BlindSpots::keys, &BlindSpots::lanes,
                          &BlindSpots::sms, &BlindSpots::engine}) {
    if (!(twin.*part).empty()) own.*part = twin.*part;
  }
  return own;
}

bool has_link(const RecordedPort& port) {
  return port.state != PortState::down && (port.peer || port.state != PortState{});
}

}  // namespace

std::vector<HostPort> ports_of(const HostSet& hosts) {
  std::vector<HostPort> ports;
  ports.reserve(hosts.size());
  for (const RecordedHost* host : hosts) {
    for (const HostAdapter& adapter : host->adapters) {
      for (const RecordedPort& port : adapter.node->ports) {
        if (has_link(port) && !is_a_later_plane(*adapter.node, port))
          ports.push_back({host, &adapter, &port});
      }
    }
  }
  return ports;
}

HostSet hosts_with(std::span<const HostPort> ports) {
  HostSet hosts;
  for (const HostPort& each : ports) hosts.push_back(each.host);
  std::ranges::sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return hosts;
}

size_t active_adapters_of(const RecordedHost& host) {
  return std::ranges::count_if(host.adapters, [&](const HostAdapter& adapter) {
    return std::ranges::any_of(adapter.node->ports, [&](const RecordedPort& port) {
      return has_link(port) && HostPort{&host, &adapter, &port}.is_active();
    });
  });
}

std::vector<Subject> labels_of(std::span<const HostPort> ports) {
  std::vector<Subject> labels;
  for (const auto& [host, adapter, port] : ports) {
    const RecordedNode& node = *adapter->node;
    labels.emplace_back(NamedPort{printable(node.description.value_or("")),
                                  port->guid == Guid{} ? node.guid : port->guid,
                                  port->number,
                                  {},
                                  node.guid});
  }
  return labels;
}

BlindSpots blind_spots_of(const Inventory& fabric) {
  BlindSpots blind;
  const std::string origin = printable(fabric.origin);
  const std::optional<Viewpoint>& viewer = fabric.recorded_by;
  if (viewer && !viewer->sees_every_port()) {
    blind.hosts = fmt::format(
        "{} was seen from a limited member of the default partition, from which the SA hides "
        "hosts: use a full member, such as the SM's host",
        origin);
  }
  if (!viewer) {
    blind.keys = origin + " has no P_Key tables: use a file from `ibconform snapshot`";
  } else if (!viewer->trusted) {
    blind.keys =
        origin + " was seen without the SA key, which P_Key tables need: give --smkey-file";
  }
  if (!fabric.sms) blind.sms = origin + " does not list the SMs";
  return blind;
}

Inquiry::Inquiry(const Intent& meant, const Inventory& seen, const NameMap& node_names,
                 PartitionNames partition_names)
    : intent(meant),
      fabric(seen),
      index(seen, node_names),
      names(std::move(partition_names)),
      blind(with_those_of_the_twin(blind_spots_of(seen), meant.of_the_twin)) {}

void Inquiry::spend(size_t count, const Term& term) {
  spent_ += count;
  if (spent_ <= most_hosts_in_all_rules) return;
  throw UsageError(fmt::format("{}: the rules name more than {} hosts in all",
                               intent.place(term.line), most_hosts_in_all_rules));
}

std::vector<const Term*> Inquiry::without_groups(const Terms& terms) {
  std::vector<const Term*> plain;
  std::vector<const Terms*> lists{&terms};
  std::set<const Terms*> seen{&terms};
  for (size_t next = 0; next < lists.size(); ++next) {
    for (const Term& term : *lists[next]) {
      spend(1, term);
      const Terms* group = intent.group_named(term, lists[next]);
      if (!group) plain.push_back(&term);
      if (group && seen.insert(group).second) lists.push_back(group);
    }
  }
  return plain;
}

const FoundHosts& Inquiry::find(const Term& term) {
  if (const auto known = found_.find(term.text); known != found_.end()) return known->second;
  try {
    return found_.emplace(term.text, index.find(term.text)).first->second;
  } catch (const UsageError& error) {
    throw UsageError(intent.place(term.line) + ": " + error.what());
  }
}

HostSet Inquiry::select(const Terms& terms, Absence absence, Outcome& outcome) {
  HostSet hosts;
  for (const Term* term : without_groups(terms)) {
    const FoundHosts& found = find(*term);
    spend(found.hosts.size(), *term);
    hosts.insert(hosts.end(), found.hosts.begin(), found.hosts.end());
    if (!found.unknown.empty()) report_absent(*term, absence, outcome);
    if (!blind.hosts.empty() && term->text.find_first_of("*?") != std::string::npos)
      outcome.doubts[blind.hosts].insert(term->line);
  }
  std::ranges::sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return hosts;
}

std::string Inquiry::nearest(const std::string& name) {
  if (++suggestions_ > most_suggestions) return "";
  std::vector<std::string_view> groups;
  for (const auto& [group, members] : intent.groups) groups.push_back(group);
  const std::string group = nearest_of(name, groups);
  if (!group.empty() && group != lower_case(name)) return "the group " + printable(group);
  return index.nearest(name);
}

void Inquiry::report_absent(const Term& term, Absence absence, Outcome& outcome) {
  if (!outcome.absent.insert(term.text).second) return;
  if (!blind.hosts.empty()) {
    outcome.doubts[blind.hosts].insert(term.line);
    return;
  }
  const auto& [hosts, unknown] = find(term);
  const std::string written = to_text(Terms{term});
  if (hosts.empty()) {
    const std::string near = nearest(unknown.front());
    outcome.findings.push_back(
        {.symptom = "no such host",
         .request = intent.place(term.line),
         .object = '"' + written + "\" names no host of the fabric",
         .expected = "a host or a group",
         .actual = near.empty() ? "no name is like it" : "the nearest name is " + near});
    return;
  }
  const std::string missing = printable(describe_hosts(unknown));
  if (absence == Absence::doubt) {
    outcome.doubts["the keys of a host that is not on the fabric are unknown, as of " + missing]
        .insert(term.line);
    return;
  }
  outcome.findings.push_back(
      {.symptom = "host missing",
       .request = intent.place(term.line),
       .object = "Not on the fabric: " + missing,
       .expected = "each host of " + written,
       .actual = fmt::format("{} of {} are there", hosts.size(), hosts.size() + unknown.size())});
}

std::string Inquiry::brief(std::span<const HostPort> ports) const {
  const HostSet hosts = hosts_with(ports);
  if (ports_of(hosts).size() == ports.size()) return brief(hosts);
  std::set<std::string> devices;
  for (const auto& [host, adapter, port] : ports) {
    const std::string device = adapter->device.empty() ? "an adapter" : printable(adapter->device);
    devices.insert(adapter->node->ports.size() > 1 ? fmt::format("{} port {}", device, port->number)
                                                   : device);
  }
  return fmt::format("{} ({})", brief(hosts), fold_hostlist({devices.begin(), devices.end()}));
}

}  // namespace ibconform::intent
