"""What a mutation run found, and what is excused from it."""

import json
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


@dataclass
class Score:
    checks: list[str]
    # For each fault that was caught: the fabric, and one case of each check that caught it.
    caught: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path, checks: list[str]) -> "Score":
        if not path.exists():
            return cls(checks)
        try:
            saved = json.loads(path.read_text())
            if not FORMAT.items() <= saved.items():
                raise ValueError("another format or version")
            return cls(checks, saved["caught"])
        except (ValueError, KeyError, AttributeError) as error:
            raise Broken(f"{path} does not hold the results of a mutation run: {error}") from error

    def save(self, path: Path) -> None:
        partial = path.with_name(path.name + ".new")
        partial.write_text(json.dumps({**FORMAT, "caught": self.caught}, indent=1, sort_keys=True))
        partial.replace(path)

    def record(self, fault: str, fabric: str, cases: list[str]) -> None:
        if cases:
            known = self.caught.setdefault(fault, {}).get(fabric, [])
            one_each = {check_of(case): case for case in (*reversed(cases), *known)}
            self.caught[fault][fabric] = sorted(one_each.values())

    def catchers_of(self, fault: str) -> list[str]:
        return [case for cases in self.caught.get(fault, {}).values() for case in cases]

    def unfailed_checks(self) -> list[str]:
        failed = {check_of(case) for fault in self.caught for case in self.catchers_of(fault)}
        return [check for check in self.checks if check not in failed]
