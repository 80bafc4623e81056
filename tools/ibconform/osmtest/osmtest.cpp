#include "tools/ibconform/osmtest/osmtest.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "harness/base/file_roles.h"
#include "harness/base/interrupt.h"
#include "harness/base/standard_input.h"
#include "harness/base/text.h"
#include "harness/inventory/capture/capture.h"
#include "harness/results/catalogue.h"
#include "harness/runner/epilogue.h"
#include "harness/sa/safety.h"
#include "harness/transport/port_choice.h"
#include "tools/ibconform/cli/deviation_flags.h"
#include "tools/lab/sm/banner.h"

namespace ibconform {
namespace {

const DeclaredCheck create_step({.id = "osmtest.create", .statement = "The inventory is written"});
const DeclaredCheck stress_step({.id = "osmtest.stress",
                                 .statement = "Each of many queries is answered"});
const DeclaredCheck trap_step({.id = "osmtest.trap",
                               .statement = "A port that comes or goes is reported"});
const DeclaredCheck paths_step(
    {.id = "osmtest.paths",
     .statement = "All pairs of ports have the paths that the inventory lists"});

struct Flow {
  std::string letter;
  std::string name;  // As in osmtest's verdict line.
  Level level;
  std::vector<std::string> checks;  // Globs; none means all.

  bool validates() const { return letter == "v" || letter == "a"; }
};

Flow flow_of(const std::string& letter) {
  const std::vector<Flow> flows = {
      {"c", "Create Inventory", Level::read},
      {"v", "Validate Inventory", Level::read},
      {"a", "All Validations", Level::write},
      {"s", "Services Registration", Level::write, {"service.*"}},
      {"e", "Event Forwarding", Level::write, {"inform.*", "report.*"}},
      {"m", "Multicast", Level::write, {"mcast.*"}},
      {"q", "QoS: VLArb and SLtoVL", Level::read, {"vlarb.*", "sl2vl.*"}},
      {"t", "Trap 64/65", Level::write},
      {"f", "Stress SA", Level::disruptive}};
  const auto flow = std::ranges::find(flows, letter, &Flow::letter);
  if (flow == flows.end()) throw UsageError("no such flow: " + letter + "; see --help");
  return *flow;
}

bool is_log_file(const std::string& path) {
  return !path.empty() && path != "-" && path != "stdout";
}

// Sends standard output to the end of a file for as long as it lives.
class LogFile {
 public:
  explicit LogFile(const std::string& path) {
    if (!is_log_file(path)) return;
    std::FILE* file = std::fopen(path.c_str(), "ae");
    if (!file) throw UsageError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
    saved_ = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    std::fclose(file);
  }
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile() {
    if (saved_ < 0) return;
    std::fflush(stdout);
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_ = -1;
};

class Osmtest {
 public:
  Osmtest(OsmtestArguments arguments, Flow flow)
      : arguments_(std::move(arguments)), flow_(std::move(flow)) {}

  ExitStatus run() {
    require_level();
    settle_files();
    read_inputs();
    const LogFile log(arguments_.log_file);
    Report report{.command = "osmtest"};
    try {
      // A flow that only reads never writes, whatever it is allowed.
      session_ =
          arguments_.connection.open(flow_.level == Level::read ? Level::read : arguments_.level);
      catch_interrupts();
      say(session_->describe());
      report.results = results_of_flow();
    } catch (const CouldNotTest& error) {
      report.results = unreachable(error.what());
    }
    return arguments_.reports.publish(report);
  }

 private:
  static void say(const std::string& text) {
    fmt::print("{}\n", trim(text));
    std::fflush(stdout);
  }

  void require_level() const {
    if (arguments_.level < flow_.level) {
      throw UsageError(
          fmt::format("flow {} {}, so it needs {}; flows c, v and q only read", flow_.letter,
                      flow_.level == Level::write ? "writes to the SA" : "loads the SA",
                      flag_for(flow_.level)));
    }
    if (arguments_.multicast_mode >= 3 && (flow_.letter == "m" || flow_.letter == "a") &&
        arguments_.level < Level::disruptive) {
      throw UsageError("-M3 and -M4 take every free MLID, so they need --disruptive");
    }
  }

  // What the other commands' flags do by themselves.
  void settle_files() const {
    protect_input(arguments_.connection.key_file);
    if (flow_.letter == "c") {
      require_writable(arguments_.inventory);
    } else {
      protect_input(arguments_.inventory);
      require_one_standard_input({arguments_.inventory, arguments_.connection.key_file});
    }
    for (const std::string& report : {arguments_.reports.junit, arguments_.reports.json}) {
      if (!report.empty()) require_writable(report);
    }
    if (is_log_file(arguments_.log_file)) reserve_output(arguments_.log_file);
  }

