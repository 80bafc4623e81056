"""One host flaps. That hides no fault, is not taken for one, and costs the SM little."""

import json
import os
import signal
import time
from contextlib import contextmanager

import pytest
from churn import bouncing
from conftest import Lab

FORWARDING, SWITCH_INFO = 0x15, 0x14
SWITCHES = 54


@pytest.fixture(scope="module")
def tree():
    with Lab("--fat-tree", 648, "--idle-hosts", "--log-requests") as lab:
        yield lab


@pytest.fixture
def lab(tree):
    yield tree
    tree.control("fault")


@contextmanager
def flapping(lab):
    with bouncing(lab, lambda _: "host00300", 0.8, least_pause=0.4):
        yield
    for action in ("unplug", "plug"):
        lab.control(action, "host00301")


def tables_in(requests):
    return sum(each["attribute"] == FORWARDING and each["mask"] == 1 for each in requests)


def measured(lab, *argv, **options):
    """The exit status, the results, and how many whole forwarding tables were asked for."""
    start = len(lab.requests())
    result, results = lab.run_json("-q", *argv, **options)
    return result.returncode, results, tables_in(lab.requests()[start:])


def half_way_through_a_run(lab, *argv):
    start = len(lab.requests())
    run = lab.popen("ibconform", "run", "--smkey-file", lab.key_file, "--rate", 500, *argv)
    while run.poll() is None and len(lab.requests()) < start + 500:
        time.sleep(0.05)
    return run


def wrong(results):
    return {case["name"] for case in results["cases"] if case["verdict"] in ("fail", "error")}


@pytest.fixture(scope="module")
def quiet(tree):
    status, results, tables = measured(tree)
    assert status == 0 and tables >= SWITCHES
    return results["run"], tables


def test_a_stuck_port_fails_beside_a_flapping_host_at_twice_the_cost_at_most(lab, quiet):
    lab.control("fault", "fabric.port-in-init")
    with flapping(lab):
        status, results, tables = measured(lab)
    assert status == 1 and "fabric.ports.active" in wrong(results)
    for cost in ("requests", "reply_bytes"):
        assert results["run"][cost] <= 2 * quiet[0][cost]
    assert tables < quiet[1] + SWITCHES


def test_a_standing_warning_that_meets_a_sweep_has_no_forwarding_tables_read_again(lab, quiet):
    lab.control("fault", "fabric.narrow-link")
    start = len(lab.requests())
    run = half_way_through_a_run(lab)
    os.kill(lab.sm_pid, signal.SIGHUP)
    assert "fabric.links.width" in run.communicate()[0]
    assert tables_in(lab.requests()[start:]) < quiet[1] + SWITCHES // 2


def test_a_run_names_the_host_that_left_and_passes(lab):
    run = half_way_through_a_run(lab, "--json", "results.json")
    lab.control("unplug", "host00302")
    verdict = run.communicate()[0]
    lab.control("plug", "host00302")
    assert run.returncode == 0 and "the fabric changed during the run, at 1 port" in verdict
    notes = json.loads((lab.cwd / "results.json").read_text())["notes"]
    assert any("host00302" in note for note in notes)


def test_routes_confirms_a_hole_without_reading_every_table_again(lab):
    lab.control("fault", "route.hole")
    with flapping(lab):
        status, results, tables = measured(lab, "--rate", 200, command="routes")
    assert status == 1 and wrong(results) == {"route.hosts"}
    assert tables < 2 * SWITCHES


def test_a_sound_fabric_passes_beside_a_flapping_host(lab):
    lab.snapshot("before.json")
    with flapping(lab):
        for command in ("run", "routes"):
            status, results, _ = measured(lab, command=command)
            assert status == 0, wrong(results)
        lab.ibconform("diff", "before.json", "--allow-hosts-off", check=True)


def test_an_sa_that_is_wrong_now_and_then_is_not_forgiven(lab):
    lab.control("fault", "node.drop-last", "sometimes:10")
    with flapping(lab):
        status, results, _ = measured(lab, "--filter", "node.*", "--rate", 100)
    assert status in (1, 3) and any(name.startswith("node.") for name in wrong(results))


def test_a_slow_sa_is_not_asked_for_every_switch_before_each_table(lab):
    lab.control("fault", "late:25")
    start = len(lab.requests())
    assert measured(lab, command="routes")[::2] == (0, SWITCHES)
    asked = [each for each in lab.requests()[start:] if each["attribute"] == SWITCH_INFO]
    assert sum(each["mask"] == 0 for each in asked) <= 1
