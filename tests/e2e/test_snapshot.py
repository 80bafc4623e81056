"""Recording a fabric, and other tools' records of it."""

import shutil
from pathlib import Path

import pytest

from conftest import BUILD, Lab
from inventories import hosts_in, kinds, load_valid, node_named

TOPOLOGIES = ["hdr-edr-selene-storage", "mixed-ufm-lab", "ndr-topograph", "qdr-fdr10-loginoff"]
HOSTILE = [b"<script>", b"]]>", b"$(x)", b"\x1b[2Jx", b"caf\xe9", b"a\\x41", "né".encode()]


def live_diff(lab, before, *flags, status=0, **options):
    result = lab.ibconform("diff", before, "--json", "diff.json", *flags, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return load_valid(lab.cwd / "diff.json", "diff")


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "full", "--log-requests") as running:
        yield running


def test_it_records_what_the_lab_was_built_with(lab):
    inventory = load_valid(lab.snapshot("all.json"), "inventory")
    assert all(gap.startswith("In partition") for gap in inventory["not_recorded"])
    guids = [node["guid"] for node in inventory["nodes"]]
    assert guids == sorted(guids) and len(guids) == lab.run("ibnodes").stdout.count("\n")
    (port,) = node_named(inventory, "node05")["ports"]
    assert (port["lid"], port["lmc"], port["width"], port["speed"]) == (4660, 2, "12x", "QDR")
    assert (port["peer"], port["peer_port"]) == (node_named(inventory, "leaf2")["guid"], 3)
    assert len(port["pkeys"]) == 34 and {"0xffff", "0x0010", "0x9020"} < set(port["pkeys"])
    assert node_named(inventory, "node04")["ports"][0]["path"]["gbps"] == 2.5
    assert [port["port"] for port in node_named(inventory, "storage")["ports"]] == [1, 2]
    assert sorted(sm["state"] for sm in inventory["sms"]) == ["master", "standby"]


def test_it_is_read_only_repeatable_and_free_of_keys(lab):
    first, second = (lab.snapshot(name).read_text() for name in ("1.json", "2.json"))
    assert first == second == lab.ibconform("snapshot", "-o", "-", check=True).stdout
    for key in (lab.key, lab.mkey_file.read_text().strip()):
        assert f"{int(key, 0):x}" not in first and str(int(key, 0)) not in first
    assert {request["method"] for request in lab.requests()} == {0x01, 0x12}


def test_what_needs_the_key_is_not_a_change_without_it(lab):
    untrusted = lab.snapshot("untrusted.json", trusted=False)
    assert "needs the SA key" in load_valid(untrusted, "inventory")["not_recorded"][0]
    for before, trusted in ((untrusted, True), (lab.snapshot("trusted.json"), False)):
        diff = live_diff(lab, before, trusted=trusted)
        assert diff["changes"] == [] and list(diff["not_compared"]) == ["partitions"]


def test_another_port_sees_no_change():
    with Lab("--fabric", "limited") as limited:
        hosts = ("sm1", "client", "node02")
        views = [limited.snapshot(f"{host}.json", host=host) for host in hosts]
        assert len({len(load_valid(view, "inventory")["nodes"]) for view in views}) > 1
        for before in views:
            for after in views:
                result = limited.run("ibconform", "diff", before, after)
                assert result.returncode == 0 and "UNCHANGED" in result.stdout, result.stdout


def test_cables_without_a_link_record_are_found_by_their_routes():
    with Lab("--fabric", "limited", "--host", "sm1") as limited:
        links = limited.run("saquery", "LR", check=True).stdout
        assert ".513\n" in links and ".4660\n" not in links  # leaf1 and node05
        (limited.cwd / "fabric.topo").write_text(limited.run("ibnetdiscover", check=True).stdout)
        inventory = load_valid(limited.snapshot("all.json"), "inventory")
        adapters = [node for node in inventory["nodes"] if node["type"] == "adapter"]
        assert all("peer" in port for node in adapters for port in node["ports"])
        assert live_diff(limited, "fabric.topo")["changes"] == []


def test_sls_drawn_at_random_are_not_recorded(tmp_path):
    (tmp_path / "sm.conf").write_text("qos TRUE\nrouting_engine dfsssp,no_fallback\n")
    with Lab("--fabric", "plain", "--opensm-config", tmp_path / "sm.conf") as drawn:
        first, second = (drawn.snapshot(name) for name in ("1.json", "2.json"))
        assert "SLs of paths" in load_valid(first, "inventory")["not_recorded"][0]
        assert first.read_text() == second.read_text()
        assert live_diff(drawn, first)["changes"] == []


def test_a_hardened_sa_is_recorded_with_the_key():
    with Lab("--fabric", "plain", "--fault", "enhanced-trust") as hardened:
        inventory = load_valid(hardened.snapshot("all.json"), "inventory")
        assert "groups" not in inventory and "Groups" in inventory["not_recorded"][0]
        assert all("pkeys" in node["ports"][0] for node in inventory["nodes"])


def test_the_checks_skip_without_an_inventory_and_pass_with_it(lab):
    _, results = lab.run_json("--filter", "inventory.*")
    assert all("--inventory" in case["reason"] for case in results["cases"])
    assert {case["verdict"] for case in results["cases"]} == {"skipped"}
    result, results = lab.run_json("--filter", "inventory.*", "--inventory", lab.snapshot("a.json"))
    assert result.returncode == 0 and {case["verdict"] for case in results["cases"]} == {"pass"}


