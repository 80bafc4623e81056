"""The multicast, subscription, Report and service suites against a real OpenSM."""

import json

import pytest
from conftest import DEADLINE, Lab

TOPICS = ("mcast", "inform", "report", "service")
QUICK = ("--rate", "100000")
OURS = (*QUICK, *(word for topic in TOPICS for word in ("--filter", f"{topic}.*")))
SET, DELETE, MEMBER_RECORD = 0x02, 0x15, 0x38


def registrations(lab):
    """What stock saquery sees of groups, members, services and subscriptions, from two ports."""
    key = ("--smkey", lab.key)
    queries = {
        "groups": ("MCMR",),
        "members": (*key, "MCMR"),
        "services": (*key, "SR"),
        "subscriptions": (*key, "IIR"),
    }
    return {
        (host, name): sorted(
            lab.run("saquery", *query, host=host, check=True).stdout.split("dump")
        )
        for host in (None, "sm1")
        for name, query in queries.items()
    }


def cases(results, *verdicts):
    return {
        case["name"]: case["reason"] or case["findings"]
        for case in results["cases"]
        if case["verdict"] in verdicts and case["check"].split(".")[0] in TOPICS
    }


def assert_clean(result, results):
    assert cases(results, "fail", "error", "warning") == {}
    assert len(cases(results, "pass")) > 200
    assert result.returncode == 0, result.stdout


def test_writes_exercise_every_rule_and_leave_nothing():
    with Lab("--fabric", "demo") as lab:
        before = registrations(lab)
        result, results = lab.run_json("--writes", *QUICK)
        assert registrations(lab) == before
    assert all(len(records) > 1 for (host, _), records in before.items() if host == "sm1")
    assert_clean(result, results)
    assert set(cases(results, "skipped").values()) == {"needs --disruptive"}
    assert 100 < results["run"]["membership_changes"] <= 280


def test_disruptive_run_skips_no_rule_and_leaves_nothing():
    with Lab("--fabric", "demo") as lab:
        before = registrations(lab)
        result, results = lab.run_json("--disruptive", *OURS)
        assert registrations(lab) == before
    assert_clean(result, results)
    # test_lab_checks.py runs those that need another fabric.
    assert [why for why in cases(results, "skipped").values() if "`uneven`" not in why] == []


def test_read_level_writes_nothing():
    with Lab("--fabric", "demo", "--log-requests") as lab:
        started = len(lab.requests())
        result, results = lab.run_json(*OURS)
        methods = {request["method"] for request in lab.requests()[started:]}
    assert result.returncode == 0, result.stdout
    assert "mcast.forwarding.broadcast" in cases(results, "pass")
    assert methods and not methods & {SET, DELETE}


@pytest.mark.parametrize(
    "flags, options",
    [
        (("--fabric", "limited"), {"trusted": False}),
        (("--fabric", "prefix"), {"host": "sm1"}),
        (("--fabric", "plain", "--fault", "enhanced-trust"), {}),
    ],
    ids=["limited member without the key", "the SM's port and another prefix", "hardened SA"],
)
def test_other_viewpoints_are_clean(flags, options):
    with Lab(*flags) as lab:
        result, results = lab.run_json("--writes", *OURS, **options)
    assert cases(results, "fail", "error", "warning") == {}
    assert "mcast.create.granted" in cases(results, "pass")
    assert result.returncode == 0, result.stdout


def test_a_cap_on_rates_is_only_a_warning():
    with Lab("--fabric", "plain", "--fault", "max-rate:7") as lab:
        result, results = lab.run_json("--writes", *QUICK, "--filter", "mcast.*")
    assert list(cases(results, "fail", "error", "warning")) == ["mcast.create.best"]
    assert result.returncode == 0, result.stdout


def test_runs_side_by_side_do_not_disturb_each_other():
    with Lab("--fabric", "full") as lab:
        before = registrations(lab)
        command = ("ibconform", "run", "--smkey-file", lab.key_file, "--writes", *OURS, "--json")
        hosts = (None, None, "node01")
        runs = [lab.popen(*command, f"{i}.json", host=host) for i, host in enumerate(hosts)]
        for i, process in enumerate(runs):
            process.stdout, _ = process.communicate(timeout=DEADLINE)
            assert_clean(process, json.loads((lab.cwd / f"{i}.json").read_text()))
        assert registrations(lab) == before


@pytest.fixture(scope="module")
def demo():
    with Lab("--fabric", "demo") as lab:
        yield lab


@pytest.mark.parametrize(
    "fault, check, symptom",
    [
        ("mcast.create.width-as-rate", "mcast.create.best", "Rate is not the port's"),
        ("mcast.members-shown", "mcast.trust.hidden", "PortGID is shown"),
        ("mcast.join.state-replaced", "mcast.join.merge", "JoinState is wrong"),
        ("report.any-issuer", "report.mismatch/gid", "an unwanted Report"),
        ("service.key-shown", "service.key.hidden", "ServiceKey is wrong"),
    ],
)
def test_fault_is_caught_and_named(demo, fault, check, symptom):
    demo.control("fault", fault)
    result, results = demo.run_json("--writes", *QUICK, "--filter", check)
    assert symptom in {finding["symptom"] for finding in cases(results, "fail")[check]}
    assert result.returncode == 1
