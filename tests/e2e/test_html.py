"""The HTML page of each command, in a real browser."""

import json
import re
import struct
import time
from datetime import datetime

import pytest
from browser import Browser
from conftest import REPO, Lab, run, run_ibconform
from random_fabrics import fat_tree, ring
from report_tools import HOSTILE, HOSTILE_SHOWN, finding, write_results
from selenium.webdriver import Keys
from watching import Watch

CHECKS = ["--filter=inventory.*", "--filter=fabric.*", "--filter=node.*", "--filter=service.*"]
FAILING = ["failed", "diff", "loop", "merge"]
DUMPS = ("opensm-subnet.lst", "opensm.fdbs")
PARTITIONS = "Default=0x7fff,ipoib: ALL=full;\nblue=0x42: ALL=limited;\n"


def three_tiers(leaves, hosts_per_leaf, dead_leaf=None):
    """ibnetdiscover's output for a fabric of pods of ten leaves, and one spine for each."""
    cables = {}

    def cable(a, b):
        near, far = cables.setdefault(a, []), cables.setdefault(b, [])
        near.append((b, len(far) + 1))
        far.append((a, len(near)))

    for leaf in sorted(set(range(leaves)) - {dead_leaf}):
        for host in range(hosts_per_leaf):
            cable(f"H-{0x100000 + leaf * 0x100 + host * 2:016x}", f"S-{0x1000 + leaf:016x}")
        cable(f"S-{0x1000 + leaf:016x}", f"S-{0x2000 + leaf // 10:016x}")
    for pod in range(leaves // 10):
        cable(f"S-{0x2000 + pod:016x}", f"S-{0x3000:016x}")
    lines = []
    for node, peers in cables.items():
        kind = "Switch" if node[0] == "S" else "Ca"
        lines.append(f'\n{kind} {len(peers)} "{node}" # "{node[0]}{node[-6:]}"')
        lines += [f'[{n}] "{peer}"[{port}]' for n, (peer, port) in enumerate(peers, 1)]
    return "\n".join(lines) + "\n"


def record_in_the_lab(folder):
    (folder / "partitions").write_text(PARTITIONS)
    with Lab("--fabric", "plain", "--partitions", "partitions", cwd=folder) as lab:

        def report(name, command, *flags):
            lab.ibconform(command, *flags, "--html", f"{name}.html", "--json", f"{name}.json")

        lab.snapshot("before.json")
        report("passed", "run", "--inventory", "before.json", *CHECKS)
        report("routes", "routes")
        report("stress", "stress", "--disruptive", "--rate", 50, "--seconds", 0.2, "-t", 60000)
        for host in ("node01", "node02"):
            lab.ibconform("run", "--light", "--results-dir=hosts", "--host-name", host, host=host)
        lab.control("unplug", "leaf2")
        report("failed", "run", "--inventory", "before.json", "--baseline", "passed.json", *CHECKS)
        report("diff", "diff", "before.json")


def watch_a_failover(folder):
    """The new master asks no host to join again. Keeps the screen, and when the old one stopped."""
    (folder / "deaf.conf").write_text("no_clients_rereg TRUE\n")
    with Lab("--fabric", "standby", "--opensm-config", "deaf.conf", cwd=folder) as lab:
        with Watch(lab, "--html", "watch.html") as watch:
            stopped = time.time()
            lab.control("stop-sm", "--no-wait")
            watch.until("master changed")
            assert watch.stop() == 1, watch.text
    (folder / "watched.json").write_text(json.dumps({"screen": watch.text, "stopped": stopped}))


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A folder with NAME.html and NAME.json for each kind of page."""
    folder = tmp_path_factory.mktemp("html")
    record_in_the_lab(folder)
    watch_a_failover(folder)
    ring(5).write_dumps(folder, 1)
    (folder / "cables").write_text(three_tiers(10, 3))
    for name, *command in (
        ("rehearse", "rehearse", "before.json", *CHECKS),
        ("unchanged", "diff", "cables", "cables"),
        ("loop", "routes", *DUMPS),
        ("merge", "merge", "hosts", "--expect", "node[01-03]", "--partition", "0x8042"),
    ):
        run_ibconform(*command, "--html", f"{name}.html", "--json", f"{name}.json", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert not chromium.complaints()


def stored(pages, name):
    return json.loads((pages / f"{name}.json").read_text())


def node_named(pages, name):
    return next(node for node in stored(pages, "before")["nodes"] if node["name"].startswith(name))


def labels(browser):
    return browser.texts("article > h3 .tag")


def test_the_page_opens_with_the_verdict_the_gaps_the_causes_and_the_picture(browser, pages):
    browser.open(pages / "failed.html")
    headings = ["FAILED", "Not checked", "Causes", "Fabric", "Findings"]
    assert browser.texts("h1, h2")[:5] == headings
    cause = browser.one(".causes li")
    assert browser.in_view(cause) and "leaf2" in cause.text and "What to do: " in cause.text
    assert browser.texts(".node.finding") == ["leaf2"]
    assert {"leaf2", "node04 mlx5_0", "node05 mlx5_0"} <= set(browser.texts(".node.gone"))
    assert "node01 mlx5_0" in browser.texts(".node:not(.consequence)")
    assert len(browser.all(".cables .troubled")) == 2
    browser.click(".causes a", "Show in the picture")
    assert browser.text("#details h3") == "leaf2" and "is gone" in browser.text("#details")


@pytest.mark.parametrize("name", ["passed", "rehearse", "unchanged"])
def test_a_passing_page_says_under_the_verdict_what_was_not_checked(browser, pages, name):
    results = stored(pages, name)
    reasons = set(results.get("not_compared", {}).values())
    skipped = [case for case in results.get("cases", []) if case["verdict"] == "skipped"]
    reasons |= {case["reason"] for case in skipped if case.get("lack") != "subject"}
    assert reasons and results["exit_status"] == 0
    browser.open(pages / f"{name}.html")
    assert browser.in_view(browser.one("#unchecked li"))
    shown = browser.text("#unchecked")
    assert all(reason.replace("`", "") in shown for reason in reasons)
    for reason in {case["reason"] for case in skipped} - reasons:
        assert reason.replace("`", "") in browser.text("#inapplicable")


@pytest.mark.parametrize("name", ["rehearse", "stress", *FAILING])
def test_the_buttons_count_as_the_verdict_does_and_show_only_their_own(browser, pages, name):
    browser.open(pages / f"{name}.html")
    verdict = browser.text("#counts")
    buttons = {each.get_attribute("value"): each.text for each in browser.all("#filters button")}
    verdicts = {case["verdict"] for case in stored(pages, name).get("cases", [])} or {"finding"}
    assert verdicts <= set(buttons)
    at_first = labels(browser)
    for label, text in list(buttons.items())[1:]:
        assert re.search(rf"\b{text}\b", verdict.replace(" cases worse", " worse"))
        browser.click(f"#filters [value={label}]")
        assert set(labels(browser)) == {label}
    browser.click("#filters [aria-pressed=true]")
    assert labels(browser) == at_first


@pytest.mark.parametrize("name, by_click", [
    ("passed", False), ("failed", True), ("rehearse", True), ("diff", False), ("routes", False)
])
def test_a_healthy_host_is_brought_into_view_with_its_link(browser, pages, name, by_click):
    port = node_named(pages, "node01")["ports"][0]
    browser.open(pages / f"{name}.html")
    browser.click(".node", "node01") if by_click else browser.search("NODE01")
    assert browser.in_view(browser.one(".node.chosen", "node01"))
    assert browser.in_view(browser.one("#details h3", "node01"))
    _, place, link, lid, guid, partitions = browser.texts("#details td")
    assert re.fullmatch(r"leaf1 port \d+", place)
    assert (int(lid), guid) == (port["lid"], port["guid"])
    if name == "routes":
        assert link.endswith("Gb/s") and partitions == "not in this report"
    else:
        assert link.startswith(port["width"] + port["speed"])
        assert partitions == "0xffff full, 0x0042 limited"
    assert "Nothing matches" not in browser.text("body")
    browser.click("#details a", "leaf1")
    assert browser.text("#details h3") == "leaf1" and "node01" in browser.text("#details table")


def test_a_search_that_fits_many_nodes_lists_them(browser, pages):
    browser.open(pages / "passed.html")
    names = {node["name"] for node in stored(pages, "before")["nodes"]}
    for text, found in (("leaf", {"leaf1", "leaf2"}), ("0x8042", names)):
        browser.search(text)
        assert set(browser.texts("#details li")) == set(browser.texts(".node.found")) == found


def test_a_merged_page_finds_every_host(browser, pages):
    browser.open(pages / "merge.html")
    gaps = browser.text("#unchecked")
    assert "No results came from node03" in gaps and "1 case: could not tell" in gaps
    browser.search("node01")
    row = browser.one("tr", node_named(pages, "node01")["ports"][0]["guid"])
    assert browser.in_view(row) and "0x0042" in row.text
    browser.search("node03")
    assert "never reported" in browser.text("article")


def spellings_of(guid):
    digits = f"{int(guid, 16):016x}"
    groups = re.findall("....", digits)
    short = ":".join(f"{int(group, 16):x}" for group in groups)
    whole = [f"0x{digits}", digits, digits.lstrip("0"), hex(int(guid, 16)), f"H-{digits}"]
    split = [":".join(groups), short, ":".join(re.findall("..", digits))]
    gids = [f"fe80::{short}", "fe80:0000:0000:0000:" + ":".join(groups), f"0xfe80{digits:0>28}"]
    return [*whole, *split, *gids, f"0X{digits.upper()}", f" guid={guid}, "]


def test_a_lost_host_is_found_by_any_spelling_of_its_guid_or_lid(browser, pages):
    node = node_named(pages, "node05")
    port = node["ports"][0]
    lids = [f"{port['lid']}", f"LID {port['lid']}", f"lid={port['lid']:#x}", f"{port['lid']:#06x}"]
    browser.open(pages / "diff.html")
    for text in [*spellings_of(port["guid"]), node["guid"], *lids]:
        browser.search(text)
        assert browser.texts("#details h3") == [node["name"]], text
        rows = browser.text("article tbody tr")
        assert "leaf2" in rows and "node05" in rows and "node04" not in rows, text
    browser.search("0002:c904:0000:4d20")
    assert browser.text("#found") == "Nothing matches." and not browser.all("article, #details")


def test_a_guid_is_found_on_a_page_without_a_picture(browser, pages):
    browser.open(pages / "merge.html")
    for text in spellings_of(node_named(pages, "node02")["ports"][0]["guid"])[3:9]:
        browser.search(text)
        assert browser.texts("article td:first-child") == ["node02"], text


def test_a_case_of_any_verdict_is_found_by_its_name(browser, pages):
    cases = stored(pages, "failed")["cases"]
    last_of_kind = {(case["verdict"], bool(case["variant"])): case for case in cases}
    assert {("pass", True), ("skipped", True), ("fail", False)} <= set(last_of_kind)
    browser.open(pages / "failed.html")
    for case in last_of_kind.values():
        browser.search(case["name"])
        assert case["name"] in browser.text(f"article[data-label={case['verdict']}]")
        assert browser.in_view(browser.one("article"))


def test_the_address_holds_the_search_the_filter_and_the_finding(browser, pages):
    browser.open(pages / "failed.html")
    at_first = labels(browser)
    browser.press("/", "node05 | x&y")
    browser.click("#filters [value=fail]")
    browser.click(".own-link")
    address, shown = browser.address, browser.text("article")
    assert address.startswith("#q=node05%20%7C%20x%26y&filter=fail&finding=inventory.nodes")

    browser.back()
    assert not browser.all(".target") and set(labels(browser)) == {"fail"}
    browser.back()
    assert browser.address == "#q=node05%20%7C%20x%26y"
    assert browser.text("#filters [aria-pressed=true]") == "All findings"
    browser.back()
    assert labels(browser) == at_first and browser.one("input").get_attribute("value") == ""

    browser.open(pages / "failed.html", address)
    assert browser.text("article") == shown and browser.in_view(browser.one(".target"))
    assert browser.one("input").get_attribute("value") == "node05 | x&y"
    browser.open(pages / "failed.html", "#finding=gone&filter=%22%5D&node=%zz&q=(")
    assert 'no finding "gone"' in browser.text("#shown")


def test_each_entry_under_worse_leads_to_its_case(browser, pages):
    browser.open(pages / "failed.html", "#filter=worse")
    names = browser.texts("article td a")
    assert "inventory.nodes" in names
    for name in names:
        browser.click("article td a", name)
        assert name in browser.text(".target") and browser.in_view(browser.one(".target"))
        assert browser.focused == browser.one(".target")
        browser.back()


@pytest.mark.parametrize("name", FAILING)
def test_without_the_script_all_is_there_and_every_link_leads_somewhere(browser, pages, name):
    browser.open(pages / f"{name}.html", script=False)
    source = (pages / f"{name}.html").read_text()
    assert len(browser.all("article")) == source.count("<article")
    assert len(browser.all("main tr")) == source.count("<tr")
    assert not browser.all("input, #filters") and " src=" not in source
    ids = re.findall(r' id="(.*?)"', source)
    assert len(ids) == len(set(ids))
    for link in re.findall(r' href="(.*?)"', source):
        assert link.startswith("#node=") or link[1:] in ids


def test_print_has_every_failing_row_whatever_is_folded_or_filtered(browser, tmp_path):
    (tmp_path / "before").write_text(three_tiers(10, 47))
    (tmp_path / "after").write_text(three_tiers(10, 47, dead_leaf=0))
    run_ibconform("diff", "before", "after", "--html", "diff.html", cwd=tmp_path)
    lost = [f"H{0x100000 + host * 2:x}" for host in range(47)]

    browser.open(tmp_path / "diff.html", scheme="dark")
    assert browser.one(".tray .gone").accessible_name.endswith(", affected by a finding, gone")
    assert lost[-1] not in browser.text("article")
    browser.click("article .more", "Show all")
    assert all(host in browser.text("article") for host in lost)
    browser.click("article .more", "Show fewer")
    browser.search("H100100")
    assert not browser.all("article")
    paper = browser.print(tmp_path / "diff.pdf")
    assert paper.startswith("CHANGED") and all(host in paper for host in lost)
    gaps = browser.texts("#unchecked li")
    assert gaps and all(gap in paper for gap in gaps)


@pytest.mark.parametrize("name", ["passed", "failed", "merge"])
def test_the_printed_verdict_needs_no_background(browser, pages, tmp_path, name):
    browser.open(pages / f"{name}.html", "#filter=pass&q=node", scheme="dark")
    paper = "".join(browser.print(tmp_path / "page.pdf").split())
    for case in stored(pages, name)["cases"]:
        if case["verdict"] == "skipped":
            assert case["check"] in paper and "".join(case["reason"].split()) in paper
        for each in case.get("findings", []) if case["verdict"] == "fail" else []:
            assert all("".join(text.split()) in paper for text in each["affected"])
    browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    verdict = browser.one("h1")
    assert paper.startswith(verdict.text)
    assert verdict.value_of_css_property("color") == "rgba(0, 0, 0, 1)"


def test_a_printed_failure_has_the_causes_first_and_a_pass_its_gaps(browser, pages, tmp_path):
    def printed_in_order(name, *parts):
        browser.open(pages / f"{name}.html")
        texts = [" ".join(browser.one(part).text.split())[:30] for part in parts]
        paper = browser.print(tmp_path / "page.pdf")
        places = [paper.index(text) for text in texts]
        return places == sorted(places)

    assert printed_in_order("failed", "h1", "#causes", "article h3", "#unchecked", "#about")
    assert printed_in_order("passed", "h1", "#unchecked", "#causes")


@pytest.mark.parametrize("name, width, scheme", [
    *((name, 390, "light") for name in ("rehearse", "stress", "routes", *FAILING)),
    *((name, 1024, "dark") for name in ("failed", "loop")),
])
def test_all_text_is_whole_large_enough_and_clear(browser, pages, name, width, scheme):
    host = node_named(pages, "node01")["guid"]
    browser.open(pages / f"{name}.html", f"#node={host}", width=width, scheme=scheme)
    assert browser.ask("return document.documentElement.scrollWidth") <= width
    for text in browser.every_text():
        assert text["left"] >= 0 and text["right"] <= width, text
        assert text["size"] >= 10 and text["contrast"] >= 4.5, text


def test_the_tab_key_reaches_every_node_of_a_small_fabric(browser, pages):
    browser.open(pages / "failed.html")
    browser.ask("seen = []; addEventListener('focusin', (to) => seen.push(to.target.innerText))")
    browser.press(Keys.TAB * 45)
    names = {node["name"] for node in stored(pages, "before")["nodes"]}
    assert names <= set(browser.ask("return seen"))

    browser.press("/", "leaf1", Keys.ENTER, Keys.ARROW_RIGHT, Keys.ENTER)
    host = browser.focused.text
    assert browser.text("#details h3") == host and "leaf1 port" in browser.text("#details")
    browser.press(Keys.ESCAPE)
    assert browser.focused.text == host and "node=" not in browser.address


def test_ten_thousand_hosts_are_one_tab_stop_and_a_modest_file(browser, tmp_path):
    (tmp_path / "before").write_text(three_tiers(250, 40))
    (tmp_path / "after").write_text(three_tiers(250, 40).replace('# "H100100"', '# "renamed"'))
    run_ibconform("diff", "before", "after", "--html", "diff.html", cwd=tmp_path, check=True)
    assert (tmp_path / "diff.html").stat().st_size < 2_000_000

    browser.open(tmp_path / "diff.html")
    assert browser.texts(".caption") == [
        "Cores: 1 switch",
        "Spines: 25 switches",
        "Leaves: 250 switches, 10000 hosts",
    ]
    assert browser.one("#picture").size["height"] < 3000
    assert len(browser.all("#picture [tabindex='0']")) == 1
    browser.click("nav a", "Fabric")
    browser.press(Keys.TAB, Keys.ARROW_DOWN)
    assert browser.focused.text == "S002000"
    browser.search("S001002")
    browser.press(Keys.ENTER, Keys.ARROW_LEFT, Keys.ENTER)
    assert browser.text("#details h3") == "renamed"
    browser.press(Keys.END, Keys.ENTER)
    assert browser.text("#details h3").startswith("H10f9") and browser.in_view(browser.focused)
    assert len(browser.all("#picture [tabindex='0']")) == 1
    browser.press(Keys.TAB)
    assert browser.focused.text == "Close"


def test_hostile_names_stay_text(browser, pages, tmp_path):
    inventory = stored(pages, "before")
    name = "</div><img src=x>\\" + HOSTILE.split("\x1b")[0]
    for node in inventory["nodes"]:
        node["name"] = name
    (tmp_path / "after.json").write_text(json.dumps(inventory))
    run_ibconform("diff", pages / "before.json", "after.json", "--html", "diff.html", cwd=tmp_path)
    wrong = {"verdict": "fail", "findings": [finding(HOSTILE, object=HOSTILE)]}
    write_results(tmp_path / "host.json", {"a.b": wrong}, host=HOSTILE, notes=[HOSTILE])
    run_ibconform("merge", "host.json", "--html", "merge.html", cwd=tmp_path)

    browser.open(tmp_path / "diff.html")
    browser.click(".node")
    assert browser.text("#details h3") == name and name in browser.text("article")
    assert browser.ask("return document.querySelectorAll('script, img').length") == 1
    browser.open(tmp_path / "merge.html")
    browser.search("<script>alert(1)")
    browser.click("article td a")
    assert HOSTILE_SHOWN in browser.text(".target")
    assert browser.ask("return document.querySelectorAll('script, img').length") == 1


def test_the_routes_page_shows_the_loop_and_every_link(browser, tmp_path):
    fabric = ring(5)
    fabric.write_dumps(tmp_path, 1)
    (tmp_path / "names").write_text(f'{fabric.switches[0].guid:#x} "<b>rack-7"\n')
    run_ibconform("routes", *DUMPS, "--node-name-map", "names", "--html", "a.html", cwd=tmp_path)
    browser.open(tmp_path / "a.html")
    assert len(browser.all("path.link")) == 10
    assert len(browser.all("path.looping")) == len(browser.all("path.waits")) == 5
    browser.click("#loop a", "rack-7")
    assert browser.text("#details h3") == "<b>rack-7"
    browser.open(tmp_path / "a.html", width=390)
    assert len(browser.all("rect.link")) == 10 and len(browser.all("#loop li")) == 5


def test_large_routes_are_drawn_with_a_cell_for_each_link(browser, tmp_path):
    fat_tree(20, 12, 2).write_dumps(tmp_path, 1)
    run_ibconform("routes", *DUMPS, "--html", "a.html", "--json", "a.json", cwd=tmp_path)
    browser.open(tmp_path / "a.html")
    assert len(browser.all("rect.link")) == 2 * 20 * 12
    in_use = stored(tmp_path, "a")["routes"]["figures"]["links_in_use"]
    assert len(browser.all("rect.load0")) == 480 - in_use


NAMING_SCHEMES = [
    *(f"MF0;core:IS5600/L{board:02}/U1" for board in (1, 2, 3)),
    *(f"MF0;q3400:Q3400_RA/U{chip}" for chip in (1, 2)),
    *(f"datacentre-north-hall-row{row}-compute-fabric-leaf-switch" for row in (7, 8)),
    *(f"Größere-Halle-{hall}-Überlandschalter" for hall in "ÄÖ"),
    *["Quantum Mellanox Technologies"] * 2,
]


def page_of_a_loop_among(names, folder):
    fabric = ring(len(names))
    for switch, name in zip(fabric.switches, names):
        switch.name = name
    fabric.write_dumps(folder, 1)
    run_ibconform("routes", *DUMPS, "--html", "a.html", cwd=folder)
    return folder / "a.html"


def test_labels_differ_however_switches_are_named(browser, tmp_path):
    page = page_of_a_loop_among(NAMING_SCHEMES, tmp_path)
    for width, pictures in (
        (1280, ("#loop .hop text", "#link-load .hop text", ".node.switch")),
        (390, ("#link-load .hop", "#loop li")),
    ):
        browser.open(page, width=width)
        for picture in pictures:
            shown = {each.text for each in browser.all(picture)}
            assert len(shown) == len(NAMING_SCHEMES), shown
            # What tells names apart is kept, and only twins need their GUIDs.
            assert all(any(part in each for each in shown) for part in ("L02", "U2", "8", "Ö"))
            assert "li" in picture or sum("#" in each for each in shown) == 2, shown
    browser.search("core/L02")
    assert browser.text("#details h3") == "MF0;core:IS5600/L02/U1"


@pytest.mark.parametrize("name", ["hdr-edr-selene-storage", "ndr-topograph", "qdr-fdr10-loginoff"])
def test_real_names_give_labels_that_differ_without_guids(browser, shared, tmp_path, name):
    scan = (shared / f"data/topologies/{name}.topo").read_text()
    names = re.findall(r'^Switch.*# "(.*)"', scan, re.MULTILINE)
    browser.open(page_of_a_loop_among(names, tmp_path))
    shown = set(browser.ask("return arguments[0].map((each) => each.textContent)",
                            browser.all("#loop .hop text")))
    assert len(shown) == len(names) and "#" not in "".join(shown)


@pytest.mark.parametrize("size", [(4, 2, 3), (20, 12, 2)])
def test_the_busiest_link_is_named_and_marked(browser, tmp_path, size):
    fat_tree(*size).write_dumps(tmp_path, 1)
    screen = run_ibconform("routes", *DUMPS, "--html", "a.html", "--json", "a.json", cwd=tmp_path)
    results = stored(tmp_path, "a")
    most = max(link["pairs"] for link in results["link_loads"])
    busiest = [{"from": link["from"], "to": link["to"]}
               for link in results["link_loads"] if link["pairs"] == most]
    assert results["routes"]["busiest_link"] in busiest
    ends = results["routes"]["busiest_link"].values()
    name = " to ".join("{name} port {port}".format(**end) for end in ends)
    in_full = ".* to ".join('"{name}" port {port} .{guid}'.format(**end) for end in ends)
    assert re.search("busiest link " + in_full, " ".join(screen.stdout.split()))

    browser.open(tmp_path / "a.html")
    assert re.search(in_full, browser.text("#routes table"))
    assert name in browser.text("#link-load figcaption")
    (mark,) = browser.all("path.busiest")
    assert mark.get_attribute("textContent") == f"{name}: {most:.0f} pairs"


@pytest.mark.parametrize("name, width", [("loop", 1280), ("loop", 390), ("watch", 1280)])
def test_every_mark_in_a_picture_has_a_key(browser, pages, name, width):
    def classes(selector):
        shown = browser.all(selector)
        return set(" ".join(each.get_attribute("class") for each in shown).split())

    browser.open(pages / f"{name}.html", width=width)
    marks = classes("#link-load :is(path, rect)[class], .track:not(.masters) .bar")
    assert len(marks) > 3
    assert marks - {"link", "thick", "bar", "outage"} <= classes("figcaption .key")


@pytest.mark.parametrize("name", ["failed", "loop", "watch", "stress"])
def test_a_search_finds_any_text_on_the_page(browser, pages, name):
    browser.open(pages / f"{name}.html")
    assert browser.lines_that_no_search_finds() == []


def test_a_search_leads_to_each_place_even_in_a_section_that_it_has_never_met(browser, pages):
    browser.open(pages / "failed.html")
    browser.ask("""document.querySelector("main").insertAdjacentHTML("beforeend",
      `<section><details><table><tr><td>torus</td><td>0.93</td></table></details>
       <div style="margin-top: 2000px">A <b>tor</b>us again</div></section>`)""")
    browser.search("0.93 TORUS")
    assert browser.text("#found") == "1 place" and browser.in_view(browser.one("tr.hit"))
    browser.search("torus")
    browser.click("#found button", "2 places")
    assert browser.in_view(browser.one("div.hit"))
    browser.search(browser.ask("return document.querySelector('article .remedy').textContent"))
    assert browser.all("article") and not browser.all("tr.hit")


def test_a_watchs_verdict_has_the_outage_the_new_master_and_who_did_not_join_again(browser, pages):
    results, watched = stored(pages, "watch"), stored(pages, "watched")
    outage = max(results["outages"], key=lambda each: each["seconds"])
    lost = [each for each in results["missing"]
            if (each["kind"], each["fate"]) == ("memberships", "lost")]
    hosts = {each["name"].split()[0].strip('"') for each in lost}
    assert "node01" in hosts
    browser.open(pages / "watch.html")
    for verdict in (watched["screen"].splitlines()[-1], browser.text("#counts")):
        assert f"{outage['seconds']:.1f} s" in verdict and 'the new master is "sm2' in verdict
        assert re.search(rf"{len(hosts)} hosts did not join again: \S*node\[01-", verdict)

    back = outage["at"] + outage["seconds"]
    assert all(each["at"] <= outage["at"] and each["noticed_at"] >= back - 0.01 for each in lost)
    since = re.search(r"did not join again, .*missing since (\S+)Z", browser.text("#causes"))[1]
    went = datetime.fromisoformat(since + "00+00:00").timestamp()
    began = datetime.fromisoformat(outage["time"][:-1] + "00+00:00").timestamp()
    assert watched["stopped"] - 2.5 < went <= began


def test_the_picture_in_the_readme_is_one_that_the_script_makes(tmp_path):
    run(REPO / "tools/picture", tmp_path / "new.png", check=True)
    new, kept = (tmp_path / "new.png").read_bytes(), (REPO / "docs/report.png").read_bytes()
    assert struct.unpack(">II", new[16:24]) == struct.unpack(">II", kept[16:24])
    assert len(new) > len(kept) / 2, "a blank page takes far fewer bytes"
