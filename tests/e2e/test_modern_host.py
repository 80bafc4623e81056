"""Hosts with a multi-plane adapter, and with a kernel that holds requests back."""

import sys

import pytest
import umad_contract
from conftest import Lab
from report_tools import verdicts

HARDWARE = [f"hardware.{name}" for name in "links nodes ports sl2vl switches vlarb".split()]


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "qos", "--split-adapter", "--flow-control") as running:
        yield running


@pytest.mark.parametrize("scenario", [each.__name__ for each in umad_contract.MODERN_SCENARIOS])
def test_mad_layer(lab, scenario):
    lab.run(sys.executable, "-B", umad_contract.__file__, scenario, check=True)


@pytest.mark.parametrize("choice", [[], ["-C", "ibsim0"], ["-C", "ibsim0smi"]])
def test_each_kind_of_mad_finds_its_device(lab, choice):
    result, results = lab.run_json("--hardware", "--filter", "hardware.*", *choice)
    assert "Port   ibsim0/1 " in result.stdout
    assert verdicts(results) == dict.fromkeys(HARDWARE, "pass")


@pytest.mark.parametrize("host", ["storage:2", "leaf1"])
def test_the_walk_starts_at_any_port(lab, host):
    _, results = lab.run_json("--hardware", "--filter", "hardware.*", host=host)
    assert verdicts(results) == dict.fromkeys(HARDWARE, "pass")


def test_the_modern_fabric_has_flow_control(ibconform):
    script = [sys.executable, "-B", umad_contract.__file__]
    scenario = umad_contract.an_agents_seventeenth_request_waits_its_turn.__name__
    ibconform("lab", "--fabric", "modern", "--", *script, scenario, check=True)
