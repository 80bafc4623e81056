// LinkRecords against themselves and the ports at their ends.
#include "harness/runner/check.h"
#include "harness/wire/link.h"
#include "suites/support/port_keys.h"
#include "suites/support/record_queries.h"

namespace ibconform {
namespace {

using Link = LinkRecord;

std::span<const Link> all_links() {
  return need_visible(fabric().all<Link>(), "a link that this port can see");
}

About about_link(const Link& link) {
  return About([&link] { return label(near_end(link)) + " to " + label(far_end(link)); })
      .in(Link::layout);
}

CHECK(Links, Mirror, .id = "link.mirror",
      .statement = "Each link has a LinkRecord in either direction") {
  for (const Link& link : all_links()) {
    const PortId far = far_end(link);
    const Link* back = fabric().link_from(far.lid, far.port);
    about_link(link).expect(back && far_end(*back) == near_end(link) && far != near_end(link),
                            "no link back", "a record from the far end to the near one", [&] {
                              return back ? "one to " + label(far_end(*back)).text() : "none";
                            });
  }
}

void expect_ends_agree(const About& link, const Port& near, const Port& far) {
  const auto differs = [&](std::string_view what, const std::string& here,
                           const std::string& there) {
    link.fail(words("{} differs between the ends of a link", what), here + " at both",
              there + " at the far end");
  };
  for (const Field* field :
       FieldList{&Port::link_width_active, &Port::neighbor_mtu, &Port::operational_vls}) {
    if (field->equal_in(near.bytes, far.bytes)) continue;
    differs(field->name, field->text_in(near.bytes), field->text_in(far.bytes));
  }
  const EndPort* near_node = fabric().find(near[Port::lid]);
  const EndPort* far_node = fabric().find(far[Port::lid]);
  if (!near_node || !far_node) return;
  const Speed speed = active_speed(near, near_node->info);
  const Speed far_speed = active_speed(far, far_node->info);
  if (speed != far_speed) differs("the speed", to_text(speed), to_text(far_speed));
}

CHECK(Links, Ends, .id = "link.ends",
      .statement = "Both ends of a link have a PortInfoRecord, and agree on how the link runs") {
  for (const Link& link : all_links()) {
    const Port* near = fabric().port(link[Link::from_lid], link[Link::from_port]);
    const Port* far = fabric().port(link[Link::to_lid], link[Link::to_port]);
    const About it = about_link(link);
    if (!near || !far) {
      it.fail("an end has no PortInfoRecord", "a record for each end",
              words("none for {}", label(near ? far_end(link) : near_end(link))));
      continue;
    }
    const PortState state = std::min((*near)[Port::port_state], (*far)[Port::port_state]);
    it.expect(state > PortState::down, "an end is down", "both ends up", state);
    if (state != PortState::active || near_end(link) >= far_end(link)) continue;
    expect_ends_agree(it, *near, *far);
  }
}

// The SM gives the switch port at the far end the same keys, so two limited members would meet.
std::vector<const EndPort*> active_full_members() {
  const PortKeys& keys = PortKeys::current();
  const auto talks = [](PKey a, PKey b) { return is_full_member(a) && can_talk(a, b); };
  std::vector<const EndPort*> members;
  for (const EndPort& end : fabric().end_ports()) {
    const auto* theirs = keys.at(id_of(end));
    if (end.is_switch() || end.info[Port::port_state] != PortState::active || !theirs) continue;
    if (std::ranges::find_first_of(*theirs, sa().local().pkeys, talks) != theirs->end())
      members.push_back(&end);
  }
  return members;
}

CHECK(Links, Complete, .id = "link.complete", .basis = Basis::convention,
      .statement = "An active port that is a full member of a partition of ours has a LinkRecord") {
  for (const EndPort* end :
       need(active_full_members(),
            "an adapter that is a full member of one of this port's partitions")) {
    about(end)
        .in(Link::layout)
        .expect(link_of(*end), "no LinkRecord", "a link from this port", "none");
  }
}

CHECK(Links, SwitchLid, .id = "link.switch_lid",
      .statement = "The links of a switch are found by its LID, however that is aligned") {
  RecordQueries queries(Link::layout);
  const auto& ports = fabric().end_ports();
  const auto found = std::ranges::find_if(ports, [](const EndPort& end) {
    return is_unaligned_switch(end.lid()) && !records_at(Link::layout, end.lid()).empty();
  });
  need(found != ports.end(), "LMC above 0, and a switch whose LID is not aligned to it");

  for (const auto* end : {&Link::from_lid, &Link::to_lid}) {
    const auto reply = sa().table(Query<Link>().where(*end, found->lid()));
    if (about(found->lid())
            .in(reply)
            .expect(!reply.ok() || !reply.table.empty(),
                    "with LMC above 0, an unaligned switch LID finds no link", "the switch's links",
                    "no records")) {
      queries.oracle().expect_answer(reply);
    }
  }
}

}  // namespace
}  // namespace ibconform
