// Whether each SL in use leads to a VL that sends.
#include <fmt/format.h>

#include <set>

#include "harness/intent/lanes.h"
#include "harness/runner/note.h"
#include "suites/support/lanes.h"
#include "suites/support/partitions.h"
#include "suites/support/paths.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

using P = PathRecord;
using Group = McMemberRecord;

// Some traffic of a partition, and a few ports that it leaves by.
struct Traffic {
  PKey key;
  uint8_t sl;
  std::vector<Outlet> outlets;
};

// An SM gives all ports of one kind the same tables, so a few routes for each SL are enough.
class TrafficSample {
 public:
  void add(PKey key, uint8_t sl, const EndPort& from, const EndPort& to) {
    constexpr unsigned routes_for_an_sl = 4;
    key = as_full_member(key);
    const bool first = known_.emplace(key, sl).second;
    if (!first && !run_options().exhaustive) return;
    const bool whole = ++routes_.at(sl) <= routes_for_an_sl || run_options().exhaustive;
    std::vector<Outlet> outlets = {outlet_of(from)};
    if (whole && &from != &to) outlets = outlets_between(from, to);
    outlets.push_back(outlet_of(to));
    if (first && whole) {
      for (const EndPort* host : hosts_in(key)) {
        if (sampled_.contains(host)) outlets.push_back(outlet_of(*host));
      }
    }
    all.push_back({key, sl, std::move(outlets)});
  }

  std::vector<Traffic> all;

 private:
  std::set<const EndPort*> sampled_{sampled_ports().begin(), sampled_ports().end()};
  std::set<std::pair<PKey, uint8_t>> known_;
  std::array<unsigned, 16> routes_{};
};

std::span<const LivePartition> known_partitions() {
  return sa().trusted() ? every_partition() : std::span<const LivePartition>();
}

std::vector<Traffic> sample_traffic() {
  TrafficSample sample;
  for (const LivePartition& partition : known_partitions()) {
    for (const auto& [from, to, path] : partition.paths) {
      if (path) sample.add(full_key(partition), (*path)[P::sl], *from, *to);
    }
  }
  for (const P& path : fabric().paths_from_here()) {
    const EndPort* to = fabric().find(path[P::dlid]);
    if (to && to != &fabric().self() && is_host(to->node))
      sample.add(path[P::pkey], path[P::sl], fabric().self(), *to);
  }
  std::vector<Group> groups = broadcast_groups();
  if (sa().answers_untrusted())
    std::ranges::copy(fabric().all<Group>(), std::back_inserter(groups));
  std::set<std::pair<PKey, uint8_t>> kinds;
  for (const Group& group : groups) kinds.emplace(group[Group::pkey], group[Group::sl]);
  for (const auto& [key, sl] : kinds) {
    const auto hosts = hosts_in(key);
    if (!hosts.empty()) sample.add(key, sl, *hosts.front(), *hosts.back());
  }
  return sample.all;
}

// Where one SL cannot pass, and whose traffic that stops.
struct Blockage {
  std::set<PKey> keys;
  std::map<PortId, uint8_t> vls;
  std::set<std::string> kinds;  // In place of `vls`, for a record.
};

// Whether packets on this VL of a port never leave.
using Stops = bool (*)(const Lanes&, uint8_t vl);

// The SLs of its broadcast group and of the paths between its members.
std::set<uint8_t> recorded_sls(uint16_t number) {
  std::set<uint8_t> sls;
  if (const RecordedGroup* group =
          record().group(ipoib_broadcast_gid(as_full_member(PKey{number}))))
    sls.insert(group->parameters.sl);
  const RecordedPartition* partition = record().partition(number);
  if (!partition) return sls;
  if (partition->hidden_group) sls.insert(partition->hidden_group->parameters.sl);
  for (const MemberPath& path : partition->paths) {
    if (path.parameters) sls.insert(path.parameters->sl);
  }
  return sls;
}

// By partition: the tables at both ends of its hosts' cables, which all their traffic takes.
std::map<uint16_t, std::set<const intent::PortLanes*>> recorded_tables() {
  const auto& sampled = per_tables().get([] { return intent::RecordedLanes(record()); });
  std::map<uint16_t, std::set<const intent::PortLanes*>> tables;
  for (const auto& [number, members] : partition_members()) {
    for (const PartitionMember& member : members) {
      if (!member.is_host()) continue;
      tables[number].insert(sampled.at(*member.port, false));
      if (member.port->peer)
        tables[number].insert(sampled.at(record().at(*member.port->peer), true));
      tables[number].erase(nullptr);
    }
  }
  return tables;
}

