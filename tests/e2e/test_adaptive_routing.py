"""Where adaptive routing may be on, a report claims no more than the static routes prove."""

import json

import pytest
from conftest import Lab, run_ibconform
from random_fabrics import Fabric, fat_tree

NVIDIA = ("--sm", "opensm-5.17.0")
UPSTREAM = ("--sm", "opensm-3.3.24")


@pytest.fixture(scope="module")
def lab():
    """Its switches run at HDR, under upstream's OpenSM."""
    with Lab("--fat-tree", 8) as running:
        running.snapshot("record.json", "--routes", "routes.json")
        yield running


def reason_in(run, folder, *argv):
    """Why adaptive routing may be on, or nothing. Screen, page and JSON must agree."""
    result = run(*argv, "--json", folder / "a.json", "--html", folder / "a.html")
    assert result.returncode == 0, result.stdout + result.stderr
    notes = json.loads((folder / "a.json").read_text())["note_parts"]
    said = [note["text"] for note in notes if note["kind"] == "adaptive_routing"]
    screen, page = " ".join(result.stdout.split()), (folder / "a.html").read_text()
    verdict = result.stdout.splitlines()[-1]
    if not said:
        assert "daptive" not in screen + page and "static" not in verdict
        return None
    (text,) = said
    assert "credit loops" in text and text in screen and text in page
    assert "no credit loop was found in the static routes" in verdict
    assert "the routes" not in verdict
    assert "adaptive routing may be on" in verdict and verdict.partition(": ")[2] in page
    return text


@pytest.mark.parametrize("command", ["routes", "run --filter=route.*", "audit --filter=route.*"])
def test_each_command_says_it_of_nvidias_sm_and_not_of_upstreams(lab, command):
    assert reason_in(lab.ibconform, lab.cwd, *command.split()) is None
    assert "NVIDIA" in reason_in(lab.ibconform, lab.cwd, *command.split(), *NVIDIA)


@pytest.mark.parametrize("options, sm, reason", [
    ("routing_engine ar_ftree,updn", UPSTREAM, "ar_ftree"),
    ("routing_engine updn\nevent_plugin_name armgr", NVIDIA, "armgr"),
    ("sweep_interval 10", NVIDIA, "NVIDIA"),
    ("routing_engine updn", NVIDIA, None),
    ("routing_engine ar_updn\nar_mode 0", NVIDIA, None),
])
def test_the_options_file_decides_where_it_can(lab, options, sm, reason):
    (lab.cwd / "opensm.conf").write_text(options + "\n")
    flags = ["--opensm-config", "opensm.conf", "--filter=route.*", *sm]
    text = reason_in(lab.ibconform, lab.cwd, "audit", "record.json", *flags)
    assert reason in text if reason else text is None


def test_a_file_does_not_say_which_sm_made_it(lab, tmp_path):
    record = ["audit", lab.cwd / "record.json", "--filter=route.*"]
    for command in (["routes", lab.cwd / "routes.json"], record):
        assert "unknown" in reason_in(run_ibconform, tmp_path, *command)
        assert reason_in(run_ibconform, tmp_path, *command, *UPSTREAM) is None
    assert reason_in(run_ibconform, tmp_path, *record[:2], "--filter=fabric.links.*") is None

    stored = json.loads((lab.cwd / "record.json").read_text())
    stored["sa"]["capability_mask2"] = hex(int(stored["sa"]["capability_mask2"], 0) | 3 << 19)
    (tmp_path / "xdr.json").write_text(json.dumps(stored))
    assert "NVIDIA" in reason_in(run_ibconform, tmp_path, "audit", tmp_path / "xdr.json", record[2])


@pytest.mark.parametrize("fabric, flags", [(fat_tree(2, 1, 2), ()), (Fabric([3], []), NVIDIA)])
def test_old_switches_and_a_lone_one_have_no_choice(tmp_path, fabric, flags):
    fabric.write_dumps(tmp_path, 1)
    dumps = [tmp_path / "opensm-subnet.lst", tmp_path / "opensm.fdbs"]
    assert reason_in(run_ibconform, tmp_path, "routes", *dumps, *flags) is None
