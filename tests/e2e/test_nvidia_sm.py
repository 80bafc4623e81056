"""What NVIDIA's SM is known to do raises no alarm, and the fault beside it still does."""

import json

import pytest
from conftest import Lab, run_ibconform
from report_tools import case_named, unwrapped, verdicts

FAST = ("--rate", "100000")


@pytest.fixture(scope="module")
def standby():
    with Lab("--fabric", "standby") as lab:
        lab.snapshot("before.json")
        yield lab


@pytest.fixture
def lab(standby):
    yield standby
    standby.control("fault")


def judged(lab, check, *flags):
    return lab.run_json("--filter", check, *FAST, *flags)[1]


@pytest.mark.parametrize("faults, flags, profile, verdict", [
    ([], ["--sm", "opensm-3.3.23"], "opensm-3.3.23", "known"),
    (["nvidia-sm"], [], "nvidia", "fail"),
    (["nvidia-sm"], ["--sm", "opensm-3.3.23"], "opensm-3.3.23", "known"),
    ([], ["--sm", "nvidia"], "nvidia", "fail"),
    ([], ["--sm", "5.17.0.MLNX20231105"], "opensm-5.17.0", "fail"),
])
def test_the_profile_comes_from_the_flag_or_the_bits(lab, faults, flags, profile, verdict):
    lab.control("fault", *faults)
    results = judged(lab, "sminfo.filter.activity", *flags)
    assert (results["run"]["sm_profile"], results["cases"][0]["verdict"]) == (profile, verdict)


def test_a_record_keeps_what_the_sa_said_of_itself(lab):
    lab.control("fault", "nvidia-sm")
    _, results = lab.run_json(lab.snapshot("nvidia.json"), command="audit")
    assert results["run"]["sm_profile"] == "nvidia"


def test_each_behaviour_has_its_proof_and_shows_with_its_checks():
    entries = unwrapped(run_ibconform("explain", "nvidia", check=True).stdout).split(" - ")[1:]
    assert len(entries) > 5 and all(" Seen: " in e or " Documented: " in e for e in entries)
    assert "HopLimit 1" in unwrapped(run_ibconform("explain", "guidinfo.alias.paths").stdout)


@pytest.mark.parametrize("flags, status", [([], 0), (["--sm", "opensm-3.3.23"], 1)])
def test_no_reports_is_one_finding_that_names_the_option(lab, flags, status):
    lab.control("fault", "no-reports")
    result, results = lab.run_json("--writes", "--filter", "report.*", *FAST, *flags)
    found = [case["name"] for case in results["cases"] if case["findings"]]
    assert (result.returncode, found) == (status, ["report.absent"])
    assert "pass" not in verdicts(results).values()
    assert "`reports 0`" in unwrapped(result.stdout)
    assert ("maker" in result.stdout) == bool(status)


def test_wrong_reports_are_not_taken_for_none(lab):
    lab.control("fault", "nvidia-sm", "report.wrong.TrapNumber")
    results = judged(lab, "report.absent", "--filter", "report.unsubscribed", "--writes")
    assert verdicts(results) == {"report.absent": "pass", "report.unsubscribed": "fail"}


@pytest.mark.parametrize("hops, verdict", [(1, "pass"), (2, "fail")])
def test_a_path_to_an_alias_may_have_a_hop_limit_of_1(lab, hops, verdict):
    lab.control("fault", f"alias-hop-limit:{hops}")
    results = judged(lab, "guidinfo.alias.paths", "--disruptive")
    assert verdicts(results) == {"guidinfo.alias.paths": verdict}


def test_no_other_path_may(lab):
    lab.control("fault", "path.wrong.HopLimit")
    assert judged(lab, "path.reply.unused/HopLimit")["cases"][0]["verdict"] == "warning"


def with_sms(lab, name, *priorities, nvidia=False):
    """The record, with a master and standbys of these priorities on as many hosts."""
    record = json.loads((lab.cwd / "before.json").read_text())
    master = next(sm["port_guid"] for sm in record["sms"] if sm["state"] == "master")
    others = [node["ports"][0]["guid"] for node in record["nodes"]
              if node["name"].startswith("node")]
    record["sms"] = [{"port_guid": guid, "priority": priority,
                      "state": "master" if guid == master else "standby"}
                     for guid, priority in zip([master, *others], priorities)]
    if nvidia:
        record["sa"]["capability_mask2"] = hex(int(record["sa"]["capability_mask2"], 16) | 3 << 19)
    (lab.cwd / name).write_text(json.dumps(record))
    return lab.cwd / name


@pytest.mark.parametrize("before, after, nvidia, status", [
    ((10, 5), (14, 5), False, 0), ((14, 5), (10, 5), False, 0), ((10, 5), (15, 5), True, 0),
    ((10, 5), (13, 5), True, 1), ((10, 5), (15, 5), False, 1), ((14, 5), (15, 5), True, 1),
    ((14, 5), (4, 5), True, 1), ((15, 5), (15, 14), True, 1),
])
def test_only_a_masters_own_raise_is_no_change(standby, before, after, nvidia, status):
    files = [with_sms(standby, name, *priorities, nvidia=nvidia)
             for name, priorities in (("a.json", before), ("b.json", after))]
    assert run_ibconform("diff", "--strict", *files).returncode == status


@pytest.mark.parametrize("priorities, verdict", [
    ((14, 14, 13, 12), "pass"), ((14, 13, 13, 12), "warning"), ((13, 13, 12, 11), "warning"),
])
def test_a_raised_master_shares_its_priority_with_nobody(standby, priorities, verdict):
    record = with_sms(standby, "a.json", *priorities)
    _, results = standby.run_json(record, "--filter", "peer.sms", command="audit")
    assert case_named(results, "peer.sms")["verdict"] == verdict


def test_the_gate_sees_that_exchanging_priorities_hands_nothing_over():
    with Lab("--fabric", "standby", "--fault", "master-priority:14") as lab:
        lab.control("priority", "sm2", 5)
        lab.control("handover")
        gate = lab.ibconform("run", "--filter", "host.node", "--expect-master", "sm2")
    assert gate.returncode == 1 and "`master_sm_priority`" in gate.stdout


@pytest.mark.parametrize("options, status", [("reports 0\n", 0), ("", 1)])
def test_a_drill_expects_reports_unless_they_are_switched_off(standby, tmp_path, options, status):
    (tmp_path / "opensm.conf").write_text(options)
    (tmp_path / "off.drill").write_text("fault no-reports\npower-off @host\n")
    _, results = standby.run_json("before.json", "--opensm-config", tmp_path / "opensm.conf",
                                  "--drill", tmp_path / "off.drill", "--filter", "drill.reports",
                                  command="rehearse", trusted=False)
    assert ("fail" in [verdict for name, verdict in verdicts(results).items()
                       if name.startswith("drill.reports")]) == bool(status)
