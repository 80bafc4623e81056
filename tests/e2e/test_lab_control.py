"""Each action of lab-control has reached the SA by the time that it returns."""

import re

import pytest
from conftest import Lab


@pytest.fixture
def lab():
    with Lab("--fabric", "plain") as running:
        yield running


def nodes(lab):
    return set(re.findall(r"NodeDescription\.+(\w+)", lab.run("saquery", "NR", check=True).stdout))


def socket(lab, switch_lid, port):
    """What the SA says is at the far end of a switch port."""
    return re.findall(r"ToLID\.+(\d+)", lab.run("saquery", "LR", f"{switch_lid}/{port}").stdout)


def test_unplug_and_plug_again_and_again(lab):
    everything = nodes(lab)
    # More often than OpenSM heeds one switch's traps.
    for _ in range(8):
        lab.control("unplug", "node03")
        assert nodes(lab) == everything - {"node03"}
        lab.control("plug", "node03")
        assert nodes(lab) == everything


def test_an_unplugged_host_is_down_and_so_are_those_under_a_switch(lab):
    lab.control("unplug", "edge")
    assert not {"edge", "node07"} & nodes(lab)
    assert "State: Down" in lab.run("ibstat", host="node07").stdout
    lab.control("plug", "edge")
    assert "State: Active" in lab.run("ibstat", host="node07").stdout


def test_link_moves_a_cable_or_replaces_an_adapter(lab):
    lab.control("link", "node01", "leaf2:9")
    assert (socket(lab, 513, 3), socket(lab, 514, 9)) == ([], ["12"])
    lab.control("link", "replacement", "leaf1:4")
    assert "replacement" in nodes(lab) and "node02" not in nodes(lab)
    assert "Rate: 40" in lab.run("ibstat", host="replacement").stdout


def test_plug_puts_back_the_cable_that_was_last_in_the_socket(lab):
    lab.control("link", "node01", "leaf2:9")
    assert lab.run("ibconform", "lab-control", "plug", "leaf1:3").returncode == 2
    lab.control("unplug", "node01")
    lab.control("plug", "leaf1:3")
    assert (socket(lab, 513, 3), socket(lab, 514, 9)) == (["12"], [])
    lab.control("unplug", "node01")
    assert socket(lab, 513, 3) == []


def test_slow_changes_the_rate_of_paths(lab):
    def rate():
        return re.search(r"rate\.+(\w+)", lab.run("saquery", "--src-to-dst", "260:12").stdout)[1]

    assert rate() == "0x90"
    lab.control("slow", "leaf1:3", "1xSDR")
    assert rate() == "0x82"


def test_partitions_reach_the_ports(lab):
    (lab.cwd / "new").write_text("Default=0x7fff: ALL=full;\nblue=0x42: ALL=full;\n")
    lab.control("partitions", "new")
    assert "0x8042" in lab.run("smpquery", "pkeys", "12").stdout


def test_restart_keeps_lids_unless_told_otherwise(lab):
    before = lab.sm_pid
    (lab.cwd / "conf").write_text("sm_priority 7\n")
    lab.control("restart-sm", "--opensm-config", "conf")
    assert lab.sm_pid != before and "priority 7" in lab.run("sminfo").stdout
    assert "Base lid: 260" in lab.run("ibstat").stdout
    lab.control("restart-sm", "--reassign-lids")
    assert "Base lid: 260" not in lab.run("ibstat").stdout and "client" in nodes(lab)


def test_the_standby_takes_over():
    with Lab("--fabric", "standby") as lab:
        assert "SM lid: 4" in lab.run("ibstat").stdout
        lab.control("stop-sm")
        assert "SM lid: 8" in lab.run("ibstat").stdout and "client" in nodes(lab)


def test_faults_come_and_go(lab):
    lab.control("fault", "silent")
    assert lab.run("saquery", "-t", "20", "NR").returncode != 0
    lab.control("fault")
    assert "client" in nodes(lab)


def test_mistakes_are_bad_usage(lab, ibconform):
    for words in [
        ["dance"],
        ["unplug"],
        ["unplug", "nobody"],
        ["unplug", "leaf1:99"],
        ["plug", "node01"],
        ["slow", "node01", "fast"],
        ["slow", "leaf1", "1xSDR"],
        ["link", "node01", "node01"],
        ["exec", "--host", "nobody", "--", "true"],
    ]:
        assert lab.run("ibconform", "lab-control", *words).returncode == 2, words
    assert "only inside" in ibconform("lab-control", "stop-sm").stderr


def test_the_sm_itself_can_be_unplugged(lab):
    lab.control("unplug", "sm1")
    assert lab.run("saquery", "-t", "20", "NR").returncode != 0
    lab.control("unplug", "node01")
    lab.control("plug", "sm1")
    assert "client" in nodes(lab)
