"""The codecs and the inventory on s390x, under qemu-user."""

import json

import pytest
from conftest import BUILD, REPO, Lab, run
from recorder import record


@pytest.fixture(scope="module")
def s390x():
    folder = BUILD / "s390x"
    run("cmake", "-S", REPO / "tests/big_endian", "-B", folder, "-G", "Ninja",
        "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=s390x",
        "-DCMAKE_CXX_COMPILER=s390x-linux-gnu-g++", check=True)
    run("cmake", "--build", folder, "--parallel", "2", check=True, timeout=1100)
    return lambda program, *argv: run("qemu-s390x", folder / program, *argv, check=True)


def test_the_unit_tests_pass(s390x, tmp_path):
    s390x("unit_tests", f"--gtest_output=json:{tmp_path}/results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    assert "PingMessage" in {suite["name"] for suite in results["testsuites"]}


def test_the_same_answers_give_the_same_inventory_byte_for_byte(s390x, tmp_path):
    with Lab() as lab:
        ours = record(lab, tmp_path, "ibconform", "snapshot", "--smkey-file", lab.key_file,
                      "--node-name-map", "/dev/null", "-t", "60000", "-o", "-")
        assert ours.returncode == 0, ours.stderr
        assert s390x("replay_snapshot", tmp_path, lab.key).stdout == ours.stdout
