"""One fault is one cause on one screen, with a remedy that cures it."""

import re

import pytest
from conftest import Lab, run_ibconform
from report_tools import junit_outcomes, read_results, unwrapped, valid

HEALTH = ["--filter", "fabric.*", "--filter", "route.*"]
RECORDED = [*HEALTH, "--filter", "inventory.*", "--inventory", "before.json"]
DEFAULT = "Default=0x7fff,ipoib,rate=16:ALL=full;\n"


def filters(*globs):
    return [word for glob in globs for word in ("--filter", glob)]


def fits_one_screen(result, culprit):
    lines = (result.stderr + result.stdout).splitlines()
    assert len(lines) <= 40, result.stdout
    assert max(map(len, lines[:-1])) <= 110, result.stdout
    assert culprit in " ".join(lines[-12:]), result.stdout


def only_cause(result, results, culprit):
    """The one cause that fails the run, which every failed case must be under."""
    (cause,) = [each for each in valid(results)["causes"] if each["fails_the_run"]]
    failed = {case["name"] for case in results["cases"] if case["verdict"] == "fail"}
    assert result.returncode == 1 and failed <= set(cause["cases"])
    assert culprit in cause["culprit"]
    assert cause["sentence"] in unwrapped(result.stdout)
    assert cause["remedy"] and cause["remedy"] in unwrapped(result.stdout)
    fits_one_screen(result, culprit)
    return cause


def small_lab(folder, options="", partitions=DEFAULT):
    (folder / "options").write_text(options)
    (folder / "partitions").write_text(partitions)
    return Lab("--fat-tree", 4, "--opensm-config", "options", "--partitions", "partitions",
               cwd=folder)


@pytest.fixture(scope="module")
def recorded():
    with Lab() as lab:
        lab.snapshot("before.json")
        lab.ibconform("run", *RECORDED, "--json", "baseline.json", check=True)
        yield lab


@pytest.mark.parametrize("fault, repair, culprit", [
    ("slow node01 1xSDR", "slow node01 4xHDR", "node01"),
    ("unplug leaf1:11", "plug leaf1:11", '"leaf1" port 11'),
    ("unplug node06", "plug node06", "node06"),
    ("unplug edge", "plug edge", "edge"),
])
def test_a_fault_of_the_hardware_is_one_cause(recorded, fault, repair, culprit):
    recorded.control(*fault.split())
    try:
        only_cause(*recorded.run_json(*RECORDED), culprit)
        only_cause(*recorded.run_json(*RECORDED, "--baseline", "baseline.json"), culprit)
        diff = recorded.ibconform("diff", "before.json")
        fits_one_screen(diff, culprit)
        assert "remedy: " in diff.stdout
    finally:
        recorded.control(*repair.split())


@pytest.mark.parametrize("fault, check", [
    ("few-mlids", "mlids"), ("few-lids", "lids"), ("few-pkeys", "pkeys"),
    ("few-enforced-pkeys", "enforcement"), ("no-free-guid", "guids"),
])
def test_a_full_table_is_warned_of(recorded, fault, check):
    flags = ["--strict", "--filter", "fabric.capacity." + check]
    recorded.ibconform("run", *flags, check=True)
    recorded.control("fault", "fabric." + fault)
    try:
        result, results = recorded.run_json(*flags, "--junit", "out.xml")
    finally:
        recorded.control("fault")
    assert result.returncode == 1
    remedy = results["cases"][0]["findings"][0]["remedy"]
    assert remedy in junit_outcomes(recorded.cwd / "out.xml")["fabric.capacity." + check].text


def test_a_fault_of_the_sa_that_fails_many_checks_is_one_cause(recorded):
    recorded.control("fault", "path.wrong.DLID")
    try:
        flags = filters("path.ends.*", "path.lmc.*", "path.sl", "multipath.agrees",
                        "host.*", "node.complete")
        cause = only_cause(*recorded.run_json(*flags), "PathRecord")
    finally:
        recorded.control("fault")
    assert "DLID is wrong" in cause["sentence"] and len(cause["cases"]) > 5


