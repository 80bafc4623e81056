#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/formats/inventory_file.h"
#include "tools/ibconform/cli/check_flags.h"
#include "tools/ibconform/cli/host_flags.h"

namespace ibconform {
namespace {

struct AuditCommand {
  std::string record_path;
  CheckFlags checks;
  WaitReady wait;
  ReportFlags reports;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags.add("record", record_path, "Any file that diff reads; without it, the live fabric")
        .value_name("FILE");
    checks.declare_without_changes(flags);
    wait.declare(flags);
    reports.declare(flags);
    connection.declare(flags);
    connection.declare_no_routes(flags);
  }

  void read_inputs() {
    if (wait.is_asked_for() && !record_path.empty())
      throw UsageError(
          "--wait-ready and --expect-master are for the live fabric: leave out the file");
    checks.options.only = [](const CaseResult& each) { return each.check.scope == Scope::fabric; };
    checks.options.tells_inferences = true;
    validate_selection(checks.options);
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

  ExitStatus operator()() {
    read_inputs();
    Report report = record_path.empty() ? audit_fabric() : audit_record();
    report.command = "audit";
    checks.compare_with_baseline(report);
    return reports.publish(report);
  }
};

Action declare_audit(Flags& flags) {
  const auto command = std::make_shared<AuditCommand>();
  command->declare(flags);
  return [command] { return (*command)(); };
}

const CommandRegistration audit_command(
    {"audit", "Say whether the fabric is as it should be, live or from a record. Read-only",
     "  ibconform audit --smkey-file key\n"
     "  ibconform audit fabric.json --strict --html audit.html\n"
     "  ibnetdiscover | ibconform audit -",
     declare_audit});

}  // namespace
}  // namespace ibconform
