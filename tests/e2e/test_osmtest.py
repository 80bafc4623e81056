"""`ibconform osmtest` beside stock osmtest."""

import json

import pytest
from conftest import PROGRAM, Lab, run

GET, GET_TABLE, GET_MULTI = 0x01, 0x12, 0x14


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "plain", "--log-requests") as lab:
        lab.run("ibconform", "osmtest", "-f", "c", check=True)
        yield lab


def ours(lab, *flags):
    return lab.run("ibconform", "osmtest", *flags)


def assert_verdict(result, flow, status):
    verdict = "PASS" if status == 0 else "FAIL"
    assert (result.returncode, result.stdout.splitlines()[-1]) == (
        status, f'OSMTEST: TEST "{flow}" {verdict}'), result.stdout[-4000:] + result.stderr


def blocks(path):
    text = "".join(line for line in path.read_text().splitlines(keepends=True)
                   if line != "#\n" and not line.endswith(" Records\n"))
    return sorted(text.split("\n\n"))


def failures(path):
    cases = json.loads(path.read_text())["cases"]
    return {case["name"]: case["findings"] for case in cases if case["verdict"] == "fail"}


@pytest.mark.parametrize("fabric", ["plain", "demo"])
def test_each_validates_what_the_other_wrote(fabric):
    with Lab("--fabric", fabric) as lab:
        created = ours(lab, "-f", "c", "-i", "ours.dat")
        assert_verdict(created, "Create Inventory", 0)
        assert "paths of all pairs" in created.stdout
        lab.run("osmtest", "-f", "c", "-d4", "-i", "world.dat", check=True)
        assert blocks(lab.cwd / "ours.dat") == blocks(lab.cwd / "world.dat")
        if fabric == "plain":  # With LMC above 0, osmtest takes a minute over any file.
            stock = lab.run("osmtest", "-f", "v", "-i", "ours.dat")
            assert_verdict(stock, "Validate Inventory", 0)

        lab.run("osmtest", "-f", "c", "-i", "stock.dat", check=True)
        assert_verdict(ours(lab, "-f", "v", "-i", "stock.dat"), "Validate Inventory", 0)

        lab.control("unplug", "node02")
        result = ours(lab, "-f", "v", "-i", "stock.dat", "--json", "results.json")
        assert_verdict(result, "Validate Inventory", 1)
        found = failures(lab.cwd / "results.json")
        assert {name: len(each) for name, each in found.items()} == {
            "inventory.nodes": 1, "osmtest.paths": 1}
        assert "node02" in found["inventory.nodes"][0]["object"]


def test_validation_only_reads_and_never_asks_for_all_pairs(lab):
    before = len(lab.requests())
    assert_verdict(ours(lab, "-f", "v", "--writes"), "Validate Inventory", 0)
    assert_verdict(ours(lab, "-c", "-d4", "-i", "again.dat"), "Create Inventory", 0)
    requests = lab.requests()[before:]
    assert {each["method"] for each in requests} == {GET, GET_TABLE, GET_MULTI}
    assert {each["key"] for each in requests} == {"zero"}
    assert all(each["mask"] & 0b111100 for each in requests if each["attribute"] == 0x35)


@pytest.mark.parametrize("edit, symptom", [
    (lambda block: block.replace("0xFFFF", "0x8001"), "P_Key changed"),
    (lambda block: "", "new path"),
])
def test_one_path_between_other_ports_differs(lab, edit, symptom):
    parts = (lab.cwd / "osmtest.dat").read_text().split("\n\n")
    index = next(i for i, block in enumerate(parts)
                 if "a10100\nsgid" in block and "a10200\ndlid" in block)
    parts[index] = edit(parts[index])
    (lab.cwd / "edited.dat").write_text("\n\n".join(parts))
    result = ours(lab, "-f", "v", "-i", "edited.dat", "--json", "edited.json")
    assert_verdict(result, "Validate Inventory", 1)
    [finding] = failures(lab.cwd / "edited.json")["osmtest.paths"]
    assert finding["symptom"] == symptom and "node02" in finding["object"]


def test_paths_can_be_left_out(lab):
    assert_verdict(ours(lab, "-fc", "-d1", "-i", "small.dat"), "Create Inventory", 0)
    assert "DEFINE_PATH" not in (lab.cwd / "small.dat").read_text()
    assert_verdict(ours(lab, "-flow", "v", "--debug=1", "-i", "small.dat"), "Validate Inventory", 0)
    assert_verdict(ours(lab, "-f", "v", "-i", "small.dat"), "Validate Inventory", 2)


@pytest.mark.parametrize("flags, name, needs", [
    ([], "All Validations", "--writes"),
    (["-f", "s"], "Services Registration", "--writes"),
    (["-f", "e"], "Event Forwarding", "--writes"),
    (["-f", "m"], "Multicast", "--writes"),
    (["-f", "f", "-s2"], "Stress SA", "--disruptive"),
])
def test_flow_that_does_more_than_read_needs_its_flag(lab, flags, name, needs):
    before = len(lab.requests())
    refused = ours(lab, *flags)
    assert_verdict(refused, name, 2)
    assert needs in refused.stderr
    assert len(lab.requests()) == before
    assert_verdict(ours(lab, *flags, needs, "--smkey-file", lab.key_file), name, 0)


def test_taking_every_mlid_is_disruptive(lab):
    result = ours(lab, "-f", "m", "-M3", "--writes")
    assert_verdict(result, "Multicast", 2)
    assert "--disruptive" in result.stderr


def test_trap_flow_passes_only_if_a_port_comes_or_goes():
    with Lab("--fabric", "plain") as lab:
        subscriptions = lab.run("saquery", "IIR", check=True).stdout
        assert_verdict(ours(lab, "-f", "t", "-w", "0", "--writes"), "Trap 64/65", 3)
        with lab.popen("ibconform", "osmtest", "-f", "t", "-w", "300", "--writes") as waiting:
            next(line for line in waiting.stdout if line.startswith("Take a port down"))
            lab.control("unplug", "spare")
            output = waiting.stdout.read()
        assert "Trap 65 about fe80::2:c903:a3:100" in output
        assert waiting.returncode == 0
        assert lab.run("saquery", "IIR", check=True).stdout == subscriptions


def test_link_named_osmtest_with_a_log_file(lab):
    (lab.cwd / "osmtest").symlink_to(PROGRAM)
    guid = lab.run("./osmtest", "-p", check=True).stdout.split()[0]
    result = lab.run("./osmtest", "-f", "q", "-g", guid[2:], "-G", "-t", "2000", "-m", "100",
                     "-vf", "3", "-l", "q.log")
    assert result.stdout == 'OSMTEST: TEST "QoS: VLArb and SLtoVL" PASS\n'
    assert "vlarb." in (lab.cwd / "q.log").read_text()
    assert_verdict(lab.run("./osmtest", "-f", "q", "-g", "1234"), "QoS: VLArb and SLtoVL", 3)


@pytest.mark.parametrize("flags, message", [
    (["-f", "x"], "no such flow"),
    (["-f"], "a value must follow -f"),
    (["--smkye=0x5ec2e7"], "no such flag: --smkye;"),
    (["-t", "soon"], "-t takes a number"),
    (["-g", "mlx5_0"], "-g takes a port GUID"),
    (["-f", "v", "-i", "absent.dat"], "absent.dat"),
    (["stray"], "only flags"),
])
def test_bad_usage(tmp_path, flags, message):
    result = run(PROGRAM, "osmtest", *flags, cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stderr and "5ec2e7" not in result.stderr