def test_allow_both_pkeys_is_named_and_its_remedy_cures_it(tmp_path):
    flags = ["--writes", *filters("mcast.join.m*", "mcast.leave.last", "service.register")]
    with small_lab(tmp_path, "allow_both_pkeys TRUE\n") as lab:
        assert "=both" in only_cause(*lab.run_json(*flags), "allow_both_pkeys")["remedy"]
        (tmp_path / "both").write_text(DEFAULT.replace("=full", "=both"))
        lab.control("partitions", "both")
        lab.ibconform("run", *flags, check=True)


@pytest.mark.parametrize("groups, symptom", [(950, "nearly all MLIDs are in use"),
                                             (1023, "every MLID is in use")])
def test_mlids_are_warned_of_before_and_when_they_run_out(tmp_path, groups, symptom):
    listed = "".join(f"mgid=ff12:1234::{number:x}\n" for number in range(groups))
    with small_lab(tmp_path, partitions=DEFAULT.replace(":ALL", f":\n{listed}ALL")) as lab:
        result, results = lab.run_json("--filter", "fabric.capacity.mlids")
        assert result.returncode == 0
        assert [each["symptom"] for each in results["cases"][0]["findings"]] == [symptom]
        if groups == 1023:
            flags = ["--writes", *filters("mcast.join.m*", "mcast.leave.last")]
            only_cause(*lab.run_json(*flags), "multicast LIDs")
            only_cause(*lab.run_json(*flags, "--filter", "fabric.capacity.*"), "multicast LIDs")


def test_a_dropped_sl_explains_the_missing_paths(tmp_path):
    options = "qos TRUE\nqos_sl2vl 0,1" + ",15" * 14 + "\n"
    flags = filters("fabric.qos.*", "host.*", "path.one_ended", "classport.*", "guidinfo.aliases")
    with small_lab(tmp_path, options, DEFAULT.replace("ipoib", "ipoib,sl=2")) as lab:
        assert len(only_cause(*lab.run_json(*flags), "SL 2")["cases"]) > 3
        (line,) = lab.ibconform("run", "-q", *flags).stdout.splitlines()
    assert line.startswith("FAILED: ") and "1 cause: SL 2 maps to VL 15" in line


def test_a_file_without_the_default_partition_is_not_taken_for_a_lost_switch(tmp_path):
    with small_lab(tmp_path) as lab:
        before = lab.snapshot("before.json")
    (tmp_path / "new").write_text("team=0x11,ipoib:SELF=full;\n")
    result = run_ibconform("rehearse", before.name, "--partitions", "new", "--json", "out.json",
                           *filters("inventory.*", "fabric.*", "guidinfo.alias.*"), cwd=tmp_path)
    results = read_results(tmp_path / "out.json")
    cause = only_cause(result, results, results["run"]["port_guid"])
    assert "limited member of the default partition" in cause["sentence"]
    assert "Default=0x7fff" in cause["remedy"] and "Missing switch" not in result.stdout
    assert results["counts"]["error"] == 0


def test_checks_that_one_of_two_runs_did_not_ask_for_are_neither_worse_nor_better(recorded):
    flags = filters("host.*", "service.register", "hardware.nodes")
    recorded.ibconform("run", *flags, "--json", "read.json", check=True)
    more = [*flags, "--writes", "--hardware", "--m-key-file", recorded.mkey_file]
    wide = recorded.ibconform("run", *more, "--json", "more.json", "--baseline", "read.json")
    narrow = recorded.ibconform("run", *flags, "--baseline", "more.json")
    for result in (wide, narrow):
        assert "PASSED: nothing is worse than the baseline" in result.stdout
        assert result.stdout.endswith("0 worse, 0 better)\n")


def test_what_cuts_a_host_off_is_on_the_screen_however_many_causes_come_before_it():
    with Lab("--fabric", "full") as lab:
        lab.snapshot("before.json")
        for link in ("leaf1:11 1xHDR", "leaf2:12 4xSDR", "node01 1xHDR", "node03 1xFDR",
                     "spare 1xSDR"):
            lab.control("slow", *link.split())
        lab.control("unplug", "node06")
        for flags in (HEALTH, RECORDED):
            result = lab.ibconform("run", *flags)
            assert '"spare mlx5_0" port 1 cannot bring IPoIB up' in re.sub(
                r" \(0x.*?\)", "", unwrapped(result.stdout)), result.stdout
            assert len(result.stdout.splitlines()) <= 40
