"""Other tools' files as people save them, and what such files cannot know."""

import json

import pytest

from conftest import Lab, run_ibconform
from inventories import SAMPLES, kinds, only_change

NET = SAMPLES / "ibnetdiscover.txt"
TEXT = NET.read_text()
TIMEOUT = "src/query_smp.c:197; umad (DR path slid 0; dlid 0; 0,1,9 Attr 0x11:0) bad status 110\n"
WARNING = "ibwarn: [77] mad_rpc: _do_madrpc failed; dport (Lid 9)\n"


def diff(folder, before, text, *flags):
    (folder / "saved").write_text(text)
    result = run_ibconform("diff", before, folder / "saved", "--strict", "--json", "-", *flags)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("message", [TIMEOUT, WARNING, "./libibnetdisc" + TIMEOUT[3:]])
def test_an_error_message_can_be_anywhere(tmp_path, message):
    places = [TEXT.index(mark) for mark in ("#", "[2]", "DDR", "\n[2]", "t2 mlx4", "20\nCa")]
    for at in [*places, len(TEXT)]:
        found = diff(tmp_path, NET, TEXT[:at] + message + TEXT[at:])
        assert found["changes"] == [], at
        assert "may be incomplete" in found["notes"][0]


def test_a_node_may_be_named_like_a_message(tmp_path):
    found = diff(tmp_path, NET, TEXT.replace("host2 mlx4_0", "ibwarn: [1] x"))
    assert kinds(found, "minor") == ["node_renamed"] and found["notes"] == []


def test_a_line_keeps_its_number_among_messages(tmp_path):
    (tmp_path / "saved").write_text(WARNING + TEXT.replace("0x0", "0x" + TIMEOUT + "0", 1) + "[7]")
    result = run_ibconform("diff", NET, tmp_path / "saved")
    assert f"saved:{TEXT.count(chr(10)) + 3}: " in result.stderr


@pytest.mark.parametrize(
    "prompt", ["[root@admin ~]# ", "me@admin:~$ ", "Script started\n\x1b[?2004h[12:00 admin]$ "]
)
def test_the_terminal_around_a_scan_is_passed_over(tmp_path, prompt):
    found = diff(tmp_path, NET, f"{prompt}ibnetdiscover --timeout=50\n{TEXT}{prompt}exit\n")
    assert found["changes"] == found["notes"] == []


@pytest.mark.parametrize("command", [["diff", NET], ["rehearse"], ["show", "host1", "--inventory"]])
def test_a_scan_from_a_port_without_a_link_tells_nothing(tmp_path, command):
    (tmp_path / "saved").write_text('Ca\t1 "H-0002c90400000010"\t\t# "host1 mlx5_0"\n')
    result = run_ibconform(*command, tmp_path / "saved")
    assert result.returncode == 2 and "had no link" in result.stderr


def test_a_record_of_another_fabric_is_not_compared(tmp_path):
    other = TEXT.replace("2c904", "2c906").replace("(2000", "(3000")
    (tmp_path / "other").write_text(other)
    (tmp_path / "plan").write_text("* *\n")
    result = run_ibconform("diff", NET, tmp_path / "other", "--accept", tmp_path / "plan")
    assert result.returncode == 3 and "another fabric" in result.stderr
    with Lab("--topology", NET) as lab:
        result, results = lab.run_json("--inventory", tmp_path / "other", "--filter", "inventory.*")
    assert result.returncode == 3 and "another fabric" in results["cases"][0]["reason"]
    only_change(diff(tmp_path, NET, TEXT.replace("400000030", "400000099")), "node_replaced")


def test_a_port_without_a_lid_is_noted(tmp_path):
    found = diff(tmp_path, NET, TEXT.replace("lid 1 ", "lid 65535 "))
    assert found["changes"] == [] and "no LID for 1 port" in found["notes"][0]


