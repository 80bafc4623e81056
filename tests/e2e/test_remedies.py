"""Each remedy that changes the SM's files cures its fault, and costs no host anything."""

import os
import re
import shutil
import signal

import pytest
from conftest import run_ibconform
from remedies import DEFAULT, cures, entry_in, guid, options_in, site, star
from report_tools import read_results
from watching import eventually

STAR = star(*4 * ["4xHDR"])
TEAM = f"team=0x0011,ipoib:{guid(2)}=full,{guid(4)}=full,{guid(5)}=full;\n"
RECORD = ("--inventory", "before.json")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    with site(tmp_path_factory.mktemp("site"), STAR, partitions=DEFAULT + TEAM) as it:
        it.lab.snapshot("before.json")
        it.at_first = it.what_hosts_have()
        yield it


@cures("Put the port's GUID back", "with `=full` at the end")
@pytest.mark.parametrize("mistake, check, words, edit", [
    ((f",{guid(5)}=full", ""), "inventory.partitions", "GUID back", (r";\n$", ",{guid}=full;\n")),
    ((f"{guid(5)}=full", guid(5)), "inventory.partitions", "at the end",
     (r";\n$", ",{guid}=full;\n")),
])
def test_a_change_to_an_entry_is_taken_back(recorded, mistake, check, words, edit):
    recorded.change(partitions=DEFAULT + TEAM.replace(*mistake), restart=False)
    (finding,) = recorded.run(check, *RECORD)[1]
    assert words in finding["remedy"]
    (named,) = set(re.findall(r"0x\w{16}", finding["object"]))
    cured = re.sub(edit[0], edit[1].format(guid=named), recorded.partitions)
    recorded.follow(finding["remedy"], check, *RECORD, partitions=cured, gains_keys=True,
                    gives_up=lambda key: key == "0x0011")
    assert recorded.what_hosts_have() == recorded.at_first


@cures("Put `ipoib` and its flags", "Add `ipoib` to that partition's flags")
def test_a_broadcast_group_is_put_back(recorded):
    recorded.change(partitions=(DEFAULT + TEAM).replace(",ipoib", ""))
    assert not recorded.with_ipoib()
    for key, check in (("0x7fff", "fabric.ipoib.group"), ("0x0011", "inventory.groups")):
        remedy = recorded.remedy(check, *RECORD)
        flag = re.search(r"`(\w+)`", remedy)[1]
        recorded.follow(remedy, check, *RECORD,
                        partitions=recorded.partitions.replace(f"={key}", f"={key},{flag}"))
    assert recorded.what_hosts_have() == recorded.at_first


@cures("Put the entry of partition 0x7fff back", "If you had no file, the entry is")
def test_the_default_partition_is_put_back(recorded):
    recorded.change(partitions=TEAM, restart=False)
    remedy = recorded.remedy("inventory.nodes", *RECORD)
    recorded.follow(remedy, "inventory.*", *RECORD, partitions=entry_in(remedy) + TEAM,
                    gains_keys=True, gives_up=lambda key: key == "0x7fff")
    assert recorded.what_hosts_have() == recorded.at_first


@cures("write `=full` after the GUID")
def test_a_partition_gets_a_full_member(recorded):
    recorded.change(partitions=DEFAULT + TEAM.replace("=full", ""), restart=False)
    remedy = recorded.remedy("fabric.partitions.full_member")
    cured = recorded.partitions.replace(guid(2), guid(2) + re.search("`(=.*?)`", remedy)[1])
    recorded.follow(remedy, "fabric.partitions.*", partitions=cured, gains_keys=True,
                    gives_up=lambda key: key == "0x0011")


@cures("Add the port GUIDs of those hosts")
def test_a_host_is_added_to_the_partition_of_its_peers(recorded):
    def merged():
        shutil.rmtree(recorded.lab.cwd / "results", ignore_errors=True)
        recorded.lab.run("ibconform", "run", "--light", "--results-dir", "results", host="h3")
        run_ibconform("merge", "results", "--partition", "0x8011", "--json", "merged.json",
                      cwd=recorded.lab.cwd)
        return [finding for case in read_results(recorded.lab.cwd / "merged.json")["cases"]
                if case["check"] == "hosts.partition" for finding in case["findings"]]

    recorded.change(partitions=DEFAULT + TEAM, restart=False)
    (finding,) = merged()
    recorded.follow(finding["remedy"], "fabric.partitions.*", gains_keys=True,
                    partitions=DEFAULT + TEAM.replace(";", f",{guid(3)}=full;"))
    assert not merged()


@cures("Put the new port GUIDs in place")
def test_a_new_adapter_takes_the_place_of_the_old_in_its_partitions(tmp_path):
    old, new, client = (f"0x0002c90300{tail}00" for tail in ("a301", "a302", "a003"))
    team = f"team=0x0011,ipoib,defmember=full:{client},{old};\n"
    with site(tmp_path, "plain", partitions=DEFAULT + team) as it:
        it.lab.snapshot("before.json")
        it.lab.control("link", "replacement", "leaf2:8")
        it.hosts = [client, new]
        remedy = it.remedy("inventory.nodes", *RECORD)
        assert "new port GUIDs" in remedy and it.run("fabric.partitions.*")[1]
        it.follow(remedy, "fabric.partitions.*", partitions=it.partitions.replace(old, new),
                  gains_keys=True)
        assert new in it.with_ipoib("0x8011")


