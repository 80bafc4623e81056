#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "harness/base/text.h"
#include "harness/bundle/replay.h"
#include "harness/fabric/live_deadlock.h"
#include "harness/findings/adaptive_routing.h"
#include "harness/findings/route_findings.h"
#include "harness/inventory/formats/routes_files.h"
#include "harness/inventory/same_fabric.h"
#include "harness/inventory/sm_maker.h"
#include "harness/results/deviations.h"
#include "harness/results/run_steps.h"
#include "harness/routing/route_report.h"
#include "harness/runner/confirmer.h"
#include "harness/runner/epilogue.h"
#include "tools/ibconform/cli/report_flags.h"
#include "tools/ibconform/cli/wait_ready.h"
#include "tools/lab/sm/banner.h"

namespace ibconform {
namespace {

using routing::End;
using routing::Graph;

// Whether two hosts share a partition; nothing if that cannot be known.
using MayTalk = std::function<std::optional<bool>(const End&, const End&)>;

std::string names_of(const std::vector<std::string>& paths) {
  return printable(fmt::to_string(fmt::join(paths, ", ")));
}

bool is_back_to_back(const Graph& graph) {
  return graph.switch_count() == 0 && std::ranges::any_of(graph.ports(), [](const auto& port) {
           return port.to != routing::none;
         });
}

// A dump that is cut between two tables looks whole.
void doubt_missing_tables(const Graph& graph, const std::string& origin, Results& results) {
  const size_t missing = unseen_in(graph).tables;
  if (missing == 0) return;
  add_error(results, run_step::complete,
            fmt::format("{}: {} no forwarding table: is a file cut short?", origin,
                        count_of(missing, "switch has", "switches have")));
}

Judgement broken_route_judgement(const Graph& graph, const MayTalk& may_talk) {
  const routing::RouteSurvey found = survey(graph, [&](const End& from, const End& to) {
    return from.is_host() && to.is_host() && may_talk(from, to).value_or(true);
  });
  Judgement judgement;
  if (is_back_to_back(graph)) {
    judgement.notes.emplace_back(
        "Two hosts are cabled to each other, so there is nothing to route.");
  } else if (found.followed == 0) {
    judgement.lack = "a switch that is in view";
  }
  for (const routing::RouteFault& fault : found.faults) {
    const bool unsure = !may_talk(*fault.source, *fault.destination).has_value();
    judgement.findings.push_back(
        finding_of(graph, fault, unsure && fault.end == routing::RouteEnd::no_entry));
  }
  return judgement;
}

// The routes are all that this command is asked about, so a doubt is an error here.
void add_case(Results& results, std::string_view id, Judgement judgement) {
  CaseResult result{.check = check_named(id),
                    .verdict = Verdict::pass,
                    .findings = std::move(judgement.findings)};
  if (!judgement.lack.empty()) {
    result.skip(judgement.lack_kind, "needs " + judgement.lack);
  } else if (!judgement.doubt.empty()) {
    result.verdict = Verdict::error;
    result.reason = "could not tell " + judgement.doubt;
  }
  judge(result, {});
  results.cases.push_back(std::move(result));
  for (Note& note : judgement.notes) {
    if (std::ranges::count(results.notes, note) == 0) results.notes.push_back(std::move(note));
  }
}

struct RoutesCommand {
  std::vector<std::string> files;
  std::vector<std::string> before_files;
  bool strict = false;
  std::string sm_name;
  WaitReady wait;
  ReportFlags reports;
  ConnectionFlags connection;
  std::optional<Graph> before;
  RoutingSm sm;

  void declare(Flags& flags) {
    flags
        .add("files", files,
             "What `snapshot --routes` saved, OpenSM's dumps, or the output of ibnetdiscover and "
             "dump_fts; without any, the live fabric")
        .value_name("FILE");
    flags
        .add("--before", before_files,
             "Say how many routes have moved since these; repeat it for each file of a set")
        .value_name("FILE");
    flags.add("--strict", strict, "Count warnings as failures");
    flags.add("--sm", sm_name, "Which SM made the routes: opensm-VERSION or none")
        .value_name("PROFILE");
    wait.declare(flags);
    reports.declare(flags);
    connection.declare(flags);
    connection.declare_replay(flags);
  }

