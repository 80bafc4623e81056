"""Verdicts against the truth. For a long run, set IBCONFORM_SEEDS to a range such as 1-1000."""

import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from truth.trial import play

FIRST, LAST = (int(end) for end in os.environ.get("IBCONFORM_SEEDS", "1-36").split("-"))
# Hosts lose IPoIB in a partition that the client is not in, and in a restart between two probes;
# an engine leaves out the route to a switch.
RARE = [162, 277, 1943]
# A seed spends most of its time waiting.
AT_ONCE = int(os.environ.get("IBCONFORM_SEEDS_AT_ONCE", 3 * os.cpu_count()))


def test_no_green_on_a_broken_fabric_and_no_red_on_a_sound_one():
    outcomes = []
    with ProcessPoolExecutor(AT_ONCE) as pool:
        for outcome in pool.map(play, {*range(FIRST, LAST + 1), *RARE}):
            outcomes.append(outcome)
            for line in outcome.wrong + [f"exit 3 from {each}" for each in outcome.unjudged]:
                print(f"seed {outcome.seed} ({outcome.story}): {line}", flush=True)
    print(sorted(Counter(owed for each in outcomes for owed in each.owed.items()).items()))

    assert [each.seed for each in outcomes if each.wrong] == []
    # A few dozen seeds are too few to show a rate of 2%.
    assert sum(bool(each.unjudged) for each in outcomes) <= max(3, len(outcomes) // 50)
