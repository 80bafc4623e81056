"""A candidate gets the user's files as they are, and whatever it does not follow is said."""

import hashlib
import json
import os
import re
from xml.etree import ElementTree

import pytest
from conftest import Lab, run_ibconform

CHECK = "rehearse.configuration"
BOM = "\ufeff"
DEFAULT = "Default=0x7fff,ipoib: ALL=full;\n"
NODE03, NODE03_PORT, ABSENT = "0x0002c90400000300", "0x0002c90400000301", "0x0002c904000fff01"
SPINE, KEY = "0x0002c90500000100", "5ec2e75ec2e7"
NET = """\
Switch 8 "S-0002c90500000100" # "spine"
[1] "S-0002c90500000200"[1]
[2] "S-0002c90500000300"[1]

Switch 8 "S-0002c90500000200" # "leaf1"
[2] "H-0002c90400000100"[1](2c90400000101)
[3] "H-0002c90400000200"[1](2c90400000201)

Switch 8 "S-0002c90500000300" # "leaf2"
[2] "H-0002c90400000300"[1](2c90400000301)

Ca 1 "H-0002c90400000100" # "node01"

Ca 1 "H-0002c90400000200" # "node02"

Ca 1 "H-0002c90400000300" # "node03"
"""
LEVELS = "qos-levels\nqos-level\nname: DEFAULT\nsl: 0\nend-qos-level\nend-qos-levels\n"
QOS = "qos TRUE\nqos_policy_file named\n"
UPDN = "routing_engine updn\nroot_guid_file named\n"


def port_group(guids):
    group = f"port-group\nname: a\nport-guid: {guids}\nend-port-group\n"
    return f"port-groups\n{group}end-port-groups\n"


def rehearse(folder, *flags, checks=CHECK, **files):
    """The finished command and its results. `files` are options, partitions and named."""
    for name, text in {"net": NET, **files}.items():
        (folder / name).write_bytes(text.encode())
    for name, flag in (("options", "--opensm-config"), ("partitions", "--partitions")):
        flags += (flag, name) if name in files else ()
    flags += ("--json", "out", "--filter", checks)
    result = run_ibconform("rehearse", "net", *flags, cwd=folder)
    return result, json.loads((folder / "out").read_text())


def problems(results):
    [case] = [case for case in results["cases"] if case["check"] == CHECK]
    return "\n".join(f"{each['object']}: {each['actual']}" for each in case.get("findings", []))


