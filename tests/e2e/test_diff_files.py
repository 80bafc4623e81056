"""Comparing files, with no adapter: the stored samples, and edits of them."""

import copy
import json
import re

import pytest

from conftest import REPO, run_ibconform
from inventories import SAMPLES, hosts_in, kinds, load_valid, node_named, only_change, values

SAMPLE = SAMPLES / "inventory-1.json"


class Edit:
    """Two copies of the sample to change and compare."""

    def __init__(self, folder):
        self.folder = folder
        self.before = json.loads(SAMPLE.read_text())
        self.after = copy.deepcopy(self.before)

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def run(self, *flags):
        files = self.write("a.json", self.before), self.write("b.json", self.after)
        return run_ibconform("diff", *files, "--json", self.folder / "diff.json", *flags)

    def diff(self, *flags, status=1):
        result = self.run(*flags)
        assert result.returncode == status, result.stdout + result.stderr
        return load_valid(self.folder / "diff.json", "diff")

    def port(self, host, number=None):
        ports = node_named(self.after, host)["ports"]
        return next(port for port in ports if number in (None, port["port"]))

    def remove(self, *hosts):
        for host in hosts:
            self.after["nodes"].remove(node_named(self.after, host))

    def cable(self, *ends):
        for (host, number), (peer, peer_port) in (ends, ends[::-1]):
            guid = node_named(self.after, peer)["guid"]
            self.port(host, number).update(peer=guid, peer_port=peer_port)

    def replace(self, host, guid):
        text = json.dumps(self.after).replace(node_named(self.after, host)["guid"], guid)
        self.after = json.loads(text)


@pytest.fixture
def edit(tmp_path):
    return Edit(tmp_path)


def test_the_samples_follow_their_schemas():
    load_valid(SAMPLE, "inventory")
    assert kinds(load_valid(SAMPLES / "diff-1.json", "diff"))


def test_the_manual_names_every_kind_and_class():
    schema = json.loads((REPO / "reports/schemas/diff.schema.json").read_text())["$defs"]
    manual = (REPO / "docs/reference/diff.md").read_text()
    names = schema["class"]["enum"] + schema["change"]["properties"]["kind"]["enum"]
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_swapped_cables_are_one_finding(edit):
    edit.cable(("node01", 1), ("leaf1", 4))
    edit.cable(("node02", 1), ("leaf1", 3))
    edit.port("leaf1", 3)["speed"], edit.port("leaf1", 4)["speed"] = "QDR", "HDR"
    assert hosts_in(only_change(edit.diff(), "cable_moved")) == {"node01", "node02"}


def test_a_switch_and_an_adapter_on_it_are_replaced(edit):
    edit.replace("leaf2", "0x00000000000000aa")
    edit.replace("node04", "0x00000000000000bb")
    diff = edit.diff()
    assert kinds(diff) == ["node_replaced"] * 2
    assert [hosts_in(change) for change in diff["changes"]] == [{"leaf2"}, {"node04"}]


def test_a_new_switch_has_its_hosts_under_it(edit):
    edit.remove("leaf2", "node04", "node05")
    edit.before, edit.after = edit.after, edit.before
    assert {"leaf2", "node04", "node05"} <= hosts_in(only_change(edit.diff(), "node_added"))


def test_links_that_stay_in_init(edit):
    for end in (edit.port("node01"), edit.port("leaf1", 3), edit.port("node04")):
        end["state"] = "Init"
        end.pop("path", None)
    assert values(only_change(edit.diff(), "port_state")) == {("state", "Active", "Init")}


def test_a_faster_link(edit):
    edit.port("node02")["speed"] = edit.port("leaf1", 4)["speed"] = "EDR"
    edit.port("node02")["path"]["gbps"] = 100
    assert hosts_in(only_change(edit.diff(), "link_improved")) == {"node02"}


def test_a_rename_is_minor(edit):
    node_named(edit.after, "node01")["name"] = "MT4123 ConnectX6"
    assert kinds(edit.diff(status=0), "minor") == ["node_renamed"]
    edit.diff("--strict", status=1)


# Earlier releases did not know code 25.
@pytest.mark.parametrize("code, shown", [(60, "rate code 60"), (25, "1600 Gb/s (code 25)")])
def test_a_lost_path_and_an_unknown_rate_code(edit, code, shown):
    del edit.port("node01")["path"]
    edit.port("node03")["path"]["gbps"] = f"rate code {code}"
    diff = edit.diff()
    assert kinds(diff) == ["path_missing", "path_changed"]
    assert diff["changes"][1]["items"][0]["after"] == shown


def test_another_route_is_not_a_change(edit):
    edit.port("leaf1", 11)["speed"] = edit.port("spine1", 1)["speed"] = "QDR"
    edit.before = copy.deepcopy(edit.after)
    edit.port("spare")["path"]["gbps"] = 40
    edit.diff(status=0)
    edit.port("node01")["path"]["gbps"] = 40  # On the recording port's own switch.
    assert hosts_in(only_change(edit.diff(), "path_changed")) == {"node01"}


def test_the_groups_of_jobs_are_not_a_change(edit):
    group = {**edit.before["groups"][0], "mgid": "ff12::1"}
    edit.before["groups"] += [group, {**group, "mgid": "ff12::2", "origin": "unknown"}]
    edit.after["groups"] += [
        {**group, "origin": "unknown"},
        {**group, "mgid": "ff12::3", "origin": "unknown"},
    ]
    assert edit.diff(status=0)["changes"] == []


