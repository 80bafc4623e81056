"""The gate between the steps of an upgrade, and the runbook through a rolling upgrade."""

import os
import re
import shlex
import shutil
import signal

import pytest
from conftest import DEADLINE, REPO, Lab
from own_sm import OPENSM, OwnSm
from remedies import cures
from report_tools import case_named, unwrapped, verdicts
from watching import eventually, frozen


@cures("the higher `sm_priority`")
@pytest.mark.parametrize("faults", [[], ["--fault", "master-priority:14"]], ids=["plain", "raised"])
def test_the_runbook_through_a_rolling_upgrade(faults):
    """Set OLD_OPENSM and NEW_OPENSM to try it between two versions."""
    programs = {name: os.environ.get(name, str(OPENSM)) for name in ("OLD_OPENSM", "NEW_OPENSM")}
    programs.update(A="sm1", B="sm2")
    upgrade = ["--opensm", programs["NEW_OPENSM"]]
    # What comes before the first or the second block of commands of a step.
    by_hand = {
        ("Upgrade the standby", 0): [["stop-sm", "sm2"], ["start-sm", "sm2", *upgrade]],
        ("Hand over", 0): [["priority", "sm2", 15]],
        ("Upgrade the other", 0): [["stop-sm", "sm1"], ["start-sm", "sm1", *upgrade, "--no-wait"]],
        ("Go back", 0): [["priority", "sm2", 5], ["priority", "sm1", 15]],
        ("Go back", 1): [["priority", "sm1", 10]],
    }
    # The drills and the checks have tests of their own, so a few stand for all.
    shorter = {"--drill '*'": "--drill '*upgrade*'"}
    if faults:
        shorter = {"--drill '*'": "--filter inventory.sm",
                   "--writes": "--filter 'inventory.*' --filter 'sminfo.*' --filter '*.sms'"}
    page = (REPO / "docs/guides/upgrade.md").read_text()
    with Lab("--fabric", "standby", "--opensm", programs["OLD_OPENSM"], *faults) as lab:
        shutil.copy(lab.key_file, lab.cwd / "key")
        for title, text in re.findall(r"^## \d\. (.*?)\n(.*?)(?=^## )", page, re.M | re.S):
            commands = re.findall(r"```sh\n(.*?)```", text, re.S)
            if title == "Watch":
                watch = lab.popen(*shlex.split(commands.pop()))
                assert "The master is" in watch.stdout.readline()
            if title == "Close the window":
                watch.send_signal(signal.SIGINT)
                timeline = watch.communicate(timeout=DEADLINE)[0]
                assert watch.returncode == 0, timeline
            if title in ("Hand over", "Go back"):
                early = re.sub(r"--wait-ready \d+", "--wait-ready 0.1", commands[0])
                result = lab.run("sh", "-ec", early, env=programs)
                assert result.returncode == 1 and "higher `sm_priority`" in unwrapped(result.stdout)
            for block, command in enumerate(commands):
                for action in by_hand.pop((title, block), []):
                    lab.control(*action)
                for words, fewer in shorter.items():
                    command = command.replace(words, fewer)
                lab.run("sh", "-ec", command, env=programs, check=True)
        assert f"priority {14 if faults else 10} " in lab.run("sminfo").stdout
        assert not by_hand and timeline.count("The master changed") == 2
        for report in ("rehearsal.html", "timeline.html", "after.xml", "after.html"):
            assert (lab.cwd / report).stat().st_size > 0


def start_a_rival(lab, *options):
    """An SM with another sm_key. Returns it once both are master."""
    return OwnSm(lab, "sm2", "sm_key 0x77", *options).start()


def test_a_second_master_is_found_from_either_side():
    with Lab("--fabric", "plain") as lab:
        lab.snapshot("before.json")
        (lab.cwd / "plan").write_text("sm *\n")
        rival = start_a_rival(lab).process.pid
        for pid, other, trusted in [(lab.sm_pid, "sm2", False), (rival, "sm1", True)]:
            # The ports follow the master that swept last.
            os.kill(pid, signal.SIGHUP)
            eventually(lambda: other not in lab.run_json("--light")[1]["run"]["sm"])
            result, results = lab.run_json("--filter", "fabric.master.single", trusted=trusted)
            (finding,) = case_named(results, "fabric.master.single")["findings"]
            assert result.returncode == 1 and "sm_key" in result.stdout
            assert finding["symptom"] == "a second master" and other in finding["object"]
        planned = lab.ibconform("diff", "before.json", "--accept", "plan", "--allow-failover")
        assert planned.returncode == 1 and "second master" in planned.stdout
        gate = lab.ibconform("diff", "before.json", "--ignore", "sm", "--wait-ready", 0.1)
        assert gate.returncode == 3 and "sm_key" in gate.stderr


