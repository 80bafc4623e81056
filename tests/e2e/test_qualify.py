"""qualify: a short form on the stock SM, and an SM that goes wrong in each way."""

import os
import shlex
import signal
import subprocess
import time

import pytest
from conftest import BUILD, DEADLINE, PROGRAM, Lab, run_ibconform
from report_tools import case_named, junit_outcomes, read_results

STOCK = BUILD / "opensm/usr/sbin/opensm"


def qualify(ibconform, tmp_path, *flags):
    result = ibconform("qualify", "--json", tmp_path / "results.json", *flags)
    return result, read_results(tmp_path / "results.json")


def failed(results):
    return {case["name"] for case in results["cases"] if case["verdict"] == "fail"}


def wrapped(tmp_path, script, version="3.3.23"):
    """A program that calls itself OpenSM, and runs `script` with the stock one in $SM."""
    (libraries,) = {path.parent for path in (BUILD / "opensm/").rglob("libosmvendor.so*")}
    path = tmp_path / "opensm"
    path.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo OpenSM {version} && exit\n'
        f"export LD_LIBRARY_PATH={shlex.quote(str(libraries))}\n"
        f"SM={shlex.quote(str(STOCK))}\n{script}\n"
    )
    path.chmod(0o755)
    return path


def test_every_scenario_comes_up_under_the_engine_that_it_asks_for(ibconform, tmp_path):
    names = [line.split()[0] for line in ibconform("qualify", "--list").stdout.splitlines()]
    flags = ["--filter", "qualify.*", "--filter", "inventory.*", "--filter", "route.*"]
    result, results = qualify(ibconform, tmp_path, *flags, "--junit", tmp_path / "junit.xml")
    assert result.returncode == 0, result.stdout
    assert [row["name"] for row in results["scenarios"]] == names
    assert results["run"]["sm_profile"].startswith("opensm-3.3.")
    for name in names:
        assert case_named(results, f"qualify.routing/{name}")["verdict"] == "pass"
    assert "inventory.cabling/torus-2QoS" in junit_outcomes(tmp_path / "junit.xml")
    skipped = [case for case in results["cases"] if case["verdict"] == "skipped"]
    assert skipped and all("no scenario ran it" in case["reason"] for case in skipped)


def test_a_scenario_passes_every_check_and_keeps_its_logs(ibconform, tmp_path):
    flags = ["--scenario", "MTU", "--keep", tmp_path / "logs"]
    result, results = qualify(ibconform, tmp_path, *flags)
    assert result.returncode == 0, result.stdout
    assert results["counts"]["pass"] > 200
    assert "SUBNET UP" in (tmp_path / "logs/mtu/sm.log").read_text()


def test_a_filter_picks_a_drill_and_a_hang_fails_it(ibconform, tmp_path):
    flags = ["--scenario", "route-cache", "--filter", "drill.*/cable-cut"]
    result, results = qualify(ibconform, tmp_path, *flags)
    assert result.returncode == 0, result.stdout
    assert {case["variant"] for case in results["cases"]} == {"route-cache/cable-cut"}
    assert case_named(results, "drill.restored/route-cache/cable-cut")["verdict"] == "pass"

    hangs = wrapped(tmp_path, "exec sleep 600")
    result, results = qualify(ibconform, tmp_path, *flags, "--opensm", hangs, "--patience", 1)
    assert result.returncode == 1 and failed(results)


def test_a_warning_about_the_sm_fails_and_its_command_shows_it_again(ibconform, tmp_path):
    flags = ["--fault", "classport.swapped.CapabilityMask", "--filter", "classport.features"]
    result, results = qualify(ibconform, tmp_path, "--scenario", "plain", *flags)
    assert result.returncode == 1
    case = case_named(results, min(failed(results)))
    command = shlex.split(case["reason"].split("again: ")[1])
    again, alone = qualify(ibconform, tmp_path, *command[2:])
    assert again.returncode == 1 and failed(alone) == {case["name"]}


@pytest.mark.parametrize(
    "script, check, words",
    [
        ("echo my last words; kill -SEGV $$", "starts", "my last words"),
        ('exec $SM "$@" -R minhop', "routing", "minhop"),
        ('echo no_such_option 1 >> sm.conf; exec $SM "$@"', "configuration", "Unrecognized"),
        ('$SM "$@"; exit 7', "ends", "exit status 7"),
    ],
)
def test_an_sm_that_goes_wrong_fails(ibconform, tmp_path, script, check, words):
    flags = ["--opensm", wrapped(tmp_path, script), "--scenario", "ftree", "--filter", "qualify.*"]
    result, results = qualify(ibconform, tmp_path, *flags)
    assert result.returncode == 1 and failed(results) == {f"qualify.{check}/ftree"}
    assert words in case_named(results, f"qualify.{check}/ftree")["findings"][0]["actual"]


