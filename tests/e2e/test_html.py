"""The HTML page, as headless Chromium shows it."""

import json
import os
import struct
import tempfile
from html.parser import HTMLParser

import pytest
from conftest import Lab, run
from report_tools import HOSTILE, HOSTILE_SHOWN, finding, write_results

QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []
        self.classes = set(self.attributes.get("class", "").split())

    def all(self, tag=None, cls=None):
        """The descendants that are not hidden."""
        found = []
        for child in self.children:
            if isinstance(child, Element) and "hidden" not in child.attributes:
                if tag in (None, child.tag) and (cls is None or cls in child.classes):
                    found.append(child)
                found += child.all(tag, cls)
        return found

    @property
    def text(self):
        shown = (c for c in self.children if isinstance(c, str) or "hidden" not in c.attributes)
        return "".join(child if isinstance(child, str) else child.text for child in shown)


class Tree(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.open = [Element("", {})]
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        element = Element(tag, attributes)
        self.open[-1].children.append(element)
        if tag not in ("meta", "input"):
            self.open.append(element)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        self.open[-1].children.append(data)


def chromium(page, *flags, fragment=""):
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = [*QUIET, *sandbox, f"--user-data-dir={profile}", *flags]
        return run("chromium", *flags, page.as_uri() + fragment, check=True).stdout


def shown(page, **options):
    return Tree(chromium(page, "--dump-dom", **options)).open[0]


def names(page, cls):
    return {node.all("title")[0].text.split()[0] for node in page.all("g", cls)}


def captions(page):
    return [caption.text for caption in page.all("text", "caption")]


@pytest.fixture(scope="module")
def dead_leaf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("html")
    with Lab("--fabric", "plain", cwd=folder) as lab:
        lab.snapshot("before.json")
        lab.control("unplug", "leaf2")
        flags = ["--inventory", "before.json", "--filter", "inventory.*", "--html", "run.html"]
        assert lab.ibconform("run", *flags).returncode == 1
    return folder


def test_the_verdict_comes_first_and_the_trouble_is_marked(dead_leaf):
    page = shown(dead_leaf / "run.html")
    assert [heading.text for heading in page.all("h1") + page.all("h2")] == [
        "FAILED",
        "Findings",
        "Fabric",
    ]
    assert page.all("main")[0].text.startswith("FAILED")
    assert [entry.attributes["data-label"] for entry in page.all("article")] == ["fail"]
    assert names(page, "finding") == {"leaf2"}
    assert {"leaf2", "node04", "node05"} <= names(page, "gone")
    assert "node01" in names(page, "node") - names(page, "consequence")
    assert [caption.split(",")[0] for caption in captions(page)] == [
        "Spines: 2 switches",
        "Leaves: 3 switches",
    ]
    assert not any({"src", "href"} & set(element.attributes) for element in page.all())


def test_a_search_finds_a_host_and_its_cause(dead_leaf):
    page = shown(dead_leaf / "run.html", fragment="#q=NODE06")
    rows = [row.text for body in page.all("tbody") for row in body.all("tr")]
    assert len(rows) == 2 and "leaf2" in rows[0] and "node06" in rows[1]
    assert names(page, "found") == {"node06"}


def test_clicks_filter_and_search(dead_leaf):
    clicks = """<script>
      const seen = () => document.querySelectorAll("article:not([hidden])").length;
      const counts = [seen()];
      document.querySelector("button.fail").click();
      counts.push(seen());
      document.querySelector("button.fail").click();
      for (const node of [".node.finding", ".named:not(.consequence)"]) {
        document.querySelector(node).dispatchEvent(new Event("click"));
        counts.push(seen());
      }
      document.title = counts.join(" ");
    </script></body>"""
    clicked = dead_leaf / "clicked.html"
    clicked.write_text((dead_leaf / "run.html").read_text().replace("</body>", clicks))
    assert shown(clicked).all("title")[0].text == "1 0 1 0"


def test_hostile_names_stay_text(ibconform, dead_leaf):
    inventory = json.loads((dead_leaf / "before.json").read_text())
    for node in inventory["nodes"]:
        node["name"] = "</title></svg><img src=x>" + HOSTILE.split("\x1b")[0]
    (dead_leaf / "after.json").write_text(json.dumps(inventory))
    ibconform("diff", "before.json", "after.json", "--html", "diff.html", cwd=dead_leaf)
    wrong = {"verdict": "fail", "findings": [finding(HOSTILE, object=HOSTILE)]}
    write_results(dead_leaf / "host.json", {"a.b": wrong}, host=HOSTILE, notes=[HOSTILE])
    ibconform("merge", "host.json", "--html", "merge.html", cwd=dead_leaf)

    for name, text in (("diff.html", inventory["nodes"][0]["name"]), ("merge.html", HOSTILE_SHOWN)):
        page = shown(dead_leaf / name)
        assert len(page.all("script")) == 1 and not page.all("img")
        assert text in page.all("main")[0].text
        assert page.all("input"), "the page's own script ran"


def three_tiers(leaves, hosts_per_leaf):
    """ibnetdiscover's output for a fabric of pods of ten leaves, and one spine for each."""
    cables = {}

    def cable(a, b):
        near, far = cables.setdefault(a, []), cables.setdefault(b, [])
        near.append((b, len(far) + 1))
        far.append((a, len(near)))

    for leaf in range(leaves):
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


def test_five_thousand_nodes_fit_a_few_screens(ibconform, tmp_path):
    (tmp_path / "before").write_text(three_tiers(130, 38))
    (tmp_path / "after").write_text(three_tiers(130, 38).replace('# "H100100"', '# "renamed"'))
    ibconform("diff", "before", "after", "--html", "diff.html", cwd=tmp_path, check=True)

    flags = ["--dump-dom", "--window-size=1280,2000", f"--screenshot={tmp_path}/page.png"]
    page = Tree(chromium(tmp_path / "diff.html", *flags)).open[0]
    assert captions(page) == [
        "Cores: 1 switch",
        "Spines: 13 switches",
        "Leaves: 130 switches, 4940 hosts",
    ]
    assert names(page, "minor") == {"renamed"}
    assert float(page.all("svg")[0].attributes["viewbox"].split()[3]) < 1500
    assert struct.unpack(">II", (tmp_path / "page.png").read_bytes()[16:24])[0] == 1280
    assert (tmp_path / "diff.html").stat().st_size < 1_500_000
