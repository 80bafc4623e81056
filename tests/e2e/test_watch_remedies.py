"""What `watch` and the gate say of SMs with the wrong files, and that their remedies work."""

import os
import re
import shutil
import signal
from collections import Counter

import pytest
from conftest import Lab, run
from own_sm import OwnSm
from remedies import cures
from report_tools import case_named, verdicts
from watching import Watch, eventually

STANDBY = "Entering STANDBY state"


@pytest.fixture
def lab():
    with Lab("--fabric", "plain", "--log-requests") as running:
        running.control("stop-sm")
        yield running


def tenants(lab):
    """A partition file, whose red hosts have a group that the client can see."""
    guids = re.findall(r"\((\w+)\) .*# \"(?:client|node0[12]) ", lab.run("ibnetdiscover").stdout)
    client, *others = sorted(f"0x{guid}=full" for guid in guids)
    return (f"Default=0x7fff,ipoib,rate=2,mtu=3: ALL=limited, SELF=full, {client};\n"
            f"red=0x21,ipoib: {', '.join([client, *others])};\n")


def listed(lab, table, word):
    return lab.run("saquery", "--smkey", lab.key, table).stdout.count(word)


def remedy_of(results, check):
    (remedy,) = {finding["remedy"] for finding in case_named(results, check)["findings"]}
    return remedy


@cures("Copy the old master's partition file", "Copy the partition file of")
def test_a_standby_without_the_partition_file(lab):
    first = OwnSm(lab, "sm1", "sm_priority 10", partitions=tenants(lab)).start()
    second = OwnSm(lab, "sm2", "sm_priority 5", "sminfo_polling_timeout 500").start(STANDBY)
    first.reread()
    lab.snapshot("before.json", "--wait-ready", 60)
    (lab.cwd / "plan").write_text("sm_changed sm1\n")
    gate = ["before.json", "--allow-failover", "--accept", "plan", "--wait-ready", 60]
    with Watch(lab) as early, Watch(lab, name="late") as late:
        first.kill()
        early.until("master changed")
        assert early.stop() == 1, early.text
        assert len(early.missing("pkeys")) > 3
        assert "Copy the old master's partition file" in remedy_of(early.results, "watch.pkeys")
        result, diff = lab.run_json(*gate, command="diff")
        (cause,) = (change for change in diff["changes"] if change["standing"] == "finding")
        assert result.returncode == 1
        assert re.match("Hosts have lost IPoIB. The new master has another .*sm2", cause["summary"])
        assert re.match("Copy the partition file of .*sm1.* to .*sm2.*restart", cause["remedy"])
        assert {item["field"] for item in cause["items"]} == {"P_Keys", "MTU", "rate", "IPoIB"}
        assert "0x8021" in cause["items"][0]["before"]

        shutil.copy(first.partitions, second.partitions)
        second.reread()
        late.until("are as at first")
        assert lab.ibconform("diff", *gate).returncode == 1, "SIGHUP leaves the group as it is"
        second.restart()
        # SELF now means sm2, which is no loss.
        assert "SELF" in lab.ibconform("diff", *gate, check=True).stdout
        assert late.stop() == 0, late.text


@cures("put the earlier partition file")
def test_a_partition_file_that_is_edited(lab):
    sm = OwnSm(lab, "sm1", partitions=(original := tenants(lab))).start()
    lab.snapshot("before.json", "--wait-ready", 60)
    with Watch(lab) as early, Watch(lab, name="late") as late:
        with Watch(lab, name="keyless", trusted=False) as keyless:
            sm.partitions.write_text(original.replace("red=0x21", "blue=0x22"))
            sm.reread()
            assert (early.stop(), keyless.stop()) == (1, 1)
        assert len(early.missing("pkeys")) == 3 and len(keyless.missing("pkeys")) == 1
        for check in ("watch.pkeys", "watch.groups"):
            assert re.search("earlier partition file.*SIGHUP", remedy_of(early.results, check))
        assert "new master" not in lab.ibconform("diff", "before.json").stdout
        late.until("changed")
        sm.partitions.write_text(original)
        sm.reread()
        late.until("are as at first")
        assert late.stop() == 0, late.text
        with Watch(lab) as watch:
            sm.partitions.write_text(original + "red=0x21: ALL_CAS=full;\n")
            sm.reread()
            assert watch.stop() == 1 and any("node03" in name for name in watch.missing("pkeys"))


@pytest.mark.parametrize("flags, lost", [
    (",ipoib", {}), ("", {"groups": 1, "memberships": 2}), (",ipoib,rate=21", {"memberships": 2})])
