"""A lossy, busy, moving or changing SA gives the verdicts of a quiet one, or names the cause."""

import os
import random
import threading
import time

import pytest
from conftest import Lab
from sa_state import registrations, verdicts

RUNS = int(os.environ.get("IBCONFORM_BAD_DAYS", 1))
QUICK = ["--writes", "--rate", "20000"]
# Each lost answer costs one timeout.
FLAGS = [*QUICK, "--timeout", "30"]


@pytest.fixture(scope="module")
def quiet():
    with Lab("--fabric", "standby") as lab:
        return verdicts(lab.run_json(*QUICK, check=True)[1])


def differences(results, *quiet_runs):
    """Fails the test on any false failure."""
    failed = [case for case in results["cases"] if case["verdict"] == "fail"]
    assert not failed, [(case["name"], case["findings"][0]) for case in failed[:3]]
    changed = [
        case
        for case in results["cases"]
        if all(quiet.get(case["name"]) != case["verdict"] for quiet in quiet_runs)
        and case["name"] != "run.forgiven"
    ]
    return [(case["name"], case["verdict"], case.get("reason")) for case in changed]


def assert_mostly_quiet(outcomes):
    """At least 19 in 20. A short slice allows one, which alone would prove little."""
    unlike = [outcome[:5] for outcome in outcomes if outcome]
    print(f"{len(outcomes) - len(unlike)} of {len(outcomes)} as on a quiet fabric: {unlike}")
    assert len(unlike) <= max(1, len(outcomes) // 20), unlike


def campaign(one_run):
    outcomes = [one_run(seed) for seed in range(RUNS)]
    if RUNS == 1 and outcomes[0]:
        outcomes.append(one_run(1))
    assert_mostly_quiet(outcomes)


@pytest.mark.parametrize("faults", [["lose:5"], ["busy:20"], ["straggle:2", "repeat"]], ids=str)
def test_unreliable_answers(quiet, faults):
    with Lab("--fabric", "standby") as lab:
        before = registrations(lab)

        def one_run(seed):
            lab.control("fault", *faults, f"seed:{seed}")
            _, results = lab.run_json(*FLAGS)
            lab.control("fault")
            assert registrations(lab) == before
            return differences(results, quiet)

        campaign(one_run)


def test_a_handover_in_mid_run(quiet):
    # With one SM left, the rules about two are skipped.
    with Lab("--fabric", "standby") as lab:
        lab.control("stop-sm")
        quiet_afterwards = verdicts(lab.run_json(*QUICK, check=True)[1])

    def one_run(seed):
        with Lab("--fabric", "standby") as lab:
            moment = random.Random(seed).uniform(0.5, 3)
            handover = threading.Timer(moment, lab.control, ["stop-sm"])
            handover.start()
            _, results = lab.run_json("--writes")
            handover.join()
            return differences(results, quiet, quiet_afterwards)

    campaign(one_run)


def test_hosts_that_come_and_go(quiet):
    def churn(lab, chance, done):
        while not done.wait(chance.uniform(0.2, 1)):
            host = chance.choice(["node02", "node05", "spare"])
            lab.control("unplug", host)
            done.wait(chance.uniform(0, 0.5))
            lab.control("plug", host)

    with Lab("--fabric", "standby") as lab:

        def one_run(seed):
            done = threading.Event()
            thread = threading.Thread(target=churn, args=(lab, random.Random(seed), done))
            thread.start()
            try:
                _, results = lab.run_json("--writes")
            finally:
                done.set()
                thread.join()
            return differences(results, quiet)

        campaign(one_run)


def test_an_sa_that_is_wrong_only_sometimes_still_fails():
    with Lab("--fault", "node.wrong.Revision", "--fault", "sometimes:30") as lab:
        assert lab.ibconform("run", "--filter", "node.*").returncode == 1


@pytest.mark.parametrize("fault", ["silent", "silent-after:40"])
def test_a_silent_sa_ends_the_run_and_the_last_request_is_named(fault):
    with Lab("--fault", fault, "--log-requests") as lab:
        start = time.monotonic()
        result = lab.ibconform("run", "--writes")
        print(f"{fault}: {time.monotonic() - start:.1f} s")
        assert result.returncode == 3
        assert "is silent; the last request was" in result.stdout + result.stderr
        assert len(lab.requests()) < 70


def test_a_hardened_sa_asks_for_the_key_and_passes_with_it():
    with Lab("--fault", "enhanced-trust") as lab:
        result = lab.ibconform("run", "--timeout", "200", trusted=False)
        assert result.returncode == 3
        assert "needs the key" in result.stdout + result.stderr
        lab.ibconform("run", "--writes", "--timeout", "200", check=True)


@pytest.mark.parametrize("fault", ["rate-threshold:50", "max-rate:3", "override-sl:1"])
def test_what_an_operator_may_set_in_a_hardened_sa_does_not_fail(fault):
    with Lab("--fault", fault) as lab:
        lab.ibconform("run", "--writes", "--timeout", "100", check=True)
