#include "suites/drills/registrations.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/findings/tree_findings.h"
#include "harness/inventory/diff/side.h"
#include "suites/drills/addresses.h"

namespace ibconform::drills {
namespace {

using lab::Registration;
using Kind = Registration::Kind;

// What tells one host's registrations apart, in words.
std::string name_of(const Registration& entry) {
  if (entry.is_group()) return "membership of " + to_text(entry.mgid);
  if (entry.kind == Kind::service) return fmt::format("service {:#x}", entry.service_id);
  return fmt::format("subscription to trap {}", entry.trap);
}

std::set<std::string> registered_by(const lab::HostState& host) {
  std::set<std::string> names;
  for (const Registration& entry : host.registrations) {
    if (entry.registered()) names.insert(name_of(entry));
  }
  return names;
}

using Listing = std::map<Guid, std::set<std::string>>;

// With the key the SA lists every member, but only of the partitions that this port is in.
Listing listed_by_sa(Fabric& fabric) {
  using Member = McMemberRecord;
  Listing listing;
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

}  // namespace

void judge_registrations(Fabric& fabric, const lab::Scene& first, const lab::Scene& now,
                         bool drops_subscriptions, Breaches& breaches) {
  std::vector<Finding>& findings = breaches[Invariant::registrations];
  Listing listing = listed_by_sa(fabric);
  const std::vector<PKey>& own_keys = fabric.pkeys(fabric.self());
  for (const auto& [address, host] : now.hosts) {
    const PortAddress port = address;
    const auto add = [&](const char* symptom, std::string expected, std::string actual) {
      findings.push_back({.symptom = symptom,
                          .object = label_of(now.hardware, port, {}),
                          .expected = std::move(expected),
                          .actual = std::move(actual)});
    };
    const bool present = now.present.contains(port);
    const std::set<std::string>& listed = listing[now.hardware.at(port).guid];
    const std::set<std::string> had = registered_by(first.hosts.at(port));
    for (const Registration& entry : present ? host.registrations : std::vector<Registration>()) {
      const std::string name = name_of(entry);
      const bool refused = entry.standing == Registration::Standing::refused;
      if (!entry.registered() && had.contains(name)) {
        add("a host cannot register again", "its " + name,
            refused ? to_text(entry.status) : "no answer");
      } else if (entry.registered() && any_can_talk(std::array{entry.pkey}, own_keys) &&
                 !listed.contains(name)) {
        add("a registration is not back", "its " + name,
            "the SA has none, and the host was not told to register again");
      }
    }
    const std::set<std::string> has = present ? registered_by(host) : std::set<std::string>();
    for (const std::string& name : listed) {
      const bool must_go = name.starts_with("membership") ||
                           (drops_subscriptions && name.starts_with("subscription"));
      if (must_go && had.contains(name) && !has.contains(name)) {
        add("a registration is stale", "no " + name, "the SA still lists it");
      }
    }
  }
}

void judge_broadcast_groups(const PartitionFile& file, const lab::Scene& now, Breaches& breaches) {
  std::map<Gid, Status> refused;
  std::set<Gid> joined;
  for (const auto& [port, host] : now.hosts) {
    for (const Registration& entry : host.registrations) {
      if (entry.kind != Kind::broadcast) continue;
      if (entry.registered()) joined.insert(entry.mgid);
      if (entry.standing == Registration::Standing::refused && now.present.contains(port)) {
        refused[entry.mgid] = entry.status;
      }
    }
  }
  for (const auto& [mgid, status] : refused) {
    if (joined.contains(mgid) || !file.groups().contains(mgid)) continue;
    breaches[Invariant::registrations].push_back({.symptom = "no host can join a broadcast group",
                                                  .object = to_text(mgid),
                                                  .expected = "that its hosts have IPoIB",
                                                  .actual = to_text(status)});
  }
}

void judge_paths(Fabric& fabric, const lab::Scene& now, const NameMap& names, Breaches& breaches) {
  std::set<Guid> reached;
  for (const PathRecord& path : fabric.paths_from_here())
    reached.insert(path[PathRecord::dgid].guid);
  const std::vector<PKey>& own_keys = fabric.pkeys(fabric.self());
  const diffing::Side side(now.hardware, now.hardware, names);
  std::vector<Subject> lost;
  for (const auto& [port, host] : now.hosts) {
    const RecordedPort& own = now.hardware.at(port);
    if (now.present.contains(port) && any_can_talk(own_keys, *own.pkeys) &&
        !reached.contains(own.guid)) {
      lost.push_back(side.label(port));
    }
  }
  if (lost.empty()) return;
  breaches[Invariant::routes].push_back({.symptom = "the SA gives no path",
                                         .object = lost.front(),
                                         .expected = "a path from the master's port",
                                         .actual = "none",
                                         .affected = {lost.begin() + 1, lost.end()}});
}

void judge_trees(Fabric& fabric, const routing::Graph& graph, const lab::Scene& now,
                 Breaches& breaches) {
  std::map<Gid, GroupTree> trees;
  std::map<Lid, std::set<Lid>> members;  // By MLID, which groups may share.
  for (const auto& [port, host] : now.hosts) {
    if (!now.present.contains(port)) continue;
    const int end = graph.holder_of(host.lid);
    for (const Registration& entry : host.registrations) {
      if (!entry.is_group() || !entry.registered()) continue;
      members[entry.mlid()].insert(host.lid);
      if (end == routing::none || graph.switch_of(end) == routing::none) continue;
      GroupTree& tree =
          trees.try_emplace(entry.mgid, GroupTree{entry.mgid, entry.mlid()}).first->second;
      if (tree.mlid == entry.mlid()) {
        tree.receivers.push_back(host.lid);
        continue;
      }
      breaches[Invariant::multicast].push_back(
          {.symptom = "members use different MLIDs",
           .request = "the joins of " + to_text(entry.mgid),
           .object = fabric.label(host.lid),
           .expected = "MLID " + to_text(tree.mlid) + ", as others have",
           .actual = "MLID " + to_text(entry.mlid())});
    }
  }
  for (auto& [mgid, tree] : trees) {
    if (tree.receivers.size() < 2) continue;
    if (const auto routed = graph.trees().find(tree.mlid); routed != graph.trees().end()) {
      tree.exits = {routed->second.exits.begin(), routed->second.exits.end()};
    }
    tree.members = members[tree.mlid];
    std::ranges::move(tree_findings(fabric, graph, tree),
                      std::back_inserter(breaches[Invariant::multicast]));
  }
}

void judge_reports(PortAddress subscriber, const lab::Scene& before, const lab::Scene& now,
                   const NameMap& names, Breaches& breaches) {
  std::set<std::pair<uint16_t, Guid>> told;
  for (const lab::ReceivedReport& report : now.hosts.at(subscriber).reports) {
    told.emplace(report.trap, report.gid.guid);
  }
  const auto expect = [&](uint16_t trap, const lab::Scene& with, const lab::Scene& without) {
    const std::string name = name_of({.kind = Kind::subscription, .trap = trap});
    if (!registered_by(before.hosts.at(subscriber)).contains(name)) return;
    for (const PortAddress port : with.present) {
      const RecordedPort& own = with.hardware.at(port);
      if (without.present.contains(port) ||
          !any_can_talk(*own.pkeys, *with.hardware.at(subscriber).pkeys)) {
        continue;
      }
      std::vector<Finding>& findings = breaches[Invariant::reports];
      if (told.contains({trap, own.guid})) continue;
      findings.push_back({.symptom = "a subscriber was not told",
                          .object = label_of(with.hardware, port, names),
                          .expected = fmt::format("a Report of trap {} at {}", trap,
                                                  label_of(now.hardware, subscriber, names)),
                          .actual = "none"});
    }
  };
  expect(trap::port_down, before, now);
  expect(trap::port_up, now, before);
}

}  // namespace ibconform::drills
