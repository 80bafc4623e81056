"""`rehearse --lose each`: the ranking agrees with drills that play each failure afresh."""

import json
import os

import pytest
from conftest import Lab, run_ibconform
from drilling import LIBRARIES, OPENSM, play
from random_fabrics import Fabric, fat_tree, railed, random_fabric
from report_tools import case_named, read_results

SEEDS = os.environ.get("IBCONFORM_FAILURE_SEEDS", "19").split()


def lose_each(folder, fabric, *flags, intent=None, options="routing_engine minhop\n"):
    if isinstance(fabric, Fabric):
        (folder / "fabric.topo").write_text(fabric.topology())
        fabric = "fabric.topo"
    for flag, text in (("intent", intent and "version = 1\n" + intent), ("opensm-config", options)):
        if text:
            (folder / flag).write_text(text)
            flags += (f"--{flag}", flag)
    result = run_ibconform("rehearse", fabric, "--lose", "each", "--filter", "failure.*",
                           "--json", "out.json", *flags, cwd=folder)
    return result, read_results(folder / "out.json")


def rows_by_name(results):
    """Each failure, with the row that stands for it."""
    pairs = [(name, row) for row in results["failures"]
             for name in [row["lost"], *row["stands_for"]]]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def events_of(fabric):
    events = {switch.name: f"power-off {switch.name}" for switch in fabric.switches}
    for switch in fabric.switches:
        for port, (peer, far) in switch.peers.items():
            if peer.is_switch and switch.guid < peer.guid:
                events[f"{switch.name}:{port} to {peer.name}:{far}"] = f"cut {switch.name}:{port}"
    return events


def kept(bandwidth):
    return min(bandwidth["after"] / bandwidth["before"], 1)


def loops_after(step, results, drill):
    return any(finding["symptom"] == "credit loop" and finding["step"]["number"] == step
               for finding in case_named(results, f"drill.routes/{drill}")["findings"])


@pytest.mark.parametrize("seed", SEEDS)
def test_it_agrees_with_a_drill_for_each_failure(tmp_path, seed):
    fabric = random_fabric(int(seed))
    _, results = lose_each(tmp_path, fabric)
    rows, events = rows_by_name(results), events_of(fabric)
    assert rows.keys() == events.keys()
    hosts = [len(row["hosts_cut_off"]) for row in results["failures"]]
    assert hosts == sorted(hosts, reverse=True)
    _, drills = play("fabric.topo", tmp_path, {f"d{n}": step for n, step in
                                               enumerate(events.values())}, options="")
    had_loop = loops_after(0, drills, "d0")
    compared, host_count = 0, len(fabric.nodes) - len(fabric.switches)
    for name, drill in zip(events, drills["drills"]):
        row, step = rows[name], drill["steps"][0]
        # A drill goes by the master's side, even if that is the smaller or has lost its SM.
        if not step["has_sm"] or 2 * len(step["hosts_cut_off"]) > host_count:
            continue
        compared += 1
        assert len(row["hosts_cut_off"]) == len(step["hosts_cut_off"]), name
        assert row["new_credit_loop"] == (loops_after(1, drills, drill["name"]) and not had_loop)
        assert kept(row["bandwidth"]) == pytest.approx(kept(step["bandwidth"]), abs=0.031), name
        if row["lost"] == name:
            for member in ("hosts_cut_off", "routes_moved", "bandwidth"):
                assert row[member] == step[member], name
    assert compared > len(events) / 2


def test_a_failure_that_makes_a_credit_loop_fails(tmp_path):
    # Without its hub, a wheel is a ring, and updn has no root.
    wheel = Fabric([0] + [1] * 6, [(0, rim) for rim in range(1, 7) for _ in range(2)]
                   + [(rim, rim % 6 + 1) for rim in range(1, 7)])
    roots = tmp_path / "roots"
    roots.write_text(f"{wheel.switches[0].guid:#x}\n")
    options = f"routing_engine updn\nroot_guid_file {roots}\n"
    result, results = lose_each(tmp_path, wheel, options=options)
    assert result.returncode == 1
    assert [(row["lost"], row["fell_back_to"]) for row in results["failures"]
            if row["new_credit_loop"]] == [("sw0", "minhop")]


def test_a_thin_cable_is_not_taken_for_its_parallel_like(tmp_path):
    fabric = Fabric([4, 4, 2, 0], [(0, 3), (0, 3), (1, 3), (1, 3), (2, 3)])
    result, results = lose_each(tmp_path, fabric)
    assert result.returncode == 0, result.stdout
    rows = rows_by_name(results)
    assert results["failures"][0]["lost"] == "sw3"
    assert rows["sw2:1 to sw3:5"]["hosts_cut_off"] == ["h13 mlx5_0", "h14 mlx5_0"]
    parallel = rows["sw1:1 to sw3:3"]
    assert parallel["hosts_cut_off"] == [] and kept(parallel["bandwidth"]) < 0.9
    # A scan does not say where the SM is, so the twin's own leaf costs what its like does.
    assert (rows["sw0"]["sm"], len(rows["sw0"]["hosts_cut_off"])) == ("stays", 4)


