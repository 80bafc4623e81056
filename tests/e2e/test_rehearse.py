"""A twin is like the fabric that was recorded, and shows what a candidate would change."""

import json
import os
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest
from conftest import DEADLINE, PROGRAM, REPO, Lab, run_ibconform

TOPOLOGIES = ["mixed-ufm-lab", "qdr-fdr10-loginoff", "ndr-topograph", "hdr-edr-selene-storage"]
FABRICS = sorted(path.stem for path in (REPO / "fixtures" / "fabrics").glob("*.fabric"))
PARTITIONS = """\
Default=0x7fff,ipoib: ALL=full;
blue=0x42,ipoib,mtu=3,defmember=full: 0x0002c90300a00300, 0x0002c90300a10100, 0x0002c90300a10300;
green=0x43,indx0:
  mgid=ff12:1234::1,mtu=3,Q_Key=0x77,TClass=5,FlowLabel=9
  0x0002c90300a00300=full, 0x0002c90300a10200;
"""


def record(folder, *flags, trusted=True):
    with Lab(*flags) as lab:
        return lab.snapshot(folder / "before.json", trusted=trusted)


def rehearse(inventory, *flags, checks="inventory.*", **options):
    """The finished command, its findings by check, and its results."""
    path = inventory.parent / "results.json"
    flags = [*flags, *(["--filter", checks] if checks else [])]
    result = run_ibconform("rehearse", inventory, "--json", path, *flags, **options)
    assert path.exists(), result.stderr
    results = json.loads(path.read_text())
    findings = {
        case["check"]: case["findings"]
        for case in results["cases"]
        if case["check"].startswith("inventory.") and case.get("findings")
    }
    return result, findings, results


def assert_no_difference(inventory, *flags, compared=()):
    result, findings, results = rehearse(inventory, *flags)
    assert (result.returncode, findings) == (0, {}), result.stdout
    passed = {case["check"] for case in results["cases"] if case["verdict"] == "pass"}
    assert {f"inventory.{each}" for each in ("nodes", "cabling", "links", *compared)} <= passed


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "partitions").write_text(PARTITIONS)
    return record(folder, "--fabric", "plain", "--partitions", folder / "partitions")


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_a_real_fabric_and_its_twin_do_not_differ(shared, tmp_path, name):
    topology = shared / "data" / "topologies" / f"{name}.topo"
    inventory = record(tmp_path, "--topology", topology)
    run_ibconform("diff", "--strict", topology, inventory, check=True)
    assert_no_difference(inventory, compared=["addresses", "partitions", "groups", "paths"])


@pytest.mark.parametrize("fabric", FABRICS)
def test_a_built_in_fabric_and_its_twin_do_not_differ(tmp_path, fabric):
    assert_no_difference(record(tmp_path, "--fabric", fabric), compared=["partitions", "paths"])


@pytest.mark.parametrize("host", ["client", "sm1", "storage:2", "leaf2"])
def test_any_port_may_have_recorded_it_even_without_the_key(tmp_path, host):
    assert_no_difference(record(tmp_path, "--fabric", "full", "--host", host, trusted=False))


def test_an_inventory_without_switches_gives_no_twin(tmp_path):
    (tmp_path / "partitions").write_text("Default=0x7fff: ALL=limited, SELF=full;\n")
    blind = record(tmp_path, "--fabric", "plain", "--partitions", tmp_path / "partitions")
    result = run_ibconform("rehearse", blind)
    assert result.returncode == 2 and "full member" in result.stderr


def test_the_sites_own_files_change_nothing(tmp_path):
    config = tmp_path / "conf"
    config.write_text("lmc 1\nqos TRUE\nqos_sl2vl 0,1,0,1\nsubnet_timeout 19\nm_key 0x55\n")
    (tmp_path / "partitions").write_text(PARTITIONS.replace("ipoib,mtu=3", "ipoib,sl=1"))
    files = ["--opensm-config", config, "--partitions", tmp_path / "partitions"]
    inventory = record(tmp_path, "--fabric", "plain", *files)
    assert_no_difference(inventory, *files, compared=["qos", "settings", "paths"])
    assert_no_difference(inventory, compared=["paths", "groups", "partitions"])

    config.write_text(config.read_text().replace("0,1,0,1", "0,0,1,1"))
    assert list(rehearse(inventory, *files)[1]) == ["inventory.qos"]
    config.write_text(config.read_text().replace("lmc 1\n", ""))
    assert "inventory.addresses" in rehearse(inventory, *files)[1]