  Report analyse(RouteReport routes, const MayTalk& may_talk) const {
    const Graph& graph = routes.graph;
    if (before) require_same_fabric({*before, names_of(before_files)}, {graph, routes.source});
    auto measuring = std::async(std::launch::async, [&] {
      routes.figures = measure(graph);
      if (is_back_to_back(graph)) routes.figures.hosts = graph.ends().size();
      if (!before) return;
      routes.before = {names_of(before_files), measure(*before), moved_routes(*before, graph)};
    });
    Report report{.command = "routes"};
    add_case(report.results, "fabric.links.parallel", parallel_cable_judgement(graph));
    add_case(report.results, "route.balance", balance_judgement(graph));
    add_case(report.results, "route.deadlock", deadlock_judgement(graph, routes.deadlock));
    add_case(report.results, "route.hosts", broken_route_judgement(graph, may_talk));
    if (const auto note = adaptive_routing_note(graph, sm)) report.results.notes.push_back(*note);
    measuring.get();
    if (!files.empty()) doubt_missing_tables(graph, routes.source, report.results);
    if (before) doubt_missing_tables(*before, names_of(before_files), report.results);
    report.routes = std::make_shared<RouteReport>(std::move(routes));
    return report;
  }

  Report analyse_files(const NameMap& names) const {
    routing::SavedRoutes saved = read_routes_files(files, names);
    routing::Deadlock deadlock = find_saved_deadlock(saved.graph, std::move(saved.lanes));
    return analyse({names_of(files), std::move(saved.graph), {}, std::move(deadlock)},
                   [](const End&, const End&) { return true; });
  }

  Report analyse_tables_of(Fabric& fabric) const {
    LiveDeadlock live = search_for_deadlock(fabric);
    Report report = analyse({fabric.world().name(), std::move(live.graph), {}, live.deadlock},
                            [&](const End& from, const End& to) -> std::optional<bool> {
                              if (!fabric.client().trusted()) return {};
                              return fabric.share(*fabric.find(from.lid), *fabric.find(to.lid));
                            });
    std::ranges::move(live.notes, std::back_inserter(report.results.notes));
    return report;
  }

  Report analyse_fabric(RunFacts& facts) {
    const std::unique_ptr<Session> session = wait.open(connection, Level::read);
    const Replay* replay = connection.replay.get();
    if (sm_name.empty())
      sm.named = profile_of_banner(replay ? replay->visit().sm_banner : lab::banner_of_lab_sm());
    sm.sa_is_nvidias =
        is_nvidias_sm(session->client.class_port_info()[ClassPortInfo::capability_mask2]);
    Report report;
    confirm_analysis(session->fabric, strict, report.results,
                     [&] { report = analyse_tables_of(session->fabric); });
    facts.ports_moved = report.results.facts.ports_moved;
    facts.forgiven = report.results.facts.forgiven;
    add_session_facts(facts, session->client);
    facts.sm = session->describe_sm();
    return report;
  }

  ExitStatus operator()() {
    if (files.size() == 1 && connection.takes_as_replay(files[0])) files.clear();
    if (wait.is_asked_for() && !files.empty()) {
      throw UsageError(
          "--wait-ready and --expect-master are for the live fabric: leave out the files");
    }
    connection.replay_after_run(!files.empty());
    if (sm_name.empty() && connection.replay) sm_name = connection.replay->visit().sm_profile;
    if (!sm_name.empty()) sm.named = parse_sm_profile(sm_name);
    const Clock::time_point start = Clock::now();
    RunFacts facts = facts_of_this_host();
    const NameMap names = read_name_map(connection.name_map);
    if (!before_files.empty()) before = read_routes_files(before_files, names).graph;
    Report report{.command = "routes"};
    try {
      report = files.empty() ? analyse_fabric(facts) : analyse_files(names);
    } catch (const WrongMaster& wrong) {
      report.results = wrong.results();
    } catch (const CouldNotTest& error) {
      add_error(report.results, run_step::complete, error.what());
    }
    facts.strict = strict;
    facts.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    report.results.facts = facts;
    connection.note_replay(report.results);
    return reports.publish(report);
  }
};

const CommandRegistration routes_command(
    {"routes", "Find credit loops and idle links in the live routes, or in saved ones. Read-only",
     "  ibconform routes --html routes.html\n"
     "  ibconform routes --before routes.json\n"
     "  ibconform routes opensm-subnet.lst opensm-lfts.dump",
     action_of<RoutesCommand>});

}  // namespace
}  // namespace ibconform