def test_a_large_fabric_plays_one_of_each_class(tmp_path):
    # Under 18 spines, 30 leaves are alike but for sw5, whose host the intent names. sw48 hangs from
    # a spine by one cable.
    fabric = Fabric([1] * 30 + [0] * 18 + [1],
                    [(leaf, spine) for leaf in range(30) for spine in range(30, 48)] + [(48, 30)])
    _, results = lose_each(tmp_path, fabric, intent='[[hosts]]\nof = "h55"')
    rows = rows_by_name(results)
    assert rows.keys() == events_of(fabric).keys()
    assert sum(row["played"] for row in results["failures"]) < 30
    assert any("of the 590 single failures were played" in note for note in results["notes"])
    for alone in ("sw5", "sw30", "sw48", "sw30:31 to sw48:1"):
        assert rows[alone]["stands_for"] == []
    assert rows["sw11"] is rows["sw12"] and rows["sw31"] is rows["sw47"]
    assert [name for name, row in rows.items() if row["intent_breaches"]] == ["sw5"]


@pytest.mark.parametrize("rule, broken_by", [
    ('[[reach]]\nfrom = "gpu*"', set()),
    ('[[reach]]\nfrom = "gpu*"\nto = "oss*"', {"sw1", "sw2"}),
    ("[routing]\nmin_bandwidth = 0.53", {"sw4", "sw5"}),
])
def test_the_intent_is_judged_after_each(tmp_path, rule, broken_by):
    fabric = railed()
    for leaf in (1, 2):
        fabric.add_adapter(f"oss{leaf} mlx5_0", fabric.switches[leaf])
    (tmp_path / "partitions").write_text("Default=0x7fff,ipoib: ALL=full;\n")
    result, results = lose_each(tmp_path, fabric, "--partitions", "partitions", intent=rule)
    rows = rows_by_name(results)
    assert {name for name, row in rows.items() if row["intent_breaches"]} == broken_by
    assert result.returncode == bool(broken_by), result.stdout
    assert rows["sw3"]["hosts_cut_off"] == [] and len(rows["sw3"]["rails_lost"]) == 6


@pytest.mark.parametrize("standby, fate, status", [
    (False, "none_left", 1), (True, "standby_takes_over", 0)])
def test_the_loss_of_the_masters_switch(tmp_path, standby, fate, status):
    fabric = fat_tree(3, 1, 2)
    (tmp_path / "lab.topo").write_text(fabric.topology())
    with Lab("--topology", "lab.topo", cwd=tmp_path) as lab:
        path = lab.snapshot("before.json")
    record = json.loads(path.read_text())
    (master,) = record["sms"]
    record["sms"] += [{**master, "port_guid": f"{fabric.nodes[7].port_guid:#018x}",
                       "state": "standby"}] * standby
    path.write_text(json.dumps(record))
    rule = '[sm]\nmaster = "h6"\n' + 'standbys = ["h8"]' * standby
    result, results = lose_each(tmp_path, "before.json", intent=rule, options=None)
    rows = rows_by_name(results)
    for name in ("sw0", "sw0:1 to sw3:1"):
        assert (rows[name]["sm"], rows[name]["broken_routes"]) == (fate, 0)
        assert rows[name]["hosts_cut_off"] == ["h5 mlx5_0", "h6 mlx5_0"]
    assert rows["sw2"]["sm"] == "stays"
    assert result.returncode == status, result.stdout
    assert case_named(results, "failure.routes")["verdict"] == ("warning" if status else "pass")


def test_an_sm_that_gives_up_on_one_failure_does_not_spoil_the_others(tmp_path):
    fabric = fat_tree(2, 2, 2)
    roots = tmp_path / "roots"
    roots.write_text(f"{fabric.switches[2].guid:#x}\n")
    options = f"routing_engine updn,no_fallback\nroot_guid_file {roots}\n"
    result, results = lose_each(tmp_path, fabric, options=options)
    assert result.returncode == 1
    assert [row["lost"] for row in results["failures"] if row["sm_trouble"]] == ["sw2"]
    assert all(row["bandwidth"] for row in results["failures"][1:])


def test_failures_whose_twin_does_not_start_are_not_passed(tmp_path):
    (tmp_path / "opensm").write_text(f"""#!/bin/sh
grep -qs '^sweep_on_trap FALSE' "$IBCONFORM_LAB_SM.conf" && exit 1
LD_LIBRARY_PATH='{LIBRARIES}' exec '{OPENSM}' "$@"
""")
    (tmp_path / "opensm").chmod(0o755)
    result, results = lose_each(tmp_path, fat_tree(2, 2, 1), "--opensm", "./opensm")
    assert result.returncode == 3
    assert all(row["not_judged"] for row in results["failures"])
