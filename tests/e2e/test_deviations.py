"""A known deviation covers its own fault, and never the one beside it."""

import json

import pytest
from conftest import REPO, Lab

FAST = ("--rate", "100000")
LEGACY_RATE = {"check": "path.rate", "symptom": "a route over NDR has a legacy rate"}
TWO_SWITCHES = """\
switchguid=0xb100(b100)
Switch 8 "S-000000000000b100" # "left" enhanced port 0 lid 1 lmc 0
[1] "H-000000000000a100"[1](a101) # "sm1" lid 3 4xNDR
[2] "H-000000000000a200"[1](a201) # "near" lid 4 4xNDR
[8] "S-000000000000b200"[8] # "right" lid 2 2xNDR

switchguid=0xb200(b200)
Switch 8 "S-000000000000b200" # "right" enhanced port 0 lid 2 lmc 0
[1] "H-000000000000a300"[1](a301) # "far" lid 5 4xNDR
[8] "S-000000000000b100"[8] # "left" lid 1 2xNDR

caguid=0xa100
Ca 1 "H-000000000000a100" # "sm1"
[1](a101) "S-000000000000b100"[1] # lid 3 lmc 0 "left" lid 1 4xNDR

caguid=0xa200
Ca 1 "H-000000000000a200" # "near"
[1](a201) "S-000000000000b100"[2] # lid 4 lmc 0 "left" lid 1 4xNDR

caguid=0xa300
Ca 1 "H-000000000000a300" # "far"
[1](a301) "S-000000000000b200"[1] # lid 5 lmc 0 "right" lid 2 4xNDR
"""


def judged(lab, name, *flags, faults=()):
    """The verdict of one case, and the symptom and circumstances of each of its findings."""
    lab.control("fault", *faults)
    _, results = lab.run_json(*FAST, "--writes", "--filter", name, *flags)
    case = next(case for case in results["cases"] if case["name"] == name)
    return case["verdict"], {(each["symptom"], *each["circumstances"]) for each in case["findings"]}


def site_list(lab, version=2, **members):
    entry = {"summary": "It is so.", "evidence": "It was seen.", **members}
    listed = {"format": "ibconform-deviations", "version": version, "deviations": [entry]}
    (lab.cwd / "site.json").write_text(json.dumps(listed))
    return "--deviations", "site.json"


def lab_with(tmp_path, options, *flags):
    (tmp_path / "opensm.conf").write_text(options)
    return Lab("--opensm-config", tmp_path / "opensm.conf", *flags)


@pytest.fixture(scope="module")
def ndr(tmp_path_factory):
    path = tmp_path_factory.mktemp("ndr") / "ndr.topo"
    path.write_text(TWO_SWITCHES)
    with Lab("--topology", path) as lab:
        yield lab


@pytest.fixture(scope="module")
def demo():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def uneven():
    with Lab("--fabric", "uneven") as lab:
        yield lab


@pytest.mark.parametrize("check, legacy, other", [
    ("path.rate", "a route over NDR has a legacy rate", "rate is below the route's"),
    ("mcast.create.best", "an NDR port gets its legacy rate", "Rate is not the port's"),
])
def test_only_the_exact_legacy_rate_is_known(ndr, check, legacy, other):
    assert judged(ndr, check) == ("known", {(legacy, "rate_without_ndr")})
    assert judged(ndr, check, faults=["max-rate:3"]) == ("fail", {(other,)})
    for profile in ("opensm-3.3.24", "opensm-5.17.0.MLNX20231105"):
        assert judged(ndr, check, "--sm", profile)[0] == "fail"


def test_the_legacy_rate_of_one_route_is_not_that_of_another(ndr):
    verdict, found = judged(ndr, "path.rate", faults=["max-rate:6"])
    assert verdict == "fail"
    assert found == {("a route over NDR has a legacy rate", "rate_without_ndr"),
                     ("rate is below the route's",)}


def test_a_legacy_rate_does_not_soften_a_broken_selector(ndr):
    name = "path.selector.obeyed/rate-less"
    assert judged(ndr, name)[0] == "pass"
    assert judged(ndr, name, faults=["path.rate-less-or-equal"])[0] == "fail"


def test_an_end_that_is_spared_a_2x_rate_does_not_excuse_every_lower_one(uneven):
    assert judged(uneven, "path.rate")[0] == "pass"
    uneven.control("fault", "max-rate:3")
    _, results = uneven.run_json(*FAST, "--filter", "path.rate")
    assert any(each["expected"].startswith("28 Gb/s") and "client" in each["object"]
               for case in results["cases"] for each in case["findings"])


