// Why each check matters, and what to do when it finds something.
#include <array>

#include "harness/results/advice.h"

namespace ibconform {
namespace {

constexpr std::string_view mend_the_cable =
    "Reseat the cable or replace it. `ibportstate LID PORT` shows what each end has enabled, and "
    "`perfquery LID PORT` its errors.";
constexpr std::string_view free_the_port =
    "Look for the port in the SM's log. An M_Key that the SM does not know keeps a port from "
    "Active, and so does a link that keeps dropping: see `perfquery LID PORT`.";
constexpr std::string_view report_the_bug =
    "Report it to the SM's maker, with the file that `--trace FILE` writes. If you can live with "
    "it, list it in a file for `--deviations`.";
constexpr std::string_view broken_route = "{object} breaks {expected} ({symptom}): {actual}";

constexpr auto advice_rows = std::to_array<Advice>({

    // The run itself.
    {.checks = "run.connect",
     .why = "Nothing can be checked without an answer from the SA.",
     .remedy = "Look at the port with `ibstat` and at the SM with `sminfo`. Choose another port "
               "with `-C` and `-P`."},
    {.checks = "run.undo",
     .why = "What a run leaves at the SA takes up room there until it is removed.",
     .remedy = "Run `ibconform cleanup` on this host once the SA answers."},
    {.checks = "run.complete",
     .why = "A run that stopped early says nothing about the checks that it did not reach.",
     .remedy = "Look at the SM with `sminfo` and in its log, then run again."},
    {.checks = "run.require",
     .why = "A check that is required must not go unnoticed when it does not run.",
     .remedy = "Widen `--filter`, or take the check out of `--require`."},
    {.checks = "run.forgiven",
     .why = "An SA that is wrong only now and then looks like a fabric that changes.",
     .remedy = "Run again when the fabric is quiet, with `--wait-ready 300`."},
    {.checks = "run.*", .again = "ibconform run"},
    {.checks = "*",
     .findings = "table refused: *",
     .sentence = "The SA refuses {request} with {actual}",
     .remedy = "Look in the SM's log for why it refused. Many checks rest on that table, so mend "
               "this first."},
    {.checks = "*",
     .findings = "malformed reply: *",
     .sentence = "A reply of the SA is malformed: expected {expected}, got {actual}",
     .remedy = report_the_bug},
    {.checks = "rehearse.configuration",
     .sentence = "The candidate does not follow {object}: {actual}",
     .why = "OpenSM passes over what it cannot read in its files, and starts all the same.",
     .remedy = "Correct the file and line that are named. `--keep DIR` saves the SM's log.",
     .again = "ibconform rehearse RECORD --opensm-config FILE --partitions FILE --filter {case}"},

    // The SM's process and log, under `qualify`.
    {.checks = "qualify.starts",
     .sentence = "The subnet does not come up under {object}: {actual}",
     .why = "An SM that cannot bring a subnet up leaves every port of it inactive."},
    {.checks = "qualify.survives",
     .sentence = "{object} died or fell silent during the checks: {actual}",
     .why = "A request that kills or hangs the SM can come from any host."},
    {.checks = "qualify.ends",
     .sentence = "{object} does not end cleanly on SIGTERM: {actual}",
     .why = "An SM that crashes or hangs on its way out holds up every restart and upgrade."},
    {.checks = "qualify.routing",
     .sentence = "{object} was told to route with {expected}, and routed with {actual}",
     .why = "OpenSM falls back to minhop without a word on the console, and may then deadlock."},
    {.checks = "qualify.configuration",
     .sentence = "{object} objects to its configuration: {actual}",
     .why = "OpenSM passes over what it cannot read in its files, and starts all the same."},
    {.checks = "qualify.*",
     .remedy = "Read the SM's log, which `--keep DIR` saves.",
     .again = "ibconform qualify --opensm PATH --filter {case}"},
    {.checks = "run.lab",
     .why = "A scenario whose lab did not run says nothing about the SM.",
     .remedy = "See whether `ibconform lab -- true` works here, or give a smaller `--jobs`."},

    // Masters and addresses.
    {.checks = "drill.master",
     .findings = "two masters, as the older SM hides its sm_key*",
     .remedy = "OpenSM before 3.3.21 never shows its key. Write `sm_key 0` in the new SM's options "
               "until the last old SM is gone, or stop every old SM before you start a new one."},
    {.checks = "fabric.master.single",
     .findings = "no master: *",
     .sentence = "No SM is master, though this port uses {object}",
     .remedy =
         "Ask each SM for its state with `sminfo LID`, and read its log. Start one if none runs."},
    {.checks = "fabric.master.single",
     .sentence = "{object} is {symptom}",
     .why = "Two masters undo each other's LIDs and routes, and without one nothing is mended.",
     .remedy = "Find the SMs with `saquery -s`. Give all the same `sm_key`, or stop the one that "
               "should not run."},
    {.checks = "fabric.master.settled",
     .why = "An SM that never becomes a standby may not take over when the master dies.",
     .remedy = "Read that SM's log, and compare its `sm_key` and `m_key` with the master's. Then "
               "restart it."},
    {.checks = "fabric.master.priority",
     .sentence = "The standby SM at {object} has {actual}, and outranks the master",
     .why = "A standby with a higher priority may take over at any moment.",
     .remedy = "Give the master the highest `sm_priority` in opensm.conf. If a handover is due, "
               "look in both logs for why it has not happened."},
    {.checks = "fabric.guids",
     .why = "The SM tells nodes apart by GUID, so it routes to only one of two that share one.",
     .remedy = "Find the nodes with `ibnetdiscover`, and give one its own GUID with the maker's "
               "firmware tool, such as `mstflint`."},
    {.checks = "fabric.lids",
     .why = "Traffic for a LID that two ports hold reaches only one of them.",
     .remedy = "Look for the port in the SM's guid2lid file, and for a second SM with `saquery "
               "-s`. Restarting OpenSM with `--reassign_lids` gives every port a new LID, and "
               "breaks connections."},

    // Resources that run out.
    {.checks = "fabric.capacity.mlids",
     .findings = "every *",
     .sentence = "Every multicast LID is in use, so no group can be created: {actual}"},
    {.checks = "fabric.capacity.mlids",
     .sentence = "The switches are running out of multicast LIDs: {actual}",
     .why = "With no MLID free, the SA refuses every new multicast group, and IPv6 neighbour "
            "discovery stops working.",
     .remedy = "List the groups with `saquery -g`. If most are IPv6 solicited-node groups, set "
               "`consolidate_ipv6_snm_req TRUE` in opensm.conf; if not, stop the program that "
               "makes them."},
    {.checks = "fabric.capacity.lids",
     .sentence = "Unicast LIDs are running out: {actual}, at {object}",
     .why = "A port whose LID is beyond a switch's LinearFDBCap cannot be reached through that "
            "switch.",
     .remedy = "Lower `lmc` in opensm.conf, or replace the switch with the smallest table, before "
               "you add hosts."},
    {.checks = "fabric.capacity.pkeys",
     .sentence = "The P_Key table of {object} is full or nearly so: {actual}",
     .why = "The SM leaves a port out of each partition that does not fit its P_Key table, and "
            "only logs that.",
     .remedy = "Take the port out of partitions that it does not need, in the partition file. "
               "OpenSM logs ERR 0512 for each key that did not fit."},
    {.checks = "fabric.capacity.enforcement",
     .sentence =
         "The switch port of {object} has little or no room to enforce more partitions: {actual}",
     .why = "A switch port that enforces partitions drops the traffic of each key that does not "
            "fit its table.",
     .remedy = "Take the host out of partitions that it does not need, in the partition file, or "
               "set `part_enforce off` in opensm.conf."},
    {.checks = "fabric.capacity.guids",
     .sentence = "The GUID table of {object} is full or nearly so: {actual}",
     .why = "A virtual function that gets no alias GUID cannot use the fabric.",
     .remedy = "List the port's aliases with `saquery GIR LID`, and remove virtual functions that "
               "are not in use."},

    // Nodes, cables and links.
    {.checks = "inventory.nodes",
     .findings = "node missing: *limited member*",
     .sentence = "{object}",
     .remedy = "Give the partition file a line such as `Default=0x7fff,ipoib:ALL=full;`. Without "
               "one, OpenSM makes every port but its own a limited member. If that is meant, "
               "record and test at a full member."},
    {.checks = "inventory.nodes",
     .findings = "node missing: Missing switch*",
     .sentence = "{object}",
     .remedy = "Check the switch's power and its cables to other switches; `iblinkinfo` shows "
               "their far ends. If it was taken out on purpose, list it in a file for `--accept`."},
    {.checks = "inventory.nodes",
     .findings = "node missing: *",
     .sentence = "{object}; it was the {before}",
     .remedy = "Check its power and its cable, and run `ibstat` on it. `--allow-hosts-off` accepts "
               "hosts that are switched off."},
    {.checks = "inventory.nodes",
     .findings = "node replaced: *",
     .sentence = "{object}",
     .remedy = "Put the new GUIDs in the partition file and the node name map. Then record the "
               "fabric again with `ibconform snapshot`."},
    {.checks = "inventory.nodes",
     .findings = "node added: *",
     .sentence = "{object}",
     .remedy = "If it belongs there, list it in a file for `--accept`, or record the fabric again "
               "with `ibconform snapshot`."},
    {.checks = "inventory.nodes",
     .why = "A node that is gone cannot be reached, and one that is new may be in no partition.",
     .remedy = "Compare with `ibnetdiscover`. List what was planned in a file for `--accept`."},
    {.checks = "inventory.cabling",
     .findings = "cable missing: *",
     .sentence = "{object}",
     .remedy = "Reseat the cable at both ends, or replace it. `iblinkinfo` shows whether a port is "
               "polling or disabled."},
    {.checks = "inventory.cabling", .findings = "cable added: *", .sentence = "{object}"},
    {.checks = "inventory.cabling",
     .why =
         "A lost cable costs bandwidth, and a misplaced one can make the routing engine give up.",
     .remedy = "Compare `iblinkinfo` with the cabling plan, and put the cable back. List what was "
               "planned in a file for `--accept`."},
    {.checks = "fabric.ports.active",
     .sentence = "{object} has a link, but its state is {actual}",
     .why = "A port that is not Active carries no data.",
     .remedy = free_the_port},
    {.checks = "inventory.links", .findings = "port state: *", .remedy = free_the_port},
    {.checks = "inventory.links",
     .findings = "link improved: *",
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
     .findings = "*VL 15: SL*",
     .sentence = "{object} maps to VL 15, which drops its packets, so it has no paths; it needs "
                 "{expected}"},
    {.checks = "fabric.qos.lanes",
     .why =
         "Packets on an SL that maps to no working VL are dropped, and the SA refuses paths on it.",
     .remedy =
         "Map that SL to a VL below `qos_max_vls` in `qos_sl2vl` in opensm.conf, or change `sl=` "
         "in the partition file or the QoS policy. `smpquery sl2vl LID` shows a port's table."},
    {.checks = "fabric.qos.weights",
     .why = "A VL with no weight never gets a turn to send.",
     .remedy = "Give the VL a weight in `qos_vlarb_low` or `qos_vlarb_high` in opensm.conf. "
               "`smpquery vlarb LID` shows a port's tables."},
    {.checks = "inventory.partitions",
     .findings = "pkey membership: *left partition*",
     .sentence = "{object}",
     .remedy = "Put the port's GUID back on that partition's line in the partition file. If it was "
               "taken out on purpose, list it in a file for `--accept`."},
    {.checks = "inventory.partitions",
     .findings = "pkey membership: *limited member*",
     .sentence = "{object}",
     .remedy = "Write `=full` after the port's GUID, or after `ALL`, on that partition's line in "
               "the partition file. If it is meant, list it in a file for `--accept`."},
    {.checks = "inventory.partitions", .findings = "pkey membership: *", .sentence = "{object}"},
    {.checks = "inventory.partitions",
     .findings = "pkey index: *",
     .remedy = "Programs that remember a P_Key's index must be restarted. Look at the order of "
               "lines, and at `indx0`, in the partition file."},
    {.checks = "inventory.partitions",
     .why = "A port that has lost a P_Key, or holds it at another index, loses its connections in "
            "that partition.",
     .remedy = "Compare the partition file with the one that was in use; `smpquery pkeys LID` "
               "shows a port's keys. List what was planned in a file for `--accept`."},
    {.checks = "fabric.partitions.enforcement",
     .why = "The switch drops that partition's traffic, though the host holds its key.",
     .remedy =
         "Compare `smpquery pkeys LID PORT` at the switch with the host's keys, and look for P_Key "
         "errors in the SM's log. `part_enforce` in opensm.conf decides what is enforced."},
    {.checks = "fabric.partitions.paths",
     .why = "Hosts cannot connect without a path from the SA.",
     .remedy = "Look for the two ports in the SM's log, and at the rules for this P_Key in the "
               "file that `qos_policy_file` names."},
    {.checks = "fabric.partitions.full_member",
     .sentence = "{object} has no full member: {actual}",
     .why = "Two limited members cannot talk to each other.",
     .remedy = "Write `=full` after a member's GUID in the partition file, or `defmember=full` "
               "among the partition's flags."},
    {.checks = "fabric.partitions.lone_member",
     .sentence = "{object} has {actual}",
     .why = "A partition with one host usually has a mistyped GUID, or has lost its other hosts.",
     .remedy = "Compare the GUIDs on that partition's line in the partition file with the port "
               "GUIDs that `ibstat` shows."},
    {.checks = "inventory.groups",
     .findings = "group missing: *",
     .sentence = "{object}",
     .remedy =
         "Put `ipoib`, or the `mgid=` line, back in that partition's entry in the partition file."},
    {.checks = "inventory.groups", .findings = "group added: *", .sentence = "{object}"},
    {.checks = "inventory.groups",
     .why = "Hosts take IPoIB's MTU, rate, SL and Q_Key from the broadcast group, and must join it "
            "again when those change.",
     .remedy = "Compare `mtu=`, `rate=`, `sl=` and `Q_Key=` in the partition file with `saquery "
               "-g`. List what was planned in a file for `--accept`."},
    {.checks = "fabric.ipoib.group",
     .sentence = "{object} shows no broadcast group, so IPoIB cannot come up in it",
     .why = "IPoIB stays down on every host of a partition that has no broadcast group.",
     .remedy = "Add `ipoib` to the partition's flags in the partition file. If it is there and "
               "opensm.conf has `allow_both_pkeys TRUE`, list the members as `=both`."},
    {.checks = "fabric.ipoib.parameters",
     .why = "Hosts cannot join a group whose parameters are not valid.",
     .remedy = "Correct `mtu=` and `rate=` for that partition in the partition file, and restart "
               "the SM. `saquery -g` shows the group."},
    {.checks = "fabric.ipoib.joinable",
     .sentence = "{object} cannot bring IPoIB up: it has {actual}, and needs {expected}",
     .why = "The SA refuses the join of a port that is slower than the group, or has a smaller "
            "MTU, so its IPoIB stays down.",
     .remedy = "Mend the port's link, or lower `rate=` or `mtu=` for that partition in the "
               "partition file and restart the SM."},
    {.checks = "fabric.ipoib.rate",
     .sentence = "{object} runs at {actual}, though its hosts could take {expected}",
     .why =
         "OpenSM gives a group 10 Gb/s unless told otherwise, which limits its multicast traffic.",
     .remedy = "Add `rate=` with the code of the slowest host's rate to the partition's flags in "
               "the partition file, and restart the SM."},

    // Routes.
    {.checks = "route.*", .findings = "forward*", .sentence = broken_route},
    {.checks = "route.*", .findings = "no forwarding entry: *", .sentence = broken_route},
    {.checks = "route.hosts",
     .why = "Two hosts with no complete route cannot talk, whatever path the SA gives them.",
     .remedy = "Follow the route with `ibtracert LID LID`, and look for routing errors in the SM's "
               "log. Check `routing_engine` and `root_guid_file` in opensm.conf."},
    {.checks = "route.deadlock",
     .findings = "credit loop that needs*",
     .sentence =
         "The routes of switches close a credit loop at {object}; those between hosts do not",
     .remedy = "It matters only if switches or aggregation nodes send much data. If they do, set "
               "`routing_engine` in opensm.conf to updn or ftree."},
    {.checks = "route.deadlock",
     .sentence = "The routes can deadlock, in a credit loop through {object}: {actual}",
     .why =
         "Under load, links that wait for each other in a cycle all stop, until packets time out.",
     .remedy =
         "Set `routing_engine` in opensm.conf to one that avoids loops on this topology, such as "
         "updn, ftree or dfsssp, and look in the SM's log for a fall back to minhop."},
    {.checks = "route.switches",
     .why = "The SM and management tools need routes to the switches.",
     .remedy = "Read the switch's table with `ibroute LID`, and look for routing errors in the "
               "SM's log. With updn or ftree, look at `connect_roots` in opensm.conf."},
    {.checks = "route.balance",
     .why = "Traffic queues on one link while others beside it are idle.",
     .remedy =
         "See the load on each link with `ibconform routes --html FILE`. Check `routing_engine`; "
         "with `use_ucast_cache`, send OpenSM a SIGHUP to have it route afresh."},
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
     .findings = "subnet prefix: *",
     .remedy = "Set `subnet_prefix` in opensm.conf as it was, on every SM."},
    {.checks = "inventory.addresses",
     .why = "Connections break when a port's LID or GID changes.",
     .remedy = "Give the SM the guid2lid file that was in use, keep `lmc` as it was, and leave "
               "`reassign_lids` FALSE in opensm.conf."},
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

    // What the SM has programmed, against its own files.
    {.checks = "config.ports",
     .why = "A port with the wrong M_Key, prefix or timeout is unprotected, or cannot be reached.",
     .remedy = "Compare `smpquery portinfo LID` with `m_key`, `subnet_prefix`, `lmc` and "
               "`subnet_timeout` in opensm.conf, and look for the port in the SM's log."},
    {.checks = "config.links",
     .why = "A link whose two ends differ in MTU or lanes drops packets.",
     .remedy = "Compare `smpquery portinfo LID PORT` at both ends with `max_op_vls` and the "
               "`head_of_queue_lifetime` options in opensm.conf."},
    {.checks = "config.switches",
     .why = "A switch drops the packets for each LID above its LinearFDBTop.",
     .remedy = "Compare `smpquery switchinfo LID` with `packet_life_time` in opensm.conf and with "
               "the highest LID."},
    {.checks = "config.lids",
     .why = "Ports whose LID ranges overlap get each other's packets.",
     .remedy = "Compare the SM's guid2lid file with `lmc` in opensm.conf, and look for the port in "
               "the SM's log."},
    {.checks = "config.pkeys",
     .why = "A port that lacks a key is out of its partition, and one with a key too many is in "
            "another's.",
     .remedy = "Compare `smpquery pkeys LID` with the partition file, and look for P_Key errors in "
               "the SM's log."},
    {.checks = "config.enforcement",
     .why = "Only the switch keeps a host out of partitions that are not its own.",
     .remedy = "Compare `smpquery pkeys LID PORT` at the switch with the host's keys and with "
               "`part_enforce` in opensm.conf."},
    {.checks = "config.groups",
     .why = "Hosts take IPoIB's parameters from the groups that the SM creates.",
     .remedy = "Compare `saquery -g` with the flags and `mgid=` lines in the partition file."},
    {.checks = "config.paths",
     .why = "Connections take their SL, MTU and rate from these paths.",
     .remedy =
         "Compare `saquery --src-to-dst LID:LID` with the partition file and the QoS policy."},
    {.checks = "config.qos.*",
     .why = "Traffic classes get their lanes and shares from these tables.",
     .remedy = "Compare `smpquery sl2vl LID PORT` and `smpquery vlarb LID PORT` with the `qos_*` "
               "options in opensm.conf."},
    {.checks = "config.forwarding.*",
     .why = "Packets follow the switches' own tables, whatever the SA says.",
     .remedy = "Read the switch's tables with `ibroute LID` and `ibroute -M LID`, and look for "
               "failed Sets in the SM's log."},
    {.checks = "config.routing.*",
     .why = "An engine that breaks its own rules can deadlock, or waste links.",
     .remedy = "Follow the route with `ibtracert LID LID`, and look at `routing_engine` and its "
               "files in opensm.conf and in the SM's log."},
    {.checks = "config.*",
     .why = "What the SM is told but does not program goes unnoticed until hosts depend on it.",
     .remedy = "Compare the port with opensm.conf, and look for it in the SM's log.",
     .again = "ibconform qualify --opensm PATH --filter {case}"},
    {.checks = "startup.routing.*",
     .why = "An engine that spreads routes unevenly makes traffic queue beside idle links.",
     .remedy = "Compare the tables with `ibconform routes` on the SM's dumps, which `--keep DIR` "
               "saves, and look at `routing_engine` in opensm.conf."},
    {.checks = "startup.options.*",
     .why = "An option that is read or written wrongly changes the fabric at the next start.",
     .remedy = "Compare opensm.conf with the file that `opensm --create-config FILE` writes."},
    {.checks = "startup.caches.*",
     .why = "Without its caches an SM gives out new LIDs, and locks itself out of ports that have "
            "an M_Key.",
     .remedy = "Look at the guid2lid and guid2mkey files, which `--keep DIR` saves, and at "
               "`reassign_lids` in opensm.conf."},
    {.checks = "startup.*",
     .why = "What an SM does as it starts, it does at every upgrade and restart.",
     .remedy = "Read the SM's log from its first line, and compare it with opensm.conf and the "
               "files that it names.",
     .again = "ibconform qualify --opensm PATH --filter {case}"},

    // Events, and many hosts.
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
     .remedy = "Add the port GUIDs of those hosts to the partition in the partition file."},
    {.checks = "hosts.alike",
     .sentence = "it has {symptom}",
     .why = "A host that sees another SM, prefix or set of partitions may be cabled or configured "
            "wrongly.",
     .remedy = "Compare `ibstat` on one of those hosts with another host, and look for its port "
               "GUID in the partition file."},
    {.checks = "hosts.*", .again = "ibconform merge FOLDER"},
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

    // How the SA answers.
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
     .findings = "a port has no path*",
     .remedy = "Look in the SM's QoS policy for a level that gives this pair a P_Key which they do "
               "not share. If there is none, report it to the SM's maker, with the file that "
               "`--trace FILE` writes."},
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
    {.checks = "report.*",
     .why = "Subscribers learn only from Reports that a port or a group has come or gone."},
    {.checks = "*",
     .remedy = report_the_bug,
     .again = "ibconform run --smkey-file KEY --filter {case}"},
});

}  // namespace

std::span<const Advice> advice_table() { return advice_rows; }

}  // namespace ibconform
