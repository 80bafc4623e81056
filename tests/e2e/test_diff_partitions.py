"""Partitions that the recording host is not in, and changes that can only help."""

import json

import pytest

from conftest import Lab, run_ibconform
from inventories import kinds, load_valid, node_named, only_change

NODE01, NODE02, NODE03 = "0x0002c90300a10100", "0x0002c90300a10200", "0x0002c90300a10300"
MEMBERS = f"{NODE01}, {NODE02}, {NODE03}, 0x0002c90300a10400"
POLICY = """\
qos-levels
qos-level
name: DEFAULT
sl: 0
end-qos-level
qos-level
name: team
{}
end-qos-level
end-qos-levels
qos-match-rules
qos-match-rule
pkey: 0x11
qos-level-name: team
end-qos-match-rule
end-qos-match-rules
"""
LIMITS = "sl: 3\nrate-limit: 2\nmtu-limit: 2\npacket-life: 12"


def partitions(team="ipoib,rate=2,mtu=3"):
    return (
        "Default=0x7fff,ipoib: ALL=full;\n"
        f"team=0x11,{team},defmember=full: {MEMBERS};\n"
        f"bare=0x12,defmember=full: {NODE01}, {NODE02};\n"
    )


class Site:
    """A lab with two partitions that the client is not in, and a QoS policy for one."""

    def __init__(self, folder):
        self.folder = folder
        self.policy = self.file("policy", POLICY.format(LIMITS))
        self.config = self.file("conf", f"qos TRUE\nqos_policy_file {self.policy}\n")
        first = self.file("first", partitions())
        self.lab = Lab("--partitions", first, "--opensm-config", self.config)
        self.before = folder / "before.json"

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def restart(self, text=partitions(), limits=LIMITS):
        self.policy.write_text(POLICY.format(limits))
        self.lab.control("partitions", self.file("next", text))
        self.lab.control("restart-sm")

    def diff(self, *flags, status, before=None):
        path = self.folder / "diff.json"
        result = self.lab.ibconform("diff", before or self.before, "--json", path, *flags)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout.splitlines()[-1], load_valid(path, "diff")

    def rehearse(self, *flags):
        checks = ["--filter", "inventory.[gps]*"]
        path = self.folder / "twin.json"
        result = run_ibconform("rehearse", self.before, *checks, "--json", path, *flags)
        cases = load_valid(path, "results")["cases"]
        return result, [(case["verdict"], each) for case in cases for each in case["findings"]]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    with site.lab:
        site.lab.snapshot(site.before)
        yield site


def test_the_record_holds_them_and_names_what_it_lacks(site):
    inventory = load_valid(site.before, "inventory")
    team, bare, default = inventory["partitions"]
    assert (team["partition"], team["group"]["gbps"], team["group"]["mtu"]) == ("0x0011", 2.5, 1024)
    pairs = [(each["from"], each["to"]) for each in team["paths"]]
    assert pairs == [(NODE01, NODE02), (NODE01, NODE03), (NODE02, NODE03)]
    assert {(each["path"]["sl"], each["path"]["mtu"]) for each in team["paths"]} == {(3, 512)}
    assert bare["group"] == "none" and "group" not in default
    assert any("0x0011" in gap and "Q_Key" in gap for gap in inventory["not_recorded"])

    site.restart()
    verdict, diff = site.diff(status=0)
    assert list(diff["partly_compared"]) == ["0x0011", "0x0012"] and "0x0011, 0x0012" in verdict
    assert site.lab.snapshot("again.json").read_bytes() == site.before.read_bytes()


@pytest.mark.parametrize(
    "team, kind, field",
    [
        ("rate=2,mtu=3", "group_missing", "group"),
        ("ipoib,rate=3,mtu=3", "group_changed", "rate"),
        ("ipoib,rate=2,mtu=4", "group_changed", "MTU"),
        ("ipoib,rate=2,mtu=3,sl=2", "group_changed", "SL"),
    ],
)
def test_a_change_to_another_tenants_group_is_found(site, team, kind, field):
    site.restart(partitions(team))
    change = only_change(site.diff("--allow-improvements", status=1)[1], kind)
    fields = [each["field"] for each in change["items"]]
    shuts_out = field in ("rate", "MTU")  # One of the members.
    assert "0x0011" in change["summary"] and fields == [field] + ["IPoIB"] * shuts_out
    result, findings = site.rehearse("--partitions", site.folder / "next")
    assert result.returncode == 1
    assert [each["object"] for _, each in findings] == [change["summary"]]