def test_every_level_runs_and_the_limits_are_stated(site, tmp_path):
    junit, page = tmp_path / "twin.xml", tmp_path / "twin.html"
    result, findings, results = rehearse(site, "--junit", junit, "--html", page, checks=None)
    assert (result.returncode, findings) == (0, {}), result.stdout
    assert results["run"]["level"] == "disruptive"
    assert "The twin does not reproduce" in result.stdout
    assert ElementTree.parse(junit).find(".//testcase") is not None and "leaf1" in page.read_text()


@pytest.mark.parametrize(
    "old, new, check, named",
    [
        (", 0x0002c90300a10300", "", "inventory.partitions", "node03"),
        ("ipoib,mtu=3", "ipoib,mtu=4", "inventory.groups", "ff12:401b:8042::ffff:ffff"),
    ],
)
def test_a_change_of_partitions_is_named_exactly(site, tmp_path, old, new, check, named):
    (tmp_path / "new").write_text(PARTITIONS.replace(old, new))
    result, findings, _ = rehearse(site, "--partitions", tmp_path / "new")
    assert result.returncode == 1 and list(findings) == [check]
    [finding] = findings[check]
    assert named in finding["object"] and not finding.get("affected")


def test_productions_results_serve_as_a_baseline(tmp_path):
    with Lab("--fabric", "standby") as lab:
        inventory = lab.snapshot(tmp_path / "before.json")
        lab.ibconform("run", "--filter", "fabric.*", "--json", tmp_path / "production.json")
    result = rehearse(inventory, "--baseline", tmp_path / "production.json", checks="fabric.*")[0]
    assert result.returncode == 0, result.stdout


def test_a_candidate_that_does_not_start_is_reported(site):
    result, _, results = rehearse(site, "--opensm", "/bin/false")
    assert result.returncode == 3 and "OpenSM ended" in json.dumps(results)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_ends_the_checks_and_leaves_nothing_behind(site, tmp_path, send):
    with subprocess.Popen(
        ["env", "--default-signal", f"TMPDIR={tmp_path}", PROGRAM, "rehearse", site],
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as rehearsal:
        deadline = time.monotonic() + DEADLINE
        while not list(tmp_path.glob("*/*/journal")):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        send(rehearsal.pid, signal.SIGINT)
        assert b"interrupted" in rehearsal.stdout.read() and rehearsal.wait() == 3
    assert not list(tmp_path.iterdir())


def test_hostile_names_stay_text(tmp_path):
    names = [b"<script>", b'"]]>', b"$(touch x)", b"\x1b[2Jred", b"\xff\xfe", b'" do Quit #;']
    lines = [b'Switch 8 "S-00000000000000a0" # "leaf"']
    for port, name in enumerate(names, 1):
        lines.insert(1, b'[%d] "H-%016x"[1](%x)' % (port, port, port))
        lines.append(b'Ca 1 "H-%016x" # "%s"' % (port, name))
    (tmp_path / "net").write_bytes(b"\n".join(lines))
    inventory = record(tmp_path, "--topology", tmp_path / "net")
    kept = tmp_path / "kept"
    result, findings, _ = rehearse(inventory, "--strict", "-v", "--keep", kept, cwd=tmp_path)
    assert (result.returncode, findings) == (0, {}) and "\x1b" not in result.stdout + result.stderr
    run_ibconform("diff", "--strict", tmp_path / "net", kept / "twin.json", check=True)
    for file in ("ibsim.net", "partitions.conf", "sm.conf"):
        assert not any(name in (kept / file).read_bytes() for name in names)
    assert set(os.listdir(tmp_path)) == {"net", "before.json", "results.json", "kept"}
