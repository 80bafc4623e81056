"""`gtest` gives the verdicts of `run`, as GoogleTest tests."""

import json
import signal
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import DEADLINE, Lab, run_ibconform
from sa_state import registrations

FAST = ["--rate", 100000]


@pytest.fixture(scope="module")
def lab():
    with Lab("--fabric", "plain", "--log-requests") as running:
        yield running


def outcomes(lab, *flags):
    """The exit status, and by case its verdict and what GoogleTest made of that."""
    result = lab.ibconform("gtest", *FAST, "--gtest_output=xml:out/tests.xml", *flags)
    found = {}
    for test in ElementTree.parse(lab.cwd / "out/tests.xml").iter("testcase"):
        told = {each.get("name"): each.get("value") for each in test.iter("property")}
        ends = [end for end in ("failure", "skipped") if test.find(end) is not None]
        found[told.get("case")] = (told.get("verdict"), *ends)
    return result.returncode, found


def as_run_has_them(lab, *flags):
    result, results = lab.run_json(*FAST, *flags)
    ends = {"fail": ["failure"], "error": ["failure"], "skipped": ["skipped"]}
    return result.returncode, {case["name"]: (case["verdict"], *ends.get(case["verdict"], []))
                               for case in results["cases"]}


def test_it_passes_in_the_lab_and_agrees_with_run_case_by_case(lab):
    status, found = outcomes(lab)
    assert found.pop("host.links") == (None, "skipped")
    assert (status, found) == as_run_has_them(lab)
    assert status == 0 and {("pass",), ("known",), ("skipped", "skipped")} <= set(found.values())


def test_it_fails_under_a_fault_as_run_does():
    with Lab("--fault", "path.default-pkey") as faulty:
        status, found = outcomes(faulty, "--gtest_filter=path.pkey.*")
        assert (status, found) == as_run_has_them(faulty, "--filter", "path.pkey.*")
        assert status == 1 and ("fail", "failure") in found.values()


def test_a_warning_fails_only_under_strict():
    with Lab() as demo:
        chosen = "--gtest_filter=fabric.ipoib.rate"
        assert outcomes(demo, chosen) == (0, {"fabric.ipoib.rate": ("warning",)})
        assert outcomes(demo, chosen, "--strict") == (
            1, {"fabric.ipoib.rate": ("warning", "failure")})


def test_listing_needs_no_fabric_and_each_name_selects_one_test():
    listing = run_ibconform("gtest", "-C", "absent", "--gtest_list_tests", check=True).stdout
    names = []
    for line in listing.splitlines():
        if not line.startswith(" "):
            suite = line
        else:
            names.append(suite + line.strip())
    assert "path.mtu" in names and len(set(names)) == len(names) > 500
    assert not set("".join(names)) & set("-:*? ")


def test_only_the_chosen_cases_send_and_each_repeat_asks_again(lab):
    def requests_of(command, *flags):
        before = len(lab.requests())
        lab.ibconform(command, *flags, check=True)
        return len(lab.requests()) - before

    once = requests_of("run", "--filter", "host.node")
    assert requests_of("gtest", "--gtest_filter=host.node") == once
    assert requests_of("gtest", "--gtest_filter=host.node", "--gtest_repeat=2",
                       "--gtest_shuffle") == 2 * once


def test_what_was_not_checked_is_never_green(lab):
    assert lab.ibconform("gtest", "--gtest_filter=no.such").returncode == 2
    assert lab.ibconform("gtest", "--gtest_output=yaml:x").returncode == 2
    for flags in (["--gtest_filter=hardware.*"], ["-C", "absent", "--gtest_repeat=1000000"]):
        result = lab.ibconform("gtest", "--gtest_output=json:tests.json", *flags)
        assert result.returncode == 3
        assert json.loads((lab.cwd / "tests.json").read_text())["failures"] == 1


def test_an_interrupt_undoes_the_writes_and_ends_the_repeats(lab):
    before = registrations(lab)
    process = lab.popen("ibconform", "gtest", "--smkey-file", lab.key_file, "--writes",
                        "--write-rate", 5, "--gtest_filter=mcast.join.*", "--gtest_repeat=1000",
                        "--gtest_brief")
    while registrations(lab)["groups"] == before["groups"]:
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=DEADLINE)
    assert process.returncode == 3 and registrations(lab) == before
