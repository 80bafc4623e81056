// LinkRecords against themselves and the ports at their ends.
#include "harness/runner/check.h"
#include "harness/wire/link.h"
#include "suites/support/port_keys.h"
#include "suites/support/record_queries.h"

namespace ibconform {
namespace {

using Link = LinkRecord;
using Port = PortInfoRecord;

PortId near_end(const Link& link) { return {link[Link::from_lid], link[Link::from_port]}; }
PortId far_end(const Link& link) { return {link[Link::to_lid], link[Link::to_port]}; }

std::span<const Link> all_links() {
  const auto links = fabric().all<Link>();
  if (links.empty()) skip("needs a link that this port can see");
  return links;
}

void report_link(const Link& link, std::string symptom, std::string expected, std::string actual) {
  report({.symptom = std::move(symptom),
          .request = "GetTable(LinkRecord)",
          .object = label(near_end(link)) + " to " + label(far_end(link)),
          .expected = std::move(expected),
          .actual = std::move(actual)});
}

CHECK(Links, Mirror, .id = "link.mirror",
      .statement = "Each link has a LinkRecord in either direction") {
  for (const Link& link : all_links()) {
    const PortId far = far_end(link);
    const Link* back = fabric().link_from(far.lid, far.number);
    if (back && far_end(*back) == near_end(link) && far != near_end(link)) {
      held();
    } else {
      report_link(link, "no link back", "a record from the far end to the near one",
                  back ? "one to " + label(far_end(*back)) : "none");
    }
  }
}

void expect_same_at_both_ends(const Link& link, const Port& near, const Port& far) {
  const std::array<const Field*, 3> negotiated = {&Port::link_width_active, &Port::neighbor_mtu,
                                                  &Port::operational_vls};
  for (const Field* field : negotiated) {
    if (field->equal_in(near.bytes, far.bytes)) continue;
    report_link(link, std::string(field->name) + " differs between the ends of a link",
                field->text_in(near.bytes) + " at both",
                field->text_in(far.bytes) + " at the far end");
  }
  const EndPort* near_node = fabric().find(near[Port::lid]);
  const EndPort* far_node = fabric().find(far[Port::lid]);
  if (!near_node || !far_node) return;
  const Speed speed = active_speed(near, near_node->info);
  const Speed far_speed = active_speed(far, far_node->info);
  if (speed != far_speed) {
    report_link(link, "the speed differs between the ends of a link", to_text(speed) + " at both",
                to_text(far_speed) + " at the far end");
  }
}

CHECK(Links, Ends, .id = "link.ends",
      .statement = "Both ends of a link have a PortInfoRecord, and agree on how the link runs") {
  for (const Link& link : all_links()) {
    const Port* near = fabric().port(link[Link::from_lid], link[Link::from_port]);
    const Port* far = fabric().port(link[Link::to_lid], link[Link::to_port]);
    if (!near || !far) {
      report_link(link, "an end has no PortInfoRecord", "a record for each end",
                  "none for " + label(near ? far_end(link) : near_end(link)));
      continue;
    }
    held();
    const PortState state = std::min((*near)[Port::port_state], (*far)[Port::port_state]);
    if (state <= PortState::down) {
      report_link(link, "an end is down", "both ends up", to_text(state));
    } else if (state == PortState::active && near_end(link) < far_end(link)) {
      expect_same_at_both_ends(link, *near, *far);
    }
  }
}

CHECK(Links, Complete, .id = "link.complete", .basis = Basis::convention,
      .statement = "An active port that is a full member of a partition of ours has a LinkRecord") {
  // The SM gives the switch port at the far end the same keys, so two limited members would meet.
  const PortKeys& keys = PortKeys::current();
  const std::vector<PKey>& ours = sa().local().pkeys;
  bool found = false;
  for (const EndPort& end : fabric().end_ports()) {
    const auto* theirs = keys.at(id_of(end));
    if (end.is_switch() || end.info[Port::port_state] != PortState::active || !theirs) continue;
    const auto talks = [](PKey a, PKey b) { return is_full_member(a) && can_talk(a, b); };
    if (std::ranges::find_first_of(*theirs, ours, talks) == theirs->end()) continue;
    found = true;
    if (fabric().link_from(end.lid(), end.number())) {
      held();
      continue;
    }
    report({.symptom = "no LinkRecord",
            .request = "GetTable(LinkRecord)",
            .object = fabric().label(end),
            .expected = "a link from this port",
            .actual = "none"});
  }
  if (!found) skip("needs an adapter that is a full member of one of this port's partitions");
}

void expect_links_of_switch(const FilterOracle& oracle, const AnyReply& reply, Lid lid) {
  if (reply.ok() && reply.table.empty()) {
    return report({.symptom = "with LMC above 0, an unaligned switch LID finds no link",
                   .request = reply.request.describe(),
                   .object = fabric().label(lid),
                   .expected = "the switch's links",
                   .actual = "no records"});
  }
  oracle.expect_answer(reply);
}

CHECK(Links, SwitchLid, .id = "link.switch_lid",
      .statement = "The links of a switch are found by its LID, however that is aligned") {
  RecordQueries queries(Link::layout);
  const auto& ports = fabric().end_ports();
  const auto found = std::ranges::find_if(ports, [](const EndPort& end) {
    return is_unaligned_switch(end.lid()) && !records_at(Link::layout, end.lid()).empty();
  });
  if (found == ports.end()) skip("needs LMC above 0, and a switch whose LID is not aligned to it");

  for (const auto* end : {&Link::from_lid, &Link::to_lid}) {
    expect_links_of_switch(queries.oracle(), sa().table(Query<Link>().where(*end, found->lid())),
                           found->lid());
  }
}

}  // namespace
}  // namespace ibconform
