"""The benchmark runs and counts; how fast anything is, is not for a test to say."""

import sys

from conftest import PROGRAM, REPO, run


def test_the_benchmark_measures_us_and_our_peers():
    bench = REPO / "tools/bench/bench.py"
    result = run(sys.executable, bench, "4", "--rounds", "1", "--ibconform", PROGRAM, check=True)

    rows = [line.split(" | ") for line in result.stdout.splitlines() if "4 hosts" in line]
    requests = {row[1].strip("`"): int(row[5].replace(",", "")) for row in rows}
    plans = {"diff --accept 1000", "diff --accept 10000"}
    plans |= {f"{work} {record}" for work in ("audit", "diff") for record in ("tenants", "classes")}
    # A rehearsal asks the SM of its own twin, and no other.
    assert requests.pop("rehearse") == 0
    peers = {"ibnetdiscover", "ibdmchk", "osmtest -f v", "run --rate 10000"}
    assert set(requests) == {"snapshot", "run", "routes", "diff", *peers, *plans}
    assert requests["diff"] == requests["ibnetdiscover"] == 0
    assert 0 < requests["routes"] < requests["snapshot"] < requests["run"]
    assert requests["osmtest -f v"] > 0
