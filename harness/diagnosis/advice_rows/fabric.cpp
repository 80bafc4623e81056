// The health of the fabric, and its changes since a record.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

constexpr std::string_view mend_the_cable =
    "Reseat the cable or replace it. `ibportstate LID PORT` shows what each end has enabled, and "
    "`perfquery LID PORT` its errors.";
constexpr std::string_view free_the_port =
    "Look for the port in the SM's log. An M_Key that the SM does not know keeps a port from "
    "Active, and so does a link that keeps dropping: see `perfquery LID PORT`.";
constexpr std::string_view fewer_partitions =
    "In the partition file, take the port out of the partitions that it does not need.";
constexpr std::string_view broken_route = "{object} breaks {expected} ({symptom}): {actual}";

const std::vector<Advice> fabric_advice = {
    // Masters and addresses.
    {.checks = "drill.master",
     .symptoms = "two masters, as the older SM hides its sm_key*",
     .remedy = "OpenSM before 3.3.21 never shows its key. Write `sm_key 0` in the new SM's options "
               "until the last old SM is gone, or stop every old SM before you start a new one."},
    {.checks = "fabric.master.single",
     .symptoms = "no master",
     .sentence = "No SM is master, though this port uses {object}",
     .remedy =
         "Ask each SM for its state with `sminfo LID`, and read its log. Start one if none runs."},
    {.checks = "fabric.master.single",
     .sentence = "{object} is {symptom}",
     .why = "Two masters undo each other's LIDs and routes, and without one nothing is mended.",
     .remedy = "Find the SMs with `saquery -s`, and stop one that should not run. If both should, "
               "give them the same `sm_key` in opensm.conf, and restart the one that should be "
               "standby. Then send the master a SIGHUP, or the ports go on asking the other."},
    {.checks = "fabric.master.settled",
     .why = "An SM that never becomes a standby may not take over when the master dies.",
     .remedy = "Read that SM's log, and compare its `sm_key` and `m_key` with the master's. Then "
               "restart it."},
    {.checks = "fabric.master.priority",
     .sentence = "The standby SM at {object} has {actual}, and outranks the master",
     .why = "A standby with a higher priority may take over at any moment.",
     .remedy = "Compare `sm_priority` in each SM's opensm.conf with your plan, and look in both "
               "logs for why the handover has not happened."},
    {.checks = "fabric.guids",
     .why = "The SM tells nodes apart by GUID, so it routes to only one of two that share one.",
     .remedy = "Find the nodes with `ibnetdiscover`, and give one its own GUID with the maker's "
               "firmware tool, such as `mstflint`."},
    {.checks = "fabric.lids",
     .why = "Traffic for a LID that two ports hold reaches only one of them.",
     .remedy = "Look for a second SM with `saquery -s`, and for the two ports in the SM's log and "
               "its guid2lid file."},

    // Resources that run out.
    {.checks = "fabric.capacity.mlids",
     .symptoms = "every *",
     .sentence = "Every multicast LID is in use, so no group can be created: {actual}"},
    {.checks = "fabric.capacity.mlids",
     .sentence = "The switches are running out of multicast LIDs: {actual}",
     .why = "With no MLID free, the SA refuses every new multicast group, and IPv6 neighbour "
            "discovery stops working.",
     .remedy = "List the groups with `saquery -g`, and stop the program that makes them. If most "
               "are IPv6 solicited-node groups, set `consolidate_ipv6_snm_req TRUE` in "
               "opensm.conf, and restart the SM."},
    {.checks = "fabric.capacity.lids",
     .sentence = "Unicast LIDs are running out: {actual}, at {object}",
     .why = "A port whose LID is beyond a switch's LinearFDBCap cannot be reached through that "
            "switch.",
     .remedy = "Replace the switch with the smallest table before you add hosts. Look at `lmc` in "
               "opensm.conf too: each step of it doubles the LIDs that a host takes."},
    {.checks = "fabric.capacity.pkeys",
     .sentence = "The P_Key table of {object} is full or nearly so: {actual}",
     .why = "The SM leaves a port out of each partition that does not fit its P_Key table, and "
            "only logs ERR 0512.",
     .remedy = fewer_partitions},
    {.checks = "fabric.capacity.enforcement",
     .sentence =
         "The switch port of {object} has little or no room to enforce more partitions: {actual}",
     .why = "Once a host's keys do not fit the table of its switch port, OpenSM stops enforcing "
            "partitions there.",
     .remedy = fewer_partitions},
    {.checks = "fabric.capacity.guids",
     .sentence = "The GUID table of {object} is full or nearly so: {actual}",
     .why = "A virtual function that gets no alias GUID cannot use the fabric.",
     .remedy = "List the port's aliases with `saquery GIR LID`, and remove virtual functions that "
               "are not in use."},

    // Nodes, cables and links.
    {.checks = "inventory.nodes",
     .symptoms = "node missing",
     .nuance = Nuance::lost_sight,
     .sentence = "{object}",
     .remedy = "Put the entry of partition 0x7fff back in the partition file as it was: without "
               "one, OpenSM makes every port but its own a limited member. If you had no file, the "
               "entry is `Default=0x7fff,ipoib:ALL=full;`. If the change is meant, record and test "
               "at a full member."},
    {.checks = "inventory.nodes",
     .symptoms = "node missing",
     .nuance = Nuance::whole_switch,
     .sentence = "{object}",
     .remedy = "Check the switch's power and its cables to other switches; `iblinkinfo` shows "
               "their far ends. If it was taken out on purpose, list it in a file for `--accept`."},
    {.checks = "inventory.nodes",
     .symptoms = "node missing",
     .sentence = "{object}; it was the {before}",
     .remedy = "Check its power and its cable, and run `ibstat` on it. `--allow-hosts-off` accepts "
               "hosts that are switched off.",
     .cuts_off = true},
    {.checks = "inventory.nodes",
     .symptoms = "node replaced",
     .sentence = "{object}",
     .remedy = "Put the new port GUIDs in place of the old ones in the partition file and the node "
               "name map. Then record the fabric again with `ibconform snapshot`."},
    {.checks = "inventory.nodes",
     .symptoms = "node added",
     .sentence = "{object}",
     .remedy = "If it belongs there, list it in a file for `--accept`, or record the fabric again "
               "with `ibconform snapshot`."},
    {.checks = "inventory.nodes",
     .why = "A node that is gone cannot be reached, and one that is new may be in no partition.",
     .remedy = "Compare with `ibnetdiscover`. List what was planned in a file for `--accept`."},
    {.checks = "inventory.cabling",
     .symptoms = "cable missing",
     .sentence = "{object}",
     .remedy = "Reseat the cable at both ends, or replace it. `iblinkinfo` shows whether a port is "
               "polling or disabled."},
    {.checks = "inventory.cabling", .symptoms = "cable added", .sentence = "{object}"},
    {.checks = "inventory.cabling",
     .why =
         "A lost cable costs bandwidth, and a misplaced one can make the routing engine give up.",
     .remedy = "Compare `iblinkinfo` with the cabling plan, and put the cable back. List what was "
               "planned in a file for `--accept`."},
    {.checks = "fabric.ports.active",
     .sentence = "{object} has a link, but its state is {actual}",
     .why = "A port that is not Active carries no data.",
     .remedy = free_the_port,
     .cuts_off = true},
    {.checks = "inventory.links", .symptoms = "port state", .remedy = free_the_port},
    {.checks = "inventory.links",
     .symptoms = "link improved",
     .remedy = "Accept it with `--allow-improvements`, or record the fabric again with `ibconform "
               "snapshot`."},
    {.checks = "inventory.links",
     .why = "One slow link holds back every job whose traffic crosses it.",
     .remedy = mend_the_cable},
    {.checks = "fabric.links.width",
     .sentence = "The link from {object} is {actual} wide, though both ends support {expected}",
     .why = "A link that has lost lanes still works, so nothing else reports it, but it slows "
            "every job that crosses it.",
     .remedy = mend_the_cable},
    {.checks = "fabric.links.speed",
     .sentence = "The link from {object} runs at {actual}, though both ends support {expected}",
     .why = "A link that has fallen back to a lower speed still works, but it slows every job that "
            "crosses it.",
     .remedy =
         "Reseat the cable or replace it. `ibportstate LID PORT` shows what each end has enabled, "
         "and `perfquery LID PORT` its errors. Look at `force_link_speed` in opensm.conf too."},
    {.checks = "fabric.links.parallel",
     .sentence =
         "The link from {object} carries {actual}, and another between those switches {expected}",
     .why = "Routing engines give a slow cable as many routes as the fast ones beside it.",
     .remedy = mend_the_cable},

    // Partitions, QoS and IPoIB.
    {.checks = "fabric.qos.lanes",
     .symptoms = "*VL 15",
     .nuance = Nuance::known_sl,
     .sentence = "{object} maps to VL 15, which drops its packets, so it has no paths; it needs "
                 "{expected}"},
    {.checks = "fabric.qos.lanes",
     .why =
         "Packets on an SL that maps to no working VL are dropped, and the SA refuses paths on it.",
     .remedy = "Map that SL to VL 0 in `qos_sl2vl` in opensm.conf, and in any `qos_*_sl2vl`, and "
               "restart the SM. Any other VL that the ports run will do: look at `max_op_vls`, "
               "which limits those, and at `smpquery sl2vl LID`.",
     .cuts_off = true},
    {.checks = "fabric.qos.weights",
     .why = "A VL with no weight never gets a turn to send.",
     .remedy = "Give that VL a weight of 4 or more at the start of `qos_vlarb_low` in opensm.conf, "
               "and of any `qos_*_vlarb_low`, and restart the SM. `smpquery vlarb LID` shows a "
               "port's tables, which may hold as few as 8 entries.",
     .cuts_off = true},
    {.checks = "inventory.partitions",
     .symptoms = "pkey membership",
     .nuance = Nuance::left_partition,
     .sentence = "{object}",
     .remedy = "Put the port's GUID back in that partition's entry in the partition file, with the "
               "membership that it had. If it was taken out on purpose, list it in a file for "
               "`--accept`.",
     .cuts_off = true},
    {.checks = "inventory.partitions",
     .symptoms = "pkey membership",
     .nuance = Nuance::made_limited,
     .sentence = "{object}",
     .remedy = "Add the port's GUID with `=full` at the end of that partition's entry in the "
               "partition file. If the change is meant, list it in a file for `--accept`.",
     .cuts_off = true},
    {.checks = "inventory.partitions", .symptoms = "pkey membership", .sentence = "{object}"},
    {.checks = "inventory.partitions",
     .symptoms = "pkey index",
     .remedy = "Programs that remember a P_Key's index must be restarted. Look at the order of "
               "lines, and at `indx0`, in the partition file."},
    {.checks = "inventory.partitions",
     .why = "A port that has lost a P_Key, or holds it at another index, loses its connections in "
            "that partition.",
     .remedy = "Compare the partition file with the one that was in use; `smpquery pkeys LID` "
               "shows a port's keys. List what was planned in a file for `--accept`."},
    {.checks = "fabric.partitions.enforcement",
     .symptoms = "too many partitions*",
     .sentence = "{object} is in {actual}, so its switch port enforces none: it holds {expected}",
     .remedy = fewer_partitions},
    {.checks = "fabric.partitions.enforcement",
     .symptoms = "partitions are not enforced*",
     .sentence = "Hosts are not held to their partitions: {actual}",
     .remedy = "Set `part_enforce both` and `no_partition_enforcement FALSE` in opensm.conf, and "
               "restart the SM."},
    {.checks = "fabric.partitions.enforcement",
     .symptoms = "a switch cannot enforce*",
     .sentence = "Switches that cannot enforce partitions do not hold hosts to them: {actual}",
     .remedy = "Move the hosts that you do not trust to a switch that can: `smpquery switchinfo "
               "LID` shows a PartEnforceCap above 0."},
    {.checks = "fabric.partitions.enforcement",
     .symptoms = "a switch port drops*",
     .cuts_off = true},
    {.checks = "fabric.partitions.enforcement",
     .why = "Only its switch port keeps a host out of other partitions, and a port that lacks a "
            "key drops that partition's traffic.",
     .remedy =
         "Compare `smpquery pkeys LID PORT` at the switch with the host's keys, and look for P_Key "
         "errors in the SM's log."},
    {.checks = "fabric.partitions.paths",
     .why = "Hosts cannot connect without a path from the SA.",
     .remedy = "Look for the two ports in the SM's log, and at the rules for this P_Key in the "
               "file that `qos_policy_file` names.",
     .cuts_off = true},
    {.checks = "fabric.partitions.full_member",
     .sentence = "{object} has no full member: {actual}",
     .why = "Two limited members cannot talk to each other.",
     .remedy = "In the partition file, write `=full` after the GUID of each member that all the "
               "others should reach.",
     .cuts_off = true},
    {.checks = "fabric.partitions.lone_member",
     .sentence = "{object} has {actual}",
     .why = "A partition with one host usually has a mistyped GUID, or has lost its other hosts.",
     .remedy = "Compare the GUIDs on that partition's line in the partition file with the port "
               "GUIDs that `ibstat` shows."},
    {.checks = "inventory.groups",
     .symptoms = "group missing",
     .sentence = "{object}",
     .remedy = "Put `ipoib` and its flags, or the `mgid=` line, back in that partition's entry in "
               "the partition file.",
     .cuts_off = true},
    {.checks = "inventory.groups",
     .symptoms = "ipoib lost",
     .sentence = "{object}",
     .remedy = "Look in the SM's log for refused joins (ERR 1B12), which `ibconform run` explains, "
               "and at `ip link` on a host, which may be booting. If neither shows a cause, the "
               "hosts were not asked to join again: set `no_clients_rereg FALSE` in opensm.conf, "
               "and restart the SM.",
     .cuts_off = true},
    {.checks = "inventory.groups", .symptoms = "group added", .sentence = "{object}"},
    {.checks = "inventory.groups",
     .why = "Hosts take IPoIB's MTU, rate, SL and Q_Key from the broadcast group, and must join it "
            "again when those change.",
     .remedy = "Compare `mtu=`, `rate=`, `sl=` and `Q_Key=` in the partition file with `saquery "
               "-g`. List what was planned in a file for `--accept`."},
    {.checks = "fabric.ipoib.group",
     .symptoms = "the SA hides the group*",
     .sentence = "The SA hides the broadcast group of {object} from this port, a member, and so "
                 "refuses its join",
     .remedy = hold_both_keys,
     .cuts_off = true},
    {.checks = "fabric.ipoib.group",
     .sentence = "{object} shows no broadcast group, so IPoIB cannot come up in it",
     .why = "IPoIB stays down on every host of a partition that has no broadcast group.",
     .remedy = "Add `ipoib` to that partition's flags in the partition file, if its hosts should "
               "have IPoIB.",
     .cuts_off = true},
    {.checks = "fabric.ipoib.parameters",
     .why = "Hosts cannot join a group whose parameters are not valid.",
     .remedy = "Compare `saquery -g` with `mtu=` and `rate=` in the partition file, and look for "
               "the group in the SM's log."},
    {.checks = "fabric.ipoib.joinable",
     .symptoms = "holds only the full key*",
     .remedy = hold_both_keys},
    {.checks = "fabric.ipoib.joinable",
     .symptoms = "no host can join*",
     .sentence = "No host can bring IPoIB up in {object}: it needs {expected}, and the first of "
                 "them has {actual}"},
    {.checks = "fabric.ipoib.joinable",
     .sentence = "{object} cannot bring IPoIB up: it has {actual}, and needs {expected}",
     .why = "The SA refuses the join of a port that it takes for slower than the group, or that "
            "has a smaller MTU, so its IPoIB stays down. Where the link is sound, the finding "
            "gives the group's flags that would let it in.",
     .remedy = mend_the_cable,
     .cuts_off = true},

    // Routes, and first the holes in the cabling that can spoil them. Those have their words in
    // peers.cpp.
    {.checks = "peer.rails"},
    {.checks = "peer.uplinks"},
    {.checks = "route.*", .symptoms = "forward*", .sentence = broken_route},
    {.checks = "route.*", .symptoms = "no forwarding entry", .sentence = broken_route},
    {.checks = "route.hosts", .symptoms = "broken route", .sentence = "{object} lacks {expected}"},
    {.checks = "route.hosts",
     .why = "Two hosts with no complete route cannot talk, whatever path the SA gives them.",
     .remedy = "Follow the route with `ibtracert LID LID`, and look for routing errors in the SM's "
               "log. Look at `routing_engine` and `root_guid_file` in opensm.conf.",
     .cuts_off = true},
    {.checks = "route.deadlock",
     .symptoms = "credit loop that needs*",
     .sentence =
         "The routes of switches close a credit loop at {object}; those between hosts do not",
     .remedy = "It matters only if switches or aggregation nodes send much data. If they do, look "
               "at `connect_roots` and `root_guid_file` in opensm.conf."},
    {.checks = "route.deadlock",
     .sentence = "Traffic can deadlock, in a credit loop through {object}: {actual}",
     .why =
         "Under load, links that wait for each other in a cycle all stop, until packets time out.",
     .remedy =
         "Look in the SM's log for a fall back to minhop, and at `root_guid_file` in opensm.conf. "
         "At a port that sees the whole fabric, the finding names roots for it. "
         "`ibconform rehearse RECORD --engines all` ranks every engine."},
    {.checks = "route.switches",
     .why = "The SM and management tools need routes to the switches.",
     .remedy = "Read the switch's table with `ibroute LID`, and look for routing errors in the "
               "SM's log. With updn or ftree, look at `connect_roots` in opensm.conf."},
    {.checks = "route.balance",
     .why = "Traffic queues on one link while others beside it are idle.",
     .remedy = "See the load on each link with `ibconform routes --html FILE`, and look at "
               "`routing_engine` and its files. Routes that were kept from other cabling are made "
               "afresh when you restart the SM."},
    {.checks = "inventory.routing", .symptoms = "route broken", .cuts_off = true},
    {.checks = "inventory.routing", .symptoms = "credit loop", .sentence = "{object}"},
    {.checks = "inventory.routing",
     .why = "The same cables carry less than they did.",
     .remedy = "Compare `routing_engine` and its files with those that were in use, and look in "
               "the SM's log for a fall back to minhop. `ibconform routes` has the figures."},

    // The rest of the record.
    {.checks = "inventory.sm",
     .why = "A lost standby leaves the fabric with no spare SM, and a new master may have other "
            "files.",
     .remedy = "List the SMs with `saquery -s`, and compare `sm_priority` in each one's "
               "opensm.conf. A planned failover passes with `--allow-failover`, and an SM that is "
               "down on purpose with `--accept`."},
    {.checks = "inventory.addresses",
     .symptoms = "subnet prefix",
     .remedy = "Set `subnet_prefix` in opensm.conf as it was, on every SM, and restart the SM."},
    {.checks = "inventory.addresses",
     .why = "Connections break when a port's LID or GID changes.",
     .remedy = "Going back breaks connections once more. To do so, set `reassign_lids FALSE` and "
               "`honor_guid2lid_file TRUE` in each SM's opensm.conf, with `lmc` as it was, and "
               "give each the old guid2lid file while it is stopped."},
    {.checks = "inventory.qos",
     .why = "Traffic classes get other shares of each link, or none.",
     .remedy = "Compare `qos` and the `qos_*` options in opensm.conf with those that were in use."},
    {.checks = "inventory.paths",
     .why = "New connections take their MTU, rate, SL and timeouts from these paths.",
     .remedy = "Compare the partition file, the QoS policy and `subnet_timeout` with those that "
               "were in use. `saquery --src-to-dst LID:LID` shows a path."},
    {.checks = "inventory.sa",
     .why = "Hosts use only the features that the SA advertises.",
     .remedy =
         "Compare the SM's version and its `qos` option with those that were in use; `saquery -c` "
         "shows the capabilities. List what was planned in a file for `--accept`."},
    {.checks = "inventory.settings",
     .why = "Timeouts, VLs and enforcement change how the fabric behaves under load.",
     .remedy = "Compare opensm.conf and the node's firmware with those that were in use; `smpquery "
               "portinfo LID PORT` shows a port. List what was planned in a file for `--accept`."},
    {.checks = "inventory.names",
     .why = "Tools and people find nodes by their descriptions.",
     .remedy = "On the host, look at /sys/class/infiniband/*/node_desc and the rdma-ndd service. "
               "`--ignore names` leaves names out."},
    {.checks = "inventory.*",
     .sentence = "{object}; {expected}, now {after}",
     .again = "ibconform run --smkey-file KEY --inventory RECORD --filter {case}"},
};

}  // namespace ibconform
