// What must hold after each step of a drill.
#include <array>

#include "harness/results/advice_rows/rows.h"

namespace ibconform {
namespace {

constexpr auto drills_rows = std::to_array<Advice>({
    {.checks = "drill.alive",
     .why = "An SM that dies of an event leaves the fabric unmanaged just when it changes.",
     .remedy = "Read the end of that SM's log, which `--keep DIR` saves, and report the crash to "
               "its maker with the drill."},
    {.checks = "drill.settles",
     .why = "Until the master ends a sweep, new cables are not routed and hosts get no answers.",
     .remedy = "Read the master's log from that step on, for a sweep that fails or starts again "
               "and again. `--keep DIR` saves the SM's log."},
    {.checks = "drill.master",
     .why = "With no master, or two, the fabric is not managed; with the wrong one, it runs on the "
            "wrong files.",
     .remedy = "Give every SM the same `sm_key`, `sa_key` and `m_key`, and another `sm_priority`, "
               "in opensm.conf. `--keep DIR` saves the SM's log."},
    {.checks = "drill.ports",
     .why = "A port that stays short of Active, or that asks the old master, is out of the fabric.",
     .remedy = "Look for the port in the master's log, and compare `m_key` in each SM's "
               "opensm.conf. `--keep DIR` saves the SM's log."},
    {.checks = "drill.lids",
     .why = "Connections break when a port gets another LID.",
     .remedy = "Leave `reassign_lids` FALSE and give every SM the same `lmc` in opensm.conf. Copy "
               "the guid2lid file to the standbys."},
    {.checks = "drill.pkeys",
     .why = "A port that loses a P_Key, or gets it at another index, loses its connections in that "
            "partition.",
     .remedy = "Give every SM the same partition file, and look for P_Key errors in the master's "
               "log. `--keep DIR` saves the SM's log."},
    {.checks = "drill.configuration",
     .why = "An SM that follows its files only at start-up undoes them at the first event.",
     .remedy = "Give every SM the same options and files, and look for the port in the master's "
               "log. `--keep DIR` saves the SM's log."},
    {.checks = "drill.routes",
     .why = "Hosts that are still cabled together must still reach each other, without deadlock.",
     .remedy = "Look in the master's log for a fall back to minhop. Name a second engine in "
               "`routing_engine`, such as `ftree,updn`, and check `root_guid_file`."},
    {.checks = "drill.multicast",
     .why = "A member that the tree does not reach gets no ARP requests, so IPoIB fails there.",
     .remedy = "Look for the MLID in the master's log, and at the multicast options of the "
               "`routing_engine`. `--keep DIR` saves the SM's log."},
    {.checks = "drill.registrations",
     .why = "Hosts that are not asked to register again stay out of their groups after a failover.",
     .remedy = "Leave `no_clients_rereg` and `drop_event_subscriptions` at their defaults in "
               "opensm.conf, and look for refused joins in the master's log."},
    {.checks = "drill.reports",
     .why = "A subscriber that is not told goes on using a port that has gone.",
     .remedy = "Look for the trap and the subscriber's GID in the master's log. `--keep DIR` saves "
               "the SM's log."},
    {.checks = "drill.hardware",
     .why = "The SA answers from the SM's memory, so a setting that never reached a port goes "
            "unnoticed.",
     .remedy = "Look for the node in the master's log from that step on, and report it to the SM's "
               "maker with the drill. `--keep DIR` saves the SM's log."},
    {.checks = "drill.restored",
     .why = "What does not come back after a repair stays wrong until the SM is restarted.",
     .remedy = "Look at `use_ucast_cache` in opensm.conf, and at the master's log from the last "
               "step on. `--keep DIR` saves the SM's log."},
    {.checks = "drill.*",
     .why = "What an SM does wrong after an event on the twin, it will do after the same event on "
            "the fabric.",
     .remedy = "Run that drill alone with `--keep DIR`, and read the SM's log from that step on.",
     .again = "ibconform rehearse RECORD --drill DRILL --keep DIR"},
});

}  // namespace

std::span<const Advice> drills_advice() { return drills_rows; }

}  // namespace ibconform
