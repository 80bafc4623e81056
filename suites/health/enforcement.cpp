// Whether the switches hold each host to its partitions, and to no fewer.
#include <utility>

#include "harness/runner/note.h"
#include "suites/health/capacity.h"
#include "suites/support/partitions.h"
#include "suites/support/port_keys.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

bool enforces(const PortInfoRecord& port) {
  return port[PortInfoRecord::partition_enforcement_inbound] ||
         port[PortInfoRecord::partition_enforcement_outbound];
}

std::optional<PortId> port_facing(const EndPort& host) {
  const LinkRecord* link = fabric().link_from(host.lid(), host.number());
  if (!link) return std::nullopt;
  return PortId{(*link)[LinkRecord::to_lid], (*link)[LinkRecord::to_port]};
}

// Nothing if that cannot be seen.
std::optional<bool> lets_through(PortId id, PKey key, bool may_ask) {
  const PortInfoRecord* port = fabric().port(id.lid, id.port);
  if (!port) return std::nullopt;
  if (!enforces(*port)) return true;
  const std::vector<PKey>* known = PortKeys::current().at(id);
  const std::vector<PKey> keys = known ? *known : may_ask ? ask_for_keys(id) : std::vector<PKey>();
  // An empty table is one that the SM has not read.
  if (keys.empty()) return std::nullopt;
  return std::ranges::any_of(
      keys, [key](PKey held) { return held == key || held == as_full_member(key); });
}

struct Filtering {
  std::vector<Subject> barred;
  size_t seen = 0;
  size_t hosts = 0;
};

// A large fabric's table leaves out the switches' ports. With `may_ask`, the first is asked for.
Filtering filtering_of(const LivePartition& partition, bool may_ask) {
  Filtering found;
  for (const auto& [host, full] : partition.members) {
    if (!is_host(host->node)) continue;
    ++found.hosts;
    const auto far = port_facing(*host);
    if (!far) continue;
    const PKey key = full ? full_key(partition) : PKey{partition.number};
    const auto passes = lets_through(*far, key, std::exchange(may_ask, false));
    if (passes.has_value()) ++found.seen;
    if (passes == false) found.barred.push_back(fabric().label(*host) + " at " + label(*far));
  }
  return found;
}

void expect_keys_let_through() {
  size_t tried = 0;
  std::vector<std::string> unseen;
  for (const LivePartition& partition : every_partition()) {
    const PKey key = full_key(partition);
    const auto [barred, seen, hosts] =
        filtering_of(partition, ++tried <= 200 || key == default_pkey);
    if (seen < hosts)
      unseen.push_back(fmt::format("{} ({} of {})", partition_text(key), hosts - seen, hosts));
    if (seen == 0) continue;
    about(partition_named(key))
        .in(PKeyTableRecord::layout)
        .affecting(barred)
        .expect(barred.empty(), "a switch port drops the partition",
                "its key in the switch port of each host", "none for " + first_few(barred));
  }
  note_unchecked("the switch ports of some hosts of these partitions", unseen);
}

// A host, and the switch port that it is plugged into.
struct Socket {
  PortAddress host;
  bool enforcing;
  size_t keys;  // That it needs an entry for. One entry serves both keys of a partition.
  size_t room;

  bool overflows() const { return room > 0 && keys > room; }
};

size_t partitions_held_by(const RecordedPort& host) {
  std::set<uint16_t> numbers;
  for (const PKey key : *host.pkeys) {
    if (is_valid(key)) numbers.insert(partition_of(key));
  }
  return numbers.size();
}

std::vector<Socket> sockets_in_view() {
  need_key();
  topology_with<&GrowingRecord::add_switch_settings>();
  std::vector<Socket> sockets;
  for (const RecordedNode& node : topology_with<&GrowingRecord::add_pkeys>().nodes) {
    if (node.is_switch() || node.is_aggregation_node()) continue;
    for (const RecordedPort& host : node.ports) {
      if (!host.peer || !host.pkeys) continue;
      const auto room = topology()
                            .owner(*host.peer)
                            .switch_settings.get(SwitchInfoRecord::partition_enforcement_cap);
      const RecordedPort& port = topology().at(*host.peer);
      if (room && port.state == PortState::active)
        sockets.push_back({{node.guid, host.number},
                           enforces(port.settings.values),
                           partitions_held_by(host),
                           *room});
    }
  }
  return sockets;
}

// Where all are full members of the default partition alone, there is nothing to keep apart.
bool is_partitioned() {
  return std::ranges::any_of(partition_members(), [](const auto& partition) {
    return std::ranges::any_of(partition.second, [&](const PartitionMember& member) {
      return member.is_host() && (!member.full || partition.first != partition_of(default_pkey));
    });
  });
}

// A warning: a site may trust its hosts.
void warn_of_open_sockets(const std::vector<Socket>& sockets, bool can_enforce) {
  std::vector<Subject> hosts;
  for (const Socket& socket : sockets) {
    if (!socket.enforcing && !socket.overflows() && (socket.room > 0) == can_enforce)
      hosts.push_back(label_at(socket.host));
  }
  if (hosts.empty() || !is_partitioned()) return;
  about("the switch ports of hosts")
      .advisory()
      .affecting(hosts)
      .fail(can_enforce ? "partitions are not enforced" : "a switch cannot enforce partitions",
            "enforcement at each",
            hosts.size() == sockets.size() ? "no switch port enforces them"
                                           : fmt::format("{} of {} do not, for {}", hosts.size(),
                                                         sockets.size(), first_few(hosts)));
}

// OpenSM turns enforcement off where the keys do not fit, and does not always log that.
void expect_room_to_enforce(const std::vector<Socket>& sockets) {
  const bool is_off_by_choice =
      std::ranges::none_of(sockets, &Socket::enforcing) &&
      std::ranges::any_of(sockets, [](const Socket& each) { return each.keys <= each.room; });
  for (const Socket& socket : sockets) {
    if (socket.enforcing || !socket.overflows()) continue;
    about(label_at(socket.host))
        .advisory(is_off_by_choice)
        .fail("too many partitions to enforce", words("{} at most", socket.room),
              words("{} partitions", socket.keys));
  }
}

CHECK(
    Partitions, Enforced, .id = "fabric.partitions.enforcement", .scope = Scope::fabric,
    .needs = {Need::record},
    .statement = "A host's switch port enforces partitions, and lets through each of the host's") {
  if (is_live()) expect_keys_let_through();
  const std::vector<Socket> sockets = sockets_in_view();
  expect_room_to_enforce(sockets);
  warn_of_open_sockets(sockets, true);
  warn_of_open_sockets(sockets, false);
  need(is_live(), "the live fabric, to tell which keys the switches let through", Lack::sight);
}

CHECK(Capacity, Enforcement, .id = "fabric.capacity.enforcement", .basis = Basis::advice,
      .scope = Scope::fabric, .needs = {Need::record},
      .statement = "A switch port that enforces partitions has room for a tenth more of them") {
  for (const Socket& socket : sockets_in_view()) {
    if (socket.room == 0 || (!socket.enforcing && !socket.overflows())) continue;
    expect_room(About([&] { return label_at(socket.host); }), socket.keys, socket.room,
                "enforcement entry", "enforcement entries", "the switch's PartitionEnforcementCap");
  }
}

}  // namespace
}  // namespace ibconform
