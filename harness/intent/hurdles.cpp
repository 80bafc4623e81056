#include "harness/intent/hurdles.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/intent/grants.h"
#include "harness/wire/link.h"

namespace ibconform::intent {
namespace {

using PortSpan = std::span<const HostPort>;
using Answer = std::optional<bool>;

PKey key_at(const RecordedPort& port, size_t index) {
  return index < port.pkeys->size() ? (*port.pkeys)[index] : PKey{};
}

size_t index_of(const RecordedPort& port, uint16_t partition) {
  return std::ranges::find(*port.pkeys, partition, partition_of) - port.pkeys->begin();
}

Hurdle index_hurdle(const Inquiry& inquiry, unsigned index) {
  const auto why = [&inquiry, index](PortSpan ports, uint16_t partition) {
    const RecordedPort& first = *ports.front().port;
    return fmt::format(
        "index {} of {} is not {}; {} has {} there, and that key at index {}", index,
        inquiry.brief(ports), inquiry.label(partition), ports.front().host->label(),
        memberships_text(memberships_in(std::array{key_at(first, index)}), inquiry.names),
        index_of(first, partition));
  };
  const auto remedy = [index](PortSpan, uint16_t partition) -> std::string {
    if (index != 0) return "";
    return fmt::format(
        "In the partition file, add `indx0` to the flags of partition {:#06x}.{} "
        "Running programs lose the keys that move, so drain these hosts first.",
        partition, then_reload);
  };
  return {
      .symptom = "another key at the index",
      .expected = "a key in which they may talk, at that index of both",
      .clears = [index](const HostPort& at, PKey key) { return key_at(*at.port, index) == key; },
      .why = why,
      .remedy = remedy};
}

// Empty if the record can show whether the partition has a broadcast group.
std::string why_group_is_unseen(const Inventory& fabric, uint16_t partition) {
  const RecordedPartition* recorded = fabric.partition(partition);
  if (recorded) return recorded->group_unseen;
  return fabric.groups && fabric.recorded_by->holds(PKey{partition})
             ? ""
             : printable(fabric.origin) + " has no list of partitions";
}

Hurdle group_hurdle(const Inquiry& inquiry) {
  const Inventory& fabric = inquiry.fabric;
  return {
      .symptom = "no broadcast group",
      .expected = "a broadcast group for IPoIB",
      .clears = [&fabric](const HostPort&, PKey key) -> Answer {
        if (fabric.broadcast_group(partition_of(key))) return true;
        return why_group_is_unseen(fabric, partition_of(key)).empty() ? Answer(false) : Answer();
      },
      .why =
          [&inquiry](PortSpan, uint16_t partition) {
            return inquiry.label(partition) + " has no broadcast group, which IPoIB needs";
          },
      .why_unknown =
          [&fabric](uint16_t partition) {
            return "a broadcast group was not seen, as " + why_group_is_unseen(fabric, partition);
          },
      .remedy =
          [](PortSpan, uint16_t partition) {
            return fmt::format(
                "In the partition file, add `ipoib` to the flags of partition {:#06x}.{}",
                partition, then_reload);
          }};
}

bool has_joined(const Inventory& fabric, const RecordedPort& port, uint16_t partition) {
  const auto members = fabric.ipoib.find(partition);
  return members != fabric.ipoib.end() && std::ranges::binary_search(members->second, port.guid);
}

// Empty if its link will do.
std::string why_group_is_beyond(const RecordedPort& port, const PathParameters& group) {
  const Mtu mtu =
      std::min(port.mtu, port.settings.get(PortInfoRecord::neighbor_mtu).value_or(port.mtu));
  if (mtu_bytes(mtu) > 0 && mtu < group.mtu)
    return fmt::format("an MTU of {}, and the link has {}", to_text(group.mtu), to_text(mtu));
  const std::optional<Rate> rate = rate_of(port.width, port.speed);
  if (rate && *rate < group.rate && !order_is_disputed(*rate, group.rate))
    return fmt::format("{}, and the link has {}", to_text(group.rate), to_text(*rate));
  return "";
}

Hurdle link_hurdle(const Inquiry& inquiry) {
  const Inventory& fabric = inquiry.fabric;
  return {.symptom = "cannot join the broadcast group",
          .expected = "a link with the group's rate and MTU",
          .clears =
              [&fabric](const HostPort& at, PKey key) {
                const RecordedGroup* group = fabric.broadcast_group(partition_of(key));
                return !group || has_joined(fabric, *at.port, partition_of(key)) ||
                       why_group_is_beyond(*at.port, group->parameters).empty();
              },
          .why =
              [&inquiry, &fabric](PortSpan ports, uint16_t partition) {
                return fmt::format(
                    "{} cannot have IPoIB, as the broadcast group of {} needs {}",
                    inquiry.brief(ports), inquiry.label(partition),
                    why_group_is_beyond(*ports.front().port,
                                        fabric.broadcast_group(partition)->parameters));
              }};
}

// A host often brings IPoIB up on only one of its ports.
Hurdle join_hurdle(const Inquiry& inquiry) {
  const Inventory& fabric = inquiry.fabric;
  return {.symptom = "IPoIB is down",
          .expected = "a port of each host in the broadcast group",
          .clears = [&fabric](const HostPort& at, PKey key) -> Answer {
            if (!fabric.ipoib.contains(partition_of(key)) || !at.port->peer) return std::nullopt;
            return std::ranges::any_of(ports_of({at.host}), [&](const HostPort& own) {
              return has_joined(fabric, *own.port, partition_of(key));
            });
          },
          .why =
              [&inquiry](PortSpan ports, uint16_t partition) {
                return fmt::format("the broadcast group of {} does not reach {}",
                                   inquiry.label(partition), inquiry.brief(hosts_with(ports)));
              },
          .why_unknown =
              [&fabric](uint16_t) {
                return printable(fabric.origin) + " does not show which hosts have IPoIB";
              }};
}

// The SLs that a rule's traffic takes in a partition. Nothing if it may be any.
std::optional<Levels> levels_of(const Inventory& fabric, const ReachRule& rule,
                                uint16_t partition) {
  Levels levels;
  const RecordedGroup* group = fabric.broadcast_group(partition);
  if (rule.ipoib && group) levels.set(group->parameters.sl % 16);
  if (rule.sl) return levels.set(*rule.sl);
  const RecordedPartition* recorded = fabric.partition(partition);
  if (!recorded || !fabric.has_path_sls) return std::nullopt;
  for (const MemberPath& path : recorded->paths) {
    if (path.parameters) levels.set(path.parameters->sl % 16);
  }
  // The SA refuses a path on an SL that is dropped.
  if (levels.none() && group) levels.set(group->parameters.sl % 16);
  return levels.any() ? std::optional(levels) : std::nullopt;
}

// The lanes that the traffic of a rule's ports takes.
class Way {
 public:
  Way(Inquiry& inquiry, const ReachRule& rule, PortSpan ports)
      : inquiry_(inquiry), rule_(rule), lanes_(inquiry.lanes()) {
    std::set<Guid> switches;
    for (const HostPort& each : ports) {
      if (each.port->peer) switches.insert(each.port->peer->node);
    }
    takes_trunks_ = switches.size() > 1;
  }

