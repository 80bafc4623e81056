"""The real program on a real kernel: SA traffic through ib_umad, and ping against rping.

The guest boots once, runs every script below, and the tests read what each left.
"""

import ipaddress
import json
import re
import shlex
import shutil
from xml.etree import ElementTree

import pytest
from conftest import BUILD, PROGRAM, Lab
from guest import Guest
from recorder import HELPERS, record

PORT = "/sys/class/infiniband/rxe0/ports/1"
KEY = "--smkey-file /key"
# Only requests that the responder drops on purpose may time out, however slow the guest is.
PATH_RECORD = "0035"
PATIENT = f"{KEY} -t 30000"

# Each runs in the lab, where OpenSM's answers are recorded, and then in the guest.
RECORDED = {
    "transport": "transport_tests --gtest_output=json:results.json",
    "snapshot": f"ibconform snapshot {PATIENT} -o fabric.json",
    "read": f"ibconform run {PATIENT} --filter 'node.*' --filter 'multipath.*' --json results.json",
    "events": f"ibconform run {PATIENT} --writes --filter report.group "
              "--filter report.acknowledged --json results.json",
}


def replay(recording, command=None, mood="calm"):
    return f"responder /recordings/{recording}/mads {mood} {command or RECORDED[recording]}"


def as_lab_port(script):
    """With the lab port's attributes, and its demand for a GRH, rxe0 is like a virtual function."""
    return f"mount -o bind /recordings/snapshot/port {PORT}\n{script}\n" + (
        f"status=$?; umount {PORT}; exit $status"
    )


def sa_scripts(sa_gid):
    snapshot = f"ibconform snapshot {KEY} -o fabric.json"
    by_gid = f"--sa-gid fd00::1 --gid-index $(grep -l ^fd00 {PORT}/gids/* | sed 's,.*/,,')"
    posing = {
        **{name: replay(name) for name in RECORDED},
        "moody": replay("snapshot", f"{snapshot} -t 5000", "moody"),
        "silent": replay("snapshot", f"{snapshot} -t 200", "silent"),
        "no-sa": f"{snapshot} -t 200",
        "no-permission": "su nobody -c 'ibconform run'",
    }
    return {
        "setup": f"ip -6 addr add {sa_gid}/64 dev dummy0",
        "ethernet": "ibconform run",
        "sa-gid": f"address=\"{by_gid}\"\n" + as_lab_port(
            replay("snapshot", RECORDED["snapshot"] + " $address")),
        **{name: as_lab_port(script) for name, script in posing.items()},
    }


def pair(ours, peer):
    """Our exit status is the script's. A peer that outlives us by long is a stuck rping."""
    return (f"(timeout 100 sh -c '{peer}' >peer-output 2>&1; echo $? >peer-status) &\n"
            f"{ours}; status=$?; wait; exit $status")


def ping_scripts():
    ours = "ibconform ping --json results.json --wait 90 -t 60000"
    client, server = f"{ours} 192.0.2.1", f"{ours} --server"
    listening = "until grep -q Listening output; do sleep 0.1; done;"
    scripts = {
        "to-rping": pair(f"{client} -n 70 --junit results.xml", "rping -s -a 192.0.2.1 -v"),
        "to-rping-large": pair(f"{client} -n 3 -S 65535", "rping -s -a 192.0.2.1 -S 65535"),
        "from-rping": pair(server, f"{listening} rping -c -a 192.0.2.1 -C 70 -V"),
        "from-rping-large": pair(server, f"{listening} rping -c -a 192.0.2.1 -C 3 -S 65535 -V"),
        "to-ourselves": pair(f"{ours} fd00::1 -I fd00::1 -p 9", "ibconform ping -s fd00::1 -p 9"),
        "no-server": "ibconform ping --json results.json 192.0.2.1",
        "no-route": "ibconform ping --json results.json 198.51.100.1",
        "no-client": "ibconform ping --json results.json --server --wait 1",
        "interrupted": f"{server} & {listening} kill -TERM $!; wait $!",
    }
    for defect in ("damages", "skips-write", "leaves", "stalls"):
        command = client.replace("60000", "3000") if defect == "stalls" else client
        scripts[f"server-{defect}"] = pair(
            f"{command} -n 5", f"bad_ping_peer server-{defect} 192.0.2.1 7174")
    for defect in ("damages", "bad-read-key", "bad-write-key", "offers-4-gib"):
        scripts[f"client-{defect}"] = pair(server, f"bad_ping_peer client-{defect} 192.0.2.1 7174")
    return scripts


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    with Lab() as lab:
        shutil.copy(lab.key_file, folder / "key")
        for name, command in RECORDED.items():
            argv = shlex.split(command.replace("/key", str(lab.key_file)))
            result = record(lab, folder / name, *argv)
            (folder / name / "output").write_text(result.stdout + result.stderr)
    return folder


@pytest.fixture(scope="module")
def guest(tmp_path_factory, recordings):
    machine = Guest(tmp_path_factory.mktemp("guest"), BUILD / "unpacked")
    machine.add_program(PROGRAM)
    for name in ("transport_tests", "responder", "bad_ping_peer"):
        machine.add_program(HELPERS / name)
    machine.add(recordings / "key", "key")
    shutil.copytree(recordings, machine.root / "recordings")
    own_gid = ipaddress.ip_address((recordings / "snapshot/port/gids/0").read_text().strip())
    well_known_sa_gid = ipaddress.ip_address(int(own_gid) >> 64 << 64 | 0x0200_0000_0000_0002)
    return machine.run({**sa_scripts(well_known_sa_gid), **ping_scripts()})


