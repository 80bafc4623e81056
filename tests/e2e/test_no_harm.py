"""What a run costs the SM and the operator: leftovers, lines of log, and waiting."""

import pytest
from conftest import Lab
from sa_state import registrations, verdicts

QUICK = ("--rate", "100000")


@pytest.fixture(scope="module")
def plain():
    with Lab("--fabric", "plain") as lab:
        yield lab
        lab.control("fault")


def findings_of(results, symptom):
    every = (finding for case in results["cases"] for finding in case["findings"])
    return [finding for finding in every if finding["symptom"] == symptom]


def test_only_a_disruptive_run_makes_a_group_that_an_old_sm_would_keep():
    creations = (*QUICK, "--filter", "mcast.create.port_gid.*")
    with Lab("--fabric", "prefix") as lab:
        before = registrations(lab)
        lab.control("fault", "mcast.join.foreign-prefix-stays")
        _, results = lab.run_json("--writes", *creations)
        assert {case["reason"] for case in results["cases"]} == {"needs --disruptive"}
        assert registrations(lab) == before

        _, results = lab.run_json("--disruptive", *creations)
        assert verdicts(results)["mcast.create.port_gid.foreign"] == "warning"
        assert verdicts(results)["run.undo"] == "error"
        assert registrations(lab) != before


@pytest.mark.parametrize(
    "fault, check",
    [
        ("mcast.create.by-non-member", "mcast.create.join_state"),
        ("inform.unsubscribe-by-qpn-0", "inform.repeat"),
    ],
)
def test_what_a_faulty_sa_keeps_is_still_undone(plain, fault, check):
    plain.control("fault")
    before = registrations(plain)
    plain.control("fault", fault)
    result, results = plain.run_json("--writes", "--strict", *QUICK, "--filter", check)
    plain.control("fault")
    assert result.returncode == 1
    assert "run.undo" not in verdicts(results)
    assert registrations(plain) == before


def test_a_report_that_never_comes_is_awaited_in_full_only_once(plain):
    plain.control("fault", "report.lost-67")
    result, results = plain.run_json("--writes", *QUICK, "--filter", "report.m*")
    waits = [finding["expected"] for finding in findings_of(results, "no Report")]
    assert set(verdicts(results).values()) == {"fail"} and result.returncode == 1
    assert len(waits) > 10 and waits.count("a Report within 5 s") <= 1


def test_reports_that_are_only_slow_pass(plain):
    plain.control("fault", "late:300")
    result, results = plain.run_json("--writes", "--filter", "report.group")
    assert verdicts(results) == {"report.group": "pass"}, result.stdout


@pytest.mark.parametrize("trusted", [True, False], ids=["with the key", "without it"])
@pytest.mark.parametrize(
    "flags, options", [(("--fabric", "full"), ""), (("--fat-tree", "24"), "lmc 3\n")]
)
def test_a_read_only_run_adds_under_100_lines_to_the_log(tmp_path, flags, options, trusted):
    (tmp_path / "opensm.conf").write_text(f"force_log_flush TRUE\n{options}")
    with Lab(*flags, "--opensm-config", tmp_path / "opensm.conf") as lab:
        log = lab.folder / "sm.log"
        start = len(log.read_bytes().splitlines())
        lab.ibconform("run", *QUICK, trusted=trusted, check=True)
        added = log.read_bytes().splitlines()[start:]
    assert 0 < len(added) < 100


def test_what_a_run_does_not_ask_for_is_listed_and_a_missing_key_is_worse(plain):
    plain.control("fault")
    inventory = plain.snapshot("inventory.json")
    chosen = ["service.visible", "service.lease.expires", "hardware.*", "inventory.nodes",
              "pkey.self"]
    flags = [*QUICK, *(word for glob in chosen for word in ("--filter", glob))]
    flags += ["--inventory", inventory]
    everything = ("--writes", "--hardware")
    plain.ibconform("run", *flags, *everything, "--json", "before.json", check=True)

    result, results = plain.run_json(*flags, "--baseline", "before.json")
    assert result.returncode == 0, result.stdout
    topics = {name.split(".")[0] for name in results["baseline"]["not_run"]}
    assert topics == {"service", "hardware"}

    result, results = plain.run_json(*flags, "--baseline", "before.json", trusted=False)
    assert [shift["name"] for shift in results["baseline"]["worse"]] == ["pkey.self"]
    assert result.returncode == 1
