// Takes out of an inventory what a twin cannot reproduce, so that it is never called a change.
#include <algorithm>
#include <map>
#include <utility>

#include "harness/base/text.h"
#include "tools/lab/twin/twin.h"

namespace ibconform::lab {
namespace {

using Info = PortInfoRecord;

template <class R>
void keep_only(Settings<R>& settings, const std::vector<const Field*>& kept) {
  for (const Field* field : setting_fields(R::layout)) {
    if (std::ranges::count(kept, field) == 0) settings.forget(*field);
  }
}

// The fields that the SM decides, and that real ports of this kind store as they are told.
std::vector<const Field*> decided_by_sm(bool is_end_port, bool has_cable, bool qos) {
  std::vector<const Field*> fields;
  if (has_cable) {
    fields = {&Info::neighbor_mtu, &Info::operational_vls, &Info::local_phy_errors,
              &Info::overrun_errors};
    if (qos) fields.push_back(&Info::vl_high_limit);
    if (!is_end_port) fields.insert(fields.end(), {&Info::hoq_life, &Info::vl_stall_count});
  }
  if (is_end_port) {
    fields.insert(fields.end(), {&Info::mkey_lease_period, &Info::mkey_protect_bits,
                                 &Info::master_sm_sl, &Info::subnet_timeout});
  }
  return fields;
}

bool has_simulated_table_sizes(const RecordedPort& port) {
  return port.settings.get(Info::vl_arbitration_low_cap) == arbitration_entries &&
         port.settings.get(Info::vl_arbitration_high_cap) == arbitration_entries;
}

// OpenSM enforces partitions at the switch port of each host unless it is told not to, or the keys
// do not fit. Where the record has none, the real switch may be unable to, so only a loss counts.
void add_enforcement(const Inventory& fabric, const RecordedPort& port,
                     std::vector<const Field*>& fields) {
  if (!port.peer || fabric.owner(*port.peer).is_switch()) return;
  for (const auto* field :
       {&Info::partition_enforcement_inbound, &Info::partition_enforcement_outbound}) {
    if (port.settings.get(*field).value_or(false)) fields.push_back(field);
  }
}

void limit_ports(const Inventory& fabric, RecordedNode& node, bool config, bool qos) {
  // Such a port has a cable, to a host that the recording port could not see.
  std::erase_if(node.ports, [&](const RecordedPort& port) {
    return node.is_switch() && !port.peer && port.number != 0 && port.state != PortState::down &&
           port.state != PortState{};
  });
  for (RecordedPort& port : node.ports) {
    const bool is_end_port = node.is_end_port(port.number);
    if (!config || !qos || !port.peer || !has_simulated_table_sizes(port)) port.qos.reset();
    if (port.peer && port.state != PortState{}) port.state = PortState::active;
    std::vector<const Field*> kept;
    if (config) kept = decided_by_sm(is_end_port, port.peer.has_value(), qos);
    if (!is_end_port) add_enforcement(fabric, port, kept);
    keep_only(port.settings, kept);
  }
}

// A partition gives all its paths one SL, so several mean a QoS policy or a routing engine.
// The twin's own policy gives one SL to all the paths from the recording port.
bool paths_follow_partitions(const Inventory& inventory, bool has_policy) {
  std::map<uint16_t, uint8_t> levels;
  for (const RecordedNode& node : inventory.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.path) continue;
      const uint8_t sl = port.path->sl;
      if (levels.emplace(has_policy ? 0 : partition_of(port.path->pkey), sl).first->second != sl)
        return false;
    }
  }
  return true;
}

void forget_paths(Inventory& inventory) {
  inventory.has_paths = false;
  for (RecordedNode& node : inventory.nodes) {
    for (RecordedPort& port : node.ports) port.path.reset();
  }
}

void limit_managers(Expectation& result, const Blueprint& twin) {
  auto& sms = result.inventory.sms;
  if (!sms) return;
  std::set<Guid> standbys;
  for (const Standby& each : standbys_to_run(twin)) standbys.insert(twin.fabric.at(each.port).guid);
  const size_t others = std::erase_if(*sms, [&](const RecordedSm& sm) {
    const bool is_master =
        sm.port_guid == twin.fabric.at(twin.sm).guid && sm.state == SmState::master;
    return !is_master && !standbys.contains(sm.port_guid);
  });
  if (others > 0) {
    result.limits.push_back(count_of(others, "recorded SM") +
                            ": it runs the master, and up to four standbys that do not outrank it");
  }
  if (sms->empty()) sms.reset();
}

void limit_lmcs(Expectation& result) {
  const uint8_t subnet_lmc = lmc_of_subnet(result.inventory);
  size_t lowered = 0;
  for (RecordedNode& node : result.inventory.nodes) {
    for (RecordedPort& port : node.ports) {
      const uint8_t in_twin = std::min(port.lmc, subnet_lmc);
      lowered += std::exchange(port.lmc, in_twin) != in_twin;
    }
  }
  if (lowered > 0) {
    result.limits.push_back(
        "the LMC of " + count_of(lowered, "port") +
        " of aggregation nodes or routers: OpenSM gives all ports the hosts' LMC");
  }
}

}  // namespace

Expectation expectation_for(Inventory recorded, const Blueprint& twin, Supplied supplied) {
  Expectation result{std::move(recorded)};
  Inventory& inventory = result.inventory;
  result.limits = {
      "firmware, the capabilities and table sizes of real devices, timing, load or data traffic",
      "what hosts have registered beside their broadcast groups: other groups, services and "
      "subscriptions, and their virtual ports"};

  for (RecordedNode& node : inventory.nodes) {
    limit_ports(inventory, node, supplied.config, twin.settings.is_on("qos"));
    keep_only(node.settings, {&NodeRecord::vendor_id, &NodeRecord::device_id});
    keep_only(node.switch_settings,
              supplied.config ? std::vector<const Field*>{&SwitchInfoRecord::life_time_value}
                              : std::vector<const Field*>{});
  }
  limit_managers(result, twin);
  limit_lmcs(result);
  if (!supplied.config) {
    result.limits.emplace_back(
        "your SM's options, and so the settings and QoS tables of ports: give --opensm-config");
    if (!paths_follow_partitions(inventory, !twin.qos_policy.empty())) {
      forget_paths(inventory);
      result.limits.emplace_back("paths whose SL does not come from their partition, likewise");
    }
  }
  if (inventory.recorded_by && !inventory.recorded_by->sees_every_port()) {
    result.limits.emplace_back("ports and cables that the recording port could not see");
  }
  if (!supplied.partitions && !(inventory.recorded_by && inventory.recorded_by->trusted)) {
    inventory.ipoib.clear();
    result.limits.emplace_back(
        "partitions, which were not recorded: give --partitions, or record with the SA key");
  }
  return result;
}

}  // namespace ibconform::lab
