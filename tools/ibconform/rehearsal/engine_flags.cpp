#include "tools/ibconform/rehearsal/engine_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/findings/route_findings.h"
#include "harness/routing/survey.h"
#include "reports/json/job_letters.h"
#include "tools/ibconform/cli/twin_intent.h"
#include "tools/ibconform/rehearsal/engine_files.h"
#include "tools/lab/process/pool.h"
#include "tools/lab/site/complaints.h"

namespace ibconform {
namespace {

// Of two that do equally well, the earlier is ranked first.
const std::vector<std::string> engines_for_any_fabric = {
    "minhop", "ftree", "updn", "dnup", "dfsssp", "nue", "lash", "sssp", "dor"};
// The first two need a file of the site's, and the rest are those of NVIDIA's SM.
const std::vector<std::string> other_engines = {"torus-2QoS", "file",    "ar_updn",  "ar_ftree",
                                                "ar_minhop",  "ar_dor",  "ar_torus", "dfp",
                                                "dfp2",       "kdor-hc", "chain"};

std::vector<std::string> engines_named(std::string_view list, const SmOptions& settings) {
  std::vector<std::string> all = engines_for_any_fabric;
  for (const std::string& own : settings.engines()) all.push_back(printable(own));
  const std::string torus = settings.text("torus_config");
  if (!torus.empty() && std::filesystem::exists(torus)) all.emplace_back("torus-2QoS");
  std::vector<std::string> known = all;
  known.insert(known.end(), other_engines.begin(), other_engines.end());

  std::vector<std::string> chosen;
  const auto choose = [&](const std::string& engine) {
    if (std::ranges::count(chosen, engine) == 0) chosen.push_back(engine);
  };
  for (const std::string_view word : parts_of(list, ", ")) {
    const auto found = std::ranges::find(known, lower_case(word), lower_case);
    if (lower_case(word) == "all") {
      std::ranges::for_each(all, choose);
    } else if (found != known.end()) {
      choose(*found);
    } else {
      throw UsageError(
          fmt::format("--engines: there is no engine '{}'. Give all, or some of {}, torus-2QoS",
                      printable(word), fmt::join(engines_for_any_fabric, ", ")));
    }
  }
  if (chosen.empty()) throw UsageError("--engines names no engine");
  return chosen;
}

// What `route.hosts` and `route.switches` ask.
bool has_whole_routes(const routing::Graph& graph) {
  using routing::End;
  const auto is_needed = [](const End& from, const End& to) {
    return (from.is_host() && to.is_host()) || from.runs_sm || to.runs_sm;
  };
  const auto goes_astray = [](const routing::RouteFault& fault) {
    return fault.end != routing::RouteEnd::no_entry;
  };
  return survey(graph, is_needed).faults.empty() &&
         std::ranges::none_of(survey(graph, [](const End&, const End&) { return true; }).faults,
                              goes_astray);
}

EngineTrial trial_of(const RoutedTwin& routed, const RoutedTwin& today) {
  const routing::Figures& figures = routed.figures;
  const routing::Movement movement = moved_routes(today.graph, routed.graph);
  return {.name = routed.engine,
          .outcome = EngineTrial::Outcome::routed,
          .routed_by = routed.engine,
          .deadlock = routed.deadlock,
          .broken_routes = routed.broken_routes(),
          .is_whole = routed.broken_routes() == 0 && figures.hosts == today.figures.hosts &&
                      has_whole_routes(routed.graph),
          .bandwidth = figures.random_bandwidth,
          .busiest_link = figures.busiest == routing::none
                              ? ""
                              : link_name(routed.graph, routed.graph.ports()[figures.busiest].at),
          .overload = figures.overload(),
          .mean_hops = figures.mean_hops,
          .most_hops = figures.most_hops,
          .routes = movement.routes,
          .routes_moved = movement.routes_moved};
}

// It runs on the very text that the user is given.
lab::Blueprint twin_with(const EngineFiles& files, lab::Blueprint twin) {
  const lab::Path folder = "engine";
  for (const auto& [name, content] : files.files) twin.files[folder / name] = content;
  twin.site =
      lab::parse_sm_config({engine_options_name, files.files.at(engine_options_name)}, folder);
  twin.settings = twin.site.settings;
  twin.qos_policy.clear();
  twin.standbys.clear();
  return twin;
}

EngineTrial try_engine(const EngineFiles& files, const Choosing& setting,
                       const std::string& label) {
  lab::Lab lab(twin_with(files, setting.twin), setting.options_for(label));
  lab.start();
  const std::vector<lab::Remark> remarks = lab::remarks_in(lab.first_sm().said());
  const std::string ran = printable(lab::routing_engine_that_ran(setting.site, remarks));
  if (ran.empty()) return {.reason = "the SM has not said which engine routed"};
  if (ran == files.engine)
    return trial_of(read_routes(lab, setting.site, setting.name_map), setting.today);
  const auto why = std::ranges::find(remarks, lab::Topic::gave_way, &lab::Remark::topic);
  return {.outcome = EngineTrial::Outcome::fell_back,
          .routed_by = ran,
          .reason = why == remarks.end() ? "" : in_one_line(why->text)};
}

}  // namespace

void EngineFlags::declare(Flags& flags) {
  flags
      .add("--engines", list_, "Rank these routing engines on the twin: `all`, or as in updn,ftree")
      .value_name("LIST")
      .not_empty();
  flags
      .add("--engine-timeout", timeout_,
           "Give up on an engine after so long (default: by the twin's size)")
      .value_name("SECONDS")
      .between(1, 86'400);
  flags.add("--save-engine", folder_, "Write the files of the best engine to this folder")
      .value_name("DIR");
}

void EngineFlags::read_inputs(const lab::Blueprint& twin) {
  if (asked_for()) engines_ = engines_named(list_, twin.settings);
  if (!asked_for() && (timeout_ || !folder_.empty()))
    throw UsageError("--engine-timeout and --save-engine need --engines");
  if (folder_.empty()) return;
  const lab::Path options = lab::Path(folder_) / engine_options_name;
  std::error_code told_below;
  create_directories(options.parent_path(), told_below);
  if (exists(options, told_below) &&
      !peek_text_file(options, mebibyte).content.starts_with(engine_options_head))
    throw UsageError(
        fmt::format("--save-engine would replace {}: name another folder", options.string()));
  require_writable(options);
}

void EngineFlags::rank(const Choosing& setting, Report& report) const {
  // QoS alone makes a first sweep several times as long, and the trials share the machine.
  const lab::Clock::duration limit = timeout_
                                         ? std::chrono::seconds(*timeout_)
                                         : std::chrono::seconds(20) + 60 * setting.time_to_start;
  std::vector<EngineFiles> setups;
  for (const std::string& engine : engines_)
    std::ranges::move(files_for(engine, setting), std::back_inserter(setups));
  std::vector<lab::Job> jobs;
  for (const EngineFiles& files : setups) {
    const std::string label = fmt::format("engine-{}-{}", jobs.size() + 1, files.engine);
    jobs.push_back({[&, label] { return letter_of(try_engine(files, setting, label)); }, limit});
  }
  std::vector<EngineTrial> trials(setups.size());
  ProgressLine progress;
  size_t done = 0;
  lab::run_jobs(
      jobs, labs_at_once(setting.twin.fabric), [&](size_t index, const lab::JobOutcome& outcome) {
        EngineTrial& trial = trials[index];
        trial = outcome.failure.empty() ? engine_in(outcome.bytes)
                                        : EngineTrial{.reason = in_one_line(outcome.failure)};
        trial.name = setups[index].engine;
        trial.changes = setups[index].changes;
        trial.files = setups[index].files;
        progress.show(fmt::format("{}/{} trials: {}", ++done, jobs.size(), trial.name));
        return true;
      });
  report.engines = std::make_shared<EngineRanking>(EngineRanking{
      ranked(std::move(trials)), trial_of(setting.today, setting.today), keys_in(setting.site)});
  CaseResult result = engines_case(*report.engines);
  judge(result, setting.run.deviations);
  add_cases({.cases = {result}}, report.results);
}

void EngineFlags::save_best(const Report& report) const {
  if (folder_.empty() || !report.engines || report.engines->best() == nullptr) return;
  for (const auto& [name, content] : report.engines->best()->files) {
    const lab::Path path = lab::Path(folder_) / name;
    write_file(path, content);
    fmt::print(stderr, "Wrote {}\n", printable(path.string()));
  }
}

}  // namespace ibconform
