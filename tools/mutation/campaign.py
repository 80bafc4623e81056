"""Runs checks against faults, in as many labs at once as were asked for."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from mutation import plan
from mutation.lab import Broken, Lab
from mutation.score import Score

CLEAN = ("pass", "known", "warning")


def uses_inventory(fault: str) -> bool:
    """Only an SA that agrees with itself may be caught by what it said earlier."""
    return plan.topic_of(fault) == "setting"


def may_catch(fault: str, check: str) -> bool:
    return uses_inventory(fault) or plan.topic_of(check) != "inventory"


class Labs:
    """Labs of one fabric, each of which serves one job at a time."""

    def __init__(self, program: Path, fabric: str, jobs: int) -> None:
        self.all = [Lab(program, fabric) for _ in range(jobs)]

    def close(self) -> None:
        for lab in self.all:
            lab.close()

    def each(self, faults: Iterable[str], work: Callable[[Lab, str], None]) -> None:
        idle: SimpleQueue[Lab] = SimpleQueue()
        for lab in self.all:
            idle.put(lab)

        def job(fault: str) -> None:
            lab = idle.get()
            try:
                work(lab, fault)
            except Broken as error:
                raise Broken(f"with the fault {fault}: {error}") from error
            finally:
                idle.put(lab)

        with ThreadPoolExecutor(len(self.all)) as pool:
            list(pool.map(job, faults))


class Campaign:
    def __init__(self, labs: Labs, score: Score, say: Callable[[str], None]) -> None:
        self._labs, self._score, self._say = labs, score, say
        self._lock = threading.Lock()
        first = labs.all[0]
        self._inventory = first.scratch / "inventory.json"
        first.snapshot(self._inventory)
        baseline, _ = first.check(["--inventory", self._inventory])
        first.restore()
        unsound = [case.name for case in baseline if case.verdict in ("fail", "error")]
        if unsound:
            say(f"{first.fabric}: with no fault, {len(unsound)} cases fail or cannot tell, and so "
                f"can catch nothing: {', '.join(unsound[:5])}")
        self._clean = {case.name: case.seconds for case in baseline if case.verdict in CLEAN}
        self._warns_anyway = {case.name for case in baseline if case.verdict == "warning"}

    def _attempt(self, lab: Lab, fault: str, filters: Sequence[str], fail_fast: bool) -> bool:
        flags: list[str | Path] = [f"--filter={each}" for each in filters]
        flags += ["--inventory", self._inventory] if uses_inventory(fault) else []
        with lab.fault(fault):
            cases, wrote = lab.check([*flags, "--fail-fast"] if fail_fast else flags)
        if wrote:
            lab.restore()
        judged = [case for case in cases if case.name in self._clean]
        catchers = [case.name for case in judged if case.verdict == "fail"]
        warners = [case.name for case in judged
                   if case.verdict == "warning" and case.name not in self._warns_anyway]
        with self._lock:
            self._score.record(fault, lab.fabric, catchers, warners)
        stopped_in_vain = fail_fast and not catchers and "fail" in (each.verdict for each in cases)
        return self._attempt(lab, fault, filters, False) if stopped_in_vain else bool(catchers)

    def hunt(self, faults: Sequence[str], earlier: Score, only_related: bool) -> None:
        """Tries every check on each fault, until one fails."""

        def work(lab: Lab, fault: str) -> None:
            cases = {case: took for case, took in self._clean.items() if may_catch(fault, case)}
            # A fault that only warns has met the whole suite once, on an earlier fabric.
            brief = only_related or fault in self._score.warned
            rounds = plan.rounds(fault, cases) + ([] if brief else [["*"]])
            remembered = [case for case in earlier.catchers_of(fault) if case in cases]
            rounds = [remembered, *rounds] if remembered else rounds
            # The first round is short, and every check that fails in it need not be hunted later.
            for index, filters in enumerate(rounds):
                if self._attempt(lab, fault, filters, fail_fast=index > 0):
                    break
            self._say(f"{lab.fabric}: {fault}: {self._score.outcome_of(fault)}")

        self._labs.each(faults, work)

    def exercise(self, faults: Sequence[str]) -> None:
        """Tries related faults on each check that has noticed none, until it does."""
        runnable = {plan.check_of(case) for case in self._clean}

        def targets(fault: str) -> list[str]:
            with self._lock:
                unmoved = self._score.unmoved_checks()
            return [check for check in unmoved if check in runnable
                    and plan.is_related(fault, check) and may_catch(fault, check)]

        def work(lab: Lab, fault: str) -> None:
            checks = targets(fault)
            if checks:
                self._attempt(lab, fault, checks, fail_fast=False)

        def promise(fault: str) -> int:
            return max((plan.likeness(fault, check) for check in targets(fault)), default=0)

        self._labs.each(sorted(faults, key=promise, reverse=True), work)
