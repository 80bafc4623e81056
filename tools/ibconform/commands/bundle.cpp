#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "harness/anonymity/anonymise.h"
#include "harness/base/file_roles.h"
#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/bundle/bundle_file.h"
#include "harness/bundle/gzip.h"
#include "harness/bundle/recording_world.h"
#include "harness/fabric/live_deadlock.h"
#include "harness/fabric/sm_survey.h"
#include "harness/inventory/capture/capture.h"
#include "harness/runner/epilogue.h"
#include "reports/json/results_json.h"
#include "tools/ibconform/cli/check_flags.h"
#include "tools/ibconform/cli/host_flags.h"
#include "tools/ibconform/cli/other_ports.h"
#include "tools/ibconform/cli/retrace.h"
#include "tools/ibconform/cli/site_flags.h"
#include "tools/lab/sm/banner.h"

namespace ibconform {
namespace {

// An outage may stop it halfway. What goes wrong every time will do so again in a replay.
void ask_persistently(const std::function<void()>& ask) {
  constexpr unsigned most_attempts = 3;
  for (unsigned attempt = 0; attempt < most_attempts; ++attempt) {
    if (if_answered(ask).empty()) return;
  }
}

// The tables of the run serve these too.
void ask_for_other_commands(Fabric& fabric) {
  ask_persistently([&] {
    try {
      capture_inventory(fabric);
    } catch (const InconsistentTables&) {
      // It has read them several times already.
    }
  });
  ask_persistently([&] { search_for_deadlock(fabric); });
  view_from(fabric.client());
  if (interrupted()) throw Interrupted();
}

std::vector<std::string> check_ids_in(const Results& results) {
  std::set<std::string> ids;
  for (const CaseResult& each : results.cases) ids.insert(each.check.id);
  return {ids.begin(), ids.end()};
}

// An earlier bundle of that name may have been sent, and only its mapping can explain it.
void set_aside(const std::string& mapping) {
  namespace fs = std::filesystem;
  if (destination_of(mapping).is_stream || !fs::is_regular_file(mapping) || fs::is_empty(mapping))
    return;
  unsigned number = 1;
  while (fs::exists(fmt::format("{}.{}", mapping, number))) ++number;
  fs::copy_file(mapping, fmt::format("{}.{}", mapping, number));
}

void write_private_file(const std::string& path, std::string_view content) {
  const mode_t usual = umask(S_IRWXG | S_IRWXO);
  write_file(path, content);
  umask(usual);
}

struct BundleCommand {
  std::string output;
  std::string mapping;
  std::string json;
  bool anonymises = false;
  CheckFlags checks;
  SiteFlags site;
  ConnectionFlags connection;
  std::shared_ptr<RecordingWorld> recording;
  std::string cut_short_by;

  void declare(Flags& flags) {
    flags.add("-o,--output", output, "Where to write the bundle; - for standard output")
        .output()
        .required();
    flags.add("--anonymise,--anonymize", anonymises,
              "Replace names, GUIDs and all else that tells whose fabric it is");
    flags.add("--mapping", mapping, "Where to keep what was replaced (default: beside the bundle)")
        .output();
    flags.add("--json", json, "Also write the results of its run, with the real names").output();
    checks.deviations.declare(flags);
    flags.add("--seed", checks.options.seed, "Choose another sample of ports (default 1)");
    flags.add("--exhaustive", checks.options.exhaustive,
              "Ask about every port instead of a sample");
    site.declare_hardware(flags, checks.options, "Also ask every node, by read-only SMPs");
    connection.declare(flags);
    connection.declare_no_routes(flags);
  }

  void settle_mapping() {
    if (!anonymises && !mapping.empty()) throw UsageError("--mapping needs --anonymise");
    if (!anonymises || !mapping.empty()) return;
    if (destination_of(output).is_stream)
      throw UsageError("--anonymise needs --mapping FILE when the bundle goes to no file");
    mapping = output + ".mapping.json";
    require_writable(mapping);
  }

  Visit& visit() const { return recording->bundle().visit; }

