"""The lab follows an SM by the fabric, so that a site can rehearse a program of its own."""

import json
import os
import signal

import pytest
from conftest import DEADLINE, REPO, Lab, run_ibconform
from drilling import LIBRARIES, OPENSM, drill, failures, play, small_tree
from report_tools import case_named

REWORDING = {b"SUBNET UP": b"FABRIC OK", b"Entering %s": b"Becoming %s", b"OpenSM 3": b"AcmeSM 3",
             b"tables configured": b"routes programmed", b"Unrecognized": b"Never met a "}
NOT_TOLD = "is silent, or is not in OpenSM's words"


def script(path, command):
    path.write_text(f"#!/bin/sh\nexport LD_LIBRARY_PATH='{LIBRARIES}'\n{command}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def silent(tmp_path_factory):
    """It says nothing, even to --version, and runs as the child of a script."""
    path = tmp_path_factory.mktemp("silent") / "sm"
    return script(path, f"'{OPENSM}' \"$@\" -D 0 -f /dev/null >/dev/null 2>&1\nexit $?")


@pytest.fixture(scope="module")
def reworded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reworded")
    program = OPENSM.read_bytes()
    for old, new in REWORDING.items():
        assert old in program and len(old) == len(new)
        program = program.replace(old, new)
    (folder / "acme").write_bytes(program)
    (folder / "acme").chmod(0o755)
    return script(folder / "sm", f"exec '{folder}/acme' \"$@\"")


@pytest.fixture(params=["silent", "reworded"])
def other(request):
    return request.getfixturevalue(request.param)


def nodes(lab):
    return lab.run("saquery", "NR", check=True).stdout


def test_each_change_has_reached_the_sa_when_lab_control_returns(other):
    with Lab("--fabric", "standby", "--opensm", other) as lab:
        assert "SUBNET UP" not in "".join(log.read_text() for log in lab.folder.glob("sm.*[gt]"))
        lab.control("unplug", "node03")
        assert "node03" not in nodes(lab)
        (lab.cwd / "new").write_text("Default=0x7fff: ALL=full;\nblue=0x42: ALL=full;\n")
        lab.control("partitions", "new")
        assert "0x8042" in lab.run("smpquery", "pkeys", "12").stdout
        lab.control("handover")
        assert "SM lid: 8" in lab.run("ibstat").stdout and "client" in nodes(lab)
        master = lab.sm_pid
        lab.control("restart-sm")
        assert not os.path.exists(f"/proc/{master}")
        assert "SM lid: 4" in lab.run("ibstat").stdout and "client" in nodes(lab)


def test_an_sm_that_is_quiet_in_a_sweep_is_not_at_rest(silent, tmp_path):
    weights = tmp_path / "weights"
    weights.touch()
    (tmp_path / "conf").write_text(f"hop_weights_file {weights}\n")
    with Lab("--fabric", "plain", "--opensm", silent, "--opensm-config", tmp_path / "conf") as lab:
        weights.unlink()
        os.mkfifo(weights)
        control = lab.popen("ibconform", "lab-control", "unplug", "node03")
        # It reads this file as it routes, and sleeps until it ends.
        with weights.open("w"):
            weights.unlink()
            assert lab.run("saquery", "-t", "100", "NR").returncode != 0
            assert control.poll() is None
            os.kill(lab.sm_pid, signal.SIGSTOP)
        assert lab.run("saquery", "-t", "100", "NR").returncode != 0
        assert control.poll() is None
        os.kill(lab.sm_pid, signal.SIGCONT)
        assert control.wait(DEADLINE) == 0 and "node03" not in nodes(lab)


def test_a_silent_sm_that_cannot_route_is_caught(silent, tmp_path):
    (tmp_path / "conf").write_text("routing_engine torus-2QoS,no_fallback\nsweep_interval 1\n")
    result = run_ibconform("lab", "--opensm", silent, "--opensm-config", tmp_path / "conf", "--",
                           "true")
    assert result.returncode == 3
    assert "cannot bring the subnet up: it has not made its own port Active" in result.stderr


def test_a_silent_sm_that_crashes_is_caught(silent):
    with Lab("--fabric", "plain", "--opensm", silent) as lab:
        os.kill(lab.sm_pid, signal.SIGSEGV)
        result = lab.run("ibconform", "lab-control", "unplug", "node03")
        assert result.returncode == 3 and "ended with status 139" in result.stderr


def rehearse(folder, sm, options):
    (folder / "conf").write_text(options)
    result = run_ibconform("rehearse", small_tree(folder), "--opensm", sm, "--opensm-config",
                           "conf", "--filter", "inventory.*", "--filter", "rehearse.*", "--json",
                           "out", cwd=folder)
    return result, json.loads((folder / "out").read_text())


def test_what_only_a_log_can_tell_is_not_checked(other, tmp_path):
    result, results = rehearse(tmp_path, other, "routing_engine dnup\nno_such_option 1\n")
    assert result.returncode == 0, result.stdout
    case = case_named(results, "rehearse.configuration")
    assert case["verdict"] == "skipped" and NOT_TOLD in case["reason"]
    assert (results["candidate"]["version"], results["candidate"]["routing_engine"]) == ("", "")
    assert NOT_TOLD in " ".join(result.stdout.split())
    assert case_named(results, "inventory.cabling")["verdict"] == "pass"


def test_what_the_lab_sees_for_itself_still_fails(silent, tmp_path):
    result, results = rehearse(tmp_path, silent, "qos true\n")
    assert result.returncode == 1 and "sets qos to FALSE" in result.stdout
    assert any(NOT_TOLD in note for note in results["notes"])


def test_a_log_without_the_output_is_not_enough(tmp_path):
    sm = script(tmp_path / "sm", f"exec '{OPENSM}' \"$@\" >/dev/null")
    _, results = rehearse(tmp_path, sm, "no_such_option 1\n")
    assert case_named(results, "rehearse.configuration")["verdict"] == "skipped"
    assert results["candidate"]["routing_engine"] == "minhop"


def test_a_log_with_more_in_it_is_still_understood(tmp_path):
    _, results = rehearse(tmp_path, script(tmp_path / "sm", f"exec '{OPENSM}' \"$@\""),
                          "log_flags 0x47\n")
    assert case_named(results, "rehearse.configuration")["verdict"] == "pass"


def test_an_engine_of_nvidias_comes_first_even_if_the_log_is_silent(tmp_path):
    sm = script(tmp_path / "sm", f"exec '{OPENSM}' \"$@\" -D 0")
    _, results = rehearse(tmp_path, sm, "routing_engine ar_updn\nvirt_enabled 2\n")
    [finding] = case_named(results, "rehearse.configuration")["findings"]
    assert finding["actual"].startswith("ar_updn may have fallen back")


def test_the_version_is_asked_for_if_the_log_lacks_it(tmp_path):
    sm = script(tmp_path / "sm", f"exec '{OPENSM}' \"$@\" -f /dev/null")
    _, results = rehearse(tmp_path, sm, "lmc 0\n")
    assert results["candidate"]["version"].startswith("OpenSM 3.")


def test_every_drill_passes_from_one_such_sm_to_another(silent, reworded, tmp_path):
    result, results = drill(small_tree(tmp_path), tmp_path, "--drill", "*", "--from", reworded,
                            "--opensm", silent)
    assert (result.returncode, failures(results)) == (0, {}), result.stdout
    away = {each["name"]: max((step["sa_away_seconds"] for step in each["steps"]), default=0)
            for each in results["drills"]}
    assert away["master-dies"] >= 60 and away["cable-cut"] == 0


def test_a_drill_fails_a_silent_sm_that_does_not_sweep(silent, tmp_path):
    _, results = play(small_tree(tmp_path), tmp_path, {"cut": "cut @trunk\n"}, "--opensm", silent,
                      options="sweep_interval 0\nsweep_on_trap FALSE\n")
    assert ("cut", "drill.settles") in failures(results)


def test_qualify_skips_only_what_needs_the_log(other, tmp_path):
    checks = ["qualify.*", "startup.*", "reply.logs_no_error", "config.*"]
    flags = ["--scenario=plain", "--scenario=torus-2QoS", *(f"--filter={each}" for each in checks)]
    result = run_ibconform("qualify", "--opensm", other, *flags, "--json", tmp_path / "out")
    assert result.returncode == 0, result.stdout
    cases = json.loads((tmp_path / "out").read_text())["cases"]
    passed = {case["check"] for case in cases if case["verdict"] == "pass"}
    assert {"qualify.starts", "qualify.survives", "qualify.ends", "config.links"} <= passed
    assert not {"qualify.routing", "qualify.configuration", "startup.log", "config.states",
                "reply.logs_no_error"} & passed


def test_lab_control_returns_while_a_program_keeps_the_sa_busy():
    with Lab("--fabric", "plain") as lab:
        flood = lab.popen("ibconform", "stress", "--disruptive", "--mix", "tables", "--rate", 50000,
                          "--max-loss", 50, "--seconds", DEADLINE)
        for action in ("unplug", "plug") * 2:
            lab.control(action, "node03")
            assert ("node03" in nodes(lab)) == (action == "plug")
        assert flood.poll() is None, flood.stderr.read()


def test_devices_refuse_what_only_a_vendor_has():
    with Lab("--fabric", "plain") as lab:
        result = lab.run("/usr/bin/python3", "-B", REPO / "tests/e2e/vendor_mads.py")
        assert result.returncode == 0, result.stderr