def test_a_selector_is_excused_only_where_it_fits_the_2x_rate(uneven):
    name, broken = "path.selector.obeyed/rate-greater", "the value given breaks the selector"
    assert judged(uneven, name)[1] == {(broken, "rate_lowered_for_an_end")}
    assert (broken,) in judged(uneven, name, faults=["path.rate-selector-ignored"])[1]


def test_a_refused_sl_is_known_only_if_the_engine_refuses_it(tmp_path):
    refused = "an SL that PathRecord refuses for the pair"
    with lab_with(tmp_path, "routing_engine lash\n", "--fabric", "plain") as lab:
        assert judged(lab, "multipath.sl") == ("known", {(refused, "engine_chooses_sl")})
        verdict, found = judged(lab, "multipath.sl", faults=["multipath.wrong.SL"])
        assert verdict == "fail" and (refused,) in found


@pytest.mark.parametrize("qos", ["TRUE", "FALSE"])
def test_an_sl_that_is_drawn_is_no_fault_and_hides_none(tmp_path, qos):
    with lab_with(tmp_path, f"routing_engine dfsssp\nqos {qos}\n") as lab:
        lab.ibconform("run", *FAST, "--strict", "--filter", "*path.*", "--filter", "inventory.*",
                      "--inventory", lab.snapshot("before.json"), check=True)
        assert judged(lab, "multipath.sl", faults=["multipath.drop-last"])[0] == "fail"


@pytest.mark.parametrize("fault, name, symptom", [
    ("route.dead-end", "route.switches", "forwarded to a port with no link"),
    ("mcast.create.refused", "mcast.create.defaults", "REQ_INVALID (0x0200) instead of OK"),
])
def test_the_same_symptom_lacks_the_circumstance(demo, fault, name, symptom):
    verdict, found = judged(demo, name, faults=[fault])
    assert verdict == "fail" and (symptom,) in found


@pytest.mark.parametrize("engine, faults, circumstances", [
    ("minhop", [], ["closed_by_multicast_tree"]),
    ("lash", ["route.deadlock-on-one-sl"], []),
])
def test_a_loop_of_routes_is_not_one_that_a_tree_closes(tmp_path, engine, faults, circumstances):
    ring = REPO / "fixtures/mutation/ring.topo"
    with lab_with(tmp_path, f"routing_engine {engine}\n", "--topology", ring) as lab:
        found = judged(lab, "route.deadlock", faults=faults)
    assert found == ("fail", {("credit loop", *circumstances)})


def test_tables_of_zeros_are_not_a_pass(demo):
    with Lab("--fabric", "qos") as qos:
        for table in ("sl2vl", "vlarb"):
            check = ("hardware." + table, "--hardware")
            assert judged(demo, *check, "--m-key-file", demo.mkey_file)[0] == "skipped"
            assert judged(qos, *check)[0] == "pass"
            assert judged(qos, *check, faults=[table + ".blank"])[0] == "fail"


def test_a_site_limits_an_entry_to_its_objects(ndr):
    for objects, verdict in [(["sm1", "NEAR", "0xa300", "left", "r*"], "known"),
                             (["sm1", "near", "left", "right"], "fail")]:
        flags = site_list(ndr, **LEGACY_RATE, objects=objects)
        assert judged(ndr, "path.rate", "--sm", "none", *flags)[0] == verdict


def test_an_entry_for_one_partition_leaves_the_others(demo):
    entry = {"check": "fabric.ipoib.rate", "symptom": "slower than all its hosts"}
    for objects, verdict in [(["0x120"], "known"), (["0x7fff"], "warning")]:
        flags = site_list(demo, **entry, objects=objects)
        assert judged(demo, entry["check"], *flags)[0] == verdict


@pytest.mark.parametrize("members, status, words", [
    ({"until": "2020-01-31"}, 1, "ended on 2020-01-31"),
    ({"until": "2999-01-31"}, 0, ""),
    ({"version": 1, "only_when": "it rains"}, 0, "applies everywhere"),
    ({"only_when": "it rains"}, 2, "site.json"),
])
def test_an_entry_ends_and_prose_is_no_condition(ndr, members, status, words):
    ndr.control("fault")
    flags = site_list(ndr, **LEGACY_RATE, **members)
    result = ndr.ibconform("run", "--filter", "path.rate", "--sm", "none", *flags)
    assert result.returncode == status
    assert words in " ".join((result.stdout + result.stderr).split())


@pytest.mark.parametrize("version, words", [(1, "10 Gb/s"), (2, "Only for 0x7fff")])
def test_the_sample_of_each_version_opens(ibconform, version, words):
    sample = REPO / f"fixtures/formats/deviations-v{version}.json"
    result = ibconform("explain", "fabric.ipoib.rate", "--deviations", sample, check=True)
    assert words in " ".join(result.stdout.split())
