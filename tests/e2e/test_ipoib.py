"""Joins are judged, and rates advised, by what the SA takes each link for."""

import pytest
from conftest import run_ibconform
from remedies import DEFAULT, cures, entry_in, guid, site, star, with_flags

JOINS, RATE = "fabric.ipoib.joinable", "fabric.ipoib.rate"
HDR, NDR, XDR = "4xHDR", "4xNDR", "4xXDR"


def at_rate(code, members="ALL=full"):
    return f"Default=0x7fff,ipoib,rate={code}:{members};\n"


@cures("in the flags of partition", "the whole entry is")
@pytest.mark.parametrize("links, code", [
    ((HDR, HDR, HDR), 17), ((NDR, NDR, NDR), 7), ((HDR, XDR, NDR), 7),
    (("12xQDR", "4xEDR", "4xEDR"), 9),
])
def test_the_entry_that_is_quoted_serves_a_site_without_a_file(tmp_path, links, code):
    with site(tmp_path, star(*links), partitions=None) as it:
        remedy = it.remedy(RATE)
        assert entry_in(remedy) == at_rate(code)
        it.follow(remedy, "fabric.ipoib.*", partitions=entry_in(remedy))
        assert it.with_ipoib() == set(it.hosts)


def test_an_entry_that_is_quoted_keeps_the_members_and_the_flags(tmp_path):
    default = (f"Default=0x7fff,ipoib,sl=1,Q_Key=0x99:ALL=limited,SELF=full,{guid(2)}=full,"
               f"{guid(3)}=full;\n")
    team = f"team=0x0011,ipoib,indx0,TClass=4:{guid(2)}=full,{guid(3)}=full,{guid(4)};\n"
    with site(tmp_path, star(HDR, HDR, HDR, HDR), options="qos TRUE\n",
              partitions=default + team) as it:
        before = it.lab.snapshot("before.json")
        remedies = [each["remedy"] for each in it.run(RATE)[1]]
        it.follow(remedies[0], "fabric.ipoib.*", partitions="".join(map(entry_in, remedies)))
        assert all(flag in it.partitions for flag in ("sl=1", "Q_Key=153", "TClass=4", "indx0"))
        assert it.run("inventory.partitions", "--inventory", before) == (0, [])


def test_no_rate_is_advised_where_a_slower_host_may_be_hidden(tmp_path):
    with site(tmp_path, star(HDR, HDR, HDR, "4xQDR"), "--host", "h4",
              partitions=at_rate(3, f"ALL=limited,SELF=full,{guid(2)}=full")) as it:
        assert "rate=" not in it.remedy(RATE)


@pytest.mark.parametrize("flags", [(), ("--idle-hosts",)])
def test_a_group_that_no_host_can_join_fails(tmp_path, flags):
    with site(tmp_path, star(NDR, NDR, NDR), *flags, partitions=at_rate(21)) as it:
        assert not it.with_ipoib()
        status, (finding,) = it.run(JOINS)
        assert (status, finding["symptom"], len(finding["affected"])) == (1, "no host can join", 3)
        assert it.lab.ibconform("run", "--filter", JOINS, trusted=False).returncode == 1
        it.follow(finding["remedy"], JOINS, partitions=with_flags(it.partitions, finding["remedy"]))
        assert it.with_ipoib() == (set() if flags else set(it.hosts))


def test_a_rehearsal_fails_for_it_though_the_change_is_planned(tmp_path):
    with site(tmp_path, star(NDR, NDR, NDR)) as it:
        it.lab.snapshot("before.json")
    (tmp_path / "planned").write_text("group_changed *\n")
    for code, status in ((21, 1), (7, 0)):
        (tmp_path / "new").write_text(at_rate(code))
        result = run_ibconform("rehearse", "before.json", "--partitions", "new", "--accept",
                               "planned", "--filter", "fabric.*", cwd=tmp_path)
        assert result.returncode == status, result.stdout


@pytest.mark.parametrize("members, options", [
    ("ALL=full", ""), ("ALL=full", "qos TRUE\n"), (f"ALL=limited,SELF=full,{guid(2)}=full", ""),
])
def test_the_hosts_that_the_sm_takes_for_slower_are_named(tmp_path, members, options):
    with site(tmp_path, star(HDR, HDR, NDR, XDR, "4xEDR"), options=options,
              partitions=at_rate(17, members)) as it:
        without = set(it.hosts) - it.with_ipoib()
        status, findings = it.run(JOINS)
        named = {host for host in it.hosts if any(host in each["object"] for each in findings)}
        assert status == 1 and named == without == {guid(4), guid(5), guid(6)}
        remedy = it.remedy(JOINS)
        it.follow(remedy, JOINS, partitions=with_flags(it.partitions, remedy))
        assert it.with_ipoib() == set(it.hosts)


@pytest.mark.parametrize("flags", [(), ("--idle-hosts",)])
def test_a_rate_limit_on_paths_is_no_limit_on_joins(tmp_path, flags):
    (tmp_path / "policy").write_text(
        "qos-levels\nqos-level\nname: DEFAULT\nsl: 0\nrate-limit: 7\nend-qos-level\n"
        "end-qos-levels\n")
    with site(tmp_path, star(HDR, HDR, HDR), *flags, partitions=at_rate(17),
              options="qos TRUE\nqos_policy_file policy\n") as it:
        assert "0x87" in it.lab.run("saquery", "--src-to-dst", "3:3").stdout
        assert it.run("fabric.ipoib.*") == (0, [])


@pytest.mark.parametrize("flags, status", [((), 1), (("--idle-hosts",), 0)])
def test_a_bad_link_that_costs_ipoib_fails_only_where_hosts_use_it(tmp_path, flags, status):
    with site(tmp_path, star(HDR, HDR, HDR), *flags) as it:
        it.lab.control("slow", "h4", "1xSDR")
        it.change()  # An SM that misses the link's short drop goes on listing the member.
        assert guid(4) not in it.with_ipoib()
        assert it.run(JOINS)[0] == status and "cable" in it.remedy(JOINS)


def test_a_host_that_is_too_old_for_the_usual_group_is_a_warning_until_others_suffer(tmp_path):
    with site(tmp_path, "plain") as it:
        status, findings = it.run(JOINS)
        assert status == 0 and {each["object"][1:7] for each in findings} == {"node04"}
        it.change(partitions=DEFAULT.replace("ipoib", "ipoib,mtu=5"))
        assert it.run(JOINS)[0] == 1
        remedy = it.remedy(JOINS)
        it.follow(remedy, JOINS, partitions=with_flags(it.partitions, remedy))