def served(outcome, event):
    """The (method, length) of each MAD that the responder dealt with in this way."""
    lines = [line.split() for line in outcome.text("served").splitlines()]
    return [(words[-2], int(words[-1])) for words in lines if words[0] == event]


def verdicts(results):
    return {case["name"]: case["verdict"] for case in results["cases"]}


def case(outcome, name):
    return next(each for each in outcome.json()["cases"] if each["name"] == name)


def ended(outcome, status):
    assert outcome.status == status, outcome.output
    return outcome


def test_the_transport_tests_pass_on_the_shim(recordings):
    results = json.loads((recordings / "transport/results.json").read_text())
    assert results["tests"] > 0
    assert results["failures"] == 0, (recordings / "transport/output").read_text()


def test_the_transport_tests_pass_on_the_kernel(guest):
    outcome = ended(guest["transport"], 0)
    assert outcome.json()["tests"] > 0
    assert not served(outcome, "unrecorded")
    assert served(outcome, "acknowledged") == [("ReportResp", 256)]


@pytest.mark.parametrize("name", ["snapshot", "sa-gid", "moody"])
def test_a_snapshot_through_the_kernel_is_the_labs(guest, recordings, name):
    outcome = ended(guest[name], 0)
    # Only an SA that loses a request is asked for a path, to see that it is not locked.
    unrecorded = re.findall(r"^unrecorded \w{32}(\w{4})", outcome.text("served"), re.MULTILINE)
    assert set(unrecorded) <= ({PATH_RECORD} if name == "moody" else set())
    assert max(length for _, length in served(outcome, "answered")) > 10 * 256
    assert outcome.text("fabric.json") == (recordings / "snapshot/fabric.json").read_text()


def test_the_moody_sa_was_busy_and_lost_requests(guest):
    assert served(guest["moody"], "busy")
    assert served(guest["moody"], "lost")


@pytest.mark.parametrize("name", ["read", "events"])
def test_checks_through_the_kernel_reach_the_labs_verdicts(guest, recordings, name):
    outcome = ended(guest[name], 0)
    assert not served(outcome, "unrecorded")
    assert verdicts(outcome.json()) == verdicts(
        json.loads((recordings / name / "results.json").read_text()))


def test_those_checks_met_empty_tables_get_multi_and_reports(guest):
    answers = served(guest["read"], "answered")
    assert ("GetTableResp", 56) in answers
    assert any(method == "GetMultiResp" and length > 56 for method, length in answers)
    assert served(guest["events"], "acknowledged")
    assert not served(guest["events"], "unacknowledged")


@pytest.mark.parametrize("name, cause", [
    ("silent", "is silent"),
    ("no-sa", "is silent"),
    ("no-permission", "No permission to open port rxe0/1"),
    ("ethernet", "is Ethernet, not InfiniBand"),
])
def test_what_cannot_be_tested_says_why(guest, name, cause):
    assert cause in ended(guest[name], 3).output


@pytest.mark.parametrize("name, done", [
    ("to-rping", "70 pings of 64 bytes"),
    ("from-rping", "70 pings of 64 bytes"),
    ("to-rping-large", "3 pings of 65535 bytes"),
    ("from-rping-large", "3 pings of 65535 bytes"),
    ("to-ourselves", "100 pings of 64 bytes with fd00::1"),
])
def test_ping_moves_data(guest, name, done):
    outcome = ended(guest[name], 0)
    assert outcome.text("peer-status") == "0\n", outcome.text("peer-output")
    assert verdicts(outcome.json()) == dict.fromkeys(
        ["ping.connect", "ping.payload", "ping.read", "ping.write"], "pass")
    assert done in outcome.output
    assert "RDMA READ latency" in outcome.output and "RDMA WRITE latency" in outcome.output


def test_rping_reads_our_payload_and_junit_is_written(guest):
    outcome = guest["to-rping"]
    assert "rdma-ping-69: LMNOPQ" in outcome.text("peer-output")
    assert len(ElementTree.parse(outcome.folder / "results.xml").findall(".//testcase")) == 4


@pytest.mark.parametrize("name, check, ping, actual", [
    ("server-damages", "ping.payload", 3, "at byte 40"),
    ("server-skips-write", "ping.payload", 3, "ffffffffffffffff at byte 0"),
    ("client-damages", "ping.payload", 1, "at byte 40"),
    ("client-bad-read-key", "ping.read", 1, "remote access error"),
    ("client-bad-write-key", "ping.write", 1, "remote access error"),
    ("client-offers-4-gib", "ping.read", 1, "4294967295 bytes"),
])
def test_ping_finds_a_bad_transfer(guest, name, check, ping, actual):
    outcome = ended(guest[name], 1)
    assert [each for each, verdict in verdicts(outcome.json()).items() if verdict == "fail"] == [
        check]
    (finding,) = case(outcome, check)["findings"]
    assert finding["request"].endswith(f"of ping {ping}")
    assert actual in finding["actual"]


@pytest.mark.parametrize("name, check, reason", [
    ("no-server", "ping.connect", "nothing listens there"),
    ("no-route", "ping.connect", "no RDMA adapter reaches that address"),
    ("no-client", "ping.connect", "no client came in 1 s"),
    ("interrupted", "ping.connect", "interrupted"),
    ("server-leaves", "ping.read", "the peer disconnected"),
    ("server-stalls", "ping.read", "no answer in 3000 ms"),
])
def test_ping_without_a_peer_could_not_test(guest, name, check, reason):
    assert reason in case(ended(guest[name], 3), check)["reason"]


@pytest.mark.parametrize("argv", [[], ["-s", "-S", "64"], ["x", "-S", "65536"], ["x", "-n", "0"]])
def test_ping_refuses_bad_usage(ibconform, argv):
    assert ibconform("ping", *argv).returncode == 2
