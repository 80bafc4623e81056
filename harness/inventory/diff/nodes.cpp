// Nodes that are missing, new or replaced.
#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/comparison.h"
#include "harness/inventory/diff/parameters.h"
#include "harness/inventory/hosts.h"

namespace ibconform::diffing {
namespace {

// The nodes of a side that the other side lacks, though it would have shown them.
std::set<Guid> unmatched_nodes(const Side& side) {
  std::set<Guid> found;
  for (const RecordedNode& node : side.inventory.nodes) {
    if (!side.counterpart(node.guid) && side.other_would_show(node)) found.insert(node.guid);
  }
  return found;
}

const RecordedPort* first_cabled_port(const RecordedNode& node) {
  const auto cabled = [](const RecordedPort& port) { return port.peer.has_value(); };
  const auto found = std::ranges::find_if(node.ports, cabled);
  return found == node.ports.end() ? nullptr : &*found;
}

// The new node that has the cables of a missing one: any of an adapter's, most of a switch's.
std::optional<Guid> replacement_of(const Side& before, const RecordedNode& missing,
                                   const std::set<Guid>& added) {
  std::map<Guid, size_t> taken_over;
  size_t cables = 0;
  for (const RecordedPort& port : missing.ports) {
    const auto socket = port.peer ? before.counterpart(*port.peer) : std::nullopt;
    if (!socket) continue;
    ++cables;
    const RecordedPort* now = before.other.port(*socket);
    if (now && now->peer && added.contains(now->peer->node) &&
        before.other.node(now->peer->node)->kind() == missing.kind()) {
      ++taken_over[now->peer->node];
    }
  }
  const auto best =
      std::ranges::max_element(taken_over, {}, &std::pair<const Guid, size_t>::second);
  if (best == taken_over.end() || (missing.is_switch() && best->second * 2 <= cables)) {
    return std::nullopt;
  }
  return best->first;
}

void record_replacement(Comparison& comparison, const RecordedNode& old, Guid replacement) {
  comparison.before.pair(old.guid, replacement);
  comparison.after.pair(replacement, old.guid);
  const Subject was = comparison.before.label(old.guid);
  const Subject is = comparison.after.label(replacement);
  const Subject place =
      old.is_switch() ? "" : " on " + comparison.before.label(*first_cabled_port(old)->peer);
  const ChangeItem item{is, "replacement", was, is, {replacement}, PortAddress{old.guid}};
  // An aggregation node is replaced along with its switch.
  auto cause = old.is_aggregation_node() ? comparison.cause_at(first_cabled_port(old)->peer->node)
                                         : std::nullopt;
  if (cause) {
    comparison.log.add_under(cause, ChangeKind::node_replaced, {}, item);
  } else {
    cause =
        comparison.log.add({.kind = ChangeKind::node_replaced,
                            .summary = "Replaced " + old.kind() + place + ": " + was + " by " + is,
                            .items = {item}});
  }
  comparison.node_causes[old.guid] = comparison.node_causes[replacement] = cause;
}

// Switches go first: an adapter's place may be on a switch that was itself replaced.
void find_replacements(Comparison& comparison) {
  std::set<Guid> added = unmatched_nodes(comparison.after);
  const std::set<Guid> missing = unmatched_nodes(comparison.before);
  for (const bool switches : {true, false}) {
    for (const Guid guid : missing) {
      const RecordedNode& old = *comparison.before.inventory.node(guid);
      if (old.is_switch() != switches) continue;
      if (const auto replacement = replacement_of(comparison.before, old, added)) {
        added.erase(*replacement);
        record_replacement(comparison, old, *replacement);
      }
    }
  }
}

// Reports the nodes that only one side has: each switch with all that is behind it, then the rest.
class OneSided {
 public:
  OneSided(Comparison& comparison, ChangeKind kind)
      : comparison_(comparison),
        kind_(kind),
        side_(missing() ? comparison.before : comparison.after),
        left_(unmatched_nodes(side_)) {
    if (missing() && comparison.options.allow_hosts_off && !left_.empty()) count_what_hosts_keep();
  }

