#include "harness/cabling/work_list.h"

#include <algorithm>
#include <unordered_set>

#include "harness/base/text.h"
#include "harness/inventory/hosts.h"

namespace ibconform::cabling {
namespace {

using Kind = Job::Kind;

// One end of a row, on the fabric.
struct End {
  const Namesakes* nodes;
  uint8_t port;

  auto operator<=>(const End&) const = default;
  bool is_one_port() const { return nodes->size() == 1; }
  PortAddress on(const RecordedNode* node) const { return {node->guid, port}; }
  bool fits(PortAddress address) const {
    return address.port == port &&
           std::ranges::binary_search(*nodes, address.node, {}, &RecordedNode::guid);
  }
};

// A planned cable that is not in place. An end whose node is not on the fabric has no port.
struct Gap {
  const PlannedCable* row;
  std::array<std::optional<PortAddress>, 2> ports;
  bool is_closed = false;
};

// How far apart two ports are, for the one who holds the cable.
enum class Distance { same_node, same_host, far };

// Such links run on a board.
bool is_internal(const RecordedNode& one, const RecordedNode& other) {
  if (one.is_aggregation_node() || other.is_aggregation_node()) return true;
  if (!one.is_switch() || !other.is_switch() || &one == &other) return false;
  const std::string chassis = short_name_in(one.description.value_or(""));
  return one.system_guid == other.system_guid && !chassis.empty() &&
         chassis == short_name_in(other.description.value_or(""));
}

class Surveyor {
 public:
  Surveyor(const Plan& plan, const Inventory& fabric, const NameMap& names)
      : fabric_(fabric), names_(names), directory_(fabric, names) {
    for (const PlannedCable& row : plan.cables) take(row);
  }

  WorkList survey() && {
    // A row that names one port takes its cable before a vaguer row can.
    for (const bool names_a_port : {true, false}) {
      for (const auto& [ends, rows] : planned_) {
        if ((ends[0].is_one_port() || ends[1].is_one_port()) == names_a_port) match(ends, rows);
      }
    }
    find_unnamed_nodes();
    for (const auto& [ends, row] : unmatched_) open_gap(ends, *row);
    std::ranges::stable_sort(gaps_, {}, [](const Gap& gap) { return gap.row->line; });
    find_swaps();
    for (const Distance distance : {Distance::same_node, Distance::same_host, Distance::far}) {
      for (Gap& gap : gaps_) find_move(gap, distance);
    }
    for (const Gap& gap : gaps_) {
      if (!gap.is_closed) add_what_is_missing(gap);
    }
    add_unplanned_cables();
    // A missing switch comes before the hosts that are missing because of it.
    std::ranges::stable_sort(list_.jobs, [](const Job& one, const Job& other) {
      if (one.kind != other.kind) return one.kind < other.kind;
      return one.kind == Kind::absent && one.rows.size() > other.rows.size();
    });
    return std::move(list_);
  }

 private:
  using Ends = std::array<End, 2>;
  // Those that give its ends in that order, and those that give them in the other.
  using Rows = std::array<std::vector<const PlannedCable*>, 2>;

  End end_of(const PlannedEnd& end) const { return {&directory_.find(end.node), end.port}; }

  void take(const PlannedCable& row) {
    const Ends ends{end_of(row.ends[0]), end_of(row.ends[1])};
    for (const size_t side : {0, 1}) {
      const Namesakes& nodes = *ends.at(side).nodes;
      if (named_.insert(&nodes).second && nodes.size() > 1)
        list_.shared_names.insert(printable(row.ends.at(side).node));
    }
    if (!is_possible(ends, 0, row) || !is_possible(ends, 1, row)) {
      for (const End end : ends) {
        if (end.is_one_port()) in_doubt_.insert(end.on(end.nodes->front()));
      }
    } else if (ends[0].nodes->empty() || ends[1].nodes->empty()) {
      unmatched_.emplace_back(ends, &row);
    } else if (ends[0] < ends[1]) {
      planned_[ends][0].push_back(&row);
    } else {
      planned_[{ends[1], ends[0]}][1].push_back(&row);
    }
  }

  // Two spellings of one name, or a host's name and its only adapter's, are the same end.
  static bool is_same(End one, End other) {
    return one.port == other.port && (one.nodes == other.nodes || *one.nodes == *other.nodes);
  }

  bool is_possible(const Ends& ends, size_t side, const PlannedCable& row) {
    const End end = ends.at(side);
    if (!end.is_one_port()) return true;
    const RecordedNode* node = end.nodes->front();
    if (node->port_count != 0 && end.port > node->port_count) {
      list_.jobs.push_back({Kind::no_such_port, {&row}, end.on(node), {}, &row.ends.at(side)});
      return false;
    }
    const auto [use, is_first] = uses_.try_emplace(end.on(node), ends.at(1 - side), &row);
    const auto& [far_end, earlier_row] = use->second;
    if (is_first || (earlier_row != &row && is_same(far_end, ends.at(1 - side)))) return true;
    list_.jobs.push_back(
        {Kind::second_cable, {earlier_row, &row}, end.on(node), {}, &row.ends.at(side)});
    return false;
  }

