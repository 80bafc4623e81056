// What the SM has programmed after an event, and whether undoing the events undoes that.
#include "harness/inventory/capture/capture.h"
#include "suites/drills/drill.h"

namespace ibconform::drills {
namespace {

const Borrowed as_configured{"config.*"};
CHECK(Drill, Configuration, .id = "drill.configuration", .scope = Scope::events,
      .needs = {Need::drill},
      .statement = "After an event, the ports hold what the SM's files say") {
  as_configured.judge();
}

const Borrowed as_listed{"hardware.*"};
CHECK(Drill, HeldByHardware, .id = "drill.hardware", .scope = Scope::events, .needs = {Need::drill},
      .statement = "After an event, the hardware holds what the SA says") {
  as_listed.judge();
}

struct FirstRecord {
  Inventory inventory;
};

// These engines keep routes apart by their SLs, which therefore change with the routes.
void forget_dealt_sls(Inventory& inventory) {
  const std::string logged = the_lab().routing_engine();
  const auto deals = [](const std::string& engine) {
    return engine == "lash" || engine == "dfsssp" || engine == "nue";
  };
  if (logged.empty() ? std::ranges::none_of(now().sm.engines(), deals) : !deals(logged)) return;
  inventory.has_path_sls = false;
  for (RecordedNode& node : inventory.nodes) {
    for (RecordedPort& port : node.ports) port.settings.forget(PortInfoRecord::master_sm_sl);
  }
}

// Other checks judge what the ports hold, step by step. Here the SA need only agree with them.
void leave_out_addresses(Inventory& listed, const Inventory& first) {
  for (const PortAddress port : now().present) {
    if (!listed.port(port) || !first.port(port)) continue;
    RecordedPort& own = listed.at(port);
    const RecordedPort& held = now().hardware.at(port);
    if (own.lid == held.lid) {
      own.lid = first.at(port).lid;
      own.lmc = first.at(port).lmc;
    }
    while (own.pkeys && !own.pkeys->empty() && !is_valid(own.pkeys->back())) own.pkeys->pop_back();
    if (own.pkeys == held.pkeys) own.pkeys = first.at(port).pkeys;
  }
}

CHECK(Drill, Restored, .id = "drill.restored", .scope = Scope::events, .needs = {Need::drill},
      .statement = "Undoing the events gives the fabric that the drill began with") {
  ask_sa([](Fabric& fabric) {
    Inventory& first = remembered<FirstRecord>().inventory;
    if (moment().step == 0) return forget_dealt_sls(first = inventory_of(fabric));
    if (!now().is_as_at_first) return;
    DiffOptions options = accepted_changes();
    if (moment().engine_is_a_guess) options.ignored.insert(ChangeClass::routing);
    Inventory listed = inventory_of(fabric);
    leave_out_addresses(listed, first);
    report_all(changes_between(first, listed, options));
  });
}

}  // namespace
}  // namespace ibconform::drills