@pytest.mark.parametrize(
    "fault",
    ["node.drop-last", "node.repeat", "port.drop-first", "link.drop-last", "pkey.wrong.LID"],
)
def test_contradictory_tables_are_refused(fault):
    with Lab("--fabric", "plain", "--fault", fault) as faulty:
        result = faulty.ibconform("snapshot", "-o", "out.json")
        assert result.returncode == 3 and "contradict" in result.stderr, result.stderr
        assert not list(faulty.cwd.glob("out.json*"))


def test_stock_ibsim_cuts_the_tables_short(ibconform, tmp_path):
    snapshot = ["ibconform", "snapshot", "-o", tmp_path / "out.json"]
    result = ibconform("lab", "--fabric", "plain", "--stock-ibsim", "--", *snapshot)
    assert result.returncode == 3 and "cut short" in result.stderr, result.stderr
    assert not list(tmp_path.iterdir())


def test_no_adapter_points_to_the_lab(ibconform, tmp_path):
    if list(Path("/sys/class/infiniband_mad").glob("umad*")):
        pytest.skip("this host has an adapter")
    result = ibconform("snapshot", "-o", tmp_path / "out.json")
    assert result.returncode == 3 and "ibconform lab" in result.stderr
    assert not list(tmp_path.iterdir())


def test_waiting_ends_with_the_obstacle():
    with Lab("--fabric", "plain", "--fault", "silent") as silent:
        result = silent.ibconform("snapshot", "-o", "out.json", "-t", 50, "--wait-ready", 1)
        assert result.returncode == 3 and "not ready after 1 s" in result.stderr, result.stderr


def test_waiting_does_not_repeat_a_wrong_key():
    with Lab("--fabric", "plain", "--log-requests") as plain:
        flags = ["-o", "out.json", "--smkey", "0x99", "--wait-ready", 300]
        result = plain.ibconform("snapshot", *flags, trusted=False)
        assert result.returncode == 3 and "key" in result.stderr
        assert [request["key"] for request in plain.requests()].count("set") == 1


def write_osmtest_dat(lab, name):
    program = shutil.which("osmtest", path=f"{BUILD}/opensm/usr/sbin:/usr/sbin")
    assert program, "osmtest is neither unpacked in the build folder nor installed"
    libraries = ":".join(str(folder) for folder in BUILD.glob("opensm/usr/lib/*"))
    lab.run(program, "-f", "c", "-i", name, env={"LD_LIBRARY_PATH": libraries}, check=True)


def test_the_files_of_other_tools_are_inventories():
    with Lab("--fabric", "plain") as plain:
        write_osmtest_dat(plain, "fabric.dat")
        (plain.cwd / "fabric.topo").write_text(plain.run("ibnetdiscover", check=True).stdout)
        files = ("fabric.dat", "fabric.topo")
        for name in files:
            diff = live_diff(plain, name)
            assert diff["changes"] == [] and "partitions" in diff["not_compared"]
        plain.control("unplug", "node02")
        plain.control("slow", "node01", "4xDDR")
        for name in files:
            diff = live_diff(plain, name, status=1)
            assert kinds(diff) == ["node_missing", "link_degraded"]
            assert [hosts_in(change) for change in diff["changes"]] == [{"node02"}, {"node01"}]


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_a_real_topology_in_the_lab_equals_its_file(shared, name):
    path = shared / "data" / "topologies" / f"{name}.topo"
    with Lab("--topology", path) as real:
        diff = live_diff(real, path)
        assert diff["changes"] == [] and diff["notes"] == []
        assert not {"nodes", "cabling", "links", "addresses", "names"} & set(diff["not_compared"])


def star_of(names):
    switch = [b'Switch 12 "S-0000000000000100" # "hub"']
    hosts = []
    for port, name in enumerate(names, 1):
        host = b'"H-%016x"' % (port << 16)
        switch.append(b"[%d] %s[1] # 4xQDR" % (port, host))
        hosts += [b'Ca 1 %s # "%s"' % (host, name), b'[1] "S-0000000000000100"[%d] # 4xQDR' % port]
    return b"\n".join(switch + hosts) + b"\n"


def test_hostile_names_stay_text(tmp_path):
    (tmp_path / "hostile.topo").write_bytes(star_of([b"sm", b"client", *HOSTILE]))
    (tmp_path / "small.topo").write_bytes(star_of([b"sm", b"client"]))
    with Lab("--topology", tmp_path / "hostile.topo", "--host", "client") as hostile:
        path = hostile.snapshot("hostile.json")
        names = {node["name"] for node in load_valid(path, "inventory")["nodes"]}
        assert {"<script>", "]]>", "$(x)", r"\x1b[2Jx", r"caf\xe9", r"a\x5cx41", "né"} < names
        assert live_diff(hostile, path, "--strict")["changes"] == []

        diff = ["ibconform", "diff", path, tmp_path / "small.topo", "--json", "diff.json"]
        result = hostile.run(*diff, encoding=None, errors=None)
        console = result.stdout.decode("utf-8")
        assert "\x1b" not in console and r"\x1b[2Jx" in console and r"caf\xe9" in console
        found = kinds(load_valid(hostile.cwd / "diff.json", "diff"))
        assert found == ["node_missing"] * len(HOSTILE)
