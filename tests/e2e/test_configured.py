"""The checks that hold an SM to its configuration, each against an SM that does not follow it."""

import json

import pytest
from conftest import BUILD, run_ibconform

# OpenSM reads spoilt copies of its files. A stopped child keeps the lab from seeing it at rest
# until `after` has run.
WRAPPER = """#!/bin/sh
export LD_LIBRARY_PATH="$(echo {root}/usr/lib/*-linux-*)"
[ "$1" = -F ] || exec {root}/usr/sbin/opensm "$@"
spoilt=$2.spoilt
sed -e '{options}' "$2" >"$spoilt"
shift 2
if [ $# = 0 ]; then
    {before}
    sleep 600 &
    held=$!
    kill -STOP $held
    (
        until grep -qs 'SUBNET UP' sm.log; do sleep 0.02; done
        {after}
        kill -KILL $held
    ) &
fi
exec {root}/usr/sbin/opensm -F "$spoilt" "$@"
"""
# OpenSM reads a copy of its options, which stays as it was at the start.
STALE_WRAPPER = """#!/bin/sh
export LD_LIBRARY_PATH="$(echo {root}/usr/lib/*-linux-*)"
[ $# = 2 ] || exec {root}/usr/sbin/opensm "$@"
sed '{options}' "$2" >"$2.stale"
exec {root}/usr/sbin/opensm -F "$2.stale"
"""
WIDE_LEAF = "0x0002c90900b10100"
ONE_SPINE = {
    "options": "$a hop_weights_file heavy",
    "before": f"for port in 5 6 7; do echo {WIDE_LEAF} $port 9; done >heavy",
}
OUT_OF_TURN = {"startup.routing.order": "a route is not dealt in turn"}
OTHER_PARTITIONS = "s/partitions.conf/spoilt.partitions/"


def without(*options):
    return {"options": "; ".join(f"/^{option} /d" for option in options)}


