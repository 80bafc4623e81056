"""The benchmark runs and counts; how fast anything is, is not for a test to say."""

import re
import runpy
import sys

from conftest import PROGRAM, REPO, run, run_ibconform

BENCH = REPO / "tools/bench"


def test_the_benchmark_measures_us_and_our_peers():
    result = run(sys.executable, "-B", BENCH / "bench.py", "4", "--rounds", "1",
                 "--ibconform", PROGRAM, check=True)

    rows = [line.split(" | ") for line in result.stdout.splitlines() if "4 hosts" in line]
    requests = {row[1].strip("`"): int(row[6].replace(",", "")) for row in rows}
    # A rehearsal asks the SM of its own twin, and no other.
    assert requests["rehearse"] == requests["run --replay"] == requests["ibnetdiscover"] == 0
    assert 0 < requests["routes"] < requests["snapshot"] < requests["run"]
    assert requests["osmtest -f v"] > 0
    assert re.search(r"`routes` \| [\d.]+ \| [\d.]+ `ibdmchk`", result.stdout)


def test_it_times_every_command_that_the_lab_can_serve():
    works = runpy.run_path(str(BENCH / "works.py"))
    commands = [work.command.split() for work in works["ON_A_FABRIC"] + works["ON_NO_FABRIC"]]
    listed = re.findall(r"^  ([a-z-]+)  +[A-Z]", run_ibconform("help").stdout, re.MULTILINE)
    timed = {words[1] for words in commands if words[0] == "$I"}
    assert {name for name in listed if name[0] != "-"} - timed == {"ping"}