  void report() {
    if (!left_.empty() && lost_sight()) return report_lost_sight();
    const auto& viewer = side_.other.recorded_by;
    if (!left_.empty() && viewer && !viewer->sees_every_port() && comparison_.log.wants(kind_)) {
      comparison_.notes.push_back(
          fmt::format("to a limited member, a node that {} its partitions looks {} too",
                      missing() ? "left" : "joined", missing() ? "missing" : "new"));
    }
    for (const bool switches : {true, false}) {
      for (const RecordedNode& node : side_.inventory.nodes) {
        if (node.is_switch() == switches && left_.erase(node.guid)) report_island(island_of(node));
      }
    }
  }

 private:
  using Nodes = std::vector<const RecordedNode*>;

  bool missing() const { return kind_ == ChangeKind::node_missing; }

  void count_what_hosts_keep() {
    const HostIndex hosts(side_.inventory, comparison_.options.names);
    for (const RecordedHost& host : hosts.all()) {
      const size_t kept = std::ranges::count_if(host.adapters, [&](const HostAdapter& own) {
        return side_.counterpart(own.node->guid) != nullptr;
      });
      for (const HostAdapter& own : host.adapters) kept_by_host_[own.node->guid] = kept;
    }
  }

  void accept_if_host_is_off(Guid adapter, Change& change) const {
    const auto kept = kept_by_host_.find(adapter);
    if (kept == kept_by_host_.end()) return;
    if (kept->second > 0) {
      change.summary += fmt::format(", whose host is not off, as it has {} still there",
                                    count_of(kept->second, "adapter"));
      return;
    }
    change.standing = Standing::accepted;
    change.reason = "the host may be powered off";
  }

  // The recording port has become a limited member, or even its own switch has. That switch is
  // there, or the SA could not have answered.
  bool lost_sight() const {
    const auto& was = side_.inventory.recorded_by;
    const auto& is = side_.other.recorded_by;
    if (!missing() || !was || !is || was->port_guid != is->port_guid || is->sees_every_port())
      return false;
    const RecordedPort* port = recording_port(side_.inventory);
    return was->sees_every_port() || (port && port->peer && left_.contains(port->peer->node));
  }

  void report_lost_sight() {
    const Guid viewer = side_.other.recorded_by->port_guid;
    Change change{.kind = kind_};
    Subject name = to_text(viewer);
    for (const RecordedNode& node : side_.inventory.nodes) {
      if (left_.contains(node.guid)) change.items.push_back(node_item(node, false));
      const auto own = std::ranges::find(node.ports, viewer, &RecordedPort::guid);
      if (own != node.ports.end()) name = side_.label(PortAddress{node.guid, own->number});
    }
    change.items.front().nuance = Nuance::lost_sight;
    change.summary = "The recording port, " + name +
                     ", is a limited member of the default partition, and no longer sees " +
                     count_of(left_.size(), "node") + " that may well be there";
    const auto cause = comparison_.log.add(std::move(change));
    for (const Guid guid : left_) comparison_.node_causes[guid] = cause;
  }

  Nodes island_of(const RecordedNode& first) {
    Nodes island{&first};
    for (size_t next = 0; next < island.size(); ++next) {
      if (!island[next]->is_switch()) continue;
      for (const RecordedPort& port : island[next]->ports) {
        if (port.peer && left_.erase(port.peer->node)) {
          island.push_back(side_.inventory.node(port.peer->node));
        }
      }
    }
    return island;
  }

  // A switch at the edge of the island is a cause; what lies behind it may well be alive.
  bool borders_the_rest(const RecordedNode& node) const {
    return node.is_switch() && std::ranges::any_of(node.ports, [&](const RecordedPort& port) {
             const RecordedNode* neighbour =
                 port.peer ? side_.counterpart(port.peer->node) : nullptr;
             return neighbour && neighbour->is_switch();
           });
  }

