"""A lab that stays up while faults are switched on and off in it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

DEADLINE = 600


class Case(NamedTuple):
    name: str  # "check" or "check/variant".
    verdict: str
    seconds: float


DATA = Path(__file__).resolve().parents[2] / "fixtures/mutation"
# Labs that show faults which no built-in fabric can.
SPECIAL: dict[str, list[str | Path]] = {
    "guarded": ["--fabric", "full", "--opensm-config", DATA / "guarded.conf",
                "--partitions", DATA / "guarded.partitions"],
    "tidy": ["--fat-tree", "8", "--partitions", DATA / "tidy.partitions"],
    "ring": ["--topology", DATA / "ring.topo", "--opensm-config", DATA / "ring.conf"],
    "policy": ["--fabric", "rare", "--opensm-config", DATA / "policy.conf", "--fault", "fills-in"],
}
# Mutants that are real changes to the fabric or its SM: a summary, and what lab-control is told.
CHANGES = {
    "setting.lab.unplugged": ("A host has been unplugged", ["unplug", "node03"]),
    "setting.lab.moved": ("A cable has been moved", ["link", "node03", "leaf1:9"]),
    "setting.lab.slowed": ("A link has slowed down", ["slow", "node01", "4xEDR"]),
    "setting.lab.new-lids": ("The SM has given out new LIDs", ["restart-sm", "--reassign-lids"]),
}


class Broken(Exception):
    """The mutation run itself cannot go on."""


def output_of(*argv: str | Path) -> str:
    try:
        return subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise Broken(f"{error}; build the program with `tools/dev build`") from error


def can_show(fabric: str, fault: str) -> bool:
    """The changes name hosts of the built-in fabrics."""
    return fault not in CHANGES or fabric not in ("tidy", "ring")


class Lab:
    def __init__(self, program: Path, fabric: str) -> None:
        self.fabric = fabric
        self._program = program
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch = tempfile.TemporaryDirectory(prefix="ibconform-mutate-")
        self.scratch = Path(self._scratch.name)

    def _ensure_started(self) -> None:
        if self._process:
            return
        # The lab's command hands over its environment, and lasts until its input is closed.
        holder = r"env -0; printf '\0'; exec cat >/dev/null"
        log = self.scratch / "lab.log"
        flags = SPECIAL.get(self.fabric, ["--fabric", self.fabric])
        with log.open("wb") as errors:
            self._process = subprocess.Popen(
                [self._program, "lab", *flags, "--", "sh", "-c", holder],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, cwd=DATA)
        assert self._process.stdout
        listing = b""
        while not listing.endswith(b"\0\0") and (more := self._process.stdout.read(1)):
            listing += more
        if not listing:
            raise Broken(f"the lab did not start:\n{log.read_text(errors='replace')}")
        entries = os.fsdecode(listing).split("\0")
        self._env = dict(entry.split("=", 1) for entry in entries if entry)
        self._folder = Path(self._env["IBCONFORM_LAB"])
        self._conditions = (self._folder / "faults").read_text()
        self._initial_state = self._state()

    def stop(self) -> None:
        """The next command starts a fresh one."""
        if self._process:
            self._process.communicate(timeout=DEADLINE)
            self._process = None

    def close(self) -> None:
        self.stop()
        self._scratch.cleanup()

    def run(self, *argv: str | Path) -> tuple[int, str]:
        """Returns the exit status and the output."""
        self._ensure_started()
        try:
            done = subprocess.run(argv, env=self._env, cwd=self.scratch, timeout=DEADLINE,
                                  stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, text=True, errors="replace")
        except subprocess.TimeoutExpired as error:
            # On a busy machine this says nothing about the fault, so it must not be scored.
            raise Broken(str(error)) from error
        return done.returncode, done.stdout

    def _state(self) -> list[str]:
        """What writes can leave behind, as another program than ours sees it."""
        key = ["--smkey", (self._folder / "smkey").read_text().strip()]
        queries = [["MCMR"], *([table, *key] for table in ("MCMR", "SR", "IIR", "GIR", "NR"))]
        return [self.run("saquery", *query)[1] for query in queries]

    def restore(self) -> None:
        """Starts afresh if a fault has kept something from being undone."""
        if self._process and self._state() != self._initial_state:
            self.stop()

    def _set_faults(self, text: str) -> None:
        (self._folder / "faults.new").write_text(self._conditions + text)
        (self._folder / "faults.new").replace(self._folder / "faults")

    @contextmanager
    def fault(self, name: str) -> Iterator[None]:
        self._ensure_started()
        if name in CHANGES:
            status, output = self.run(self._program, "lab-control", *CHANGES[name][1])
            if status != 0:
                raise Broken(output)
            yield
            self.stop()
        else:
            self._set_faults(name + "\n")
            yield
            self._set_faults("")

    def _ibconform(self, command: str, *argv: str | Path) -> tuple[int, str]:
        self._ensure_started()
        return self.run(self._program, command, "--smkey-file", self._folder / "smkey",
                        "--rate", "100000", "--timeout", "200", *argv)

    def snapshot(self, path: Path) -> None:
        status, output = self._ibconform("snapshot", "-o", path)
        if status != 0:
            raise Broken(f"no inventory of the {self.fabric} fabric:\n{output}")

    def check(self, flags: Sequence[str | Path]) -> tuple[list[Case], bool]:
        """Runs checks of every level. Returns their cases, and whether any of them writes."""
        self._ensure_started()
        # A journal of its own keeps this run from meeting the leftovers of the last.
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            path = Path(folder) / "results.json"
            status, output = self._ibconform(
                "run", "--disruptive", "--hardware", "--m-key-file", self._folder / "mkey",
                "--journal", folder, "--json", path, *flags)
            if status not in (0, 1, 3):
                raise Broken(f"ibconform run {' '.join(map(str, flags))} ended with status "
                             f"{status}:\n{output}")
            results = json.loads(path.read_text())
        return ([Case(case["name"], case["verdict"], case["seconds"]) for case in results["cases"]],
                any(check["level"] != "read" for check in results["checks"]))
