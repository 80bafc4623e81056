"""What hosts can lose while every node, cable and setting stays: IPoIB, and sound routes."""

import json
import re

import pytest
from conftest import Lab
from random_fabrics import fat_tree, ring
from remedies import cures
from report_tools import valid


def kinds(lab, *flags):
    result = lab.ibconform("diff", "before.json", "--json", "diff.json", *flags)
    changes = valid(json.loads((lab.cwd / "diff.json").read_text()), "diff")["changes"]
    return result.returncode, {change["kind"]: change for change in changes}


def restart_with(lab, options):
    (lab.cwd / "opensm.conf").write_text(options)
    lab.control("restart-sm", "--opensm-config", "opensm.conf")


def lab_on(fabric, folder, options):
    (folder / "site.topo").write_text(fabric.topology())
    (folder / "opensm.conf").write_text(options)
    return Lab("--topology", "site.topo", "--opensm-config", "opensm.conf", cwd=folder)


@cures("the hosts were not asked to join again")
@pytest.mark.parametrize("trusted", [True, False])
def test_hosts_that_a_new_sm_did_not_ask_to_join_again_have_lost_ipoib(trusted):
    with Lab("--fabric", "plain") as lab:
        valid(json.loads(lab.snapshot("before.json", trusted=trusted).read_text()), "inventory")
        restart_with(lab, "no_clients_rereg TRUE\n")

        status, changes = kinds(lab, "--allow-hosts-off")
        assert (status, list(changes)) == (1, ["ipoib_lost"])

        restart_with(lab, re.search("set `(.*?)`", changes["ipoib_lost"]["remedy"])[1] + "\n")
        assert kinds(lab) == (0, {})


def test_a_gate_waits_for_hosts_to_join_again_but_not_for_ever():
    with Lab("--fabric", "plain") as lab:
        lab.snapshot("before.json")
        restart_with(lab, "no_clients_rereg TRUE\n")
        assert kinds(lab, "--wait-ready", 1)[0] == 1

        gate = lab.popen("ibconform", "diff", "before.json", "--wait-ready", 120)
        assert any("not joined IPoIB again" in line for line in gate.stderr)
        restart_with(lab, "no_clients_rereg FALSE\n")
        assert gate.wait() == 0


def test_one_host_without_ipoib_is_a_change_unless_hosts_may_be_off(tmp_path, ibconform):
    with Lab("--fabric", "plain", cwd=tmp_path) as lab:
        record = json.loads(lab.snapshot("before.json").read_text())
    gone = record["ipoib"][0]["ports"].pop()
    (tmp_path / "after.json").write_text(json.dumps(record))

    result = ibconform("diff", "before.json", "after.json", cwd=tmp_path)
    assert result.returncode == 1 and gone in result.stdout
    ibconform("diff", "before.json", "after.json", "--allow-hosts-off", cwd=tmp_path, check=True)
    ibconform("diff", "after.json", "before.json", cwd=tmp_path, check=True)

    del record["ipoib"]
    (tmp_path / "old.json").write_text(json.dumps(record))
    result = ibconform("diff", "old.json", "after.json", cwd=tmp_path, check=True)
    assert "which hosts have IPoIB, as old.json does not say" in result.stdout


def test_a_new_credit_loop_is_a_change_and_an_old_one_is_not(tmp_path):
    fabric = ring(6)
    (tmp_path / "roots").write_text(f"{fabric.switches[0].guid:#x}\n")
    with lab_on(fabric, tmp_path, "routing_engine updn\nroot_guid_file roots\n") as lab:
        lab.snapshot("before.json")
        restart_with(lab, "routing_engine minhop\n")

        status, changes = kinds(lab)
        assert (status, list(changes)) == (1, ["credit_loop"])

        lab.snapshot("before.json")
        assert kinds(lab) == (0, {})


def test_hosts_that_lose_their_routes_to_each_other_are_a_change(tmp_path):
    fabric = fat_tree(leaves=3, spines=2, hosts=2)
    (tmp_path / "roots").write_text("".join(f"{leaf.guid:#x}\n" for leaf in fabric.switches[1:3]))
    with lab_on(fabric, tmp_path, "") as lab:
        lab.snapshot("before.json")
        restart_with(lab, "routing_engine updn\nroot_guid_file roots\n")

        status, changes = kinds(lab)
        assert status == 1 and "route_broken" in changes


def test_sls_that_the_engine_deals_out_anew_are_no_change(tmp_path):
    with lab_on(ring(6), tmp_path, "routing_engine lash\nqos TRUE\n") as lab:
        record = json.loads(lab.snapshot("before.json").read_text())
        assert record["routing"]["credit_loop"] == "avoided_by_lanes"
        lab.control("unplug", "h11")

        status, changes = kinds(lab, "--allow-hosts-off")
        assert (status, list(changes)) == (0, ["node_missing"])