def test_the_output_of_each_flag_matches_the_fabric_or_is_explained(tmp_path):
    with Lab("--fabric", "full") as lab:
        recorded = lab.snapshot(tmp_path / "before.json")
        flags = ["-p", "-g", "-f", "-s", "-m", "-l"]
        scans = {flag: lab.run("ibnetdiscover", flag, check=True).stdout for flag in flags}
        lab.control("unplug", "spare")
        later = lab.run("ibnetdiscover", "-p", check=True).stdout
    (tmp_path / "list").write_text(scans.pop("-l"))
    assert "no cables" in run_ibconform("diff", recorded, tmp_path / "list").stderr
    for flag, text in scans.items():
        assert diff(tmp_path, recorded, text)["changes"] == [], flag
    only_change(diff(tmp_path, recorded, later, "--html", tmp_path / "page"), "node_missing")


@pytest.mark.parametrize(
    "line, name",
    [
        ("0x0002c90400000020", "host2 mlx4_0"),
        ('0x0002c90400000020 ""\n0x2c90400000020 second\n0x2c90400000020 third', "second"),
        ('0x0002c90400000020 "open', "open"),
        ("0x0002c90400000020#tight", "tight"),
        (f"0{0x0002c90400000020:o} octal # rack 4", "octal"),
    ],
)
def test_a_name_map_reads_as_it_does_for_ibnetdiscover(tmp_path, line, name):
    (tmp_path / "map").write_text(line + "\n")
    moved = TEXT.replace("lid 1 ", "lid 9 ")
    found = diff(tmp_path, NET, moved, "--node-name-map", tmp_path / "map")
    assert only_change(found, "lids_reassigned")["items"][0]["object"].startswith(f'"{name}"')


def test_odd_names_come_back_from_osmtest_dat(tmp_path):
    names = {"host1 mlx5_0": "a\tb\\x09\\x41 é #", "host2 mlx4_0": "\x01z" * 31, "leaf": " x\x7f"}
    text = TEXT
    for old, new in names.items():
        text = text.replace(old, new)
    (tmp_path / "net").write_text(text, encoding="utf-8")
    with Lab("--topology", tmp_path / "net") as lab:
        lab.ibconform("osmtest", "-f", "c", "-i", "o.dat", check=True)
        lab.ibconform("diff", "o.dat", "--strict", "--only", "names", check=True)


def test_the_twin_of_a_topology_is_healthy_and_names_no_temporary_file(tmp_path):
    filters = ["--filter", "fabric.ipoib.*", "--filter", "inventory.*"]
    result = run_ibconform("rehearse", NET, "--strict", "--json", "-", *filters, check=True)
    assert "ibconform-lab-" not in result.stdout + result.stderr
    results = json.loads(result.stdout)
    assert any(str(NET) in case["reason"] for case in results["cases"])
    assert any("says nothing of groups" in note for note in results["notes"])


def test_what_dfsssp_draws_at_random_is_no_change(tmp_path):
    (tmp_path / "conf").write_text("routing_engine dfsssp\nqos TRUE\n")
    with Lab("--fat-tree", "40", "--opensm-config", tmp_path / "conf") as lab:
        recorded = lab.snapshot(tmp_path / "before.json")
    inventory = json.loads(recorded.read_text())
    for settings in inventory["port_settings"].values():
        settings["MasterSMSL"] = (settings["MasterSMSL"] + 1) % 8
    found = diff(tmp_path, recorded, json.dumps(inventory))
    assert found["changes"] == [] and "MasterSMSL" in found["notes"][0]


def test_an_sl_to_the_sm_that_is_not_drawn_is_compared(tmp_path):
    inventory = json.loads((SAMPLES / "inventory-1.json").read_text())
    for settings in inventory["port_settings"].values():
        settings["MasterSMSL"] = 3
    only_change(diff(tmp_path, SAMPLES / "inventory-1.json", json.dumps(inventory)),
                "setting_changed")
