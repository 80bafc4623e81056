"""Base port 0, aggregation nodes and XDR pass when healthy, and hide no fault."""
import json
import os
import re

import pytest
from conftest import Lab, run_ibconform
from report_tools import unwrapped

UNPACED = ("--rate", 100000)
# All take minutes, so they run only with IBCONFORM_ALL_TOPOLOGIES=1.
REAL_FABRICS = [
    (name, engine) for engine in ("minhop", "updn")
    for name in ("mixed-ufm-lab", "qdr-fdr10-loginoff", "ndr-topograph", "hdr-edr-selene-storage")
] if os.environ.get("IBCONFORM_ALL_TOPOLOGIES") else [("qdr-fdr10-loginoff", "updn")]
SPINES = ["0x0002c90300b00100", "0x0002c90300b00200"]
ENGINE_OF_SPINE1 = "0x0002c90300b00110"
ENGINE_NAME = "Mellanox Technologies Aggregation Node"
# The lowest LID is that of an aggregation node with another name, and a host has taken its name.
TOPOLOGY = f"""
vendid=0x2c9
devid=0xd2f2
Switch 4 "S-0002c90000000100" # "leaf" base port 0 lid 9 lmc 0
[1] "H-0002c90000000010"[1](2c90000000010) # "a" lid 2 8xXDR
[2] "H-0002c90000000020"[1](2c90000000020) # "{ENGINE_NAME}" lid 3 8xXDR
[4] "H-0002c90000000110"[1](2c90000000110) # "engine" lid 1 4xXDR
""" + "".join(f"""
vendid=0x2c9
devid={device}
Ca 1 "H-0002c90000000{guid}" # "{name}"
[1](2c90000000{guid}) "S-0002c90000000100"[{port}] # lid {lid} lmc 0 "leaf" lid 9 {link}
""" for device, guid, name, port, lid, link in [
    ("0x1023", "010", "a", 1, 2, "8xXDR"),
    ("0x1023", "020", ENGINE_NAME, 2, 3, "8xXDR"),
    ("0xcf09", "110", "engine", 4, 1, "4xXDR"),
])


def symptoms(lab, check):
    """The verdict of a check with one case, and the symptoms that it found."""
    (case,) = lab.run_json("--filter", check, *UNPACED)[1]["cases"]
    return case["verdict"], {each["symptom"] for each in case.get("findings", [])}


def ports_of(inventory, description):
    nodes = json.loads(inventory.read_text())["nodes"]
    (node,) = [each for each in nodes if each["name"] == description]
    return {port["port"]: port for port in node["ports"]}


@pytest.fixture(scope="module")
def modern():
    with Lab("--fabric", "modern") as lab:
        yield lab


@pytest.fixture(scope="module")
def inventory(modern):
    return modern.snapshot("modern.json", "--wait-ready", 60)


@pytest.fixture
def faulty(modern):
    yield modern
    modern.control("fault")


@pytest.mark.parametrize("engine", ["minhop", "updn"])
def test_snapshot_run_and_rehearse_pass(tmp_path, engine):
    (tmp_path / "roots").write_text("\n".join(SPINES) + "\n")
    config = tmp_path / "opensm.conf"
    config.write_text(f"routing_engine {engine},no_fallback\nroot_guid_file {tmp_path}/roots\n")
    with Lab("--fabric", "modern", "--opensm-config", config, cwd=tmp_path) as lab:
        before = lab.snapshot("before.json")
        result, results = lab.run_json("--writes", "--hardware", "--inventory", before, *UNPACED)
        assert f"{engine} tables configured" in (lab.folder / "sm.log").read_text()
    assert result.returncode == 0, result.stdout[-6000:]
    warned = {case["check"] for case in results["cases"] if case["verdict"] == "warning"}
    # Under minhop, traffic between the spines' aggregation nodes turns upwards again at a leaf.
    loops = ["route.deadlock"] if engine == "minhop" else []
    assert warned == {"fabric.ipoib.rate", "peer.ipoib.mtu", *loops}
    run_ibconform("rehearse", before, "--opensm-config", config, check=True)


@pytest.mark.parametrize("name, engine", REAL_FABRICS)
def test_a_real_topology_passes(shared, tmp_path, name, engine):
    config = tmp_path / "opensm.conf"
    config.write_text(f"routing_engine {engine}\n")
    topology = shared / f"data/topologies/{name}.topo"
    with Lab("--topology", topology, "--opensm-config", config, cwd=tmp_path) as lab:
        if f"{engine} tables configured" not in (lab.folder / "sm.log").read_text():
            pytest.skip(f"{engine} finds no roots in {name}")
        before = lab.snapshot("before.json")
        lab.ibconform("run", "--writes", "--inventory", before, *UNPACED, check=True)
    run_ibconform("rehearse", before, "--opensm-config", config, check=True)


