// Nodes that cannot be told apart by name, and SMs that run where nobody meant them to.
#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/lookup/node_names.h"
#include "harness/inventory/sm_maker.h"
#include "suites/peers/inferred.h"
#include "suites/support/partitions.h"

namespace ibconform {
namespace {

using NamedNodes = std::vector<const RecordedNode*>;

// Such a node can be found only by its cable.
std::string whereabouts(const RecordedNode& node) {
  const auto cabled = std::ranges::find_if(
      node.ports, [](const RecordedPort& port) { return port.peer.has_value(); });
  if (node.is_switch() || cabled == node.ports.end()) return to_text(node.guid);
  return brief_port(topology(), *cabled->peer, node_names());
}

void blame_name(const char* symptom, const std::string& name, const NamedNodes& nodes,
                std::string_view trouble) {
  if (nodes.empty()) return;
  const RecordedNode& first = *nodes[0];
  std::vector<Subject> labels;
  for (const RecordedNode* node : nodes)
    labels.push_back(
        label_at({node->guid, node->ports.empty() ? uint8_t{0} : node->ports[0].number}));
  about(name)
      .advisory()
      .affecting(std::move(labels))
      .fail(symptom, "a name of its own",
            fmt::format("{} {} {}, {}at {}",
                        first.is_switch() ? count_of(nodes.size(), "switch", "switches")
                                          : count_of(nodes.size(), "adapter"),
                        nodes.size() == 1 ? "has" : "have", trouble,
                        nodes.size() > 1 ? "one of them " : "", whereabouts(first)));
}

std::string name_in_use(const RecordedNode& node) {
  return std::string(trim(shown_name(node, node_names())));
}

void judge_adapter_names() {
  NamedNodes of_the_factory;
  NamedNodes of_localhost;
  std::map<std::string, NamedNodes> by_shared_name;
  for (const RecordedHost& host : inferred_hosts().all()) {
    for (const auto& [node, device] : host.adapters) {
      if (!node->description) continue;
      held();
      if (node_names().contains(node->guid)) continue;
      const AdapterName name = adapter_name_in(*node->description);
      if (name.host.empty()) {
        (name.is_unset ? of_localhost : of_the_factory).push_back(node);
      } else if (name.host != host.name) {
        by_shared_name[name.host].push_back(node);
      }
    }
  }
  const std::string example = of_the_factory.empty() ? "" : name_in_use(*of_the_factory[0]);
  blame_name("factory name", "the adapters without a host name", of_the_factory,
             fmt::format("no host name (\"{}\")", example));
  blame_name("host name not set", "the adapters of hosts called localhost", of_localhost,
             "the host name localhost");
  for (const auto& [name, nodes] : by_shared_name) {
    blame_name("duplicate name", "the adapters of hosts called " + printable(name), nodes,
               fmt::format("the host name {}, though they cannot be in one host", printable(name)));
  }
}

void judge_switch_names() {
  std::map<std::string, NamedNodes> by_name;
  for (const RecordedNode& node : topology().nodes) {
    if (node.is_switch() && node.description) by_name[name_in_use(node)].push_back(&node);
  }
  for (const auto& [name, nodes] : by_name) {
    if (nodes.size() > 1)
      blame_name("switches share a name", fmt::format("the switches called \"{}\"", name), nodes,
                 fmt::format("the name \"{}\"", name));
  }
}

CHECK(Peer, Names, .id = "peer.names", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "Each adapter has its host's name, and no two hosts or switches have the same") {
  need_recorded(
      std::ranges::any_of(topology().nodes,
                          [](const RecordedNode& node) { return node.description.has_value(); }),
      "the nodes' names");
  judge_adapter_names();
  judge_switch_names();
}

// A master and two standbys is a plan, and so is any number that each have a priority of their own.
CHECK(Peer, Sms, .id = "peer.sms", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "SMs run on three nodes at most, unless each has a priority of its own") {
  constexpr size_t most_planned = 3;
  std::set<std::string> places;
  std::set<uint8_t> priorities;
  std::set<std::pair<uint8_t, bool>> ranks;
  std::vector<Subject> ports;
  for (const RecordedSm& sm : recorded_sms()) {
    if (sm.state == SmState::inactive) continue;
    const RecordedHost* host = inferred_hosts().with_guid(sm.port_guid);
    const RecordedNode* node = topology().node(sm.port_guid);
    places.insert(host   ? host->label()
                  : node ? brief_name(*node, node_names())
                         : to_text(sm.port_guid));
    priorities.insert(sm.priority);
    // A master that has raised itself does not show the priority that it was given.
    ranks.emplace(sm.priority, sm.state == SmState::master && sm.priority >= raised_priority);
    ports.push_back(label_of_port(sm.port_guid));
  }
  need_visible(places, "an SM that this port can see");
  about("the SMs").advisory().affecting(ports).expect(
      places.size() <= most_planned || ranks.size() >= places.size(), "SMs on many hosts",
      "a master and one or two standbys", [&] {
        return fmt::format("SMs of {} run on {}",
                           priorities.size() == 1 ? fmt::format("priority {}", *priorities.begin())
                                                  : "shared priorities",
                           describe_hosts(std::vector(places.begin(), places.end())));
      });
}

}  // namespace
}  // namespace ibconform
