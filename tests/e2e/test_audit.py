"""`audit`, live and from files, and the checks of peers."""

import json
import re

import pytest
from conftest import Lab, run_ibconform
from inventories import load_valid, node_named
from random_fabrics import railed
from remedies import DEFAULT, cures, guid, site, star, with_flags

LIMITED = "Default=0x7fff,ipoib:ALL=limited,SELF=full,{}=full;\n"


def audit(folder, *argv):
    result = run_ibconform("audit", *argv, "--json", "audit.json", cwd=folder)
    assert result.returncode in (0, 1), result.stdout + result.stderr
    cases = load_valid(folder / "audit.json", "results")["cases"]
    return result, {case["check"]: case for case in cases}


def symptoms(case):
    return sorted(finding["symptom"] for finding in case["findings"])


def test_a_scan_shows_what_is_unlike_its_peers_in_every_report(tmp_path):
    fabric = railed(crossed=4, lacking=5, short_leaf=1)
    for name in ("localhost HCA-1", "MT4129 ConnectX7 Mellanox Technologies", *["twin mlx5_0"] * 2):
        fabric.add_adapter(name, fabric.switches[0])
    (tmp_path / "scan").write_text(fabric.topology())
    files = ("--junit", "a.xml", "--html", "a.html", "--prometheus", "a.prom")
    result, cases = audit(tmp_path, "scan", *files)
    assert result.returncode == 0 and "6 hosts (5 with 4 rails, 1 with 3)" in result.stdout
    assert symptoms(cases["peer.names"]) == ["duplicate name", "factory name", "host name not set"]
    found = {each["actual"]: each["remedy"]
             for check in ("peer.rails", "peer.uplinks") for each in cases[check]["findings"]}
    assert list(found) == ["gpu5 lacks mlx5_2",
                           "gpu4 has crossed rails: mlx5_2 on sw3, mlx5_3 on sw2",
                           "sw1 has 3 uplinks (1 of 2 to sw5)"]
    assert all(found.values())
    for report in ("a.xml", "a.html"):
        assert all(actual in (tmp_path / report).read_text() for actual in found)
    assert re.search(r'warnings.*check="peer.rails"} 1', (tmp_path / "a.prom").read_text())
    for check in ("route.hosts", "fabric.ipoib.joinable", "fabric.ports.active", "peer.sms"):
        assert cases[check]["verdict"] == "skipped"

    (tmp_path / "audit.json").rename(tmp_path / "known.json")
    assert audit(tmp_path, "scan", "--strict")[0].returncode == 1
    assert audit(tmp_path, "scan", "--strict", "--baseline", "known.json")[0].returncode == 0


def test_a_sound_scan_passes_strictly(tmp_path):
    (tmp_path / "scan").write_text(railed().topology())
    result, cases = audit(tmp_path, "scan", "--strict")
    assert result.returncode == 0
    assert {cases[f"peer.{each}"]["verdict"] for each in ("rails", "uplinks", "links")} == {"pass"}