def test_a_base_port_0_reports_no_link(modern, inventory):
    record = modern.run("saquery", "PIR", "2/0", check=True).stdout
    assert re.search(r"LinkWidthActive:\.+undefined \(0\)", record)
    assert not {"state", "width", "speed"} & set(ports_of(inventory, "spine1")[0])
    assert ports_of(inventory, "spine2")[0]["state"] == "Active"


def test_the_hardware_has_the_values_of_a_real_dump(modern):
    def port_info(lid, port):
        text = modern.run("smpquery", "portinfo", lid, port, check=True).stdout
        return dict(re.findall(r"^(\w+):\.+(.*)", text, re.M))

    assert [port_info(2, 0)[each] for each in ("MtuCap", "VLCap")] == ["?(0)", "?(0)"]
    assert [port_info(3, 0)[each] for each in ("MtuCap", "LinkState")] == ["4096", "Active"]
    assert [port_info(16, 1)[each] for each in ("VLCap", "GuidCap", "LinkSpeedActive")] == [
        "VL0-3", "8", "Extended speed"]
    assert (port_info(513, 4)["VLCap"], port_info(513, 13)["VLCap"]) == ("VL0-7", "VL0-1")
    assert re.search(r"PartEnforceCap:\.+32", modern.run("smpquery", "switchinfo", 2).stdout)


def test_only_a_path_to_a_blank_port_0_may_have_no_mtu(faulty, inventory):
    assert ports_of(inventory, "spine1")[0]["path"]["mtu"] != 4096
    assert symptoms(faulty, "path.mtu") == ("pass", set())
    faulty.control("fault", "path.mtu-zero")
    (case,) = faulty.run_json("--filter", "path.mtu", *UNPACED)[1]["cases"]
    blamed = " ".join(each["object"] for each in case["findings"])
    assert case["verdict"] == "fail" and "spine2" in blamed and "node01" in blamed
    assert "spine1" not in blamed and "leaf2" not in blamed


def test_a_base_port_0_can_run_the_suite(modern):
    modern.ibconform("run", "--filter", "host.*", "--filter", "port.self", host="leaf2", check=True)


def test_osmtest_validates_its_own_inventory(modern):
    for flow in "cv":
        modern.run("ibconform", "osmtest", "-f", flow, "-i", "modern.dat", check=True)


def test_xdr_is_recorded(inventory):
    port = ports_of(inventory, "node04 mlx5_0")[1]
    assert (port["width"], port["speed"]) == ("2x", "XDR")


@pytest.mark.parametrize("faults, verdict, symptom", [
    ([], "known", "a route over XDR has a legacy rate"),
    (["rate-of-ends"], "pass", None),
    (["rate-of-ends", "nvidia-sm"], "pass", None),
    (["nvidia-sm"], "fail", "rate is below the route's"),
    (["path.rate-of-source"], "fail", "rate is above the route's"),
    (["max-rate:3"], "fail", "rate is below the route's"),
    (["rate-of-ends", "max-rate:17"], "fail", "rate is below the route's"),
    (["rate-of-ends", "max-rate:21"], "warning", "rate is below the route's"),
])
def test_rates_over_xdr(faulty, faults, verdict, symptom):
    faulty.control("fault", *faults)
    found = symptoms(faulty, "path.rate")
    assert found[0] == verdict and (symptom in found[1] if symptom else not found[1])


def test_a_slow_trunk_among_xdr_links_is_found(tmp_path):
    with Lab("--fabric", "modern", cwd=tmp_path) as lab:
        before = lab.snapshot("before.json")
        for port in (11, 12):
            lab.control("slow", f"leaf2:{port}", "4xNDR")
        assert symptoms(lab, "fabric.links.speed") == ("warning", {"slower than both ends support"})
        result = run_ibconform("diff", before, lab.snapshot("after.json"))
        assert result.returncode == 1 and "4x XDR (800 Gb/s)" in result.stdout
        lab.control("fault", "rate-of-ends")
        assert symptoms(lab, "path.rate") == ("fail", {"rate is above the route's"})


def test_a_record_made_without_knowing_xdr_is_unchanged(inventory, tmp_path):
    text = inventory.read_text().replace('"XDR"', '"QDR"')
    old = tmp_path / "old.json"
    old.write_text(re.sub(r',\s*"LinkSpeedExt\w+2":\s*"\w+"', "", text))
    run_ibconform("diff", "--strict", old, inventory, check=True)
    run_ibconform("diff", "--strict", inventory, old, check=True)
    old.write_text(text)
    assert run_ibconform("diff", inventory, old).returncode == 1


