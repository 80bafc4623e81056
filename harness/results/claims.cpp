#include "harness/results/claims.h"

#include <algorithm>
#include <map>

namespace ibconform {
namespace {

struct Claim {
  std::string_view holds;  // Empty if it is too small a thing for the last line.
  std::string_view broken;
  std::vector<std::string_view> checks;  // All must have passed.
  std::optional<Scope> rest_of;  // In their place, every check of this scope that no claim names.
  bool needs_key = false;        // Without it, they see only this host.
};

// The weightiest first.
const std::vector<Claim> all_claims = {
    {"", "the SA cannot be reached", {"run.connect"}},
    {"", "another SM is master", {"run.master"}},
    {"", "the lab does not work", {"run.lab"}},
    {"", "the bundle lacks some answers", {"run.replay"}},
    {"", "the run may have left something at the SA", {"run.undo"}},
    {"", "something went wrong and then right", {"run.forgiven"}},
    {"groups are apart as intended", "some groups are not kept apart", {"intent.apart"}},
    {"hosts reach each other as intended",
     "some hosts cannot reach those that they should",
     {"intent.reach"}},
    {"the cables are as planned", "the cables differ from the plan", {"intent.cabling"}},
    {"hosts are as intended", "some hosts are not as intended", {"intent.hosts"}},
    {"the SMs run where intended", "the SMs do not run where intended", {"intent.sm"}},
    {"the bandwidth is as intended", "the bandwidth is less than intended", {"intent.routing"}},
    {"no unplanned change was found", "the fabric differs from the record", {}, Scope::changes},
    {"the SM starts and keeps running",
     "the SM does not start, or does not last",
     {"qualify.starts", "qualify.survives"}},
    {"the intent holds after any single failure",
     "a single failure breaks the intent",
     {"failure.intent"}},
    {"the SM routes around any single failure",
     "the fabric does not get over some single failure",
     {"failure.routes"}},
    {"an engine routes the fabric soundly",
     "not every engine could be judged, or none is sound",
     {"rehearse.engines"}},
    {"no unplanned difference from the old build was found",
     "the SM differs from the old build",
     {"qualify.same"}},
    {"the SA answers as expected", "the SA does not answer as expected", {}, Scope::sa},
    {"no difference from the SM's files was found",
     "the fabric differs from the SM's files",
     {},
     Scope::configuration},
    {"the SM gets through the drills", "something goes wrong in a drill", {}, Scope::events},
    {"the routes between hosts are whole", "some hosts have no route", {"route.hosts"}},
    {"hosts can bring up IPoIB",
     "some hosts cannot bring up IPoIB",
     {"fabric.ipoib.group", "fabric.ipoib.joinable", "fabric.ipoib.parameters"},
     {},
     true},
    {"links run at full speed",
     "some links are slow",
     {"fabric.links.speed", "fabric.links.width"}},
    {"no credit loop was found", "some routes form a credit loop", {"route.deadlock"}},
    {"one SM is master", "there is not just one master", {"fabric.master.single"}},
    {"the routes are balanced", "the routes are uneven", {"route.balance"}},
    {"linked ports are Active", "some ports are not Active", {"fabric.ports.active"}},
    {"", "some links are slow", {"fabric.links.parallel"}},
    {"", "IPoIB multicast is slow", {"fabric.ipoib.rate"}},
    {"", "some traffic is dropped by QoS", {"fabric.qos.lanes", "fabric.qos.weights"}},
    {"", "some hosts have no path", {"fabric.partitions.paths", "fabric.partitions.full_member"}},
    {"hosts have their peers' rails", "some hosts have crossed or missing rails", {"peer.rails"}},
    {"switches have their peers' uplinks", "some switches lack uplinks", {"peer.uplinks"}},
    {"", "some links are slow", {"peer.links"}},
    {"", "some ports are set unlike their peers", {"peer.settings"}},
    {"", "too many hosts run an SM", {"peer.sms"}},
    {"", "jobs that go by P_Key index may hang", {"peer.pkeys.first", "peer.pkeys.index"}},
    {"", "IPoIB has a small MTU", {"peer.ipoib.mtu"}},
    {"", "some nodes have no name of their own", {"peer.names"}},
    {"", "the fabric needs attention", {}, Scope::fabric},
    {"all hosts are on the same subnets",
     "the hosts are not on the same subnets",
     {"hosts.subnet"}},
    {"every host has reported", "some hosts have not reported", {"hosts.reported"}},
    {"", "some hosts stand out", {}, Scope::fleet},
    {"the SA gives the host its paths",
     "the SA does not serve a host",
     {"host.node", "host.port", "host.path"}},
    {"", "a host has a port or a partition that it cannot use", {}, Scope::host},
    {"the SA answers at the end", "the SA was away too long", {"watch.outages"}},
    {"no node was lost", "some nodes were lost", {"watch.nodes"}},
    {"groups kept their members",
     "some groups or members were lost",
     {"watch.groups", "watch.memberships"}},
    {"ports kept their P_Keys", "some ports have other P_Keys", {"watch.pkeys"}},
    {"one SM is master", "the SMs are not as they were", {"watch.masters"}},
    {"", "some registrations were lost", {"watch.services", "watch.subscriptions"}},
    {"data reaches the peer and comes back unchanged",
     "data does not move as it should",
     {"ping.connect", "ping.payload", "ping.read", "ping.write"}},
    {"the SA keeps up with the load",
     "the SA does not keep up with the load",
     {"stress.loss", "stress.rate"}},
    {"the answers under load are right", "some answers under load are wrong", {"stress.answers"}},
    {"", "the SA is slow under load", {"stress.latency"}},
    {"", "the SM does not do as it is told", {}, Scope::manager},
    {"", "a step of the run went wrong", {}, Scope::run},
};

// In place of those above with the same checks, where adaptive routing may be on.
const std::vector<Claim> claims_of_static_routes = {
    {"the static routes give the intended bandwidth",
     "the static routes give less bandwidth than intended",
     {"intent.routing"}},
    {"the static routes between hosts are whole",
     "some hosts have no static route",
     {"route.hosts"}},
    {"no credit loop was found in the static routes",
     "some static routes form a credit loop",
     {"route.deadlock"}},
    {"the static routes are balanced", "the static routes are uneven", {"route.balance"}},
};

const Claim* as_proven(const Claim* claim, const Report& report) {
  const auto narrower = std::ranges::find(claims_of_static_routes, claim->checks, &Claim::checks);
  return narrower != claims_of_static_routes.end() && may_route_adaptively(report) ? &*narrower
                                                                                   : claim;
}

const Claim* claim_of(const CaseResult& result) {
  const bool blames_the_sa = !result.findings.empty() &&
                             std::ranges::all_of(result.findings, &Finding::is_an_unusable_reply);
  const Check check = blames_the_sa ? Check{.scope = Scope::sa}
                                    : Check{.id = result.check.id, .scope = result.check.scope};
  const auto names_it = [&](const Claim& each) {
    return std::ranges::count(each.checks, check.id) > 0;
  };
  auto found = std::ranges::find_if(all_claims, names_it);
  if (found == all_claims.end())
    found = std::ranges::find(all_claims, std::optional(check.scope), &Claim::rest_of);
  return found == all_claims.end() ? &all_claims.back() : &*found;
}

// What the cases of one claim came to.
struct Backing {
  std::set<std::string_view> passed;
  Verdict worst = Verdict::skipped;
  bool fails_the_run = false;
  bool is_lost = false;    // A case that passed in the baseline was not judged.
  bool is_a_step = false;  // Of the run itself, which has no verdict but an error.

