"""A live fabric, or a record of it, against the files that a site keeps for its SM."""

import os
import re
import signal
import time

import pytest
from conftest import BUILD, DEADLINE, Lab, run
from random_fabrics import Fabric
from remedies import cures, guid, site

DEFAULT = f"Default=0x7fff,ipoib: ALL=limited, SELF=full, {guid(3)}=full, {guid(4)}=full;\n"
RED = f"red=0x21,ipoib,defmember=full: {guid(3)}, {guid(4)}, {guid(5)}, {guid(6)};\n"
BLUE = f"blue=0x22,ipoib,mtu=5,defmember=full: {guid(7)}, {guid(8)};\n"
TENANTS = DEFAULT + RED + BLUE
SECRET = "0x5ec2e75ec2e7"
OPTIONS = (f"sa_key {SECRET}\nsm_key {SECRET}\nsubnet_timeout 17\nlmc 1\nqos TRUE\n"
           "qos_policy_file policy\nqos_sl2vl 0,1,2,3,0,1,2,3,0,1,2,3,0,1,2,3\nsweep_interval 30\n")
POLICY = "qos-ulps\ndefault: 0\niser: 2\nend-qos-ulps\n"


def tenant_site(folder, *flags):
    (folder / "policy").write_text(POLICY)
    return site(folder, Fabric([3, 3], [(0, 1)]), *flags, options=OPTIONS, partitions=TENANTS)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """No test may change it."""
    with tenant_site(tmp_path_factory.mktemp("site"), "--log-requests") as running:
        yield running.lab


def flags_for(lab, options=None, partitions=None):
    flags = []
    for flag, text in (("opensm-config", options), ("partitions", partitions)):
        if text is not None:
            (lab.cwd / f"git.{flag}").write_bytes(text.encode())
            flags += [f"--{flag}", f"git.{flag}"]
    return flags


class Judged:
    def __init__(self, lab, *flags, options=None, partitions=None, **how):
        result, results = lab.run_json("--filter", "config.*", "--rate", 100000, *flags,
                                       *flags_for(lab, options, partitions), **how)
        self.status = result.returncode
        self.text = " ".join((result.stdout + result.stderr).split())
        self.cases = {case["name"]: case for case in (results or {"cases": []})["cases"]}
        self.findings = [each for case in self.cases.values() for each in case["findings"]]
        self.all_said = self.text + str(results)

    def with_verdict(self, verdict):
        return {name for name, case in self.cases.items() if case["verdict"] == verdict}


@pytest.mark.parametrize("source", [[], ["--hardware"]])
@pytest.mark.parametrize("command", ["run", "audit"])
def test_a_fabric_passes_its_own_files_and_no_key_is_told(lab, command, source):
    before = len(lab.requests())
    judged = Judged(lab, "--strict", *source, options=OPTIONS, partitions=TENANTS, command=command)
    assert judged.status == 0, judged.text
    assert judged.with_verdict("pass") >= {
        f"config.{name}" for name in ("pkeys", "groups", "ports", "links", "switches", "paths",
                                      "enforcement", "speeds", "qos.sl2vl", "qos.vlarb")}
    assert "sweep_interval" in judged.all_said
    assert SECRET[2:] not in judged.all_said and str(int(SECRET, 16)) not in judged.all_said
    assert {each["method"] for each in lab.requests()[before:]} <= {0x01, 0x12}


