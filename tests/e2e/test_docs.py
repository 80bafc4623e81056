"""The docs' examples are real, and their links lead somewhere."""

import json
import re
import textwrap

from conftest import REPO, Lab


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPO / "docs" / page).read_text(), re.DOTALL)


def test_the_example_deviation_turns_its_warning_into_known():
    (example,) = blocks("reference/deviations.md", "json")
    check = json.loads(example)["deviations"][0]["check"]
    with Lab() as lab:
        assert lab.ibconform("run", "--strict", "--filter", check).returncode == 1
        (lab.cwd / "site.json").write_text("\ufeff" + example.replace("\n", "\r\n"))
        lab.ibconform("run", "--strict", "--filter", check, "--deviations", "site.json", check=True)

        (lab.cwd / "other.json").write_text(example.replace("slower than", "faster than"))
        flags = ["--strict", "--filter", check, "--deviations", "other.json"]
        assert lab.ibconform("run", *flags).returncode == 1


def test_a_deviation_that_no_longer_shows_is_reported(tmp_path):
    (example,) = blocks("reference/deviations.md", "json")
    (tmp_path / "gone.json").write_text(example.replace("fabric.ipoib.rate", "path.mtu"))
    with Lab() as lab:
        _, results = lab.run_json("--filter", "path.mtu", "--deviations", tmp_path / "gone.json")
    assert any("no longer shows" in note for note in results["notes"])


def test_a_deviation_for_no_check_is_an_error(ibconform, tmp_path):
    sample = (REPO / "fixtures/formats/deviations-v1.json").read_text()
    path = tmp_path / "list.json"
    path.write_text(sample)
    assert ibconform("run", "-C", "absent", "--deviations", path).returncode == 3
    path.write_text(sample.replace("fabric.ipoib.rate", "no.such.check"))
    result = ibconform("run", "-C", "absent", "--deviations", path)
    assert result.returncode == 2
    assert "list.json" in result.stderr and "there is no check no.such.check" in result.stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_lead_to_files_and_every_page_is_in_the_readme():
    pages = sorted((REPO / "docs").rglob("*.md"))
    for page in [REPO / "README.md", *pages]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {name}#{anchor}"
    readme = (REPO / "README.md").read_text()
    assert [page.name for page in pages if str(page.relative_to(REPO)) not in readme] == []


def test_the_readmes_finding_is_what_a_run_prints():
    finding = re.search(r"^    fail .*?\n\n", (REPO / "README.md").read_text(), re.M | re.S)[0]
    with Lab("--fabric", "plain") as lab:
        lab.ibconform("snapshot", "-o", "before.json", trusted=False, check=True)
        lab.control("unplug", "leaf2")
        result = lab.ibconform("run", "--inventory", "before.json", trusted=False)
    assert textwrap.dedent(finding) in result.stdout
