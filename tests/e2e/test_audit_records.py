"""The checks of health, on the record of a sound fabric that is edited into each one's fault."""

import json

import pytest
from conftest import run_ibconform
from inventories import load_valid, node_named
from random_fabrics import Fabric
from remedies import guid, site

ZERO = f"{0:#018x}"
# At the rate of the links. h3 to h5 hang from sw0, and h6 to h8 from sw1.
PARTITIONS = ("Default=0x7fff,ipoib,rate=7:ALL=full;\n"
              f"team=0x0021,defmember=full:{guid(4)},{guid(7)};\n")


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    fabric = Fabric([3, 3], [(0, 1), (0, 1)])
    with site(tmp_path_factory.mktemp("sound"), fabric, partitions=PARTITIONS) as it:
        return it.lab.snapshot("fabric.json").read_text()


def audit(folder, record, *checks):
    (folder / "record.json").write_text(json.dumps(record))
    filters = [word for check in checks for word in ("--filter", check)]
    result = run_ibconform("audit", "record.json", *filters, "--json", "audit.json", cwd=folder)
    assert result.returncode in (0, 1), result.stdout + result.stderr
    return result.returncode, load_valid(folder / "audit.json", "results")["cases"]


def edited(snapshot, edit):
    record = json.loads(snapshot)
    edit(record)
    return record


def only_finding(folder, record, check, verdict, symptom):
    status, (case,) = audit(folder, record, check)
    assert (case["verdict"], status) == (verdict, int(verdict == "fail"))
    (finding,) = case["findings"]
    assert finding["symptom"] == symptom and finding["remedy"]
    return finding


def port_of(record, name, number=1):
    return next(port for port in node_named(record, name)["ports"] if port["port"] == number)


def socket_of(record, host):
    """The switch port that it is plugged into."""
    port = port_of(record, host)
    switch = next(node for node in record["nodes"] if node["guid"] == port["peer"])
    return port_of(record, switch["name"], port["peer_port"])


def set_fields(record, pool, owner, **fields):
    """Gives a node or a port settings of its own, as like ones share theirs."""
    member = "switch_settings" if pool == "switch_settings" else "settings"
    name = f"{len(record[pool]):08x}"
    record[pool][name] = record[pool][owner[member]] | fields
    owner[member] = name


def with_port(host, **fields):
    return lambda record: port_of(record, host).update(fields)


def with_group(**fields):
    return lambda record: record["groups"][0].update(fields)


def with_switch(name, **fields):
    return lambda record: set_fields(record, "switch_settings", node_named(record, name), **fields)


def zero_node_guid(record):
    node_named(record, "h5")["guid"] = socket_of(record, "h5")["peer"] = ZERO


def standby_at(priority):
    def edit(record):
        record["sms"][0]["priority"] = 7
        record["sms"].append({"port_guid": guid(5), "priority": priority, "state": "standby"})
    return edit


def with_keys(count, table=128, switch_table=64, enforced=1):
    """h5 holds that many keys, and these are the sizes of its table and its switch port's."""
    def edit(record):
        port_of(record, "h5")["pkeys"] += [f"{0x8100 + each:#06x}" for each in range(count - 1)]
        set_fields(record, "node_settings", node_named(record, "h5"), PartitionCap=table)
        with_switch("sw0", PartitionEnforcementCap=switch_table)(record)
        set_fields(record, "port_settings", socket_of(record, "h5"),
                   PartitionEnforcementInbound=enforced, PartitionEnforcementOutbound=enforced)
    return edit


def cannot_enforce(record):
    with_switch("sw1", PartitionEnforcementCap=0)(record)
    for host in ("h6", "h7", "h8"):
        set_fields(record, "port_settings", socket_of(record, host),
                   PartitionEnforcementInbound=0, PartitionEnforcementOutbound=0)


def slow_trunk(record):
    for switch in ("sw0", "sw1"):
        port_of(record, switch, 2)["speed"] = "SDR"


def ports_named(finding):
    return {(each["name"].split()[0], each.get("port"))
            for subject in finding["subjects"] for each in subject if "name" in each}


