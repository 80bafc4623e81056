"""What each release offered still exists, and the files that it stored still serve."""

import shutil

import pytest
from conftest import REPO, Lab
from inventories import kinds, load_valid
from releases import RELEASES, WRITES, promises, read
from report_tools import case_named, verdicts

KINDS = ["command", "exit", "check", "case", "fabric", "fault", "symptom", "field"]
# Off the built-in list, because an SA may refuse a rate code that it does not advertise.
NO_LONGER_DEVIATIONS = {
    f"symptom mcast.{action}.rate: a rate code above 22 is refused"
    for action in ("create", "join", "query")
}
MC_MEMBER_RECORD = 0x38


@pytest.fixture(scope="module", params=sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return promises(REPO, tmp_path_factory.mktemp("session"))


@pytest.fixture(scope="module")
def lab():
    with Lab("--log-requests") as unchanged:
        yield unchanged


def promised(release, kind):
    lines = (release / "promises.txt").read_text().splitlines()
    return {line for line in lines if line.startswith(kind + " ")}


def symptoms(results):
    return {
        case["name"]: {finding["symptom"] for finding in case["findings"]}
        for case in results["cases"]
        if case["findings"]
    }


@pytest.mark.parametrize("kind", KINDS)
def test_what_was_released_still_exists(release, today, kind):
    assert promised(release, kind)
    assert sorted(promised(release, kind) - today - NO_LONGER_DEVIATIONS) == []


def test_stored_files_fit_the_schemas(release):
    for path in release.glob("*.json"):
        if path.name != "deviations.json":
            load_valid(path, read(path)["format"].removeprefix("ibconform-"))


@pytest.mark.parametrize("name", ["results.json", "light.json", "stress.json"])
def test_stored_results_open_whole(release, name, ibconform, tmp_path):
    stored = read(release / name)

    ibconform("merge", release / name, "--json", tmp_path / "merged.json", check=True)

    merged = read(tmp_path / "merged.json")
    assert verdicts(merged).items() >= verdicts(stored).items()
    assert symptoms(merged) == symptoms(stored)
    for index, step in enumerate(stored.get("load", {}).get("steps", [])):
        assert merged["load"]["steps"][index].items() >= step.items()


def test_a_stored_inventory_is_unchanged_in_every_class(release, lab):
    result, diff = lab.run_json(release / "inventory.json", "--strict", command="diff")

    assert (result.returncode, diff["changes"]) == (0, [])
    released = promised(release, "command")
    assert not [name for name in diff["not_compared"] if f"command diff {name}" in released]


def test_a_stored_osmtest_inventory_validates(release, lab):
    lab.ibconform("osmtest", "-f", "v", "-d", "1", "-i", release / "osmtest.dat", check=True)


def test_a_stored_journal_is_followed_up_and_removed(release, lab, tmp_path):
    (journal,) = release.glob("*.journal")
    shutil.copyfile(journal, tmp_path / journal.name)
    (tmp_path / journal.name).chmod(0o600)
    earlier = len(lab.requests())

    lab.ibconform("cleanup", "--journal", tmp_path, check=True)

    assert MC_MEMBER_RECORD in [request["attribute"] for request in lab.requests()[earlier:]]
    assert not list(tmp_path.iterdir())


def test_a_stored_baseline_exits_0_on_the_same_fabric(release, lab):
    stored = ["--baseline", release / "results.json", "--deviations", release / "deviations.json"]

    _, results = lab.run_json(*WRITES, *stored, check=True)

    assert results["baseline"]["worse"] == []
    # A check that turns out to disturb a fabric may come to need --disruptive.
    for name in results["baseline"]["not_run"]:
        assert "--disruptive" in case_named(results, name)["reason"]
    before, now = symptoms(read(release / "results.json")), symptoms(results)
    reworded = [
        (name, was, now[name])
        for name, was in before.items()
        if name in now and was - now[name] and now[name] - was
    ]
    assert reworded == []


def test_new_lids_leave_a_stored_baseline_clean_and_a_stored_plan_accepts_them(release):
    with Lab() as lab:
        lab.control("restart-sm", "--reassign-lids")

        plan = ["--accept", release / "planned-changes.txt"]
        _, diff = lab.run_json(release / "inventory.json", *plan, command="diff", check=True)
        assert kinds(diff, "accepted") == ["lids_reassigned"]
        lab.ibconform("run", *WRITES, "--strict", "--baseline", release / "results.json",
                      check=True)
