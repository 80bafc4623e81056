"""`show` for a host, for the hosts of a job, and over several records."""

import json
import re

import pytest
from conftest import Lab, run_ibconform
from inventories import node_named
from random_fabrics import Fabric, railed

RECORD = ("--inventory", "fabric.json")


def show(folder, *argv, status=0):
    result = run_ibconform("show", *argv, cwd=folder)
    assert result.returncode == status, result.stdout + result.stderr
    return " ".join((result.stdout + result.stderr).split())


@pytest.fixture(scope="module")
def rails(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rails")
    fabric = railed(crossed=4, lacking=5, short_leaf=1)
    next(node for node in fabric.nodes if node.name == "gpu2 mlx5_0").link = "1xQDR"
    for _ in range(2):
        fabric.add_adapter("localhost HCA-1", fabric.switches[0])
    (folder / "site.topo").write_text(fabric.topology())
    with Lab("--topology", "site.topo", cwd=folder) as lab:
        lab.snapshot("fabric.json", "--routes", "routes.json")
        yield lab


def test_a_host_has_all_its_adapters_and_their_cables(rails):
    text = show(rails.cwd, "gpu4", *RECORD)
    assert re.findall(r'"gpu4 (\w+)" port 1 .*? Cabled to "(\w+)"', text) == [
        ("mlx5_0", "sw0"), ("mlx5_1", "sw1"), ("mlx5_2", "sw3"), ("mlx5_3", "sw2")]
    assert "gpu4 has crossed rails" in text
    assert " ".join(rails.ibconform("show", "gpu4", check=True).stdout.split()) == text
    assert len(re.findall(r"at sw0 port \d+", show(rails.cwd, "localhost", *RECORD, status=2))) == 2


def test_a_job_is_told_why_it_is_slow(rails):
    text = show(rails.cwd, "gpu[1-7]", *RECORD, "--routes", "routes.json", status=1)
    for fact in ("without a host name gpu7", "mlx5_0 runs at 1x QDR, and not 4x QDR, on gpu2",
                 "gpu5 lacks mlx5_2", "gpu4 has crossed rails", "sw1 has 3 uplinks",
                 "every two hosts share a partition", "Every route between them is whole"):
        assert fact in text
    assert " ".join(rails.ibconform("show", "gpu[1-7]").stdout.split()) == text
    scan = show(rails.cwd, "gpu1", "gpu3", "--inventory", "site.topo")
    assert "partitions are not known" in scan and "Not known: a record has no forwarding" in scan
    assert "nearest name is gpu1" in show(rails.cwd, "gpi[1-2]", *RECORD, status=2)


def test_hosts_that_share_no_partition_have_no_path(rails):
    record = json.loads((rails.cwd / "fabric.json").read_text())
    for node in record["nodes"]:
        if node["name"].startswith("gpu6"):
            node["ports"][0]["pkeys"] = ["0x8021"]
    (rails.cwd / "apart.json").write_text(json.dumps(record))
    text = show(rails.cwd, "gpu[1-3,6]", "--inventory", "apart.json", status=1)
    assert "No path between 3 hosts: gpu[1-3] and gpu6: the two ports share no partition" in text


@pytest.mark.parametrize("seed", range(4))
def test_the_links_that_flows_share_are_those_of_the_tables(tmp_path, seed):
    fabric = Fabric([0] * 4, [(leaf, spine) for leaf in (0, 1) for spine in (2, 3)])
    ports = [[fabric.add_adapter(f"n{leaf} mlx5_{rail}", fabric.switches[leaf]) for rail in (0, 1)]
             for leaf in (0, 1)]
    (tmp_path / "scan").write_text(fabric.topology())
    exits = fabric.write_dumps(tmp_path, seed)
    text = show(tmp_path, "n0", "n1", "--inventory", "scan", "--routes", "opensm.fdbs")
    for leaf in (0, 1):
        used = {exits[fabric.switches[leaf], far] for far in ports[1 - leaf]}
        told = re.findall(rf"sw{leaf} port (\d) to sw\d has 40 Gb/s for 2 flows", text)
        assert told == ([str(*used)] if len(used) == 1 else [])


def test_several_records_say_when_a_host_changed(rails):
    record = json.loads((rails.cwd / "fabric.json").read_text())
    port = node_named(record, "gpu3")["ports"][0]
    for day, change in enumerate([{}, {}, {"speed": "DDR"}, {"pkeys": ["0x7fff", "0x8021"]}]):
        port.update(change)
        (rails.cwd / f"day{day}.json").write_text(json.dumps(record))
    days = [f"day{day}.json" for day in range(4)]
    assert show(rails.cwd, "gpu3", "--inventory", *days) == (
        "Between day1.json and day2.json gpu3 mlx5_0 port 1: link 4x QDR; now 4x DDR "
        "Between day2.json and day3.json gpu3 mlx5_0 port 1: partitions 0x7fff full; "
        "now 0x7fff limited, 0x0021 full")
    assert "No change shows in the 4 records" in show(rails.cwd, "gpu1", "--inventory", *days)
    assert "no node named" in show(rails.cwd, "gpu9", "--inventory", *days, status=2)


def test_several_scans_say_when_a_cable_moved_or_went(tmp_path):
    (tmp_path / "a.topo").write_text(railed().topology())
    (tmp_path / "b.topo").write_text(railed(crossed=6).topology())
    (tmp_path / "c.topo").write_text(railed(crossed=6, lacking=6).topology())
    text = show(tmp_path, "gpu6", "--inventory", "a.topo", "b.topo", "c.topo")
    assert "b.topo gpu6 mlx5_2 port 1: place sw2 port 10; now sw3 port 10" in text
    assert "gpu6 mlx5_2 port 1 has no link any more" in text.split("c.topo")[1]
    assert "do not have the partitions" in text
