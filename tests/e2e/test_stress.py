"""`stress`. A busy machine may fall behind, so no test here expects a rate to be sustained."""

import signal

import pytest
from conftest import DEADLINE, Lab
from report_tools import case_named, junit_tags, read_results, valid, verdicts

MIXES = ["job-start", "path-get", "path-tables", "port-info", "tables"]
PATIENT = ["-t", 60000]


@pytest.fixture(scope="module")
def demo():
    with Lab("--log-requests", "--flow-control") as lab:
        yield lab


@pytest.fixture
def lab(demo, tmp_path):
    demo.cwd = tmp_path
    yield demo
    demo.control("fault")


def stress(lab, *flags, **options):
    result, results = lab.run_json("--disruptive", *flags, command="stress", **options)
    assert result.returncode == valid(results)["exit_status"]
    return results, results["load"]["steps"]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--disruptive", "--mix", "all-pairs"],
        ["--disruptive", "--seconds", "nan"],
        ["--disruptive", "--ramp", "--max-rate", "10"],
        ["--disruptive", "--min-rate", "5000"],
    ],
)
def test_nothing_is_sent_without_good_flags(lab, flags):
    before = len(lab.requests())
    assert lab.ibconform("stress", *flags).returncode == 2
    assert len(lab.requests()) == before


def test_large_replies_cap_the_rate(lab):
    result = lab.ibconform("stress", "--disruptive", "--mix", "tables", "--rate", 1000000)
    assert result.returncode == 2 and "the most is --rate" in result.stderr


def test_every_mix_is_answered_and_counted(lab):
    mixes = [word for mix in MIXES for word in ("--mix", mix)]
    before = len(lab.requests())
    results, (step,) = stress(lab, *mixes, "--rate", 200, "--seconds", 0.25, *PATIENT)
    assert verdicts(results)["stress.answers"] == verdicts(results)["stress.loss"] == "pass"
    assert step["requests"] == sum(count for _, count in step["histogram"]) == 50
    assert results["run"]["requests"] == len(lab.requests()) - before


@pytest.mark.parametrize(
    "faults, symptom",
    [
        (["path.wrong.DLID"], "DLID is not the one asked for"),
        (["path.wrong.Rate", "sometimes:50"], "Rate differs from the answer at rest"),
    ],
)
def test_wrong_answers_are_caught(lab, faults, symptom):
    lab.control("fault", *faults)
    results, (step,) = stress(lab, "--mix", "path-get", "--rate", 200, "--seconds", 0.25, *PATIENT)
    assert results["exit_status"] == 1 and step["wrong"] > 0
    assert case_named(results, "stress.answers")["findings"][0]["symptom"] == symptom


def test_latency_is_held_to_a_threshold(lab):
    lab.control("fault", "late:40")
    flags = ["--mix", "port-info", "--rate", 100, "--seconds", 0.2, *PATIENT]
    results, (step,) = stress(lab, *flags, "--max-p99", 20, "--junit", "out.xml")
    assert step["latency_ms"]["p50"] >= 40
    assert junit_tags(lab.cwd / "out.xml")["stress.latency"] == "failure"
    assert verdicts(stress(lab, *flags, "--max-p99", 600000)[0])["stress.latency"] == "pass"


@pytest.mark.parametrize("fault", ["silent-after:30", "busy:20"])
def test_it_stops_when_the_sa_drops(lab, fault):
    lab.control("fault", fault)
    results, (step,) = stress(lab, "--mix", "path-get", "--rate", 100, "--seconds", 3600)
    assert verdicts(results)["stress.loss"] == "fail"
    assert 0 < step["lost"] <= step["requests"] < 10000


def test_allowed_loss_is_not_falling_behind(lab):
    # More are lost than an agent may await, and each is awaited for longer than the step may last.
    lab.control("fault", "lose:10")
    flags = ["--mix", "path-get", "--rate", 250, "--seconds", 2, "--max-loss", 50, "-t", 3000]
    results, (step,) = stress(lab, *flags, trusted=False)
    assert step["requests"] == 500 and step["lost"] > 16
    assert verdicts(results)["stress.loss"] == "pass"
    assert step["throughput"] > (500 - step["lost"]) / 4


def test_the_kernel_holds_no_request_back(lab):
    lab.control("fault", "late:1500")
    flags = ["--mix", "path-get", "--rate", 1000, "--seconds", 0.1, *PATIENT]
    _, (step,) = stress(lab, *flags)
    times = [request["time"] for request in lab.requests()[-100:]]
    assert step["requests"] == 100 and max(times) - min(times) < 1.5


def test_it_says_when_the_host_is_the_limit(lab):
    lab.control("fault", "late:1000")
    flags = ["--mix", "path-get", "--rate", 2000, "--seconds", 0.5, "--max-p99", 1900, *PATIENT]
    results, (step,) = stress(lab, *flags)
    assert results["exit_status"] == 3 and (step["lost"], step["sustained"]) == (0, False)
    assert case_named(results, "stress.rate")["reason"].startswith("this host was the limit")
    assert verdicts(results)["stress.loss"] == verdicts(results)["stress.latency"] == "skipped"


def test_a_ramp_doubles_until_the_knee(lab):
    lab.control("fault", "rate-threshold:30")
    flags = ["--mix", "path-get", "--ramp", "--rate", 50, "--seconds", 0.3, "--min-rate", 10000]
    results, steps = stress(lab, *flags, "--html", "out.html")
    assert [step["offered"] for step in steps] == [50 * 2**n for n in range(len(steps))]
    assert [step["sustained"] for step in steps] == [True] * (len(steps) - 1) + [False]
    assert verdicts(results)["stress.rate"] == "fail"
    assert (lab.cwd / "out.html").read_text().count("<circle") == 3 * len(steps)


def test_an_interrupted_test_is_incomplete(lab):
    flags = ["--disruptive", "--rate", 50, "--seconds", 3600, "--json", "out.json", *PATIENT]
    process = lab.popen("ibconform", "stress", *flags)
    assert process.stdout.readline().startswith("Port")
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=DEADLINE)
    assert process.returncode == 3
    assert read_results(lab.cwd / "out.json")["incomplete"] == "interrupted"