def test_the_sm_of_a_host_that_is_off_is_still_a_finding(edit):
    edit.remove("sm2")
    edit.after["sms"] = [sm for sm in edit.after["sms"] if sm["state"] == "master"]
    change = only_change(edit.diff(), "node_missing")
    assert ("SM", "standby, priority 5", "absent") in values(change)
    assert kinds(edit.diff("--allow-hosts-off")) == ["sm_changed"]


def test_a_host_is_off_only_if_all_its_adapters_are_gone(edit):
    for side in (edit.before, edit.after):
        node_named(side, "node02")["name"] = "node01.cluster mlx5_1"
    edit.remove("node01")
    assert "not off" in only_change(edit.diff("--allow-hosts-off"), "node_missing")["summary"]
    edit.remove("node01.cluster")
    assert kinds(edit.diff("--allow-hosts-off", status=0), "accepted") == ["node_missing"] * 2


def test_classes_can_be_chosen(edit):
    edit.port("node01")["lid"] = 2000
    edit.after["subnet_prefix"] = "0xfec0000000000001"
    edit.remove("node02")
    assert kinds(edit.diff("--only", "Addresses, qos")) == ["lids_reassigned", "subnet_prefix"]
    diff = edit.diff("--ignore", "addresses", "--ignore", "nodes", status=0)
    assert set(diff["not_compared"]) == {"addresses", "nodes", "routing"}  # The sample has none.
    assert edit.run("--only", "lids").returncode == 2
    del edit.after["sms"]
    edit.diff("--only", "sm", status=3)


def test_planned_changes_are_accepted_object_by_object(edit):
    edit.remove("node02")
    for host in ("node01", "node03"):
        edit.port(host)["pkeys"][1] = "0x0000"
    plan = SAMPLES / "planned-changes.txt"
    diff = edit.diff("--accept", plan)
    assert kinds(diff, "accepted") == ["node_missing", "pkey_membership"]
    (finding,) = (each for each in diff["changes"] if each["standing"] == "finding")
    assert hosts_in(finding) == {"node03"}
    assert len(diff["notes"]) == 1 and "leaf2" in diff["notes"][0]
    edit.diff("--accept", plan, "--accept", edit.write("more", "* 0X2C90300A10300\r\n"), status=0)


def test_a_plan_for_a_switch_does_not_cover_its_hosts_alone(edit):
    edit.remove("node02")
    edit.diff("--accept", edit.write("plan", "nodes leaf1\n"), status=1)


@pytest.mark.parametrize("line", ["node_gone x", "nodes", 'nodes "x', 'nodes "x" y'])
def test_a_bad_plan_names_its_line(edit, line):
    result = edit.run("--accept", edit.write("plan", f"# Tonight\n\n{line}\n"))
    assert result.returncode == 2 and "plan:3:" in result.stderr


def test_the_name_map_is_used(edit):
    edit.remove("node02")
    names = edit.write("names", '0x0002c90300a10200 "rack7 gpu2"\n')
    assert hosts_in(only_change(edit.diff("--node-name-map", names), "node_missing")) == {"rack7"}


def test_the_console_is_capped_unless_verbose(edit):
    for node in edit.after["nodes"]:
        node["ports"][0]["lid"] += 8000
    brief = edit.run().stdout
    assert f"... and {16 - brief.count('    was ')} more" in brief and len(brief.splitlines()) <= 40
    assert edit.run("-v").stdout.count("    was ") == 16


@pytest.mark.parametrize("name", ["inventory-1.json", "osmtest.dat", "ibnetdiscover.txt"])
@pytest.mark.parametrize(
    "saved",
    [lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n"), str.upper, str.lower],
    ids=["windows", "upper", "lower"],
)
def test_a_file_reads_the_same_however_it_was_saved(edit, name, saved):
    path = edit.write("saved", saved((SAMPLES / name).read_text()))
    result = run_ibconform("diff", SAMPLES / name, path, "--ignore", "names")
    assert result.returncode == 0 and "UNCHANGED" in result.stdout, result.stdout + result.stderr


@pytest.mark.parametrize(
    "name, old, new, message",
    [
        ("inventory-1.json", '"version":1', '"version":2', "version 2 is newer"),
        ("inventory-1.json", "ibconform-inventory", "ibconform-results", r"at \.format"),
        ("inventory-1.json", '"version":1,', '"version":1', "bad:4: not valid JSON"),
        ("inventory-1.json", '"version":1', '"version":' + "[" * 99, "bad:3: nested deeper"),
        ("inventory-1.json", '"lid":4,', '"lid":70000,', r":40: at \.nodes\[0\]\.ports\[0\]\.lid"),
        ("inventory-1.json", '"speed":"HDR"', '"speed":"fast"', r"\.speed: expected a speed"),
        ("inventory-1.json", '"peer_port":1,', '"peer_port":9,', "not cabled back"),
        ("inventory-1.json", 'a00200","type"', 'a00100","type"', "an earlier node has this GUID"),
        ("inventory-1.json", '"settings":"', '"settings":"x', "no such set"),
        ("inventory-1.json", "{", "", "bad:1: expected an inventory"),
        ("osmtest.dat", "END", "", r"bad:\d+: the block has no END"),
        ("osmtest.dat", "base_version ", "base_version 0x100", r"bad:\d+: base_version needs"),
        ("osmtest.dat", "revision", "revison", r'bad:\d+: unknown keyword "revison"'),
    ],
)
def test_a_damaged_file_names_the_place(edit, name, old, new, message):
    path = edit.write("bad", (SAMPLES / name).read_text().replace(old, new, 1))
    result = run_ibconform("diff", SAMPLE, path)
    assert result.returncode == 2 and re.search(message, result.stderr), result.stderr
