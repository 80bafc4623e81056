"""`watch` beside an SM that freezes, restarts, fails over or dies."""

import signal
import time

import pytest
from conftest import Lab
from report_tools import case_named, junit_tags, verdicts
from watching import Watch, frozen

GET, GET_TABLE = 0x01, 0x12


def test_freezes_are_timed_with_few_requests_and_lose_nothing():
    with Lab("--fabric", "full", "--log-requests") as lab:
        lab.control("stop-sm", "sm2")
        with Watch(lab, "--max-outage", 5, "--html", "w.html", "--junit", "w.xml") as watch:
            lengths = []
            for seconds in (11, 1.5):
                with frozen(lab.sm_pid):
                    start = time.monotonic()
                    watch.until("went silent")
                    time.sleep(max(0, start + seconds - time.monotonic()))
                lengths.append(time.monotonic() - start)
                watch.until("came back")
            assert watch.stop() == 1
        outages = [each["seconds"] for each in watch.results["outages"] if each["seconds"] > 1]
        assert outages == pytest.approx(lengths, abs=1)
        assert watch.results["missing"] == []
        assert len(case_named(watch.results, "watch.outages")["findings"]) == 1
        tags = junit_tags(lab.cwd / "w.xml")
        assert tags.pop("watch.outages") == "failure" and set(tags.values()) == {"pass"}
        assert f"silent {outages[0]:.1f} s" in (lab.cwd / "w.html").read_text()

        run = watch.results["run"]
        assert run["requests"] <= 10 + 10 * run["seconds"]
        assert {each["method"] for each in lab.requests()} == {GET, GET_TABLE}


def test_what_a_restart_lost_is_named(tmp_path):
    (tmp_path / "deaf.conf").write_text("no_clients_rereg TRUE\n")
    with Lab("--fabric", "full") as lab:
        with Watch(lab) as watch:
            lab.control("restart-sm")
            assert watch.stop(signal.SIGTERM) == 0, watch.text
        with Watch(lab) as watch:
            lab.control("restart-sm", "--opensm-config", tmp_path / "deaf.conf")
            assert watch.stop() == 1, watch.text
    assert any("scheduler" in name and "node01" in name for name in watch.missing("services"))
    assert any("node03" in name and ":ffff::" in name for name in watch.missing("memberships"))
    assert any("vault" in name for name in watch.missing("subscriptions"))
    assert {each["fate"] for each in watch.results["missing"]} == {"lost"}
    assert verdicts(watch.results)["watch.nodes"] == "pass"
    assert "scheduler" in watch.text and watch.text.splitlines()[-1].startswith("FAILED")


def test_a_failover_then_an_sa_that_never_comes_back():
    with Lab("--fabric", "standby") as lab, Watch(lab, trusted=False) as watch:
        lab.control("stop-sm", "--no-wait")
        assert "sm2" in watch.until("master changed").partition(" to ")[2]
        lab.control("stop-sm", "sm2", "--no-wait")
        watch.until("went silent")
        assert watch.stop() == 1, watch.text
    first, *_, last = watch.results["outages"]
    assert first["ended"] and not last["ended"]
    assert "sm_lid_changed" in watch.kinds() and "did not come back" in watch.text
    for check in ("watch.memberships", "watch.pkeys"):
        assert "needs the SA key" in case_named(watch.results, check)["reason"]


def test_a_handover_loses_nothing_though_hosts_do_not_repeat_their_send_only_joins():
    with Lab("--fabric", "standby") as lab, Watch(lab) as watch:
        with Watch(lab, trusted=False, name="keyless") as keyless:
            lab.control("handover")
            assert (watch.stop(), keyless.stop()) == (0, 0), watch.text + keyless.text
    for each in (watch, keyless):
        assert each.missing("groups") == {"group ff12:601b:ffff::16": "on_demand"}
    assert set(watch.missing("memberships").values()) == {"on_demand"}


