"""A host is all its ports, and hosts are on one subnet only if they have one master."""

import json

import pytest
from conftest import Lab, run_ibconform
from report_tools import case_named, read_results, verdicts, write_results

NET = """\
# Initiated from node 0002c90400000200 port 0002c90400000201
Switch 8 "S-0002c90500000100" # "leaf"
[1] "H-0002c90400000100"[1](2c90400000101)
[2] "H-0002c90400000200"[1](2c90400000201)
[3] "H-0002c90400000200"[2](2c90400000202)
[4] "H-0002c90400000300"[1](2c90400000301)

Ca 1 "H-0002c90400000100" # "sm mlx5_0"

Ca 2 "H-0002c90400000200" # "gpu mlx4_0"

Ca 1 "H-0002c90400000300" # "other mlx5_0"
"""
PARTITIONS = """\
Default=0x7fff,ipoib: ALL=limited, SELF=full;
jobs=0x42: 0x0002c90400000201=full;
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ports")
    (folder / "net").write_text(NET)
    (folder / "partitions").write_text(PARTITIONS)
    with Lab("--topology", "net", "--partitions", "partitions", "--host", "gpu", cwd=folder) as lab:
        yield lab


def light(lab, *flags):
    result, results = lab.run_json("--light", *flags, trusted=False)
    return result.returncode, results


def test_the_links_of_other_ports_can_be_required(lab):
    assert light(lab, "--require", "host.links")[0] == 0
    assert light(lab, "--require", "host.links", "-g", "0x0002c90400000201")[0] == 3


def test_each_port_is_checked(lab):
    status, results = light(lab, "--strict")
    assert status == 0
    assert verdicts(results)["host.links"] == verdicts(results)["host.path/ibsim0/2"] == "pass"
    lab.control("fault", "port.wrong.MasterSMLID")
    assert verdicts(light(lab)[1])["host.port/ibsim0/2"] == "fail"
    lab.control("fault")


def test_a_port_that_is_left_out_is_named(lab):
    for flags in (["--light", "-P", "1"], ["--filter", "host.*"]):
        results = lab.run_json(*flags)[1]
        assert "host.path/ibsim0/2" not in verdicts(results)
        assert any("ibsim0/2" in note for note in results["notes"])


@pytest.mark.parametrize("port", [1, 2])
def test_a_port_without_a_link_is_a_warning(lab, port):
    lab.control("unplug", f"gpu:{port}")
    status, results = light(lab)
    strict = lab.ibconform("run", "--strict", "--filter", "host.*").returncode
    named = light(lab, "--strict", "-P", 3 - port)[0]
    lab.control("plug", f"gpu:{port}")
    assert (status, strict, named) == (0, 1, 0)
    assert f"ibsim0/{port}" in case_named(results, "host.links")["findings"][0]["object"]


def test_a_partition_must_be_at_each_port(lab, tmp_path):
    for flags, status in (([], 1), (["-P", "1"], 0)):
        lab.ibconform("run", "--light", *flags, "--json", tmp_path / "gpu.json", check=True)
        assert run_ibconform("merge", tmp_path, "--partition", "0x8042").returncode == status


def test_a_port_that_a_limited_member_is_not_shown_may_exist(lab):
    result = lab.ibconform("show", "gpu", "other", trusted=False)
    assert result.returncode == 3 and "may exist but share no partition" in result.stderr
    assert lab.ibconform("show", "gpu", "nobody", host="sm").returncode == 2


def test_two_hosts_on_one_cable_have_nothing_to_route_and_a_master_of_their_own(lab, tmp_path):
    (tmp_path / "pair").write_text(
        'Ca 1 "H-0002c90600000100" # "a"\n'
        '[1](2c90600000101) "H-0002c90600000200"[1](2c90600000201)\n'
        'Ca 1 "H-0002c90600000200" # "b"\n')
    with Lab("--topology", tmp_path / "pair") as pair:
        assert "nothing to route" in pair.ibconform("routes", check=True).stdout
        for each, name in ((pair, "b"), (lab, "gpu")):
            each.ibconform("run", "--light", "--host-name", name, "--results-dir", tmp_path)
    result = run_ibconform("merge", tmp_path, "--json", "-")
    assert result.returncode != 0
    assert verdicts(json.loads(result.stdout))["hosts.subnet"] in ("fail", "error")


def view(master, lid, sm_lid=1, prefix="0xfe80000000000000", port=""):
    seen = {"sm_guid": master, "lid": str(lid), "sm": f"LID {sm_lid}", "prefix": prefix}
    return {aspect + port: value for aspect, value in seen.items()}


def rails(lid, second="0xb"):
    return {**view("0xa", lid), **view(second, lid, port="@mlx5_1/1")}


@pytest.mark.parametrize("usual, odd, verdict", [
    (lambda lid: view("0xa", lid), view("0xa", 9), "pass"),
    (lambda lid: view("0xa", lid), view("0xb", 9), "fail"),
    (lambda lid: view("0xa", lid), view("0xb", 2, sm_lid=7), "fail"),
    (lambda lid: view("0xa", lid), view("0xb", 9, sm_lid=2), "error"),
    (lambda lid: view("0xa", lid), view("0xb", 2, prefix="0xfec0000000000001"), "warning"),
    (lambda lid: view("0xa", lid), view("0xa", 2), "warning"),
    (rails, rails(9), "pass"),
    (rails, rails(9, second="0xa"), "warning"),
], ids=["one", "same SM LID", "same LID", "handover", "routed", "shared LID", "rails", "crossed"])
def test_subnets_are_told_apart_by_their_masters(tmp_path, usual, odd, verdict):
    for host, seen in (("n1", usual(2)), ("n2", usual(3)), ("odd", odd)):
        write_results(tmp_path / f"{host}.json", {"a.b": "pass"}, view=seen)
    run_ibconform("merge", ".", "--json", "merged", cwd=tmp_path)
    assert verdicts(read_results(tmp_path / "merged"))["hosts.subnet"] == verdict
