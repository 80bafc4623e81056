"""The planes of XDR are one port, and a fault in any one of them shows."""

import json

import pytest
from conftest import REPO, run_ibconform
from report_tools import case_named, read_results, unwrapped
from xdr_fabric import RING, XdrFabric

FORMS = ["topology", "subnet_list", "port_list"]


@pytest.fixture
def ask(tmp_path):
    """Runs a command on the files of a fabric, which `cables` and `tables` stand for."""
    def run(fabric, *words, form="topology"):
        (tmp_path / "cables").write_text(getattr(fabric, form)())
        (tmp_path / "tables").write_text(fabric.dump())
        reports = words[0] in ("audit", "routes")
        result = run_ibconform(*words, *["--json", "out.json"] * reports, cwd=tmp_path)
        result.text = unwrapped(result.stdout)
        if reports:
            result.results = read_results(tmp_path / "out.json")
            result.found = {(case["name"], each["symptom"])
                            for case in result.results["cases"] for each in case["findings"]}
        return result
    return run


@pytest.mark.parametrize("planes", [4, 2])
@pytest.mark.parametrize("form", FORMS)
def test_a_sound_fabric_raises_nothing(ask, form, planes):
    fabric = XdrFabric(planes)
    audit = ask(fabric, "audit", "cables", form=form)
    assert (audit.returncode, audit.found) == (0, set())
    routes = ask(fabric, "routes", "cables", "tables", "--before", "cables", "--before", "tables",
                 form=form)
    pairs = 30 * planes
    assert not routes.found and f"Pairs followed {pairs} of {pairs}" in routes.text
    assert f"0 of {pairs} (0%) routes moved" in routes.text and "Hosts 6" in routes.text
    assert routes.returncode == 0 and "(4 cases: 4 passed)" in routes.text
    assert "cannot see" not in routes.text


def test_hosts_have_one_rail_and_switches_their_tiers(ask):
    assert "6 hosts (6 with 1 rail), on a tree of 8 leaves under 8 spines" in ask(
        XdrFabric(), "audit", "cables").text


@pytest.mark.parametrize("plane", [1, 2, 3, 4])
@pytest.mark.parametrize("port, symptom", [
    (255, "no forwarding entry"), (1, "forwarding loop"), (RING[0], "forwarded to another plane"),
])
def test_a_broken_route_shows_in_any_plane(ask, plane, port, symptom):
    fabric = XdrFabric()
    for spine in ("spine1", "spine2"):
        fabric.tables[spine, plane]["gpu5"] = port
    routes = ask(fabric, "routes", "cables", "tables")
    assert routes.returncode == 1 and ("route.hosts", symptom) in routes.found
    assert f"/U{plane}" in case_named(routes.results, "route.hosts")["findings"][0]["object"]


def test_a_credit_loop_shows_in_the_last_plane(ask):
    fabric = XdrFabric()
    for number, spine in enumerate(("spine1", "spine2"), 7):
        host = fabric.add(f"gpu{number}", "Ca", f"gpu{number} mlx5_0", 0, 4)
        for unit in range(1, 5):
            fabric.connect((host, unit), ((spine, unit), 5))
    fabric.route()
    # Each leaf, and each spine, reaches the other clockwise in the last plane, and only there.
    for unit in range(1, 5):
        for host in range(1, 4):
            fabric.tables["leaf1", unit][f"gpu{host + 3}"] = 11
            fabric.tables["leaf2", unit][f"gpu{host}"] = 12 if unit == 4 else 11
        fabric.tables["spine1", unit]["gpu8"] = 2
        fabric.tables["spine2", unit]["gpu7"] = 1
    routes = ask(fabric, "routes", "cables", "tables")
    (finding,) = case_named(routes.results, "route.deadlock")["findings"]
    assert finding["symptom"] == "credit loop" and "/U4" in finding["object"]


def test_an_idle_uplink_shows_in_the_last_plane(ask):
    fabric = XdrFabric()
    for number in range(7, 10):
        host = fabric.add(f"gpu{number}", "Ca", f"gpu{number} mlx5_0", 0, 4)
        for unit in range(1, 5):
            fabric.connect((host, unit), (("leaf2", unit), number))
    fabric.route()
    fabric.tables["leaf1", 4].update({f"gpu{number}": 11 for number in range(4, 10)})
    routes = ask(fabric, "routes", "cables", "tables")
    (finding,) = case_named(routes.results, "route.balance")["findings"]
    assert "leaf1:Q3400_RA/U4" in finding["object"]