def test_a_blind_spell_is_no_pass_if_it_could_hide_too_long_an_outage():
    with Lab("--fabric", "plain") as lab, Watch(lab, "--max-outage", 1) as strict:
        with Watch(lab, "--max-outage", 100, name="lenient") as lenient:
            with frozen(strict.process.pid), frozen(lenient.process.pid):
                time.sleep(1.5)
            assert (strict.stop(), lenient.stop()) == (3, 0), strict.text + lenient.text
    assert "held up" in case_named(strict.results, "watch.outages")["reason"]


def test_nodes_leave_and_return_and_so_does_this_port():
    with Lab("--fabric", "plain") as lab, Watch(lab, "--max-outage", 60) as watch:
        lab.control("unplug", "spare")
        assert "spare" in watch.until("1 node left")
        lab.control("plug", "spare")
        assert "spare" in watch.until("1 node returned")
        lab.control("unplug", "client")
        watch.until("port went down")
        watch.until("went silent")
        lab.control("plug", "client")
        watch.until("came back")
        lab.control("restart-sm", "--reassign-lids")
        watch.until("got another LID")
        lab.control("unplug", "node01")
        assert watch.stop() == 1
        assert (watch.metric("lost", "nodes"), watch.metric("lost", "memberships")) == (1, 0)
    (lost,) = watch.missing("nodes")
    assert "node01" in lost and "own_lid_changed" in watch.kinds()
    broadcast = {fate for name, fate in watch.missing("memberships").items() if "401b" in name}
    assert broadcast == {"with_its_port"}
    assert any(outage["own_port_down_seconds"] > 0 for outage in watch.results["outages"])


def test_a_key_that_is_wrong_or_stops_working_is_not_sent_again_and_again(tmp_path):
    (tmp_path / "other.conf").write_text("sa_key 0x77\n")
    with Lab("--fabric", "plain", "--log-requests") as lab:
        wrong = lab.ibconform("watch", "--smkey", "0x66", "-t", 400, trusted=False)
        assert wrong.returncode == 3 and "key is probably wrong" in wrong.stdout
        assert (lab.folder / "sm.log").read_text().count("Non-Zero MAD SM_Key") == 1
        with Watch(lab, "-t", 400) as watch:
            lab.control("restart-sm", "--opensm-config", tmp_path / "other.conf")
            watch.until("no longer accepts the key")
            assert watch.stop() == 3, watch.text
        assert (lab.folder / "sm.log").read_text().count("Non-Zero MAD SM_Key") <= 5
        assert {verdicts(watch.results)[f"watch.{each}"] for each in ("memberships", "pkeys")} == {
            "error"}
        assert verdicts(watch.results)["watch.nodes"] == "pass"

        (key := tmp_path / "key").write_text("0x77\n")
        (tmp_path / "other.conf").write_text("sa_key 0x88\n")
        with Watch(lab, "-t", 400, "--smkey-file", key, trusted=False) as watch:
            lab.control("restart-sm", "--opensm-config", tmp_path / "other.conf")
            watch.until("no longer accepts the key")
            key.write_text("0x88\n")
            watch.until("tried again")
            assert watch.stop() == 0, watch.text


def test_another_programs_passing_groups_are_no_loss_and_a_stuck_sm_is_said():
    with Lab("--fabric", "plain") as lab:
        with Watch(lab) as watch:
            lab.ibconform("run", "--writes", "--filter", "mcast.create*", check=True)
            assert watch.stop() == 0 and watch.results["missing"] == []
        for fault, status, verdict in [("stuck-sm", 0, "warning"), ("two-masters", 1, "fail")]:
            lab.control("fault", "fabric." + fault)
            result, results = lab.run_json("--for", 0, "-q", command="watch")
            assert (result.returncode, verdicts(results)["watch.masters"]) == (status, verdict)
            assert len(result.stdout.splitlines()) == 1


@pytest.mark.parametrize("flags", ["--for -1", "--for nan", "--max-outage soon", "--writes"])
def test_bad_flags(ibconform, flags):
    assert ibconform("watch", "-C", "absent", *flags.split()).returncode == 2
