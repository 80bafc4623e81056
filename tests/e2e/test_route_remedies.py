"""The remedy for a credit loop fits the topology and the engine, and ends the loop."""

import re

import pytest
from conftest import run_ibconform
from random_fabrics import Fabric
from remedies import cures, guid, options_in, site
from report_tools import read_results, unwrapped

LOOP = "route.deadlock"
# Leaves 0 to 3 and spines 4 to 7. Two cables are missing.
FRAYED = Fabric([2] * 4 + [0] * 4, [(leaf, spine) for leaf in range(4) for spine in range(4, 8)
                                    if (leaf, spine) not in ((0, 7), (1, 6))])
# Each two neighbouring leaves share a spine, and no other two do.
CROWN = Fabric([1] * 5 + [0] * 5, [((spine + step) % 5, spine) for spine in range(5, 10)
                                   for step in (0, 1)])
RING = Fabric([1] * 6, [(at, (at + 1) % 6) for at in range(6)])


def write_roots(folder, remedy):
    """Returns the options that name them."""
    (folder / "roots").write_text("".join(f"{guid}\n" for guid in re.findall(r"0x\w{16}", remedy)))
    return options_in(remedy).replace("FILE", str(folder / "roots"))


@cures("`root_guid_file FILE`", "`routing_engine updn`")
@pytest.mark.parametrize("fabric, roots", [(FRAYED, 2), (CROWN, 1), (RING, 1)])
def test_the_roots_that_are_named_end_the_loop(tmp_path, fabric, roots):
    with site(tmp_path, fabric) as it:
        remedy = it.remedy(LOOP)
        assert len(re.findall(r"0x\w{16}", remedy)) == roots
        assert ('"sw1" to "sw6", "sw0" to "sw7"' in remedy) == (fabric is FRAYED), remedy
        it.follow(remedy, LOOP, options=write_roots(tmp_path, remedy))
        assert it.run("route.hosts") == it.run("route.switches") == (0, [])


@pytest.mark.parametrize("engine", ["updn", "ftree"])
def test_a_rehearsal_never_proposes_the_engine_that_is_set(tmp_path, engine):
    def rehearse(options):
        (tmp_path / "options").write_text(options)
        run_ibconform("rehearse", "site.topo", "--opensm-config", "options", "--filter", LOOP,
                      "--json", "out.json", cwd=tmp_path)
        return [finding for case in read_results(tmp_path / "out.json")["cases"]
                for finding in case["findings"]]

    (tmp_path / "site.topo").write_text(RING.topology())
    options = f"routing_engine {engine}\n"
    (remedy,) = [each["remedy"] for each in rehearse(options) if each["symptom"] == "credit loop"]
    assert engine not in remedy
    assert not rehearse(options + write_roots(tmp_path, remedy))


def test_routes_that_were_kept_from_other_cabling_are_made_afresh(tmp_path):
    fabric = Fabric([2, 9, 0, 0, 0], [(leaf, spine) for leaf in (0, 1) for spine in (2, 3, 4)])
    far = {host.name.split()[0] for host in fabric.nodes[-9:]}
    with site(tmp_path, fabric, options="use_ucast_cache TRUE\n") as it:
        def exits():
            table = it.lab.run("ibroute", 1, check=True).stdout
            return {name: port for port, name in re.findall(r" (\d+) : .*'(h\d+)", table)
                    if name in far}

        for name in [name for name, port in exits().items() if port != "001"]:
            it.lab.control("unplug", name)
            it.hosts.remove(guid(int(name[1:])))
        assert set(exits().values()) == {"001"}
        explained = unwrapped(run_ibconform("explain", "route.balance").stdout)
        it.follow(explained, "route.balance")
        assert len(set(exits().values())) == 3


def test_a_loop_that_takes_a_multicast_tree_is_not_blamed_on_the_routes(tmp_path):
    options = "routing_engine nue,no_fallback\nqos TRUE\n"
    with site(tmp_path, RING, options=options) as it:
        result = it.lab.ibconform("run", "--filter", LOOP)
    assert result.returncode == 1 and "it takes the multicast tree" in unwrapped(result.stdout)
    assert "updn" not in result.stdout
    with site(tmp_path, RING, "--idle-hosts", options=options) as it:
        assert it.run(LOOP)[0] == 0