@pytest.mark.parametrize("old, new, hosts, partition, expected, actual", [
    (f", {guid(5)}, {guid(6)};", ";", "h[5-6]", "0x0021 (red)", "no member", "a full member"),
    (f"{guid(8)};", f"{guid(8)}, {guid(6)};", "h6", "0x0022 (blue)", "a full member", "no member"),
    (f"{guid(8)};", f"{guid(8)}=limited;", "h8", "0x0022 (blue)", "a limited member",
     "a full member"),
    (BLUE, "", "h[7-8]", "0x0022", "no member", "a full member"),
])
@pytest.mark.parametrize("source", ["sa", "hardware", "record"])
def test_a_difference_names_hosts_partition_and_membership(lab, source, old, new, hosts, partition,
                                                           expected, actual):
    flags = {"sa": [], "hardware": ["--hardware"]}.get(source)
    judged = Judged(lab, *(flags if flags is not None else [lab.snapshot("record.json")]),
                    partitions=TENANTS.replace(old, new), command="audit")
    (finding,) = judged.findings
    assert judged.status == 1
    assert (finding["expected"], finding["actual"]) == (f"{expected}, by git.partitions", actual)
    assert hosts in judged.text and f"partition {partition}" in judged.text
    assert "the fabric differs from the SM's files" in judged.text and "qualify" not in judged.text


@pytest.mark.parametrize("line, check", [
    ("subnet_timeout 9", "ports"), ("lmc 0", "ports"),
    ("subnet_prefix 0xfe80000000000001", "ports"),
    ("max_op_vls 2", "links"), ("leaf_vl_stall_count 3", "links"), ("force_link_speed 1", "speeds"),
    ("packet_life_time 9", "switches"), ("part_enforce in", "enforcement"),
    ("qos FALSE", "qos.sl2vl"),
    ("qos_ca_sl2vl 1", "qos.sl2vl"), ("qos_swe_vlarb_low 0:9", "qos.vlarb"),
])
def test_an_option_that_the_fabric_does_not_follow_fails(lab, line, check):
    judged = Judged(lab, options=f"{OPTIONS}{line}\n")
    assert judged.status == 1 and f"config.{check}" in judged.with_verdict("fail")
    assert f"by {line.split()[0]} in git.opensm-config" in judged.text


def test_the_key_at_index_0_is_compared(lab):
    (finding,) = Judged(lab, partitions=TENANTS.replace("0x22,", "0x22,indx0,")).findings
    assert finding["symptom"] == "the P_Key at index 0 is wrong" and "blue" in finding["expected"]


def test_what_was_not_given_is_not_taken_for_the_default(lab):
    only_partitions = Judged(lab, "--strict", partitions=TENANTS)
    assert only_partitions.status == 0
    assert only_partitions.with_verdict("pass") == {"config.pkeys", "config.groups"}
    only_options = Judged(lab, "--strict", options=OPTIONS)
    assert only_options.status == 0
    assert {"config.pkeys", "config.groups"} <= only_options.with_verdict("skipped")
    assert "--partitions" in only_options.text


def test_a_file_that_the_options_name_is_looked_for_beside_them_or_said_to_be_absent(lab):
    absent = Judged(lab, options=OPTIONS + "qos_policy_file /on/the/sm/qos.conf\n")
    assert absent.status == 0 and "config.paths" in absent.with_verdict("skipped")
    assert "/on/the/sm/qos.conf" in absent.text
    (lab.cwd / "other.conf").write_text(POLICY.replace("iser: 2", "iser: 3"))
    beside = Judged(lab, options=OPTIONS + "qos_policy_file /on/the/sm/other.conf\n")
    assert beside.status == 1 and "SL 3 for ServiceID 0x1060cbc" in beside.text


def test_without_the_key_partitions_cannot_be_judged(lab):
    judged = Judged(lab, partitions=TENANTS, trusted=False)
    assert judged.status == 3 and "SA key" in judged.text
    assert Judged(lab, "--hardware", partitions=TENANTS, trusted=False).status == 0


