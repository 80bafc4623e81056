"""Each change, staged under a real OpenSM, gives exactly one finding with the right names."""

import pytest

from conftest import Lab
from inventories import hosts_in, load_valid, only_change, values
from report_tools import unwrapped

CLIENT, NODE01, NODE02 = "0x0002c90300a00300", "0x0002c90300a10100", "0x0002c90300a10200"
DEFAULT = "Default=0x7fff,ipoib: ALL=full;\n"
RED = f"red=0x0010,ipoib,defmember=full: {CLIENT}, {NODE01}, {NODE02};\n"
BLUE = f"blue=0x0020,defmember=full: {NODE01};\n"
CONFIGURED = "Default=0x7fff,ipoib:\n mgid=ff12::1234,sl=0\n ALL=full;\n"


class Stage:
    """A lab with its state on record."""

    def __init__(self, lab):
        self.lab = lab
        self.record()

    def record(self):
        self.before = self.lab.snapshot("before.json")

    def file(self, text):
        path = self.lab.cwd / "staged.conf"
        path.write_text(text)
        return path

    def partitions(self, text):
        self.lab.control("partitions", self.file(text))

    def restart_sm(self, options):
        self.lab.control("restart-sm", "--opensm-config", self.file(options))

    def diff(self, *flags, status=1):
        result = self.lab.ibconform("diff", self.before, "--json", "diff.json", *flags)
        assert result.returncode == status, result.stdout + result.stderr
        return load_valid(self.lab.cwd / "diff.json", "diff")

    def finding(self, kind):
        """The one change, which `run --inventory` must name too."""
        change = only_change(self.diff(), kind)
        result, results = self.lab.run_json("--inventory", self.before, "--filter", "inventory.*")
        assert result.returncode == 1, result.stdout + result.stderr
        found = [(case["check"], each) for case in results["cases"] for each in case["findings"]]
        assert [(check, each["object"]) for check, each in found] == [
            ("inventory." + change["class"], change["summary"])
        ]
        assert change["summary"] in unwrapped(result.stdout)
        return change


@pytest.fixture
def stage(request, tmp_path):
    fabric = getattr(request, "param", None)
    (tmp_path / "partitions.conf").write_text(DEFAULT + RED + BLUE)
    flags = [fabric] if fabric else ["plain", "--partitions", tmp_path / "partitions.conf"]
    with Lab("--fabric", *flags) as lab:
        yield Stage(lab)


def on_fabric(*names):
    return pytest.mark.parametrize("stage", names, indirect=True)


@on_fabric("plain", "demo")
def test_an_sm_restart_changes_nothing(stage):
    stage.lab.control("restart-sm")
    diff = stage.diff("--wait-ready", 300, status=0)
    assert diff["changes"] == [] and diff["not_compared"] == {}


@on_fabric("plain", "demo")
def test_unplugged_host(stage):
    stage.lab.control("unplug", "node02")
    change = stage.finding("node_missing")
    assert hosts_in(change) == {"node02"} and NODE02 in change["summary"]
    assert "leaf1" in change["items"][0]["before"]
    assert stage.diff("--allow-hosts-off", status=0)["counts"]["accepted"] == 1


def test_dead_leaf_has_its_hosts_under_it(stage):
    stage.lab.control("unplug", "leaf2")
    change = stage.finding("node_missing")
    assert "leaf2" in change["summary"]
    gone = {"sm2", "node04", "node05", "node06", "spare"}
    assert hosts_in(change) == {"leaf2", "storage", "vault"} | gone
    assert [item["consequence"] for item in change["items"]].count(False) == 1
    stage.diff("--allow-hosts-off", status=1)


def test_new_host(stage):
    stage.lab.control("link", "replacement", "leaf2:9")
    assert hosts_in(stage.finding("node_added")) == {"replacement"}


def test_replaced_adapter_shows_the_partition_that_it_lost(stage):
    stage.lab.control("link", "replacement", "leaf1:4")
    change = stage.finding("node_replaced")
    assert all(name in change["summary"] for name in ("node02", "replacement", "leaf1"))
    keys = next(item for item in change["items"] if item["field"] == "P_Keys")
    assert "0x8010" in keys["before"] and "0x8010" not in keys["after"]

    accepted = stage.diff("--accept", stage.file("node_replaced node02\n"))
    assert [(each["kind"], each["standing"]) for each in accepted["changes"]] == [
        ("node_replaced", "accepted"),
        ("pkey_membership", "finding"),
    ]


def test_moved_cable(stage):
    stage.lab.control("link", "node01", "leaf2:9")
    (item,) = stage.finding("cable_moved")["items"]
    assert "node01" in item["object"] and "leaf1" in item["before"] and "leaf2" in item["after"]


