"""The pages that name checks say what the program has."""

import re

from conftest import REPO, run_ibconform


def catalogue_page():
    return run_ibconform("list", "--markdown", check=True).stdout


def osmtest_rows():
    page = (REPO / "docs/guides/osmtest.md").read_text()
    tables = page.partition("## Where each of osmtest's tests went")[2]
    return re.findall(r"^\| (?!What osmtest does)([^|]+) \| (.+) \|$", tables, re.M)


def checks_named_in(text):
    return set(re.findall(r"`([a-z0-9]+(?:\.[a-z_0-9]+)+)`", text))


def test_catalogue_page_is_current():
    assert (REPO / "docs/reference/checks.md").read_text() == catalogue_page(), (
        "run: build/ibconform list --markdown >docs/reference/checks.md")


def test_each_osmtest_row_names_real_checks_or_a_reason():
    checks = checks_named_in(catalogue_page())
    assert osmtest_rows()
    for behaviour, answer in osmtest_rows():
        named = checks_named_in(answer)
        assert named or answer.startswith("None: "), behaviour
        assert named <= checks, behaviour


def test_pages_on_paths_and_partitions_name_real_checks():
    for page in ("internals/paths.md", "internals/partitions.md"):
        named = checks_named_in((REPO / "docs" / page).read_text())
        assert named and named <= checks_named_in(catalogue_page())
