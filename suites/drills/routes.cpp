// Whether the hosts can reach each other after an event, singly and in their groups.
#include "harness/findings/tree_findings.h"
#include "harness/inventory/diff/side.h"
#include "suites/drills/drill.h"

namespace ibconform::drills {
namespace {

// The SA gives a path from its own port to each host that shares a partition with it.
void expect_paths(Fabric& fabric) {
  std::set<Guid> reached;
  for (const PathRecord& path : fabric.paths_from_here())
    reached.insert(path[PathRecord::dgid].guid);
  const std::vector<PKey>& own_keys = fabric.pkeys(fabric.self());
  const diffing::Side side(now().hardware, now().hardware, accepted_changes().names);
  std::vector<Subject> lost;
  for (const auto& [port, host] : now().hosts) {
    const RecordedPort& own = now().hardware.at(port);
    if (now().present.contains(port) && any_can_talk(own_keys, *own.pkeys) &&
        !reached.contains(own.guid)) {
      lost.push_back(side.label(port));
    }
  }
  if (lost.empty()) return;
  about(lost.front())
      .affecting({lost.begin() + 1, lost.end()})
      .fail("the SA gives no path", "a path from the master's port", "none");
}

const Borrowed sound_routes{"route.deadlock", "route.hosts", "route.switches"};
CHECK(Drill, WholeRoutes, .id = "drill.routes", .scope = Scope::events, .needs = {Need::drill},
      .statement = "After an event, the routes are whole and free of deadlock") {
  sound_routes.judge([] { ask_sa(expect_paths); });
}

// In every partition, since it goes by the hosts' own word and not by the SA's lists.
void expect_trees(Fabric& fabric) {
  const routing::Graph& graph = *moment().routes;
  std::map<Gid, GroupTree> trees;
  std::map<Lid, std::set<Lid>> members;  // By MLID, which groups may share.
  for (const auto& [port, host] : now().hosts) {
    if (!now().present.contains(port)) continue;
    const int end = graph.holder_of(host.lid);
    for (const lab::Registration& entry : host.registrations) {
      if (!entry.is_group() || !entry.registered()) continue;
      members[entry.mlid()].insert(host.lid);
      if (end == routing::none || graph.switch_of(end) == routing::none) continue;
      GroupTree& tree =
          trees.try_emplace(entry.mgid, GroupTree{entry.mgid, entry.mlid()}).first->second;
      if (tree.mlid == entry.mlid()) {
        tree.receivers.push_back(host.lid);
        continue;
      }
      about(fabric.label(host.lid))
          .in("the joins of " + to_text(entry.mgid))
          .fail("members use different MLIDs", words("MLID {}, as others have", tree.mlid),
                words("MLID {}", entry.mlid()));
    }
  }
  for (auto& [mgid, tree] : trees) {
    if (tree.receivers.size() < 2) continue;
    if (const auto routed = graph.trees().find(tree.mlid); routed != graph.trees().end()) {
      tree.exits = {routed->second.exits.begin(), routed->second.exits.end()};
    }
    tree.members = members[tree.mlid];
    report_all(tree_findings(fabric, graph, tree));
  }
}

CHECK(Drill, Multicast, .id = "drill.multicast", .scope = Scope::events, .needs = {Need::drill},
      .statement = "After an event, each multicast tree reaches its members alone") {
  ask_sa(expect_trees);
}

}  // namespace
}  // namespace ibconform::drills
