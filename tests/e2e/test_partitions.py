"""Mistakes that leave a partition or an SL useless, in partitions that the client is not in."""

import pytest
from conftest import Lab

DEFAULT = "Default=0x7fff,ipoib: ALL=full;\n"
# node01 and node03 take an MTU of 4096, node02 of 2048, and node04 runs at 2.5 Gb/s.
NODE01, NODE02, NODE03, NODE04 = (f"0x0002c90300a10{number}00" for number in range(1, 5))
PAIR = f"{NODE01}=full, {NODE03}=full"
NEW_RULES = ("--filter", "fabric.partitions.*", "--filter", "fabric.qos.*")


def lab_with(tmp_path, partitions, options=""):
    (tmp_path / "partitions").write_text(DEFAULT + partitions)
    (tmp_path / "options").write_text(options)
    return Lab("--fabric", "plain", "--partitions", tmp_path / "partitions",
               "--opensm-config", tmp_path / "options")


def check(lab, *flags, **options):
    """The cases by name, and the notes."""
    _, results = lab.run_json("--rate", 100000, *(flags or ("--filter", "fabric.*")), **options)
    return {case["name"]: case for case in results["cases"]}, results["notes"]


def found(case):
    return case["verdict"], {(each["symptom"], each["object"]) for each in case["findings"]}


def test_mistakes_of_membership(tmp_path):
    with lab_with(tmp_path, f"""
        sound=0x10,ipoib: {NODE01}=full, {NODE02};
        mute=0x11: {NODE01}, {NODE02};
        switches=0x12: {NODE01}, {NODE02}, ALL_SWITCHES=full;
        typo=0x13: {NODE03}=full, 0x0002c90300ffff00=full;
        jumbo=0x14,ipoib,mtu=5: {NODE01}=full, {NODE02}=full;
        fast=0x15,ipoib,mtu=3: {NODE01}=full, {NODE04}=full;
    """) as lab:
        cases, notes = check(lab)
        keyless, keyless_notes = check(lab, trusted=False)
    mute = cases["fabric.partitions.full_member"]
    assert found(mute) == ("warning", {("no full member", "partition 0x0011"),
                                       ("no full member", "partition 0x0012")})
    assert NODE02 in mute["findings"][0]["actual"]
    lone = cases["fabric.partitions.lone_member"]
    assert found(lone) == ("warning", {("only one host", "partition 0x0013")})
    assert NODE03 in lone["findings"][0]["actual"]
    assert {(each["symptom"], each["object"].split()[0], each["expected"].split()[-1])
            for each in cases["fabric.ipoib.joinable"]["findings"]
            if not each["expected"].endswith("0x7fff")} == {
        ("MTU is below the group's", '"node02', "0x0014"),
        ("rate is below the group's", '"node04', "0x0015")}
    assert found(cases["fabric.partitions.paths"]) == ("pass", set())
    assert not [note for note in notes if note.startswith("Not checked")]

    assert keyless["fabric.partitions.full_member"]["verdict"] == "skipped"
    assert any("the partitions that this port is not in" in note for note in keyless_notes)


def test_mistakes_in_the_qos_tables(tmp_path):
    with lab_with(tmp_path, f"""
        sound=0x10,ipoib,sl=1: {PAIR};
        dropped=0x11,ipoib,sl=2: {PAIR};
        unshown=0x12,sl=3: {PAIR};
        starved=0x13,sl=4: {PAIR};
    """, """qos TRUE
qos_ca_sl2vl 0,1,1,3,2,5,6,7,0,0,0,0,0,0,0,15
qos_swe_sl2vl 0,1,15,15,2,5,6,7,0,0,0,0,0,0,0,15
qos_vlarb_high 0:4
qos_vlarb_low 1:4,2:0,3:4
""") as lab:
        for flags in ((), ("--no-routes",)):
            cases, _ = check(lab, *NEW_RULES, *flags)
            dropped = "an SL in use maps to VL 15"
            lanes = cases["fabric.qos.lanes"]
            assert found(lanes) == ("fail", {(dropped, "SL 2"), (dropped, "partition 0x0012")})
            by_sl, by_partition = lanes["findings"]
            assert by_sl["affected"] == ["partition 0x0011"] and "leaf1" in by_sl["actual"]
            assert "SL 2, 3, 15" in by_partition["actual"]
            weights = cases["fabric.qos.weights"]
            assert found(weights) == ("fail", {("a VL in use has no weight", "SL 4")})
            assert weights["findings"][0]["affected"] == ["partition 0x0013"]
            assert found(cases["fabric.partitions.paths"]) == ("pass", set())


@pytest.fixture(scope="module")
def qos():
    with Lab("--fabric", "qos") as lab:
        yield lab


@pytest.mark.parametrize("fault, name, verdict, symptom", [
    ("no-full-member", "partitions.full_member", "warning", "no full member"),
    ("lone-member", "partitions.lone_member", "warning", "only one host"),
    ("partitions-pathless", "partitions.paths", "warning", "no path between members"),
    ("partitions-filtered", "partitions.enforcement", "fail", "a switch port drops the partition"),
    ("sls-dropped", "qos.lanes", "fail", "an SL in use maps to VL 15"),
    ("vl-not-operational", "qos.lanes", "fail",
     "an SL in use maps to a VL that is not operational"),
    ("no-weights", "qos.weights", "fail", "a VL in use has no weight"),
])
def test_each_check_passes_until_its_fault(qos, fault, name, verdict, symptom):
    name = f"fabric.{name}"
    qos.control("fault")
    assert found(check(qos, "--filter", name)[0][name]) == ("pass", set())
    qos.control("fault", f"fabric.{fault}")
    case = check(qos, "--filter", name)[0][name]
    assert (case["verdict"], {each["symptom"] for each in case["findings"]}) == (verdict, {symptom})


@pytest.mark.parametrize("fabric, unseen", [("demo", "0x0230"), ("full", "0x1020"),
                                            ("limited", "0x0120")])
def test_what_is_hidden_is_said_and_is_no_finding(fabric, unseen):
    with Lab("--fabric", fabric) as lab:
        cases, notes = check(lab, *NEW_RULES, "--filter", "fabric.ipoib.parameters")
    assert {case["verdict"] for case in cases.values()} == {"pass", "skipped"}
    assert any(note.startswith("Not checked") and unseen in note for note in notes)
