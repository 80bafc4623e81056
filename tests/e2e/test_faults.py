"""Faults put into a real OpenSM's answers, as `run` and stock tools see them."""

import pytest
from conftest import Lab

FAST = ("--rate", "100000")


@pytest.fixture(scope="module")
def demo():
    with Lab() as lab:
        yield lab


@pytest.fixture
def lab(demo):
    yield demo
    demo.control("fault")


def verdicts(results):
    return {case["verdict"] for case in results["cases"]}


@pytest.mark.parametrize("fault, check", [
    ("node.zero-wildcard.LID", "node.filter.zero/LID"),
    ("node.zero-wildcard.NodeGUID", "node.filter.zero/NodeGUID"),
    ("node.zero-wildcard.PortGUID", "node.filter.zero/PortGUID"),
    ("port.zero-wildcard.LID", "port.filter.zero/LID"),
    # path.rate only warns: a rate below the route's is what a site that caps rates sees.
    ("path.width-as-rate", "multipath.agrees"),
    ("mcast.create.width-as-rate", "mcast.create.best"),
    ("path.rate-selector-ignored", "path.selector.obeyed"),
    ("mcast.create.rate-selector-ignored", "mcast.create.rate"),
    ("mcast.join.rate-selector-ignored", "mcast.join.rate"),
    ("pkey.untrusted", "pkey.trusted_only"),
    ("mcast.members-shown", "mcast.trust.hidden"),
    ("node.swapped.DeviceID", "node.filter.match/DeviceID"),
    ("port.swapped.MasterSMLID", "port.filter.match/MasterSMLID"),
    ("inform.status.none-ok", "inform.record.absent"),
    ("classport.swapped.CapabilityMask", "classport.byte_order"),
    ("node.offset", "reply.attribute_offset"),
])
def test_a_fault_fails_the_check_that_is_meant_for_it(lab, fault, check):
    flags = (*FAST, "--writes", "--filter", check)
    sound, _ = lab.run_json(*flags)
    assert sound.returncode == 0, sound.stdout

    lab.control("fault", fault)
    result, results = lab.run_json(*flags)

    assert result.returncode == 1, result.stdout
    assert any(case["verdict"] == "fail" and check in (case["name"], case["check"])
               for case in results["cases"])


@pytest.mark.parametrize("fault, check", [
    ("port.wrong.M_Key", "port.mkey.hidden"), ("mft.swapped.LID", "mft.owner")])
def test_a_fault_fails_its_check_on_a_fabric_with_no_key_and_no_hidden_port(fault, check):
    with Lab("--fabric", "plain") as plain:
        assert verdicts(plain.run_json("--filter", check)[1]) == {"pass"}
        plain.control("fault", fault)
        assert verdicts(plain.run_json("--filter", check)[1]) == {"fail"}


def test_a_fault_can_be_given_at_the_start(ibconform):
    result = ibconform("lab", "--fault", "Node.Zero-Wildcard.LID", "--",
                       "ibconform", "run", "--filter", "node.*")

    assert result.returncode == 1, result.stderr
    assert "node.filter.zero" in result.stdout


def test_another_client_sees_the_fault_until_it_is_lifted(lab):
    def node_count():
        return lab.run("saquery", "NR", check=True).stdout.count("NodeRecord dump")

    whole = node_count()
    lab.control("fault", "node.drop-last")
    assert node_count() == whole - 1
    lab.control("fault", "node.any-partition")
    lab.run("saquery", "PIR", check=True)  # From this the fault learns where the SM is.
    assert node_count() == whole + 1
    lab.control("fault")
    assert node_count() == whole


@pytest.mark.parametrize("conditions", [["busy:20"], ["late:5", "repeat"], ["lose:5", "seed:2"]])
def test_a_condition_is_not_a_finding(lab, conditions):
    lab.control("fault", *conditions)

    result, results = lab.run_json(*FAST, "--filter", "link.*")

    assert result.returncode == 0, result.stdout
    assert "pass" in verdicts(results)


def test_enhanced_trust_answers_only_those_with_the_key(lab):
    lab.control("fault", "enhanced-trust")

    assert lab.run("saquery", "-c").returncode == 0
    assert "NodeRecord dump" not in lab.run("saquery", "-t", "200", "NR").stdout
    assert "NodeRecord dump" in lab.run("saquery", "--smkey", lab.key, "NR").stdout


def test_max_rate_caps_paths(lab):
    def rate():
        path = lab.run("saquery", "-p", "--src-to-dst", "4:12", check=True).stdout
        return next(int(line.split(".")[-1], 16) & 0x3F for line in path.splitlines()
                    if line.strip().startswith("rate"))

    assert rate() == 17
    lab.control("fault", "max-rate:7")
    assert rate() == 7


def test_the_list_has_a_line_for_each_fault(ibconform):
    lines = ibconform("lab", "--list-faults", check=True).stdout.splitlines()
    summaries = dict(line.split(maxsplit=1) for line in lines)

    assert len(summaries) == len(lines)
    assert "lose:PERCENT" in summaries
    assert sum("." in name for name in summaries) >= 400


@pytest.mark.parametrize("name, advice", [
    ("node.wrong.Revison", "node.wrong.Revision"),
    ("lose:101", "from 0 to 100"),
    ("silent:1", "takes no value"),
])
def test_a_bad_name_is_refused_with_advice(ibconform, name, advice):
    result = ibconform("lab", "--fault", name, "--", "true")

    assert result.returncode == 2
    assert advice in result.stderr
