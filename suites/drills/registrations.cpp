// What the lab's hosts believe they have registered, against what the SA lists and tells them.
#include "harness/base/text.h"
#include "harness/configuration/partition_file.h"
#include "suites/drills/drill.h"

namespace ibconform::drills {
namespace {

using Kind = lab::Registration::Kind;

// What tells one host's registrations apart. The second is for people.
using Name = std::pair<Kind, std::string>;

Name name_of(const lab::Registration& entry) {
  if (entry.is_group()) return {Kind::group, "membership of " + to_text(entry.mgid)};
  return {entry.kind, entry.kind == Kind::service
                          ? fmt::format("service {:#x}", entry.service_id)
                          : fmt::format("subscription to trap {}", entry.trap)};
}

std::set<Name> registered_by(const lab::HostState& host) {
  std::set<Name> names;
  for (const lab::Registration& entry : host.registrations) {
    if (entry.registered()) names.insert(name_of(entry));
  }
  return names;
}

// With the key the SA lists every member, but only of the partitions that this port is in.
std::map<Guid, std::set<Name>> listed_by_sa(Fabric& fabric) {
  using Member = McMemberRecord;
  std::map<Guid, std::set<Name>> listing;
  const auto members = fabric.client().table(Query<Member>());
  if (!members.ok() && members.status != Status::no_records) throw TableRefused(members);
  for (const Member& member : members.records()) {
    listing[member[Member::port_gid].guid].insert(
        name_of({.kind = Kind::group, .mgid = member[Member::mgid]}));
  }
  for (const ServiceRecord& service : fabric.all<ServiceRecord>()) {
    listing[service[ServiceRecord::service_gid].guid].insert(
        name_of({.kind = Kind::service, .service_id = service[ServiceRecord::service_id]}));
  }
  for (const InformInfoRecord& record : fabric.all<InformInfoRecord>()) {
    listing[record[InformInfoRecord::subscriber_gid].guid].insert(
        name_of({.kind = Kind::subscription, .trap = record[InformInfoRecord::trap_number]}));
  }
  return listing;
}

// What the SA refused before any event is no fault of one.
std::set<Name> first_registered_by(PortAddress host) {
  return registered_by(moment().first.hosts.at(host));
}

void expect_back(const lab::HostState& host, const std::set<Name>& listed,
                 const std::vector<PKey>& own_keys) {
  const std::set<Name> had = first_registered_by(host.port);
  for (const lab::Registration& entry : host.registrations) {
    const Name name = name_of(entry);
    const bool refused = entry.standing == lab::Registration::Standing::refused;
    if (!entry.registered() && had.contains(name)) {
      about(host.port).fail("a host cannot register again", "its " + name.second,
                            refused ? to_text(entry.status) : "no answer");
    } else if (entry.registered() && any_can_talk(std::array{entry.pkey}, own_keys) &&
               !listed.contains(name)) {
      about(host.port).fail("a registration is not back", "its " + name.second,
                            "the SA has none, and the host was not told to register again");
    }
  }
}

// OpenSM keeps the service of a host that has gone until its lease ends, and the subscription
// unless it is told to drop those.
void expect_none_stale(PortAddress host, const std::set<Name>& listed, const std::set<Name>& has) {
  const std::set<Name> had = first_registered_by(host);
  for (const Name& name : listed) {
    const bool must_go = name.first == Kind::group || (name.first == Kind::subscription &&
                                                       now().sm.is_on("drop_event_subscriptions"));
    if (must_go && had.contains(name) && !has.contains(name)) {
      about(host).fail("a registration is stale", "no " + name.second, "the SA still lists it");
    }
  }
}

// Some host can join each broadcast group that the partition file defines, if any tries to.
void expect_broadcast_groups() {
  const PartitionFile file(now().sm);
  std::map<Gid, Status> refused;
  std::set<Gid> joined;
  for (const auto& [port, host] : now().hosts) {
    for (const lab::Registration& entry : host.registrations) {
      if (entry.kind != Kind::broadcast) continue;
      if (entry.registered()) joined.insert(entry.mgid);
      if (entry.standing == lab::Registration::Standing::refused && now().present.contains(port)) {
        refused[entry.mgid] = entry.status;
      }
    }
  }
  for (const auto& [mgid, status] : refused) {
    if (joined.contains(mgid) || !file.groups().contains(mgid)) continue;
    about(to_text(mgid))
        .fail("no host can join a broadcast group", "that its hosts have IPoIB", status);
  }
}

CHECK(Drill, Registrations, .id = "drill.registrations", .scope = Scope::events,
      .needs = {Need::drill},
      .statement = "After an event, the SA has what live hosts registered, and nothing stale") {
  ask_sa([](Fabric& fabric) {
    held();
    auto listing = listed_by_sa(fabric);
    const std::vector<PKey>& own_keys = fabric.pkeys(fabric.self());
    for (const auto& [port, host] : now().hosts) {
      const std::set<Name>& listed = listing[now().hardware.at(port).guid];
      const bool present = now().present.contains(port);
      if (present) expect_back(host, listed, own_keys);
      expect_none_stale(port, listed, present ? registered_by(host) : std::set<Name>());
    }
    if (moment().step == 0) expect_broadcast_groups();
  });
}

// Of each port that is in the one scene, and not in the other.
void expect_told(PortAddress witness, uint16_t trap, const lab::Scene& with,
                 const lab::Scene& without) {
  const Name subscription = name_of({.kind = Kind::subscription, .trap = trap});
  if (!registered_by(moment().before.hosts.at(witness)).contains(subscription)) return;
  std::set<Guid> told;
  for (const lab::ReceivedReport& report : now().hosts.at(witness).reports) {
    if (report.trap == trap) told.insert(report.gid.guid);
  }
  for (const PortAddress port : with.present) {
    const RecordedPort& own = with.hardware.at(port);
    if (without.present.contains(port) ||
        !any_can_talk(*own.pkeys, *with.hardware.at(witness).pkeys))
      continue;
    held();
    if (told.contains(own.guid)) continue;
    about(label_of(port, with))
        .fail("a subscriber was not told",
              fmt::format("a Report of trap {} at {}", trap, label_of(witness)), "none");
  }
}

CHECK(Drill, Reports, .id = "drill.reports", .scope = Scope::events, .needs = {Need::drill},
      .statement = "A subscriber is told of each port that an event takes or brings") {
  const lab::Moment& it = moment();
  // Upstream's OpenSM ignores that option.
  const bool are_off = it.now.sm.contains("reports") && parse_number(it.now.sm.at("reports")) == 0U;
  if (are_off && it.witness && it.now.hosts.at(*it.witness).reports.empty()) return;
  // Only one that the step has left alone, under the same master.
  if (!has_master_at_rest() || !it.witness || !it.effect.same_master ||
      it.effect.bounced.contains(*it.witness) || !it.before.present.contains(*it.witness) ||
      !it.now.present.contains(*it.witness)) {
    return;
  }
  expect_told(*it.witness, trap::port_down, it.before, it.now);
  expect_told(*it.witness, trap::port_up, it.now, it.before);
}

}  // namespace
}  // namespace ibconform::drills