@pytest.mark.parametrize("files, words", [
    ({"partitions": TENANTS.replace("\n", "\r\n")}, "git.partitions:1: .* CRLF"),
    ({"partitions": "\ufeff# ours\n" + TENANTS}, "git.partitions:1: .* byte-order mark"),
    ({"partitions": TENANTS + "x=5: h3;\n"}, "git.partitions:4: a member is neither"),
    ({"partitions": ""}, "defines no partition"),
    ({"options": ""}, "the file is empty"),
    ({"options": TENANTS}, "git.opensm-config:1: OpenSM cannot read"),
    ({"options": "from,to\ngpu1 mlx5_0,leaf1\n"}, "git.opensm-config:1: OpenSM cannot read"),
    ({"options": OPTIONS.replace("\n", "\r")}, "git.opensm-config:1: .* CR line ends"),
])
def test_a_file_that_opensm_makes_nothing_of_is_bad_input(lab, files, words):
    judged = Judged(lab, **files)
    assert judged.status == 2 and re.search(words, judged.text), judged.text
    assert SECRET[2:] not in judged.text


def test_a_line_that_opensm_misreads_is_named(lab):
    judged = Judged(lab, options=f"{OPTIONS}sm_key={SECRET}\n{SECRET}\n")
    assert judged.status == 0 and "2 lines of git.opensm-config" in judged.text
    assert SECRET[2:] not in judged.all_said


def reread_options(lab, text):
    """As an operator does it: edits the SM's file, and sends it SIGHUP."""
    def sweeps():
        return (lab.folder / "sm.log").read_text().count("SUBNET UP")

    before, deadline = sweeps(), time.monotonic() + DEADLINE
    with open(lab.folder / "sm.conf", "a") as file:
        file.write(text)
    while sweeps() < before + 2:
        assert time.monotonic() < deadline
        os.kill(lab.sm_pid, signal.SIGHUP)
        time.sleep(0.1)


@cures("add that option to opensm.conf")
@pytest.mark.parametrize("line, restarts",
                         [("subnet_timeout 9\nqos_ca_sl2vl 1", False), ("lmc 2", True)])
def test_the_remedies_for_options_cure(tmp_path, line, restarts):
    with tenant_site(tmp_path) as running:
        silent = Judged(running.lab, options=OPTIONS.replace("subnet_timeout 17\n", ""))
        assert silent.status == 0 and "config.ports" in silent.with_verdict("warning")
        assert "add that option" in silent.findings[0]["remedy"]
        assert Judged(running.lab, "--strict", options=OPTIONS).status == 0

        options = f"{OPTIONS}{line}\n"
        (remedy,) = {each["remedy"] for each in Judged(running.lab, options=options).findings}
        assert ("restart the SMs" in remedy, "SIGHUP" in remedy) == (restarts, not restarts)
        if not restarts:
            reread_options(running.lab, f"{line}\n")
        running.follow(remedy, "config.*", *flags_for(running.lab, options), options=f"{line}\n")


@pytest.mark.parametrize("old, new", [
    (f"{guid(8)};", f"{guid(8)}, {guid(6)};"), ("mtu=5", "mtu=4")])
def test_the_remedy_for_an_sm_that_has_not_read_the_partition_file_cures(tmp_path, old, new):
    with tenant_site(tmp_path) as running:
        flags = flags_for(running.lab, partitions=TENANTS.replace(old, new))
        running.follow(running.remedy("config.*", *flags), "config.*", *flags, gains_keys=True,
                       partitions=TENANTS.replace(old, new))


@cures("Write the port's GUID in its place", "Take the host out of partitions")
def test_the_remedies_for_a_node_guid_and_a_full_table_cure(tmp_path):
    node = f"{int(guid(8), 16) - 1:#018x}"
    crowd = "".join(f"p{key}={key}: {guid(7)};\n" for key in range(0x100, 0x180))
    with tenant_site(tmp_path) as running:
        for wrong, words in ((TENANTS.replace(guid(8), node), "port's GUID"),
                             (TENANTS + crowd, "out of partitions")):
            running.change(partitions=wrong, restart=False)
            remedy = running.remedy("config.pkeys", "--partitions", "partitions")
            assert words in remedy
            running.follow(remedy, "config.pkeys", "--partitions", "partitions", gains_keys=True,
                           gives_up=lambda key: 0x100 <= int(key, 16) < 0x180, partitions=TENANTS)