  Answer is_open(const HostPort& at, PKey key) const {
    if (!inquiry_.blind.lanes.empty() && rule_.sl.value_or(0) != 0) return std::nullopt;
    // Every port starts with a lane for SL 0, and so for what the SA gives without QoS.
    if (!lanes_.sm_manages_qos()) return rule_.sl.value_or(0) == 0 ? Answer(true) : Answer();
    const std::optional<Levels> levels = levels_of(inquiry_.fabric, rule_, partition_of(key));
    Answer answer = true;
    for (const PortLanes* outlet : outlets_of(at)) {
      if (outlet && levels && (*levels & ~outlet->open).any()) return false;
      if (!outlet || (!levels && !outlet->open.all())) answer.reset();
    }
    return answer;
  }

  std::string why_closed(const HostPort& at, uint16_t partition) const {
    const Levels levels = levels_of(inquiry_.fabric, rule_, partition).value_or(Levels());
    for (const PortLanes* outlet : outlets_of(at)) {
      for (unsigned sl = 0; outlet && sl < levels.size(); ++sl) {
        if (levels[sl] && !outlet->open[sl])
          return fmt::format("in {}, {}", inquiry_.label(partition), outlet->why_closed(sl));
      }
    }
    return "";
  }

  std::string why_unknown(uint16_t partition) const {
    if (!inquiry_.blind.lanes.empty()) return inquiry_.blind.lanes;
    if (!lanes_.sm_manages_qos())
      return "the SM runs without QoS, so nothing shows where an SL other than 0 leads";
    if (levels_of(inquiry_.fabric, rule_, partition))
      return printable(inquiry_.fabric.origin) + " has no QoS tables of such ports";
    return "some SL has no lane, and the SL of the paths is not known: give `sl`";
  }