std::map<uint8_t, Blockage> recorded_blockages(Stops stops) {
  std::map<uint8_t, Blockage> found;
  bool has_tables = false;
  for (const auto& [number, tables] : per_tables().get([] { return recorded_tables(); })) {
    for (const uint8_t sl : recorded_sls(number)) {
      for (const intent::PortLanes* port : tables) {
        has_tables = true;
        const uint8_t vl = port->vls.at(sl % 16);
        if (!stops(
                {.operational = port->operational, .weighted = port->open[sl % 16] ? 1U << vl : 0},
                vl))
          continue;
        found[sl].keys.insert(as_full_member(PKey{number}));
        found[sl].kinds.insert(
            fmt::format("VL {} at {}", vl, port->on_switch ? "switch ports" : "adapters"));
      }
    }
  }
  need_recorded(has_tables, "a sample of QoS tables");
  held();
  note(not_checked("the QoS tables of links between switches, which take the live routes"));
  return found;
}

// By SL.
std::map<uint8_t, Blockage> blockages(Stops stops) {
  need_sa_records();
  need_capability2(sa_capability2::qos, "QoS");
  if (!is_live()) return recorded_blockages(stops);
  std::map<uint8_t, Blockage> found;
  std::set<std::string> unseen;
  for (const auto& [key, sl, outlets] : per_tables().get([] { return sample_traffic(); })) {
    for (const Outlet outlet : outlets) {
      const Lanes* lanes = lanes_at(outlet);
      if (!lanes) unseen.insert(partition_text(key));
      if (!lanes) continue;
      held();
      if (!stops(*lanes, lanes->mapping.vl(sl))) continue;
      found[sl].keys.insert(key);
      found[sl].vls[outlet.port] = lanes->mapping.vl(sl);
    }
  }
  note_unchecked("the QoS tables of some sampled ports of these partitions",
                 {unseen.begin(), unseen.end()});
  return found;
}

// The ports are only a sample, which follows the routes, so they are no part of the subject.
void blame(const std::map<uint8_t, Blockage>& blockages, const char* symptom, const char* wanted) {
  for (const auto& [sl, blockage] : blockages) {
    std::vector<Subject> partitions;
    std::vector<Subject> ports(blockage.kinds.begin(), blockage.kinds.end());
    for (const PKey key : blockage.keys) partitions.push_back(partition_named(key));
    for (const auto& [port, vl] : blockage.vls)
      ports.push_back("VL " + show(vl) + " at " + label(port));
    about("SL " + show(sl))
        .affecting(partitions)
        .with(Nuance::known_sl)
        .fail(symptom, words("{}, for {}", wanted, first_few(partitions)), first_few(ports));
  }
}

// The SA refuses a path on a dropped SL, so without a group that SL may be shown nowhere.
void blame_refusals(const std::map<uint8_t, Blockage>& reported) {
  for (const LivePartition& partition : known_partitions()) {
    const PKey key = full_key(partition);
    const auto refused =
        std::ranges::find_if(partition.paths, [](const auto& pair) { return !pair.record; });
    const auto names_it = [key](const auto& each) { return each.second.keys.contains(key); };
    if (refused == partition.paths.end() || std::ranges::any_of(reported, names_it)) continue;
    const auto sls = sls_to_blame(*refused->from, *refused->to, key);
    about(partition_named(key))
        .expect(sls.empty(), "an SL in use maps to VL 15", "a data VL for the SL of its paths",
                words("no path from {} to {}, whose route maps SL {} to VL 15",
                      fabric().label(*refused->from), fabric().label(*refused->to),
                      fmt::format("{}", fmt::join(sls, ", "))));
  }
}

CHECK(Qos, HasLane, .id = "fabric.qos.lanes", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "Each SL of a partition's paths and groups maps to an operational data VL") {
  const auto dropped = blockages([](const Lanes&, uint8_t vl) { return vl == Lanes::drop_vl; });
  blame(dropped, "an SL in use maps to VL 15", "a data VL");
  if (is_live()) blame_refusals(dropped);
  blame(blockages([](const Lanes& at, uint8_t vl) {
          return vl >= at.operational && vl != Lanes::drop_vl;
        }),
        "an SL in use maps to a VL that is not operational", "a VL within OperationalVLs");
}

CHECK(Qos, HasWeight, .id = "fabric.qos.weights", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "Each VL that an SL in use maps to has a weight in an arbitration table") {
  blame(blockages(
            [](const Lanes& at, uint8_t vl) { return vl < at.operational && !at.weighted[vl]; }),
        "a VL in use has no weight", "a weight in the high or the low arbitration table");
}

}  // namespace
}  // namespace ibconform
