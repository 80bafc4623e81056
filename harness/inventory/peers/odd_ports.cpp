#include "harness/inventory/peers/odd_ports.h"

#include <algorithm>

#include "harness/inventory/peers/like.h"
#include "harness/inventory/peers/rails.h"

namespace ibconform {
namespace {

struct PlacedPort {
  PortAddress address;
  const RecordedPort* port;
};
using AlikePorts = std::vector<PlacedPort>;

// Of two links, neither is the rule.
constexpr size_t fewest_links = 3;

void find_slow(const AlikePorts& judged, const AlikePorts& alike, LinkSurvey& found) {
  Tally<double> rates;
  for (const auto& [address, port] : alike) {
    if (gbps_of(*port) > 0) rates.add(gbps_of(*port));
  }
  if (rates.total < fewest_links) return;
  const auto [usual, peers] = rates.usual();
  if (3 * peers < 2 * rates.total) return;
  found.compared += judged.size();
  const auto like =
      std::ranges::find(alike, usual, [](const PlacedPort& each) { return gbps_of(*each.port); });
  for (const auto& [address, port] : judged) {
    if (gbps_of(*port) > 0 && gbps_of(*port) < usual)
      found.slow.push_back({address, to_text(like->port->link()), to_text(port->link()), peers});
  }
}

void find_small_mtu(const Inventory& fabric, const AlikePorts& alike, LinkSurvey& found) {
  const auto mtu_of = [&](const RecordedPort& port) {
    return std::min(port.mtu, fabric.at(*port.peer).mtu);
  };
  Tally<Mtu> mtus;
  for (const auto& [address, port] : alike) mtus.add(mtu_of(*port));
  const auto [usual, peers] = mtus.usual();
  if (4 * peers < 3 * mtus.total) return;
  for (const auto& [address, port] : alike) {
    if (mtu_bytes(mtu_of(*port)) > 0 && mtu_of(*port) < usual)
      found.small_mtu.push_back({address, to_text(usual), to_text(mtu_of(*port)), peers});
  }
}

bool is_up(const RecordedPort& port) { return port.peer && port.state != PortState::down; }

void survey_host_links(const Inventory& fabric, const HostIndex& hosts, LinkSurvey& found) {
  std::map<std::tuple<std::string, Model, Model>, std::map<std::string, AlikePorts>> by_kind;
  for (const RecordedHost& host : hosts.all()) {
    for (const Rail& rail : rails_of(fabric, host)) {
      const RecordedPort& port = fabric.at(rail.port);
      if (!is_up(port)) continue;
      by_kind[{family_of(host.name), model_of(fabric.owner(rail.port)),
               model_of(fabric.owner(*port.peer))}][rail.key]
          .push_back({rail.port, &port});
    }
  }
  for (const auto& [kind, by_rail] : by_kind) {
    AlikePorts all;
    for (const auto& [key, ports] : by_rail) all.insert(all.end(), ports.begin(), ports.end());
    for (const auto& [key, ports] : by_rail) {
      // Where two hosts disagree on a rail, their other rails say which is right.
      const bool is_a_tie = ports.size() == 2 && gbps_of(*ports[0].port) != gbps_of(*ports[1].port);
      find_slow(ports, is_a_tie ? all : ports, found);
      find_small_mtu(fabric, ports, found);
    }
  }
}

void survey_trunks(const Inventory& fabric, const Tiers& tiers, LinkSurvey& found) {
  using Kind = std::pair<int, Model>;
  std::map<std::pair<Kind, Kind>, AlikePorts> by_kind;
  for (const PlacedSwitch& own : tiers.switches()) {
    for (const RecordedPort& port : own.node->ports) {
      if (!is_up(port) || !fabric.owner(*port.peer).is_switch()) continue;
      const PlacedSwitch& far = tiers.of(port.peer->node);
      if (!own.cables.contains(&far)) continue;
      const std::pair<Kind, Kind> kind{{own.tier, model_of(*own.node)},
                                       {far.tier, model_of(*far.node)}};
      // Each cable once, from below.
      if (std::pair(kind.first, &own) < std::pair(kind.second, &far))
        by_kind[kind].push_back({{own.node->guid, port.number}, &port});
    }
  }
  for (const auto& [kind, ports] : by_kind) {
    find_slow(ports, ports, found);
    find_small_mtu(fabric, ports, found);
  }
}

// What an SM sets by the kind of a port alone. MasterSMSL, for one, follows the routes.
constexpr auto fields_set_alike = std::to_array<const Field*>(
    {&PortInfoRecord::neighbor_mtu, &PortInfoRecord::operational_vls,
     &PortInfoRecord::vl_high_limit, &PortInfoRecord::hoq_life, &PortInfoRecord::vl_stall_count,
     &PortInfoRecord::subnet_timeout, &PortInfoRecord::mkey_protect_bits,
     &PortInfoRecord::mkey_lease_period, &PortInfoRecord::local_phy_errors,
     &PortInfoRecord::overrun_errors, &PortInfoRecord::partition_enforcement_inbound,
     &PortInfoRecord::partition_enforcement_outbound, &PortInfoRecord::lmc});

// `record_of` gives a record that holds the field for a port.
template <class RecordOf>
void find_odd_values(const Field& field, const AlikePorts& alike, const RecordOf& record_of,
                     SettingSurvey& found) {
  const auto value_of = [&](const PlacedPort& each) {
    return read_bits(record_of(each).bytes, field.offset, field.width);
  };
  Tally<uint64_t> values;
  for (const PlacedPort& each : alike) values.add(value_of(each));
  const auto [usual, peers] = values.usual();
  if (peers < fewest_links || 4 * peers < 3 * values.total) return;
  found.compared += alike.size();
  if (peers == values.total) return;
  const std::string usual_text =
      field.text_in(record_of(*std::ranges::find(alike, usual, value_of)).bytes);
  std::map<std::string, std::vector<PortAddress>> by_value;
  for (const PlacedPort& each : alike) {
    if (value_of(each) != usual)
      by_value[field.text_in(record_of(each).bytes)].push_back(each.address);
  }
  for (auto& [value, ports] : by_value)
    found.odd.push_back({&field, usual_text, value, peers, std::move(ports)});
}

auto abilities_of(const RecordedNode& node, const RecordedPort& port) {
  return std::tuple(node.type, model_of(node), port.mtu,
                    port.settings.values[PortInfoRecord::vl_cap], port.settings.known);
}

}  // namespace

LinkSurvey survey_links(const Inventory& fabric, const HostIndex& hosts, const Tiers& tiers) {
  LinkSurvey found;
  survey_host_links(fabric, hosts, found);
  survey_trunks(fabric, tiers, found);
  return found;
}

SettingSurvey survey_settings(const Inventory& fabric) {
  using Abilities = decltype(abilities_of({}, {}));
  std::map<std::pair<Abilities, Abilities>, AlikePorts> by_kind;
  std::map<Model, AlikePorts> switches;
  for (const RecordedNode& node : fabric.nodes) {
    if (node.switch_settings.get(SwitchInfoRecord::life_time_value))
      switches[model_of(node)].push_back({{node.guid, 0}, nullptr});
    for (const RecordedPort& port : node.ports) {
      if (!port.peer || port.state != PortState::active || port.settings.known == 0) continue;
      const RecordedNode& far = fabric.owner(*port.peer);
      by_kind[{abilities_of(node, port), abilities_of(far, *far.port(port.peer->port))}].push_back(
          {{node.guid, port.number}, &port});
    }
  }
  SettingSurvey found;
  const auto info_of = [](const PlacedPort& each) {
    return PortInfoRecord(each.port->settings.values).set(PortInfoRecord::lmc, each.port->lmc);
  };
  for (const auto& [kind, ports] : by_kind) {
    for (const Field* field : fields_set_alike) find_odd_values(*field, ports, info_of, found);
  }
  const auto switch_info_of = [&](const PlacedPort& each) {
    return fabric.owner(each.address).switch_settings.values;
  };
  for (const auto& [model, alike] : switches)
    find_odd_values(SwitchInfoRecord::life_time_value, alike, switch_info_of, found);
  return found;
}

}  // namespace ibconform
