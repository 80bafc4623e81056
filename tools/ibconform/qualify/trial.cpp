#include "tools/ibconform/qualify/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <future>
#include <sstream>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "harness/trials/qualification.h"
#include "tools/ibconform/cli/connection.h"
#include "tools/ibconform/qualify/watchdog.h"
#include "tools/lab/access/access.h"
#include "tools/lab/control/control.h"
#include "tools/lab/process/preload.h"
#include "tools/lab/sm/remarks.h"

namespace ibconform {
namespace {

bool is_of(const lab::Scenario& scenario, const CaseResult& each) {
  return (scenario.checks.empty() || is_named_by(each, scenario.checks)) &&
         !is_named_by(each, scenario.excepted) && !each.check.needs.contains(Need::drill);
}

// Whether a run has a case that both the scenario and the user ask for.
bool needs_a_run(const lab::Scenario& scenario, const std::vector<std::string>& filters) {
  const auto is_wanted = [&](const CaseResult& each) {
    return is_of(scenario, each) && (filters.empty() || is_named_by(each, filters));
  };
  return std::ranges::any_of(catalogue_entries(), [&](const CatalogueEntry& entry) {
    return entry.body && std::ranges::any_of(cases_of(entry), is_wanted);
  });
}

std::string on_one_line(const std::string& text) {
  std::istringstream lines(text);
  std::vector<std::string> parts;
  for (std::string line; std::getline(lines, line);) {
    if (!trim(line).empty()) parts.push_back(printable(lab::without_keys(trim(line))));
  }
  return fmt::format("{}", fmt::join(parts, " | "));
}

class ScenarioTrial {
 public:
  ScenarioTrial(const lab::Scenario& scenario, const TrialOptions& options)
      : scenario_(scenario), options_(options), lab_(scenario.blueprint, options.lab) {}

  Results run() && {
    const bool started = start();
    if (const auto lack = lacking_option()) return {.facts = results_.facts, .incomplete = *lack};
    if (started) {
      judge_configuration();
      if (examine()) {
        judge_routing();
        shut_down();
      }
    }
    hold_to_conventions(results_, scenario_.insisted, scenario_.advised, options_.run.deviations);
    return std::move(results_);
  }

 private:
  void add_case(const Check& check, std::vector<Finding> findings) {
    CaseResult result{.check = check, .verdict = Verdict::pass, .findings = std::move(findings)};
    judge(result, options_.run.deviations);
    if (is_reported(result, options_.run)) results_.cases.push_back(std::move(result));
  }

  void add_untold(const Check& check) {
    CaseResult result{.check = check};
    result.skip(Lack::other, lab::log_not_understood);
    if (is_reported(result, options_.run)) results_.cases.push_back(std::move(result));
  }

  Finding about_sm(const std::string& symptom, const std::string& expected,
                   const std::string& actual) const {
    return {.symptom = symptom,
            .object = "the SM of scenario " + scenario_.name,
            .expected = expected,
            .actual = on_one_line(actual)};
  }

  bool start() {
    std::vector<Finding> findings;
    try {
      lab_.start();
    } catch (const CouldNotTest& error) {
      findings = {about_sm("the subnet does not come up", "a subnet that is up", error.what())};
    }
    const bool started = findings.empty();
    add_case(qualify_check::starts, std::move(findings));
    return started;
  }

  std::unique_ptr<Session> open_session() const {
    ConnectionFlags connection{.device = "ibsim0",
                               .port = scenario_.blueprint.client.port,
                               .request_rate = 1e6,
                               .sa_is_ours = true};
    // Not from the lab's file, which a restart of the SM writes again.
    if (scenario_.with_key)
      connection.key = std::to_string(scenario_.blueprint.settings.number("sa_key"));
    return connection.open(Level::disruptive);
  }

  RunOptions run_options() {
    const lab::Blueprint& blueprint = scenario_.blueprint;
    RunOptions options = options_.run;
    options.exhaustive = scenario_.exhaustive;
    options.hardware = true;
    options.lab = lab::access_to(lab_);
    options.sm = std::make_shared<SmConfiguration>(options.lab->sm_files());
    options.m_key = blueprint.settings.number("m_key");
    options.inventory = std::make_shared<Inventory>(lab::inventory_promised_by(blueprint));
    return options;
  }

  // Returns why the checks did not get to their end, if they did not.
  std::string run_checks(const RunOptions& options) {
    try {
      const std::unique_ptr<Session> session = open_session();
      Results found = Run(session->fabric, options).check();
      std::ranges::move(results_.cases, std::back_inserter(found.cases));
      results_ = std::move(found);
    } catch (const CouldNotTest& error) {
      return error.what();
    }
    return std::exchange(results_.incomplete, "");
  }

  lab::SubnetManager* dead_sm() {
    const auto dead =
        std::ranges::find(lab_.managers(), lab::SmPhase::dead, &lab::SubnetManager::phase);
    return dead == lab_.managers().end() ? nullptr : &*dead;
  }

