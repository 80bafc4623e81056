"""A switch port that does not hold its host to its partitions is reported."""

import pytest
from conftest import run_ibconform
from remedies import DEFAULT, cures, guid, options_in, site, star

ENFORCED = "fabric.partitions.enforcement"
FABRIC = star("4xHDR", "4xHDR", "4xHDR")


def networks(count):
    return DEFAULT + "".join(f"net{number}={number},defmember=full:{guid(3)},{guid(4)};\n"
                             for number in range(1, count + 1))


def enforces(it, port):
    lines = it.lab.run("smpquery", "portinfo", 1, port, check=True).stdout.splitlines()
    return all(line.endswith("1") for line in lines if line.startswith("PartEnforce"))


@cures("`part_enforce both`")
@pytest.mark.parametrize("option", ["part_enforce off", "no_partition_enforcement TRUE"])
def test_enforcement_that_is_off_is_told_only_where_there_are_partitions(tmp_path, option):
    with site(tmp_path, FABRIC, options=option + "\n") as it:
        assert not enforces(it, 2) and it.run(ENFORCED) == (0, [])
        it.change(partitions=DEFAULT.replace(";", f",{guid(4)}=limited;"), restart=False)
        assert len(it.run(ENFORCED)[1]) == 1
        it.change(partitions=networks(1), restart=False)
        status, (finding,) = it.run(ENFORCED)
        assert (status, finding["actual"]) == (0, "no switch port enforces them")
        it.follow(finding["remedy"], ENFORCED, options=options_in(finding["remedy"]))
        assert enforces(it, 2)


@cures("take the port out of the partitions that it does not need")
def test_more_networks_than_a_switch_port_holds_are_worse_than_nearly_as_many(tmp_path):
    with site(tmp_path, FABRIC, partitions=networks(60)) as it:
        assert enforces(it, 2) and it.run(ENFORCED) == (0, [])
        assert "off" not in it.remedy("fabric.capacity.enforcement")
        it.change(partitions=networks(70), restart=False)
        status, findings = it.run(ENFORCED)
        assert not enforces(it, 2) and status == 1
        assert [each["symptom"] for each in findings] == 2 * ["too many partitions to enforce"]
        rehearsal = run_ibconform("rehearse", "site.topo", "--partitions", "partitions",
                                  "--filter", "fabric.*", cwd=tmp_path)
        assert rehearsal.returncode == 1 and "enforces none" in rehearsal.stdout
        it.follow(it.remedy(ENFORCED), "fabric.*.enforcement", partitions=networks(50),
                  gives_up=lambda key: int(key, 16) - 0x8000 in range(51, 71))
        assert enforces(it, 2)


def test_a_rehearsal_judges_the_hosts_that_its_own_port_cannot_see(tmp_path):
    (tmp_path / "site.topo").write_text(FABRIC.topology())
    for count, status in ((50, 0), (70, 1)):
        (tmp_path / "new").write_text(networks(count).replace("ALL=full", "ALL=limited,SELF=full"))
        result = run_ibconform("rehearse", "site.topo", "--partitions", "new", "--filter", ENFORCED,
                               cwd=tmp_path)
        assert result.returncode == status, result.stdout
