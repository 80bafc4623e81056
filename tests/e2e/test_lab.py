"""The lab: its fabrics, its MAD layer, and stock tools inside it."""

import re
import sys

import pytest
import umad_contract
from conftest import Lab

TOPOLOGIES = ["mixed-ufm-lab", "qdr-fdr10-loginoff", "ndr-topograph", "hdr-edr-selene-storage"]
SMALL = """\
Switch 8 "S-0002c90000000010" # "leaf" enhanced port 0 lid 7 lmc 0
[1] "H-0002c90000000020"[2](2c90000000022) # "a" lid 300 4xNDR
[2] "H-0002c90000000030"[1](2c90000000030) # "b" lid 9 2xHDR

Ca 2 "H-0002c90000000020" # "a"
[2](2c90000000022) "S-0002c90000000010"[1] # lid 300 lmc 0 "leaf" lid 7 4xNDR

Ca 1 "H-0002c90000000030" # "b"
[1](2c90000000030) "S-0002c90000000010"[2] # lid 9 lmc 0 "leaf" lid 7 2xHDR
"""


@pytest.fixture(scope="module")
def demo():
    with Lab("--log-requests") as lab:
        yield lab


@pytest.fixture(scope="module")
def plain():
    with Lab("--fabric", "plain") as lab:
        yield lab


def facts(topology):
    """The node and cable lines of ibnetdiscover's output, whatever their order and spacing."""
    lines = (" ".join(line.split()) for line in topology.splitlines())
    return sorted(line for line in lines if line.startswith(("Switch", "Ca ", "[")))


def field(text, name):
    return re.findall(rf"\b{name}:?\.+(.*)", text)


@pytest.mark.parametrize("scenario", [each.__name__ for each in umad_contract.SCENARIOS])
def test_mad_layer(plain, scenario):
    plain.run(sys.executable, "-B", umad_contract.__file__, scenario, check=True)


def test_saquery_lists_every_node(demo):
    listed = {int(guid, 16) for guid in field(demo.run("saquery", "NR").stdout, "node_guid")}
    discovered = re.findall(r"^(?:switch|ca)guid=(\w+)", demo.run("ibnetdiscover").stdout, re.M)
    assert len(listed) > 12
    assert listed == {int(guid, 16) for guid in discovered}


def test_stock_osmtest_passes(plain):
    for flow in "cam":
        assert plain.run("osmtest", "-f", flow, check=True).stdout.rstrip().endswith("PASS")


def test_ports_have_what_ibsim_drops(demo):
    client = demo.run("smpquery", "-K", "portinfo", "260", "1", check=True).stdout
    assert field(client, "Mkey") == [demo.mkey_file.read_text().strip()]
    assert field(client, "MtuCap") == ["2048"]
    assert field(client, "LinkWidthSupported") == ["1X or 4X"]
    assert field(client, "LinkSpeedExtActive") == ["25.78125 Gbps"]
    node = demo.run("smpquery", "nodeinfo", "772", check=True).stdout
    assert (field(node, "PortGuid"), field(node, "LocalPort")) == (["0x0002c90300a20102"], ["2"])


def test_a_set_needs_the_m_key(demo):
    refused = demo.run("ibportstate", "-t", "20", "513", "3", "reset")
    assert refused.returncode != 0
    assert field(demo.run("smpquery", "portinfo", "513", "3").stdout, "LinkState") == ["Active"]


def test_requests_are_logged_without_their_key(demo):
    demo.run("saquery", "--smkey", demo.key, "LR", host="node01", check=True)
    last = demo.requests()[-1]
    del last["time"]
    assert last == {"method": 0x12, "attribute": 0x20, "mask": 0, "lid": 12, "key": "set"}


def test_more_hosts_send_smps_than_ibsim_has_slots(plain):
    hosts = ["sm2", "client", "spare", "storage:1", "storage:2", "vault:1", "vault:2"]
    hosts += [f"node0{number}" for number in range(1, 8)]
    for batch in (hosts[:7], hosts[7:]):
        running = [plain.popen("smpquery", "nodedesc", "513", host=each) for each in batch]
        assert all("leaf1" in each.communicate()[0] for each in running)
    assert not list(plain.cwd.glob("sys-*"))


def test_every_listed_fabric_comes_up(ibconform):
    names = [line.split()[0] for line in ibconform("lab", "--list").stdout.splitlines()]
    assert {"demo", "limited", "prefix", "standby", "qos", "plain"} <= set(names)
    for name in names:
        assert "SMINFO_MASTER" in ibconform("lab", "--fabric", name, "--", "sminfo").stdout


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_real_topologies_are_simulated_as_they_are(shared, name):
    path = shared / "data" / "topologies" / f"{name}.topo"
    with Lab("--topology", path) as lab:
        assert facts(lab.run("ibnetdiscover", check=True).stdout) == facts(path.read_text())