def test_one_plane_is_enough_to_a_host_without_planes(ask):
    fabric = XdrFabric()
    fabric.connect((fabric.add("old", "Ca", "old mlx5_0", 0, 1), 1), (("leaf1", 2), 9))
    fabric.route()
    assert ask(fabric, "routes", "cables", "tables").returncode == 0
    show = ("show", "gpu5", "old", "--inventory", "cables", "--routes", "tables")
    assert ask(fabric, *show).returncode == 0
    del fabric.tables["leaf2", 2]["old"]
    assert ask(fabric, "routes", "cables", "tables").returncode == 1
    assert ask(fabric, *show).returncode == 1


def test_a_lost_plane_is_named(ask):
    fabric = XdrFabric()
    fabric.cut(("gpu2", 3))
    assert "gpu2 lacks mlx5_0 plane 3" in ask(fabric, "audit", "cables").text
    assert ask(fabric, "routes", "cables", "tables").returncode == 1


def test_a_slow_plane_and_a_lost_uplink_are_found(ask):
    fabric = XdrFabric()
    fabric.slow.add(("gpu2", 4))
    fabric.cut((("leaf2", 3), 12))
    audit = ask(fabric, "audit", "cables")
    assert "leaf2/U3 has 1 uplink" in audit.text and audit.found == {
        ("peer.links", "slower than its like"), ("peer.uplinks", "fewer uplinks than its tier")}


def test_wide_ports_or_two_nodes_may_not_share_an_address(ask):
    fabric = XdrFabric(2)
    fabric.link = "4xXDR"
    assert ("fabric.guids", "duplicate port GUID") in ask(fabric, "audit", "cables").found
    fabric = XdrFabric()
    fabric.nodes["gpu2"] = fabric.nodes["gpu2"]._replace(lid=fabric.nodes["gpu1"].lid)
    assert ask(fabric, "audit", "cables").found == {("fabric.lids", "duplicate LID")}


def test_an_intent_speaks_of_the_whole_port(ask, tmp_path):
    fabric = XdrFabric()
    run_ibconform("audit", "-", "--draft", tmp_path / "intent.toml", input=fabric.topology(),
                  check=True)
    assert 'link = "4xXDR"' in (tmp_path / "intent.toml").read_text()
    assert ask(fabric, "audit", "cables", "--intent", "intent.toml").returncode == 0
    fabric.cut(("gpu2", 3))
    assert ("intent.hosts", "wrong link") in ask(
        fabric, "audit", "cables", "--intent", "intent.toml").found


def test_show_has_every_plane(ask):
    fabric = XdrFabric()
    files = ("--inventory", "cables", "--routes", "tables")
    for name in ("gpu1", fabric.nodes["gpu1"].lid):
        text = ask(fabric, "show", name, *files).text
        assert "4 planes, 800 Gb/s" in text and text.count("Port GUID") == 1 and "Plane 4" in text
    assert ask(fabric, "show", "leaf1", *files).text.count(": switch with") == 4
    job = ask(fabric, "show", "gpu[1-6]", *files)
    assert job.returncode == 0 and "Each host has 4 planes" in job.text
    del fabric.tables["leaf1", 3]["gpu5"]
    pair = ask(fabric, "show", "gpu1", "gpu5", *files)
    assert pair.returncode == 1 and "Plane 3 broken" in pair.text and "Plane 4 4 hops" in pair.text
    assert ask(fabric, "show", "gpu[1-6]", *files).returncode == 1


def test_an_inventory_file_has_planes():
    record = json.loads((REPO / "fixtures/formats/inventory-1.json").read_text())
    storage = next(node for node in record["nodes"] if node["name"].startswith("storage"))
    first = storage["ports"][0]
    for port in storage["ports"]:
        port.update(guid=first["guid"], lid=first["lid"], width="2x", speed="XDR")
    del storage["ports"][1]["pkeys"]
    text = json.dumps(record)
    assert "Incomplete" not in run_ibconform("partitions", "-", input=text, check=True).stdout
    assert "2 planes" in run_ibconform("show", "storage", "--inventory", "-", input=text).stdout
    run_ibconform("audit", "-", "--filter", "fabric.*ids", input=text, check=True)


@pytest.mark.parametrize("words", [("rehearse", "cables"),
                                   ("lab", "--topology", "cables", "--", "true")])
def test_opensm_cannot_run_them(ask, words):
    result = ask(XdrFabric(), *words)
    assert result.returncode == 3 and "OpenSM cannot run this fabric" in result.stderr
