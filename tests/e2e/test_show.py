"""`show`, live and from records, against ibtracert and saquery."""

import re

import pytest
from conftest import Lab, run_ibconform

STORAGE, STORAGE_2 = "0x0002c90300a20100", "0x0002c90300a20102"
RECORD = ("--inventory", "fabric.json")


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "demo", "--log-requests") as lab:
        lab.snapshot("fabric.json", "--routes", "routes.json")
        for tool in ("ibnetdiscover", "dump_fts"):
            (lab.cwd / tool).write_text(diag(lab, tool))
        yield lab


def diag(lab, tool, *argv):
    return lab.run(tool, "-y", lab.mkey_file.read_text().strip(), *argv, check=True).stdout


def show(lab, *argv, **options):
    return lab.ibconform("show", *argv, **options)


def legs(text):
    """For each direction: its two LIDs, its text, and each hop's exit, name and entry."""
    found = []
    for leg in text.split("From ")[1:]:
        source, destination = re.findall(r"LID (\d+)", leg.splitlines()[0])
        found.append((source, destination, leg,
                      re.findall(r'port (\d+) +-> "(.*)" port (\d+)', leg)))
    assert len(found) == 2 and found[0][:2] == found[1][1::-1], text
    return found


def traced(lab, source, destination):
    hops = re.findall(r'\[(\d+)\] -> .*\[(\d+)\] lid .* "(.*)"',
                      diag(lab, "ibtracert", source, destination))
    assert hops
    return [(leaves_by, name, enters_by) for leaves_by, enters_by, name in hops]


@pytest.mark.parametrize("source", [
    (),
    (*RECORD, "--routes", "routes.json"),
    (*RECORD, "--routes", "dump_fts"),
    ("--inventory", "ibnetdiscover", "--routes", "dump_fts"),
], ids=["live", "saved routes", "inventory and dump", "scan and dump"])
def test_hops_are_those_of_ibtracert(lab, source):
    # Across the slow trunk, within one leaf, to a switch, and to each LID of a second port.
    for pair in [("client", "node07"), ("node01", "node02"), ("storage:2", "leaf1"),
                 *(("sm1", str(lid)) for lid in range(772, 776))]:
        for start, end, _, hops in legs(show(lab, *pair, *source, check=True).stdout):
            assert hops == traced(lab, start, end), pair


def test_paths_are_those_of_saquery(lab):
    for start, end, text, _ in legs(show(lab, "node01", "node07", check=True).stdout):
        dump = lab.run("saquery", "--src-to-dst", f"{start}:{end}", check=True).stdout
        path = {name: int(value, 16) for name, value in re.findall(r"(\w+)\.+(0x\w+)", dump)}
        assert f"SL {path['sl']}, MTU {128 << (path['mtu'] & 63)}, rate 40 Gb/s" in text
        assert f"P_Key {path['pkey']:#06x}" in text


@pytest.mark.parametrize("name", [
    "storage mlx4_0:2", "STORAGE:2", "storage.example.org:2", "Backup Box:2", "backup:2",
    "772", "775", "0x305", "lid 773", f"{STORAGE}:2", STORAGE_2, STORAGE_2.upper(),
    "0002c90300a20102", "2c90300a20102", "0x2c90300a20102", "0002:c903:00a2:0102", "2:C903:a2:102",
    "00:02:c9:03:00:a2:01:02", "fe80::2:c903:a2:102", '"H-0002c90300a20100"[2]',
])
def test_every_spelling_finds_the_same_port(lab, name):
    (lab.cwd / "names").write_text(f'{STORAGE} "Backup Box"\n')
    text = show(lab, name, *RECORD, "--node-name-map", "names", check=True).stdout
    assert text.startswith('"Backup Box": adapter') and re.findall(r"^Port \d", text, re.M) == [
        "Port 2"]


def test_a_node_has_its_place_link_and_partitions_live_and_in_the_record(lab):
    text = show(lab, "client", check=True).stdout
    for fact in ('"leaf1" port 2', "4x EDR, 100 Gb/s, MTU 2048, Active",
                 "0x7fff (default): limited member"):
        assert fact in text
    for name in ("client", "storage", "S-0002c90300b00300", "sm1"):
        assert show(lab, name).stdout == show(lab, name, *RECORD, check=True).stdout


def test_what_cannot_be_known_is_said(lab):
    assert "needs the SA key" in show(lab, "node01", trusted=False).stdout
    assert "--no-routes leaves" in show(lab, "node01", "node07", "--no-routes").stdout
    scan = ("--inventory", "ibnetdiscover")
    assert "no P_Key tables" in show(lab, "node01", *scan).stdout
    text = show(lab, "node01", "node07", *scan, check=True).stdout
    assert text.count("Path        not known") == text.count("Route       not known") == 2
    there, back = legs(show(lab, "client", "node07", *RECORD).stdout)
    assert "MTU 1024" in there[2] and "only the paths from the recording port" in back[2]


def test_a_wrong_name_gets_candidates(lab):
    (lab.cwd / "twins").write_text(f'{STORAGE} "node01 mlx5_1"\n')
    result = show(lab, "node01", "--node-name-map", "twins")
    assert result.returncode == 2 and STORAGE in result.stderr and "mlx5_0" in result.stderr
    whole = lab.snapshot("whole.json", host="sm1")
    for name, message in [("stroage", '"storage mlx4_0"'), ("999", "no port with LID 999"),
                          ("0x0002c90300ffffff", "no node or port with GUID"),
                          ("storage:3", "has no port 3"), ("", "no node named")]:
        result = show(lab, name, "--inventory", whole)
        assert result.returncode == 2 and message in result.stderr, name


def test_it_only_reads_and_asks_for_little(lab):
    before = len(lab.requests())
    show(lab, "client", "node07", check=True)
    requests = lab.requests()[before:]
    assert len(requests) < 30 and {each["method"] for each in requests} <= {0x01, 0x12}


def test_a_broken_route_names_the_switch(lab):
    tables = (lab.cwd / "dump_fts").read_text()
    (lab.cwd / "holed").write_text(re.sub(r"^0x0020 .*\n", "", tables, flags=re.M))
    result = show(lab, "client", "node07", *RECORD, "--routes", "holed")
    assert result.returncode == 1 and 'broken: "leaf1" has no entry for LID 32' in result.stdout


def test_limited_members_have_no_path_and_their_hidden_cables_are_found(tmp_path):
    with Lab("--fabric", "limited", "--host", "sm1", cwd=tmp_path) as lab:
        lab.snapshot("fabric.json")
        live = show(lab, "node01", "node07")
        for start, end, _, hops in legs(live.stdout):
            assert hops == traced(lab, start, end)
    for result in (live, run_ibconform("show", "node01", "node07", *RECORD, cwd=tmp_path)):
        assert result.returncode == 1
        assert result.stdout.count("none: both ports are limited members of 0x7fff") == 2
