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
OTHER_PARTITIONS = "s/partitions.conf/spoilt.partitions/"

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