  void examine(Session& session, Report& report) {
    checks.examine(session.fabric, false, report);
    visit().checks = check_ids_in(report.results);
    cut_short_by = report.results.incomplete;
    if (!cut_short_by.empty()) return;
    const VisitTime run_ended = recording->mark_time();
    try {
      renew_if_changed(session.fabric, report.results);
      ask_for_other_commands(session.fabric);
      visit().run_ended = run_ended;
    } catch (const CouldNotTest& error) {
      cut_short_by = error.what();
      visit().run_interrupted.reset();
    }
  }

  void describe_visit(const RunFacts& facts) const {
    const ClientOptions options = connection.client_options(Level::read);
    Visit& made = visit();
    made.program = facts.version;
    made.started = facts.started;
    made.host = facts.host;
    made.sm_profile = checks.deviations.names_an_sm() ? checks.known.sm.name() : "";
    made.sm_banner = lab::banner_of_lab_sm();
    made.trusted = options.key.value_or(0) != 0;
    made.hardware = checks.options.hardware;
    made.exhaustive = checks.options.exhaustive;
    made.reads_routes = options.read_routes;
    made.seed = checks.options.seed;
    made.timeout = options.timeout;
    made.request_rate = options.request_rate;
    recording->bundle().host_ports = ports_to_judge(connection);
  }

  Report make_visit() {
    recording = std::make_shared<RecordingWorld>(connection.world);
    ConnectionFlags recorded = connection;
    recorded.world = recording;
    defer_interrupts();
    Report report =
        HostFlags().visit(recorded, {}, {.quiet = true}, Level::read,
                          [this](Session& session, Report& own) { examine(session, own); });
    if (visit().checks.empty()) cut_short_by = report.results.cases.front().reason;
    if (recording->bundle().own_port.empty()) throw CouldNotTest(cut_short_by);
    describe_visit(report.results.facts);
    cover_other_ports(connection, checks, false, report);
    return report;
  }

  // Returns the size of the file.
  size_t write(Bundle& bundle) const {
    if (anonymises) {
      set_aside(mapping);
      write_private_file(mapping, anonymise(bundle, *connection.world));
    } else {
      conceal(bundle, numbered(values_in(bundle)));
    }
    const std::string text = bundle_json(bundle);
    const std::string packed = gzipped(text);
    write_file(output, packed);
    if (text.size() <= max_bundle_bytes) return packed.size();
    throw CouldNotTest(fmt::format(
        "{} was written, but unpacks to more than the {} MiB that a replay reads: try --no-routes",
        output, max_bundle_bytes / mebibyte));
  }

  void tell(const Report& report, const Bundle& bundle, size_t size) const {
    std::FILE* console = console_beside({output, json, mapping});
    fmt::print(console, "Its run: {}\nRecorded {} in {} ({} kB), with no key{}.\n",
               console_verdict(report),
               count_of(bundle.exchanges.size() + bundle.smps.size(), "request"), printable(output),
               (size + 999) / 1000, anonymises ? " and no real name or GUID" : "");
    if (anonymises) fmt::print(console, "Keep {} to yourself.\n", printable(mapping));
    if (!cut_short_by.empty())
      fmt::print(console, "The visit was cut short: {}\n", printable(cut_short_by));
    if (!bundle.visit.checks.empty())
      fmt::print(console, "Next: ibconform run --replay {}\n", printable(shell_word(output)));
  }

  ExitStatus operator()() {
    settle_mapping();
    site.read_inputs(connection, checks.options);
    checks.read_inputs(connection.name_map);
    const Report report = make_visit();
    Bundle& bundle = recording->bundle();
    const size_t size = write(bundle);
    if (!json.empty()) write_file(json, json_report(report));
    tell(report, bundle, size);
    return cut_short_by.empty() ? ExitStatus::clean : ExitStatus::could_not_test;
  }
};

const CommandRegistration bundle_command(
    {"bundle", "Record a visit to the fabric, for --replay or for the SM's maker. Read-only",
     "  ibconform bundle --smkey-file key -o fabric.bundle.gz\n"
     "  ibconform bundle --smkey-file key --anonymise -o for-vendor.bundle.gz",
     action_of<BundleCommand>});

}  // namespace
}  // namespace ibconform
