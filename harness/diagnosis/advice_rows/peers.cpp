// What is unlike its peers. Most findings' `actual` is a clause with its own subject.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

const std::vector<Advice> peers_advice = {
    {.checks = "peer.rails",
     .symptoms = "crossed rails",
     .remedy = "Drain the host, and move each of those cables to the leaf that its peers use."},
    {.checks = "peer.rails",
     .why =
         "Collectives pair each rail with the same rail of other hosts. A crossed rail sends its "
         "traffic through the spines, and a missing one slows or stops the job.",
     .remedy = "Run `ibstat` on the host. If the device is there and its port is down, reseat its "
               "cable; if it is not there, look at the card."},
    {.checks = "peer.uplinks",
     .why = "The hosts of a switch share its uplinks, and a job that spans it goes at their pace.",
     .remedy = "`iblinkinfo -S GUID` shows the switch's ports that are down, and where the others "
               "lead. Reseat, replace or move those cables."},
    {.checks = "peer.links",
     .symptoms = "smaller MTU*",
     .remedy = "Compare MtuCap at both ends, from `smpquery portinfo LID PORT`, and the firmware's "
               "settings with those of a peer."},
    {.checks = "peer.links",
     .why = "A job goes at the pace of its slowest link, and uses the smallest MTU on its way.",
     .remedy =
         "`ibportstate LID PORT` shows what each end has enabled. If that is as on its peers, "
         "reseat the cable or replace it."},
    {.checks = "peer.settings",
     .why = "An SM sets like ports alike, so something else has set this one, or the SM could not.",
     .remedy = "Compare `smpquery portinfo LID PORT` with a peer's, and look for the port in the "
               "SM's log. Reset the link once no job uses it, and the SM sets it anew."},
    {.checks = "peer.sms",
     .why =
         "Any of them may become master, and then runs the fabric by its own files, which may be "
         "the defaults.",
     .remedy =
         "`sminfo` names the master. On every host that is not meant to be master or standby, "
         "run `systemctl disable --now opensm`, on the master's host last."},
    {.checks = "peer.pkeys.first",
     .sentence = "Hosts that use P_Key index 0 cannot talk in {object}: {actual}",
     .why =
         "NCCL and other libraries use index 0 unless they are told another, and hang if the keys "
         "there cannot talk.",
     .remedy = "Tell jobs the key or its index, which `ibconform show HOST` gives."},
    {.checks = "peer.pkeys.index",
     .sentence = "Like hosts hold {object} at different indexes: {actual}, but {expected}",
     .why = "A job that is given one index for all its hosts, as by NCCL_IB_PKEY, uses another "
            "partition on some of them.",
     .remedy = "Have each host look the key up in /sys/class/infiniband/*/ports/*/pkeys before the "
               "job starts, or give the library the key itself, as with UCX_IB_PKEY."},
    {.checks = "peer.names",
     .symptoms = "switches share a name",
     .remedy = "Name a managed switch at its console, and an unmanaged one in the node name map."},
    {.checks = "peer.names",
     .sentence = "{actual}",
     .why =
         "A node without a name of its own can be found only by its GUID, and cannot be compared "
         "with its peers.",
     .remedy = "Give each host a name of its own, and run rdma-ndd there, which writes it to "
               "/sys/class/infiniband/*/node_desc. Or name the adapters in the node name map."},
    // Most fabrics have OpenSM's defaults, so these two come after what is amiss on this one.
    {.checks = "fabric.ipoib.rate",
     .sentence = "{object} runs at {actual}, though its hosts could take {expected}",
     .why =
         "OpenSM gives a group 10 Gb/s unless told otherwise, which limits its multicast traffic.",
     .remedy = "Take the rate from the finding, never from the links: an SM that predates their "
               "speed takes them for slower, and would refuse every host."},
    {.checks = "peer.ipoib.mtu",
     .sentence = "{object} has an MTU of {actual}, though all its hosts take {expected}",
     .why = "IPoIB in datagram mode takes its MTU from the group, and needs more packets for the "
            "same data.",
     .remedy = "Look at the partition's `mtu` flag in the partition file."},
    {.checks = "peer.sms", .sentence = "{actual}"},
    {.checks = "peer.*",
     .sentence = "{actual}, where {expected}",
     .again = "ibconform audit --smkey-file KEY --filter {case}"},
};

}  // namespace ibconform