  std::optional<PortAddress> peer_of(PortAddress address) const {
    const RecordedPort* port = fabric_.port(address);
    return port ? port->peer : std::nullopt;
  }

  // The far end of a cable that nothing has yet accounted for.
  std::optional<PortAddress> loose_peer_of(std::optional<PortAddress> address) const {
    return address && !accounted_.contains(*address) ? peer_of(*address) : std::nullopt;
  }

  void account_for(PortAddress address) { accounted_.insert({address, *peer_of(address)}); }

  // Between nodes that share their names, rows that are alike may be as many cables.
  void match(Ends ends, const Rows& rows) {
    const Ends as_written = ends;
    if (ends[1].nodes->size() < ends[0].nodes->size()) std::swap(ends[0], ends[1]);
    const size_t wanted = ends[0].is_one_port() ? 1 : std::max(rows[0].size(), rows[1].size());
    size_t found = 0;
    for (const RecordedNode* node : *ends[0].nodes) {
      const PortAddress near = ends[0].on(node);
      const std::optional<PortAddress> far = peer_of(near);
      if (!far || !ends[1].fits(*far)) continue;
      ++found;
      list_.cables_as_planned += accounted_.contains(near) ? 0 : 1;
      account_for(near);
      check_link(near, rows);
    }
    const size_t order = rows[0].size() >= rows[1].size() ? 0 : 1;
    for (; found < wanted; ++found) {
      unmatched_.emplace_back(Ends{as_written.at(order), as_written.at(1 - order)},
                              rows.at(order)[found]);
    }
  }

  void check_link(PortAddress address, const Rows& rows) {
    const RecordedPort& port = fabric_.at(address);
    for (const auto& some : rows) {
      if (some.empty() || !some[0]->link) continue;
      const LinkMode link = *some[0]->link;
      const Speed shown = std::min(link.speed, fabric_.knows.fastest);
      const bool is_recorded = port.width != Width{} && port.speed != Speed{};
      if (is_recorded && (port.width != link.width || port.speed != shown))
        return list_.jobs.push_back({Kind::relink, {some[0]}, address, *port.peer});
      if (!is_recorded || shown != link.speed) return list_.unseen.push_back(some[0]);
    }
  }

  void find_unnamed_nodes() {
    for (const Namesakes* nodes : named_) named_nodes_.insert(nodes->begin(), nodes->end());
    for (const RecordedNode& node : fabric_.nodes) {
      if (!named_nodes_.contains(&node) && !node.is_aggregation_node())
        list_.unnamed_nodes.push_back(&node);
    }
  }

  // Of several namesakes, one that is wrongly cabled to the node at the other end is meant.
  std::optional<PortAddress> port_for(End end, End other) {
    if (end.is_one_port()) return end.on(end.nodes->front());
    const auto is_free = [&](PortAddress address) {
      return loose_peer_of(address) && wanted_.insert(address).second;
    };
    if (other.is_one_port()) {
      for (const RecordedPort& port : other.nodes->front()->ports) {
        if (port.peer && end.fits(*port.peer) && is_free(*port.peer)) return port.peer;
      }
    }
    for (size_t& next = next_namesake_[end]; next < end.nodes->size(); ++next) {
      if (is_free(end.on((*end.nodes)[next]))) return end.on((*end.nodes)[next]);
    }
    return std::nullopt;
  }

  // The SA shows a port, and its link, only to those who share a partition with it.
  bool may_be_hidden(std::optional<PortAddress> address) const {
    const RecordedPort* port = address ? fabric_.port(*address) : nullptr;
    if (!port) return fabric_.recorded_by && !fabric_.recorded_by->sees_every_port();
    return fabric_.knows.hidden_cables && !port->peer && port->state > PortState::down;
  }

  void open_gap(const Ends& ends, const PlannedCable& row) {
    const Gap gap{&row, {port_for(ends[0], ends[1]), port_for(ends[1], ends[0])}};
    const auto shows_the_gap = [&](auto address) {
      return address && fabric_.port(*address) && !may_be_hidden(address);
    };
    if (std::ranges::none_of(gap.ports, shows_the_gap) &&
        (may_be_hidden(gap.ports[0]) || may_be_hidden(gap.ports[1]))) {
      list_.unseen.push_back(&row);
      return;
    }
    const bool is_new = std::ranges::none_of(
        gap.ports, [&](auto address) { return address && !opened_.insert(*address).second; });
    if (is_new) gaps_.push_back(gap);
  }

  Distance distance_between(PortAddress one, PortAddress other) {
    if (one.node == other.node) return Distance::same_node;
    if (!hosts_) hosts_.emplace(fabric_, names_);
    const RecordedHost* host = hosts_->with_guid(one.node);
    return host && host == hosts_->with_guid(other.node) ? Distance::same_host : Distance::far;
  }

