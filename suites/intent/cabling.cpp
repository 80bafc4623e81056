// The fabric against its cabling plan. Each finding's remedy is one job for the person at the rack.
#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/cabling/work_list.h"
#include "harness/inventory/lookup/node_names.h"
#include "harness/results/report.h"
#include "harness/runner/check.h"
#include "harness/runner/note.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

using cabling::Job, cabling::PlannedCable, cabling::PlannedEnd;

// Each search for a near name goes through all the nodes that the plan does not name.
constexpr size_t most_searches_for_a_name = 20;

std::string node_text(PortAddress address) {
  return '"' + shown_name(record().owner(address), node_names()) + '"';
}

std::string node_text(const PlannedEnd& end) { return '"' + printable(end.node) + '"'; }

template <class End>
std::string port_text(const End& end) {
  return fmt::format("{} port {}", node_text(end), end.port);
}

Subject port_subject(PortAddress address) { return port_label(record(), address, node_names()); }

std::string lead_of(PortAddress address) {
  const RecordedPort* port = record().port(address);
  return port && port->peer ? "a cable to " + port_text(*port->peer) : "no link";
}

std::string row_text(const PlannedCable& row) {
  return fmt::format("{} to {}", port_text(row.ends[0]), port_text(row.ends[1]));
}

std::string lines_of(const cabling::Plan& plan, const std::vector<const PlannedCable*>& rows) {
  std::set<size_t> numbers;
  for (const PlannedCable* row : rows) numbers.insert(row->line);
  std::vector<std::string> lines;
  for (const size_t number : numbers) lines.push_back(std::to_string(number));
  return printable(plan.path) + (lines.empty() ? "" : ':' + list_of(lines, 4));
}

Finding swap_finding(const Job& job) {
  const std::string both =
      job.port.node == job.other.node
          ? fmt::format("ports {} and {} of {}", job.port.port, job.other.port, node_text(job.port))
          : port_text(job.port) + " and " + port_text(job.other);
  return {.symptom = "two cables are swapped",
          .expected = lead_of(job.other),
          .actual = lead_of(job.port),
          .affected = {port_subject(job.other)},
          .remedy = fmt::format("Swap the cables in {}.", both)};
}

Finding move_finding(const Job& job) {
  const RecordedPort* goal = record().port(job.other);
  return {.symptom = "a cable is in the wrong port",
          .expected = row_text(*job.rows[0]),
          .actual = lead_of(job.port),
          .remedy = fmt::format("Move the cable in {} to {}{}.", port_text(job.port),
                                port_text(job.other),
                                goal && goal->peer ? ", once that port's cable is out" : "")};
}

Finding absence_finding(const Job& job, const std::string& near_name) {
  const std::string name = node_text(*job.end);
  const std::string hint =
      near_name.empty() ? "" : fmt::format(" If the plan means \"{}\", correct it.", near_name);
  return {.symptom = "a node of the plan is missing",
          .object = name,
          .expected =
              job.rows.size() == 1 ? row_text(*job.rows[0]) : count_of(job.rows.size(), "cable"),
          .actual = "no node of that name",
          .remedy = fmt::format("Power {} on, and connect it as planned.{}", name, hint)};
}

Finding finding_for(const Job& job) {
  const std::string here = port_text(job.port);
  switch (job.kind) {
    case Job::Kind::swap: return swap_finding(job);
    case Job::Kind::move: return move_finding(job);
    case Job::Kind::remove:
      return {.symptom = "a cable is not in the plan",
              .expected = "no cable",
              .actual = lead_of(job.port),
              .remedy = fmt::format("Add the cable from {} to {} to the plan, or take it out if "
                                    "nothing needs it.",
                                    here, port_text(job.other))};
    case Job::Kind::connect:
      return {.symptom = "a cable is missing",
              .expected = "a cable to " + port_text(job.other),
              .actual = lead_of(job.port),
              .affected = {port_subject(job.other)},
              .remedy = fmt::format("Connect {} to {}, or reseat that cable if it is there.", here,
                                    port_text(job.other))};
    case Job::Kind::relink:
      return {
          .symptom = "a link is not as planned",
          .expected = link_text(*job.rows[0]->link),
          .actual = link_text(record().at(job.port).link()),
          .affected = {port_subject(job.other)},
          .remedy = fmt::format("The cable from {} to {} runs at {}, and should run at {}. Reseat "
                                "or replace it, or correct the plan.",
                                here, port_text(job.other), link_text(record().at(job.port).link()),
                                link_text(*job.rows[0]->link))};
    case Job::Kind::stranger:
      return {.symptom = "another node is in a planned one's place",
              .expected = "a cable to " + port_text(*job.end),
              .actual = lead_of(job.port),
              .affected = {port_subject(job.other)},
              .remedy = fmt::format("If {} at {} is {}, correct its description or the plan. If "
                                    "not, move the cable to that node.",
                                    node_text(job.other), here, node_text(*job.end))};
    case Job::Kind::no_such_port:
      return {.symptom = "the plan names a port that the node lacks",
              .expected = "port " + std::to_string(job.port.port),
              .actual = count_of(record().owner(job.port).port_count, "port"),
              .remedy = fmt::format("Correct {} in the plan.", here)};
    case Job::Kind::absent:
    case Job::Kind::second_cable: break;
  }
  return {.symptom = "the plan has two cables in one port",
          .expected = row_text(*job.rows[0]),
          .actual = "also " + row_text(*job.rows[1]),
          .remedy = fmt::format("Correct the plan, so that {} is in one cable only.", here)};
}

void require_a_record_of_cables() {
  const Inventory& fabric = record();
  if (!fabric.has_cabling) cannot_tell("the record has no cables");
  if (std::ranges::none_of(fabric.nodes, [](auto& node) { return node.description.has_value(); }))
    cannot_tell("the record has no node descriptions");
}

CHECK(Intent, Cabling, .id = "intent.cabling", .scope = Scope::fabric,
      .needs = {Need::record, Need::cabling_plan},
      .statement = "Every cable is where the plan has it, and there is no other") {
  const cabling::Plan& plan = declared(run_options().cabling_plan.get(), "Need::cabling_plan");
  require_a_record_of_cables();
  const cabling::WorkList list = cabling::work_list(plan, record(), node_names());
  if (list.cables_as_planned > 0) held();
  size_t searches = 0;
  for (const Job& job : list.jobs) {
    const bool is_absence = job.kind == Job::Kind::absent;
    const bool searches_for_a_name = is_absence && ++searches <= most_searches_for_a_name;
    Finding finding =
        is_absence
            ? absence_finding(job, searches_for_a_name
                                       ? cabling::nearest_name(job.end->node, list.unnamed_nodes)
                                       : "")
            : finding_for(job);
    if (!is_absence) finding.object = port_subject(job.port);
    finding.request = lines_of(plan, job.rows);
    report(std::move(finding));
  }
  note_unchecked("cables swapped between nodes that share a name",
                 {list.shared_names.begin(), list.shared_names.end()});
  if (std::ranges::none_of(plan.cables, [](const auto& row) { return row.link.has_value(); }))
    note(not_checked(
        "widths and speeds against the plan, which has none in a column headed `link`"));
  if (list.jobs.empty() && !list.unseen.empty()) {
    cannot_tell(fmt::format("the far end or the speed of {} cannot be seen ({})",
                            count_of(list.unseen.size(), "link"), lines_of(plan, list.unseen)));
  }
}

}  // namespace
}  // namespace ibconform
