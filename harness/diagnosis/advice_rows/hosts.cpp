// The commands that test hosts: `merge`, `ping` and `stress`.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

const std::vector<Advice> hosts_advice = {
    {.checks = "host.links",
     .sentence = "{object} of this host is {actual}, so nothing was checked from it",
     .why = "A job that needs all the ports of a host fails, or runs slowly, without one of them.",
     .remedy = "Look at it with `ibstat`: Down means its cable or its switch port, and Init that "
               "no SM has configured it. If it is unused, name the ports to check with `-C` and "
               "`-P`.",
     .again = "ibconform run --light"},
    {.checks = "hosts.subnet",
     .sentence = "{symptom}: {actual}, where others have {expected}",
     .why = "Hosts on separate subnets cannot reach each other, however alike their addresses are.",
     .remedy = "Run `sminfo` on one of those hosts and on another host. If the GUIDs differ, "
               "follow the cables. If not, the SM changed between the runs: run them again."},
    {.checks = "hosts.reported",
     .why = "A host that wrote no results was not checked.",
     .remedy = "Look at the launcher's output for those hosts, and whether they can write to the "
               "folder of `--results-dir`."},
    {.checks = "hosts.finished",
     .why = "A host whose run stopped early was checked only in part.",
     .remedy = "Run `ibconform run --light` on one of those hosts."},
    {.checks = "hosts.partition",
     .sentence = "{symptom}; its keys are {actual}",
     .why = "A host cannot use a partition whose key it lacks.",
     .remedy = "Add the port GUIDs of those hosts to that partition's entry in the partition file, "
               "with the membership that their peers have."},
    {.checks = "hosts.alike",
     .sentence = "it has {symptom}",
     .why = "A host that sees another SM, prefix or set of partitions may be cabled or configured "
            "wrongly.",
     .remedy = "Compare `ibstat` on one of those hosts with another host, and look for its port "
               "GUID in the partition file."},
    {.checks = "hosts.*", .again = "ibconform merge FOLDER"},
    {.checks = "osmtest.*",
     .why = "Scripts that were written for osmtest rely on its flows.",
     .again = "ibconform osmtest -f FLOW"},
    {.checks = "ping.*",
     .why = "The SA's answers are of no use unless data moves.",
     .remedy = "Look at both ports with `ibstat`, and at the errors along the route with "
               "`ibtracert` and `perfquery`.",
     .again = "ibconform ping HOST"},
    {.checks = "stress.*",
     .why = "When a large job starts, every host asks the SA at once.",
     .remedy = "Look at the load on the SM's host, and at `max_msg_fifo_timeout` and `log_flags` "
               "in opensm.conf.",
     .again = "ibconform stress"},
};

}  // namespace ibconform