@pytest.mark.parametrize("end, other", [("storage:2", "leaf2"), ("leaf2:12", "spine2")])
def test_one_of_two_cables_pulled(stage, end, other):
    stage.lab.control("unplug", end)
    summary = stage.finding("cable_missing")["summary"]
    assert end.split(":")[0] in summary and other in summary


@pytest.mark.parametrize(
    "end, link, expected",
    [
        ("node01", "4xSDR", ("4x HDR (200 Gb/s)", "4x SDR (10 Gb/s)")),
        ("client", "1xEDR", ("4x EDR (100 Gb/s)", "1x EDR (25 Gb/s)")),
        ("leaf1:11", "4xDDR", ("4x HDR (200 Gb/s)", "4x DDR (20 Gb/s)")),
    ],
)
def test_slower_or_narrower_link(stage, end, link, expected):
    stage.lab.control("slow", end, link)
    change = stage.finding("link_degraded")
    assert end.split(":")[0] in change["summary"]
    assert ("link", *expected) in values(change)


def test_reassigned_lids(stage):
    stage.lab.control("restart-sm", "--reassign-lids")
    assert {"node05", "leaf1", "vault"} <= hosts_in(stage.finding("lids_reassigned"))


def test_host_dropped_from_a_partition(stage):
    stage.partitions(DEFAULT + RED.replace(f", {NODE02}", "") + BLUE)
    change = stage.finding("pkey_membership")
    assert hosts_in(change) == {"node02"} and "Left partition 0x0010" in change["summary"]


def test_full_member_made_limited(stage):
    stage.partitions(DEFAULT + RED.replace(NODE02, NODE02 + "=limited") + BLUE)
    assert "limited member of partition 0x0010" in stage.finding("pkey_membership")["summary"]


def test_keys_at_other_indexes(stage):
    for text in (DEFAULT + RED, DEFAULT + RED + BLUE.replace("0x0020", "0x0020,indx0")):
        stage.partitions(text)
    assert hosts_in(stage.finding("pkey_index")) == {"node01"}


def test_group_mtu(stage):
    stage.partitions(DEFAULT + RED.replace("ipoib", "ipoib,mtu=3") + BLUE)
    stage.lab.control("restart-sm")
    change = stage.finding("group_changed")
    assert "ff12:401b:8010::ffff:ffff" in change["summary"]
    assert values(change) == {("MTU", "2048 bytes (code 4)", "1024 bytes (code 3)")}


def test_configured_group_gone(stage):
    stage.partitions(CONFIGURED)
    stage.record()
    stage.partitions(DEFAULT)
    stage.lab.control("restart-sm")
    assert "ff12::1234" in stage.finding("group_missing")["summary"]


def test_path_rate_capped(stage):
    stage.lab.control("fault", "max-rate:3")
    diff = stage.diff("--only", "paths")
    change = only_change(diff, "path_changed")
    assert ("path rate", "100 Gb/s (code 16)", "10 Gb/s (code 3)") in values(change)


@on_fabric("qos")
def test_qos_tables(stage):
    mapping = ",".join("01" * 8)
    stage.restart_sm(f"qos_sl2vl {mapping}\n")
    change = stage.finding("qos_changed")
    assert ("SL to VL", ",".join("0123" * 4), mapping) in values(change)


def test_qos_switched_on(stage):
    stage.restart_sm("qos TRUE\n")
    assert ("QoS", "off", "on") in values(stage.finding("qos_changed"))


def test_sm_priority(stage):
    stage.restart_sm("sm_priority 7\n")
    change = stage.finding("sm_changed")
    assert hosts_in(change) == {"sm1"}
    assert values(change) == {("SM", "master, priority 0", "master, priority 7")}


@on_fabric("standby")
def test_failover_is_waited_out(stage):
    stage.lab.control("stop-sm", "--no-wait")
    change = only_change(stage.diff("--wait-ready", 300), "sm_changed")
    assert "master" in change["summary"] and hosts_in(change) == {"sm1", "sm2"}


def test_sa_capabilities(stage):
    stage.restart_sm("use_mfttop FALSE\n")
    (item,) = stage.finding("sa_capabilities")["items"]
    assert "MulticastFDBTop" in item["before"] and "MulticastFDBTop" not in item["after"]


def test_subnet_timeout_is_not_also_a_change_of_paths_and_groups(stage):
    stage.restart_sm("subnet_timeout 16\n")
    assert values(stage.finding("setting_changed")) == {("SubnetTimeout", "18", "16")}