NOT_FOLLOWED = [
    ("options:2: .*no option routing_engin", {"options": "lmc 0\nrouting_engin ftree\n"}),
    ("no option root_guid_fle", {"options": "root_guid_fle /etc/roots\n"}),
    ("LMC.*lower case", {"options": "LMC 1\n"}),
    ("not an option, a space and a value: lmc", {"options": "lmc=1\n"}),
    ("expected numeric", {"options": "lmc one\n"}),
    ("Invalid Cached Option", {"options": "lmc 9\n"}),
    ("sets qos to FALSE", {"options": "qos true\n"}),
    ("ignores the option lmc.*byte-order mark", {"options": BOM + "lmc 1\n"}),
    ("line ends are CR", {"options": "routing_engine minhop\rlmc 1\r"}),
    ("line ends are CR", {"options": "# Ours\rrouting_engine updn\r"}),
    ("named: .*line ends are CR", {"options": UPDN, "named": f"{SPINE}\r{NODE03}\r"}),
    ("partitions:2: .*too long",
     {"partitions": f"{DEFAULT}a=0x42: {','.join([NODE03_PORT] * 240)};\n"}),
    ("1022 bytes", {"options": "#" * 1022 + "daemon TRUE\n"}),
    ("torus-2QoS, and fell back to minhop", {"options": "routing_engine torus-2QoS\n"}),
    ("ftree, and fell back to dnup.*LMC", {"options": "lmc 1\nrouting_engine ftree,dnup\n"}),
    ("file, and fell back to minhop", {"options": "routing_engine file\n"}),
    ("cannot find or setup", {"options": "routing_engine minhop,fattree\n"}),
    ("cannot read this root_guid_file", {"options": UPDN}),
    ("cannot read this qos_policy_file", {"options": QOS}),
    ("because qos is not TRUE", {"options": "qos_policy_file named\n", "named": LEVELS}),
    ("because routing_engine is not", {"options": "root_guid_file named\n", "named": SPINE}),
    ("named: .*root guids.*byte-order mark", {"options": UPDN, "named": BOM + SPINE}),
    ("named:2: No switch.*node03", {"options": UPDN, "named": f"{SPINE}\n{NODE03}\n"}),
    ("port of the switch", {"options": "hop_weights_file named\n", "named": f"{SPINE} 9 2\n"}),
    ("named: .*Syntax error", {"options": QOS, "named": "qos-levls\n"}),
    ("named: .*CRLF", {"options": QOS, "named": LEVELS.replace("\n", "\r\n")}),
    ("named:4: .*node GUID of.*node03", {"options": QOS, "named": port_group(NODE03) + LEVELS}),
    ("partitions: .*PARSE ERROR", {"partitions": "blue=0x42: no-such-port;\n"}),
    ("partitions: .*CRLF", {"partitions": DEFAULT.replace("\n", "\r\n")}),
    ("byte-order mark", {"partitions": BOM + "# Ours\n" + DEFAULT}),
    ("is empty", {"partitions": ""}),
    ("'ipoip' - ignored", {"partitions": DEFAULT + "a=0x42,ipoip: ALL;\n"}),
    ("'ful1'", {"partitions": DEFAULT + "a=0x42: ALL=ful1;\n"}),
    ("QoS is not enabled", {"partitions": DEFAULT + "a=0x42,sl=1: ALL;\n"}),
    (f":3: .*node GUID.*node03.*{NODE03_PORT}", {"partitions": f"{DEFAULT}a=0x42:\n{NODE03};\n"}),
    (f"{ABSENT}.*--allow-hosts-off", {"partitions": f"{DEFAULT}a=0x42: {ABSENT}=full;\n"}),
]


@pytest.mark.parametrize("why, files", NOT_FOLLOWED, ids=[why for why, _ in NOT_FOLLOWED])
def test_what_is_not_followed_fails(tmp_path, why, files):
    result, results = rehearse(tmp_path, **files)
    assert re.search(why, problems(results)) and result.returncode == 1


@pytest.mark.parametrize(
    "files",
    [
        {"options": BOM + "# Ours\r\n\r\nlmc 1 # two\r\nqos FALSE\r\nlog_prefix a/b"},
        {"options": UPDN, "named": f"# Roots\r\n{SPINE}\r\n"},
        {"options": "qos TRUE\nqos_policy_file /usr/local/etc/opensm/qos-policy.conf\n"},
        {"options": QOS, "named": port_group(f"{NODE03}-{ABSENT}, {NODE03_PORT}") + LEVELS},
        {"partitions": f"{DEFAULT}0x42,ipoib,TClass=0: # {ABSENT}\nmgid=ff12::1,mtu=4\n"
                       f"{NODE03_PORT}=full, SELF, {SPINE}; b=0x43: ALL_CAS;"},
    ],
)
def test_sound_files_pass(tmp_path, files):
    result, results = rehearse(tmp_path, "--strict", **files)
    assert (problems(results), result.returncode) == ("", 0)


@pytest.mark.parametrize("mode, lost", [("both", []), ("in", ["Outbound"]),
                                        ("off", ["Inbound", "Outbound"])])
def test_enforcement_that_goes_off_is_a_change(tmp_path, mode, lost):
    (tmp_path / "net").write_text(NET)
    with Lab("--topology", tmp_path / "net") as lab:
        recorded = lab.snapshot("before.json").read_text()
    result, results = rehearse(tmp_path, checks="inventory.settings", net=recorded,
                               options=f"part_enforce {mode}\n")
    changed = [each["object"] for case in results["cases"] for each in case["findings"]]
    assert re.findall(r"PartitionEnforcement(\w+) changed", " ".join(changed)) == lost
    assert result.returncode == (1 if lost else 0)