 private:
  std::vector<const PortLanes*> outlets_of(const HostPort& at) const {
    std::vector<const PortLanes*> outlets{lanes_.at(*at.port, false)};
    if (const auto& peer = at.port->peer) {
      outlets.push_back(
          lanes_.at(inquiry_.fabric.at(*peer), inquiry_.fabric.owner(*peer).is_switch()));
    }
    if (takes_trunks_) std::ranges::copy(lanes_.of_trunks(), std::back_inserter(outlets));
    return outlets;
  }

  const Inquiry& inquiry_;
  const ReachRule& rule_;
  const RecordedLanes& lanes_;
  bool takes_trunks_;
};

Hurdle lane_hurdle(const Way& way) {
  return {.symptom = "no lane",
          .expected = "an operational VL with a weight, for their SL",
          .clears = [way](const HostPort& at, PKey key) { return way.is_open(at, key); },
          .why = [way](PortSpan ports,
                       uint16_t partition) { return way.why_closed(ports.front(), partition); },
          .why_unknown = [way](uint16_t partition) { return way.why_unknown(partition); }};
}

// A record has the paths between a partition's first few members.
Hurdle path_hurdle(const Inquiry& inquiry) {
  return {.symptom = "no path",
          .expected = "a path from the SA",
          .clears =
              [&inquiry](const HostPort&, PKey key) {
                const RecordedPartition* recorded = inquiry.fabric.partition(partition_of(key));
                const auto is_given = [](const MemberPath& path) {
                  return path.parameters.has_value();
                };
                return !recorded || recorded->paths.empty() ||
                       std::ranges::any_of(recorded->paths, is_given);
              },
          .why =
              [&inquiry](PortSpan, uint16_t partition) {
                return "the SA refuses each path that it was asked for in " +
                       inquiry.label(partition);
              }};
}

}  // namespace

std::vector<Hurdle> hurdles_of(Inquiry& inquiry, const ReachRule& rule, PortSpan ports) {
  std::vector<Hurdle> hurdles;
  if (rule.pkey_index) hurdles.push_back(index_hurdle(inquiry, *rule.pkey_index));
  if (rule.ipoib) hurdles.push_back(group_hurdle(inquiry));
  if (rule.ipoib) hurdles.push_back(link_hurdle(inquiry));
  hurdles.push_back(lane_hurdle(Way(inquiry, rule, ports)));
  // A job that names its SL needs no path.
  if (rule.ipoib || !rule.sl) hurdles.push_back(path_hurdle(inquiry));
  if (rule.ipoib) hurdles.push_back(join_hurdle(inquiry));
  return hurdles;
}

}  // namespace ibconform::intent
