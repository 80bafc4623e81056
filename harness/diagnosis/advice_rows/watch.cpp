// What `watch` finds.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

constexpr const char* register_again =
    "Restart the program that registered it. For the SM to keep such things over a restart, set "
    "`sa_db_dump TRUE` and `sa_db_file DIR/opensm-sa.dump` in opensm.conf, where DIR is its "
    "dump_files_dir.";

const std::vector<Advice> watch_advice = {
    {.checks = "watch.*",
     .symptoms = "did not come back",
     .sentence = "{object} did not come back, and has been {actual}"},
    {.checks = "watch.memberships",
     .symptoms = "members did not join again",
     .sentence = "Members of {object} did not join again, and have been {actual}"},
    {.checks = "watch.*",
     .symptoms = "send-only members have not joined again",
     .sentence = "Send-only members of {object} have not joined again, and have been {actual}"},
    {.checks = "watch.memberships",
     .symptoms = "gone with a port that did not come back",
     .sentence = "{object} has lost members whose ports did not come back"},
    {.checks = "watch.*",
     .symptoms = "gone with a port that did not come back",
     .sentence = "{object} went with its port, which did not come back"},
    {.checks = "watch.outages",
     .sentence = "{symptom}: silent for {actual}",
     .why = "No new connection can be made while the SA is away.",
     .remedy = "Read the master's log around that time. It serves nobody while it starts, and "
               "while it computes routes."},
    {.checks = "watch.masters",
     .why = "A fabric needs one master, and standbys that can take over.",
     .remedy = "List the SMs with `saquery -s`, and read the log of the one that is named."},
    {.checks = "watch.nodes",
     .why = "A node that has not come back is out of the fabric.",
     .remedy = "Check its power and its cable with `ibstat` and `iblinkinfo`, and look for it in "
               "the master's log."},
    {.checks = "watch.pkeys",
     .symptoms = "other P_Keys under the new master",
     .sentence = "Under the new master, {object} has the P_Keys {actual} instead of {expected}",
     .remedy = "Copy the old master's partition file to the new master, and send that SIGHUP."},
    {.checks = "watch.pkeys",
     .sentence = "{object} has the P_Keys {actual} instead of {expected}",
     .why = "A port's P_Keys decide whom it can reach, and its connections use them by index.",
     .remedy = "Unless this was planned, put the earlier partition file back, and send the master "
               "SIGHUP."},
    {.checks = "watch.groups",
     .why = "Traffic to a group that has gone is dropped.",
     .remedy = "If a program made the group, restart that. If not, put the earlier partition file "
               "on the master, and send it SIGHUP."},
    {.checks = "watch.memberships",
     .why = "A host that has not joined again hears no multicast, so its IPoIB fails.",
     .remedy = "If opensm.conf has no_clients_rereg TRUE, set `no_clients_rereg FALSE` and restart "
               "the SM. If not, take the host's IPoIB interface down and up."},
    {.checks = "watch.services",
     .why = "Clients cannot find a service that is not registered.",
     .remedy = register_again},
    {.checks = "watch.subscriptions",
     .why = "A program that has lost its subscription hears of no more events.",
     .remedy = register_again},
    {.checks = "watch.*",
     .why = "Hosts cannot connect while the SA is away, nor use what it has forgotten.",
     .remedy = "Read the logs of the SMs around that time in the timeline.",
     .again = "ibconform watch --smkey-file KEY --for SECONDS"},
};

}  // namespace ibconform