@cures("list the full members as `=both`")
@pytest.mark.parametrize("members, check", [
    ("ALL=full", "fabric.ipoib.group"), (f"ALL=full,{guid(2)}=both", "fabric.ipoib.joinable"),
])
def test_a_port_with_only_the_full_key_is_refused_under_both_keys(tmp_path, members, check):
    with site(tmp_path, STAR, options="allow_both_pkeys TRUE\n",
              partitions=DEFAULT.replace("ALL=full", members)) as it:
        assert guid(4) not in it.with_ipoib() and it.run(check)[0] == 1
        remedy = it.remedy(check)
        cured = it.partitions.replace("=full", re.search("`(=.*?)`", remedy)[1])
        it.follow(remedy, check, partitions=cured, gains_keys=True)
        assert it.with_ipoib() == set(it.hosts)


@cures("`consolidate_ipv6_snm_req TRUE`")
def test_solicited_node_groups_share_one_mlid(tmp_path):
    groups = "".join(f"mgid=ff12:601b:ffff::1:ff00:{number:x}\n" for number in range(950))
    with site(tmp_path, STAR, partitions=DEFAULT.replace(":ALL", f":\n{groups}ALL")) as it:
        remedy = it.remedy("fabric.capacity.mlids")
        it.follow(remedy, "fabric.capacity.mlids", options=options_in(remedy))


@cures("Map that SL to VL", "Give that VL a weight")
def test_an_sl_gets_a_lane_and_a_lane_a_weight(tmp_path):
    lanes = ["0", "1", *14 * ["15"]]
    options = "qos TRUE\nqos_max_vls 2\nqos_vlarb_high 0:0\nqos_vlarb_low 1:4\n"
    options += "".join(f"qos_{kind}sl2vl {','.join(lanes)}\n" for kind in ("", "ca_"))
    with site(tmp_path, STAR, options=options, partitions=DEFAULT.replace("ipoib", "ipoib,sl=1")
              + TEAM.replace("ipoib", "ipoib,sl=2")) as it:
        (finding,) = it.run("fabric.qos.lanes")[1]
        remedy = finding["remedy"]
        lanes[int(finding["object"].split()[1])] = re.search(r"to VL (\d+)", remedy)[1]
        names = [name.replace("*", "ca") for name in re.findall(r"`(qos\S*)`", remedy)]
        it.follow(remedy, "fabric.qos.lanes",
                  options="".join(f"{name} {','.join(lanes)}\n" for name in names))

        (finding,) = it.run("fabric.qos.weights")[1]
        remedy, lane = finding["remedy"], re.search(r"VL (\d+)", finding["actual"])[1]
        weight, name = re.search(r"weight of (\d+).*?`(\w+)`", remedy).groups()
        it.follow(remedy, "fabric.qos.*", options=f"{name} {lane}:{weight},1:4\n")


@cures("Set `subnet_prefix`")
def test_the_subnet_prefix_is_set_back(tmp_path):
    with site(tmp_path, STAR) as it:
        it.lab.snapshot("before.json")
        before = it.what_hosts_have()
        it.change("subnet_prefix 0xfec0000000000001\n")
        (finding,) = it.run("inventory.addresses", *RECORD)[1]
        name = re.search(r"`(\w+)`", finding["remedy"])[1]
        it.change(f"{name} {re.search('0x[0-9a-f]+', finding['expected'])[0]}\n")
        assert it.run("inventory.*", *RECORD) == (0, []) and it.what_hosts_have() == before


@cures("`honor_guid2lid_file TRUE`", "Going back breaks")
@pytest.mark.parametrize("in_full", [True, False])
def test_the_old_lids_come_back_though_a_standby_takes_over(tmp_path, in_full):
    """Without the option, a standby drops its guid2lid file as it takes over."""
    with site(tmp_path, "standby") as it:
        it.hosts = it.hosts[:3]
        it.lab.snapshot("before.json")
        before = it.what_hosts_have()
        old = (it.lab.folder / "sm-files/guid2lid").read_text()
        it.lab.control("restart-sm", "--reassign-lids")
        remedy = it.remedy("inventory.addresses", *RECORD)
        (tmp_path / "new").write_text(options_in(remedy) if in_full else "reassign_lids FALSE\n")
        it.lab.control("stop-sm", "sm2")
        (it.lab.folder / "standby-files/guid2lid").write_text(old)
        it.lab.control("start-sm", "sm2", "--opensm-config", "new")
        it.lab.control("stop-sm", "sm1")
        assert (it.run("inventory.addresses", *RECORD) == (0, [])) == in_full
        assert it.what_hosts_have() == before


@cures("the same `sm_key`", "the same sm_key")
def test_two_masters_agree_once_they_have_one_key(tmp_path):
    with site(tmp_path, "standby", options="sm_key 0x55\n") as it:
        it.hosts = it.hosts[:3]
        before, master = it.what_hosts_have(), it.lab.sm_pid
        (tmp_path / "other").write_text("sm_key 0x77\n")
        it.lab.control("start-sm", "sm2", "--opensm-config", "other", "--no-wait")
        eventually(lambda: "sm lid 8 " in it.lab.run("sminfo").stdout)
        eventually(lambda: it.lab.ibconform("run", "--filter", "fabric.master.single")
                   .returncode == 1)
        remedy = it.remedy("fabric.master.single")
        assert "same sm_key" in remedy.replace("`", "")
        (tmp_path / "other").write_text("sm_key 0x55\n")
        it.lab.control("start-sm", "sm2", "--opensm-config", "other", "--no-wait")
        eventually(lambda: "STANDBY" in it.lab.run("sminfo", 8).stdout)
        os.kill(master, getattr(signal, re.search(r"send the master a (\w+)", remedy)[1]))
        eventually(lambda: "sm lid 4 " in it.lab.run("sminfo").stdout)
        eventually(lambda: it.lab.ibconform("run", "--filter", "fabric.master.*").returncode == 0)
        eventually(lambda: it.what_hosts_have() == before)
