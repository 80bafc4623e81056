"""The lab's hosts register as Linux does, as stock tools see it."""

import json
import re

import pytest
from conftest import Lab

NODE01 = "2:c903:a1:100"
NODE04 = "2:c903:a1:400"


def members(lab):
    """Pairs of a broadcast group's P_Key and a member's GUID."""
    dump = lab.run("saquery", "--smkey", lab.key, "MCMR", check=True).stdout
    return set(re.findall(r"MGID\.+ff12:401b:(\w+)::\S+\s+PortGid\.+fe80::(\S+)", dump))


def registered(lab):
    def count(table, word):
        return lab.run("saquery", "--smkey", lab.key, table, check=True).stdout.count(word)

    return members(lab), count("SR", "ServiceName"), count("IIR", "trap_num")


def test_hosts_come_back_after_a_reboot_a_restart_and_a_takeover(tmp_path):
    (tmp_path / "opensm.conf").write_text("sminfo_polling_timeout 200\n")
    with Lab("--fabric", "full", "--opensm-config", tmp_path / "opensm.conf") as lab:
        before = registered(lab)
        joined, services, subscriptions = before
        assert {key for key, guid in joined if guid == NODE01} == {"ffff", "8010", "8120"}
        assert NODE04 not in {guid for _, guid in joined}, "its MTU is too small"
        assert (services, subscriptions) == (1, 2), "the other service is in a hidden partition"

        lab.control("unplug", "node01")
        assert members(lab) == {each for each in joined if each[1] != NODE01}
        for action in (["plug", "node01"], ["restart-sm"], ["stop-sm"]):
            lab.control(*action)
            assert registered(lab) == before, action


def test_a_send_only_join_is_made_when_the_link_comes_up_and_not_for_a_new_sm():
    def senders():
        dump = lab.run("saquery", "--smkey", lab.key, "MCMR", check=True).stdout
        records = [each for each in dump.split("dump:") if re.search(r"JoinState\.+0x8", each)]
        return set(re.findall(r"PortGid\.+fe80::(\S+)", "".join(records)))

    with Lab("--fabric", "plain") as lab:
        assert senders() == {guid for _, guid in members(lab)} != set()
        lab.control("restart-sm")
        assert not senders()
        lab.control("unplug", "node01")
        lab.control("plug", "node01")
        assert senders() == {NODE01}


def test_hosts_do_not_make_up_for_an_sm_that_forgets_client_reregister(tmp_path):
    (tmp_path / "opensm.conf").write_text("no_clients_rereg TRUE\n")
    with Lab("--fabric", "plain", "--opensm-config", tmp_path / "opensm.conf") as lab:
        assert members(lab)
        lab.control("restart-sm")
        assert not members(lab)


def test_a_refused_join_is_tried_again_when_the_group_comes(tmp_path):
    partitions = tmp_path / "partitions.conf"
    partitions.write_text("Default=0x7fff: ALL=full;\n")
    with Lab("--fat-tree", "4", "--partitions", partitions) as lab:
        assert not members(lab)
        partitions.write_text("Default=0x7fff,ipoib: ALL=full;\n")
        lab.control("partitions", partitions)
        assert len(members(lab)) == 4


def test_the_tree_is_built_when_the_lab_is_up_and_faults_and_the_log_leave_hosts_out():
    with Lab("--fat-tree", "600", "--log-requests", "--fault", "silent") as lab:
        assert not lab.requests()
        lab.control("fault")
        assert len(members(lab)) == 600
        _, results = lab.run_json("--filter", "mft.members")
        assert [case["verdict"] for case in results["cases"]] == ["pass"]


def test_idle_hosts_register_nothing():
    with Lab("--fabric", "full", "--idle-hosts") as lab:
        assert registered(lab) == (set(), 0, 0)


@pytest.mark.parametrize("priorities, running", [((7, 0), 3), ((7, 15), 2)])
def test_a_twin_runs_the_recorded_standbys_that_do_not_outrank_the_master(
        tmp_path, priorities, running):
    with Lab("--fabric", "standby") as lab:
        inventory = json.loads(lab.snapshot(tmp_path / "before.json").read_text())
    master, standby = inventory["sms"]
    guids = (standby["port_guid"], "0x0002c90300a10100")
    inventory["sms"] = [master] + [{**standby, "port_guid": guid, "priority": priority}
                                   for guid, priority in zip(guids, priorities)]
    (tmp_path / "before.json").write_text(json.dumps(inventory))

    with Lab("--topology", tmp_path / "before.json") as twin:
        found = json.loads(twin.snapshot(tmp_path / "twin.json").read_text())

    assert found["sms"] == inventory["sms"][:running]