LAPSES = {
    "options": ("options", {
        "options": r"/^\(subnet_timeout\|leaf_vl_stall_count\|packet_life_time\|force_link_speed"
                   r"\|part_enforce\|qos_ca_sl2vl\|qos_swe_vlarb_low\) /d; s/3many/3/"
                   "; $a no_clients_rereg TRUE",
    }, {
        "startup.repair": "it is not told to register again",
        "config.ports": "SubnetTimeout is wrong",
        "config.links": "VLStallCount is wrong",
        "config.switches": "LifeTimeValue is wrong",
        "config.speeds": "LinkSpeedEnabled is wrong",
        "config.enforcement": "PartitionEnforcementOutbound is wrong",
        "config.qos.sl2vl": "its SLtoVL table is wrong",
        "config.qos.vlarb": "its vlarb_low table is wrong",
        "startup.options.written": "it writes another value than it read",
        "startup.options.invalid": "it takes what is not a number",
    }),
    "partitions": ("partitions", {
        "options": OTHER_PARTITIONS + "; $a qos_sw0_sl2vl 0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0",
        "before": "sed 's/,indx0//; s/0x1234/0x4321/' partitions.conf >spoilt.partitions",
        "after": "printf 'in: ERR %s: a fault\\n' 3322 3207 >>sm.log",
    }, {
        "config.pkeys": "the P_Key at index 0 is wrong",
        "config.groups": "Q_Key is wrong",
        "startup.log": "it logs ERR 3322",
        "config.states": "it logs ERR 3207",
        "startup.sweep": "it sets the SLtoVL table of a port 0 again",
    }),
    "dropped": ("policy", {
        "after": r"printf 'type:1 num:128 \nRemoved port with GUID:0x1\nin: ERR 1F06: bad path\n'"
                 " >>sm.log",
    }, {"startup.sweep": "it drops a port that never left", "startup.log": "it logs ERR 1F06"}),
    # A known deviation has this symptom too, at the ports of switches.
    "width": ("options", {"options": "s/^force_link_width .*/force_link_width 2/"},
              {"config.speeds": "LinkWidthEnabled is wrong"}),
    "policy": ("policy", {
        "options": "s/qos-policy.conf/spoilt.policy/",
        "before": "sed /iser/d qos-policy.conf >spoilt.policy",
    }, {"config.paths": "SL is wrong"}),
    "caches": ("lid-cache", {
        "before": "export OSM_CACHE_DIR=$PWD/elsewhere",
        "after": "ibportstate -D 0,1,3 1 lid 77 >/dev/null",
    }, {
        "startup.caches.kept": "BaseLID is wrong",
        "startup.caches.written": "guid2lid does not hold its LIDs",
        "config.lids": "BaseLID is not aligned to the LMC",
        "config.forwarding.unicast": "the switches have no route to it",
    }),
    "multicast": ("shifting", {
        **ONE_SPINE, "options": ONE_SPINE["options"] + "\\\ndisable_multicast TRUE",
    }, {
        "startup.routing.even": "equal ports carry unequal loads",
        "config.forwarding.multicast": "a member does not get its group's packets",
    }),
    "renamed": ("options", {"flags": ["--fault=node.wrong.Description"]},
                {"startup.renamed": "Description is wrong"}),
    "aliases": ("options", {"flags": ["--fault=guidinfo.set-forgotten"]},
                {"startup.aliases": "the port does not hold the alias"}),
    "reassign": ("reassign", {"options": "/^reassign_lids/d"},
                 {"startup.lids.reassigned": "BaseLID is not among the lowest"}),
    "lmc": ("scatter", ONE_SPINE, {"startup.routing.lmc": "the LIDs of one host share a way"}),
    "weights": ("weights", {"options": "/^hop_weights_file/d"},
                {"config.routing.shortest": "a route is longer than it need be"}),
    "roots": ("updn-ring", {
        "options": "s/^root_guid_file .*/root_guid_file other/",
        "before": "echo 0x0002c90500b00200 >other",
    }, {"config.routing.updown": "a route goes down and then up"}),
    "top": ("bad-files", {"options": "$a connect_roots TRUE"},
            {"startup.routing.roots": "a route joins two roots from below"}),
    "file": ("file", {
        "options": "s/^lfts_file .*/lfts_file other/",
        "before": "sed s/007/008/ tables >other",
    }, {"config.routing.file": "a route is not the file's"}),
    "order": ("ftree-uneven", {
        "after": "order=sm-files/opensm-ftree-ca-order.dump; sort -u -k2.5 -o $order $order",
    }, {
        "startup.routing.ranks": "leaves have the wrong number of places",
        "startup.routing.subtrees": "hosts of another subtree come between this one's",
        "startup.routing.shift": "flows of one shift share a link",
    }),
    "seldom used": ("routers", without(
        "cc_ca_cong_setting_ccti_min", "prefix_routes_file", "enable_quirks", "fdr10",
        "use_original_extended_sa_rates_only", "mcgroup_join_validation", "sm_assigned_guid",
        "m_key_lease_period", "qos_rtr_sl2vl",
    ), {
        "config.congestion": "cc_ca_cong_setting_ccti_min is not followed",
        "config.prefix_routes": "NO_RECORDS (0x0300) instead of OK",
        "config.ports": "M_KeyLeasePeriod is zero",
        "config.qos.sl2vl": "its SLtoVL table is wrong",
        "startup.answers.quirks": "MTU is wrong",
        "startup.answers.rates": "Rate is not one of the original rates",
        "startup.answers.joins": "REQ_INVALID (0x0200) instead of OK",
        "startup.aliases.assigned": "the alias begins wrongly",
        "startup.fdr10": "FDR10 is left on",
    }),
    "top of MLIDs": ("routers", {"options": "$a use_mfttop FALSE"}, {
        "config.forwarding.multicast": "MulticastFDBTop is not up to the highest MLID",
    }),
    "meddling": ("hands-off", {
        "options": r"/^\(sweep_on_trap\|disable_multicast\|no_clients_rereg\) /d"
                   "; $a babbling_port_policy TRUE",
    }, {
        "startup.traps.sweep": "a sweep follows",
        "startup.traps.babbling": "it is disabled",
        "startup.repair": "it is told to register again",
        "config.forwarding.multicast": "it routes multicast, which is turned off",
    }),
    "other SM": ("hands-off", without("ignore_other_sm"),
                 {"startup.other_sm": "it is asked for its SMInfo"}),
    "deaf": ("traps", {"options": "$a sweep_on_trap FALSE"},
             {"startup.traps.unhealthy": "it keeps its routes"}),
    "issuer": ("traps", {"flags": ["--fault=report.wrong.IssuerGID"]}, {
        "startup.traps.reported": "IssuerGID is wrong",
        "startup.traps.matched": "IssuerGID is wrong",
    }),
    "levels": ("policy-groups", {
        "options": "s/^qos_policy_file .*/qos_policy_file spoilt.policy/",
        "before": "sed '/pkey: 0x0010/d; s/default : 4/default : 3/' policy >spoilt.policy",
    }, {"config.paths": "SL is wrong in GetMulti"}),
    "gap": ("packed", without("keep_pkey_indexes"),
            {"startup.pkeys.packed": "its P_Key table has a gap"}),
    "lanes": ("lash-mesh", without("lash_start_vl"),
              {"startup.answers.levels": "SL is not within the engine's lanes"}),
    "dimensions": ("dor", without("dimn_ports_file"),
                   {"startup.routing.dimensions": "a route takes a later dimension first"}),
    "hops": ("matrix", without("lid_matrix_dump_file"),
             {"startup.routing.matrix": "a route is longer than the file allows"}),
    "ids": ("updn-ids", {"options": "/^ids_guid_file /d; s/^log_flags .*/log_flags 3/"}, {
        "config.routing.updown": "a route goes down and then up",
        "startup.routing.dump": "it lacks routes",
    }),
    "throttled": ("sssp", without("avoid_throttled_links"),
                  {"startup.routing.throttled": "it keeps its routes at 1xSDR"}),
    "reverse hops": ("ftree-io", without("max_reverse_hops"),
                     {"config.forwarding.unicast": "the switches have no route to it"}),
    **{option: (scenario, without(option), OUT_OF_TURN)
       for scenario, option in [
           ("shifting", "port_shifting"), ("ordered", "port_profile_switch_nodes"),
           ("ordered", "port_prof_ignore_file"), ("ordered", "port_search_ordering_file"),
           ("ordered", "guid_routing_order_no_scatter")]},
}


