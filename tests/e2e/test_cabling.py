"""`--cabling`: the work list, from a scan, a live fabric and a rehearsal."""

import csv
import re

import pytest
from conftest import REPO, Lab, run_ibconform
from random_fabrics import Fabric
from report_tools import case_named, read_results

SAMPLE = REPO / "fixtures/formats/cabling-1.csv"
CABLING = ("--filter", "intent.cabling", "--cabling")
LISTED_CABLE = re.compile(
    r"^\w+ +\d+ +(\d+) \S+ .* - .. +\d+ +(\d+) \S+ \( '(.*)' - '(.*)' \)", re.M)


def sample_fabric(crossed, last_spine_port):
    fabric = Fabric([0, 0, 0], [])
    leaf1, leaf2, spine = fabric.switches
    leaf1.name, leaf2.name, spine.name = "MF0;leaf1:MQM9700/U1", "leaf2", "spine1"
    for rail, leaf in enumerate([leaf2, leaf1] if crossed else [leaf1, leaf2]):
        fabric.add_adapter(f"gpu1 mlx5_{rail}", leaf, "4xNDR")
    for leaf, port in ((leaf1, 1), (leaf2, last_spine_port)):
        leaf.peers[33], spine.peers[port] = (spine, port), (leaf, 33)
    return fabric.topology()


def test_the_work_list_of_the_guide_is_printed_and_is_all_that_is_needed(tmp_path):
    (tmp_path / "plan.csv").write_bytes(SAMPLE.read_bytes())
    (tmp_path / "scan").write_text(sample_fabric(crossed=True, last_spine_port=3))
    reports = ["a.xml", "a.html", "a.json"]
    result = run_ibconform("audit", "scan", *CABLING, "plan.csv", "--junit", "a.xml", "--html",
                           "a.html", "--json", "a.json", "--prometheus", "a.prom", cwd=tmp_path)
    shown = re.search("```text\n(fail.*?)```", (REPO / "docs/guides/cabling.md").read_text(), re.S)
    assert result.returncode == 1 and shown[1] in result.stdout, result.stdout
    assert result.stdout.count("Swap the cables") == 1
    assert all("Move the cable in" in (tmp_path / each).read_text() for each in reports)
    assert re.search(r'failures.*"intent.cabling"} 1', (tmp_path / "a.prom").read_text())

    (tmp_path / "scan").write_text(sample_fabric(crossed=False, last_spine_port=2))
    run_ibconform("audit", "scan", *CABLING, "plan.csv", cwd=tmp_path, check=True)


@pytest.mark.parametrize("old, new, status, words", [
    ("leaf2,33,spine1", "leaf2,33,spine1,2,,\nleaf3,33,spine1", 1, "plan.csv:6, 7"),
    ("gpu1 mlx5_1", "gpu1 mxl5_1", 1, "correct its description or the plan. If"),
    ("leaf2,", "laef2,", 1, '"leaf2"'),
    ("4xNDR,A-002", "4xXDR,A-002", 1, "runs at 4xNDR, and should run at 4xXDR"),
    ("leaf1,33", "leaf1,1/17/1", 2, "plan.csv:5"),
    ("leaf2,33,spine1,2,,B-002\n", "", 1, "to the plan"),
    ("leaf2,33", "\x1b[2J<b>,33", 1, r"\x1b[2J<b>"),
])
def test_a_plan_that_differs_never_passes(tmp_path, old, new, status, words):
    (tmp_path / "plan.csv").write_text(SAMPLE.read_text().replace(old, new))
    (tmp_path / "scan").write_text(sample_fabric(crossed=False, last_spine_port=2))
    result = run_ibconform("audit", "scan", *CABLING, "plan.csv", cwd=tmp_path)
    said = " ".join((result.stdout + result.stderr).split())
    assert result.returncode == status and words in said and "\x1b" not in said, said


def write_plan(lab):
    with (lab.cwd / "plan.csv").open("w", newline="", encoding="utf-8-sig") as file:
        plan = csv.writer(file, delimiter=";")
        plan.writerow(["FROM PORT", "TO PORT", "FROM", "TO"])
        plan.writerows(LISTED_CABLE.findall(lab.run("ibnetdiscover", "-p").stdout))


def test_a_live_fabric_and_its_twin_are_held_to_the_plan():
    with Lab("--fabric", "full") as lab:
        write_plan(lab)
        lab.ibconform("audit", *CABLING, "plan.csv", check=True)
        lab.control("unplug", "node02")
        result, results = lab.run_json(*CABLING, "plan.csv")
        assert result.returncode == 1 and 'Power "node02' in result.stdout
        lab.snapshot("after.json")
        twin = run_ibconform("rehearse", "after.json", "--filter", "fabric.master.*", *CABLING,
                             "plan.csv", "--json", "twin.json", cwd=lab.cwd)
        assert twin.returncode == 1
        found = [case_named(each, "intent.cabling")["findings"]
                 for each in (results, read_results(lab.cwd / "twin.json"))]
        assert found[0] == found[1]


def test_cables_that_the_sa_hides_are_neither_passed_nor_blamed():
    with Lab("--fabric", "limited") as lab:
        write_plan(lab)
        assert lab.ibconform("audit", *CABLING, "plan.csv").returncode == 3
