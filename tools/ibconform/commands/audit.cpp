#include <fmt/core.h>

#include <filesystem>

#include "harness/base/text.h"
#include "harness/intent/draft.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "tools/ibconform/cli/check_flags.h"
#include "tools/ibconform/cli/host_flags.h"
#include "tools/ibconform/cli/partition_names.h"
#include "tools/ibconform/cli/site_flags.h"

namespace ibconform {
namespace {

struct AuditCommand {
  std::string record_path;
  std::string draft;
  CheckFlags checks;
  SiteFlags site;
  WaitReady wait;
  ReportFlags reports;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags.add("record", record_path, "Any file that diff reads; without it, the live fabric")
        .value_name("FILE");
    checks.declare_without_changes(flags);
    flags.add("--draft", draft, "Check nothing, but write the intent that the fabric meets")
        .output();
    site.declare(flags, checks.options,
                 "Hold the ports themselves to those files, by read-only SMPs");
    wait.declare(flags);
    reports.declare(flags);
    connection.declare(flags);
    connection.declare_no_routes(flags);
    connection.declare_replay(flags);
  }

  void read_inputs() {
    if (connection.takes_as_replay(record_path)) record_path.clear();
    if (wait.is_asked_for() && !record_path.empty())
      throw UsageError(
          "--wait-ready and --expect-master are for the live fabric: leave out the file");
    if (checks.options.hardware && (!record_path.empty() || !site.has_files()))
      throw UsageError("--hardware is for the live fabric, with --opensm-config or --partitions");
    checks.options.only = [has_files = site.has_files()](const CaseResult& each) {
      return each.check.scope == Scope::fabric ||
             (has_files && each.check.scope == Scope::configuration);
    };
    checks.options.tells_inferences = true;
    validate_selection(checks.options);
    if (draft.empty()) {
      connection.replay_from_start(!record_path.empty());
    } else {
      connection.replay_after_run(!record_path.empty());
    }
    site.read_inputs(connection, checks.options);
    checks.follow(connection.replay);
    checks.partition_names =
        partition_names_of(checks.options.sm.get(), record_path.empty() && !connection.replay);
    checks.read_inputs(connection.name_map);
    checks.require_baseline_of("audit");
  }

  Report audit_record() const {
    const auto record = std::make_shared<const Inventory>(read_inventory(record_path));
    if (!reports.quiet)
      reports.print(fmt::format("{}: {}\n", printable(record->origin), record->summary()));
    Report report;
    checks.examine(record, !reports.html.empty(), report);
    return report;
  }

  Report audit_fabric() const {
    return HostFlags().visit(connection, wait, reports, Level::read,
                             [this](Session& session, Report& report) {
                               checks.examine(session.fabric, !reports.html.empty(), report);
                             });
  }

  void require_no_edits_in_draft() const {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(draft, absent) ||
        std::filesystem::equivalent(draft, "/dev/stdout", absent))
      return;
    const std::string text = peek_text_file(draft, 16 * mebibyte).content;
    if (text.empty() || intent::is_untouched_draft(text)) return;
    throw UsageError(fmt::format(
        "{} has been edited, or is no draft: give --draft another name, or remove the file",
        draft));
  }

  ExitStatus write_draft() const {
    if (checks.has_expectations() ||
        !(reports.json + reports.junit + reports.html + reports.prometheus).empty())
      throw UsageError("--draft checks nothing, so it goes with no --intent, --cabling or report");
    require_no_edits_in_draft();
    const Inventory fabric = record_path.empty()
                                 ? capture_inventory(wait.open(connection, Level::read)->fabric)
                                 : read_inventory(record_path);
    write_file(draft, intent::draft_of(fabric, checks.options.diff_options->names,
                                       checks.partition_names));
    if (!reports.quiet)
      fmt::print(stderr, "Drafted the intent of {} ({}). Correct it, and give it to --intent.\n",
                 printable(fabric.origin), fabric.summary());
    return ExitStatus::clean;
  }

  ExitStatus operator()() {
    read_inputs();
    if (!draft.empty()) return write_draft();
    Report report = record_path.empty() ? audit_fabric() : audit_record();
    report.command = "audit";
    checks.compare_with_baseline(report);
    return reports.publish(report);
  }
};

const CommandRegistration audit_command(
    {"audit", "Say whether the fabric is as it should be, live or from a record. Read-only",
     "  ibconform audit --smkey-file key\n"
     "  ibconform audit fabric.json --intent site.toml --html audit.html\n"
     "  ibnetdiscover | ibconform audit -",
     action_of<AuditCommand>});

}  // namespace
}  // namespace ibconform