@pytest.mark.parametrize("form", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")])
def test_a_topology_keeps_its_guids_lids_and_speeds(ibconform, tmp_path, form):
    (tmp_path / "net").write_text(form(SMALL))
    result = ibconform("lab", "--topology", tmp_path / "net", "--", "ibnetdiscover", check=True)
    assert facts(result.stdout) == facts(SMALL)


@pytest.mark.parametrize(
    "text, complaint",
    [
        ("", "no Switch or Ca line"),
        (SMALL[: SMALL.rindex("Ca ")], ":3: node h-0002c90000000030 is not described"),
        (SMALL.replace('[2] "H', '[9] "H'), ":3: there is no port 9"),
        (SMALL.replace('0010"[2]', '0010"[1]'), ":9: another line puts a different cable"),
        (SMALL.replace("lid 7 lmc", "lid 70000 lmc"), ":1: the LID must be"),
        (SMALL + SMALL, ":10: node S-0002c90000000010 is described twice"),
        ('include "other.net"\n' + SMALL, ":1: expected a node"),
    ],
)
def test_a_damaged_topology_is_refused(ibconform, tmp_path, text, complaint):
    (tmp_path / "net").write_text(text)
    result = ibconform("lab", "--topology", tmp_path / "net", "--", "true")
    assert result.returncode == 2 and complaint in result.stderr


@pytest.mark.parametrize(
    "engine, hosts", [("ftree", 5), ("ftree", 700), ("updn", 40), ("dfsssp", 40)]
)
def test_fat_trees_suit_the_routing_engines(tmp_path, engine, hosts):
    (tmp_path / "conf").write_text(f"routing_engine {engine},no_fallback\n")
    with Lab("--fat-tree", hosts, "--opensm-config", tmp_path / "conf") as lab:
        assert f"{engine} tables configured" in (lab.folder / "sm.log").read_text()
        assert lab.run("saquery", "NR").stdout.count("mlx5_0") == hosts


def test_an_sm_that_cannot_route_is_an_error(ibconform, tmp_path):
    (tmp_path / "conf").write_text("routing_engine torus-2QoS,no_fallback\n")
    result = ibconform("lab", "--opensm-config", tmp_path / "conf", "--", "true")
    assert result.returncode == 3 and "No routing engine" in result.stderr


def test_the_command_has_standard_output_and_the_status_to_itself(ibconform):
    result = ibconform("lab", "--", "sh", "-c", "cd /; echo only; exit 42")
    assert (result.returncode, result.stdout) == (42, "only\n")
    assert ibconform("lab", "--", "no-such-program").returncode == 127


@pytest.mark.parametrize("flag", ["--fabric", "--host", "--fault", "--opensm", "--partitions"])
def test_unknown_names_are_bad_usage(ibconform, flag):
    result = ibconform("lab", flag, "nonesuch", "--", "true")
    assert result.returncode == 2 and "nonesuch" in result.stderr


def test_stock_ibsim_cuts_tables_short():
    with Lab("--fabric", "plain", "--stock-ibsim") as lab:
        assert lab.run("saquery", "NR").stdout.count("NodeRecord dump") == 1


@pytest.mark.parametrize("other", ['Ca 1 "b"', 'Switch 4 "b"'])
def test_two_nodes_make_a_fabric(ibconform, tmp_path, other):
    (tmp_path / "net").write_text(f'Ca 1 "a"\n[1] "b"[1]\n{other}\n')
    result = ibconform("lab", "--topology", tmp_path / "net", "--", "saquery", "NR", check=True)
    assert sorted(field(result.stdout, "NodeDescription")) == ["a", "b"]


def test_a_topology_is_any_file_that_diff_takes(ibconform, tmp_path):
    with Lab("--fabric", "full") as lab:
        lab.ibconform("snapshot", "-o", tmp_path / "inventory", check=True)
        lab.ibconform("osmtest", "-f", "c", "-i", tmp_path / "dat", check=True)
        for name, flags in {"scan": [], "grouped": ["-g"], "ports": ["-p"]}.items():
            (tmp_path / name).write_text(lab.run("ibnetdiscover", *flags, check=True).stdout)
    hardware = ["--only", "nodes", "--only", "cabling", "--only", "links", "--only", "names"]
    for name in ("dat", "scan", "grouped", "ports"):
        diff = ["ibconform", "diff", "--strict", *hardware, tmp_path / name]
        ibconform("lab", "--topology", tmp_path / name, "--", *diff, check=True)
    with Lab("--topology", tmp_path / "inventory") as lab:
        more = [f"--only={each}" for each in ("addresses", "partitions", "groups", "paths")]
        lab.ibconform("diff", "--strict", *hardware, *more, tmp_path / "inventory", check=True)
