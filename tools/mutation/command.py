"""The command line of tools/mutate, and what it prints."""

import argparse
import json
import os
import random
import signal
import sys
from collections.abc import Iterable
from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path

from mutation.campaign import Campaign, Labs
from mutation.lab import CHANGES, DATA, Broken, can_show, output_of
from mutation.osmtest import caught_by_osmtest
from mutation.score import Score, percent, read_exclusions

ROOT = Path(__file__).resolve().parents[2]
FABRICS = ["demo", "guarded", "qos", "tidy", "ring", "uneven", "policy"]
GOAL = 0.98  # Of the faults that are not excluded, those that fail or warn.
FAILURE_GOAL = 0.90


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/mutate", description="Shows which of the lab's faults the checks catch.",
        epilog=f"Exits 1 if under {GOAL:.0%} of the faults that are not excluded fail or warn, if "
        f"an excluded one does or, in a run of all faults, if under {FAILURE_GOAL:.0%} fail or "
        "some check notices none.")
    add = parser.add_argument
    add("faults", nargs="*", metavar="GLOB", help="run only these faults")
    add("--sample", type=positive, metavar="N", help="run a seeded sample of them")
    add("--seed", type=int, default=1)
    add("--survivors", action="store_true",
        help="keep the results of the last run, and try only what it did not catch or fail")
    add("--related", action="store_true", help="try only checks on topics near a fault's own")
    add("--excluded", action="store_true", help="run excluded faults too, to see that they survive")
    add("--fabric", action="append", help=f"may be repeated; by default {', '.join(FABRICS)}")
    add("--osmtest", action="store_true", help="score the lab's stock osmtest instead")
    add("--jobs", type=positive, default=2, help="labs at a time")
    add("--build", type=Path, default=os.environ.get("IBCONFORM_BUILD", ROOT / "build"))
    add("--results", type=Path, metavar="FILE", help="by default mutation.json in the build folder")
    add("--exclusions", type=Path, metavar="FILE", default=DATA / "exclusions.json")
    return parser.parse_args()


def say(line: str) -> None:
    sys.stderr.write(line + "\n")


def list_mutants(program: Path) -> dict[str, str]:
    listing = output_of(program, "lab", "--list-faults")
    lines = (line.split(maxsplit=1) for line in listing.splitlines())
    injected = {words[0]: words[1] for words in lines if words and "." in words[0]}
    return injected | {name: summary for name, (summary, _) in CHANGES.items()}


def list_checks(program: Path) -> list[str]:
    checks = json.loads(output_of(program, "list", "--json"))["checks"]
    given = {"sa", "record", "whole_record", "earlier_record", "hardware", "lab"}
    return [check["id"] for check in checks if check["needs"] and given >= set(check["needs"])]


def choose(options: argparse.Namespace, mutants: Iterable[str],
           excluded: Iterable[str]) -> list[str]:
    chosen: list[str] = []
    for pattern in options.faults or ["*"]:
        matches = [name for name in mutants if fnmatchcase(name.lower(), pattern.lower())]
        if not matches:
            raise Broken(f"{pattern} matches no fault; see `ibconform lab --list-faults`")
        chosen += [name for name in matches if name not in chosen]
    if not options.sample:
        return chosen
    pool = [name for name in chosen if options.excluded or name not in excluded]
    # Ranked one by one, so that a new fault changes the sample by at most one.
    pool.sort(key=lambda name: random.Random(f"{options.seed} {name}").random())
    return sorted(pool[:options.sample])


def run_campaigns(options: argparse.Namespace, program: Path, faults: list[str],
                  whole: bool) -> Score:
    path = options.results or options.build / "mutation.json"
    checks = list_checks(program)
    earlier = Score.load(path, checks)
    score = earlier.of(earlier.caught.keys() & faults if options.survivors else ())
    try:
        for fabric in options.fabric or FABRICS:
            shown = [fault for fault in faults if can_show(fabric, fault)]
            survivors = [fault for fault in shown if fault not in score.caught]
            if not survivors and not (whole and score.unmoved_checks()):
                break
            with closing(Labs(program, fabric, options.jobs)) as labs:
                campaign = Campaign(labs, score, say)
                campaign.hunt(survivors, earlier, options.related)
                if whole:
                    campaign.exercise([fault for fault in shown if score.noticed(fault)])
    finally:
        untried = {*earlier.caught, *earlier.warned}.difference(faults)
        (earlier.of(untried) | score).save(path)
    return score


def print_list(title: str, lines: list[str]) -> None:
    if lines:
        print(f"{title}:", *lines, sep="\n  ", end="\n\n")


def report(score: Score, chosen: dict[str, str], excluded: dict[str, str], whole: bool) -> bool:
    """Prints the outcome, and returns whether it is good enough."""
    visible = [fault for fault in chosen if fault not in excluded]
    caught = [fault for fault in visible if fault in score.caught]
    warned = [fault for fault in visible if fault in score.warned and fault not in score.caught]
    survivors = [fault for fault in visible if not score.noticed(fault)]
    wrongly_excluded = [fault for fault in chosen if fault in excluded and score.noticed(fault)]
    unmoved = score.unmoved_checks() if whole else []
    print_list("Only warned of", [f"{fault:<48} {chosen[fault]}" for fault in warned])
    print_list("Survivors", [f"{fault:<48} {chosen[fault]}" for fault in survivors])
    print_list("Excluded, and yet caught", wrongly_excluded)
    print_list("Checks that no fault made fail or warn", unmoved)
    figures = {
        "Caught, of all faults": (len(chosen.keys() & score.caught), len(chosen)),
        "Caught, of those not excluded": (len(caught), len(visible)),
        "Only warned of": (len(warned), len(visible)),
        "Not noticed": (len(survivors), len(visible)),
    }
    if whole:
        total, failed = len(score.checks), len(score.failed_checks())
        figures["Checks that some fault fails"] = (failed, total)
        figures["Checks that faults only make warn"] = (total - failed - len(unmoved), total)
    for title, figure in figures.items():
        print(f"{title + ':':<35}", percent(*figure))
    enough_fail = not whole or len(caught) >= FAILURE_GOAL * len(visible)
    enough_noticed = len(survivors) <= (1 - GOAL) * len(visible)
    return enough_fail and enough_noticed and not wrongly_excluded and not unmoved


def mutate(options: argparse.Namespace) -> bool:
    program = options.build.resolve() / "ibconform"
    mutants = list_mutants(program)
    excluded = read_exclusions(options.exclusions, list(mutants))
    chosen = choose(options, mutants, excluded)
    faults = [fault for fault in chosen if options.excluded or fault not in excluded]
    if not faults:
        raise Broken("every fault that was named is excluded; --excluded runs them")
    if options.osmtest:
        with closing(Labs(program, (options.fabric or ["plain"])[0], options.jobs)) as labs:
            caught = caught_by_osmtest(labs, faults, say)
        print("Caught by osmtest:", percent(len(caught), len(faults)))
        return True
    whole = len(chosen) == len(mutants)
    score = run_campaigns(options, program, faults, whole)
    return report(score, {fault: mutants[fault] for fault in chosen}, excluded, whole)


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Results so far are saved.
    try:
        return 0 if mutate(parse_arguments()) else 1
    except (Broken, OSError) as error:
        say(f"mutate: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