  void read_inputs() {
    options_.filters = flow_.checks;
    options_.deviations = DeviationFlags().for_sm(lab::banner_of_lab_sm()).entries;
    if (!flow_.validates()) return;
    const TextFile file = read_text_file(arguments_.inventory, max_osmtest_dat_bytes);
    inventory_ = std::make_shared<Inventory>(inventory_of_osmtest_dat(file));
    if (!arguments_.with_paths) return;
    recorded_ = parse_osmtest_dat(file);
    if (recorded_->paths.empty()) {
      throw UsageError(arguments_.inventory + " lists no paths; give -d1 to do without them");
    }
  }

  Results results_of_flow() {
    Fabric& fabric = session_->fabric;
    if (flow_.letter == "c") {
      return alone(step(create_step, [&](auto&) { create(); }));
    }
    if (flow_.letter == "f") {
      return alone(step(stress_step, [&](auto& result) {
        stress_serially(fabric, arguments_.stress_kind, result);
      }));
    }
    if (flow_.letter == "t") {
      return alone(step(trap_step, [&](auto& result) {
        await_port_trap(session_->client, std::chrono::seconds(arguments_.wait_seconds), result);
      }));
    }
    if (inventory_) {
      // The file does not say who recorded it. osmtest takes it to be this port.
      inventory_->recorded_by = viewpoint_of(session_->client);
      inventory_->recorded_by->trusted = false;
      options_.inventory = inventory_;
    }
    Results results = Run(fabric, options_).check();
    if (recorded_ && results.incomplete.empty()) {
      results.cases.push_back(step(paths_step, [&](CaseResult& result) {
        say(all_pairs_cost(fabric).describe());
        result.findings = compare_all_pairs(fabric, *recorded_);
      }));
      sort_by_check(results);
    }
    return results;
  }

  void create() {
    Fabric& fabric = session_->fabric;
    // Refuses tables that are cut short or contradict each other.
    capture_inventory(fabric, {.routing = false});
    if (arguments_.with_paths) {
      const AllPairsCost cost = all_pairs_cost(fabric);
      say(cost.describe());
      if (cost.file_bytes() > max_osmtest_dat_bytes) {
        throw UsageError(fmt::format("the limit is {} MiB of file: give -d1, or use snapshot",
                                     max_osmtest_dat_bytes / mebibyte));
      }
    }
    write_file(arguments_.inventory, record_osmtest_dat(fabric, arguments_.with_paths));
  }

  CaseResult step(const Check& check, const std::function<void(CaseResult&)>& work) {
    CaseResult result{check};
    result.check.level = flow_.level;
    const auto start = Clock::now();
    const size_t requests_before = session_->client.traffic().requests;
    try {
      work(result);
      result.verdict = result.findings.empty() ? Verdict::pass : Verdict::fail;
    } catch (const CouldNotTest& error) {
      result.reason = error.what();
    }
    result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    result.requests = session_->client.traffic().requests - requests_before;
    return result;
  }

  Results alone(const CaseResult& result) {
    Results results{facts_of_this_host(), {result}};
    results.facts.seconds = result.seconds;
    finish_run(&session_->client, options_, results);
    return results;
  }

  OsmtestArguments arguments_;
  Flow flow_;
  RunOptions options_;
  std::shared_ptr<Inventory> inventory_;
  std::optional<OsmtestDat> recorded_;
  std::unique_ptr<Session> session_;
};

ExitStatus list_local_ports() {
  std::vector<HostPort> ports = list_ports();
  std::erase_if(ports, [](const HostPort& port) { return !port.infiniband; });
  if (ports.empty()) throw CouldNotTest("this host has no InfiniBand port");
  for (const HostPort& port : ports) {
    const LocalPort& local = port.local;
    fmt::print("{} {} LID {} {}\n", to_text(local.gid.guid), printable(local.name()),
               to_text(local.lid), to_text(port.state));
  }
  return ExitStatus::clean;
}

}  // namespace

ExitStatus osmtest(const std::vector<std::string>& words) {
  const OsmtestArguments arguments = parse_osmtest_arguments(words);
  if (arguments.help) {
    fmt::print("Usage: ibconform osmtest [OPTIONS]\n\n{}\n{}", osmtest_flags, osmtest_help_ending);
    return ExitStatus::clean;
  }
  if (arguments.list_ports) return list_local_ports();

  const Flow flow = flow_of(arguments.flow);
  const auto print_verdict = [&](bool passed) {
    fmt::print("OSMTEST: TEST \"{}\" {}\n", flow.name, passed ? "PASS" : "FAIL");
  };
  try {
    const ExitStatus status = Osmtest(arguments, flow).run();
    print_verdict(status == ExitStatus::clean && lost_outputs().empty());
    return status;
  } catch (const std::exception&) {
    print_verdict(false);
    throw;
  }
}

}  // namespace ibconform