def test_an_sm_behind_an_m_key_is_not_asked(tmp_path):
    protection = ["m_key 0x1234", "m_key_protection_level 2"]
    (tmp_path / "opensm.conf").write_text("\n".join(protection))
    with Lab("--fabric", "plain", "--opensm-config", tmp_path / "opensm.conf") as lab:
        rival = start_a_rival(lab, *protection)
        result, results = lab.run_json("--filter", "fabric.master.single")
        logs = (lab.folder / "sm.log").read_text() + rival.log.read_text()
    (finding,) = case_named(results, "fabric.master.single")["findings"]
    assert result.returncode == 1 and finding["symptom"] == "an SM that the master does not list"
    assert "authentication failure" not in logs


def test_the_expected_master():
    with Lab("--fabric", "standby") as lab:
        lab.snapshot("before.json")
        commands = [["diff", "before.json"], ["run", "--filter", "sminfo.*"], ["routes"],
                    ["snapshot", "-o", "after.json"]]
        for name, status in [("sm2", 1), ("storage", 1), ("sm3", 2), ("", 2), ("sm1", 0)]:
            assert not (lab.cwd / "after.json").exists()
            for command in commands:
                result = lab.ibconform(*command, "--expect-master", name)
                assert result.returncode == status, (name, command, result.stdout, result.stderr)
        misspelt = lab.ibconform("routes", "--expect-master", "sm3", "--wait-ready", 900)
        assert misspelt.returncode == 2
        assert lab.ibconform("diff", *["before.json"] * 2, "--expect-master", "sm1").returncode == 2
        _, results = lab.run_json("--expect-master", "sm2")
        assert verdicts(results) == {"run.master": "fail"}

        gate = lab.popen("ibconform", "routes", "--expect-master", "sm2", "--wait-ready", 300)
        assert re.match("Waiting: the master is .*sm1.*, not sm2", gate.stderr.readline())
        lab.control("handover")
        assert gate.wait(DEADLINE) == 0


def test_a_port_that_was_already_stuck_holds_no_gate_and_a_new_one_is_reported():
    with Lab("--fabric", "plain") as lab:
        lab.snapshot("sound.json")
        (lab.cwd / "scan").write_text(lab.run("ibnetdiscover", check=True).stdout)
        lab.control("fault", "fabric.port-in-init")
        result = lab.ibconform("snapshot", "-o", "stuck.json", "--wait-ready", 0.1, check=True)
        assert "Going on, though 1 port is not Active" in result.stderr
        result = lab.ibconform("diff", "stuck.json", "--wait-ready", 900, check=True)
        assert "Waiting" not in result.stderr
        result = lab.ibconform("diff", "sound.json", "--wait-ready", 0.1)
        assert result.returncode == 1 and "Not Active" in result.stdout
        # A scan has no states, so the comparison would say nothing.
        assert lab.ibconform("diff", "scan", "--wait-ready", 0.1).returncode == 3
        for record in ([], ["--inventory", "stuck.json"]):
            _, results = lab.run_json("--filter", "fabric.ports.*", "--wait-ready", 0.1, *record)
            assert verdicts(results)["fabric.ports.active"] == "fail"


def test_a_standby_that_is_stuck_holds_the_gate():
    with Lab("--fabric", "plain", "--fault", "fabric.stuck-sm") as lab:
        record = lab.snapshot("before.json")
        record.write_text(record.read_text().replace("discovering", "standby"))
        assert lab.ibconform("diff", record, "--allow-failover").returncode == 1
        for command in (["diff"], ["run", "--inventory"]):
            result = lab.ibconform(*command, record, "--wait-ready", 0.1)
            assert result.returncode == 3 and "still discovering" in result.stdout + result.stderr


def test_a_hung_inactive_or_missing_sm_holds_the_gate_unless_its_absence_is_planned():
    about_sms = ["--filter", "sminfo.*", "--filter", "fabric.master.*", "--filter", "inventory.*"]
    with Lab("--fabric", "standby") as lab:
        lab.snapshot("before.json")
        lab.ibconform("run", *about_sms, "--json", "results.json", check=True)
        first = lab.sm_pid
        lab.control("handover")
        gate = ["diff", "before.json", "--allow-failover", "--wait-ready"]
        with frozen(first):
            result = lab.ibconform(*gate, 0.1)
        assert result.returncode == 3 and re.search("sm1.* does not answer", result.stderr)

        # Set(SMInfo) with the modifier DISABLE, as from a master.
        standby = re.search(r"sm1.*?LID (\d+)", result.stderr).group(1)
        lab.run("sminfo", "-s", 3, standby, 3, check=True)
        result = lab.ibconform(*gate, 0.1)
        assert result.returncode == 3 and re.search("sm1.* is not active", result.stderr)

        lab.control("stop-sm", "sm1")
        result = lab.ibconform(*gate, 2)
        assert result.returncode == 1 and re.search("Waiting: .*sm1.* is missing", result.stderr)

        (lab.cwd / "plan").write_text("sm_changed sm1\n")
        result = lab.ibconform(*gate, 300, "--accept", "plan", check=True)
        assert "is missing" not in result.stderr
        after = ["--inventory", "before.json", "--baseline", "results.json", "--allow-failover"]
        _, results = lab.run_json(*about_sms, *after, "--accept", "plan", check=True)
        assert verdicts(results)["sminfo.get.many"] == "skipped"
        assert lab.ibconform("run", *about_sms, *after).returncode == 1
