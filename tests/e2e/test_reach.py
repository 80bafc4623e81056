"""`partitions`, what `diff` says of reach, and the planned changes that name a partition."""

import os
import re
import textwrap

import pytest
from conftest import REPO, run_ibconform
from inventories import kinds, load_valid
from report_tools import unwrapped
from tenants import guids, members, partitions, tenant_site

CLIENTS = f"{members('full', 'oss')},{members('limited', 'red')}"
RED = "ipoib,indx0"
FILES = {
    "outside": partitions(lustre=("ipoib", CLIENTS)),
    "limited": partitions(),
    "full": partitions(lustre=("ipoib", f"{CLIENTS},{members('full', 'blue')}")),
    "in both": partitions(blue=("ipoib", members("full", "blue", "red3"))),
    "moved": partitions(red=(RED, members("full", "red1", "red2")),
                        blue=("ipoib", members("full", "blue", "red3"))),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with tenant_site(tmp_path_factory.mktemp("reach"), text=FILES["outside"]) as made:
        for name, text in FILES.items():
            made.change(partitions=text, restart=False)
            made.lab.snapshot(f"{name}.json")
        yield made


def offline(site, *argv):
    return run_ibconform(*argv, cwd=site.lab.cwd)


def diff(site, before, after, plan=""):
    (site.lab.cwd / "plan").write_text(plan)
    result = offline(site, "diff", f"{before}.json", f"{after}.json", "--partitions", "partitions",
                     "--accept", "plan", "--json", "diff.json")
    return result, load_valid(site.lab.cwd / "diff.json", "diff")


def test_partitions_lists_each_class_and_whom_it_reaches(site):
    result = offline(site, "partitions", "limited.json", "--partitions", "partitions",
                     "--json", "p")
    assert result.returncode == 0
    assert textwrap.dedent("""
        3 hosts red[1-3]
          full in red (0x0021): reach each other
          limited in lustre (0x0200): reach oss1 (full)
          limited in Default (0x7fff): reach 2 hosts admin1,sm1 (full)
        """) in result.stdout
    shown = load_valid(site.lab.cwd / "p", "partitions")
    (lustre,) = (each for each in shown["partitions"] if each["name"] == "lustre")
    assert [shown["classes"][at]["hosts"] for at in lustre["full"] + lustre["limited"]] == [
        ["oss1"], ["blue1", "blue2"], ["red1", "red2", "red3"]]


def test_partitions_says_when_it_cannot_see_all(site):
    assert "full in blue (0x0022)" in site.lab.ibconform("partitions", check=True).stdout
    assert site.lab.ibconform("partitions", trusted=False).returncode == 3
    assert offline(site, "partitions", "site.topo").returncode == 3
    limited = site.lab.ibconform("partitions", host="red1 mlx5_0")
    assert limited.returncode == 3 and "Incomplete" in limited.stdout


def test_a_diff_leads_with_the_gains_and_losses(site):
    result, told = diff(site, "outside", "full")
    assert [each["summary"] for each in told["reach"]] == [
        "2 hosts blue[1-2] can now reach 3 hosts red[1-3], through lustre (0x0200), "
        "as full members",
        "2 hosts blue[1-2] can now reach oss1, through lustre (0x0200), as full members"]
    assert result.stdout.index("Reach: 2 hosts") < result.stdout.index("finding:")
    assert "Joined partition 0x0200 as a full member" in result.stdout
    assert [(each["change"], each["from"], each["to"]) for each in
            diff(site, "limited", "moved")[1]["reach"]] == [
        ("gain", ["red3"], ["blue1", "blue2"]), ("loss", ["red3"], ["red1", "red2"])]


@pytest.mark.parametrize("before, after, plan, status", [
    ("outside", "limited", "pkey_membership blue* joins lustre as limited", 0),
    ("outside", "full", "pkey_membership blue* joins 0x0200 limited", 1),
    ("outside", "full", "pkey_membership blue* joins 0x8200", 0),
    ("outside", "limited", "pkey_membership blue1 joins 0x0200", 1),
    ("outside", "limited", "pkey_membership 0x0200", 0),
    ("outside", "in both", "pkey_membership 0x0200", 1),
    ("limited", "in both", "partitions red3 joins blue full", 0),
    ("limited", "moved", "partitions red3 joins blue full", 1),
    ("limited", "in both", "partitions red3 joins blue full, leaves red", 1),
    ("limited", "limited", "partitions red3 leaves red", 1),
    ("limited", "moved", "partitions red3 joins blue full, leaves red\npkey_index red3", 0),
])
def test_a_plan_that_names_a_partition_excuses_nothing_else(site, before, after, plan, status):
    result, told = diff(site, before, after, plan)
    assert result.returncode == status, result.stdout
    assert ("pkey_membership" in kinds(told)) == bool(status)


@pytest.mark.parametrize("line", ["partitions red3 joins", "partitions red3 joins green",
                                  "partitions red3 leaves 0x21 full", "partitions joins 0x21"])
def test_a_bad_step_is_refused_with_its_line(site, line):
    (site.lab.cwd / "plan").write_text(f"# first\n{line}\n")
    result = offline(site, "diff", "limited.json", "moved.json", "--accept", "plan")
    assert result.returncode == 2 and "plan:2: " in result.stderr


def test_the_guide_takes_a_change_from_pull_request_to_verified(tmp_path):
    """Its commands run as they stand, with a `systemctl` that has the lab's SM read the file."""
    guide = (REPO / "docs/guides/tenants.md").read_text()
    blocks = re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL)
    draft, rehearse, apply, verify = (text for kind, text in blocks if kind == "sh")
    added, plan, shown = (text for kind, text in blocks if kind != "sh")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/systemctl").write_text(
        "#!/bin/sh\nibconform lab-control partitions etc.conf\n")
    (tmp_path / "bin/systemctl").chmod(0o755)
    (tmp_path / "partitions.conf").write_text(FILES["outside"])

    with tenant_site(tmp_path, text=FILES["outside"]) as site:
        def follow(script):
            script = script.replace("/etc/opensm/partitions.conf", "etc.conf")
            path = f"{tmp_path / 'bin'}{os.pathsep}{site.lab.env['PATH']}"
            return site.lab.run("sh", "-ec", script, env={"PATH": path})

        (tmp_path / "key").symlink_to(site.lab.key_file)
        (tmp_path / "site.toml").unlink()  # The guide starts without one.
        assert follow(draft).returncode == 0
        (tmp_path / "site.toml").write_text((tmp_path / "site.toml").read_text() + added)
        (tmp_path / "plan.txt").write_text(plan)
        assert follow(verify).returncode == 1

        (tmp_path / "partitions.conf").write_text(FILES["full"])
        mistake = follow(rehearse)
        assert mistake.returncode == 1 and guids("blue")[0] in mistake.stdout
        assert all(unwrapped(part) in unwrapped(mistake.stdout) for part in shown.split("...\n"))

        (tmp_path / "partitions.conf").write_text(FILES["limited"])
        for step in (rehearse, apply, verify):
            result = follow(step)
            assert result.returncode == 0, result.stdout + result.stderr
