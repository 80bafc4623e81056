"""A rehearsal's page and screen open with what a change board needs to know."""

import re

import pytest
from browser import Browser
from conftest import run_ibconform
from drilling import OPENSM
from random_fabrics import Fabric
from report_tools import read_results, unwrapped

DRILLS = {"starve": "cut sw1:1; cut sw1:2; cut sw1:3; cut sw1:5\nkill @master\n",
          "rails": "power-off sw2\npower-off sw1\n"}


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory):
    """Three leaves under two spines. The host gpu1 has a port on each of the last two."""
    folder = tmp_path_factory.mktemp("page")
    fabric = Fabric([20, 6, 1, 0, 0], [(leaf, spine) for leaf in range(3)
                                       for spine in (3, 3, 3, 4, 4)] + [(0, 3), (0, 4)] * 5)
    for rail in (1, 2):
        fabric.add_adapter(f"gpu1 mlx5_{rail}", fabric.switches[rail])
    (folder / "before.topo").write_text(fabric.topology())
    for name, text in DRILLS.items():
        (folder / f"{name}.drill").write_text(text)
    result = run_ibconform(
        "rehearse", "before.topo", "--filter", "drill.settles", "--from", OPENSM, "--drill",
        "master-dies", "--drill", "*.drill", "--lose", "each", "--engines", "updn",
        "--html", "page.html", "--json", "out.json", cwd=folder, check=True)
    return folder / "page.html", result.stdout, read_results(folder / "out.json")


@pytest.fixture(scope="module")
def browser():
    chromium = Browser()
    yield chromium
    chromium.driver.quit()


def steps_of(results, drill):
    return next(each["steps"] for each in results["drills"] if each["name"] == drill)


def test_the_page_opens_with_the_costs_in_plain_sentences(rehearsal, browser):
    page, screen, _ = rehearsal
    browser.open(page)
    tested, upgrade, failover, worst, engine = sentences = browser.texts("#briefing p")
    assert all(browser.in_view(each) for each in browser.all("#briefing p"))
    assert re.match(r"OpenSM [\d.]+ was tested .* before.topo \(29 adapters, 5 switches", tested)
    assert re.match(r"The upgrade from OpenSM .* for [\d.]+ s, no host is cut off", upgrade)
    assert re.search(r"the master SM dies\. .* no answer from the SM for 6\d\.\d s", failover)
    assert "30 single failures is the loss of sw0: 20 hosts are cut off" in worst
    assert "is updn" in engine
    assert unwrapped(screen).strip().startswith(" ".join(sentences))
    assert not browser.complaints()


def test_each_drill_has_a_sentence_and_no_step_is_in_drill_syntax(rehearsal, browser):
    browser.open(rehearsal[0])
    drills = browser.texts("#briefing li")
    assert len(drills) == 4
    assert re.search(r"but only [1-5]\d% on sw1",
                     next(each for each in drills if "(starve)" in each))
    assert "the cable at sw1:1 is cut and likewise 3 more" in browser.text("#drills")
    assert not re.search(r"@|power-off|hand-over", browser.text("#briefing, #drills"))
    assert "root_guid_file roots.guids" in browser.text("#engines")
    assert browser.texts("#failures tbody tr")[0].startswith("sw0")


def test_a_search_finds_all_that_is_said_of_drills_engines_and_failures(rehearsal, browser):
    browser.open(rehearsal[0])
    assert browser.lines_that_no_search_finds() == []


def test_a_starved_leaf_shows_beside_the_mean(rehearsal):
    _, screen, results = rehearsal
    left = steps_of(results, "starve")[0]["bandwidth"]
    assert left["leaf"] == "sw1"
    assert left["leaf_after"] / left["leaf_before"] < left["after"] / left["before"] - 0.1
    assert re.search(r"^starve .* \d+%, \d+% at one leaf", screen, re.MULTILINE)
    assert steps_of(results, "starve")[1]["bandwidth"] is None  # No SM is there to ask.


def test_a_host_is_cut_off_only_by_the_step_that_takes_its_last_port(rehearsal):
    first, second, undo = steps_of(rehearsal[2], "rails")
    assert (first["hosts_cut_off"], first["rails_lost"]) == (["h32 mlx5_0"], ["gpu1 mlx5_2"])
    assert first["bandwidth"]["after"] == first["bandwidth"]["before"]  # No other route has moved.
    assert second["hosts_cut_off"] == ["gpu1", *(f"h{n} mlx5_0" for n in range(26, 32))]
    assert second["rails_lost"] == undo["hosts_cut_off"] == []