def test_the_twin_has_their_groups_and_paths(site):
    result, findings = site.rehearse("--strict")
    assert (result.returncode, findings) == (0, []), result.stdout
    assert "0x0011" in result.stdout.splitlines()[-1]


def test_a_member_on_the_twin_sees_an_unusual_q_key(site):
    candidate = site.file("q_key", partitions("ipoib,rate=2,mtu=3,Q_Key=0x1234"))
    [(verdict, finding)] = site.rehearse("--partitions", candidate)[1]
    assert verdict == "warning" and "0x00001234" in finding["actual"]


def test_a_host_that_is_off_neither_makes_nor_hides_a_change(site):
    site.restart()
    site.lab.control("unplug", "node01")
    try:
        assert kinds(site.diff("--allow-hosts-off", status=0)[1]) == []
        site.restart(limits=LIMITS.replace("sl: 3", "sl: 4"))
        assert kinds(site.diff("--allow-hosts-off", status=1)[1]) == ["path_changed"]
    finally:
        site.lab.control("plug", "node01")


def test_an_older_record_is_unchanged_and_says_what_it_lacks(site):
    site.restart()
    inventory = json.loads(site.before.read_text())
    del inventory["partitions"]
    verdict, diff = site.diff(status=0, before=site.file("old.json", json.dumps(inventory)))
    assert verdict.startswith("UNCHANGED") and "0x0011" in verdict
    assert all("record it anew" in gap for gap in diff["partly_compared"]["0x0011"])


def test_faster_paths_are_accepted_on_request_by_every_command(site):
    site.restart(limits="sl: 3\npacket-life: 12")
    verdict, diff = site.diff(status=1)
    assert only_change(diff, "path_changed")["improvement"] and "--allow-improvements" in verdict
    assert kinds(site.diff("--allow-improvements", status=0)[1], "accepted") == ["path_changed"]
    for command in (
        lambda *flags: site.rehearse("--opensm-config", site.config, *flags)[0],
        lambda *flags: site.lab.ibconform(
            "run", "--inventory", site.before, "--filter", "inventory.*", *flags
        ),
    ):
        result = command()
        assert result.returncode == 1 and "--allow-improvements" in result.stdout.splitlines()[-1]
        assert command("--allow-improvements").returncode == 0

    site.restart(limits="sl: 3\nmtu-limit: 1\npacket-life: 12")
    assert "--allow-improvements" not in site.diff(status=1)[0]
    site.diff("--allow-improvements", status=1)


def test_what_improves_one_way_is_a_finding_the_other(site):
    def without_a_capability(inventory):
        sa = inventory["sa"]
        sa["capability_mask"] = hex(int(sa["capability_mask"], 16) & ~0x200)

    def with_a_small_mtu(inventory):
        node_named(inventory, "sm1")["ports"][0]["mtu"] = 256

    def with_a_narrow_link(inventory):
        node_named(inventory, "sm1")["ports"][0]["width"] = "1x"

    for worsen in (without_a_capability, with_a_small_mtu, with_a_narrow_link):
        inventory = json.loads(site.before.read_text())
        worsen(inventory)
        worse = site.file("worse.json", json.dumps(inventory))
        assert run_ibconform("diff", worse, site.before).returncode == 1
        run_ibconform("diff", worse, site.before, "--allow-improvements", check=True)
        assert run_ibconform("diff", site.before, worse, "--allow-improvements").returncode == 1


def test_an_sa_without_paths_to_groups_loses_none(site):
    site.restart()
    site.lab.control("fault", "path.multicast-missing")
    try:
        diff = site.diff("--only", "groups", status=0)[1]
    finally:
        site.lab.control("fault")
    assert "no path to a group" in diff["partly_compared"]["0x0011"][0]