  // Returns whether the SMs came through. The checks run in a thread, as some have the lab act.
  bool examine() {
    if (!needs_a_run(scenario_, options_.run.filters)) return true;
    lab::stop_by_interrupt();
    lab_.enter(scenario_.blueprint.client);
    lab::Control control(lab_);
    Watchdog watchdog(2 * options_.patience);
    RunOptions options = run_options();
    options.only = [this](const CaseResult& each) { return is_of(scenario_, each); };
    options.progress = [&](const CaseResult&, size_t, size_t) { watchdog.feed(); };
    auto checks = std::async(std::launch::async, [&] { return run_checks(options); });
    while (checks.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      control.serve_for(std::chrono::milliseconds(50));
      if (dead_sm() != nullptr && !interrupted()) raise(SIGTERM);
    }
    const std::string problem = checks.get();
    lab::SubnetManager* dead = dead_sm();
    if (dead == nullptr && !watchdog.has_bitten()) {
      if (interrupted()) throw Interrupted();
      if (problem.empty()) {
        add_case(qualify_check::survives, {});
        return true;
      }
    }
    // These only say again that it is gone.
    std::erase_if(results_.cases, [](const CaseResult& result) {
      return result.verdict == Verdict::error && result.findings.empty();
    });
    add_case(qualify_check::survives,
             {dead != nullptr ? about_death(*dead)
                              : about_silence(watchdog.has_bitten() ? "" : problem)});
    return false;
  }

  Finding about_death(lab::SubnetManager& sm) const {
    return about_sm("the SM died", "that it keeps running", sm.last_state());
  }

  Finding about_silence(const std::string& problem) {
    lab::SubnetManager* master = lab_.master();
    return about_sm("the SM stopped answering", "that it keeps answering",
                    (problem.empty() ? "the checks made no progress" : problem) + '\n' +
                        (master != nullptr ? master->last_state() : ""));
  }

  std::optional<std::string> lacking_option() const {
    const std::vector<lab::Remark> remarks = lab::remarks_in(lab_.first_sm().said());
    const auto unknown =
        std::ranges::find(remarks, lab::Topic::unknown_option, &lab::Remark::topic);
    if (!options_.may_lack_options || unknown == remarks.end()) return std::nullopt;
    return "this OpenSM lacks an option: " + printable(unknown->text);
  }

  void judge_configuration() {
    std::vector<Finding> findings;
    const std::vector<lab::Remark> remarks = lab::remarks_in(lab_.first_sm().said());
    for (const lab::Remark& remark : remarks) {
      const auto is_in_it = [&](const std::string& words) {
        return remark.text.find(words) != std::string::npos;
      };
      if (std::ranges::any_of(scenario_.tolerated, is_in_it)) continue;
      if (remark.topic == lab::Topic::unknown_option) {
        findings.push_back(about_sm("an option is unknown", "no objection", remark.text));
      } else if (remark.topic == lab::Topic::objection) {
        findings.push_back(about_sm("configuration not followed", "no objection", remark.text));
      }
    }
    if (findings.empty() && !lab::is_understood(remarks)) {
      return add_untold(qualify_check::configuration);
    }
    add_case(qualify_check::configuration, std::move(findings));
  }

  // In every sweep, and not only in the last.
  void judge_routing() {
    const std::vector<lab::Remark> remarks = lab::remarks_in(lab_.first_sm().said());
    std::string ran = lab::routing_engine_in(remarks);
    for (const lab::Remark& remark : remarks) {
      const std::string engine = lab::routing_engine_in({remark});
      if (!engine.empty() && engine != scenario_.engine) ran = engine;
    }
    if (ran.empty() && (scenario_.engine != "none" || !lab::is_log_understood(remarks))) {
      return add_untold(qualify_check::routing);
    }
    if (ran.empty()) ran = "none";
    if (ran == scenario_.engine) return add_case(qualify_check::routing, {});
    const auto reason = std::ranges::find(remarks, lab::Topic::gave_way, &lab::Remark::topic);
    if (reason != remarks.end()) ran += ". The SM says: " + reason->text;
    add_case(qualify_check::routing, {about_sm("another engine routed", scenario_.engine, ran)});
  }

  // The standbys go first, so that none takes over.
  void shut_down() {
    std::vector<Finding> findings;
    for (auto sm = lab_.managers().rbegin(); sm != lab_.managers().rend(); ++sm) {
      if (const auto problem = sm->started() ? sm->shut_down() : std::nullopt) {
        findings.push_back(about_sm("no clean end", "exit status 0", *problem));
      }
    }
    add_case(qualify_check::ends, std::move(findings));
  }

  const lab::Scenario& scenario_;
  const TrialOptions& options_;
  lab::Lab lab_;
  Results results_{.facts = facts_of_this_host()};
};

}  // namespace

// Fresh and freed memory is filled with a pattern, so that reading either tends to show. The
// thread cache would bypass that. A build with AddressSanitizer must put up with the lab's shim.
void make_memory_errors_show() {
  setenv("MALLOC_PERTURB_", "165", 0);
  setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 0);
  setenv("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0", 0);
}

bool has_something_to_check(const lab::Scenario& scenario,
                            const std::vector<std::string>& filters) {
  const auto is_wanted = [&](const Check& check) {
    return check.scope == Scope::manager && is_named_by({check}, filters);
  };
  return needs_a_run(scenario, filters) || std::ranges::any_of(catalogue(), is_wanted);
}

Results try_scenario(const lab::Scenario& scenario, const TrialOptions& options) {
  return ScenarioTrial(scenario, options).run();
}

}  // namespace ibconform
