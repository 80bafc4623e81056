"""Which checks to try first on a fault. This decides the cost of a run, and never its outcome."""

import re
from collections.abc import Mapping

# A case that takes more seconds than this waits for silence, a lease or a sweep.
WAITING = 0.19

# The topics of the checks that read what a fault of each topic touches, its own aside.
NEIGHBOURS = {
    "node": ["hardware", "fabric", "host"],
    "port": ["hardware", "fabric", "host", "classport"],
    "link": ["hardware", "route"],
    "switch": ["hardware", "lft"],
    "sminfo": ["hardware", "fabric"],
    "pkey": ["hardware", "host"],
    "guidinfo": ["hardware"],
    "lft": ["hardware", "route"],
    "mft": ["hardware"],
    "sl2vl": ["hardware"],
    "vlarb": ["hardware"],
    "inform": ["report"],
    "mcast": ["fabric", "mft", "database"],
    "path": ["mcast", "host", "multipath"],
    "reply": ["multipath", "service", "inform"],
    "fabric": ["port", "sminfo", "mcast"],
    "setting": ["inventory", "hardware"],
}

# Words for one thing, in the names of faults and of checks.
SYNONYMS = {"ignore": "miss", "wildcard": "zero", "wrong": "match", "swapped": "match",
            "partition": "visibility", "status": "get", "setting": "inventory"}


def check_of(case: str) -> str:
    return case.partition("/")[0]


def topic_of(name: str) -> str:
    return name.partition(".")[0]


def is_related(fault: str, check: str) -> bool:
    topic = topic_of(fault)
    if topic_of(check) == "reply" and words_of(fault) & {"offset", "write", "multi"}:
        return True
    return topic_of(check) in (topic, *NEIGHBOURS.get(topic, []))


def words_of(name: str) -> set[str]:
    return {SYNONYMS.get(word, word) for word in re.split(r"[./_-]", name.lower())}


def likeness(fault: str, case: str) -> int:
    return len(words_of(fault) & words_of(case))


def rounds(fault: str, seconds: Mapping[str, float]) -> list[list[str]]:
    """Lists of filters for the related cases among those timed, the likeliest first."""
    related = [case for case in seconds if is_related(fault, case)]
    likeliest = sorted(related, key=lambda case: -likeness(fault, case))[:12]
    slow = {check_of(case) for case in seconds if seconds[case] > WAITING}
    checks = dict.fromkeys(map(check_of, related))
    groups = ([case for case in likeliest if check_of(case) not in slow],
              [check for check in checks if check not in slow],
              [check for check in checks if check in slow])
    return [filters for filters in groups if filters]
