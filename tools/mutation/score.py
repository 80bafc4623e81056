"""What a mutation run found, and what is excused from it."""

import json
from collections.abc import Container
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from mutation.lab import Broken
from mutation.plan import check_of

FORMAT = {"format": "ibconform-mutation", "version": 1}


def read_exclusions(path: Path, faults: list[str]) -> dict[str, str]:
    """The reason for each excluded fault. A pattern that matches none is an error."""
    reasons = {}
    for entry in json.loads(path.read_text(encoding="utf-8-sig"))["exclusions"]:
        for pattern in entry["faults"]:
            matches = [fault for fault in faults if fnmatchcase(fault, pattern)]
            if not matches or not entry["reason"].strip():
                raise Broken(f"{path}: {pattern} matches no fault, or has no reason")
            reasons.update(dict.fromkeys(matches, entry["reason"]))
    return reasons


def percent(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / max(whole, 1):.1f}%)"


# For each fault: the fabric, and one case of each check that noticed it there.
Sightings = dict[str, dict[str, list[str]]]


def note(sightings: Sightings, fault: str, fabric: str, cases: list[str]) -> None:
    if cases:
        known = sightings.setdefault(fault, {}).get(fabric, [])
        one_each = {check_of(case): case for case in (*reversed(cases), *known)}
        sightings[fault][fabric] = sorted(one_each.values())


def cases_in(sightings: Sightings, fault: str) -> list[str]:
    return [case for cases in sightings.get(fault, {}).values() for case in cases]


def checks_in(sightings: Sightings) -> set[str]:
    return {check_of(case) for fault in sightings for case in cases_in(sightings, fault)}


@dataclass
class Score:
    checks: list[str]
    caught: Sightings = field(default_factory=dict)  # By a failure.
    warned: Sightings = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path, checks: list[str]) -> "Score":
        if not path.exists():
            return cls(checks)
        try:
            saved = json.loads(path.read_text())
            if not FORMAT.items() <= saved.items():
                raise ValueError("another format or version")
            return cls(checks, saved["caught"], saved["warned"])
        except (ValueError, KeyError, AttributeError) as error:
            raise Broken(f"{path} does not hold the results of a mutation run: {error}") from error

    def save(self, path: Path) -> None:
        partial = path.with_name(path.name + ".new")
        content = dict(FORMAT, caught=self.caught, warned=self.warned)
        partial.write_text(json.dumps(content, indent=1, sort_keys=True))
        partial.replace(path)

    def of(self, faults: Container[str]) -> "Score":
        """The part that is about these faults."""
        parts = ({fault: how for fault, how in part.items() if fault in faults}
                 for part in (self.caught, self.warned))
        return Score(self.checks, *parts)

    def __or__(self, other: "Score") -> "Score":
        return Score(self.checks, self.caught | other.caught, self.warned | other.warned)

    def record(self, fault: str, fabric: str, failed: list[str], warned: list[str]) -> None:
        note(self.caught, fault, fabric, failed)
        note(self.warned, fault, fabric, warned)

    def catchers_of(self, fault: str) -> list[str]:
        return cases_in(self.caught, fault)

    def noticed(self, fault: str) -> bool:
        return fault in self.caught or fault in self.warned

    def outcome_of(self, fault: str) -> str:
        if fault in self.caught:
            return cases_in(self.caught, fault)[0]
        if fault in self.warned:
            return "only a warning, from " + cases_in(self.warned, fault)[0]
        return "not caught"

    def failed_checks(self) -> set[str]:
        return checks_in(self.caught).intersection(self.checks)

    def unmoved_checks(self) -> list[str]:
        """Those that no fault has made fail or warn."""
        moved = checks_in(self.caught) | checks_in(self.warned)
        return [check for check in self.checks if check not in moved]