def test_the_remedy_for_a_line_that_opensm_reads_past_cures(tmp_path):
    lone = TENANTS.replace(f" {guid(7)}, {guid(8)};", f"\n {guid(7)},\n {guid(8)}\n;")
    with tenant_site(tmp_path) as running:
        running.change(partitions=lone, restart=False)
        remedy = running.remedy("config.pkeys", "--partitions", "partitions")
        assert "line 6" in remedy and "put `NONE` before its semicolon" in remedy
        running.change(partitions=lone.replace("\n;", "\nNONE;"), restart=False)
        assert running.run("config.pkeys", "--partitions", "partitions") == (0, [])


def test_the_m_key_is_compared_only_with_the_hardware_and_never_told(tmp_path):
    options = f"m_key {SECRET}\nm_key_protection_level 2\n"
    (tmp_path / "options").write_text(options)
    with Lab("--fabric", "plain", "--opensm-config", "options", cwd=tmp_path) as locked:
        hardware = ["--hardware", "--m-key-file", locked.mkey_file]
        assert Judged(locked, *hardware, options=options).status == 0
        other = options.replace(SECRET, f"{SECRET}1")
        by_sa, by_smps = (Judged(locked, *flags, options=other) for flags in ([], hardware))
    assert by_sa.status == 0 and "m_key" in by_sa.text
    assert by_smps.status == 1 and "M_Key is wrong" in by_smps.text
    assert SECRET[2:] not in by_sa.all_said + by_smps.all_said


def test_hosts_that_are_off_and_numbers_that_the_sm_chose_are_no_difference(tmp_path):
    with tenant_site(tmp_path) as running:
        chosen = f"late: {guid(5)}=both, {guid(6)};\n"
        running.change(partitions=f"{TENANTS}early: {guid(6)};\n{chosen}", restart=False)
        running.change(partitions=TENANTS + chosen, restart=False)
        for host in ("h7", "h8"):
            running.lab.control("unplug", host)
        judged = Judged(running.lab, "--strict", options=OPTIONS, partitions=TENANTS + chosen)
    assert judged.status == 0 and "config.pkeys" in judged.with_verdict("pass")
    assert guid(7) in judged.all_said and "without a P_Key" in judged.all_said


def test_routes_are_held_to_the_engine_that_the_options_name(tmp_path):
    ring = Fabric([1] * 6, [(each, (each + 1) % 6) for each in range(6)])
    (tmp_path / "roots").write_text(f"{ring.switches[0].guid:#x}\n")
    updn = "routing_engine updn\nroot_guid_file roots\n"
    with site(tmp_path, ring) as running:
        assert Judged(running.lab, options=updn).with_verdict("fail") == {"config.routing.updown"}
        absent = Judged(running.lab, options=updn.replace("roots", "/on/the/sm/root.conf"))
        assert absent.status == 0 and "/on/the/sm/root.conf" in absent.text
        running.change(updn)
        assert "config.routing.updown" in Judged(running.lab, options=updn).with_verdict("pass")


@pytest.mark.parametrize("fabric", ["plain", "modern"])
def test_a_real_partition_file_passes_beside_all_of_opensms_options(shared, fabric, tmp_path):
    root = BUILD / "opensm"
    libraries = next(root.glob("usr/lib/*-linux-*"))
    run(root / "usr/sbin/opensm", "-F", "/dev/null", "-c", tmp_path / "options", check=True,
        env={"LD_LIBRARY_PATH": str(libraries)})
    given = ["--opensm-config", "options", "--partitions", shared / "data/partitions-bentwire.conf"]
    with Lab("--fabric", fabric, *given, cwd=tmp_path) as running:
        judged = Judged(running, "--strict", *given)
    assert judged.status == 0 and "config.groups" in judged.with_verdict("pass"), judged.text
