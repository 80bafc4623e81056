#include "harness/inventory/diff/comparison.h"

#include <fmt/core.h>

#include "harness/base/text.h"

namespace ibconform::diffing {
namespace {

template <class Key>
ChangeLog::Cause look_up(const std::map<Key, ChangeLog::Cause>& causes, Key key) {
  const auto found = causes.find(key);
  return found == causes.end() ? std::nullopt : found->second;
}

}  // namespace

Comparison::Comparison(const Inventory& earlier, const Inventory& later, const DiffOptions& chosen)
    : options(chosen),
      before(earlier, later, chosen.names),
      after(later, earlier, chosen.names),
      log(before, after, chosen) {}

void Comparison::pair_ports() {
  for (const RecordedNode& node : before.inventory.nodes) {
    if (!before.counterpart(node.guid)) continue;
    for (const RecordedPort& port : node.ports) {
      const PortAddress was{node.guid, port.number};
      const PortAddress at = *before.counterpart(was);
      const RecordedPort* later = after.inventory.port(at);
      if (!later) continue;
      const bool comparable = before.inventory.has_cabling && after.inventory.has_cabling;
      const bool same_peer =
          !comparable ||
          (port.peer ? later->peer && before.counterpart(*port.peer) == later->peer : !later->peer);
      ports.push_back({was, at, port, *later, node.is_switch(), same_peer});
    }
  }
}

ChangeLog::Cause Comparison::cause_at(Guid node) const { return look_up(node_causes, node); }

ChangeLog::Cause Comparison::cause_at(PortAddress port) const {
  const ChangeLog::Cause link = look_up(link_causes, port);
  return link ? link : cause_at(port.node);
}

ChangeItem Comparison::item(const PortPair& port, std::string field, std::string was,
                            std::string is) const {
  return {after.label(port.at), std::move(field), std::move(was), std::move(is), port.at};
}

bool Comparison::both_have(ChangeClass category, std::string_view what,
                           const std::function<bool(const Inventory&)>& has) {
  for (const Inventory* inventory : {&before.inventory, &after.inventory}) {
    if (has(*inventory)) continue;
    not_compared[category] = fmt::format("{} has no {}", printable(inventory->origin), what);
    return false;
  }
  return true;
}

}  // namespace ibconform::diffing
