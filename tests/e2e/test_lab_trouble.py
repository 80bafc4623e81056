"""What happens to the lab itself is never the SM's fault, and leaves no key on the disk."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import DEADLINE, PROGRAM, run
from inventories import SAMPLES
from test_lab_safety import wait_for

REHEARSE = [PROGRAM, "rehearse", SAMPLES / "ibnetdiscover.txt", "--filter", "drill.*"]
SLOW = [*REHEARSE, "--drill", "slow.drill", "--json", "out"]
QUALIFY = [PROGRAM, "qualify", "--scenario", "plain", "--jobs", "1", "--json", "out"]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "slow.drill").write_text("wait 500\n")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "tmp"


def start(command):
    return subprocess.Popen(["env", "--default-signal", *command], stdout=subprocess.DEVNULL,
                            start_new_session=True)


def family_of(pid):
    """That process and its descendants."""
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return []
    return [pid, *(each for child in children for each in family_of(int(child)))]


def servers_of_jobs(process, name):
    """Those under a job's two processes, and not those of a rehearsal's first lab."""
    found = []
    for pid in family_of(process.pid):
        try:
            line, at = [], pid
            while at != process.pid:
                line.append(Path(f"/proc/{at}/comm").read_text().strip())
                at = int(Path(f"/proc/{at}/stat").read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
        if len(line) >= 3 and line[0] == name:
            found.append(pid)
    return found


def verdicts_and_reasons():
    cases = json.loads(Path("out").read_text())["cases"]
    return {case["verdict"] for case in cases}, " ".join(case["reason"] for case in cases)


@pytest.mark.parametrize("command", [SLOW, QUALIFY], ids=["drill", "qualify"])
def test_a_killed_group_leaves_no_file(scratch, command):
    with start(command) as process:
        wait_for(lambda: servers_of_jobs(process, "opensm"))
        os.killpg(process.pid, signal.SIGKILL)
    wait_for(lambda: not list(scratch.iterdir()))


def test_the_next_lab_clears_up_after_one_whose_processes_were_all_killed(scratch):
    with start(SLOW) as process:
        wait_for(lambda: servers_of_jobs(process, "opensm"))
        run(PROGRAM, "lab", "--", "true", check=True)
        assert list(scratch.glob("*/*/smkey")), "a running lab has lost its folder"
        family = family_of(process.pid)
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for pid in family:
                os.kill(pid, number)
    assert list(scratch.glob("*/*/smkey"))
    run(PROGRAM, "lab", "--", "true", check=True)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("command", [SLOW, [*QUALIFY, "--filter", "qualify.*"]],
                         ids=["drill", "qualify"])
def test_a_simulator_that_dies_is_no_finding(scratch, command):
    with start(command) as process:
        wait_for(lambda: servers_of_jobs(process, "ibsim"))
        os.kill(servers_of_jobs(process, "ibsim")[0], signal.SIGKILL)
        assert process.wait(DEADLINE) == 3
    verdicts, reasons = verdicts_and_reasons()
    assert "fail" not in verdicts and "ibsim has ended" in reasons


def test_an_sm_that_dies_is_one(scratch):
    Path("slow.drill").write_text("wait 3\n")
    with start(SLOW) as process:
        wait_for(lambda: servers_of_jobs(process, "opensm"))
        os.kill(servers_of_jobs(process, "opensm")[0], signal.SIGKILL)
        assert process.wait(DEADLINE) == 1


def test_a_disk_that_fills_is_no_finding(scratch):
    if run("unshare", "-Urm", "true").returncode != 0:
        pytest.skip("a small disk needs user namespaces, which this machine forbids")
    mounted = 'mount -t tmpfs -o size=4m none "$TMPDIR" && exec "$@"'
    with start(["unshare", "-Urm", "sh", "-c", mounted, "sh", *SLOW]) as process:
        wait_for(lambda: servers_of_jobs(process, "opensm"))
        with pytest.raises(OSError, match="No space"):
            Path(f"/proc/{process.pid}/root{scratch}/filler").write_bytes(bytes(5 << 20))
        assert process.wait(DEADLINE) == 3
    verdicts, reasons = verdicts_and_reasons()
    assert "fail" not in verdicts and "is full" in reasons


@pytest.mark.parametrize("limit", ["--nofile=18", "--nofile=22", "--fsize=1500"])
def test_a_limit_that_is_met_is_no_finding(scratch, limit):
    result = run("prlimit", limit, *QUALIFY[:-2], "--filter", "qualify.*")
    assert result.returncode == 3 and "limit" in result.stdout + result.stderr


def test_an_interrupt_keeps_what_finished_drills_found(scratch):
    Path("opensm.conf").write_text("no_clients_rereg TRUE\n")
    flags = ["--drill", "restart-cold", "--opensm-config", "opensm.conf", "--keep", "kept"]
    with start([*SLOW, *flags]) as process:
        wait_for(lambda: Path("kept/drill-restart-cold/sm.log").exists())
        # What is left: the command's two, the sweeper, and one job with its simulator and its SM.
        wait_for(lambda: len(family_of(process.pid)) == 7)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(DEADLINE) == 1
    assert json.loads(Path("out").read_text())["incomplete"] == "interrupted"
