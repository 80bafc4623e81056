// The fabric against what a site says that it should be.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

const std::vector<Advice> intent_advice = {
    {.checks = "intent.cabling",
     .sentence = "{object}: {symptom}; planned is {expected}, and there is {actual} ({request})",
     .why = "A cable in the wrong port costs bandwidth, can keep a routing engine from its rules, "
            "and misleads the next repair.",
     .remedy = "Do the jobs of the work list, and check again.",
     .again = "ibconform audit --cabling FILE --filter {case}"},
    {.checks = "intent.*",
     .symptoms = "no such host",
     .remedy = "Correct the name in the intent file, or bring the host up. `ibconform audit "
               "--draft -` lists the hosts by the names that their adapters give."},
    {.checks = "intent.*",
     .symptoms = "host missing",
     .remedy = "See whether those hosts are up, and what `ibstat` shows on them. One that is there "
               "under a factory name needs its node description set."},
    {.checks = "intent.hosts",
     .symptoms = "wrong link",
     .remedy = "Reseat or replace the cable. If that does not help, compare what both ends support "
               "with `ibportstate LID PORT`."},
    {.checks = "intent.hosts",
     .why = "A job that expects every host to be alike fails, or waits for the slowest.",
     .remedy = "Compare `ibconform show HOST` with `ibstat` on the host: a port that is Down there "
               "lacks a sound cable, and an adapter that is absent lacks its driver or its slot."},
    {.checks = "intent.apart",
     .symptoms = "host in two groups",
     .remedy = "Take those hosts out of one of the two groups in the intent file."},
    {.checks = "intent.apart",
     .symptoms = "not enforced",
     .remedy = "Set `part_enforce both` and `no_partition_enforcement FALSE` in opensm.conf, and "
               "restart the SM. If it stays off, fabric.partitions.enforcement says why."},
    {.checks = "intent.apart",
     .why = "Two hosts can talk if one partition has both as members and either as a full member. "
            "Only a switch that enforces partitions stops a host that gives itself other keys.",
     .remedy = "`ibconform partitions` shows who is in which partition."},
    {.checks = "intent.reach",
     .symptoms = "no partition in common",
     .remedy = "In the partition file, give these hosts a new partition, in which those that all "
               "must reach are full members. Then send the SM SIGHUP."},
    {.checks = "intent.reach",
     .symptoms = "only one host",
     .remedy = "Name more hosts in `from`, or add `to`."},
    {.checks = "intent.reach",
     .symptoms = "port not active",
     .remedy = "Look for the port's GUID in the SM's log."},
    {.checks = "intent.reach",
     .symptoms = "another key at the index",
     .remedy = "OpenSM can choose only the key at index 0. Use that index, or have each job look "
               "up the index of its P_Key."},
    {.checks = "intent.reach",
     .symptoms = "cannot join the broadcast group",
     .remedy =
         "See whether the link should be that slow. If so, `ibconform audit --filter "
         "'fabric.ipoib.*'` on the live fabric gives the rate and MTU that let all hosts in."},
    {.checks = "intent.reach",
     .symptoms = "IPoIB is down",
     .remedy = "Bring up the IPoIB interface of that P_Key on those hosts. If it is up, look for "
               "their refused joins in the SM's log."},
    {.checks = "intent.reach",
     .symptoms = "no lane",
     .remedy = "Map that SL to VL 0 in `qos_sl2vl` in opensm.conf, and in any `qos_*_sl2vl`, and "
               "restart the SM. Any other VL will do that the ports run and that has a weight."},
    {.checks = "intent.reach",
     .symptoms = "no path",
     .remedy =
         "Look for this P_Key in the SM's log, and in the file that `qos_policy_file` names."},
    {.checks = "intent.reach",
     .why = "Traffic needs a shared key, at the index that jobs use, a lane that sends, and a "
            "route. IPoIB also needs a broadcast group that both hosts are in.",
     .remedy = "`ibconform show HOST HOST` shows where the route ends.",
     .cuts_off = true},
    {.checks = "intent.sm",
     .symptoms = "standby missing",
     .remedy =
         "Start the SM there, and look in its log if `sminfo` does not show it as a standby."},
    {.checks = "intent.sm",
     .symptoms = "unplanned SM",
     .remedy = "Stop the SM there, and keep its service from starting."},
    {.checks = "intent.sm",
     .why = "Whichever SM is master configures the fabric from its own files.",
     .remedy = "See whether the planned master runs, and compare the priorities that `ibconform "
               "snapshot` records: the highest wins."},
    {.checks = "intent.routing",
     .why = "Flows that share a link share its bandwidth.",
     .remedy =
         "`ibconform routes` shows the busiest links. Look for missing or slow cables between "
         "switches, and rehearse another routing engine."},
    {.checks = "intent.*",
     .sentence = "{object}: {actual} ({request})",
     .again = "ibconform audit --intent FILE --filter {case}"},
};

}  // namespace ibconform
