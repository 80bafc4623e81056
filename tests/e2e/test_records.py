"""The checks on the topology records: quiet on a healthy SA, and exact on a broken one."""

import re

import pytest
from conftest import Lab

TOPICS = "node port link switch sminfo pkey guidinfo lft mft sl2vl vlarb classport reply hardware"
ALL = [flag for topic in TOPICS.split() for flag in ("--filter", f"{topic}.*")]
FAST = ["--rate", "100000"]
HIDDEN_PORT = "a port outside our partitions is shown"
STALE_SWITCH = "LifeTimeValue differs from the hardware's"


def hardware(lab):
    return ["--hardware", "--m-key-file", lab.mkey_file]


def with_verdict(results, *verdicts):
    return {case["name"]: case for case in results["cases"] if case["verdict"] in verdicts}


def symptoms(case):
    return {finding["symptom"] for finding in case["findings"]}


def assert_healthy(result, results):
    assert with_verdict(results, "fail", "error", "warning") == {}
    assert results["notes"] == []
    assert result.returncode == 0


@pytest.fixture(scope="module")
def demo():
    with Lab() as lab:
        yield lab


def test_the_demo_exercises_every_rule(demo):
    result, results = demo.run_json(*ALL, *FAST, *hardware(demo), "--disruptive", "-t", "300")

    assert_healthy(result, results)
    # Without QoS the SA lists only zeros. test_deviations.py has a fabric with it.
    assert set(with_verdict(results, "skipped")) == {"hardware.sl2vl", "hardware.vlarb"}


@pytest.mark.parametrize("host", ["client", "sm1", "node04", "vault:2"])
@pytest.mark.parametrize("trusted", [True, False])
def test_a_healthy_sa_passes_from_any_port(demo, host, trusted):
    assert_healthy(*demo.run_json(*ALL, *FAST, *hardware(demo), host=host, trusted=trusted))


@pytest.mark.parametrize(
    "fault, check, symptom",
    [
        ("node.zero-wildcard.LID", "node.filter.zero/LID", "the component is ignored"),
        ("node.zero-wildcard.PortGUID", "node.filter.zero/PortGUID", "the component is ignored"),
        ("node.description-prefix", "node.filter.miss/Description", "the component is ignored"),
        ("node.swapped.DeviceID", "node.filter.match/DeviceID", "no records"),
        ("node.base-lid-only", "node.lmc", "no records"),
        ("node.repeat", "node.unique", "record repeated"),
        ("guidinfo.any-partition", "pkey.visibility/GUIDInfoRecord", HIDDEN_PORT),
        ("vlarb.any-partition", "pkey.hidden/VLArbRecord", "extra records"),
        ("port.ignore.HOQLife", "port.filter.miss/HOQLife", "the component is ignored"),
        ("port.capabilities-exact", "port.capability_match/CapabilityMask", "no records"),
        ("port.mkey-shown", "port.mkey.hidden", "M_Key is wrong"),
        ("pkey.untrusted", "pkey.trusted_only", "a P_Key table is shown"),
        ("link.drop-last", "link.mirror", "no link back"),
        ("sl2vl.zero-wildcard.LID", "sl2vl.unknown_lid", "extra records"),
        ("guidinfo.zero-wildcard.GUID0", "guidinfo.filter.guid/GUID0", "extra records"),
        ("sl2vl.wrong.VLs", "hardware.sl2vl", "VLs differs from the hardware's"),
        ("lft.drop-last", "lft.blocks", "blocks missing"),
        ("switch.wrong.LifeTimeValue", "hardware.switches", STALE_SWITCH),
    ],
)
def test_a_fault_fails_the_check_that_is_about_it(demo, fault, check, symptom):
    demo.control("fault", fault)
    try:
        result, results = demo.run_json("--filter", check, *FAST, *hardware(demo))
    finally:
        demo.control("fault")

    assert result.returncode == 1
    assert symptom in symptoms(with_verdict(results, "fail")[check])


def test_a_standby_outside_our_partitions_is_a_known_deviation(tmp_path):
    partitions = tmp_path / "partitions.conf"
    partitions.write_text("Default=0x7fff: ALL=limited, ALL_SWITCHES=full, SELF=full;\n")
    with Lab("--partitions", partitions) as lab:
        result, results = lab.run_json(*ALL, *FAST, *hardware(lab))

    assert_healthy(result, results)
    case = with_verdict(results, "known")["pkey.visibility/SMInfoRecord"]
    assert symptoms(case) == {"a standby SM outside our partitions is shown"}


def test_a_member_that_sees_only_the_sm_passes(tmp_path):
    partitions = tmp_path / "partitions.conf"
    partitions.write_text("Default=0x7fff: ALL=limited, SELF=full;\n")
    with Lab("--fabric", "plain", "--partitions", partitions) as lab:
        assert_healthy(*lab.run_json(*ALL, *FAST, *hardware(lab)))


def test_a_large_fabric_is_sampled_and_costs_no_more_requests(demo):
    _, small = demo.run_json(*ALL, *FAST)
    with Lab("--fat-tree", "1100", "--log-requests") as lab:
        result, large = lab.run_json(*ALL, *FAST)
        requests = lab.requests()

    assert_healthy(result, large)
    assert large["run"]["requests"] <= small["run"]["requests"]
    sl_to_vl, vl_arbitration, lid = 0x13, 0x36, 1
    bulky = [each for each in requests if each["attribute"] in (sl_to_vl, vl_arbitration)]
    assert bulky and all(each["mask"] & lid for each in bulky)


def test_an_exhaustive_run_says_beforehand_what_it_will_cost():
    with Lab("--fat-tree", "36") as lab:
        result, results = lab.run_json("--exhaustive", *FAST)

    assert result.returncode == 0
    forecast = re.search(r"about (\d+) requests and \d+ (second|minute)", result.stderr)
    assert int(forecast[1]) == pytest.approx(results["run"]["requests"], rel=0.3)


@pytest.mark.parametrize("sweep_interval, status", [(4, 0), (0, 1)])
def test_an_sm_that_missed_a_trap_is_given_until_its_next_sweep(tmp_path, sweep_interval, status):
    options = tmp_path / "deaf.conf"
    options.write_text(f"sweep_on_trap FALSE\nsweep_interval {sweep_interval}\n")
    with Lab("--fabric", "plain", "--opensm-config", options) as lab:
        lab.control("unplug", "node01", "--no-wait")
        result = lab.ibconform("run", *hardware(lab), "--filter", "hardware.links")
    assert result.returncode == status, result.stdout
