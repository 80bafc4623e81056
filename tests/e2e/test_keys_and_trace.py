"""Keys stay secret, and tshark reads our requests as we meant them."""

import ipaddress
import json
import signal

import pytest
from conftest import Lab, run


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "full", "--log-requests") as running:
        yield running


@pytest.fixture(scope="module")
def outputs(lab):
    """Everything that a snapshot and a run at every level print or write."""
    lab.snapshot("inventory.json", "--trace", "snapshot.pcap")
    result = lab.ibconform(
        "run", "-v", "-t", "200", "--rate", "20000", "--disruptive",
        "--hardware", "--m-key-file", lab.mkey_file,
        "--inventory", "inventory.json", "--trace", "run.pcap",
        "--json", "run.json", "--junit", "run.xml", "--html", "run.html", check=True,
    )
    (lab.cwd / "console.txt").write_text(result.stdout + result.stderr)
    return lab.cwd


def spellings(key):
    yield from (key.to_bytes(8, order) for order in ("big", "little"))
    yield from (text.encode() for text in (f"{key:x}", f"{key:X}", str(key)))


def assert_no_key_in(paths, lab):
    keys = [int(path.read_text(), 0) for path in (lab.key_file, lab.mkey_file)]
    assert all(key > 1 << 48 for key in keys)
    for path in paths:
        content = path.read_bytes()
        assert content, path
        assert not any(each in content for key in keys for each in spellings(key)), path


def test_no_output_holds_a_key(lab, outputs):
    assert len(list(outputs.iterdir())) >= 7
    assert_no_key_in(outputs.iterdir(), lab)


def test_no_output_holds_a_key_that_the_sa_leaks(lab, tmp_path):
    faults = [
        line.split()[0]
        for line in lab.run("ibconform", "lab", "--list-faults", check=True).stdout.splitlines()
        if "M_Key" in line
    ]
    assert faults
    for fault in faults:
        lab.control("fault", fault)
        result = lab.ibconform(
            "run", "--filter", "port.*key*", "--filter", "port.*/M_Key", "--filter", "reply.*",
            "--trace", tmp_path / "run.pcap", "--json", tmp_path / "run.json",
        )
        lab.control("fault")
        (tmp_path / "console.txt").write_text(result.stdout + result.stderr)
        assert_no_key_in(tmp_path.iterdir(), lab)


def test_a_journal_holds_no_key(lab, tmp_path):
    process = lab.popen(
        "ibconform", "run", "--smkey-file", lab.key_file, "--writes", "--write-rate", "5",
        "--journal", tmp_path,
    )
    while not any("write" in path.read_text() for path in tmp_path.iterdir()):
        assert process.poll() is None
    assert_no_key_in(tmp_path.iterdir(), lab)
    process.send_signal(signal.SIGINT)
    process.communicate()


def test_a_wrong_key_is_sent_once_and_not_printed(lab):
    before = len(lab.requests())
    result = lab.ibconform("run", "--smkey", "0x1badc0de5eed1234", trusted=False)
    assert result.returncode == 3
    assert "key is probably wrong" in result.stdout + result.stderr
    assert "1badc0de" not in result.stdout + result.stderr
    keys = [request["key"] for request in lab.requests()[before:]]
    assert keys[0] == "zero" and len(keys) - keys.count("zero") == 1


@pytest.fixture(scope="module")
def requests(outputs):
    """The fields of each request of the run, as tshark decodes them."""
    # tshark decodes one segment at a time, and a GetMulti can have several.
    single = "infiniband.mad.method < 0x80 && infiniband.mad.method != 0x14"
    listing = run("tshark", "-r", outputs / "run.pcap", "-Y", single, "-T", "ek", check=True)
    packets = [json.loads(line).get("layers") for line in listing.stdout.splitlines()]
    assert not any("_ws_malformed" in packet for packet in packets if packet)
    return [
        {name.removeprefix("infiniband_infiniband_"): value for name, value in fields.items()}
        for fields in (packet["infiniband"] for packet in packets if packet)
    ]


def values(requests, field, mask_bit=None):
    """The values that tshark found in a field, in the requests that mask it."""
    found = set()
    for request in requests:
        if field in request:
            if mask_bit is None or int(request["sa_componentmask"], 0) >> mask_bit & 1:
                found.add(request[field] if ":" in request[field] else int(request[field], 0))
    return found


def test_tshark_finds_our_fields_where_we_put_them(lab, outputs, requests):
    own = json.loads((outputs / "run.json").read_text())["run"]
    gid = str(ipaddress.IPv6Address(0xFE80 << 112 | int(own["port_guid"], 0)))
    lid = lab.requests()[0]["lid"]
    assert gid in values(requests, "mcmemberrecord_portgid", 1)
    assert gid in values(requests, "pathrecord_sgid", 3)
    assert gid in values(requests, "informinforecord_subscribergid", 0)
    assert gid in values(requests, "linkrecord_servicegid", 1)
    assert lid in values(requests, "pathrecord_slid", 5) & values(requests, "linkrecord_fromlid", 0)
    assert int(own["port_guid"], 0) in values(requests, "nodeinfo_portguid", 8)
    for record, rate_bit, mtu_bit in [("mcmemberrecord", 9, 5), ("pathrecord", 19, 17)]:
        assert values(requests, f"{record}_rate", rate_bit) >= set(range(2, 25))
        assert values(requests, f"{record}_mtu", mtu_bit) >= set(range(1, 6))
        assert values(requests, f"{record}_rateselector", rate_bit - 1) == set(range(4))
    assert values(requests, "mcmemberrecord_joinstate", 16) >= {1, 2, 4, 8}
    assert values(requests, "informinfo_trapnumberdeviceid") >= {64, 65, 66, 67}
    assert values(requests, "sa_smkey") == {0}
