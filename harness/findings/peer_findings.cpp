#include "harness/findings/peer_findings.h"

#include <fmt/format.h>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/lookup/node_names.h"

namespace ibconform {
namespace {

constexpr size_t most_places_named = 4;

std::string joined_places(std::vector<std::string> places, const char* joint = ", ") {
  const size_t count = places.size();
  places.resize(std::min(count, most_places_named));
  return fmt::format(
      "{}{}", fmt::join(places, joint),
      count > places.size() ? fmt::format(" and {} more", count - places.size()) : "");
}

Subject host_named(const RecordedHost& host) {
  const Guid node = host.adapters[0].node->guid;
  return NamedPort{.name = host.label(), .guid = node, .node = node};
}

std::string rail_names(const std::vector<Rail>& rails) {
  std::vector<std::string> names;
  for (const Rail& rail : rails) names.push_back(rail.name);
  if (std::ranges::count(names, "") > 0) return count_of(rails.size(), "rail");
  return fmt::format("{}", fmt::join(names, " and "));
}

std::string like_count(size_t count, std::string_view noun, std::string_view plural) {
  return fmt::format("{} {}",
                     count_of(count, "like " + std::string(noun), "like " + std::string(plural)),
                     count == 1 ? "has" : "have");
}

}  // namespace

Finding PeerWording::of(const CrossedRails& crossed) const {
  const auto& strays = crossed.strays;
  const auto name_of = [this](Guid leaf) { return brief_name(*fabric.node(leaf), names); };
  const auto socket_of = [&](const Rail& rail) {
    return brief_port(fabric, *fabric.at(rail.port).peer, names);
  };
  std::vector<std::string> is;
  std::vector<std::string> should_be;
  Finding finding{
      .symptom = "crossed rails", .object = host_named(*crossed.host), .advisory = true};
  for (const auto& [rail, usual_leaf] : strays) {
    is.push_back(rail.name + " on " + name_of(rail.leaf));
    should_be.push_back(rail.name + " on " + name_of(usual_leaf));
    finding.affected.push_back(port_label(fabric, rail.port, names));
  }
  const bool is_swap = strays.size() == 2 && strays[0].usual_leaf == strays[1].rail.leaf &&
                       strays[1].usual_leaf == strays[0].rail.leaf;
  finding.actual =
      fmt::format("{} has crossed rails: {}", crossed.host->label(), joined_places(is));
  finding.expected = like_count(crossed.peers, "host", "hosts") + ' ' +
                     (is_swap ? "them the other way round" : joined_places(should_be));
  finding.remedy = is_swap
                       ? fmt::format("Drain the host. Then swap the cables at {} and {}.",
                                     socket_of(strays[0].rail), socket_of(strays[1].rail))
                       : fmt::format("Drain the host. Then cable {}.", fmt::join(should_be, ", "));
  return finding;
}

std::vector<Finding> PeerWording::of(const std::vector<MissingRails>& missing) const {
  std::map<std::pair<std::vector<Guid>, std::string>, std::vector<const MissingRails*>> racks;
  for (const MissingRails& each : missing) {
    std::vector<Guid> leaves;
    for (const Rail& rail : rails_of(fabric, *each.host)) leaves.push_back(rail.leaf);
    racks[{leaves, rail_names(each.rails)}].push_back(&each);
  }
  std::vector<Finding> findings;
  for (const auto& [place, rack] : racks) {
    const auto& [leaves, rails] = place;
    const MissingRails& first = *rack[0];
    Finding finding{.symptom = "missing rail", .object = host_named(*first.host), .advisory = true};
    HostSet hosts;
    for (const MissingRails* each : rack) {
      hosts.push_back(each->host);
      if (each != &first) finding.affected.push_back(host_named(*each->host));
    }
    finding.actual = hosts.size() == 1
                         ? fmt::format("{} lacks {}", first.host->label(), rails)
                         : fmt::format("{} is missing from {}", rails, describe_hosts(hosts));
    finding.expected = fmt::format("{} {} {}", like_count(first.peers, "host", "hosts"),
                                   first.usual, first.rails[0].is_plane ? "planes" : "rails");
    if (first.of_a_neighbour && first.rails[0].leaf != Guid{}) {
      std::vector<std::string> homes;
      for (const Rail& rail : first.rails)
        homes.push_back(brief_name(*fabric.node(rail.leaf), names));
      finding.remedy = fmt::format(
          "Run `ibstat` on the host. If the device is there and its port is down, reseat its cable "
          "to {}; if it is not there, look at the card.",
          fmt::join(homes, " and "));
    } else if (hosts.size() > 1 && leaves[0] != Guid{}) {
      finding.remedy = fmt::format(
          "No host on {} has that rail, so look first at the power and the uplinks of its leaf.",
          brief_name(*fabric.node(leaves[0]), names));
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

Finding PeerWording::of(const OddUplinks& odd, bool is_direct) const {
  const char* noun = is_direct ? "cable to other switches" : "uplink";
  const char* plural = is_direct ? "cables to other switches" : "uplinks";
  std::vector<std::string> gaps;
  for (const auto& [far, cables, usual] : odd.gaps)
    gaps.push_back((cables == 0 ? "none" : fmt::format("{} of {}", cables, usual)) + " to " +
                   brief_name(*far, names));
  const bool is_short = odd.cables < odd.usual;
  return {.symptom = is_short ? "fewer uplinks than its tier" : "uplinks spread unevenly",
          .object = port_label(fabric, {odd.node->guid, 0}, names),
          .expected = fmt::format(
              "{} {}{}", like_count(is_short ? odd.peers : odd.peers - 1, "switch", "switches"),
              odd.usual, is_short ? "" : ", most of them evenly"),
          .actual = fmt::format("{} has {}{}", brief_name(*odd.node, names),
                                count_of(odd.cables, noun, plural),
                                gaps.empty() ? "" : " (" + joined_places(gaps) + ')'),
          .advisory = true,
          .remedy = fmt::format("`iblinkinfo -S {}` shows which of its ports are down, and where "
                                "the others lead. Reseat, replace or move those cables.",
                                to_text(odd.node->guid))};
}

std::vector<Finding> PeerWording::of(const LinkSurvey& links) const {
  std::vector<Finding> findings;
  const auto add = [&](const OddLink& odd, const char* symptom, const char* what) {
    const PortAddress far = *fabric.at(odd.port).peer;
    findings.push_back(
        {.symptom = symptom,
         .object = port_label(fabric, odd.port, names) + " to " + port_label(fabric, far, names),
         .expected = fmt::format("{} {}", like_count(odd.peers, "link", "links"), odd.usual),
         .actual = fmt::format("The link from {} to {} {} {}", brief_port(fabric, odd.port, names),
                               brief_port(fabric, far, names), what, odd.actual),
         .advisory = true});
  };
  for (const OddLink& odd : links.slow) add(odd, "slower than its like", "runs at");
  for (const OddLink& odd : links.small_mtu)
    add(odd, "smaller MTU than its like", "takes an MTU of");
  return findings;
}

Finding PeerWording::of(const OddSetting& odd) const {
  Finding finding{
      .symptom = fmt::format("{} differs from its like", odd.field->name),
      .object = port_label(fabric, odd.ports[0], names),
      .expected = fmt::format("{} {}",
                              odd.ports[0].port == 0 ? like_count(odd.peers, "switch", "switches")
                                                     : like_count(odd.peers, "port", "ports"),
                              odd.usual),
      .advisory = true};
  std::vector<std::string> places;
  for (const PortAddress port : odd.ports) {
    if (!places.empty()) finding.affected.push_back(port_label(fabric, port, names));
    places.push_back(brief_port(fabric, port, names));
  }
  finding.actual =
      fmt::format("{} is {} at {}", odd.field->name, odd.actual, joined_places(places));
  return finding;
}

}  // namespace ibconform
