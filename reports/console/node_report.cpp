#include "reports/console/node_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <set>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/findings/peer_findings.h"
#include "harness/inventory/peers/like.h"
#include "harness/inventory/planes.h"
#include "harness/wire/link.h"

namespace ibconform {
namespace {

std::string fact_line(std::string_view label, std::string_view value) {
  return fmt::format("  {:<11} {}\n", label, value);
}

std::string port_text(const ShownFabric& fabric, PortAddress address, std::optional<Lid> lid = {}) {
  return port_label(fabric.inventory, address, fabric.names, lid).text();
}

bool speed_is_capped(const Inventory& inventory, const RecordedPort& port) {
  return inventory.knows.fastest < Speed::xdr && port.speed >= inventory.knows.fastest;
}

// As in "4x EDR, 100 Gb/s".
std::string link_mode_text(const Inventory& inventory, const RecordedPort& port) {
  const std::string width = lanes(port.width) == 0 ? "unknown width" : to_text(port.width);
  if (port.speed == Speed::unknown) return width + ", unknown speed";
  if (speed_is_capped(inventory, port))
    return fmt::format("{} {} or faster", width, to_text(port.speed));
  const auto rate = rate_of(port.width, port.speed);
  return fmt::format("{} {}{}", width, port.fdr10 ? "FDR10" : to_text(port.speed),
                     rate ? fmt::format(", {} Gb/s", rate->gbps()) : "");
}

// The lesser of what its two ends can take; 0 unless both are known.
unsigned link_mtu(const Inventory& inventory, const RecordedPort& port) {
  if (const auto set = port.settings.get(PortInfoRecord::neighbor_mtu)) return mtu_bytes(*set);
  return port.peer ? std::min(mtu_bytes(port.mtu), mtu_bytes(inventory.at(*port.peer).mtu)) : 0;
}

std::string link_facts(const Inventory& inventory, const RecordedPort& port) {
  if (port.state == PortState::down) return to_text(port.state);
  std::string text = link_mode_text(inventory, port);
  if (const unsigned mtu = link_mtu(inventory, port)) text += fmt::format(", MTU {}", mtu);
  return port.state == PortState{} ? text : text + ", " + to_text(port.state);
}

std::string cable_text(const ShownFabric& fabric, const RecordedPort& port) {
  if (port.peer) return port_text(fabric, *port.peer);
  if (!fabric.inventory.has_cabling) return "not known: the file has no cables";
  return port.state == PortState::active ? "a port that is not in view" : "nothing";
}

std::string lid_range_text(const Inventory& inventory, const RecordedPort& port) {
  if (port.lid == Lid{}) return "none";
  if (!inventory.knows.lmc || !inventory.knows.whole_nodes)
    return to_text(port.lid) + " (the file has no LMC)";
  if (port.lmc == 0) return to_text(port.lid);
  return fmt::format("{} to {} (LMC {})", to_text(port.lid),
                     to_text(port.lid + ((1U << port.lmc) - 1)), port.lmc);
}

std::string memberships_text(const ShownFabric& fabric, const RecordedPort& port) {
  if (!port.pkeys) return fact_line("Partitions", why_no_pkeys(fabric));
  std::string text;
  std::set<PKey> seen;
  for (size_t index = 0; index < port.pkeys->size(); ++index) {
    const PKey key = (*port.pkeys)[index];
    if (!is_valid(key) || !seen.insert(key).second) continue;
    text += fact_line(
        text.empty() ? "Partitions" : "",
        fmt::format("{}{}: {} member, P_Key {} at index {}", to_text(PKey{partition_of(key)}),
                    as_full_member(key) == default_pkey ? " (default)" : "",
                    is_full_member(key) ? "full" : "limited", to_text(key), index));
  }
  return text.empty() ? fact_line("Partitions", "none") : text;
}

std::string planes_text(const ShownFabric& fabric, const std::vector<const RecordedPort*>& planes) {
  std::string text;
  double gbps = 0;
  for (const RecordedPort* plane : planes) {
    gbps += gbps_of(*plane);
    text += fact_line(fmt::format("Plane {}", plane->number),
                      cable_text(fabric, *plane) + ": " + link_facts(fabric.inventory, *plane));
  }
  return fact_line("Link", fmt::format("{} planes, {} Gb/s in all", planes.size(), gbps)) + text;
}

std::string end_port_text(const ShownFabric& fabric, const RecordedNode& node,
                          const RecordedPort& any_plane, std::string_view heading = "Port") {
  const Inventory& inventory = fabric.inventory;
  const std::vector<const RecordedPort*> planes = planes_of(node, any_plane);
  const RecordedPort& port = *planes.front();
  std::string text = fmt::format("\n{} {}\n", heading, port.number);
  if (port.guid != Guid{}) text += fact_line("Port GUID", to_text(port.guid));
  text += fact_line("LID", lid_range_text(inventory, port));
  if (planes.size() > 1) {
    text += planes_text(fabric, planes);
  } else if (port.number != 0) {
    text += fact_line("Cabled to", cable_text(fabric, port));
    text += fact_line("Link", link_facts(inventory, port));
  }
  text += memberships_text(fabric, port);
  for (const RecordedSm& sm : inventory.sms.value_or(std::vector<RecordedSm>())) {
    if (sm.port_guid == port.guid) text += fact_line("SM", to_text(sm.state));
  }
  return text;
}

std::string switch_ports_text(const ShownFabric& fabric, const RecordedNode& node,
                              std::optional<uint8_t> only) {
  std::string text;
  size_t listed = 0;
  for (const RecordedPort& port : node.ports) {
    const bool has_link = port.peer || port.state > PortState::down;
    if (port.number == 0 || !has_link || port.number != only.value_or(port.number)) continue;
    text += fmt::format("  {:>3} -> {}: {}\n", port.number, cable_text(fabric, port),
                        link_facts(fabric.inventory, port));
    ++listed;
  }
  if (!fabric.inventory.has_cabling) return "\nThe file has no cables.\n";
  if (only && listed == 0) return fmt::format("\nPort {} has no link.\n", *only);
  return fmt::format("\n{}\n{}", only ? "Link" : count_of(listed, "port") + " with a link", text);
}

// What the slowest link and the smallest MTU of the route allow.
std::string route_limits(const Inventory& inventory, const Journey& journey) {
  if (journey.end != routing::RouteEnd::arrived || journey.hops.empty()) return "";
  double gbps = 1e9;
  unsigned mtu = UINT_MAX;
  for (const Journey::Hop& hop : journey.hops) {
    if (!hop.recorded) return "";
    const RecordedPort& port = inventory.at(*hop.recorded);
    const Rate rate = rate_of(port.width, port.speed).value_or(Rate{});
    gbps = std::min(gbps, speed_is_capped(inventory, port) ? 0 : rate.gbps());
    mtu = std::min(mtu, link_mtu(inventory, port));
  }
  if (gbps == 0) return "";
  return fmt::format("; its links allow {} Gb/s{}", gbps,
                     mtu == 0 ? "" : fmt::format(" and MTU {}", mtu));
}

std::string path_facts(const Inventory& inventory, const Journey& journey) {
  if (!journey.path) return (journey.refused ? "none: " : "not known: ") + journey.path_note;
  const PathParameters& path = *journey.path;
  return fmt::format("{}MTU {}, rate {}, P_Key {}{}",
                     inventory.has_path_sls ? fmt::format("SL {}, ", path.sl) : "",
                     path.mtu == Mtu{} ? "not given" : std::to_string(mtu_bytes(path.mtu)),
                     path.rate.defined() ? fmt::format("{} Gb/s", path.rate.gbps())
                                         : fmt::format("code {}", path.rate.code),
                     to_text(path.pkey), journey.path_note.empty() ? "" : "; " + journey.path_note);
}

std::string route_facts(const Inventory& inventory, const Journey& journey) {
  if (journey.end == routing::RouteEnd::arrived)
    return count_of(journey.hops.size(), "hop") + route_limits(inventory, journey);
  if (is_broken(journey.end)) return "broken: " + journey.route_note;
  return (journey.hops.empty() ? "not known: " : "known only in part: ") + journey.route_note;
}

std::string route_text(const Inventory& inventory, std::string_view label, const Journey& journey) {
  std::string text = fact_line(label, route_facts(inventory, journey));
  for (const Journey::Hop& hop : journey.hops) {
    text += fmt::format(
        "    port {:<3} -> {}{}\n", hop.exit, Subject(hop.entry).text(),
        hop.recorded ? ": " + link_mode_text(inventory, inventory.at(*hop.recorded)) : "");
  }
  return text;
}

// As in "0x0021 (index 1)", or "0x0021 (index 1 and 2)" where the two ports differ.
std::string shared_partition_text(PKey partition, const RecordedPort& one,
                                  const RecordedPort& other) {
  const auto index_at = [partition](const RecordedPort& port) {
    return std::ranges::find(*port.pkeys, partition_of(partition), partition_of) -
           port.pkeys->begin();
  };
  return fmt::format(
      "{} (index {}{})", to_text(partition), index_at(one),
      index_at(one) == index_at(other) ? "" : fmt::format(" and {}", index_at(other)));
}

std::string oddities_text(const ShownFabric& fabric, const std::set<Guid>& nodes) {
  std::string text;
  for (const std::string& sentence : unlike_their_peers(fabric, nodes))
    text += wrapped("  ", sentence, 4);
  return text.empty() ? text : "\nUnlike its peers\n" + text;
}

std::string plain_node_text(const ShownFabric& fabric, const Named& named) {
  const Inventory& inventory = fabric.inventory;
  const RecordedNode& node = *inventory.node(named.node);
  const std::string name = shown_name(node, fabric.names);
  std::string text =
      fmt::format("\"{}\": {}{}\n", name, node.kind(),
                  node.port_count == 0 ? "" : " with " + count_of(node.port_count, "port"));
  if (node.description && printable(*node.description) != name)
    text += fact_line("Description", '"' + printable(*node.description) + '"');
  text +=
      fact_line("Node GUID", inventory.knows.whole_nodes ? to_text(node.guid)
                                                         : "not known: the file has only ports");
  if (node.is_switch()) {
    if (const RecordedPort* own = node.port(0)) text += end_port_text(fabric, node, *own);
    return text + switch_ports_text(fabric, node, named.port == 0 ? std::nullopt : named.port);
  }
  for (unsigned number = 1; number <= UINT8_MAX; ++number) {
    if (named.port.value_or(number) != number) continue;
    if (const RecordedPort* port = node.port(number)) {
      if (named.port || !is_a_later_plane(node, *port)) text += end_port_text(fabric, node, *port);
    } else if (number <= node.port_count) {
      text += fmt::format("\nPort {} is not in view: it may have no link.\n", number);
    }
  }
  return text;
}

}  // namespace

std::string why_no_pkeys(const ShownFabric& fabric) {
  const std::optional<Viewpoint>& viewer = fabric.inventory.recorded_by;
  if (!viewer) return "not known: the file has no P_Key tables; `ibconform snapshot` records them";
  if (viewer->trusted) return "not known: the SA gave no P_Key table";
  return fabric.is_live ? "not known: needs the SA key (--smkey-file)"
                        : "not known: the inventory was recorded without the SA key";
}

std::vector<std::string> unlike_their_peers(const ShownFabric& fabric,
                                            const std::set<Guid>& nodes) {
  const Inventory& inventory = fabric.inventory;
  if (fabric.is_partial() || !inventory.has_cabling) return {};
  const Tiers tiers(inventory, fabric.hosts);
  RailSurvey rails = survey_rails(inventory, fabric.hosts);
  LinkSurvey links = survey_links(inventory, fabric.hosts, tiers);
  std::set<const RecordedHost*> hosts;
  for (const Guid node : nodes) hosts.insert(fabric.hosts.with_guid(node));
  std::erase_if(rails.missing, [&](const MissingRails& odd) { return !hosts.contains(odd.host); });
  for (std::vector<OddLink>* odd : {&links.slow, &links.small_mtu})
    std::erase_if(*odd, [&](const OddLink& link) { return !nodes.contains(link.port.node); });

  const PeerWording wording{inventory, fabric.names};
  std::vector<std::string> sentences;
  const auto tell = [&](const Finding& finding) {
    sentences.push_back(fmt::format("{}, where {}.", finding.actual, finding.expected));
  };
  std::ranges::for_each(wording.of(rails.missing), tell);
  for (const CrossedRails& crossed : rails.crossed) {
    if (hosts.contains(crossed.host)) tell(wording.of(crossed));
  }
  std::ranges::for_each(wording.of(links), tell);
  for (const OddUplinks& odd : survey_uplinks(tiers).odd) {
    if (nodes.contains(odd.node->guid)) tell(wording.of(odd, tiers.is_direct()));
  }
  return sentences;
}

std::string node_text(const ShownFabric& fabric, const Named& named) {
  return plain_node_text(fabric, named) + oddities_text(fabric, {named.node});
}

std::string host_text(const ShownFabric& fabric, const RecordedHost& host) {
  std::string text = fmt::format("{}: host with {}, going by their {}\n", host.label(),
                                 count_of(host.adapters.size(), "adapter"),
                                 host.name.empty() ? "system image GUID" : "names");
  std::set<Guid> nodes;
  for (const auto& [node, device] : host.adapters) {
    nodes.insert(node->guid);
    for (const RecordedPort& port : node->ports) {
      if (is_a_later_plane(*node, port)) continue;
      text += end_port_text(fabric, *node, port,
                            fmt::format("\"{}\" port", shown_name(*node, fabric.names)));
    }
  }
  return text + oddities_text(fabric, nodes);
}

std::string history_text(const History& history, size_t records) {
  std::string text;
  for (const auto& [before, after, changes] : history.steps()) {
    text += fmt::format("Between {} and {}\n", before, after);
    for (const std::string& change : changes) text += wrapped("  ", change, 4);
  }
  if (text.empty()) text = fmt::format("No change shows in the {} records.\n", records);
  if (history.untold().empty()) return text;
  return text + fmt::format("Note: some of the records do not have the {}.\n",
                            fmt::join(history.untold(), " or the "));
}

std::string journey_text(const ShownFabric& fabric, const std::vector<Journey>& by_plane) {
  const Inventory& inventory = fabric.inventory;
  const Journey& journey = by_plane.front();
  std::string text =
      fmt::format("From {} to {}\n", port_text(fabric, journey.from.port, journey.from.lid),
                  port_text(fabric, journey.to.port, journey.to.lid));
  text += fact_line("Path", path_facts(inventory, journey));
  const RecordedPort& from = inventory.at(journey.from.port);
  const RecordedPort& to = inventory.at(journey.to.port);
  if (const auto shared = shared_partitions(from, to); shared && !shared->empty()) {
    std::vector<std::string> numbers;
    for (const PKey key : *shared) numbers.push_back(shared_partition_text(key, from, to));
    text += fact_line("Partitions", fmt::format("they may talk in {}", fmt::join(numbers, ", ")));
    if (const std::string why = why_not_at_index_0(from, to); !why.empty())
      text += fact_line("", "but not at index 0: " + why);
  }
  if (by_plane.size() == 1 || journey.hops.empty())
    return text + route_text(inventory, "Route", journey);
  for (const Journey& each : by_plane)
    text += route_text(inventory, fmt::format("Plane {}", each.from.port.port), each);
  return text;
}

std::string doubts_text(const ShownFabric& fabric) {
  std::string text;
  for (const std::string& doubt : fabric.inventory.doubts)
    text += fmt::format("Note: {}.\n", printable(doubt));
  return text.empty() ? text : '\n' + text;
}

}  // namespace ibconform
