"""Runs inside a lab: times ibconform and its peers in turn, and writes a table's rows as JSON."""

import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable, NamedTuple

from tenants import write_tenants

# A fabric with fewer hosts gets a line for each.
ACCEPT_LINES = (1_000, 10_000)
MB = 1e6
COLUMNS = ("Work", "Seconds", "CPU s", "Peak MB", "SA requests", "SM CPU s", "File or replies, MB")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: float
    requests: float
    sm_cpu_seconds: float

    def cells(self) -> list[str]:
        return [f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.peak_bytes / MB:.0f}",
                f"{self.requests:,.0f}", f"{self.sm_cpu_seconds:.2f}"]


class Lab:
    def __init__(self) -> None:
        self.folder = Path(os.environ["IBCONFORM_LAB"])

    def sm_cpu_seconds(self) -> float:
        pid = (self.folder / "sm.pid").read_text().strip()
        after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        user, system = after_name[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def requests(self) -> int:
        log = self.folder / "sa-requests.log"
        return log.read_bytes().count(b"\n") if log.exists() else 0

    def measure(self, command: list[str], last_words: bytes = b"") -> Cost:
        """With `last_words`, the output must hold them, and the exit status does not count."""
        requests, sm_cpu = self.requests(), self.sm_cpu_seconds()
        with open("output", "wb") as output:
            start = time.monotonic()
            process = subprocess.Popen(command, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        finished = last_words in Path("output").read_bytes()
        if not finished or (process.returncode != 0 and not last_words):
            tail = Path("output").read_text(errors="replace")[-2000:]
            sys.exit(f"{' '.join(command)} exited with {process.returncode}:\n{tail}")
        return Cost(
            seconds=seconds,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            peak_bytes=usage.ru_maxrss * 1024,
            requests=self.requests() - requests,
            sm_cpu_seconds=self.sm_cpu_seconds() - sm_cpu,
        )


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(figures) for figures in zip(*costs)))


def write_apart(write: Callable[..., None], *arguments: Any) -> None:
    """In another process, since a child's peak memory is never below its parent's."""
    writer = multiprocessing.Process(target=write, args=arguments)
    writer.start()
    writer.join()


def auditing(ibconform: str, stem: str, own_classes: bool) -> dict[str, list[str]]:
    """An audit of a record of many tenants, and the diff to compare it with."""
    write_apart(write_tenants, "before.json", stem, own_classes)
    record = f"{stem}.json"
    files = ["--intent", f"{stem}.toml", "--cabling", f"{stem}.csv"]
    return {f"audit {stem}": [ibconform, "audit", record, *files],
            f"diff {stem}": [ibconform, "diff", record, record]}


def accepting(ibconform: str, lines: int) -> list[str]:
    """A diff in which that many hosts are renamed, and each has a line of its own in the plan."""
    write_apart(write_renames, lines)
    plan = ["--accept", f"{lines}.txt", "--strict"]
    return [ibconform, "diff", "before.json", f"{lines}.json", *plan]


def write_renames(lines: int) -> None:
    inventory = json.loads(Path("before.json").read_text())
    hosts = [node for node in inventory["nodes"] if node["type"] == "adapter"][:lines]
    plan = []
    for number, host in enumerate(hosts):
        host["name"] = f"renamed{number:05} mlx5_0"
        plan.append(f"node_renamed renamed{number:05}{'*' if number % 2 else ''}\n")
    Path(f"{lines}.json").write_text(json.dumps(inventory, separators=(",", ":")))
    Path(f"{lines}.txt").write_text("".join(plan))


def measure_ibdmchk(lab: Lab, ibconform: str) -> Cost:
    """The time that the SM takes to dump its tables is not counted."""
    Path("dumps.conf").write_text("log_flags 0x43\n")
    lab.measure([ibconform, "lab-control", "restart-sm", "--opensm-config", "dumps.conf"])
    dumps = lab.folder / "sm-files"
    files = [f"{dumps}/opensm{name}" for name in ("-subnet.lst", ".fdbs", ".mcfdbs")]
    # It may crash as it ends, so only what it prints counts.
    return lab.measure(["stdbuf", "-oL", "ibdmchk", "-s", files[0], "-f", files[1], "-m", files[2]],
                       last_words=b"credit loops")


def main(ibconform: str, rounds: str, *peers: str) -> None:
    lab = Lab()
    key = ["--smkey-file", str(lab.folder / "smkey")]
    commands = {
        "snapshot": [ibconform, "snapshot", *key, "-o", "now.json"],
        "run": [ibconform, "run", *key, "--inventory", "before.json", "--json", "results.json"],
        "routes": [ibconform, "routes", *key],
        "diff": [ibconform, "diff", "before.json", "now.json"],
    }
    if "ibnetdiscover" in peers:
        commands["ibnetdiscover"] = ["ibnetdiscover"]
    if "osmtest" in peers:
        # osmtest has no cap on its rate.
        commands["run --rate 10000"] = [*commands["run"], "--rate", "10000"]
    lab.measure([ibconform, "snapshot", *key, "-o", "before.json"])
    for lines in ACCEPT_LINES:
        commands[f"diff --accept {lines}"] = accepting(ibconform, lines)
    commands |= auditing(ibconform, "tenants", False) | auditing(ibconform, "classes", True)

    # The commands take turns, so that a change in the machine's load touches them all.
    measured = [
        {name: lab.measure(command) for name, command in commands.items()}
        for _ in range(int(rounds))
    ]
    costs = {name: median([one[name] for one in measured]) for name in commands}
    if "rehearse" in peers:
        costs["rehearse"] = lab.measure([ibconform, "rehearse", "before.json"])
    if "osmtest" in peers:
        lab.measure(["osmtest", "-f", "c"])
        costs["osmtest -f v"] = lab.measure(["osmtest", "-f", "v"])
    if "ibdmchk" in peers:
        costs["ibdmchk"] = measure_ibdmchk(lab, ibconform)

    sizes = {
        "snapshot": Path("now.json").stat().st_size,
        "run": json.loads(Path("results.json").read_text())["run"]["reply_bytes"],
    }
    rows = [[f"`{work}`", *cost.cells(), f"{sizes[work] / MB:.1f}" if work in sizes else ""]
            for work, cost in costs.items()]
    Path("rows.json").write_text(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