def failures_of(script, scenario, checks, folder, *flags):
    """The check and the symptom of each failure, when the script stands in for OpenSM."""
    program = folder / "opensm"
    program.write_text(script)
    program.chmod(0o755)
    filters = [f"--filter={check}" for check in checks]
    result = run_ibconform("qualify", "--opensm", program, "--scenario", scenario, *filters,
                           *flags, "--json", folder / "results.json")
    assert result.returncode == 1, result.stdout + result.stderr
    cases = json.loads((folder / "results.json").read_text())["cases"]
    return {(case["name"].split("/")[0], finding["symptom"])
            for case in cases if case["verdict"] == "fail" for finding in case["findings"]}


@pytest.mark.parametrize("lapse", LAPSES)
def test_an_sm_that_does_not_follow_its_files_fails(lapse, tmp_path):
    scenario, changes, symptoms = LAPSES[lapse]
    parts = {"root": BUILD / "opensm", "options": "", "before": "", "after": "", **changes}
    found = failures_of(WRAPPER.format(**parts), scenario, symptoms, tmp_path,
                        *changes.get("flags", []))
    assert set(symptoms.items()) <= found


@pytest.mark.parametrize("options, drill", [("", "reread"), ("$a subnet_timeout 9", "deaf-master")],
                         ids=["after a step", "from the start"])
def test_a_drill_fails_an_sm_that_does_not_follow_its_options(options, drill, tmp_path):
    script = STALE_WRAPPER.format(root=BUILD / "opensm", options=options)
    found = failures_of(script, "long-life", [f"drill.configuration/{drill}"], tmp_path)
    assert ("drill.configuration", "SubnetTimeout is wrong") in found


def test_every_such_check_is_seen_to_fail():
    listed = json.loads(run_ibconform("list", "--json", check=True).stdout)["checks"]
    ours = {check["id"] for check in listed if check["id"].startswith(("config.", "startup."))}
    assert ours == {check for _, _, symptoms in LAPSES.values() for check in symptoms}


def test_a_run_on_a_fabric_has_none_of_them(tmp_path):
    run_ibconform("lab", "--", "ibconform", "run", "--filter=config.*", "--filter=node.self",
                  "--json", tmp_path / "results.json", check=True)
    cases = json.loads((tmp_path / "results.json").read_text())["cases"]
    assert [case["name"] for case in cases] == ["node.self"]