H5, SW1 = {("h5", 1)}, {("sw1", None)}
FAULTS = [
    ("fabric.guids", "fail", "duplicate port GUID", {("h5", None)}, with_port("h5", guid=guid(4))),
    ("fabric.guids", "fail", "zero GUID", {("h5", None)}, zero_node_guid),
    ("fabric.master.priority", "warning", "a standby outranks the master", H5, standby_at(8)),
    # Eight ports have a LID, and LID 0 takes an entry too.
    ("fabric.capacity.lids", "warning", "nearly all unicast LIDs are in use", SW1,
     with_switch("sw1", LinearFDBCap=10)),
    ("fabric.capacity.lids", "warning", "every unicast LID is in use", SW1,
     with_switch("sw1", LinearFDBCap=9)),
    ("fabric.capacity.pkeys", "warning", "nearly all P_Key entries are in use", H5,
     with_keys(9, table=10)),
    ("fabric.capacity.pkeys", "warning", "every P_Key entry is in use", H5,
     with_keys(10, table=10)),
    ("fabric.capacity.enforcement", "warning", "nearly all enforcement entries are in use", H5,
     with_keys(9, switch_table=10)),
    ("fabric.capacity.enforcement", "warning", "every enforcement entry is in use", H5,
     with_keys(10, switch_table=10)),
    ("fabric.partitions.enforcement", "fail", "too many partitions to enforce", H5,
     with_keys(11, switch_table=10, enforced=0)),
    ("fabric.partitions.enforcement", "warning", "partitions are not enforced", H5,
     with_keys(1, enforced=0)),
    ("fabric.partitions.enforcement", "warning", "a switch cannot enforce partitions",
     {("h6", 1), ("h7", 1), ("h8", 1)}, cannot_enforce),
    ("fabric.links.parallel", "warning", "slower than a parallel cable", {("sw0", 2), ("sw1", 2)},
     slow_trunk),
    ("fabric.ipoib.parameters", "fail", "P_Key is unusable", set(), with_group(pkey="0x8021")),
    ("fabric.ipoib.parameters", "fail", "MTU is unusable", set(), with_group(mtu="MTU code 0")),
    ("fabric.ipoib.parameters", "fail", "Rate is unusable", set(), with_group(gbps="rate code 0")),
    ("fabric.ipoib.rate", "warning", "slower than all its hosts", set(), with_group(gbps=10)),
]


def test_the_sound_record_has_no_finding(snapshot, tmp_path):
    status, cases = audit(tmp_path, json.loads(snapshot), "fabric.*", "route.*")
    assert status == 0 and not [each for case in cases for each in case["findings"]]
    # A record can fail fabric.partitions.enforcement, but lacks the keys that would pass it.
    assert {case["check"] for case in cases if case["verdict"] != "pass"} == {
        "fabric.partitions.enforcement", "fabric.capacity.guids", "fabric.capacity.mlids",
        "fabric.qos.lanes", "fabric.qos.weights", "route.balance", "route.switches"}


@pytest.mark.parametrize("check, verdict, symptom, ports, edit", FAULTS,
                         ids=[f"{check}: {symptom}" for check, _, symptom, *_ in FAULTS])
def test_a_fault_is_found_where_it_is(snapshot, tmp_path, check, verdict, symptom, ports, edit):
    finding = only_finding(tmp_path, edited(snapshot, edit), check, verdict, symptom)
    assert ports_named(finding) == ports
    assert ports or "ff12:401b:ffff::ffff:ffff" in finding["object"]


def test_a_zero_port_guid_is_found(snapshot, tmp_path):
    record = edited(snapshot, with_port("h5", guid=ZERO))
    finding = only_finding(tmp_path, record, "fabric.guids", "fail", "zero GUID")
    assert ports_named(finding) == {("h5", None)}


def test_a_host_that_is_left_alone_in_a_partition_is_named(snapshot, tmp_path):
    record = edited(snapshot, with_port("h7", pkeys=["0xffff"]))
    finding = only_finding(tmp_path, record, "fabric.partitions.lone_member", "warning",
                           "only one host")
    assert "0x0021" in finding["object"] and guid(4) in finding["actual"]


@pytest.mark.parametrize("check, edit", [
    ("fabric.master.priority", standby_at(7)),
    ("fabric.capacity.lids", with_switch("sw1", LinearFDBCap=11)),
    ("fabric.capacity.pkeys", with_keys(8, table=10)),
    ("fabric.capacity.enforcement", with_keys(8, switch_table=10)),
])
def test_a_record_just_short_of_a_fault_passes(snapshot, tmp_path, check, edit):
    _, (case,) = audit(tmp_path, edited(snapshot, edit), check)
    assert case["verdict"] == "pass"
