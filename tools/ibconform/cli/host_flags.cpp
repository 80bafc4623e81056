#include "tools/ibconform/cli/host_flags.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "harness/base/files.h"
#include "harness/base/hostlist.h"
#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/runner/run.h"

namespace ibconform {
namespace {

std::string file_name_part(std::string text) {
  std::ranges::replace_if(
      text,
      [](unsigned char letter) { return !std::isalnum(letter) && letter != '-' && letter != '.'; },
      '_');
  if (text.starts_with('.')) text[0] = '_';
  return text;
}

// A host that is run once for each of its ports gets a file for each.
std::string port_suffix(const ConnectionFlags& connection) {
  std::string suffix;
  if (!connection.device.empty()) suffix += '_' + connection.device;
  if (connection.port) suffix += '_' + std::to_string(*connection.port);
  if (!connection.port_guid.empty()) suffix += '_' + connection.port_guid;
  return suffix;
}

// A launcher starts all hosts in the same instant. This spreads their first requests over one gap.
void wait_for_turn(World& world, double own_rate) {
  const std::chrono::duration<double> gap(1 / own_rate);
  world.sleep_for(std::chrono::ceil<Clock::duration>(gap * world.random() / UINT32_MAX));
}

}  // namespace

void HostFlags::declare(Flags& flags) {
  flags
      .add("--hosts", given_count,
           "Share the rate among this many hosts (default: srun's tasks, or 1)")
      .between(1, most_hosts);
  flags.add("--results-dir", results_folder, "Write JSON results to DIR/HOST.json, for merge")
      .value_name("DIR");
  flags.add("--host-name", given_name, "This host's name in reports (default: Slurm's, or its own)")
      .value_name("NAME");
}

unsigned HostFlags::count() const {
  if (given_count) return *given_count;
  // Only srun sets this one. A batch script, which runs once, has SLURM_NTASKS too.
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (tasks == nullptr) return 1;
  const auto number = parse_number(trim(tasks));
  if (!number || *number == 0 || *number > most_hosts) {
    throw UsageError(
        fmt::format("SLURM_STEP_NUM_TASKS is not from 1 to {}; give --hosts", most_hosts));
  }
  return *number;
}

std::string HostFlags::name() const {
  if (!trim(given_name).empty()) return printable(trim(given_name));
  const char* node = std::getenv("SLURMD_NODENAME");
  return node != nullptr && *node != 0 ? printable(node) : facts_of_this_host().host;
}

void HostFlags::apply(ConnectionFlags& connection, ReportFlags& reports) const {
  if (count() > 1) connection.request_rate = connection.fixed_rate() / count();
  if (results_folder.empty()) return;
  if (!reports.json.empty()) throw UsageError("give --json or --results-dir, not both");
  std::error_code error;
  std::filesystem::create_directories(results_folder, error);
  if (error) throw UsageError(fmt::format("cannot make {}: {}", results_folder, error.message()));
  reports.json = results_folder + '/' + file_name_part(name() + port_suffix(connection)) + ".json";
  require_writable(reports.json);
}

Report HostFlags::visit(const ConnectionFlags& connection, const WaitReady& wait,
                        const ReportFlags& reports, Level level,
                        const std::function<void(Session&, Report&)>& work) const {
  if (count() > 1 && !connection.replay) wait_for_turn(*connection.world, connection.fixed_rate());
  Report report;
  try {
    const std::unique_ptr<Session> session = wait.open(connection, level);
    catch_interrupts();
    const std::string sm = session->describe_sm();
    if (!reports.quiet) reports.print(session->describe(sm));
    work(*session, report);
    report.results.facts.sm = sm;
  } catch (const WrongMaster& wrong) {
    report.results = wrong.results();
  } catch (const CouldNotTest& error) {
    report.results = unreachable(error.what());
  }
  report.results.facts.host = name();
  connection.note_replay(report.results);
  return report;
}

}  // namespace ibconform
