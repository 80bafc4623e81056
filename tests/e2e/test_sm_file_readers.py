"""Our readers of an SM's files, against what OpenSM itself makes of the same files."""

import os

import pytest
from conftest import Lab
from seeded_sm_files import Files, fabric

FIRST, LAST = map(int, os.environ.get("IBCONFORM_SEEDS", "1-24").split("-"))


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_a_fabric_is_as_the_files_that_its_sm_was_given(seed, tmp_path):
    files = Files(seed)
    for name, text in {"options": files.options, "partitions": files.partitions,
                       "policy": files.policy, "site.topo": fabric().topology()}.items():
        (tmp_path / name).write_bytes(text.encode())
    given = ["--opensm-config", "options", "--partitions", "partitions"]
    with Lab("--topology", "site.topo", "--idle-hosts", *given, cwd=tmp_path) as lab:
        source = ["--hardware"] if seed % 3 == 0 else []
        result, results = lab.run_json("--filter", "config.*", "--rate", 100000, *given, *source)
        log = (lab.folder / "sm.log").read_text(errors="replace")
    if "Partition configuration in error" in log:
        assert files.spoilt == "partitions"
        assert result.returncode == 2 and "partitions:" in result.stderr, result.stdout
        return
    assert result.returncode == 0, result.stdout + result.stderr
    cases = {case["name"]: case for case in results["cases"]}
    assert not [each["symptom"] for case in cases.values() for each in case["findings"]
                if "default" not in each["expected"]]
    assert cases["config.pkeys"]["verdict"] == "pass"
    refused = "ERR AC03" in log or "ERR AC04" in log
    assert cases["config.paths"]["verdict"] == ("skipped" if refused else "pass")
