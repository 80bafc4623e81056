// What `watch` finds.
#include <array>

#include "harness/results/advice_rows/rows.h"

namespace ibconform {
namespace {

constexpr auto watch_rows = std::to_array<Advice>({
    {.checks = "watch.*",
     .findings = "did not come back: *",
     .sentence = "{object} did not come back, and has been {actual}"},
    {.checks = "watch.memberships",
     .findings = "members did not join again: *",
     .sentence = "Members of {object} did not join again, and have been {actual}"},
    {.checks = "watch.memberships",
     .findings = "gone with a port that did not come back: *",
     .sentence = "{object} has lost members whose ports did not come back"},
    {.checks = "watch.*",
     .findings = "gone with a port that did not come back: *",
     .sentence = "{object} went with its port, which did not come back"},
    {.checks = "watch.outages",
     .sentence = "{symptom}: silent for {actual}",
     .why = "No new connection can be made while the SA is away.",
     .remedy = "Read the SMs' logs around that time. A standby waits `sminfo_polling_timeout` "
               "for each of `polling_retry_number` + 2 polls before it takes over."},
    {.checks = "watch.masters",
     .why = "A fabric needs one master, and standbys that can take over.",
     .remedy = "List the SMs with `saquery -s`, read the log of the one that is named, and give "
               "all the same `sm_key`."},
    {.checks = "watch.nodes",
     .why = "A node that has not come back is out of the fabric.",
     .remedy = "Check its power and its cable with `ibstat` and `iblinkinfo`, and look for it in "
               "the master's log."},
    {.checks = "watch.groups",
     .why = "Traffic to a group that has gone is dropped.",
     .remedy = "Compare the new master's partition file with the old one's; `saquery -g` lists the "
               "groups. Restart the program that made the group."},
    {.checks = "watch.memberships",
     .why = "A host that has not joined again hears no multicast, so its IPoIB fails.",
     .remedy = "Leave `no_clients_rereg` FALSE in opensm.conf. On the host, take the IPoIB "
               "interface down and up."},
    {.checks = "watch.services",
     .why = "Clients cannot find a service that is not registered.",
     .remedy = "Restart the program that registered it; `saquery -S` lists the services. "
               "`sa_db_dump` and `sa_db_file` in opensm.conf keep them over a restart."},
    {.checks = "watch.subscriptions",
     .why = "A program that has lost its subscription hears of no more events.",
     .remedy = "Restart the program that subscribed. `sa_db_dump` and `sa_db_file` in opensm.conf "
               "keep subscriptions over a restart."},
    {.checks = "watch.*",
     .why = "Hosts cannot connect while the SA is away, nor use what it has forgotten.",
     .remedy = "Read the logs of the SMs around that time in the timeline.",
     .again = "ibconform watch --smkey-file KEY --for SECONDS"},
});

}  // namespace

std::span<const Advice> watch_advice() { return watch_rows; }

}  // namespace ibconform
