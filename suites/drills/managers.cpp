// Whether the SMs come to rest after an event, with the right one in charge of every port.
#include "harness/results/breaches.h"
#include "suites/drills/drill.h"

namespace ibconform::drills {
namespace {

using UnrestKind = lab::Unrest::Kind;

// The lab is kept from rest by none of these.
void expect_rest(const std::map<UnrestKind, const char*>& symptoms) {
  if (has_master_at_rest()) held();
  const std::optional<lab::Unrest>& unrest = moment().effect.unrest;
  if (!unrest || !symptoms.contains(unrest->kind)) return;
  std::string actual = unrest->actual;
  std::ranges::replace(actual, '\n', ' ');
  about(unrest->port).fail(symptoms.at(unrest->kind), unrest->expected, printable(actual));
}

CHECK(Drill, Alive, .id = "drill.alive", .scope = Scope::events, .needs = {Need::drill},
      .statement = "No SM dies of an event, and each ends cleanly when it is told to") {
  expect_rest({{UnrestKind::sm_died, "an SM died"}});
}

const Borrowed one_master{"fabric.master.single"};
CHECK(Drill, Master, .id = "drill.master", .scope = Scope::events, .needs = {Need::drill},
      .statement = "After an event, the SM of highest priority is the one master") {
  expect_rest({{UnrestKind::keys_differ, second_master_symptom},
               {UnrestKind::key_withheld, hidden_key_symptom},
               {UnrestKind::no_master, "no master"},
               {UnrestKind::second_master, second_master_symptom},
               {UnrestKind::wrong_master, "the master does not hand over"},
               {UnrestKind::sm_stuck, "an SM is stuck"}});
  one_master.judge();
}

const Borrowed active_ports{"fabric.ports.active"};
CHECK(Drill, Ports, .id = "drill.ports", .scope = Scope::events, .needs = {Need::drill},
      .statement = "After an event, every cabled port is Active and knows the master") {
  expect_rest({{UnrestKind::port, "a port with a link is not Active"}});
  active_ports.judge([] {
    if (!has_master_at_rest() || moment().step == 0) return;
    const Lid master = now().hardware.at(now().master()).lid;
    for (const PortAddress port : now().present) {
      if (now().sm_lids.at(port) == master) continue;
      about(port).fail("a port has another SM's LID", words("MasterSMLID {}", master),
                       words("MasterSMLID {}", now().sm_lids.at(port)));
    }
  });
}

CHECK(Drill, Settles, .id = "drill.settles", .scope = Scope::events, .needs = {Need::drill},
      .statement = "After an event, the master ends a sweep and its SA answers") {
  expect_rest({{UnrestKind::no_sweep, "the subnet does not come up"}});
  if (const auto problem = end_questions()) {
    about(now().master())
        .fail(unchecked_symptom, "whole tables that agree with each other", *problem);
  }
}
RUNS_LAST(Drill, Settles, nullptr);

}  // namespace
}  // namespace ibconform::drills
