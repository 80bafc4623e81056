"""Credit loops, balance and the record of routing, under each of OpenSM's engines."""

import json
import re

import pytest
from conftest import Lab, run_ibconform
from random_fabrics import Fabric, fat_tree, ibdmchk_finds_loop, random_fabric, ring, torus
from report_tools import case_named, read_results, valid, verdicts

UNPACED = ("--rate", 100000)
ROUTE_CHECKS = ("--filter", "route.*", "--filter", "inventory.routing", *UNPACED)


def write(path, *lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def lab_of(folder, fabric, *options, flags=()):
    return Lab("--topology", write(folder / "fabric.topo", fabric.topology()),
               "--opensm-config", write(folder / "opensm.conf", *options), *flags, cwd=folder)


def rooted_at(folder, switches):
    roots = write(folder / "roots", *(f"{switch.guid:#018x}" for switch in switches))
    return "routing_engine updn", f"root_guid_file {roots}"


def routes(lab, *flags, **options):
    result, results = lab.run_json(*UNPACED, *flags, command="routes", **options)
    return result.returncode, valid(results)


def torus_options(folder, fabric):
    first, *others = (f"{fabric.switches[index].guid:#x}" for index in (0, 1, 5, 4, 20))
    links = (f"{way}_link {first} {other}" for way, other in zip(("xp", "yp", "xm", "ym"), others))
    return [f"torus_config {write(folder / 'torus.conf', 'torus 5 5 1', *links)}"]


def mesh():
    """Three by three, with every cable of one dimension on lower ports than those of the other."""
    return Fabric([1] * 9, [(i, i + 1) for i in range(9) if i % 3 < 2]
                  + [(i, i + 3) for i in range(6)])


# ftree refuses an LMC above 0.
ENGINES = [(engine, lmc)
           for engine in "minhop updn dnup ftree sssp dor lash dfsssp nue torus-2QoS".split()
           for lmc in (0, 1) if (engine, lmc) != ("ftree", 1)]


@pytest.mark.parametrize("engine, lmc", ENGINES)
def test_no_engine_fails_on_a_fabric_that_suits_it(tmp_path, engine, lmc):
    options = [f"routing_engine {engine},no_fallback", f"lmc {lmc}"]
    uses_lanes = engine in ("lash", "dfsssp", "nue", "torus-2QoS")
    fabric = torus(5) if uses_lanes else mesh() if engine == "dor" else fat_tree(4, 4, 4)
    if uses_lanes:
        options += ["qos TRUE", "nue_max_num_vls 4", *torus_options(tmp_path, fabric)]
    if engine == "updn":
        options.append(rooted_at(tmp_path, fabric.switches[4:])[1])
    with lab_of(tmp_path, fabric, *options) as lab:
        before = lab.snapshot("before.json", "--routes", "routes.json", *UNPACED)
        result, results = lab.run_json("--inventory", before, *ROUTE_CHECKS)
        log = (lab.folder / "sm.log").read_text()
    assert set(re.findall(r"(\S+) tables configured on all switches", log)) == {engine}
    assert result.returncode == 0, result.stdout
    found = verdicts(results)
    assert found["inventory.routing"] == "pass"
    assert found["route.deadlock"] in ("pass", "warning")
    if engine == "lash":
        assert "credit loop that a multicast tree closes" in result.stdout
    assert not [note for note in results["notes"] if note.startswith("It could not be told")]
    if engine in ("minhop", "updn", "ftree"):
        assert found["route.balance"] == found["route.deadlock"] == "pass"
    valid(json.loads((tmp_path / "routes.json").read_text()), "routes")
    run_ibconform("routes", tmp_path / "routes.json", check=True)


@pytest.mark.parametrize("lmc", [0, 1])
def test_tables_from_a_file_are_judged_like_any_other(tmp_path, lmc):
    fabric = ring(5)
    options = ["log_flags 0x43", f"lmc {lmc}"]
    with lab_of(tmp_path, fabric, *options, *rooted_at(tmp_path, fabric.switches[:1])) as lab:
        lab.snapshot("before.json", "--routes", "updn.json")
        write(tmp_path / "tables", (lab.folder / "sm-files/opensm-lfts.dump").read_text())
        config = write(tmp_path / "file.conf", "routing_engine file",
                       f"lfts_file {tmp_path}/tables")
        lab.control("restart-sm", "--opensm-config", config)
        status, results = routes(lab, "--before", "updn.json")
        assert "file tables configured" in (lab.folder / "sm.log").read_text()
    assert (status, results["routes"]["before"]["routes_moved"]) == (0, 0)
    symptoms = [each["symptom"] for each in case_named(results, "route.balance")["findings"]]
    assert "routes longer than they need be" in symptoms


@pytest.mark.parametrize("seed", range(6))
def test_the_live_verdict_is_that_of_ibdmchk_on_the_dumps(tmp_path, seed):
    with lab_of(tmp_path, random_fabric(seed), "log_flags 0x43") as lab:
        _, results = lab.run_json("--filter", "route.deadlock", *UNPACED)
        loops = ibdmchk_finds_loop(lab.folder / "sm-files")
    assert verdicts(results)["route.deadlock"] in (["fail"] if loops else ["pass", "warning"])


def test_a_loop_is_named_alike_by_the_sa_and_by_every_kind_of_file(tmp_path):
    with lab_of(tmp_path, ring(5), "log_flags 0x43") as lab:
        result, results = lab.run_json(*ROUTE_CHECKS)
        status, live = routes(lab, trusted=False)
        lab.snapshot("before.json", "--routes", "routes.json")
        for tool in ("ibnetdiscover", "dump_fts"):
            write(tmp_path / tool, lab.run(tool, check=True).stdout)
        dumps = lab.folder / "sm-files"
        for files in (["routes.json"], ["dump_fts", "ibnetdiscover"],
                      [dumps / "opensm-subnet.lst", dumps / "opensm-lfts.dump"],
                      [dumps / "opensm.fdbs", dumps / "opensm-subnet.lst"]):
            saved_status, saved = routes(lab, *files)
            assert saved_status == 1
            for member in ("loop", "figures"):
                assert saved["routes"][member] == live["routes"][member]
            assumed = any("share one lane" in note for note in saved["notes"])
            assert assumed == (files != ["routes.json"])
    assert result.returncode == status == 1
    (finding,) = case_named(results, "route.deadlock")["findings"]
    assert finding["symptom"] == "credit loop"
    assert all(f"sw{index} port" in finding["actual"] for index in range(5))
    assert [len(re.findall(r'"h\d+ mlx5_0"', step)) for step in finding["affected"]] == [2] * 5


@pytest.mark.parametrize("engine", ["lash", "dfsssp"])
def test_an_sa_that_gives_the_wrong_sl_fails(tmp_path, engine):
    with lab_of(tmp_path, ring(7), f"routing_engine {engine},no_fallback", "qos TRUE") as lab:
        assert routes(lab)[0] == 0
        lab.control("fault", "route.deadlock-on-one-sl")
        result, results = lab.run_json(*ROUTE_CHECKS)
    assert (result.returncode, verdicts(results)["route.deadlock"]) == (1, "fail")


def test_maps_that_put_every_sl_on_one_lane_fail(tmp_path):
    one_lane = "qos_sl2vl " + ",".join("0" * 16)
    with lab_of(tmp_path, ring(7), "routing_engine lash,no_fallback", "qos TRUE", one_lane) as lab:
        status, results = routes(lab)
    assert (status, verdicts(results)["route.deadlock"]) == (1, "fail")


def test_a_loop_among_limited_members_is_found_without_their_link_records(tmp_path):
    fabric = ring(5)
    partitions = write(tmp_path / "partitions.conf", "Default=0x7fff: ALL=full, ALL_CAS=limited, "
                       f"{fabric.nodes[5].port_guid:#x}=full;")
    with lab_of(tmp_path, fabric, flags=("--partitions", partitions)) as lab:
        _, results = routes(lab, host=f"{fabric.nodes[5].guid:#x}")
    # Only the SM's host may talk to the others, and its routes alone close no cycle.
    assert results["routes"]["figures"]["hosts"] == 5
    assert results["routes"]["unseen"] == {"tables": 0, "lids": 0, "ports": 0}
    assert verdicts(results)["route.deadlock"] in ("pass", "warning")


def test_past_the_budget_it_says_that_it_could_not_tell(tmp_path):
    fabric = Fabric([30] * 7, [(i, (i + 1) % 7) for i in range(7)])
    with lab_of(tmp_path, fabric, "routing_engine lash,no_fallback", "lmc 2") as lab:
        result, results = lab.run_json(*ROUTE_CHECKS)
    case = case_named(results, "route.deadlock")
    assert (result.returncode, case["verdict"]) == (0, "skipped")
    assert re.match("could not tell .* budget", case["reason"])
    assert case["requests"] <= 2000


@pytest.mark.parametrize("spines, roots", [(4, 3), (16, 1)])
def test_idle_spines_warn_and_fail_against_the_record(tmp_path, spines, roots):
    fabric = fat_tree(4, spines, spines)
    worse = write(tmp_path / "worse.conf", *rooted_at(tmp_path, fabric.switches[4:4 + roots]))
    with lab_of(tmp_path, fabric, "routing_engine ftree") as lab:
        before = lab.snapshot("before.json", "--routes", "routes.json")
        lab.snapshot("blind.json", "--no-routes")
        lab.control("restart-sm")
        assert lab.snapshot("again.json").read_bytes() == before.read_bytes()

        lab.control("restart-sm", "--opensm-config", worse)
        result, results = lab.run_json("--inventory", before, *ROUTE_CHECKS)
        assert result.returncode == 1
        assert verdicts(results)["inventory.routing"] == "fail"
        assert len(case_named(results, "route.balance")["findings"]) == 4
        assert "[routing_worse]" in lab.ibconform("diff", before).stdout
        lab.ibconform("diff", before, "--accept", write(tmp_path / "plan", "routing *"), check=True)
        for unread in (["blind.json"], [before, "--no-routes"]):
            assert "Not compared: routing" in lab.ibconform("diff", *unread, check=True).stdout
        status, results = routes(lab, "--before", "routes.json")
    now, earlier = results["routes"]["figures"], results["routes"]["before"]
    assert status == 0 and earlier["routes_moved"] > 0
    assert now["links_in_use"] * spines == earlier["figures"]["links_in_use"] * roots

    rehearsal = run_ibconform("rehearse", before, "--opensm-config", worse, *ROUTE_CHECKS[:4],
                              "--json", tmp_path / "twin.json")
    assert rehearsal.returncode == 1
    assert verdicts(read_results(tmp_path / "twin.json"))["inventory.routing"] == "fail"


def test_a_lost_spine_explains_worse_routing_and_new_lids_move_no_route(tmp_path):
    with lab_of(tmp_path, fat_tree(4, 2, 4), "routing_engine ftree") as lab:
        before = lab.snapshot("before.json", "--routes", "routes.json")
        lab.control("restart-sm", "--reassign-lids")
        moved = routes(lab, "--before", "routes.json")[1]["routes"]["before"]
        assert (moved["routes"], moved["routes_moved"]) == (16 * 15, 0)
        lab.control("unplug", "sw5")
        _, results = lab.run_json("--inventory", before, *ROUTE_CHECKS)
    assert verdicts(results)["inventory.routing"] == "pass"
    assert any(note.startswith("Routing is worse, as the changes") for note in results["notes"])


def test_a_twin_is_not_blamed_for_an_engine_that_it_was_not_told_of(tmp_path):
    with lab_of(tmp_path, ring(5), "routing_engine lash") as lab:
        before = lab.snapshot("before.json")
    untold = run_ibconform("rehearse", "-v", before, *ROUTE_CHECKS[:4], check=True)
    assert 'default routing engine, which may not be yours, gives "credit loop"' in untold.stdout
    for engine, status in (("lash", 0), ("minhop", 1)):
        config = write(tmp_path / "candidate.conf", f"routing_engine {engine}")
        told = run_ibconform("rehearse", before, "--opensm-config", config,
                             "--filter", "route.deadlock")
        assert told.returncode == status, told.stdout


def test_the_multicast_trees_are_those_that_the_sm_dumps(tmp_path):
    config = write(tmp_path / "opensm.conf", "log_flags 0x43")
    with Lab("--fabric", "full", "--opensm-config", config, cwd=tmp_path) as lab:
        lab.snapshot("before.json", "--routes", "routes.json")
        dump = (lab.folder / "sm-files/opensm.mcfdbs").read_text()
    saved = json.loads((tmp_path / "routes.json").read_text())
    lids = {int(end["guid"], 16): end["lid"] for end in saved["ends"]}
    dumped = set()
    for words in (line.split() for line in dump.splitlines() if "0x" in line):
        if words[0] == "Switch":
            switch = lids[int(words[1], 16)]
        else:
            dumped |= {(int(words[0], 16), switch, int(port, 16)) for port in words[2:]}
    assert dumped and {(tree["mlid"], *exit) for tree in saved["trees"]
                       for exit in tree["exits"]} == dumped
    assert any(tree["sl"] is not None for tree in saved["trees"])


def test_a_cable_slower_than_its_siblings_warns_without_any_table(tmp_path):
    with lab_of(tmp_path, Fabric([2, 2], [(0, 1)] * 4)) as lab:
        flags = ("--no-routes", "--filter", "fabric.links.*", "--filter", "route.*")
        assert verdicts(lab.run_json(*flags)[1])["fabric.links.parallel"] == "pass"
        lab.control("slow", "sw0:3", "4xDDR")
        _, results = lab.run_json(*flags)
    (finding,) = case_named(results, "fabric.links.parallel")["findings"]
    assert re.fullmatch('"sw0" port 3 .* to "sw1" port 3 .*', finding["object"])
    assert verdicts(results)["route.deadlock"] == verdicts(results)["route.balance"] == "skipped"


def test_a_loop_that_needs_aggregation_nodes_only_warns(shared, tmp_path):
    with Lab("--topology", shared / "data/topologies/ndr-topograph.topo",
             "--opensm-config", write(tmp_path / "opensm.conf", "log_flags 0x43")) as lab:
        tables = lab.folder / "sm-files/opensm.fdbs"
        scan = write(tmp_path / "scan", lab.run("ibnetdiscover", check=True).stdout)
        for files in ([], [tables, tables.with_name("opensm-subnet.lst")], [tables, scan]):
            status, results = routes(lab, *files)
            assert (status, verdicts(results)["route.deadlock"]) == (0, "warning")
