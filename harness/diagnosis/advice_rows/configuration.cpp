// What the SM has programmed, against its own files.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

const std::vector<Advice> configuration_advice = {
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
};

}  // namespace ibconform
