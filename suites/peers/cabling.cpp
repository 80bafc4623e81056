// Hosts, switches, links and ports that are unlike those that were built like them.
#include "harness/base/text.h"
#include "harness/inventory/peers/like.h"
#include "harness/inventory/planes.h"
#include "harness/runner/note.h"
#include "suites/peers/inferred.h"

namespace ibconform {
namespace {

// "120 hosts (104 with 4 rails, 11 with 3, 5 with 2) and 69 adapters of no known host".
std::string hosts_in_brief() {
  constexpr size_t most_builds_named = 3;
  Tally<size_t> rails;
  size_t nameless = 0;
  for (const RecordedHost& host : inferred_hosts().all()) {
    if (host.name.empty()) {
      nameless += host.adapters.size();
    } else {
      size_t links = 0;
      for (const HostAdapter& adapter : host.adapters) {
        for (const RecordedPort& port : adapter.node->ports)
          links += has_link(port) && !is_a_later_plane(*adapter.node, port);
      }
      rails.add(links);
    }
  }
  std::vector<std::string> builds;
  while (!rails.counts.empty() && builds.size() < most_builds_named) {
    const auto [count, hosts] = rails.usual();
    builds.push_back(fmt::format("{} with {}", hosts,
                                 builds.empty() ? count_of(count, "rail") : std::to_string(count)));
    rails.counts.erase(count);
  }
  return count_of(rails.total, "host") +
         (builds.empty() ? "" : fmt::format(" ({})", fmt::join(builds, ", "))) +
         (nameless == 0 ? "" : " and " + count_of(nameless, "adapter") + " of no known host");
}

void conclude_comparison(size_t compared, const char* peers, const std::vector<Finding>& findings) {
  if (run_options().tells_inferences || !findings.empty())
    note(fmt::format("Inferred from names and cables: {}, on {}.",
                     per_tables().get([] { return hosts_in_brief(); }),
                     inferred_tiers().summary()));
  if (run_options().tells_inferences && has_planes(topology()))
    note(
        "The fabric has planes. Each is compared by itself, and each node of a switch counts as "
        "one.");
  need(compared > 0, peers);
  held();
  std::ranges::for_each(findings, report);
}

CHECK(Peer, Rails, .id = "peer.rails", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "Each host has the rails that hosts of like name have, on the same leaves") {
  const RailSurvey found = survey_rails(whole_topology(), inferred_hosts());
  std::vector<Finding> findings = peer_wording().of(found.missing);
  for (const CrossedRails& crossed : found.crossed) findings.push_back(peer_wording().of(crossed));
  conclude_comparison(found.compared, "hosts of like name with several rails", findings);
  if (found.unplaced > 0)
    note(not_checked("which leaf " + count_of(found.unplaced, "rail is", "rails are") +
                     " on, as the SA hides the cables"));
}

CHECK(Peer, Uplinks, .id = "peer.uplinks", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "Each switch has as many uplinks as the others of its tier") {
  const UplinkSurvey found = survey_uplinks(inferred_tiers());
  std::vector<Finding> findings;
  for (const OddUplinks& odd : found.odd)
    findings.push_back(peer_wording().of(odd, inferred_tiers().is_direct()));
  conclude_comparison(found.compared, "a tier of like switches, or a regular network of them",
                      findings);
}

CHECK(Peer, Links, .id = "peer.links", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "No link is slower, or takes a smaller MTU, than most of its like") {
  const LinkSurvey found = survey_links(whole_topology(), inferred_hosts(), inferred_tiers());
  conclude_comparison(found.compared, "three like links, most of them of one known speed",
                      peer_wording().of(found));
}

CHECK(Peer, SetAlike, .id = "peer.settings", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "What the SM sets in a port or a switch is as in most of its like") {
  need_sa_records();
  whole_topology();
  const SettingSurvey found = survey_settings(topology_with<&GrowingRecord::add_switch_settings>());
  need(found.compared > 0, "three like ports");
  held();
  for (const OddSetting& odd : found.odd) report(peer_wording().of(odd));
}

}  // namespace
}  // namespace ibconform
