#include "harness/trials/costs.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

bool has_starved_leaf(const routing::BandwidthLeft& left) {
  return left.kept_at_leaf() < left.kept() - 0.03;
}

std::string kept_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace

DeadlockRisk risk_of(const routing::Deadlock& deadlock) {
  using routing::LoopVerdict;
  const LoopVerdict of_hosts = deadlock.among_hosts.verdict;
  if (of_hosts == LoopVerdict::loop) return DeadlockRisk::loop;
  if (of_hosts == LoopVerdict::lanes_unknown || of_hosts == LoopVerdict::over_budget)
    return DeadlockRisk::unknown;
  if (!deadlock.closed_by_tree.empty()) return DeadlockRisk::by_multicast;
  const bool with_switches = deadlock.among_all && deadlock.among_all->verdict == LoopVerdict::loop;
  return with_switches ? DeadlockRisk::of_switches : DeadlockRisk::none;
}

std::string percent_text(double share) {
  return kept_text(share > 0 && share < 1 ? std::clamp(share, 0.01, 0.99) : share);
}

std::string moved_text(const routing::Movement& movement) {
  if (movement.routes_moved == 0) return "none";
  return percent_text(static_cast<double>(movement.routes_moved) /
                      static_cast<double>(std::max(movement.routes, movement.routes_moved)));
}

std::string bandwidth_text(const std::optional<routing::BandwidthLeft>& left) {
  if (!left) return "-";
  return kept_text(left->kept()) +
         (has_starved_leaf(*left) ? ", " + kept_text(left->kept_at_leaf()) + " at one leaf" : "");
}

std::string bandwidth_clause(const routing::BandwidthLeft& left) {
  const std::string clause =
      "the ports that stay up keep " + kept_text(left.kept()) + " of their bandwidth";
  if (!has_starved_leaf(left)) return clause;
  return fmt::format("{}, but only {} on {}", clause, kept_text(left.kept_at_leaf()), left.leaf);
}

std::string moved_clause(const routing::Movement& movement) {
  return movement.routes_moved == 0 ? "no route moves"
                                    : moved_text(movement) + " of the routes move";
}

std::vector<std::string> host_clauses(const HostLosses& hosts) {
  std::vector<std::string> clauses{
      hosts.cut_off.empty()
          ? "no host is cut off"
          : fmt::format("{} cut off ({})", count_of(hosts.cut_off.size(), "host is", "hosts are"),
                        list_of(hosts.cut_off, 2))};
  if (!hosts.rails_lost.empty()) {
    clauses.push_back(count_of(hosts.rails_lost.size(), "port is lost by a host that keeps",
                               "ports are lost by hosts that keep") +
                      " another");
  }
  return clauses;
}

}  // namespace ibconform