@pytest.mark.parametrize("flags, complaint", [
    (["--from", "/bin/true"], "--from: .* is not OpenSM"),
    (["--drill", "-", "--partitions", "-"], "named for two files"),
])
def test_a_wrong_command_is_not_the_candidates_fault(tmp_path, flags, complaint):
    (tmp_path / "net").write_text(NET)
    result = run_ibconform("rehearse", "net", *flags, cwd=tmp_path, input="wait 1\n")
    assert result.returncode == 2 and re.search(complaint, result.stderr)


def test_the_file_of_another_engine_than_the_chosen_one_is_a_warning(tmp_path):
    files = {"options": UPDN.replace("updn", "minhop"), "named": SPINE}
    result, results = rehearse(tmp_path, **files)
    assert "because routing_engine is not" in problems(results) and result.returncode == 0


def test_opensms_own_template_passes(tmp_path):
    with Lab("--fabric", "plain") as lab:
        libraries = {"LD_LIBRARY_PATH": str(lab.folder / "bin" / "opensm-lib")}
        opensm = os.readlink(f"/proc/{lab.sm_pid}/exe")
        lab.run(opensm, "-F", "/dev/null", "-c", tmp_path / "template", env=libraries, check=True)
    template = (tmp_path / "template").read_text()
    result, results = rehearse(tmp_path, "--strict", options=template + "qos TRUE\n")
    assert (problems(results), result.returncode) == ("", 0)
    assert "not yours: give --partitions" in " ".join(result.stdout.split())


def test_hosts_may_be_off_but_a_node_guid_is_never_a_member(tmp_path):
    members = f"{DEFAULT}a=0x42: {ABSENT};\n"
    result, _ = rehearse(tmp_path, "--allow-hosts-off", partitions=members)
    assert result.returncode == 0 and ABSENT in result.stdout
    result, _ = rehearse(tmp_path, "--allow-hosts-off", partitions=members.replace(ABSENT, NODE03))
    assert result.returncode == 1


def test_a_filter_leaves_the_check_out_only_if_it_passes(tmp_path):
    assert CHECK in run_ibconform("list", "--filter", "rehearse.*", check=True).stdout
    result, results = rehearse(tmp_path, checks="inventory.nodes", options="lmc 0\n")
    assert [case["check"] for case in results["cases"]] == ["inventory.nodes"]
    result, _ = rehearse(tmp_path, "-q", checks="inventory.nodes", options="lcm 0\n")
    assert result.returncode == 1 and "no option lcm" in result.stderr


def test_the_files_arrive_byte_for_byte_but_for_what_reaches_outside(tmp_path):
    kept, partitions = BOM + "# \xe9\r\n  lmc\t'1'  \r\n\nqos false\n", DEFAULT + "\r\n# End"
    outside = [f"\tlog_file\t'{tmp_path}/log'\r\n", " daemon TRUE#\n", f"{BOM}guid 0x1\n"]
    rehearse(tmp_path, "--keep", "kept", options=kept + "".join(outside), partitions=partitions)
    given = (tmp_path / "kept/sm.conf").read_bytes().decode()
    assert given.startswith(kept) and not any(line.strip() in given for line in outside)
    assert (tmp_path / "kept/partitions.conf").read_bytes().decode() == partitions


def test_lab_and_lab_control_name_the_line_ends(tmp_path):
    (tmp_path / "crlf").write_bytes(DEFAULT.replace("\n", "\r\n").encode())
    (tmp_path / "conf").write_text("lcm 1\n")
    assert "CRLF" in run_ibconform("lab", "--partitions", "crlf", "--", "true", cwd=tmp_path).stderr
    script = "ibconform lab-control partitions crlf; ibconform lab-control restart-sm " \
             "--opensm-config conf"
    said = run_ibconform("lab", "--", "sh", "-c", script, cwd=tmp_path, check=True).stderr
    assert "CRLF" in said and "no option lcm" in said


@pytest.mark.parametrize("engine, status", [("minhop", 1), ("torus-2QoS,no_fallback", 3)])
def test_no_key_is_printed(tmp_path, engine, status):
    lines = [f"m_key 0x{KEY}", f"sa_key 0x{KEY}z", f"sm_key=0x{KEY}", f"0x{KEY}", f"sa_key0x{KEY}"]
    result, results = rehearse(tmp_path, options="\n".join([f"routing_engine {engine}", *lines]))
    assert result.returncode == status and "options:4" in result.stdout
    assert KEY not in result.stdout + result.stderr + json.dumps(results)


