// How the SA answers.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

const std::vector<Advice> sa_advice = {
    {.checks = "host.*",
     .why = "This host cannot connect to others unless the SA knows it as it is.",
     .remedy = "Compare `ibstat` on this host with `saquery LID`, and look for the port's GUID in "
               "the SM's log and in the partition file."},
    {.checks = "hardware.*",
     .why = "The SA answers from the SM's memory, which is of use only while the hardware agrees "
            "with it.",
     .remedy = "Ask the node with `smpquery`, then send OpenSM a SIGHUP to have it sweep. If they "
               "still differ, look for the node in the SM's log.",
     .again = "ibconform run --smkey-file KEY --hardware --filter {case}"},
    {.checks = "database.*",
     .why = "With an SA database, hosts need not register again after the SM restarts.",
     .again = "ibconform qualify --opensm PATH --filter {case}"},
    {.checks = "classport.*",
     .why =
         "Clients decide which requests to send, and how long to wait, by the SA's ClassPortInfo."},
    {.checks = "reply.*",
     .why = "The kernel and every other client drop or misread a reply that is framed wrongly."},
    {.checks = "node.*", .why = "Tools find and name every node by its NodeRecord."},
    {.checks = "port.*",
     .why = "Tools take each port's state, address and keys from its PortInfoRecord, and its M_Key "
            "must stay secret."},
    {.checks = "link.*", .why = "Tools learn the cabling from LinkRecords."},
    {.checks = "switch.*",
     .why = "Tools learn the size and state of each switch's tables from SwitchInfoRecords."},
    {.checks = "sminfo.*",
     .why = "Tools find the master and its standbys by SMInfoRecords, whose key must stay secret."},
    {.checks = "pkey.*",
     .why = "Partitions keep tenants apart only if the SA holds, shows and hides P_Keys rightly."},
    {.checks = "guidinfo.*",
     .why = "Virtual functions get their addresses through GUIDInfoRecords."},
    {.checks = "lft.*",
     .why = "Tools trace routes through the forwarding tables that the SA shows."},
    {.checks = "mft.*",
     .why = "Multicast reaches a member only if every switch on the way forwards it."},
    {.checks = "sl2vl.*",
     .why = "Tools learn from these tables which lane each class of traffic takes."},
    {.checks = "vlarb.*",
     .why = "Tools learn from these tables what share of a link each lane gets."},
    {.checks = "path.one_ended",
     .symptoms = "a port has no path*",
     .remedy = "Look in the SM's QoS policy for a level that gives this pair a P_Key which they do "
               "not share. If there is none, report it to the SM's maker, with a bundle."},
    {.checks = "path.*",
     .why = "Every connection takes its addresses, MTU, rate and SL from a PathRecord, and fails "
            "or crawls on a wrong one."},
    {.checks = "multipath.*",
     .why =
         "Clients that ask for several paths at once rely on each being as good as a PathRecord."},
    {.checks = "mcast.*",
     .why = "IPoIB, and all else that uses multicast, depends on joins, leaves and groups being "
            "handled rightly."},
    {.checks = "service.*", .why = "Programs find each other through ServiceRecords."},
    {.checks = "inform.*",
     .why = "Programs that subscribe to events miss them if the SA mishandles the subscription."},
    {.checks = "report.absent",
     .symptoms = "no Report at all",
     .sentence = "The SA accepts subscriptions and sends no Reports, as under `reports 0`",
     .remedy =
         "Look for `reports 0` in the SM's options, with which large sites spare NVIDIA's SM. "
         "That is sound if no program subscribes to events. Upstream's OpenSM has no such "
         "option, so there look in its log for Reports that it could not send."},
    {.checks = "report.*",
     .why = "Subscribers learn only from Reports that a port or a group has come or gone."},
    {.checks = "*",
     .remedy = report_the_bug,
     .again = "ibconform run --smkey-file KEY --filter {case}"},
};

}  // namespace ibconform
