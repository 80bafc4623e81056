"""`routes` on saved tables: against ibdmchk and a plain walk, and its reports."""

import json
from collections import Counter

import pytest
from conftest import REPO, run_ibconform
from random_fabrics import fat_tree, ibdmchk_finds_loop, random_fabric, ring
from report_tools import junit_tags, read_results, valid, verdicts

SAMPLES = REPO / "fixtures/formats/routes"
DUMPS = ("opensm-subnet.lst", "opensm.fdbs")


def routes(folder, *arguments):
    result = run_ibconform("routes", "--json", "results.json", *arguments, cwd=folder)
    return result.returncode, read_results(folder / "results.json")


def test_the_verdict_is_that_of_ibdmchk_on_random_fabrics(tmp_path):
    seen = Counter()
    for seed in range(50):
        random_fabric(seed).write_dumps(tmp_path, seed)
        status, results = routes(tmp_path, *DUMPS)
        verdict = verdicts(results)["route.deadlock"]
        seen[verdict] += 1
        assert (verdict == "fail") == (status == 1) == ibdmchk_finds_loop(tmp_path), seed
        assert verdict != "warning" or ibdmchk_finds_loop(tmp_path, "-a"), seed
    assert seen["fail"] >= 10 and seen["pass"] >= 10


@pytest.mark.parametrize("seed", range(5))
def test_the_loads_are_those_of_a_walk_of_all_pairs(tmp_path, seed):
    fabric = random_fabric(seed)
    exits = fabric.write_dumps(tmp_path, seed)
    hosts = [node for node in fabric.nodes if not node.is_switch]
    loads, hops = Counter(), Counter()
    for source, destination in ((a, b) for a in hosts for b in hosts if a is not b):
        at, taken = source.peers[1][0], 1
        while at is not destination:
            port = exits[at, destination]
            loads[at.name, port] += at.peers[port][0].is_switch
            at, taken = at.peers[port][0], taken + 1
        hops[str(taken)] += 1

    _, results = routes(tmp_path, *DUMPS)
    found = {(link["from"]["name"], link["from"]["port"]): link["pairs"]
             for link in results["link_loads"] if link["pairs"]}
    figures = results["routes"]["figures"]
    assert found == +loads
    assert figures["pairs_by_hops"] == hops
    assert (figures["links_in_use"], figures["busiest_load"]) == (len(found), max(found.values()))


def test_dumps_that_show_lanes_without_sls_leave_it_open(tmp_path):
    files = [SAMPLES / "ring" / name for name in (*DUMPS, "opensm-sl2vl.dump")]
    status, results = routes(tmp_path, *files)
    assert (status, verdicts(results)["route.deadlock"]) == (3, "error")
    assert routes(tmp_path, *files, SAMPLES / "ring/ibdiagnet.psl")[0] == 0


def test_a_missing_table_is_no_pass_and_a_missing_entry_fails(tmp_path):
    fat_tree(2, 2, 2).write_dumps(tmp_path, 1)
    tables = (tmp_path / "opensm.fdbs").read_text()
    (tmp_path / "opensm.fdbs").write_text(tables.rpartition("dump_ucast_routes")[0])
    status, results = routes(tmp_path, *DUMPS)
    assert (status, results["routes"]["unseen"]["tables"]) == (3, 1)

    kept = [line for line in tables.splitlines(keepends=True) if not line.startswith("0x0008")]
    (tmp_path / "opensm.fdbs").write_text("".join(kept))
    status, results = routes(tmp_path, *DUMPS)
    assert (status, verdicts(results)["route.hosts"]) == (1, "fail")


@pytest.mark.parametrize("device", ["CF09", "CF090000"], ids=["near end", "far end"])
def test_a_loop_that_needs_an_aggregation_node_only_warns(tmp_path, device):
    ring(5).write_dumps(tmp_path, 1)
    links = tmp_path / "opensm-subnet.lst"
    links.write_text(links.read_text().replace("CB20 Rev:000000A1 {h6", device + " Rev:0 {h6"))
    status, results = routes(tmp_path, *DUMPS)
    assert (status, verdicts(results)["route.deadlock"]) == (0, "warning")


def test_a_route_to_a_port_without_a_cable_is_no_pass(tmp_path):
    fabric = fat_tree(2, 2, 2)
    leaf = fabric.switches[0]
    used = fabric.write_dumps(tmp_path, 1)[leaf, fabric.nodes[-1]]
    spine, far = leaf.peers.pop(used)
    del spine.peers[far]
    (tmp_path / "later.topo").write_text(fabric.topology())
    status, results = routes(tmp_path, "later.topo", "opensm.fdbs")
    assert (status, verdicts(results)["route.hosts"]) == (1, "fail")


def test_earlier_routes_must_be_whole_and_of_this_fabric(tmp_path):
    fat_tree(2, 2, 2).write_dumps(tmp_path, 1)
    links, tables = ((tmp_path / name).read_text() for name in DUMPS)
    earlier = ["--before", "old.lst", "--before", "old.fdbs"]
    for old_links, old_tables, status, why in [
        (links, tables, 0, ""),
        (links, tables.rpartition("dump_ucast_routes")[0], 3, "cut short"),
        (links.replace("2c905", "2c906"), tables.replace("2c905", "2c906"), 3, "another fabric"),
    ]:
        (tmp_path / "old.lst").write_text(old_links)
        (tmp_path / "old.fdbs").write_text(old_tables)
        found, results = routes(tmp_path, *DUMPS, *earlier)
        assert found == status and why in " ".join(case["reason"] for case in results["cases"])


def test_the_sample_follows_its_schema():
    valid(json.loads((SAMPLES / "routes-v1.json").read_text()), "routes")


@pytest.mark.parametrize("arguments, complaint", [
    (["opensm.fdbs"], "no file gives the cables"),
    (["opensm-subnet.lst"], "has no forwarding tables"),
    ([*DUMPS, "--before", "absent"], "absent"),
    ([*DUMPS, "--html", "opensm.fdbs"], "opensm.fdbs"),
    ([REPO / "README.md"], "not a routes file"),
    ([REPO / "fixtures/formats/inventory-1.json"], "ibconform-routes"),
])
def test_bad_input_is_named(tmp_path, arguments, complaint):
    ring(5).write_dumps(tmp_path, 1)
    result = run_ibconform("routes", *arguments, cwd=tmp_path)
    assert result.returncode == 2 and complaint in result.stderr


def test_junit_has_the_loop_as_a_failure(tmp_path):
    ring(5).write_dumps(tmp_path, 1)
    routes(tmp_path, *DUMPS, "--junit", "j.xml")
    assert junit_tags(tmp_path / "j.xml")["route.deadlock"] == "failure"