  ChangeItem item(Subject object, std::string field, Subject present) const {
    ChangeItem made{std::move(object), std::move(field), "absent", "absent"};
    (missing() ? made.before : made.after) = std::move(present);
    return made;
  }

  ChangeItem node_item(const RecordedNode& node, bool consequence) const {
    const RecordedPort* port = node.is_switch() ? nullptr : first_cabled_port(node);
    Subject present = node.kind();
    if (port && port->guid != node.guid) present += " with port GUID " + to_text(port->guid);
    if (port) present += " on " + side_.label(*port->peer);
    ChangeItem made = item(side_.label(node.guid), "node", present);
    made.at = {node.guid};
    if (port) made.peer = port->peer;
    made.consequence = consequence;
    if (missing() && node.is_switch()) made.nuance = Nuance::whole_switch;
    return made;
  }

  // An adapter with a second port stays in the fabric when one of its switches goes.
  void add_cables_of_other_adapters(const RecordedNode& node, Change& change) const {
    for (const RecordedPort& port : node.ports) {
      const RecordedNode* neighbour = port.peer ? side_.counterpart(port.peer->node) : nullptr;
      if (!neighbour || neighbour->is_switch()) continue;
      const PortAddress here{node.guid, port.number};
      ChangeItem& made = change.items.emplace_back(
          item(side_.label(*port.peer), "cable", "to " + side_.label(here)));
      made.at = *port.peer;
      made.peer = here;
      made.consequence = true;
    }
  }

  Subject summary_of(const Nodes& island, size_t causes) const {
    const RecordedNode& first = *island.front();
    Subject summary =
        (missing() ? "Missing " : "New ") + first.kind() + " " + side_.label(first.guid);
    if (causes > 1) summary += " and " + count_of(causes - 1, "more switch", "more switches");
    const auto behind = std::ranges::count(std::span(island).subspan(causes), false,
                                           &RecordedNode::is_aggregation_node);
    if (behind > 0) summary += fmt::format(", with {} behind", count_of(behind, "node"));
    return summary;
  }

  void report_island(Nodes island) {
    const auto behind =
        std::stable_partition(island.begin(), island.end(),
                              [&](const RecordedNode* node) { return borders_the_rest(*node); });
    const size_t causes = std::max<size_t>(behind - island.begin(), 1);
    Change change{.kind = kind_, .summary = summary_of(island, causes)};
    for (const RecordedNode* node : island) {
      change.items.push_back(node_item(*node, change.items.size() >= causes));
    }
    for (const RecordedNode* node : island) add_cables_of_other_adapters(*node, change);
    accept_if_host_is_off(island[0]->guid, change);
    const auto cause = comparison_.log.add(std::move(change));
    for (const RecordedNode* node : island) comparison_.node_causes[node->guid] = cause;
  }

  Comparison& comparison_;
  ChangeKind kind_;
  const Side& side_;
  std::set<Guid> left_;
  // Under --allow-hosts-off, for each adapter: how many of its host's are still there.
  std::map<Guid, size_t> kept_by_host_;
};

void note_hidden_nodes(Comparison& comparison, const Side& side) {
  const auto hidden = std::ranges::count_if(side.inventory.nodes, [&](const RecordedNode& node) {
    return !side.counterpart(node.guid) && !side.other_would_show(node);
  });
  if (hidden == 0) return;
  comparison.notes.push_back(limit_note(
      fmt::format("{} not compared: the port that recorded {} is a limited member, and may not see "
                  "them",
                  count_of(hidden, "node was", "nodes were"), printable(side.other.origin))));
}

}  // namespace

void compare_nodes(Comparison& comparison) {
  find_replacements(comparison);
  OneSided(comparison, ChangeKind::node_missing).report();
  OneSided(comparison, ChangeKind::node_added).report();
  note_hidden_nodes(comparison, comparison.before);
  note_hidden_nodes(comparison, comparison.after);
}

}  // namespace ibconform::diffing