def test_ipoib_in_a_partition_that_the_client_is_not_in(lab, flags, lost):
    def partitions(flags):
        return re.sub(r"red=0x21,ipoib: \w+=full,", f"red=0x21{flags}:", tenants(lab))

    sm = OwnSm(lab, "sm1", partitions=partitions(",ipoib")).start()
    lab.snapshot("before.json", "--wait-ready", 60)
    assert not listed(lab, "MCMR", "ff12:401b:8021")
    with Watch(lab) as watch, Watch(lab, "--no-routes", name="blind") as blind:
        watch.until("the work may begin")
        sm.partitions.write_text(partitions(flags))
        sm.restart()
        lab.snapshot("after.json", "--wait-ready", 60)
        assert (watch.stop(), blind.stop()) == (int(bool(lost)), 0), watch.text
    missing = watch.results["missing"]
    assert Counter(each["kind"] for each in missing if each["fate"] == "lost") == lost
    assert "0x0021" in blind.text


@cures("set `sminfo_polling_timeout")
def test_a_slow_takeover(lab):
    first = OwnSm(lab, "sm1", "sm_priority 10").start()
    second = OwnSm(lab, "sm2", "sm_priority 5", "sminfo_polling_timeout 1600").start(STANDBY)
    with Watch(lab, "--max-outage", 7) as watch:
        first.kill()
        watch.until("master changed")
        assert watch.stop() == 1, watch.text
    second.follow(remedy_of(watch.results, "watch.outages"))
    second.kill()
    first.start()
    second.start(STANDBY)
    with Watch(lab, "--max-outage", 7) as watch:
        first.kill()
        watch.until("master changed")
        assert watch.stop() == 0, watch.text


@pytest.mark.parametrize("check", ["watch.memberships", "watch.services"])
@cures("set `no_clients_rereg FALSE`", "`sa_db_dump TRUE`")
def test_an_sm_that_forgets_what_hosts_registered(check):
    def held():
        return listed(lab, "MCMR", "ff12:401b"), listed(lab, "SR", "ServiceName")

    with Lab("--fabric", "full") as lab:
        at_first = held()
        partitions = (lab.folder / "partitions.conf").read_text()
        lab.control("stop-sm", "sm2")
        lab.control("stop-sm", "sm1")
        sm = OwnSm(lab, "sm1", f"sa_key {lab.key}", partitions=partitions).start()
        eventually(lambda: held() == at_first)
        with Watch(lab) as watch:
            sm.set("no_clients_rereg TRUE")
            sm.restart()
            assert watch.stop() == 1, watch.text
        remedy = remedy_of(watch.results, check)
        sm.follow(remedy)
        if check == "watch.services":
            assert remedy == remedy_of(watch.results, "watch.subscriptions")
            # Hosts stand in for programs that are restarted once, and then never register again.
            sm.set("no_clients_rereg FALSE")
        sm.restart()
        eventually(lambda: held() == at_first)
        if check == "watch.services":
            sm.reread()
            sm.set("no_clients_rereg TRUE")
        with Watch(lab) as watch:
            sm.restart()
            eventually(lambda: held() == at_first)
            assert watch.stop() == 0, watch.text


@cures("Give both SMs the same sm_key")
def test_sms_with_different_keys(lab):
    first = OwnSm(lab, "sm1", "sm_priority 10").start()
    second = OwnSm(lab, "sm2", "sm_key 0x77").start()
    first.reread()
    _, results = lab.run_json("--for", 0, command="watch")
    assert "Give both SMs the same sm_key" in remedy_of(results, "watch.masters")
    second.set("sm_key 1")
    second.restart(STANDBY)
    first.reread()
    lab.snapshot("after.json", "--wait-ready", 60, "--expect-master", "sm1")
    assert verdicts(lab.run_json("--for", 0, command="watch")[1])["watch.masters"] == "pass"


def test_a_master_that_holds_its_lock_is_away_and_keeps_threads_for_its_standbys(lab):
    library, roots = lab.cwd / "cores.so", lab.cwd / "roots"
    run("cc", "-shared", "-fPIC", "-xc", "-o", library, "-", check=True,
        input="int get_nprocs(void) { return 8; }")
    roots.touch()
    env = {"LD_PRELOAD": f"{lab.env['LD_PRELOAD']} {library}"}
    sm = OwnSm(lab, "sm1", "routing_engine updn", f"root_guid_file {roots}", env=env).start()
    lab.snapshot("before.json", "--wait-ready", 60)
    with Watch(lab, "--max-outage", 1) as watch:
        # The engine reads its file under the lock.
        roots.unlink()
        os.mkfifo(roots)
        sm.process.send_signal(signal.SIGHUP)
        watch.until("went silent")
        sent = len(lab.requests())
        eventually(lambda: len(lab.requests()) > sent + 20)
        lab.run("sminfo", check=True)
        roots.rename(lab.cwd / "pipe")
        roots.touch()
        (lab.cwd / "pipe").write_text("")
        watch.until("came back")
        assert watch.stop() == 1, watch.text
    assert verdicts(watch.results)["watch.outages"] == "fail" and watch.results["missing"] == []
