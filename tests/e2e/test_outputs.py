"""No output replaces an input or another output, and one that is lost is never exit 0."""

import json
import os
import shlex
import shutil

import pytest

from conftest import PROGRAM, Lab, run
from inventories import SAMPLES

DIFF = "diff before.json before.json"


@pytest.fixture(scope="module")
def lab():
    with Lab("--fat-tree", "4") as running:
        yield running


@pytest.fixture
def folder(tmp_path):
    shutil.copy(SAMPLES / "inventory-1.json", tmp_path / "before.json")
    (tmp_path / "precious").write_text("1\n")
    return tmp_path


def shell(folder, line, lab=None):
    command = ["sh", "-c", f"exec {shlex.quote(str(PROGRAM))} {line}"]
    return (lab.run if lab else run)(*command, cwd=folder)


@pytest.mark.parametrize(
    "line",
    [
        "run --inventory precious --trace precious",
        "run --deviations precious --junit precious",
        "run --m-key-file precious --html precious",
        "run --inventory before.json --accept precious --json precious",
        "snapshot --smkey-file precious -o precious",
        "snapshot -z precious -o new --trace precious",
        "cleanup --node-name-map precious --trace precious",
        "stress --smkey-file precious --json precious",
        f"{DIFF} --smkey-file precious --json precious",
        "merge . --expect-file precious --html precious",
        "rehearse before.json --partitions precious --json precious",
        "rehearse before.json --opensm precious --json precious",
        "osmtest -f c --smkey-file precious -i precious",
        "osmtest -f v -i precious --json precious",
        "osmtest -f v -i precious -l precious",
    ],
)
def test_no_output_replaces_an_input(lab, folder, line):
    result = shell(folder, line, lab)
    assert result.returncode == 2 and "overwrite the input precious" in result.stderr
    assert (folder / "precious").read_text() == "1\n"


@pytest.mark.parametrize("name", ["./before.json", "soft", "hard", "here/here/before.json"])
def test_an_input_is_known_under_any_name(folder, name):
    (folder / "soft").symlink_to("before.json")
    (folder / "here").symlink_to(".")
    os.link(folder / "before.json", folder / "hard")
    result = shell(folder, f"{DIFF} --html {name}")
    assert result.returncode == 2 and "overwrite the input before.json" in result.stderr


def test_a_file_that_the_sm_options_name_is_an_input(folder):
    (folder / "conf").write_text("qos_policy_file precious\n")
    result = shell(folder, "rehearse before.json --opensm-config conf --json precious")
    assert result.returncode == 2 and "overwrite the input" in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        f"{DIFF} --json new --html dangling",
        f"{DIFF} --json - --html /dev/fd/1",
        "snapshot -o new --trace ./new",
        "run --results-dir . --host-name h --trace h.json",
        "osmtest -f c -i new -l new",
    ],
)
def test_two_outputs_do_not_share_a_file(lab, folder, line):
    (folder / "dangling").symlink_to("new")
    result = shell(folder, line, lab)
    assert result.returncode == 2 and "two outputs" in result.stderr
    assert not (folder / "new").exists()


def test_a_report_does_not_replace_the_redirected_console(folder):
    result = shell(folder, f"{DIFF} --json precious >>precious")
    assert result.returncode == 2 and (folder / "precious").read_text() == "1\n"
    assert shell(folder, f"{DIFF} --json /dev/null --html /dev/null >/dev/null").returncode == 0
    assert shell(folder, f"{DIFF} --json /dev/fd/1 >new").returncode == 0
    assert json.loads((folder / "new").read_text())["changes"] == []


def test_a_merge_replaces_an_earlier_merge_but_no_result(tmp_path):
    shutil.copy(SAMPLES / "results-v1.json", tmp_path / "host.json")
    for _ in range(2):
        assert shell(tmp_path, "merge . --json all.json").returncode != 2
    assert "overwrite the input" in shell(tmp_path, "merge . --json host.json").stderr
    assert (tmp_path / "host.json").read_bytes() == (SAMPLES / "results-v1.json").read_bytes()


def test_a_report_in_the_kept_folder_replaces_no_kept_file(tmp_path):
    (tmp_path / "kept").mkdir()
    net = shlex.quote(str(SAMPLES / "ibnetdiscover.txt"))
    shell(tmp_path, f"rehearse {net} --filter inventory.nodes --keep kept --json kept/twin.json")
    assert json.loads((tmp_path / "kept/twin.json").read_text())["command"] == "rehearse"
    assert json.loads((tmp_path / "kept/lab-twin.json").read_text())["nodes"]


@pytest.mark.parametrize("target", ["../precious", "../new"])
def test_a_symlink_stays_and_its_target_is_replaced(folder, target):
    (folder / "links").mkdir()
    (folder / "links/first").symlink_to("second")
    (folder / "links/second").symlink_to(target)
    with open(folder / "precious") as reader:
        assert shell(folder, f"{DIFF} --json links/first").returncode == 0
        assert reader.read() == "1\n"
    assert (folder / "links/first").is_symlink() and (folder / "links/second").is_symlink()
    assert json.loads((folder / "links" / target).read_text())["changes"] == []


def test_a_loop_of_symlinks_is_refused(folder):
    (folder / "loop").symlink_to("loop")
    assert shell(folder, f"{DIFF} --json loop").returncode == 2
    assert (folder / "loop").is_symlink()


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize(
    "line",
    [
        "--version", "list", "generate man", "lab --list", DIFF, "cleanup", "snapshot -o -",
        "snapshot -o new", "run --light", "osmtest -f c -d1",
    ],
)
def test_lost_standard_output_is_an_error(lab, folder, line, redirection):
    result = shell(folder, f"{line} {redirection}", lab)
    assert result.returncode == 2 and "cannot write" in result.stderr


@pytest.mark.parametrize("line", ["run --light", "snapshot -o new", "cleanup"])
def test_a_lost_trace_is_an_error(lab, folder, line):
    result = shell(folder, f"{line} --trace /dev/full", lab)
    assert result.returncode == 2 and "cannot write /dev/full" in result.stderr


def test_cleanup_needs_the_folder_that_it_is_given(lab, folder):
    for name in ("jurnal", "precious"):
        result = shell(folder, f"cleanup --journal {name}", lab)
        assert result.returncode == 2 and f"folder {name}" in result.stderr
    shutil.rmtree(lab.folder / "journal", ignore_errors=True)
    assert shell(folder, "cleanup", lab).returncode == 0
