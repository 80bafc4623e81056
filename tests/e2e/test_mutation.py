"""tools/mutate: a seeded slice of the faults, and what the runner refuses to count."""

import json
import os
import re
import shutil

from conftest import BUILD, REPO, run

SLICE = int(os.environ.get("IBCONFORM_MUTANTS", 20))
# OpenSM ignores this component already, so no check can notice the fault.
INVISIBLE = "switch.ignore.LinearFDBCap"


def mutate(tmp_path, *argv, exclusions=None):
    flags = ["--build", BUILD, "--results", tmp_path / "results.json"]
    if exclusions is not None:
        entries = [{"faults": exclusions, "reason": "A reason."}] if exclusions else []
        (tmp_path / "exclusions.json").write_text(json.dumps({"exclusions": entries}))
        flags += ["--exclusions", tmp_path / "exclusions.json"]
    return run(REPO / "tools/mutate", *flags, *argv)


def test_a_seeded_slice_is_caught(tmp_path):
    result = mutate(tmp_path, "--sample", SLICE)

    assert result.returncode == 0, result.stdout + result.stderr
    saved = json.loads((tmp_path / "results.json").read_text())
    assert len(saved["caught"] | saved["warned"]) >= 0.98 * SLICE


def test_a_warning_is_not_a_catch(tmp_path):
    result = mutate(tmp_path, "--related", "--jobs", "1", "--fabric", "plain", "classport.instant",
                    "classport.swapped.CapabilityMask")

    saved = json.loads((tmp_path / "results.json").read_text())
    assert saved["caught"] == {
        "classport.swapped.CapabilityMask": {"plain": ["classport.byte_order"]}}
    assert "Only warned of:\n  classport.instant " in result.stdout
    assert re.search(r"Caught, of those not excluded: +1 of 2", result.stdout)


def test_faults_in_fields_that_are_usually_zero_are_caught(tmp_path):
    faults = ["classport.swapped.RedirectLID", "inform.swapped.Enum", "multipath.ignore.Reversible",
              "path.ignore.QoSClass", "port.zero-wildcard.FilterRawInbound",
              "sminfo.swapped.SM_Key"]

    result = mutate(tmp_path, "--related", "--jobs", "1", "--fabric", "policy", *faults)

    assert list(json.loads((tmp_path / "results.json").read_text())["caught"]) == faults, (
        result.stderr)


def test_a_survivor_is_named_and_earlier_catches_are_not_run_again(tmp_path):
    shutil.copy(REPO / "fixtures/formats/mutation-v1.json", tmp_path / "results.json")

    result = mutate(tmp_path, "--survivors", "--fabric", "plain", INVISIBLE, "node.wrong.Revision",
                    exclusions=[])

    assert result.returncode == 1, result.stderr
    assert f"Survivors:\n  {INVISIBLE} " in result.stdout
    assert "1 of 2 (50.0%)" in result.stdout
    assert "node.wrong.Revision" not in result.stderr


def test_an_exclusion_that_is_untrue_fails_the_run(tmp_path):
    result = mutate(tmp_path, "--excluded", "node.repeat", exclusions=["node.repeat"])

    assert result.returncode == 1, result.stderr
    assert "Excluded, and yet caught:\n  node.repeat" in result.stdout


def test_names_that_match_no_fault_are_refused(tmp_path):
    for result in (mutate(tmp_path, "nod.*"), mutate(tmp_path, exclusions=["nod.*"])):
        assert result.returncode == 2
        assert "nod.* matches no fault" in result.stderr
