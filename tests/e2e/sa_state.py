"""What clients have registered at the SA, as stock saquery sees it."""

import re


def registrations(lab):
    """Groups, members, services and subscriptions. Call it with no fault in place."""
    queries = {"groups": ("0", "MCMR"), "members": (lab.key, "MCMR")}
    queries |= {"services": (lab.key, "SR"), "subscriptions": (lab.key, "IIR")}
    state = {}
    for name, (key, table) in queries.items():
        listing = lab.run("saquery", "-t", "20000", "--smkey", key, table, check=True).stdout
        state[name] = sorted(re.split(r"^(?=\S)", listing, flags=re.MULTILINE))
    return state


def verdicts(results):
    return {case["name"]: case["verdict"] for case in results["cases"]}