def test_an_aggregation_node_is_no_host_that_may_be_off(tmp_path):
    with Lab("--fabric", "modern", cwd=tmp_path) as lab:
        before = lab.snapshot("before.json")
        lab.control("unplug", ENGINE_OF_SPINE1)
        result = run_ibconform("diff", "--allow-hosts-off", before, lab.snapshot("after.json"))
        assert result.returncode == 1 and "Missing aggregation node" in result.stdout
        lab.control("unplug", "spine1")
        result = run_ibconform("diff", before, lab.snapshot("after.json"))
    assert "Missing switch" in result.stdout
    assert "behind" not in result.stdout and "Missing aggregation node" not in result.stdout


def test_an_aggregation_node_is_replaced_with_its_switch(inventory, tmp_path):
    after, plan = tmp_path / "after.json", tmp_path / "plan"
    after.write_text(inventory.read_text().replace("0x0002c90300b001", "0x0002c90300c001"))
    result = run_ibconform("diff", inventory, after)
    assert "Replaced switch" in result.stdout and "Replaced aggregation" not in result.stdout
    plan.write_text("node_replaced spine1\n")
    run_ibconform("diff", "--accept", plan, inventory, after, check=True)


def test_a_slow_aggregation_node_need_not_join_ipoib(tmp_path):
    (tmp_path / "partitions").write_text("Default=0x7fff,ipoib,rate=6: ALL=full;\n")
    with Lab("--fabric", "modern", "--partitions", tmp_path / "partitions") as lab:
        lab.control("slow", ENGINE_OF_SPINE1, "1xSDR")
        assert symptoms(lab, "fabric.ipoib.joinable") == ("pass", set())
        lab.control("slow", "node02", "1xSDR")
        assert symptoms(lab, "fabric.ipoib.joinable") == ("fail", {"rate is below the group's"})


@pytest.mark.parametrize("kind", ["aggregation node", "router"])
def test_a_twin_gives_no_host_the_lmc_of_another_kind_of_node(tmp_path, kind):
    text = TOPOLOGY.replace("lid 1 lmc 0", "lid 16 lmc 2").replace('"engine" lid 1 ', '"e" lid 16 ')
    if kind == "router":
        text = text.replace('devid=0xcf09\nCa', "Rt")
    (tmp_path / "site.topo").write_text(text)
    rehearse = ("rehearse", tmp_path / "site.topo", "--filter", "inventory.addresses", "-v")
    assert "the LMC of 1 port" in unwrapped(run_ibconform(*rehearse, check=True).stdout)
    (tmp_path / "opensm.conf").write_text("lmc 2\n")
    assert run_ibconform(*rehearse, "--opensm-config", tmp_path / "opensm.conf").returncode == 1


def test_a_port_list_shows_aggregation_nodes_too(modern, inventory, tmp_path):
    listing = modern.run("ibnetdiscover", "-p", check=True).stdout
    (tmp_path / "ports").write_text(listing.replace("node01 mlx5_0", ENGINE_NAME))
    result = run_ibconform("diff", tmp_path / "ports", tmp_path / "ports", check=True)
    assert result.stdout.count("4 switches, 4 aggregation nodes") == 2
    (tmp_path / "ports").write_text(listing)
    run_ibconform("diff", "--strict", tmp_path / "ports", inventory, check=True)


def test_the_picture_has_no_aggregation_nodes(inventory, tmp_path):
    run_ibconform("diff", inventory, inventory, "--html", tmp_path / "page.html", check=True)
    page = (tmp_path / "page.html").read_text()
    assert "node04" in page and "Mellanox Tech" not in page


def test_a_topology_keeps_all_three_and_names_decide_nothing(tmp_path):
    topology = tmp_path / "site.topo"
    topology.write_text(TOPOLOGY)
    with Lab("--topology", topology, "--fault", "rate-of-ends", cwd=tmp_path) as lab:
        recorded = lab.snapshot("site.json")
        assert symptoms(lab, "path.rate") == ("pass", set())
    result = run_ibconform("diff", "--strict", topology, recorded, check=True)
    assert result.stdout.count("2 adapters, 1 switch, 1 aggregation node, 3 links") == 2
    assert "state" not in ports_of(recorded, "leaf")[0]
    assert ports_of(recorded, ENGINE_NAME)[1]["path"]["gbps"] == 1600
    assert "0x0002c90000000110" not in json.dumps(json.loads(recorded.read_text())["sms"])
