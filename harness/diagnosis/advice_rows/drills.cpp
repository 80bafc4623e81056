// What must hold after each step of a drill. Where one of the SM's options is to blame, the drill
// gives the finding a remedy of its own.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

const std::vector<Advice> drills_advice = {
    {.checks = "drill.alive",
     .why = "An SM that dies of an event leaves the fabric unmanaged just when it changes.",
     .remedy = "Read the end of that SM's log, which `--keep DIR` saves, and report the crash to "
               "its maker with the drill."},
    {.checks = "drill.settles",
     .why = "Until the master ends a sweep, new cables are not routed and hosts get no answers.",
     .remedy = "Read the master's log from that step on, for a sweep that fails or starts again "
               "and again. `--keep DIR` saves the SM's log."},
    {.checks = "drill.master",
     .symptoms = "a second master",
     .remedy = "Give every SM the same `sm_key` in opensm.conf. If they have it, read the log of "
               "each, which `--keep DIR` saves."},
    {.checks = "drill.master",
     .why = "With no master, or two, the fabric is not managed; with the wrong one, it runs on the "
            "wrong files.",
     .remedy = "Read the log of each SM from that step on, for what it made of the others. "
               "`--keep DIR` saves the logs."},
    {.checks = "drill.ports",
     .why = "A port that stays short of Active, or that asks the old master, is out of the fabric.",
     .remedy = "Look for the port in the master's log, and compare `m_key` in each SM's "
               "opensm.conf. `--keep DIR` saves the SM's log."},
    {.checks = "drill.lids",
     .symptoms = "a master goes back to the LIDs in its cache",
     .remedy = "Delete the guid2lid file of an SM before you start it, if another has been master "
               "meanwhile. It then keeps the LIDs that the ports hold."},
    {.checks = "drill.lids",
     .why = "Connections break when a port gets another LID.",
     .remedy = "Give every SM the same `lmc` in opensm.conf. If they have it, look for the port in "
               "the master's log, which `--keep DIR` saves."},
    {.checks = "drill.pkeys",
     .why = "A port that loses a P_Key, or gets it at another index, loses its connections in that "
            "partition.",
     .remedy =
         "Give every SM the same `allow_both_pkeys` in opensm.conf. If they have it, look for "
         "P_Key errors in the master's log, which `--keep DIR` saves."},
    {.checks = "drill.configuration",
     .symptoms = "configuration not followed",
     .sentence = "{object}: {actual}",
     .why = "A drill with an option that the SM does not follow tests something else.",
     .remedy = "Correct that `set` in the drill."},
    {.checks = "drill.configuration",
     .symptoms = "an option was never in force",
     .sentence = "The drill sets {object}, but {actual}",
     .why = "The steps after it were played under the old value.",
     .remedy = "Put `restart @master` after that `set` in the drill."},
    {.checks = "drill.configuration",
     .why = "An SM that follows its files only at start-up undoes them at the first event.",
     .remedy = "Look for the port in the master's log from that step on, and report it to the SM's "
               "maker with the drill. `--keep DIR` saves the SM's log."},
    {.checks = "drill.routes",
     .why = "Hosts that are still cabled together must still reach each other, without deadlock.",
     .remedy = "Look in the master's log for a routing engine that gave up, and for queries about "
               "paths that it refused. `--keep DIR` saves the SM's log."},
    {.checks = "drill.multicast",
     .why = "A member that the tree does not reach gets no ARP requests, so IPoIB fails there.",
     .remedy = "Look for the MLID in the master's log, and at the multicast options of the "
               "`routing_engine`. `--keep DIR` saves the SM's log."},
    {.checks = "drill.registrations",
     .symptoms = "no host can join a broadcast group",
     .why = "No host has IPoIB in that partition.",
     .remedy = "Rehearse without `--filter`: the checks of IPoIB then say why."},
    {.checks = "drill.registrations",
     .why = "Hosts that are not asked to register again stay out of their groups after a failover.",
     .remedy = "Look for the port, and for refused joins, in the master's log. `--keep DIR` saves "
               "the SM's log."},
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
};

}  // namespace ibconform
