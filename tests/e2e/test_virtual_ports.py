"""Virtual ports fail no healthy fabric, and excuse no fault of a physical port."""

import json

import pytest
from conftest import Lab

SHAPES = ["vports", "vports-listed", "vports-all-listed", "vports-no-hop-limit", "vports-quiet"]
FAST = ["--rate", "100000", "--write-rate", "100000"]
# Both are members of groups, and the first offers a service.
NODE01, NODE06 = 12, 24
SM, CLIENT = 4, 260
TOPICS = "node port link switch pkey guidinfo lft path route fabric hardware inventory"
READ = [flag for topic in TOPICS.split() for flag in ("--filter", f"{topic}.*")]


def vms(shape, *hosts):
    return [f"{shape}:{lid}" for lid in hosts or (NODE01, NODE06)]


def lab_with(faults, *flags):
    return Lab(*flags, *[flag for fault in faults for flag in ("--fault", fault)])


def verdicts(results):
    return {case["name"]: case["verdict"] for case in results["cases"]}


def failures(results):
    return {
        (case["name"], finding["symptom"])
        for case in results["cases"]
        if case["verdict"] == "fail"
        for finding in case["findings"]
    }


def hardware(lab):
    return ["--hardware", "--m-key-file", lab.mkey_file]


@pytest.fixture(scope="module")
def site(request):
    """A lab whose adapters support virtualization, and how it looks while no VM runs."""
    with lab_with(vms("vports"), "--fabric", request.param, "--host", "sm1") as lab:
        lab.control("fault")
        before = lab.snapshot("before.json")
        _, results = lab.run_json(*READ, *FAST, *hardware(lab), "--inventory", before)
        yield lab, before, verdicts(results)


@pytest.mark.parametrize(
    "site, shape",
    # The cables of limited members have no LinkRecords, just as virtual ports have none.
    [*(("full", shape) for shape in SHAPES), ("limited", "vports-all-listed")],
    indirect=["site"],
    scope="module",
)
def test_vms_that_start_change_no_verdict_and_no_inventory(site, shape):
    lab, before, without_vms = site
    lab.control("fault", *vms(shape))

    result, results = lab.run_json(*READ, *FAST, *hardware(lab), "--inventory", before)
    after = lab.snapshot("after.json")

    assert verdicts(results) == without_vms
    assert result.returncode == 0
    assert json.loads(after.read_text())["nodes"] == json.loads(before.read_text())["nodes"]
    lab.run("ibconform", "diff", after, before, check=True)


def test_the_lab_shows_them_to_other_tools():
    with lab_with(vms("vports-listed", NODE01), "--fabric", "plain") as lab:
        nodes = lab.run("saquery", "NR", check=True).stdout
        path = lab.run("saquery", "--slid", "4", "--dlid", NODE01 ^ 32, "PR", check=True).stdout

    assert nodes.count("vm2 mlx5_0") == 1
    assert "fe80::200:0:0:c02" in path


@pytest.mark.parametrize("shape", ["vports-listed", "vports-all-listed"])
def test_every_command_passes_on_a_host_of_vms_and_says_what_it_left_out(shape):
    with lab_with(vms(shape, CLIENT, SM, NODE01), "--fabric", "demo") as lab:
        snapshot = lab.ibconform("snapshot", "-o", "site.json", check=True)
        result, results = lab.run_json("--writes", *FAST, "--inventory", "site.json")
        lab.ibconform("stress", "--disruptive", "--seconds", "1", "--rate", "50", check=True)

    assert "6 virtual ports" in snapshot.stdout + snapshot.stderr
    assert failures(results) == set()
    assert result.returncode == 0
    assert any("6 virtual ports" in note for note in results["notes"])


@pytest.fixture(scope="module")
def tree():
    """Every adapter supports virtualization. The faults choose the one with the highest LID."""
    with lab_with(vms("vports"), "--fat-tree", "8") as lab:
        lab.control("fault")
        nodes = json.loads(lab.snapshot("tree.json").read_text())["nodes"]
        yield lab, sorted(
            port["lid"] for node in nodes if node["type"] == "adapter" for port in node["ports"]
        )


@pytest.mark.parametrize(
    "fault, check, symptom",
    [
        ("node.lacks-adapter", "node.complete", "no record for a LID that has a path"),
        ("port.lacks-adapter", "node.ports", "no PortInfoRecord"),
        ("link.lacks-adapter", "hardware.links", "the SA does not list it"),
        ("pkey.lacks-adapter", "pkey.default", "no valid key at index 0"),
        ("guidinfo.lacks-adapter", "guidinfo.ports", "blocks missing"),
        ("vlarb.lacks-adapter", "vlarb.ports", "blocks missing"),
        ("node.repeats-adapter", "node.unique", "record repeated"),
        ("port.repeats-adapter", "port.unique", "record repeated"),
        ("fabric.duplicate-lid", "fabric.lids", "duplicate LID"),
        ("path.stray", "node.complete", "no record for a LID that has a path"),
        ("path.stray-virtual", "path.routed", "a path without a route"),
    ],
)
def test_a_fault_of_a_physical_port_still_fails(tree, fault, check, symptom):
    lab, lids = tree
    for others in (vms("vports-listed", lids[-2]), vms("vports-all-listed", lids[-1])):
        lab.control("fault", *others, fault)

        _, results = lab.run_json("--filter", check, *FAST, "--hardware")

        assert (check, symptom) in failures(results), others
