// The width, speed and state of links.
#include <fmt/core.h>

#include "harness/inventory/diff/comparison.h"
#include "harness/wire/link.h"

namespace ibconform::diffing {
namespace {

std::string link_with_rate(const RecordedPort& port) {
  const auto rate = rate_of(port.width, port.speed);
  return link_text({port.width, port.speed}, " ") +
         (rate ? fmt::format(" ({} Gb/s)", rate->gbps()) : "");
}

// Programs that predate XDR, earlier releases of this one among them, record such a link by the
// older speed fields.
bool may_hide_xdr(const Side& side, const RecordedPort& port) {
  if (!side.inventory.knows.sa_records) return port.speed == Speed::qdr;
  return port.speed != Speed::xdr && !port.settings.get(PortInfoRecord::link_speed_ext_supported2);
}

class LinkComparer {
 public:
  explicit LinkComparer(Comparison& comparison)
      : comparison_(comparison),
        fastest_known_(std::min(comparison.before.inventory.knows.fastest,
                                comparison.after.inventory.knows.fastest)) {}

  void compare_rate(const PortPair& port) {
    const bool slower = speed_changed(port) && known_speed(port.after) < known_speed(port.before);
    const bool faster = speed_changed(port) && known_speed(port.after) > known_speed(port.before);
    const bool resized = changed(port.before.width, port.after.width);
    const bool narrower = resized && lanes(port.after.width) < lanes(port.before.width);
    if (!(slower || faster || resized) || reported_.contains(port.at)) return;

    ChangeItem item =
        comparison_.item(port, "link", link_with_rate(port.before), link_with_rate(port.after));
    item.peer = port.after.peer;
    item.improvement = !slower && !narrower;
    if (port.after.peer) reported_.insert(*port.after.peer);
    if (slower || narrower) {
      const char* how = !narrower ? "Slower" : (slower ? "Slower and narrower" : "Narrower");
      report(port, ChangeKind::link_degraded, how, std::move(item));
    } else if (const auto cause = comparison_.cause_at(port.at)) {
      comparison_.log.add_under(cause, ChangeKind::link_improved, {}, std::move(item));
      mark(port, cause);
    } else {
      report(port, ChangeKind::link_improved, faster ? "Faster" : "Wider", std::move(item));
    }
  }

  void compare_state(const PortPair& port) {
    if (!changed(port.before.state, port.after.state)) return;
    // Without a cable on record, a switch port's state only tells of what is plugged into it.
    if (!port.is_end_port() && !(port.before.peer && port.after.peer)) return;
    const std::string is = to_text(port.after.state);
    ChangeItem item = comparison_.item(port, "state", to_text(port.before.state), is);
    item.peer = port.after.peer;
    item.improvement = port.after.state == PortState::active;
    comparison_.log.add_alike(ChangeKind::port_state,
                              port.after.state == PortState::active ? "Now Active" : "Not Active",
                              std::move(item));
  }

 private:
  bool speed_changed(const PortPair& port) const {
    return changed(port.before.speed, port.after.speed) &&
           !(port.after.speed == Speed::xdr && may_hide_xdr(comparison_.before, port.before)) &&
           !(port.before.speed == Speed::xdr && may_hide_xdr(comparison_.after, port.after));
  }

  Speed known_speed(const RecordedPort& port) const { return std::min(port.speed, fastest_known_); }

  void report(const PortPair& port, ChangeKind kind, std::string_view how, ChangeItem item) {
    const Subject far = item.peer ? " to " + comparison_.after.label(*item.peer) : "";
    const Subject summary = std::string(how) + " link from " + item.object + far;
    mark(port, comparison_.log.add({kind, summary, {std::move(item)}}));
  }

  void mark(const PortPair& port, ChangeLog::Cause cause) {
    comparison_.link_causes[port.at] = cause;
    if (port.after.peer) comparison_.link_causes[*port.after.peer] = cause;
  }

  Comparison& comparison_;
  Speed fastest_known_;
  std::set<PortAddress> reported_;
};

}  // namespace

void compare_links(Comparison& comparison) {
  LinkComparer comparer(comparison);
  // Adapters first, so that a host's link is named after the host. It is the same link wherever
  // it is plugged in.
  for (const bool switches : {false, true}) {
    for (const PortPair& port : comparison.ports) {
      if (port.on_switch != switches || (switches && !port.same_peer)) continue;
      comparer.compare_state(port);
      if (!switches || (port.at.port != 0 && port.before.peer && port.after.peer)) {
        comparer.compare_rate(port);
      }
    }
  }
}

}  // namespace ibconform::diffing