def test_an_sm_that_hangs_fails_and_fail_fast_leaves_the_rest(ibconform, tmp_path):
    flags = ["--opensm", wrapped(tmp_path, "exec sleep 600"), "--patience", 2, "-j", 1]
    result, results = qualify(ibconform, tmp_path, *flags, "--fail-fast")
    first, *others = results["scenarios"]
    assert result.returncode == 1 and failed(results) == {"qualify.starts/" + first["name"]}
    assert all(row["not_run"] for row in others)


def test_an_sm_that_dies_during_the_checks_fails(ibconform, tmp_path):
    script = '(until [ -d journal ]; do sleep 0.05; done; kill -SEGV $$) & exec $SM "$@"'
    flags = ["--opensm", wrapped(tmp_path, script), "--scenario", "mtu", "--filter", "mcast.*"]
    result, results = qualify(ibconform, tmp_path, *flags)
    assert result.returncode == 1
    (finding,) = case_named(results, "qualify.survives/mtu")["findings"]
    assert finding["symptom"] == "the SM died" and "Segmentation fault" in finding["actual"]


def test_a_simulator_that_dies_is_not_the_sms_fault(ibconform, tmp_path):
    # It is the SM's sibling, among the children of this scenario's job.
    script = ("(until [ -d journal ]; do sleep 0.05; done\n"
              " for pid in $(cat /proc/$PPID/task/*/children); do\n"
              "  ! grep -qx ibsim /proc/$pid/comm || kill -KILL $pid\n"
              ' done) & exec $SM "$@"')
    flags = ["--opensm", wrapped(tmp_path, script), "--scenario", "mtu", "--filter", "mcast.*"]
    result, results = qualify(ibconform, tmp_path, *flags, "--patience", 5)
    assert result.returncode == 3 and not failed(results), result.stdout
    assert "ibsim" in case_named(results, "run.lab/mtu")["reason"]


def test_what_an_older_sm_lacks_is_skipped_and_said(ibconform, tmp_path):
    script = '! grep -q ftree sm.conf || echo newer_option 1 >> sm.conf; exec $SM "$@"'
    flags = ["--opensm", wrapped(tmp_path, script, "3.3.20"), "--filter", "qualify.*"]
    scenarios = [f"--scenario={name}" for name in ("nue", "ftree", "dnup")]
    result, results = qualify(ibconform, tmp_path, *flags, *scenarios)
    assert result.returncode == 0 and results["run"]["sm_profile"] == "opensm-3.3.20"
    assert "since 3.3.21" in result.stdout and "newer_option" in result.stdout
    assert [row["name"] for row in results["scenarios"] if not row["not_run"]] == ["dnup"]


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--opensm", "/bin/true"], "is not OpenSM"),
        (["--opensm", "/absent"], "is not a program"),
        (["--scenario", "absent"], "--list"),
        (["--filter", "absent"], "matches no check"),
        (["--sm", "3.3"], "opensm-VERSION"),
    ],
)
def test_bad_usage_is_refused(ibconform, flags, words):
    result = ibconform("qualify", *flags)
    assert result.returncode == 2 and words in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_nothing_behind(tmp_path, stop):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    sm = wrapped(tmp_path, "echo $$ > hangs; exec sleep 600")
    command = [PROGRAM, "qualify", "-q", "--opensm", sm, "-j", "2", "--patience", "600"]
    deadline = time.monotonic() + DEADLINE
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        pids = []
        while len(pids) < 2 and time.monotonic() < deadline:
            time.sleep(0.1)
            found = subprocess.run("cat */*/hangs", shell=True, cwd=scratch, capture_output=True)
            pids = found.stdout.decode().split()
        process.send_signal(stop)
    assert process.returncode == (3 if stop == signal.SIGINT else -stop)
    while any(scratch.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(scratch.iterdir())
    assert len(pids) == 2 and not any(os.path.exists(f"/proc/{pid}") for pid in pids)


def test_deviations_belong_to_an_sm():
    with Lab("--fabric", "prefix") as lab:
        check = ["--strict", "--filter", "mcast.create.port_gid.link_local", "--disruptive"]
        result, results = lab.run_json(*check)
        assert result.returncode == 0 and results["run"]["sm_profile"] == "opensm-3.3.23"
        assert "assumed" not in result.stdout
        for profile in ("opensm-3.3.24", "none"):
            result, results = lab.run_json(*check, "--sm", profile)
            assert result.returncode == 1 and results["run"]["sm_profile"] == profile

        # As on a live fabric, nothing now says which SM it is.
        (lab.folder / "sm.log").unlink()
        result, results = lab.run_json(*check)
        assert result.returncode == 0 and any("assumed" in note for note in results["notes"])


@pytest.mark.parametrize("seed", [2, 20])
def test_samples_that_hold_a_virtual_ports_host_or_an_xdr_port_0_pass(seed):
    result = run_ibconform("qualify", "--scenario", "modern", "--seed", seed,
                           "--filter", "path.rate", "--filter", "mcast.proxy.members")
    assert result.returncode == 0, result.stdout
