"""Every command runs while switches and hosts come and go. The SM lives, and nothing fails.

IBCONFORM_BOUNCES sets the length of the soak, and IBCONFORM_SOAK_FLAGS adds flags for its lab.
"""

import json
import os
from collections import Counter

from churn import bouncing
from conftest import Lab

BOUNCES = int(os.environ.get("IBCONFORM_BOUNCES", 40))
LAB_FLAGS = os.environ.get("IBCONFORM_SOAK_FLAGS", "").split()
MOST_TRIES = 6
QUICK = ["--rate", "20000"]
PASSES = {0, 3}
# These compare the fabric with a record, which it may well differ from.
MAY_DIFFER = {0, 1, 3}
COMMANDS = [
    (["run", *QUICK, "--json", "results.json"], PASSES),
    (["snapshot", "-o", "now.json", "--routes", "routes.json"], PASSES),
    (["run", *QUICK, "--writes", "--json", "results.json"], PASSES),
    (["diff", "before.json"], MAY_DIFFER),
    (["routes", "--json", "results.json"], PASSES),
    (["audit", "--json", "results.json"], PASSES),
    (["audit", "--intent", "before.toml"], MAY_DIFFER),
    (["partitions"], PASSES),
    (["run", *QUICK, "--filter", "lft.*", "--filter", "route.*", "--json", "results.json"], PASSES),
    (["osmtest", "-f", "c", "-i", "now.dat"], PASSES),
    (["osmtest", "-f", "q", "--json", "results.json"], PASSES),
    (["run", "--light", "--json", "results.json"], PASSES),
    (["cleanup"], PASSES),
]
# These hold one moment against another, and cannot tell while the fabric never rests.
UPSET_BY_CHANGE = [
    ["run", *QUICK, "--hardware", "--filter", "hardware.*", "--json", "results.json"],
    ["stress", "--disruptive", "--seconds", "0.3", "--rate", "300", "--max-loss", "50"],
]
# Of the fat tree of 72 hosts. The SM is on the first leaf, and the commands run on the last.
SWITCHES = ["leaf002", "leaf003", "spine001", "spine002", "spine003"]
HOSTS = [f"host{number:05}" for number in range(3, 72)]


def sm_is_alive(lab):
    try:
        with open(f"/proc/{lab.sm_pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except FileNotFoundError:
        return False


def failures(lab):
    path = lab.cwd / "results.json"
    cases = json.loads(path.read_text())["cases"] if path.exists() else []
    failed = {case["name"]: case["findings"][:2] for case in cases if case["verdict"] == "fail"}
    return json.dumps(failed) if failed else ""


def any_node(chance):
    return chance.choice(chance.choice([SWITCHES, HOSTS]))


def status_of(lab, argv, allowed):
    (lab.cwd / "results.json").unlink(missing_ok=True)
    result = lab.ibconform(*argv)
    assert sm_is_alive(lab), f"the SM died under {argv}"
    assert result.returncode in allowed, f"{argv}: {failures(lab) or result.stdout}"
    return result.returncode


def test_every_command_while_switches_and_hosts_come_and_go(monkeypatch):
    # Freed memory is overwritten, so that an SM that goes on using it dies.
    monkeypatch.setenv("MALLOC_PERTURB_", "165")
    statuses = Counter()
    with Lab("--fat-tree", 72, *LAB_FLAGS) as lab:
        lab.snapshot("before.json")
        lab.ibconform("audit", "before.json", "--draft", "before.toml", check=True)
        with bouncing(lab, any_node, 0.2) as bounced:
            while len(bounced) < BOUNCES:
                for argv, allowed in COMMANDS:
                    # A command may be unable to tell, but not every time.
                    for _ in range(MOST_TRIES):
                        status = status_of(lab, argv, allowed)
                        statuses[argv[0], status] += 1
                        if status != 3:
                            break
                    assert status != 3, f"{argv} never came to a verdict"
                for argv in UPSET_BY_CHANGE:
                    status_of(lab, argv, PASSES)
        print(f"{len(bounced)} bounces: {sorted(statuses.items())}")
        # The SM ignores a trap that comes too often, so the last event may want another sweep.
        for action in ("unplug", "plug"):
            lab.control(action, "host00002")
        lab.ibconform("run", *QUICK, "--wait-ready", 60, "--inventory", "before.json", check=True)
    assert statuses["run", 0] > statuses["run", 3]


def test_a_switch_returns_with_a_lid_that_another_holds_now():
    with Lab("--fat-tree", 72) as lab:
        for _ in range(2):
            lab.control("unplug", "leaf002")
            lab.control("restart-sm", "--reassign-lids")
            reader = lab.popen("ibconform", "run", *QUICK, "--filter", "lft.*", "--exhaustive")
            lab.control("plug", "leaf002")
            assert reader.communicate() and reader.returncode in PASSES
            assert sm_is_alive(lab)


def test_what_is_always_wrong_fails_amid_the_motion():
    with Lab("--fat-tree", 72, "--fault", "node.wrong.Revision") as lab:
        with bouncing(lab, lambda chance: chance.choice(HOSTS), 0.2):
            assert lab.ibconform("run", "--filter", "node.*").returncode == 1


def test_no_routes_reads_no_forwarding_table():
    forwarding = {0x15, 0x17}
    with Lab("--log-requests") as lab:
        lab.snapshot("before.json", "--no-routes")
        _, results = lab.run_json(*QUICK, "--no-routes", "--inventory", "before.json", check=True)
        assert not forwarding & {request["attribute"] for request in lab.requests()}
    routes = next(case for case in results["cases"] if case["name"] == "route.hosts")
    assert routes["verdict"] == "skipped" and "--no-routes" in routes["reason"]
