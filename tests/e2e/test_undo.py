"""However a run ends, the SA ends as it began."""

import json
import os
import random
import signal
import time

import pytest
from conftest import DEADLINE, Lab
from sa_state import registrations

KILLS = int(os.environ.get("IBCONFORM_KILLS", 12))
WRITING = ["--writes", "--rate", "20000", "--filter", "mcast.*", "--filter", "service.*"]
WRITING += ["--filter", "inform.*", "--filter", "report.*"]


@pytest.fixture(scope="module")
def lab():
    with Lab("--log-requests") as running:
        yield running


def start_run(lab, *flags, **options):
    return lab.popen("ibconform", "run", "--smkey-file", lab.key_file, *WRITING, *flags, **options)


def journals(lab):
    return list((lab.folder / "journal").glob("*.journal"))


def wait_until(condition, process):
    """False if the process ends first."""
    give_up = time.monotonic() + DEADLINE
    while not condition():
        if process.poll() is not None:
            return False
        assert time.monotonic() < give_up
        time.sleep(0.0005)
    return True


def log_size(lab):
    return (lab.folder / "sa-requests.log").stat().st_size


def start_and_hold(lab, *flags):
    """A run that is stopped while the SA holds a group of its own."""
    before = registrations(lab)["groups"]
    process = start_run(lab, "--write-rate", "5", *flags)

    def stopped_with_a_group():
        process.send_signal(signal.SIGCONT)
        time.sleep(0.05)
        process.send_signal(signal.SIGSTOP)
        return registrations(lab)["groups"] != before != registrations(lab)["groups"]

    assert wait_until(stopped_with_a_group, process)
    return process


def kill(process):
    process.kill()
    process.communicate()


def test_runs_killed_at_random_points_leave_nothing(lab):
    before = registrations(lab)
    start = log_size(lab)
    lab.ibconform("run", *WRITING, check=True)
    whole_run = log_size(lab) - start
    assert registrations(lab) == before

    chance = random.Random(1)
    signals = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
    cut_short = leftovers = 0
    for turn in range(KILLS):
        chosen = signals[turn % 3]
        # Points are counted in requests, so that they do not depend on the machine's speed.
        point = log_size(lab) + int(whole_run * chance.uniform(0.01, 0.95))
        report = lab.cwd / f"killed-{turn}.json"
        process = start_run(lab, "--json", report)
        wait_until(lambda: log_size(lab) >= point, process)
        process.send_signal(chosen)
        process.communicate(timeout=DEADLINE)
        if chosen == signal.SIGKILL:
            leftovers += "Removed" in lab.ibconform("cleanup", check=True).stdout
        elif json.loads(report.read_text())["incomplete"]:
            assert process.returncode == 3
            cut_short += 1
        assert registrations(lab) == before, f"turn {turn}, by {chosen.name}"
        assert not journals(lab)
    assert cut_short and leftovers


def test_cleanup_spares_a_run_in_progress_and_the_next_run_recovers(lab):
    before = registrations(lab)
    process = start_and_hold(lab)
    try:
        assert "still in progress" in lab.ibconform("cleanup", check=True).stdout
        assert registrations(lab) != before
    finally:
        kill(process)
    _, results = lab.run_json("--writes", "--filter", "fabric.master*", check=True)
    assert any("killed run" in note for note in results["notes"])
    assert registrations(lab) == before


def test_a_bystander_on_the_port_survives_kills_and_cleanup(lab, tmp_path):
    """The bystander is a run that was killed, with its journal out of sight."""
    before = registrations(lab)
    kill(start_and_hold(lab, "--journal", tmp_path))
    with_bystander = registrations(lab)

    kill(start_and_hold(lab))
    lab.ibconform("cleanup", check=True)
    lab.ibconform("run", *WRITING, check=True)
    assert registrations(lab)["members"] == with_bystander["members"] != before["members"]
    lab.ibconform("cleanup", "--journal", tmp_path, check=True)
    assert registrations(lab) == before


def test_a_journal_that_others_could_have_written_is_not_obeyed(lab):
    before = registrations(lab)
    kill(start_and_hold(lab))
    (journal,) = journals(lab)
    journal.chmod(0o666)
    assert "not a private file" in lab.ibconform("cleanup").stdout
    assert registrations(lab) != before
    journal.chmod(0o600)
    lab.ibconform("cleanup", check=True)
    assert registrations(lab) == before


@pytest.mark.parametrize("second_host", [None, "node01"])
def test_two_runs_at_once_do_not_disturb_each_other(lab, second_host):
    before = registrations(lab)
    for process in [start_run(lab), start_run(lab, host=second_host)]:
        output, _ = process.communicate(timeout=DEADLINE)
        assert process.returncode == 0, output
    assert registrations(lab) == before