def test_an_audit_that_can_judge_nothing_does_not_pass(tmp_path):
    (tmp_path / "scan").write_text(railed().topology())
    assert run_ibconform("audit", "scan", "--filter", "route.*", cwd=tmp_path).returncode == 3
    assert run_ibconform("audit", "scan", "--filter", "path.*", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize("live", [False, True], ids=["scan", "live"])
def test_the_faults_of_a_real_cluster_fit_one_screen(shared, tmp_path, live):
    topology = shared / "data/topologies/ndr-topograph.topo"
    if live:
        with Lab("--topology", topology, cwd=tmp_path) as lab:
            result = lab.ibconform("audit", "--rate", 100000, check=True)
    else:
        result, _ = audit(tmp_path, topology)
    screen = " ".join(result.stdout.split())
    assert len(result.stdout.splitlines()) <= 40
    for fault in ("b08-p1-dgx-08-c01 has crossed rails", "HCA-5 is missing from 10 hosts: a05-",
                  "IBLEAF-01-02 has 14 uplinks", "69 adapters have no host name"):
        assert fault in screen


@pytest.fixture(scope="module")
def recorded():
    with Lab("--fabric", "full", "--log-requests") as lab:
        lab.snapshot("fabric.json")
        yield lab


def test_a_record_is_judged_as_the_live_fabric_is(recorded):
    before = len(recorded.requests())
    _, live = recorded.run_json("--rate", 100000, command="audit")
    assert {each["method"] for each in recorded.requests()[before:]} <= {0x01, 0x12}
    _, cases = audit(recorded.cwd, "fabric.json")
    unjudged = set()
    for case in live["cases"]:
        own = cases[case["check"]]
        if own["verdict"] == "skipped" != case["verdict"]:
            unjudged.add(case["check"])
        elif case["check"] != "route.deadlock":  # Live, it also warns of the switches' own routes.
            assert (own["verdict"], symptoms(own)) == (case["verdict"], symptoms(case)), own
    assert unjudged == {"fabric.capacity.mlids", "fabric.capacity.guids", "route.balance",
                        "route.switches", "fabric.partitions.enforcement"}


def port_of(record, host):
    return node_named(record, host)["ports"][0]


def sms_on(record, *hosts, state="standby"):
    record["sms"] += [{"port_guid": port_of(record, host)["guid"], "priority": 10, "state": state}
                      for host in hosts]


@pytest.mark.parametrize("check, symptom, edit", [
    ("fabric.master.single", "a second master", lambda it: sms_on(it, "node01", state="master")),
    ("fabric.master.settled", "an SM is still discovering",
     lambda it: sms_on(it, "node01", state="discovering")),
    ("peer.sms", "SMs on many hosts", lambda it: sms_on(it, "node01", "node02")),
    ("fabric.lids", "duplicate LID", lambda it: port_of(it, "node01").update(lid=16)),
    ("fabric.ports.active", "a port with a link is not Active",
     lambda it: port_of(it, "node01").update(state="Init")),
    ("fabric.links.width", "narrower than both ends support",
     lambda it: port_of(it, "node01").update(width="1x")),
    ("fabric.links.speed", "slower than both ends support",
     lambda it: port_of(it, "node01").update(speed="EDR")),
    ("fabric.ipoib.group", "no broadcast group", lambda it: it.update(groups=[])),
    ("fabric.ipoib.joinable", "MTU is below the group's",
     lambda it: port_of(it, "node01").update(mtu=256)),
    ("fabric.partitions.full_member", "no full member",
     lambda it: port_of(it, "node01")["pkeys"].append("0x0777")),
    ("fabric.partitions.paths", "no path between members",
     lambda it: it["partitions"][0]["paths"][0].pop("path")),
    ("peer.pkeys.index", "held at different indexes",
     lambda it: [port_of(it, host)["pkeys"].append("0x8777") for host in ("node01", "node02")]),
    ("peer.settings", "LMC differs from its like", lambda it: port_of(it, "node01").update(lmc=1)),
    ("route.deadlock", "credit loop", lambda it: it["routing"].update(credit_loop="present")),
    ("route.hosts", "broken route", lambda it: it["routing"].update(
        broken=[{"from": port_of(it, "node01")["guid"], "to": port_of(it, "node02")["guid"]}])),
])
def test_a_fault_in_a_record_is_found(recorded, check, symptom, edit):
    record = json.loads((recorded.cwd / "fabric.json").read_text())
    sound = symptoms(audit(recorded.cwd, "fabric.json", "--filter", check)[1][check])
    edit(record)
    (recorded.cwd / "edited.json").write_text(json.dumps(record))
    case = audit(recorded.cwd, "edited.json", "--filter", check)[1][check]
    assert symptoms(case).count(symptom) > sound.count(symptom)
    assert all(finding["remedy"] for finding in case["findings"])


def test_a_record_shows_an_sl_that_is_dropped_or_starved(tmp_path):
    options = "qos TRUE\nqos_sl2vl 0,15,2" + ",0" * 13 + "\nqos_vlarb_low 0:4\nqos_vlarb_high 0:4\n"
    partitions = DEFAULT + "".join(f"p{sl}=0x{sl},ipoib,sl={sl}:ALL=full;\n" for sl in (1, 2))
    with site(tmp_path, star(*["4xEDR"] * 3), options=options, partitions=partitions) as it:
        it.lab.snapshot("fabric.json")
    _, cases = audit(tmp_path, "fabric.json")
    for check, sl in (("fabric.qos.lanes", "SL 1"), ("fabric.qos.weights", "SL 2")):
        assert [finding["object"] for finding in cases[check]["findings"]] == [sl]


def abilities(lab):
    """Keys, IPoIB and paths, as a host outside the partition records them."""
    lab.snapshot("now.json")
    record = json.loads((lab.cwd / "now.json").read_text())
    assert record["ipoib"] and all(each["paths"] for each in record["partitions"])
    keys = [sorted(port.get("pkeys", [])) for node in record["nodes"] for port in node["ports"]]
    return keys, record["ipoib"], record["partitions"]


@cures("set `indx0` in the flags")
def test_the_remedies_for_index_0_and_a_small_mtu_work(tmp_path):
    team = ",".join(guid(number) for number in (4, 5, 6))
    partitions = LIMITED.format(guid(3)) + f"team=0x0021,ipoib,defmember=full:{team};\n"
    with site(tmp_path, star(*["4xEDR"] * 5), "--host", guid(3), partitions=partitions) as it:
        assert "0x0021 (index 1)" in it.lab.ibconform("show", "h4", "h5").stdout
        assert "No traffic at P_Key index 0" in it.lab.ibconform("show", "h[4-6]").stdout
        for finding in it.run("peer.ipoib.mtu")[1]:
            partitions = with_flags(partitions, finding["remedy"])
        it.follow(finding["remedy"], "peer.ipoib.mtu", partitions=partitions)
        remedy = it.remedy("peer.pkeys.first")
        assert "set `indx0` in the flags of partition 0x0021" in remedy
        before = abilities(it.lab)
        it.change(partitions=partitions.replace("0x0021", "0x0021,indx0"))
        assert it.run("peer.pkeys.*") == (0, []) and abilities(it.lab) == before