  // A-B and C-D are planned, and A-D and C-B are there. Swapping A with C is as good as B with D.
  void find_swaps() {
    std::map<std::pair<PortAddress, PortAddress>, Gap*> by_ends;
    for (Gap& gap : gaps_) {
      if (gap.ports[0] && gap.ports[1]) by_ends[std::minmax(*gap.ports[0], *gap.ports[1])] = &gap;
    }
    for (Gap& gap : gaps_) {
      const std::optional<PortAddress> d = loose_peer_of(gap.ports[0]);
      const std::optional<PortAddress> c = loose_peer_of(gap.ports[1]);
      const auto partner = c && d ? by_ends.find(std::minmax(*c, *d)) : by_ends.end();
      if (partner == by_ends.end() || partner->second == &gap) continue;
      const PortAddress a = *gap.ports[0];
      const PortAddress b = *gap.ports[1];
      const bool at_a = distance_between(a, *c) <= distance_between(b, *d);
      list_.jobs.push_back(
          {Kind::swap, {gap.row, partner->second->row}, at_a ? a : b, at_a ? *c : *d});
      account_for(a);
      account_for(b);
      gap.is_closed = partner->second->is_closed = true;
    }
  }

  // One end of a cable is where the plan has it, and the other is no further than that from there.
  void find_move(Gap& gap, Distance furthest) {
    for (const size_t side : {0, 1}) {
      const std::optional<PortAddress> stray = loose_peer_of(gap.ports.at(side));
      const std::optional<PortAddress> goal = gap.ports.at(1 - side);
      if (gap.is_closed || !stray || !goal || distance_between(*stray, *goal) > furthest) continue;
      list_.jobs.push_back({Kind::move, {gap.row}, *stray, *goal});
      account_for(*stray);
      gap.is_closed = true;
    }
  }

  void add_what_is_missing(const Gap& gap) {
    if (gap.ports[0] && gap.ports[1])
      return list_.jobs.push_back({Kind::connect, {gap.row}, *gap.ports[0], *gap.ports[1]});
    const size_t side = gap.ports[0] ? 1 : 0;
    const PlannedEnd& end = gap.row->ends.at(side);
    const std::optional<PortAddress> known = gap.ports.at(1 - side);
    const std::optional<PortAddress> found = loose_peer_of(known);
    // If the port is right, this row may just misspell a node that other rows name.
    const bool is_stranger =
        found && (found->port == end.port || !named_nodes_.contains(&fabric_.owner(*found)));
    if (is_stranger) account_for(*found);
    // All the cables of one node are one job.
    const auto [job, is_new] = jobs_by_node_.try_emplace(
        {lower_case(end.node), is_stranger ? found->node : Guid{}}, list_.jobs.size());
    if (is_new) {
      list_.jobs.push_back({is_stranger ? Kind::stranger : Kind::absent,
                            {},
                            known.value_or(PortAddress{}),
                            is_stranger ? *found : PortAddress{},
                            &end});
    }
    list_.jobs[job->second].rows.push_back(gap.row);
  }

  void add_unplanned_cables() {
    for (const RecordedNode& node : fabric_.nodes) {
      for (const RecordedPort& port : node.ports) {
        const PortAddress near{node.guid, port.number};
        if (!port.peer || *port.peer < near || accounted_.contains(near)) continue;
        if (in_doubt_.contains(near) || in_doubt_.contains(*port.peer)) continue;
        if (!is_internal(node, fabric_.owner(*port.peer)))
          list_.jobs.push_back({Kind::remove, {}, near, *port.peer});
      }
    }
  }

  const Inventory& fabric_;
  const NameMap& names_;
  const NodeDirectory directory_;
  std::optional<HostIndex> hosts_;
  WorkList list_;

  std::set<const Namesakes*> named_;
  std::unordered_set<const RecordedNode*> named_nodes_;
  std::map<PortAddress, std::pair<End, const PlannedCable*>> uses_;  // With the far end.
  std::map<Ends, Rows> planned_;
  std::vector<std::pair<Ends, const PlannedCable*>> unmatched_;
  std::set<PortAddress> accounted_;
  std::set<PortAddress> in_doubt_;  // The ports of rows that cannot be right.
  std::set<PortAddress> wanted_;    // The ports of namesakes that some gap has been given.
  std::map<End, size_t> next_namesake_;
  std::set<PortAddress> opened_;  // The ports of the gaps, since two rows may be one cable.
  std::vector<Gap> gaps_;
  std::map<std::pair<std::string, Guid>, size_t> jobs_by_node_;
};

}  // namespace

WorkList work_list(const Plan& plan, const Inventory& fabric, const NameMap& names) {
  return Surveyor(plan, fabric, names).survey();
}

}  // namespace ibconform::cabling
