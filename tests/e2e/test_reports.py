"""The console, JSON and JUnit reports of `run`, its baseline, and `list`."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest
from conftest import DEADLINE, Lab, run
from report_tools import (
    HOSTILE,
    HOSTILE_SHOWN,
    SAMPLE,
    case_named,
    finding,
    junit_outcomes,
    junit_tags,
    read_results,
    valid,
    verdicts,
    write_results,
)

# One that passes, one known deviation, one warning and one that is skipped.
MIXED = ["host.node", "path.unknown.gid_status", "fabric.ipoib.rate", "inventory.nodes"]
MIXED_FLAGS = [word for name in MIXED for word in ("--filter", name)]
PARTS_OF_A_FINDING = ("object", "request", "expected", "actual", "remedy")
HOST = ["--filter", "host.*"]


@pytest.fixture(scope="module")
def demo():
    with Lab("--fabric", "full") as lab:
        yield lab


@pytest.fixture
def lab(demo, tmp_path):
    demo.cwd = tmp_path
    yield demo
    demo.control("fault")


def test_all_reports_agree(lab):
    lab.control("fault", "port.wrong.PortState")
    flags = ["--filter", "host.port", "--junit", "out.xml", "-v"]
    result, results = lab.run_json(*MIXED_FLAGS, *flags)

    assert result.returncode == valid(results)["exit_status"] == 1
    assert set(verdicts(results).values()) == {"pass", "known", "warning", "skipped", "fail"}
    assert sum(results["counts"].values()) == len(results["cases"])
    tags = {"pass": "pass", "fail": "failure"}
    expected = {name: tags.get(verdict, "skipped") for name, verdict in verdicts(results).items()}
    assert junit_tags(lab.cwd / "out.xml") == expected
    lines = result.stdout.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["Port", "SM", "Trust"]
    assert re.fullmatch(r"FAILED: the SA does not serve a host.* cases: 1 failed, .*\)", lines[-1])
    wrong = case_named(results, "host.port")["findings"][0]
    for text in (result.stdout, junit_outcomes(lab.cwd / "out.xml")["host.port"].text):
        assert all(wrong[part] in text for part in PARTS_OF_A_FINDING)
    assert lab.key.removeprefix("0x") not in result.stdout + json.dumps(results)


def test_strict_turns_a_warning_into_a_junit_failure(lab):
    result = lab.ibconform("run", *MIXED_FLAGS, "--strict", "--junit", "out.xml")
    assert result.returncode == 1
    assert junit_tags(lab.cwd / "out.xml")["fabric.ipoib.rate"] == "failure"


def test_a_run_that_checked_nothing_is_not_green(lab):
    result = lab.ibconform("run", "--filter", "inventory.*", "--junit", "out.xml")
    assert result.returncode == 3
    assert junit_tags(lab.cwd / "out.xml")["run.complete"] == "error"
    assert result.stdout.count("needs --inventory") == 1


def test_an_sa_out_of_reach_still_gives_every_report(lab):
    result, results = lab.run_json("-C", "absent0", "--junit", "out.xml", "--html", "out.html")
    assert result.returncode == 3
    assert verdicts(valid(results)) == {"run.connect": "error"}
    assert junit_tags(lab.cwd / "out.xml") == {"run.connect": "error"}
    assert "COULD NOT TEST" in (lab.cwd / "out.html").read_text()


def test_an_interrupted_run_is_marked_incomplete(lab):
    process = lab.popen("ibconform", "run", "--rate", 5, "--json", "out.json", "--junit", "out.xml")
    assert process.stdout.readline().startswith("Port")
    process.send_signal(signal.SIGTERM)
    assert "incomplete" in process.communicate(timeout=DEADLINE)[0].splitlines()[-1]
    assert process.returncode == 3
    assert read_results(lab.cwd / "out.json")["incomplete"] == "interrupted"
    assert junit_tags(lab.cwd / "out.xml")["run.complete"] == "error"


@pytest.mark.parametrize(
    "flags",
    [
        ["--junit", "absent/out.xml"],
        ["--html", "."],
        ["--json", "same", "--junit", "./same"],
        ["--baseline", "absent.json"],
        ["--deviations", "absent.json"],
        ["--filter", "no.such.check"],
        ["--light", "--writes"],
        ["--hosts", "2", "--writes"],
    ],
)
def test_bad_usage_is_refused_before_connecting(lab, flags):
    result = lab.ibconform("run", *flags)
    assert (result.returncode, result.stdout) == (2, "")


def test_a_report_on_standard_output_is_alone_there(lab):
    result = lab.ibconform("run", *HOST, "--json", "/dev/stdout", check=True)
    assert valid(json.loads(result.stdout))["exit_status"] == 0
    assert "PASSED" in result.stderr


def test_a_full_disk_costs_only_that_report(lab):
    result = lab.ibconform("run", *HOST, "--junit", "/dev/full", "--json", "out.json")
    assert result.returncode == 2
    assert "PASSED" in result.stdout and "/dev/full" in result.stderr
    assert read_results(lab.cwd / "out.json")


def on_a_terminal(lab, **env):
    ours, theirs = pty.openpty()
    process = lab.popen("ibconform", "run", *HOST, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    output = subprocess.run(["cat"], stdin=ours, capture_output=True, timeout=DEADLINE).stdout
    os.close(ours)
    assert process.wait(DEADLINE) == 0
    return output.decode()


def test_colour_and_progress_only_on_a_terminal(lab):
    coloured = on_a_terminal(lab, TERM="xterm", NO_COLOR="")
    assert "\x1b[32mPASSED" in coloured and "cases, 0 failed" in coloured
    assert "\x1b[32m" not in on_a_terminal(lab, TERM="xterm", NO_COLOR="1")
    piped = lab.ibconform("run", *HOST)
    assert "\x1b" not in piped.stdout and piped.stderr == ""


def against_baseline(lab, *flags, **options):
    flags = ["--baseline", "before.json", "--junit", "out.xml", *flags]
    result, results = lab.run_json(*flags, **options)
    shifts = {
        side: {shift["name"]: (shift["before"], shift["after"]) for shift in listed}
        for side, listed in valid(results)["baseline"].items()
        if side in ("worse", "better")
    }
    failures = {name for name, tag in junit_tags(lab.cwd / "out.xml").items() if tag == "failure"}
    assert failures == set(shifts["worse"])
    return result.returncode, shifts["worse"], shifts["better"]


def test_a_baseline_fails_only_what_got_worse(lab):
    lab.control("fault", "port.wrong.PortState")
    assert lab.ibconform("run", *HOST, "--json", "before.json").returncode == 1
    assert against_baseline(lab, *HOST) == (0, {}, {})

    lab.control("fault", "path.wrong.DLID")
    worse, better = {"host.path": ("pass", "fail")}, {"host.port": ("fail", "pass")}
    assert against_baseline(lab, *HOST) == (1, worse, better)


@pytest.mark.parametrize("name", MIXED[1:])
def test_a_pass_that_is_now_anything_else_is_worse(lab, name):
    now = verdicts(lab.run_json("--filter", name)[1])
    write_results(lab.cwd / "before.json", dict.fromkeys(now, "pass"))
    worse = {case: ("pass", verdict) for case, verdict in now.items()}
    assert against_baseline(lab, "--filter", name) == (1, worse, {})


def test_a_baseline_tells_new_objects_from_renumbered_ones(lab):
    lab.control("fault", "port.wrong.PortState")
    results = lab.run_json("--filter", "host.port")[1]
    wrong = results["cases"][0]["findings"][0]
    original = wrong["object"]

    wrong["object"] = original.replace("260", "7").replace("client", "old name")
    assert wrong["object"] != original
    (lab.cwd / "before.json").write_text(json.dumps(results))
    assert against_baseline(lab, "--filter", "host.port") == (0, {}, {})

    wrong["object"] = original.replace(results["run"]["port_guid"], "0x0002c90300ffffff")
    (lab.cwd / "before.json").write_text(json.dumps(results))
    worse = {"host.port": ("fail", "fail")}
    assert against_baseline(lab, "--filter", "host.port") == (1, worse, {})


def test_a_failure_that_the_baseline_never_looked_for_is_worse(lab):
    write_results(lab.cwd / "before.json", {"host.port": "skipped"})
    lab.control("fault", "port.wrong.PortState", "path.wrong.DLID")
    worse = {"host.port": ("skipped", "fail"), "host.path": (None, "fail")}
    assert against_baseline(lab, *HOST) == (1, worse, {})


def test_a_baseline_does_not_hide_an_sa_out_of_reach(lab):
    assert lab.ibconform("run", "--baseline", SAMPLE, "-C", "absent0").returncode == 3


def test_a_report_never_replaces_its_baseline(lab):
    before = write_results(lab.cwd / "before.json", {"host.port": "pass"})
    result = lab.ibconform("run", "--baseline", before, "--json", "before.json")
    assert result.returncode == 2 and "overwrite" in result.stderr


def test_the_sample_reads_the_same_however_it_is_saved(ibconform, tmp_path):
    clean = ibconform("merge", SAMPLE)
    assert clean.returncode == read_results(SAMPLE)["exit_status"]
    text = SAMPLE.read_text().replace("\n", "\r\n\r\n")
    text = text.replace('"verdict":"fail"', '"Verdict":"FAIL"')
    (tmp_path / "saved.json").write_bytes(b"\xef\xbb\xbf" + text.encode())
    assert ibconform("merge", tmp_path / "saved.json").stdout == clean.stdout


@pytest.mark.parametrize(
    "old, new, place",
    [
        ('"version": 1', '"version": 2', "newer"),
        ('"verdict":"fail"', '"verdict":"bad"', ".verdict"),
        ('"check":"host.port"', '"check":"host.other"', ".check"),
        ('"cases": [', '"cases": [[', "not valid JSON"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(ibconform, tmp_path, old, new, place):
    (tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new))
    result = ibconform("merge", tmp_path / "bad.json")
    assert result.returncode == 2
    assert "bad.json" in result.stderr and place in result.stderr


def hostile_junit(ibconform, folder):
    parts = dict.fromkeys(["request", "object", "expected", "actual"], HOSTILE)
    cases = {
        "a.failed/" + HOSTILE: {"verdict": "fail", "findings": [finding(HOSTILE, **parts)]},
        **{f"b.{each}": {"verdict": each, "reason": HOSTILE} for each in ("error", "skipped")},
    }
    path = write_results(folder / "host.json", cases, host=HOSTILE)
    return ibconform("merge", "-v", path, "--junit", folder / "out.xml"), folder / "out.xml"


def test_hostile_text_stays_text(ibconform, tmp_path):
    result, junit = hostile_junit(ibconform, tmp_path)
    assert HOSTILE_SHOWN in result.stdout and "\x1b" not in result.stdout
    assert HOSTILE_SHOWN in junit_outcomes(junit)["a.failed/" + HOSTILE_SHOWN].text


def test_junit_is_valid_against_the_jenkins_schema(ibconform, lab, shared):
    lab.ibconform("run", *MIXED_FLAGS, "--junit", "run.xml")
    files = [lab.cwd / "run.xml", hostile_junit(ibconform, lab.cwd)[1]]
    run("xmllint", "--noout", "--schema", shared / "data/junit-10.xsd", *files, check=True)


def test_the_console_folds_and_caps(ibconform, tmp_path):
    same = {"verdict": "fail", "findings": [finding("table refused", object="the table")]}
    many = {"verdict": "fail", "findings": [finding(f"symptom {n}") for n in range(30)]}
    cases = {f"same.check{check}/v{variant}": same for check in range(50) for variant in range(10)}
    path = write_results(tmp_path / "host.json", {**cases, "many.symptoms": many})
    brief = ibconform("merge", path).stdout
    assert brief.count("table refused") == 1 and "in 500 cases" in brief
    assert "many.symptoms" in brief and len(brief.splitlines()) <= 40
    assert ibconform("merge", "-v", path).stdout.count("  - symptom") == 30


def test_list_in_every_form(ibconform):
    checks = valid(json.loads(ibconform("list", "--json", check=True).stdout), "checks")["checks"]
    ids = [check["id"] for check in checks]
    assert ids == sorted(set(ids))
    assert [line.split()[0] for line in ibconform("list").stdout.splitlines()] == ids
    assert ibconform("list", "--filter", "HOST.node").stdout.count("\n") == 1
    assert ibconform("list", "--filter", "no.such.check").returncode == 2
    page = ibconform("list", "--markdown").stdout
    assert all(f"| `{each}` |" in page for each in ids)