  bool upholds(const Claim& claim) const {
    if (claim.rest_of) return worst == Verdict::pass || worst == Verdict::known;
    return worst == Verdict::pass && passed.size() == claim.checks.size();
  }
};

std::map<const Claim*, Backing> backings_in(const Report& report) {
  std::map<const Claim*, Backing> all;
  for (const CaseResult& result : report.results.cases) {
    Backing& backing = all[claim_of(result)];
    backing.is_a_step = result.check.scope == Scope::run;
    if (result.verdict == Verdict::pass) backing.passed.insert(result.check.id);
    backing.worst =
        std::max(backing.worst, is_about_a_fixture(result) ? Verdict::known : result.verdict);
    const bool was_judged = result.verdict != Verdict::skipped && result.verdict != Verdict::error;
    (was_judged ? backing.fails_the_run : backing.is_lost) |= fails_the_run(report, result);
  }
  return all;
}

// Of adaptive routing, and of partitions that are compared only in part, the verdict says more.
bool has_blind_spots(const Report& report) {
  const auto hides_some = [](const Note& note) {
    return note.is_a_gap() && note.kind != Note::Kind::twin_limit &&
           note.kind != Note::Kind::adaptive_routing;
  };
  return !report.qualification && report.partly_compared.empty() &&
         (std::ranges::any_of(report.results.notes, hides_some) ||
          std::ranges::count(report.results.cases, Lack::sight, &CaseResult::lack) > 0);
}

// For a few checks that make up no claim.
std::string rules_that_hold(const Results& results) {
  const auto checks = by_check(results.cases);
  if (count_with(results.cases, Verdict::skipped) == results.cases.size()) return "nothing ran";
  if (count_with(results.cases, Verdict::known) > 0) return "only known deviations were found";
  return checks.size() == 1 ? '"' + checks[0][0].check.statement + "\" holds"
                            : "the checks that ran hold";
}

}  // namespace

std::string claims_about(const Report& report) {
  // In the order in which they are told.
  enum Part { failed, doubted, held, warned, old };
  const Results& results = report.results;
  std::map<Part, std::vector<std::string>> parts;
  const auto add = [&](Part part, std::string_view words, size_t most = 3) {
    if (parts[part].size() < most && std::ranges::count(parts[part], words) == 0)
      parts[part].emplace_back(words);
  };
  const auto backings = backings_in(report);
  const bool fails = std::ranges::any_of(
      backings, [](const auto& each) { return each.second.fails_the_run || each.second.is_lost; });
  for (const auto& [full_claim, backing] : backings) {
    const Claim* claim = as_proven(full_claim, report);
    if (backing.fails_the_run) {
      add(failed, claim->broken);
    } else if (backing.is_lost) {
      add(failed, "some checks no longer run");
    } else if (backing.worst == Verdict::error) {
      add(doubted,
          backing.is_a_step && !claim->rest_of ? claim->broken : "some checks could not tell");
    } else if (backing.worst >= Verdict::warning) {
      if (!fails) add(backing.worst == Verdict::warning ? warned : old, claim->broken);
    } else if (backing.upholds(*claim) && !claim->holds.empty() && results.incomplete.empty() &&
               (results.facts.trusted || !claim->needs_key)) {
      add(held, claim->holds, fails ? 3 : 5);
    }
  }
  if (parts.empty()) return results.incomplete.empty() ? rules_that_hold(results) : "";
  const std::string of_held = std::string(parts.begin()->first < held ? "still, " : "") +
                              (has_blind_spots(report) ? "as far as could be seen, " : "");
  const std::array<std::string, 5> openings = {"", "", of_held,
                                               "warning: ", "no worse than before: "};
  std::vector<std::string> clauses;
  if (parts.begin()->first > held) clauses.emplace_back("nothing failed");
  for (const auto& [part, claims] : parts) clauses.push_back(openings.at(part) + series_of(claims));
  return fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace ibconform