def test_every_report_names_what_was_tested(tmp_path):
    files = {"options": UPDN.replace("updn", "torus-2QoS,updn"), "partitions": DEFAULT,
             "named": SPINE}
    result, results = rehearse(tmp_path, "--junit", "xml", "--html", "html", **files)
    tested = results["candidate"]
    with open(tested["path"], "rb") as program:
        assert tested["sha256"] == hashlib.sha256(program.read()).hexdigest()
    sums = [hashlib.sha256(text.encode()).hexdigest() for text in files.values()]
    assert [file["sha256"] for file in tested["files"]] == sums
    assert tested["routing_engine"] == "updn" and re.match(r"OpenSM \d", tested["version"])
    properties = ElementTree.tostring(ElementTree.parse(tmp_path / "xml").find(".//properties"))
    for report in (result.stdout, properties.decode(), (tmp_path / "html").read_text()):
        for fact in (tested["path"], tested["version"], tested["sha256"], "updn", *sums):
            assert fact in report


NVIDIAS = "virt_enabled 2\nmaster_sm_priority 15\nqos_sw2sw_max_vls 2\npgrp_policy_file /a/b\n"


@pytest.mark.parametrize("engines, start", [
    ("ar_updn", "ar_updn fell back to minhop, as the file is for NVIDIA's SM"),
    ("ar_ftree,dfp2,dnup", "ar_ftree fell back to dnup, as the file is for NVIDIA's SM"),
    ("dnup,ar_updn", "The file is for NVIDIA's SM"),
])
def test_options_of_nvidias_sm_make_one_finding(tmp_path, engines, start):
    result, results = rehearse(tmp_path, options=f"routing_engine {engines}\n{NVIDIAS}")
    [problem] = problems(results).splitlines()
    assert result.returncode == 1 and problem.startswith("options:1: " + start)
    assert all(name in problem for name in NVIDIAS.split()[::2])
    assert "Correct the file" not in result.stdout


@pytest.mark.parametrize("line, words", [
    ("max_op_vl 2", "no option max_op_vl,"),
    ("virt_enabeld 2", "no option virt_enabeld"),
    ("routing_engine ar_updown", "ar_updown"),
    ("routing_engine torus-2QoS,ar_torus", "could not route with torus-2QoS"),
])
def test_a_mistake_among_them_is_shown_as_one(tmp_path, line, words):
    result, results = rehearse(tmp_path, options=f"{NVIDIAS}{line}\n")
    vendors, *others = problems(results).splitlines()
    assert "NVIDIA" in vendors and words not in vendors and words in "".join(others)
    assert "Correct the file" in result.stdout


def test_an_audit_leaves_to_nvidias_sm_what_upstreams_rules_cannot_tell(tmp_path):
    (tmp_path / "net").write_text(NET)
    (tmp_path / "held").write_text("max_op_vls 2\nm_key_lease_period 60\nsubnet_timeout 17\n")
    (tmp_path / "groups").write_text("Default=0x7fff,ipoib,mtu=3: ALL=full;\n")
    with Lab("--topology", "net", "--opensm-config", "held", "--partitions", "groups",
             cwd=tmp_path) as lab:

        def differences(options):
            (tmp_path / "options").write_text(options)
            (tmp_path / "given").write_text(DEFAULT)
            _, results = lab.run_json("--opensm-config", "options", "--partitions", "given",
                                      "--filter", "config.*", command="audit")
            return {finding["symptom"] for case in results["cases"]
                    for finding in case.get("findings", [])}

        vendors = "routing_engine ar_updn\nmax_op_vls_sw 2\ndefault_mcg_mtu 3\n"
        assert differences(vendors + "max_op_vls 3\nsubnet_timeout 17\n") == set()
        assert "SubnetTimeout is wrong" in differences(vendors + "subnet_timeout 16\n")
        assert len(differences("max_op_vls 3\nsubnet_timeout 17\n")) == 3
