"""`rehearse --engines`: the ranking is true, and the files of the best work."""

import json

import pytest
from conftest import run_ibconform
from drilling import LIBRARIES, OPENSM
from random_fabrics import fat_tree, ring
from report_tools import case_named, read_results

KEYS = ("1122334455667788", "2233445566778899", "33445566778899aa")
SITE = f"""# The old m_key was 0x{KEYS[0]}\r
m_key 0x{KEYS[1]}\r
sa_key 0x{KEYS[2]} # Not the default.\r
subnet_timeout 17\r
log_file /var/log/site.log\r
node_name_map_name names\r
routing_engine minhop\r
"""


def rehearse(folder, fabric, *flags):
    (folder / "fabric.topo").write_text(fabric.topology())
    result = run_ibconform("rehearse", "fabric.topo", "--json", "out.json", *flags, cwd=folder)
    return result, read_results(folder / "out.json")


def by_name(results):
    return {each["name"]: each for each in results["engines"]}


@pytest.fixture(scope="module")
def on_a_ring(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ring")
    (folder / "site.conf").write_text(SITE)
    (folder / "names").write_text(f'{ring(6).switches[0].guid:#x} "first"\n')
    flags = ("--opensm-config", "site.conf", "--save-engine", "best", "--html", "out.html", "-v")
    return folder, *rehearse(folder, ring(6), "--engines", "all", *flags)


def test_engines_that_loop_or_fall_back_come_after_the_sound_ones(on_a_ring):
    _, result, results = on_a_ring
    assert result.returncode == 0, result.stdout
    engines = by_name(results)
    assert (engines["minhop"]["deadlock"], engines["minhop"]["sound"]) == ("credit_loop", False)
    assert engines["minhop"]["routes_moved"] == 0 < engines["updn"]["routes_moved"]
    assert (engines["ftree"]["outcome"], engines["ftree"]["routed_by"]) == ("fell_back", "minhop")
    assert "bandwidth" not in engines["ftree"]
    # Up/down routes go the long way round past the switch that is farthest from the root.
    assert engines["updn"]["sound"] and engines["updn"]["most_hops"] == 6
    assert engines["lash"]["sound"] and engines["lash"]["most_hops"] == 5
    sound = [each["sound"] for each in results["engines"]]
    assert sound == sorted(sound, reverse=True)


def test_the_files_keep_the_sites_options_and_no_key(on_a_ring):
    folder, result, results = on_a_ring
    files = results["engines"][0]["files"]
    assert {path.name: path.read_text() for path in (folder / "best").iterdir()} == files
    lines = files["opensm.conf"].split("\n")
    assert {"subnet_timeout 17", "log_file /var/log/site.log"} < set(lines)
    assert "routing_engine minhop" not in lines and "first" in files["names"]
    assert "# Before you use it, put back your m_key, sa_key." in lines
    said = result.stdout + result.stderr + json.dumps(results) + (folder / "out.html").read_text()
    assert not [key for key in KEYS if key in said]


@pytest.mark.parametrize("engine", ["updn", "lash", "minhop"])
def test_the_files_do_what_the_table_says_when_they_are_given_back(on_a_ring, tmp_path, engine):
    ranked = by_name(on_a_ring[2])[engine]
    for name, text in ranked["files"].items():
        (tmp_path / name).write_text(text)
    result, results = rehearse(tmp_path, ring(6), "--opensm-config", "opensm.conf",
                               "--filter", "route.*", "--filter", "rehearse.*")
    assert results["candidate"]["routing_engine"] == engine
    assert case_named(results, "rehearse.configuration")["verdict"] == "pass"
    assert result.returncode == (0 if ranked["sound"] else 1), result.stdout
    assert ranked["sound"] == (engine != "minhop")
    assert ranked["sound"] or "--engines all" in case_named(results, "route.deadlock")[
        "findings"][0]["remedy"]


def test_it_fails_if_no_engine_is_sound(tmp_path):
    result, results = rehearse(tmp_path, ring(6), "--engines", "MinHop, ftree", "--save-engine=b")
    assert result.returncode == 1
    assert list(by_name(results)) == ["minhop", "ftree"]
    assert not list((tmp_path / "b").iterdir())


def test_bandwidth_ranks_sound_engines(tmp_path):
    # lash sends all that one leaf has for another over one spine.
    _, results = rehearse(tmp_path, fat_tree(3, 4, 4), "--engines", "lash,updn")
    updn, lash = results["engines"]
    assert lash["sound"] and updn["name"] == "updn" and updn["bandwidth"] > lash["bandwidth"]
    assert len(updn["files"]["roots.guids"].split()) == 4


@pytest.mark.parametrize("engines, status", [("sssp,dor,minhop", 0), ("sssp", 3)])
def test_an_engine_that_crashes_or_hangs_is_not_judged(tmp_path, engines, status):
    (tmp_path / "opensm").write_text(f"""#!/bin/sh
grep -qs '^routing_engine sssp' "$IBCONFORM_LAB_SM.conf" && kill -SEGV $$
grep -qs '^routing_engine dor' "$IBCONFORM_LAB_SM.conf" && exec sleep 600
LD_LIBRARY_PATH='{LIBRARIES}' exec '{OPENSM}' "$@"
""")
    (tmp_path / "opensm").chmod(0o755)
    result, results = rehearse(tmp_path, fat_tree(2, 2, 2), "--opensm", "./opensm",
                               "--engines", engines, "--engine-timeout", 12)
    assert result.returncode == status, result.stdout
    for name, engine in by_name(results).items():
        assert engine["sound"] == (name == "minhop")
        assert (engine["outcome"] == "not_judged") == (name != "minhop") == bool(engine["reason"])


@pytest.mark.parametrize("flags, words", [
    (["--engines", "updown"], "there is no engine 'updown'"),
    (["--engines", ","], "names no engine"),
    (["--save-engine", "best"], "need --engines"),
    (["--engines", "all", "--save-engine", "."], "would replace ./opensm.conf"),
])
def test_mistakes_are_refused_at_once(tmp_path, flags, words):
    (tmp_path / "fabric.topo").write_text(ring(3).topology())
    (tmp_path / "opensm.conf").write_text("m_key 7\n")
    result = run_ibconform("rehearse", "fabric.topo", *flags, cwd=tmp_path)
    assert result.returncode == 2 and words in result.stderr
